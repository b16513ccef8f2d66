"""Tells a user who defines a standard name, and probably meant to add to the standard predicate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..engine.check import Signature, wrong_arity
from ..engine.rulebook import LIBRARY
from ..errors import Diagnostic, RuleError
from ..syntax import tree
from ..syntax.loading import is_helper, is_pack
from ..syntax.scopes import arity
from . import standard

_DECLARE = "To say how an attribute behaves, use `declare`."
_CONCLUDE = "To change what is held, conclude it: `state(…) @(frame=canon) :- …`."
# The files whose predicates say what is held, and what to do instead of adding to them.
_INSTEAD = {
    "attributes": _DECLARE,
    "identity": "To make two ids one thing, use `merge`.",
    **dict.fromkeys(("visibility", "ends", "values", "fold", "disputes", "held"), _CONCLUDE),
}


def check_reserved(statements: Sequence[tree.Statement]) -> None:
    """A user's own `state` or `violation` would silently hide the world's facts or faults."""
    for each in statements:
        name, span = tree.defined_by(each), getattr(each, "head", each).span
        if name == "state":
            message = "`state` is a standard predicate, and cannot be redefined"
            hint = (
                "To conclude a fact, name its frame: `state(…) @(frame=canon) :- …`. "
                "Give yours another name, such as `my_state`."
            )
            raise RuleError(Diagnostic("redefinition", message, span, hint))
        if name == "violation":
            hook = standard.rulebook().predicates[LIBRARY + name]
            if arity(each) != hook.arity:
                known = Signature(hook.arity, hook.span, hook.columns)
                raise RuleError(wrong_arity(name, arity(each), span, known))


def shadowing(statements: Sequence[tree.Statement]) -> Iterator[Diagnostic]:
    """Warn of each head that looks like an addition to a standard predicate, but is not one.

    A predicate with a `.decl` is plainly the user's own.
    """
    rules = [rule for rule in statements if isinstance(rule, tree.Rule)]
    called = {
        goal.name
        for rule in rules
        for goal in tree.walk(rule.body)
        if isinstance(goal, tree.Atom) and goal.name != rule.head.name
    }
    library = standard.rulebook()
    seen = {each.name for each in statements if isinstance(each, tree.Declaration)}
    displaced = {
        (tree.defined_by(each).partition("@")[0], arity(each))
        for each in statements
        if "@packs/" in tree.defined_by(each) and not is_helper(each)
    }
    for head in (rule.head for rule in rules):
        if head.name in seen or is_pack(head.span.source):
            continue
        seen.add(head.name)
        if (head.name, len(head.args)) in displaced:
            yield _warning(head, "the pack's, which it hides from your rules")
            continue
        if (theirs := library.predicates.get(LIBRARY + head.name)) is None:
            continue
        file = theirs.span.source.name.removeprefix("rules/").removesuffix(".dl")
        is_alike = theirs.arity == len(head.args)
        if theirs.extensible:
            whose = "" if is_alike else f"the hook, which has {theirs.arity} columns"
        elif head.name in library.public:
            whose = "the standard one, which it hides from your rules" if is_alike else ""
        else:
            is_likely = is_alike and file in _INSTEAD and head.name not in called
            whose = "the fold's private one" if is_likely else ""
        if whose:
            yield _warning(head, whose, "" if theirs.extensible else _INSTEAD.get(file, _CONCLUDE))


def _warning(head: tree.Atom, whose: str, instead: str = "") -> Diagnostic:
    message = f"this `{head.name}` is your own, and does not change {whose}"
    hint = f"{instead} If you meant a new predicate, give it a `.decl` or another name."
    return Diagnostic("warning", message, head.span, hint.strip())
