"""In pyDatalog's syntax, a predicate that nothing defines fails only the queries that reach it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from ..errors import Diagnostic, did_you_mean
from ..syntax import tree
from . import core
from .graphs import components


def stand_ins(
    statements: Sequence[tree.Statement], known: Collection[str]
) -> tuple[list[tree.Declaration], dict[str, Diagnostic]]:
    """An empty predicate for each that is called but undefined, and the error of reaching it."""
    defined = {*map(tree.defined_by, statements), *known}
    scripted = (each for each in statements if each.span.source.syntax == "pydatalog")
    goals = (goal for each in scripted if isinstance(each, tree.Rule) for goal in each.body)
    missing: dict[str, tree.Atom] = {}
    for node in tree.walk(goals):
        if isinstance(node, tree.Atom) and node.name not in defined:
            missing.setdefault(node.name, node)
    declarations = [
        tree.Declaration(name, _columns(len(atom.args)), atom.span, implied=True)
        for name, atom in missing.items()
    ]
    return declarations, {name: _problem(atom, defined) for name, atom in missing.items()}


def _columns(arity: int) -> tuple[tree.Column, ...]:
    return tuple(tree.Column(f"{n + 1}", "") for n in range(arity))


def _problem(atom: tree.Atom, defined: Iterable[str]) -> Diagnostic:
    span, words = atom.span, {core.shown_name(name) for name in defined}
    if (offset := span.text.find(atom.name)) >= 0:
        span = span._replace(start=span.start + offset, end=span.start + offset + len(atom.name))
    if atom.name in words:
        message = f"`{atom.name}` is not defined with this many arguments"
        return Diagnostic("arity", message, atom.span, "Each number of them is its own predicate.")
    head = f"{atom.name}({', '.join('_' * len(atom.args))})"
    hint = f"Give it a fact or a rule, or if it may be empty, write `{head} <= None`."
    hint = did_you_mean(atom.name, words) or hint
    return Diagnostic("unknown_predicate", f"nothing defines `{atom.name}`", span, hint)


def reached(
    name: str, predicates: core.Predicates, undefined: Mapping[str, Diagnostic]
) -> list[Diagnostic]:
    if not undefined:
        return []
    groups = components([name], lambda caller: core.callees(predicates[caller]))
    return [undefined[callee] for group in groups for callee in group if callee in undefined]
