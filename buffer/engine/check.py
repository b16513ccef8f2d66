"""Finds what is wrong with rules, and says where, why and what to do."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..errors import Diagnostic, FunctionError, did_you_mean
from ..syntax import tree
from ..text import NOWHERE, Span, clipped
from . import core
from .aggregates import ARITIES
from .flatten import DIRECTIONS, sorts
from .functions import ANY, BUILT_IN, Function
from .graphs import route
from .texts import matcher

MAX_NESTING = 4
_EXAMPLES = {
    "top": "Who = top(3, Who, S)",
    "rank": "R = rank(Who, desc(S))",
    "running_sum": "Total = running_sum(S, Who)",
}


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
    keys: list[tree.Term] = []  # where `asc` and `desc` may stand
    for node in tree.walk([*rule.head.args, *rule.body]):
        if isinstance(node, tree.Atom | tree.Call) and node.name == "matches":
            yield from _pattern(node, vocabulary)
        if isinstance(node, tree.Call) and node.name in DIRECTIONS.keys() - vocabulary.functions:
            if len(node.args) != 1 or node not in keys:
                message = f"`{node.name}` marks a key of `list`, `top`, `rank` or `running_sum`"
                hint = f"Write `list(X, {node.name}(Key)) {{ … }}`."
                yield Diagnostic("unknown_predicate", message, node.span, hint)
        elif isinstance(node, tree.Atom):
            yield from _atom(node, vocabulary)
        elif isinstance(node, tree.Call) and _names_a_predicate(node, vocabulary):
            message = f"`{node.name}` is a predicate, so it has no value to compare or pass on"
            hint = "Make it a goal of its own, and use a variable: `age(Who, N), N > 17`."
            yield Diagnostic("unknown_predicate", message, node.span, hint)
        elif isinstance(node, tree.Call):
            yield from _function(node, vocabulary)
        elif isinstance(node, tree.Aggregate):
            yield from _callable("aggregate", node, ARITIES)
            keys += node.args[1 + (node.name == "top") :] if sorts(node) else ()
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
        yield from _function(atom, vocabulary)
    else:
        columns = ", ".join("abcdefghijklmnopqrstuvwxyz"[: len(atom.args)])
        declaration = f".decl {atom.name}({columns})."
        forms = {name.partition("$")[::2] for name in vocabulary.predicates}
        if arities := sorted(n for name, n in forms if name == atom.name and n.isdigit()):
            message = f"`{atom.name}` takes {' or '.join(arities)} arguments, not {len(atom.args)}"
            yield Diagnostic("arity", message, atom.span)
            return
        hint = did_you_mean(atom.name, {name for name, _ in forms}) or (
            f"Give it a fact or a rule, or if it may be empty, write `{declaration}`"
        )
        if vocabulary.axes and len(atom.args) == 2 and not hint.startswith("Did"):
            entity, value = (clipped(arg.span.text, 40) for arg in atom.args)
            hint = f"For an attribute, write `state({entity}, {atom.name}, {value})`. {hint}"
        span = atom.span._replace(end=atom.span.start + len(atom.name))
        yield Diagnostic("unknown_predicate", f"nothing defines `{atom.name}`", span, hint)


def _pattern(call: tree.Atom | tree.Call, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    is_ours = vocabulary.functions["matches"] is BUILT_IN["matches"]
    if is_ours and call.name not in vocabulary.predicates and not vocabulary.lenient:
        for pattern in call.args[1:2]:
            try:
                if isinstance(pattern, tree.Const) and type(pattern.value) is str:
                    matcher(pattern.value)
            except FunctionError as error:
                hint = "Write each backslash twice. Look-around and back-references are left out."
                yield Diagnostic("syntax", str(error), pattern.span, hint)


def _function(node: tree.Atom | tree.Call, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    names = [node.name] if node.name in vocabulary.functions else vocabulary.functions
    return _callable("function", node, {name: vocabulary.functions[name][1:3] for name in names})


def _callable(
    what: str, node: tree.Atom | tree.Call | tree.Aggregate, known: Mapping[str, tuple[int, int]]
) -> Iterator[Diagnostic]:
    if node.name not in known:
        words = sorted(name for name in known if name.isidentifier())
        hint = did_you_mean(node.name, words) or f"The {what}s are {', '.join(words)}."
        if what == "function" and node.name in ARITIES:
            hint = f"It is an aggregate, which ranges over goals: {_aggregate_example(node.name)}."
        yield Diagnostic("unknown_predicate", f"there is no {what} `{node.name}`", node.span, hint)
        return
    fewest, most = known[node.name]
    if not fewest <= len(node.args) <= most:
        takes = _count(most) if fewest == most else f"{fewest} to {_count(most)}"
        takes = f"at least {_count(fewest)}" if most == ANY else takes
        hint = ""
        if node.name in ("count", "sum", "avg", "min", "max", "list") or node.name in _EXAMPLES:
            hint = f"To range over goals, write {_aggregate_example(node.name)}."
        message = f"`{node.name}` takes {takes}, not {len(node.args)}"
        yield Diagnostic("arity", message, node.span, hint)


def _aggregate_example(name: str) -> str:
    if name in _EXAMPLES:
        return f"`{_EXAMPLES[name]} {{ score(Who, S) }}`"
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
                yield _cycle(predicate, call, within, known)
                return


def _cycle(
    owner: core.Predicate, call: core.Lookup, within: core.Goal, known: core.Predicates
) -> Diagnostic:
    back = route(call.name, owner.name, lambda name: core.callees(known[name]))
    through = within.name.lstrip("$") if isinstance(within, core.Aggregate) else "not"
    steps = [(f"{through} ", call.span), *(_step(known[a], b) for a, b in pairwise(back))]
    names, uses, notes, how = [core.shown_name(owner.name)], [], [], ""
    for callee, (prefix, span) in zip(back, steps, strict=True):
        how = how or prefix
        if not known[callee].alternatives:  # those are part of the rule that holds them
            names.append(core.shown_name(callee))
            uses.append(how + names[-1])
            notes.append(f"{span.place}: `{names[-2]}` uses `{uses[-1]}`")
            how = ""
    what = "a negation" if through == "not" else "an aggregate"
    message = f"`{names[0]}` depends on itself through {what}: {' -> '.join([names[0], *uses])}"
    hint = f"`{names[1]}` must be complete before `{through}` can use it. Break the cycle."
    return Diagnostic("cyclic_negation", message, within.span, hint, tuple(notes[1:]))


def _step(caller: core.Predicate, callee: str) -> tuple[str, Span]:
    """Through what one predicate of a cycle uses the next, and where."""
    uses = (use for clause in caller.clauses for use in core.lookups(clause.body))
    call, within = next(use for use in uses if use[0].name == callee)
    through = (
        ""
        if within is None
        else f"{within.name.lstrip('$')} "
        if isinstance(within, core.Aggregate)
        else "not "
    )
    return through, call.span
