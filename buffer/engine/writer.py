"""Collects the Python source of one function.

Nothing that a user wrote enters the source: values are passed in as constants, and variables
and predicates get numbered names.
"""

from __future__ import annotations

import hashlib
import itertools
import marshal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType
from typing import Any, Literal

from ..common.values import Compound
from .keeping import ASK_KEEPER
from .profiler.meter import Step
from .profiler.probes import THOROUGH, register
from .session import STEPS_BETWEEN_CHECKS
from .table import HOLDS, NOTHING, indexed

Code = dict[bytes, bytes]  # marshalled, by the digest of its source
_GLOBALS: dict[str, Any] = {
    "HOLDS": HOLDS,
    "NOTHING": NOTHING,
    "Compound": Compound,
    "indexed": indexed,
}
_GLOBALS["ASK_KEEPER"] = ASK_KEEPER


def _compiled(source: str) -> CodeType:
    return compile(source, "<fabulog rule>", "exec")


def _recalled(source: str, code: Code) -> CodeType:
    digest = hashlib.sha256(source.encode()).digest()
    if digest not in code:
        code[digest] = marshal.dumps(_compiled(source))
    found: CodeType = marshal.loads(code[digest])
    return found


def pack(parts: Sequence[str]) -> str:
    """Values in the shape that lookups use: one alone, any other number as a tuple."""
    return parts[0] if len(parts) == 1 else as_tuple(parts)


def as_tuple(parts: Sequence[str]) -> str:
    return f"({', '.join(parts)}{',' if len(parts) == 1 else ''})"


class Writer:
    def __init__(self, *, metered: bool) -> None:
        self.metered = metered
        self.lines: list[str] = []
        self.indent = 1
        self.loops: list[int] = []  # the indent inside each open loop
        self.growing = "0"  # an expression for the rows collected so far
        self.lends = False  # other calls may want what it leaves in the memo
        self.namespace: dict[str, Any] = dict(_GLOBALS)
        self.preamble: dict[str, str] = {}
        self._steps: list[Step] = []
        self._held: dict[str, tuple[int, str]] = {}  # an expression's indent, and its name
        self._shared: dict[str, str] = {}
        self._unset: dict[str, None] = {}  # the shared names that must start as None
        self._serial = itertools.count()
        self._constants: dict[Any, str] = {}

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial)}"

    def constant(self, value: Any) -> str:
        key = (type(value), value) if type(value) in (str, int) else id(value)
        if key not in self._constants:
            name = self._constants[key] = self.fresh("c")
            self.namespace[name] = value
        return self._constants[key]

    def once(self, expression: str) -> str:
        """A name for an expression that is evaluated at the top of the function."""
        for name, known in self.preamble.items():
            if known == expression:
                return name
        name = self.fresh("k")
        self.preamble[name] = expression
        return name

    def line(self, *texts: str) -> None:
        self.lines += ["    " * self.indent + text for text in texts]

    def mark(self, event: Literal["given", "found"], step: Step) -> None:
        """Say, for the profiler, that here a row reaches a goal, or leaves a goal or a rule."""
        self.line(f"# {event} {len(self._steps)}")
        self._steps.append(step)

    def if_thorough(self, text: str, otherwise: str = "") -> None:
        """Write a line for a run that takes no short cuts, and the one that it replaces."""
        self.line(f"{otherwise}{THOROUGH}{text}")

    def assign(self, prefix: str, expression: str) -> str:
        name = self.fresh(prefix)
        self.line(f"{name} = {expression}")
        return name

    def held(self, prefix: str, expression: str) -> str:
        """A name for a pure expression, which is not worked out again within this block."""
        if expression not in self._held:
            self._held[expression] = self.indent, self.assign(prefix, expression)
        return self._held[expression][1]

    def shared(self, expression: str) -> str:
        """A name for what is the same for every row, and so is fetched once, when first needed."""
        if expression not in self._held:
            name = self._shared.setdefault(expression, fresh := self.fresh("h"))
            if name == fresh and not self.loops:
                self.line(f"{name} = {expression}")
            else:
                self.line(f"if {name} is None: {name} = {expression}")
                self._unset[name] = None
            self._held[expression] = self.indent, name
        return self._held[expression][1]

    def open_if(self, condition: str) -> None:
        self.line(f"if {condition}:")
        self.indent += 1

    def open_for(self, target: str, rows: str) -> None:
        self.line(f"for {target} in {rows}:")
        self.indent += 1
        self.loops.append(self.indent)
        if self.metered:
            self.line("n += 1", f"if n > {STEPS_BETWEEN_CHECKS}: n = s.check({self.growing})")

    def close(self, indent: int, stop: str = "") -> None:
        """Leave the blocks opened since `indent`; each loop among them ends early if `stop`."""
        while self.loops and self.loops[-1] > indent:
            self.indent = self.loops.pop()
            if stop:
                self.if_thorough("pass", f"if {stop}: break")
        self.indent = indent
        while self._held and next(reversed(self._held.values()))[0] > indent:
            self._held.popitem()

    @contextmanager
    def block(self) -> Iterator[None]:
        indent = self.indent
        yield
        self.close(indent)

    def finish(
        self, parameters: Sequence[str], opening: Sequence[str], code: Code | None = None
    ) -> Callable[..., Any]:
        """Compile the function, unless `code` has it. `opening` lines come before the preamble."""
        setup = [f"{name} = {expression}" for name, expression in self.preamble.items()]
        if self._unset:
            setup.append(" = ".join([*self._unset, "None"]))
        top = [*opening, *setup, *(["n = 0"] if self.metered else [])]
        header = f"def rule({', '.join(['s', *parameters])}):"
        source = "\n".join([header, *(f"    {line}" for line in top), *self.lines])
        exec(_compiled(source) if code is None else _recalled(source, code), self.namespace)
        function: Callable[..., Any] = self.namespace["rule"]
        function.__doc__ = source
        register(function, self._steps)
        return function
