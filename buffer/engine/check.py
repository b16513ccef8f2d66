"""Finds what is wrong with rules, and says where, why and what to do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import Diagnostic, did_you_mean, nearest
from ..syntax import tree
from ..text import NOWHERE, Span, clipped
from . import core
from .aggregates import AGGREGATES
from .functions import ANY, BUILT_IN, Function
from .graphs import route
from .plan import Stuck, plan

MAX_NESTING = 4


class Signature(NamedTuple):
    arity: int
    span: Span = NOWHERE
    columns: tuple[str, ...] = ()


class Vocabulary(NamedTuple):
    """The names that a rule may use. With `lenient`, an unknown predicate may be given later."""

    predicates: dict[str, Signature]
    functions: Mapping[str, Function]
    axes: Collection[str]
    lenient: bool


def _count(number: int) -> str:
    return f"{number} argument{'' if number == 1 else 's'}"


def wrong_arity(name: str, arity: int, span: Span, known: Signature) -> Diagnostic:
    if known.columns:
        hint = f"Its columns are {name}({', '.join(known.columns)})."
    elif known.span is NOWHERE:
        hint = f"The facts given for it have {known.arity}."
    else:
        hint = f"It has {known.arity} at {known.span.place}."
    return Diagnostic("arity", f"`{name}` takes {_count(known.arity)}, not {arity}", span, hint)


def names_in(rule: tree.Rule, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    """Check every name that a rule uses, and its number of arguments."""
    for node in tree.walk([*rule.head.args, *rule.body]):
        if isinstance(node, tree.Atom):
            yield from _atom(node, vocabulary)
        elif isinstance(node, tree.Call) and _names_a_predicate(node, vocabulary):
            message = f"`{node.name}` is a predicate, so it has no value to compare or pass on"
            hint = "Make it a goal of its own, and use a variable: `age(Who, N), N > 17`."
            yield Diagnostic("unknown_predicate", message, node.span, hint)
        elif isinstance(node, tree.Call):
            yield from _callable("function", node, vocabulary.functions)
        elif isinstance(node, tree.Aggregate):
            yield from _callable("aggregate", node, AGGREGATES)
            walks = node.name == "shortest" and len(node.args) == 4
            if walks and not all(isinstance(arg, tree.Var) for arg in node.args[2:]):
                hint = "Write shortest(From, To, X, Y) { step(X, Y) }."
                yield Diagnostic("syntax", "a step's ends must be variables", node.span, hint)
        elif isinstance(node, tree.Axis) and node.name not in vocabulary.axes:
            yield from _axis(node.name, node.span, vocabulary.axes)
    if _nesting([*rule.head.args, *rule.body]) > MAX_NESTING:
        message = f"negations and aggregates may be nested at most {MAX_NESTING} deep"
        yield Diagnostic("syntax", message, rule.span, "Give an inner part a rule of its own.")


def _names_a_predicate(call: tree.Call, vocabulary: Vocabulary) -> bool:
    return call.name in vocabulary.predicates and call.name not in vocabulary.functions


def _nesting(nodes: Iterable[tree.Node]) -> int:
    depths = (
        isinstance(node, tree.Not | tree.Aggregate) + _nesting(tree.children(node))
        for node in nodes
    )
    return max(depths, default=0)


def _atom(atom: tree.Atom, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    for setting in atom.shift:
        yield from _axis(setting.axis, setting.span, vocabulary.axes)
    known = vocabulary.predicates.get(atom.name)
    if known is not None:
        if known.arity != len(atom.args):
            yield wrong_arity(atom.name, len(atom.args), atom.span, known)
    elif atom.name.startswith(core.LIBRARY):  # a host named it, past a user's own of that name
        return
    elif vocabulary.lenient and (atom.name in BUILT_IN or atom.name not in vocabulary.functions):
        # Facts may yet be given under a built-in function's name, such as `floor`.
        vocabulary.predicates[atom.name] = Signature(len(atom.args), atom.span)
    elif atom.name in vocabulary.functions:
        yield from _callable("function", atom, vocabulary.functions)
    else:
        columns = ", ".join("abcdefghijklmnopqrstuvwxyz"[: len(atom.args)])
        declaration = f".decl {atom.name}({columns})."
        hint = did_you_mean(atom.name, vocabulary.predicates) or (
            f"Give it a fact or a rule, or if it may be empty, write `{declaration}`"
        )
        if vocabulary.axes and len(atom.args) == 2 and not hint.startswith("Did"):
            entity, value = (clipped(arg.span.text, 40) for arg in atom.args)
            hint = f"For an attribute, write `state({entity}, {atom.name}, {value})`. {hint}"
        span = atom.span._replace(end=atom.span.start + len(atom.name))
        yield Diagnostic("unknown_predicate", f"nothing defines `{atom.name}`", span, hint)


def _callable(
    what: str, node: tree.Atom | tree.Call | tree.Aggregate, known: Mapping[str, tuple[object, ...]]
) -> Iterator[Diagnostic]:
    if node.name not in known:
        words = sorted(name for name in known if name.isidentifier())
        hint = did_you_mean(node.name, words) or f"The {what}s are {', '.join(words)}."
        if what == "function" and node.name in AGGREGATES:
            hint = f"It is an aggregate, which ranges over goals: {_aggregate_example(node.name)}."
        yield Diagnostic("unknown_predicate", f"there is no {what} `{node.name}`", node.span, hint)
        return
    fewest, most = known[node.name][1:3]
    assert isinstance(fewest, int) and isinstance(most, int)
    if not fewest <= len(node.args) <= most:
        takes = _count(most) if fewest == most else f"{fewest} to {_count(most)}"
        takes = f"at least {_count(fewest)}" if most == ANY else takes
        hint = ""
        if node.name in ("count", "sum", "avg", "min", "max", "list"):
            hint = f"To range over goals, write {_aggregate_example(node.name)}."
        message = f"`{node.name}` takes {takes}, not {len(node.args)}"
        yield Diagnostic("arity", message, node.span, hint)


def _aggregate_example(name: str) -> str:
    return f"`N = {name}{'(X)' if name != 'count' else ''} {{ thing(X) }}`"


def _axis(name: str, span: Span, axes: Collection[str]) -> Iterator[Diagnostic]:
    axes = [axis for axis in axes if axis.islower()]  # the others are a query's parameters
    if not axes:
        hint = "Only a world has one: load these rules with `add_rules` or `--rules`."
        yield Diagnostic("syntax", "a plain program has no perspective", span, hint)
    elif name not in axes:
        hint = did_you_mean(name, axes) or f"Its parts are {', '.join(axes)}."
        yield Diagnostic("syntax", f"a perspective has no `{name}`", span, hint)


def best_of(declaration: tree.Declaration) -> core.Best | None:
    ranked = (core.Best(n, c.order) for n, c in enumerate(declaration.columns) if c.order)
    return next(ranked, None)


def agreement(declarations: Sequence[tree.Declaration]) -> Iterator[Diagnostic]:
    """One predicate's declarations may differ in their modes, but not in what they keep."""
    for other in declarations[1:]:
        if best_of(other) != best_of(declarations[0]):
            message = f"the declarations of `{other.name}` disagree about `min` or `max`"
            hint = f"Mark the same column in the same way as at {declarations[0].span.place}."
            yield Diagnostic("syntax", message, other.span, hint)


