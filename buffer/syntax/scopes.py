"""Keeps the predicates of packs and namespaces apart from others of the same name.

A namespace's predicate is `space::name`. A pack's is renamed `name@packs/pack` when the plain name
belongs to someone else. What an author's own pack does not export is always `name@private/pack`.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..errors import Diagnostic, RuleError, did_you_mean
from ..text import Span
from . import tree

IN_PACK, PRIVATE = "@packs/", "@private/"


@dataclasses.dataclass(eq=False)
class Pack:
    """What a pack's directives say: the packs it uses, its public names and its hooks."""

    label: str
    is_bundled: bool
    uses: list[Pack] = dataclasses.field(default_factory=list)
    exported: dict[str, Span] = dataclasses.field(default_factory=dict)
    hooks: dict[str, Span] = dataclasses.field(default_factory=dict)


class Scope(NamedTuple):
    pack: Pack | None = None  # None is the user
    namespace: tuple[str, ...] = ()


class Placed(NamedTuple):
    statement: tree.Statement
    scope: Scope


def arity(statement: tree.Statement) -> int:
    if isinstance(statement, tree.Rule):
        return len(statement.head.args)
    return len(statement.columns) if isinstance(statement, tree.Declaration) else 0


def _defines(statement: tree.Statement, hooks: Mapping[str, int]) -> str:
    """A constraint defines no name, nor does a head that concludes a fact or adds to a hook."""
    name = tree.defined_by(statement)
    concludes = isinstance(statement, tree.Rule) and statement.head.shift
    is_hook = hooks.get(name) == arity(statement)
    return "" if concludes or is_hook or name == tree.CONSTRAINT else name


def _definitions(
    placed: Iterable[Placed], hooks: Mapping[str, int]
) -> dict[Pack | None, dict[str, int]]:
    defined: dict[Pack | None, dict[str, int]] = defaultdict(dict)
    for each, scope in placed:
        if name := _defines(each, hooks):
            defined[scope.pack][name] = arity(each)
    return defined


def qualified(
    placed: list[Placed], packs: Iterable[Pack], hooks: Mapping[str, int], spaces: Collection[str]
) -> list[Placed]:
    """Put what a file defines in its namespace. A goal means the innermost definition."""
    if not spaces:
        return placed
    shared = {name for pack in packs for name in pack.hooks}

    def own_name(statement: tree.Statement, scope: Scope) -> str:
        name = tree.defined_by(statement)
        is_own = _defines(statement, hooks) and name not in shared
        return "::".join((*scope.namespace, name)) if is_own else name

    defined = {(scope.pack, own_name(each, scope)) for each, scope in placed}

    def meant(scope: Scope, atom: tree.Atom) -> str:
        depths = range(len(scope.namespace), 0, -1)
        names = ("::".join((*scope.namespace[:depth], atom.name)) for depth in depths)
        return next((name for name in names if (scope.pack, name) in defined), atom.name)

    found = []
    for each, scope in placed:
        statement = each
        if isinstance(each, tree.Rule):
            _refuse_dot(each, spaces)
            rule = tree.rule_renamed(each, partial(meant, scope))
            statement = rule._replace(head=rule.head._replace(name=own_name(each, scope)))
        elif isinstance(each, tree.Declaration):
            statement = each._replace(name=own_name(each, scope))
        found.append(Placed(statement, scope))
    return found


def _refuse_dot(rule: tree.Rule, spaces: Collection[str]) -> None:
    """`geo.near(X)` parses, as the end of one statement and the start of another."""
    source, end = rule.span.source, rule.span.end
    for atom in tree.walk([rule.head, *rule.body]) if source.text[end : end + 1].isalpha() else ():
        if isinstance(atom, tree.Atom) and atom.span.end == end - 1 and atom.span.text in spaces:
            message = f"this full stop ends the statement, but `{atom.name}` is a namespace"
            hint = f"Write `{atom.name}::` before the predicate's name."
            raise RuleError(Diagnostic("syntax", message, Span(source, end - 1, end), hint))


