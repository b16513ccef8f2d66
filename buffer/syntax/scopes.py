"""Keeps a pack's predicates apart from those of the same name in a user's rules or another pack.

A pack's predicate is renamed `name@pack` when the plain name belongs to someone else.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..text import Source
from . import tree


class PackScope(NamedTuple):
    """What a pack's directives say: the packs it uses, its public names and its hooks."""

    uses: list[Source]
    exported: set[str]
    hooks: set[str]


def arity(statement: tree.Statement) -> int:
    if isinstance(statement, tree.Rule):
        return len(statement.head.args)
    return len(statement.columns) if isinstance(statement, tree.Declaration) else 0


def _concludes(statement: tree.Statement) -> bool:
    return isinstance(statement, tree.Rule) and bool(statement.head.shift)


def kept_apart(
    statements: Sequence[tree.Statement],
    packs: Mapping[Source, PackScope],
    library: Mapping[str, str],
    functions: Collection[str],
) -> list[tree.Statement]:
    """Return the statements, with each name in a pack meaning what the pack's author meant.

    `library` gives the full name of each standard predicate that is not a hook. A head with a
    frame, as in `state(…) @(frame=F)`, concludes a fact and defines no name.
    """
    defined: dict[Source | None, dict[str, int]] = defaultdict(dict)  # None is the user
    for each in statements:
        if (name := tree.defined_by(each)) and not _concludes(each):
            source = each.span.source
            defined[source if source in packs else None][name] = arity(each)
    users = defined[None]
    # Among packs, a plain name belongs to the one that makes it a hook or exports it.
    owners = {
        name: pack for pack in packs for name in defined[pack] if name in packs[pack].exported
    }
    owners |= {name: pack for pack, scope in packs.items() for name in scope.hooks}
    hooks = {name for scope in packs.values() for name in scope.hooks}
    added_to = {n for n in hooks if users.get(n) in (None, defined[owners[n]].get(n))}
    taken = {*users, *functions} - added_to

    def full_name(name: str, pack: Source) -> str:
        home = owners[name] if name in hooks else pack
        is_owner = owners.setdefault(name, pack) == home and name not in taken
        hides_standard = name in library and name not in packs[home].exported
        return name if is_owner and not hides_standard else f"{name}@{home.name}"

    def in_scope(pack: Source) -> Iterable[Source]:
        for used in packs[pack].uses:
            yield from in_scope(used)
        yield pack

    contested = {*functions}.union(*defined.values()) & library.keys()
    names = {
        pack: {name: library[name] for name in contested}
        | {name: full_name(name, home) for home in in_scope(pack) for name in defined[home]}
        for pack in packs
    }
    return [
        tree.with_names(each, names[each.span.source]) if each.span.source in packs else each
        for each in statements
    ]
