"""Finds the policies in force from the heads of the rules, without compiling any."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...common.diskcache import bundled
from ...common.ids import CANON, row_id
from ...common.results import Result, show
from ...common.values import to_json, to_python
from ...errors import RuleError
from ...log.record import RULES, SEQ, Record
from ...syntax import tree
from ...syntax.loading import packs
from ...world.perspective import OPEN, Axes
from ...world.reasoner import Reasoner, View
from ...world.ruletext import RuleText, loaded
from ...world.rulings import HOOKS, RULING, RULING_ARITY


class Policy(Result):
    """The rules of one name at one hook. A name or a level that is computed is given as written.

    `saved` has the ids of the rows that hold them; it is empty if they last only as this object.
    """

    hook: str
    name: str
    levels: list[str]
    places: list[str]
    saved: list[str]


class Head(NamedTuple):
    hook: str
    name: str
    level: str
    place: str


class TextInForce(NamedTuple):
    """One text of rules in force, and the row that holds it if it is saved."""

    text: RuleText
    row: Record | None

    @property
    def heads(self) -> tuple[Head, ...]:
        return _read(self.text)[0] if _mentions_ruling(self.text) else ()


def in_force(reasoner: Reasoner, until: int) -> list[TextInForce]:
    """The object's own rules, and those that stood saved when the log's head was `until`."""
    found = []
    if reasoner.index.uses_op(RULES, CANON):
        rows = View(reasoner, Axes(asserted_as_of=until), OPEN).saved_rules()
        found = [TextInForce(_saved(row), row) for row in rows]
    return found + [TextInForce(text, None) for text in reasoner.rules.added]


def guards(texts_in_force: Sequence[TextInForce], hook: str) -> bool:
    return any(head.hook == hook for each in texts_in_force for head in each.heads)


def digest(texts_in_force: Sequence[TextInForce]) -> str:
    """Hash every rule text in force, packs included, ignoring names and whether it is saved."""
    texts = sorted({text for each in texts_in_force for text in _read(each.text)[1]})
    return hashlib.sha256(to_json(texts).encode(errors="replace")).hexdigest()


def listed(texts_in_force: Sequence[TextInForce]) -> list[Policy]:
    found: dict[tuple[str, str], dict[str, dict[str, None]]] = {}
    for each in texts_in_force:
        for hook, name, level, place in each.heads:
            parts = found.setdefault((hook, name), {"levels": {}, "places": {}, "saved": {}})
            parts["levels"][level] = parts["places"][place] = None
            if each.row is not None:
                parts["saved"][row_id(each.row[SEQ])] = None
    return [
        Policy.of_fields({"hook": hook, "name": name} | {k: list(v) for k, v in parts.items()})
        for (hook, name), parts in sorted(found.items())
    ]


@lru_cache(maxsize=256)
def _saved(row: Record) -> RuleText:
    return RuleText.saved_in(row)


@lru_cache(maxsize=256)
def _mentions_ruling(text: RuleText) -> bool:
    """Whether a text, or a pack that it uses, may hold a policy. Others need no parsing."""
    texts, unseen = [source.text for source in text.sources], set(packs())
    for one in texts:
        named = {name for name in unseen if ".use" in one and name in one}
        texts += [bundled("rules", f"packs/{name}.dl") for name in named]
        unseen -= named
    return any(RULING in one for one in texts)


@lru_cache(maxsize=256)
def _read(text: RuleText) -> tuple[tuple[Head, ...], frozenset[str]]:
    """The heads of its policies, and the texts that its statements come from."""
    try:
        # As written: another text may be what makes `ruling` a hook.
        statements = [each.statement for each in loaded([text]).placed]
    except RuleError:  # saved by a version that has other packs; what cannot be read may deny
        heads = tuple(Head(hook, "(unreadable)", "deny", text.sources[0].name) for hook in HOOKS)
        return heads, frozenset(source.text for source in text.sources)
    rules = [s.head for s in statements if isinstance(s, tree.Rule)]
    heads = tuple(head for atom in rules if atom.name == RULING for head in _heads(atom))
    return heads, frozenset(statement.span.source.text for statement in statements)


def _heads(atom: tree.Atom) -> list[Head]:
    words = [
        show(to_python(arg.value)) if isinstance(arg, tree.Const) else arg.span.text
        for arg in atom.args
    ]
    place = f"{atom.span.source.name}:{atom.span.line}"
    fixed = bool(words) and isinstance(atom.args[0], tree.Const)
    if len(words) != RULING_ARITY:  # at a hook this is a broken policy; elsewhere, no policy
        return [Head(words[0], "(malformed)", "deny", place)] if fixed and words[0] in HOOKS else []
    return [Head(hook, words[2], words[3], place) for hook in (words[:1] if fixed else HOOKS)]