def stratification(group: Sequence[core.Predicate], known: core.Predicates) -> Iterator[Diagnostic]:
    """A recursive group must not depend on itself through a negation or an aggregate."""
    for predicate in group:
        for clause in predicate.clauses:
            for call, within in core.lookups(clause.body):
                if within is None or call.name not in predicate.cycle:
                    continue
                back = route(call.name, predicate.name, lambda name: core.callees(known[name]))
                through = within.name if isinstance(within, core.Aggregate) else "not"
                name, *rest = map(core.shown_name, [predicate.name, *back])
                steps = [_step(known[caller], callee) for caller, callee in pairwise(back)]
                what = "a negation" if through == "not" else "an aggregate"
                message = f"`{name}` depends on itself through {what}: "
                message += f"{name} -> {through} {' -> '.join([rest[0], *(s for s, _ in steps)])}"
                hint = (
                    f"`{rest[0]}` must be complete before `{through}` can use it. Break the cycle."
                )
                notes = tuple(
                    f"{span.place}: `{caller}` uses `{step}`"
                    for caller, (step, span) in zip(rest, steps, strict=False)
                )
                yield Diagnostic("cyclic_negation", message, within.span, hint, notes)
                return


def _step(caller: core.Predicate, callee: str) -> tuple[str, Span]:
    """How one predicate of a cycle uses the next, and where."""
    uses = (use for clause in caller.clauses for use in core.lookups(clause.body))
    call, within = next(use for use in uses if use[0].name == callee)
    through = (
        ""
        if within is None
        else f"{within.name} "
        if isinstance(within, core.Aggregate)
        else "not "
    )
    return through + core.shown_name(callee), call.span


def safety(
    rule: tree.Rule, clause: core.Clause, owner: core.Predicate, known: core.Predicates
) -> Iterator[Diagnostic]:
    """Every variable must get a value, in each way that the predicate can be called."""
    for mode in owner.modes:
        try:
            plan(clause, owner, core.required(mode), known)
        except Stuck as stuck:
            yield _unsafe(rule, stuck)
            return


def _unsafe(rule: tree.Rule, stuck: Stuck) -> Diagnostic:
    name = stuck.unbound[0].partition("#")[0]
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
    elif isinstance(goal, core.Aggregate):
        message = f"`{name}` is used outside this aggregate, but gets no value there"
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


def _text_before(span: Span) -> str:
    return span.source.text[max(0, span.start - 80) : span.start]
