"""Writes goals as a user would, with their values filled in."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ...common.values import NULL, Value, spell, to_json
from ...syntax import tree
from ...syntax.rules import is_variable
from ...text import Span
from .. import core
from ..flatten import PER_ROW_LOWERED
from .walk import Atom, Binding, Walker, value

_BARE = re.compile(r"[^\W\d]\w*|[^\W\d]\w*(:\w+)+(/\w+(:\w+)+)*")
_MOST_LISTED = 5
_RESERVED = frozenset({"true", "false", "not", "mod"})
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(?P<gap>(?:\s|%[^\n]*\n)+)|[^\s!-/;-@\[-^`{-~]+')


def literal(given: Value) -> str:
    if type(given) is not str:
        return "None" if given is NULL else spell(given)
    bare = _BARE.fullmatch(given) and not is_variable(given) and given not in _RESERVED
    return given if bare and (":" not in given or given == given.lower()) else to_json(given)


def filled(text: str, binding: Binding) -> str:
    """Rule text on one line, without comments, and with values for its bound variables."""

    def fill(token: re.Match[str]) -> str:
        return (
            " " if token["gap"] else literal(binding[token[0]]) if token[0] in binding else token[0]
        )

    return _TOKEN.sub(fill, text)


def listed(parts: Sequence[str], joint: str = ", ") -> str:
    if len(parts) <= _MOST_LISTED:
        return joint.join(parts)
    kept = _MOST_LISTED - 2
    return joint.join([*parts[:kept], f"… {len(parts) - kept - 1:,} more …", parts[-1]])


def within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner.source == outer.source


def is_temporary(arg: core.Arg) -> bool:
    """Whether it holds a part of an expression."""
    return isinstance(arg, str) and "$#" in arg


def best_column(predicate: core.Predicate) -> str:
    """Such as `least minutes`."""
    assert predicate.best is not None
    if predicate.is_function:
        return "value of the last clause that applies"
    column, order = predicate.best
    return f"{'least' if order == 'min' else 'greatest'} `{predicate.columns[column]}`"


class Speller:
    """A shift is shown wherever a goal's perspective is not the question's own, `home`."""

    def __init__(self, walker: Walker, home: Mapping[str, Value]) -> None:
        self.walker = walker
        self.home = home

    def setting(self, axis: str, given: Value) -> str:
        return literal(given)

    def argument(self, predicate: str, position: int, given: Value) -> str:
        return literal(given)

    def as_written(self, goal: Span, binding: Binding) -> Binding:
        """The values to show for a rule's variables."""
        return binding

    def shift(self, axes: Mapping[str, Value]) -> str:
        moved = [
            f"{axis}={self.setting(axis, axes[axis])}"
            for axis, usual in self.home.items()
            if axes.get(axis) not in (None, usual)
        ]
        return f" @({', '.join(moved)})" if moved else ""

    def axes(self, atom: Atom) -> dict[str, Value]:
        return dict(zip(self.walker.predicate(atom.name).axes, atom.row, strict=False))

    def atom(self, atom: Atom, names: tuple[core.Arg, ...] = ()) -> str:
        """`names` are the goal's arguments, for the positions that have no value."""
        axes = self.axes(atom)
        args = [
            self.argument(atom.name, n - len(axes), part)
            if part is not None
            else _variable(names[n] if names else "")
            for n, part in enumerate(atom.row)
        ][len(axes) :]
        listed = f"({', '.join(args)})" if args else ""
        return f"{core.shown_name(atom.name)}{listed}{self.shift(axes)}"

    def written(self, goal: core.Goal, binding: Binding) -> str:
        """A goal of a user's rule, from its own text."""
        binding = binding | {name[:-1]: binding[name] for name in binding if name[-1] == "'"}
        text = filled(goal.span.text, self.as_written(goal.span, binding))
        if isinstance(goal, core.Aggregate) and goal.name in PER_ROW_LOWERED:
            start, brace, body = goal.span.text.partition("{")  # the braces hold every row
            outer = {name: binding[name] for name in goal.outer}
            text = filled(start, self.as_written(goal.span, binding)) + filled(brace + body, outer)
        elif isinstance(goal, core.Apply | core.Aggregate) and is_temporary(goal.result):
            result = value(goal.result, binding)
            text = text if result is None else f"{literal(result)} = {text}"
        if isinstance(goal, core.Absent | core.Aggregate) and "@(" not in text:
            shift = self.shift({name[1:]: binding[name] for name in goal.outer if name[0] == "@"})
            text += shift if text.endswith(")") or not shift else f" under{shift}"
        return text

    def rebuilt(self, goal: core.Goal, binding: Binding) -> str:
        """A goal of a library's rule, whose variables inlining may have renamed."""
        if isinstance(goal, core.Lookup):
            row = tuple(value(arg, binding) for arg in goal.args)
            return self.atom(Atom(goal.name, row), goal.args)
        body = goal.body if isinstance(goal, core.Absent | core.Aggregate) else ()
        inner = ", ".join(self.rebuilt(part, binding) for part in body)
        if isinstance(goal, core.Absent):
            return f"not {inner}" if len(body) == 1 else f"not {{ {inner} }}"
        args = [_term(arg, binding) for arg in goal.args]
        if isinstance(goal, core.Test):
            return f" {goal.op} ".join(args)
        term = f"{goal.name}({', '.join(args)})" if args else goal.name
        if goal.name in tree.OPERATORS and len(args) == 2:
            term = f" {goal.name.replace('%', 'mod')} ".join(args)
        return f"{_term(goal.result, binding)} = {term}" + (f" {{ {inner} }}" if body else "")


def _term(arg: core.Arg, binding: Binding) -> str:
    known = value(arg, binding)
    return _variable(arg) if known is None else literal(known)


def _variable(arg: core.Arg) -> str:
    name = re.sub(r"^(\$\d+)+", "", str(arg))
    if is_temporary(name):
        return f"V{name.rpartition('#')[2]}"
    return "_" if "#" in name or "$" in name or not name else name
