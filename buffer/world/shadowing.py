"""Warns a user who seems to be adding to one of the fold's private predicates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..engine.rulebook import LIBRARY
from ..errors import Diagnostic
from ..syntax import tree
from ..syntax.loading import is_pack
from . import standard

_DECLARE = "To say how an attribute behaves, use `declare`."
_CONCLUDE = "To change what is held, conclude it: `state(…) @(frame=canon) :- …`."
# The files whose predicates say what is held, and what to do instead of adding to them.
_INSTEAD = {
    "attributes": _DECLARE,
    "identity": "To make two ids one thing, use `merge`.",
    **dict.fromkeys(("visibility", "ends", "values", "fold", "disputes", "held"), _CONCLUDE),
}


def shadowing(statements: Sequence[tree.Statement]) -> Iterator[Diagnostic]:
    """A predicate that the user's other rules call is plainly their own."""
    rules = [rule for rule in statements if isinstance(rule, tree.Rule)]
    library, seen = standard.rulebook(), set[str]()
    for rule in rules:
        seen |= {n.name for n in tree.walk(rule.body) if isinstance(n, tree.Atom)} - {
            rule.head.name
        }
    seen |= {each.name for each in statements if isinstance(each, tree.Declaration)}
    for head in (rule.head for rule in rules):
        private = library.predicates.get(LIBRARY + head.name)
        if private is None or head.name in seen or head.name in library.public:
            continue
        seen.add(head.name)
        instead = _INSTEAD.get(private.span.source.name.removeprefix("rules/").removesuffix(".dl"))
        if instead and private.arity == len(head.args) and not is_pack(head.span.source):
            message = f"this `{head.name}` is your own, and does not change the fold's private one"
            hint = f"{instead} If you meant a new predicate, give it a `.decl` or another name."
            yield Diagnostic("warning", message, head.span, hint)
