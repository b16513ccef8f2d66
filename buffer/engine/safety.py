"""Finds the variables that get no value, and says where, why and what to do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ..errors import Diagnostic, nearest
from ..syntax import tree
from ..text import Span
from . import core
from .binding import is_safe, passes_empty
from .layer import QUERY, Layer
from .plan import Stuck, plan


def may_be_helper(predicate: core.Predicate, layer: Layer) -> bool:
    """Whether what its rules leave open is meant to come from callers, and is not a slip.

    It is a slip if a head's variable is written only once. It is taken for one if nothing calls
    the predicate and the rule reads data, as `lonely(X) :- not friend(X, _).` does.
    """
    rules, declared = layer.sources.get(predicate.name), layer.declarations.get(predicate.name, [])
    if not rules or predicate.name == QUERY or predicate.extensible:
        return False
    if declared and not any(each.implied for each in declared):
        return False
    is_called, skip = predicate.name in layer.called, range(len(predicate.axes))
    for rule, clause in zip(rules, predicate.clauses, strict=True):
        if predicate.is_function or is_safe(clause, skip, layer.known):
            continue
        if rule.span.source.syntax == "pydatalog":
            fits = is_called or not _has_loner(rule)
        else:
            fits = not _has_loner(rule) and (is_called or not _reads(clause, predicate, layer))
        if not fits:
            return False
    return True


def _has_loner(rule: tree.Rule) -> bool:
    uses = Counter(var.name for var in tree.variables([rule.head, *rule.body]))
    return any(uses[var.name] == 1 and var.name[0] != "_" for var in tree.variables([rule.head]))


def _reads(clause: core.Clause, owner: core.Predicate, layer: Layer) -> bool:
    callees = (layer.known[call.name] for call, _ in core.lookups(clause.body) if not call.implicit)
    return any(
        any(_reads(branch, owner, layer) for branch in callee.clauses)
        if callee.alternatives
        else callee is not owner and not callee.helper
        for callee in callees
    )


def problems(layer: Layer) -> Iterator[Diagnostic]:
    """Every variable must get a value, in each way that its predicate can be called."""
    for name, rules in layer.sources.items():
        predicate = layer.new[layer.full_names[name]]
        for rule, clause in zip(rules, () if predicate.inline else predicate.clauses, strict=False):
            ways = map(core.required, predicate.modes)
            found = (_problem(rule, clause, predicate, inputs, layer, ()) for inputs in ways)
            if problem := next(filter(None, found), None):
                yield problem


def _problem(
    rule: tree.Rule,
    clause: core.Clause,
    owner: core.Predicate,
    inputs: core.Positions,
    layer: Layer,
    seen: tuple[str, ...],
) -> Diagnostic | None:
    """A call that cannot give a helper what it needs is followed to where that is needed."""
    try:
        plan(clause, owner, inputs, layer.known)
    except Stuck as stuck:
        call = stuck.goal
        if isinstance(call, core.Lookup) and call.name not in seen:
            given = tuple(n for n, arg in enumerate(call.args) if core.names([arg]) <= stuck.bound)
            if problem := _within(rule, layer.known[call.name], given, layer, seen):
                note = f"{call.span.place}: this call gives it none either"
                is_apart = not layer.known[call.name].alternatives
                return problem._replace(notes=problem.notes + (note,) * is_apart)
        return _unsafe(rule, clause, stuck, layer.known)
    for call, _ in core.lookups(clause.body):
        callee, whole = layer.known[call.name], tuple(range(len(call.args)))
        if callee.alternatives and (problem := _within(rule, callee, whole, layer, seen)):
            return problem
    return None


def _within(
    caller: tree.Rule,
    callee: core.Predicate,
    inputs: core.Positions,
    layer: Layer,
    seen: tuple[str, ...],
) -> Diagnostic | None:
    rules = layer.sources.get(callee.name, []) if callee.helper else []
    rules = [caller] * len(callee.clauses) if callee.alternatives else rules
    found = (
        _problem(rule, clause, callee, inputs, layer, (*seen, callee.name))
        for rule, clause in zip(rules, callee.clauses, strict=False)
    )
    return next(filter(None, found), None)


def _unsafe(
    rule: tree.Rule, clause: core.Clause, stuck: Stuck, known: core.Predicates
) -> Diagnostic:
    name = stuck.unbound[0].partition("#")[0].rstrip("'")
    name = name.rpartition("$")[2].lstrip("0123456789") or "_"
    goal = stuck.goal
    uses = [var.span for var in tree.variables([rule.head, *rule.body]) if var.name == name]
    inside = [use for use in uses if goal and goal.span.start <= use.start < goal.span.end]
    span = (inside or uses or [rule.span])[0]
    hint = f"Use `{name}` in a goal that is not negated, such as `thing({name})`."
    if isinstance(goal, core.Absent):
        message = f"`{name}` gets no value outside this negation"
        hint += " For `any value at all`, write `_`."
    elif isinstance(goal, core.Lookup):
        message = f"this goal needs a value for `{name}`, and no other goal gives one"
        if known[goal.name].helper:
            hint = f"`{core.shown_name(goal.name)}` only tests it or computes with it. {hint}"
    elif isinstance(goal, core.Aggregate):
        message = f"`{name}` is used outside this aggregate, but gets no value there"
        if passes_empty(goal, clause.body):
            hint = f"Any `{name}` that has no match would pass, and those cannot be listed. {hint}"
    elif goal is None and (branch := _alternative(rule, clause)):
        message, span = f"this alternative gives `{name}` no value", branch
        hint = "Give it one in each alternative, or before them."
    elif goal is None:
        message = f"no goal gives `{name}` a value"
        if not rule.body and name != "_":
            hint = f'A capital starts a variable. For text, write {name.lower()} or "{name}".'
    else:
        message = f"`{name}` is compared or computed with, but no goal gives it a value"
    if not rule.body and re.search(r"\.\s*\n[ \t]+\Z", _text_before(rule.span)):
        hint += " If this goal belongs to the rule above, end that line with `,`."
    if name == "_":
        hint = "Each `_` is a new variable. Give it a name, and use that in a goal."
    counts = Counter(var.name for var in tree.variables([rule.head, *rule.body]))
    loners = [other for other in counts if counts[other] == 1 and other != name and other[0] != "_"]
    if near := nearest(name, loners, limit=1, cutoff=75):
        hint = f"Are `{name}` and `{near[0]}` meant to be one variable?"
    return Diagnostic("unsafe_variable", message, span, hint)


def _alternative(rule: tree.Rule, clause: core.Clause) -> Span | None:
    """Where the clause's goals stand, if they are one side of a `;`."""
    if rule.span.source.syntax != "datalog":
        return None
    if clause.span != rule.span or not rule.body:
        return clause.span if rule.body else None
    span = rule.body[0].span.through(rule.body[-1].span)
    after = span.source.text[span.end : span.end + 80]
    return span if _text_before(span).rstrip().endswith(";") or re.match(r"\s*;", after) else None


def _text_before(span: Span) -> str:
    return span.source.text[max(0, span.start - 80) : span.start]
