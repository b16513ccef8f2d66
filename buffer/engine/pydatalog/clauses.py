"""Hands one rule body, with no recursion in it, to pyDatalog.

pyDatalog sees each value as a small integer, since it would round floats and take 1 for True. It
unifies, backtracks and negates; it gets the rows of each goal from a `Fetch`. Every body has a
database of its own, so a user's clauses and other threads are never touched.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pyDatalog import Logic, pyEngine

from ...common.values import Value
from .. import core
from ..session import STEPS_BETWEEN_CHECKS, Session
from ..table import Row


class Fetch(NamedTuple):
    """A goal whose rows come from outside. `rows(run, *inputs)` answers as a `Table` would."""

    args: tuple[core.Arg, ...]
    inputs: core.Positions
    rows: Callable[..., Any]


class Negation(NamedTuple):
    outer: tuple[core.Arg, ...]
    body: Sequence[Step]


Step = Fetch | Negation | core.Test  # pyDatalog's own tests are `=` and `!=`
_TESTS = {"=": ("==", pyEngine.equals_primitive), "!=": ("!=", pyEngine.compare_primitive)}


class Run:
    """One question to pyDatalog. It stands in for the thread's `Logic` while that is answered."""

    def __init__(self, body: Body, session: Session, feeds: Sequence[Any]) -> None:
        self.session = session
        self.feeds = feeds
        self.values = list(body.constants)
        self._terms = dict(body.constants)
        self._steps = 0
        self._goal: Any = None
        before = getattr(Logic.tl, "logic", None)
        self.users_logic: Any = before.users_logic if isinstance(before, Run) else before
        self.Db = self.Pred_registry = body.database
        self.Tasks = self.Recursive_Tasks = self.Subgoals = self.Recursive = None

    def term(self, value: Value) -> Any:
        term = self._terms.get(value)
        if term is None:
            term = self._terms[value] = pyEngine.Const(len(self.values))
            self.values.append(value)
        return term

    @property
    def Goal(self) -> Any:
        """pyDatalog reads this at every step, which is where a runaway join can be stopped."""
        self._steps += 1
        if not self._steps % STEPS_BETWEEN_CHECKS:
            found = self._goal.facts
            self.session.check(0 if found is True else len(found))
        return self._goal

    @Goal.setter
    def Goal(self, goal: Any) -> None:
        self._goal = goal


@contextlib.contextmanager
def using(logic: Any) -> Iterator[None]:
    """Make `logic` this thread's for a while. None is the state of a thread that has none."""
    state, variables = vars(Logic.tl), vars(pyEngine.Fresh_var.tl)
    before, counter = state.get("logic"), variables.setdefault("counter", 0)
    try:
        _install(state, logic)
        yield
    finally:
        _install(state, before)
        variables["counter"] = max(counter, variables["counter"])  # `Logic()` resets it


def _install(state: dict[str, Any], logic: Any) -> None:
    if logic is None:
        state.pop("logic", None)
    else:
        state["logic"] = logic


class Body:
    """`answer(head) <= step & step & …`"""

    def __init__(self, head: Sequence[core.Arg], steps: Sequence[Step]) -> None:
        self.constants: dict[Value, Any] = {}
        self.database: dict[str, Any] = {}
        self._count = 0
        with using(Run(self, Session(), ())):
            for name, primitive in _TESTS.values():
                pyEngine.insert(pyEngine.Pred(name, 2)).prim = primitive
            name = self._define(head, steps)
            self._question = self._literal(name, [f"A{n}" for n in range(len(head))])

    def solve(self, session: Session, *feeds: Any) -> list[Row]:
        """The distinct values of the head. The fetches find `feeds` in their run."""
        run = Run(self, session, feeds)
        with using(run):
            found = self._question.ask()
        values = run.values
        return [tuple([values[number] for number in row]) for row in found]

    def _fresh(self, kind: str) -> str:
        self._count += 1
        return f"fabulog_{kind}_{self._count}_"

    def _define(self, head: Sequence[core.Arg], steps: Sequence[Step]) -> str:
        name = self._fresh("rule")
        body = [self._step(step) for step in steps or [Fetch((), (), lambda _: True)]]
        pyEngine.assert_(pyEngine.Clause(self._literal(name, head), body))
        return name

    def _step(self, step: Step) -> Any:
        if isinstance(step, core.Test):
            return self._literal(_TESTS[step.op][0], step.args)
        if isinstance(step, Negation):
            return self._literal("~" + self._define(step.outer, step.body), step.outer)
        literal = self._literal(self._fresh("goal"), step.args)
        literal.pred.prim = _primitive(step)
        return literal

    def _literal(self, name: str, args: Iterable[core.Arg]) -> Any:
        terms = [
            pyEngine.Var(arg)
            if isinstance(arg, str)
            else self.constants.setdefault(arg.value, pyEngine.Const(len(self.constants)))
            for arg in args
        ]
        return pyEngine.Literal(name, terms)


def _primitive(fetch: Fetch) -> Callable[[Any, Any], None]:
    inputs, outputs = fetch.inputs, core.outputs(len(fetch.args), fetch.inputs)

    def answer(literal: Any, subgoal: Any) -> None:
        run, terms = Logic.tl.logic, literal.terms
        values = run.values
        found = fetch.rows(run, *[values[terms[position].id] for position in inputs])
        if all(terms[position].is_const() for position in outputs):
            row = tuple([values[terms[position].id] for position in outputs])
            if (row[0] if len(row) == 1 else row) in found if row else found:
                subgoal.fact(literal)
            return
        for count, row in enumerate(zip(found) if len(outputs) == 1 else found, 1):
            if not count % STEPS_BETWEEN_CHECKS:
                run.session.check(count)
            filled = list(terms)
            for position, value in zip(outputs, row, strict=True):
                filled[position] = run.term(value)
            candidate = pyEngine.Literal(literal.pred, filled)
            if literal.unify(candidate) is not None:
                subgoal.fact(candidate)

    return answer