def _inputs(placed: Sequence[Placed], pack: Pack) -> set[str]:
    """What a pack declares and gives no rule can only be meant for its users to supply."""
    own = [each for each, scope in placed if scope.pack is pack]
    declared = {each.name for each in own if isinstance(each, tree.Declaration)}
    return declared - {each.head.name for each in own if isinstance(each, tree.Rule)}


def check_privacy(placed: Sequence[Placed], packs: Sequence[Pack], known: set[str]) -> None:
    """Refuse the export of a name that a pack lacks, and a call of one that it keeps private."""
    defined, problems = _definitions(placed, {}), []
    private: dict[str, Pack] = {}
    public = {*known, *defined[None]}
    for pack in packs:
        if pack.is_bundled:
            public |= defined[pack].keys()
            continue
        public |= {*pack.exported, *pack.hooks, *_inputs(placed, pack)}
        private |= dict.fromkeys(defined[pack], pack)
        for name, span in (pack.exported | pack.hooks).items():
            if name not in defined[pack]:
                message = f"this pack does not define `{name}`"
                hint = did_you_mean(name, defined[pack]) or "Give it a rule or a `.decl`."
                problems.append(Diagnostic("unknown_predicate", message, span, hint))
    hidden = private.keys() - public
    for each, scope in placed if hidden else ():
        for goal in tree.walk(each.body if isinstance(each, tree.Rule) else ()):
            name = goal.name if isinstance(goal, tree.Atom) else ""
            if name in hidden and name not in defined[scope.pack]:
                message = f"`{name}` is private to the pack `{private[name].label}`"
                hint = f"Add `.export {name}.` to the pack, or if you mean your own, `.decl` it."
                problems.append(Diagnostic("unknown_predicate", message, goal.span, hint))
    if problems:
        raise RuleError(*problems[:20])


def kept_apart(
    placed: Sequence[Placed],
    packs: Sequence[Pack],
    library: Mapping[str, str],
    functions: Collection[str],
    host_hooks: Mapping[str, int],
) -> list[tree.Statement]:
    """Return the statements, with each name in a pack meaning what the pack's author meant.

    `library` gives the full name of each standard predicate that is not a hook.
    """
    if not packs:
        return [each for each, _ in placed]
    defined = _definitions(placed, host_hooks)
    users = defined[None]
    # Among packs, a plain name belongs to the one that makes it a hook or exports it.
    owners = {name: pack for pack in packs for name in defined[pack] if name in pack.exported}
    open_to = {p: {*p.hooks, *(() if p.is_bundled else _inputs(placed, p))} for p in packs}
    hooks = {name: pack for pack in packs for name in open_to[pack]}
    owners |= hooks
    added_to = {n for n in hooks if users.get(n) in (None, defined[owners[n]].get(n))}
    taken = {*users, *functions} - added_to

    def in_scope(pack: Pack) -> list[Pack]:
        if pack not in scopes:
            used = (home for each in pack.uses for home in in_scope(each))
            scopes[pack] = [*dict.fromkeys(used), pack]
        return scopes[pack]

    def is_private(name: str, pack: Pack) -> bool:
        if pack.is_bundled or name in pack.exported:
            return False
        seen = [*in_scope(pack), *(each for each in packs if each.is_bundled)]
        return not any(name in open_to[each] for each in seen)

    def full_name(name: str, pack: Pack) -> str:
        if is_private(name, pack):
            return f"{name}{PRIVATE}{pack.label}"
        home = hooks.get(name, pack)
        is_owner = owners.setdefault(name, pack) == home and name not in taken
        hides_standard = name in library and name not in home.exported
        return name if is_owner and not hides_standard else f"{name}{IN_PACK}{home.label}"

    scopes: dict[Pack, list[Pack]] = {}
    contested = {*functions}.union(*defined.values()) & library.keys()
    names = {
        pack: {name: library[name] for name in contested}
        | {
            name: full_name(name, home)
            for home in in_scope(pack)
            for name in defined[home]
            if home is pack or not is_private(name, home)
        }
        for pack in packs
    }
    return [tree.with_names(each, names[at.pack]) if at.pack else each for each, at in placed]
