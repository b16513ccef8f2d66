"""What one run of a query read from the log, and so which later writes can change its answer.

The rules reach the log only through the look-ups of rules/log.dl. While each look-up that a run
made would answer as it did, another run would make the same ones and give the same rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..common.times import NEVER
from ..engine import core
from ..engine.functions import BUILT_IN
from ..engine.graphs import components
from ..engine.queries import Query
from ..engine.rulebook import QUERY
from ..engine.session import Session
from ..log.record import ASSERT, FRAME, TARGET, VALID_FROM, VALID_TO, Record
from . import standard
from .lookups import Lookups
from .perspective import AXES, Axes
from .reasoner import View

Lookup = tuple[Any, ...]  # its name, then its arguments

# `last_started` only ever follows `one_of_each` on the same key, which notes it.
_CONSTANT = {
    "last_started",
    "row_id",
    "id_in_words",
    "tracking",
    "horizon",
    *(f"asked_{axis}" for axis in AXES),
}
# These are constant within a chronology.
_CONSTANT |= {"time_meant", "place_meant", "enclosing_chapter", "time_shown", "counts_dates"}
_GIVE_ROWS = {
    "stored", "with_attribute", "with_value", "pointing", "touching", "retraction", "not_asserting",
    "with_op", "first_alike",
}  # fmt: skip
_GIVE_NAMES = {"attribute_of", "attribute_in", "subject", "subject_like", "written_frame"}
_ONCE_TRUE = {"uses_op", "uses_attribute"}  # the log only grows, so a yes stays a yes


def _additions(row: Record) -> Iterator[tuple[Lookup, Any]]:
    """Each look-up that may find something of this row, and what it would find."""
    seq, op, entity, attribute, value, _, frame = row[: FRAME + 1]
    yield ("written_frame",), frame
    yield ("subject", frame), entity
    yield ("attribute_in", frame), attribute
    yield ("attribute_of", frame, entity), attribute
    yield ("uses_attribute", frame, attribute), seq
    if op == ASSERT:
        yield ("stored", frame, entity, attribute), seq
        yield ("with_attribute", frame, attribute), seq
        yield ("with_value", frame, attribute, value), seq
        yield ("first_alike", frame), seq
        yield ("pointing", frame, value), seq
        yield ("touching", attribute, entity), seq
        yield ("touching", attribute, value), seq
    else:
        yield ("retraction", row[TARGET]), seq
        yield ("not_asserting", frame, entity), seq
        yield ("with_op", op, frame), seq
        yield ("uses_op", op, frame), seq
    if (attribute,) in standard.table("merging"):
        yield ("merge_candidate",), seq


class _RowsRead(dict[int, Record]):
    def __init__(self, records: dict[int, Record]) -> None:
        self._records = records

    def __missing__(self, seq: int) -> Record:
        row = self[seq] = self._records[seq]
        return row


class _Witness:
    """Stands in for Lookups, and notes what is asked of it."""

    def __init__(self, source: Lookups) -> None:
        self._source = source
        self.records = _RowsRead(source.records)
        self.asked: dict[Lookup, frozenset[Any]] = {}  # and the answers that would be no news
        self.is_complete = True

    def __getattr__(self, name: str) -> Callable[..., Any]:
        look_up = getattr(self._source, name)

        def noted(*args: Any) -> Any:
            found = look_up(*args)
            if name == "one_of_each":
                self.asked["stored", *args] = frozenset()
            elif name in _GIVE_NAMES:
                self.asked[name, *args] = frozenset(found)
            elif (
                name in _GIVE_ROWS
                or name == "merge_candidate"
                or (name in _ONCE_TRUE and not found)
            ):
                self.asked[name, *args] = frozenset()
            elif not (name in _CONSTANT or name in _ONCE_TRUE or (name == "row_named" and found)):
                self.is_complete = False
            return found

        setattr(self, name, noted)
        return noted


def _users_goals(query: Query) -> Iterator[core.Goal]:
    """Every goal, outside the standard rules, that the query can come to."""
    known = query.compiler.predicates
    reached = components([QUERY], lambda name: core.callees(known[name]))
    pending: list[core.Goal] = []
    for predicate in (known[name] for group in reached for name in group):
        for clause in () if predicate.trusted else predicate.clauses:
            pending += [core.Lookup(predicate.name, clause.head, clause.span), *clause.body]
    while pending:
        goal = pending.pop()
        if isinstance(goal, core.Absent | core.Aggregate):
            pending += goal.body
        elif isinstance(goal, core.Lookup):
            goal = goal._replace(args=goal.args[len(known[goal.name].axes) :])
        yield goal


class Footprint:
    """Runs a query. `rows` are its answer."""

    def __init__(self, query: Query, view: View) -> None:
        witness = _Witness(view.session.source)
        # With a shared memo, look-ups would go unseen. Any write may change a conclusion.
        session = view.session if view.reasoner.story else Session(witness)
        witness.is_complete = session is not view.session
        session.start(view.reasoner.budget)
        self.rows = query.run(session, view.axes._asdict())
        self._axes = view.axes
        self._reasoner, self._chronology = view.reasoner, view.chronology
        self._generation = view.reasoner.generation
        self._asked = witness.asked
        self._prefixes = [lookup for lookup in witness.asked if lookup[0] == "subject_like"]
        goals = list(_users_goals(query))
        # A Python function may read anything at all.
        self._is_complete = witness.is_complete and all(
            query.compiler.functions[goal.name] is BUILT_IN.get(goal.name)
            for goal in goals
            if isinstance(goal, core.Apply)
        )
        # The standard rules compare `as_of` only with the times of rows; a user's may do more.
        times = (row[end] for row in witness.records.values() for end in (VALID_FROM, VALID_TO))
        self._until = min((time for time in times if time > view.axes.as_of), default=NEVER)
        if any(
            "@as_of" in (*getattr(goal, "args", ()), getattr(goal, "result", "")) for goal in goals
        ):
            self._until = view.axes.as_of

    def survives(self, written: Iterable[Record], axes: Axes) -> bool:
        """Whether the answer is surely the same after these rows, and with the clock at `axes`."""
        timely = axes == self._axes or self._axes.as_of < axes.as_of < self._until
        timely = timely and self._reasoner.chronology is self._chronology
        timely = timely and self._reasoner.generation == self._generation
        return self._is_complete and timely and not any(map(self._is_touched_by, written))

    def _is_touched_by(self, row: Record) -> bool:
        _, _, entity, _, _, _, frame = row[: FRAME + 1]
        like = [(k, entity) for k in self._prefixes if k[1] == frame and entity.startswith(k[2])]
        return any(
            lookup in self._asked and found not in self._asked[lookup]
            for lookup, found in (*_additions(row), *like)
        )
