"""Notes what the steps have read, so that a row dated long ago disturbs only those that read it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from ...common.ids import MIND
from ...common.times import ALWAYS, NEVER, Time
from ...common.values import NUMBER_TYPES, Boolean, Value
from ...log.record import ATTRIBUTE, ENTITY, FRAME, VALID_FROM, Record
from ...log.searches import is_written_by
from ...log.store import Log
from ..tracing import CONSTANT, FRAMES, MERGES, TOPICS, Lookup, RowTopics

Topic = tuple[Value, ...]
ANYTHING: Topic = ()
# The earliest time whose edges were asked about, and whether only to know that it has one.
Reach = tuple[Time, bool]
_SIMPLE = {str, Boolean, *NUMBER_TYPES}
_OTHERS: dict[str, Callable[..., Topic]] = {
    "attribute_in": lambda frame: ("attributes", frame),
    "subject": lambda frame: ("frame", frame),
    "subject_like": lambda frame, prefix: ("subjects", frame, prefix),
    "subject_since": lambda frame, prefix, *_: ("subjects", frame, prefix),
    "written_frame": lambda: FRAMES,
    "frame_under": lambda _: FRAMES,
    "sourced": lambda: ("field", "source"),
    "with_cause": lambda: ("field", "caused_by"),
}
_UNTIL_TRUE: dict[str, str] = {"uses_op": "op", "uses_attribute": "attribute"}


class Reading:
    """What one step reads. An answer that is kept from an earlier step was noted then."""

    def __init__(self) -> None:
        self.topics: set[Topic] = set()
        self.edges: dict[str, Reach] = {}  # by frame

    def noting(self, name: str, look_up: Lookup) -> Lookup:
        own, note = name.removeprefix("all_"), self.topics.add
        if own in CONSTANT or own in ("retraction", "some_edge_at"):  # they follow another look-up
            return look_up
        if own == "merge_candidate":  # nearly every rule asks, so each step is taken to
            return look_up
        kind, length = TOPICS.get(own, ("", 0))
        # Those that give concluded rows are first told the limits.
        start = {"touching": 4, "uses_attribute": 0}.get(own, 3)
        start = start if own != name else 0

        def of_rows(*args: Value) -> Any:
            note((kind, *args[start : start + length]))
            return look_up(*args)

        def of_others(*args: Value) -> Any:
            found = look_up(*args)
            self._note(own, args[start:], found)
            return found

        return of_rows if kind else of_others

    def _note(self, name: str, args: tuple[Value, ...], found: Any) -> None:
        if name in ("edge_at", "edge_before") and type(args[1]) in NUMBER_TYPES:
            is_test = name == "edge_before"
            reach = (min(found, default=ALWAYS), bool(found)) if is_test else (args[1], False)
            self.edges[args[0]] = min(reach, self.edges.get(args[0], reach))
        elif name in _UNTIL_TRUE:
            self.topics.update([] if found else [(_UNTIL_TRUE[name], *args)])
        else:
            self.topics.add(_OTHERS[name](*args) if name in _OTHERS else ANYTHING)


class Readings(NamedTuple):
    """It only grows, so it covers every step that has been taken, and more."""

    head: int  # every step has seen the log this far
    first: dict[int, Time]  # by a topic's number, the first step that read it
    looked_back: dict[str, dict[Time, Reach]]  # by frame and step

    def copy(self) -> Readings:
        return Readings(
            self.head, self.first.copy(), {f: of.copy() for f, of in self.looked_back.items()}
        )

    def add(self, time: Time, reading: Reading) -> None:
        """The timeless moment is left out, since any row that it could read has it taken again."""
        first = self.first
        for number in map(_number, (MERGES, *reading.topics)) if time != ALWAYS else ():
            if time < first.get(number, NEVER):
                first[number] = time
        for frame, reach in reading.edges.items():
            if reach[0] < time and type(frame) is str:
                steps = self.looked_back.setdefault(frame, {})
                steps[time] = min(reach, steps.get(time, reach))
        reading.topics.clear()
        reading.edges.clear()

    def first_reader(self, row: Record, log: Log) -> Time:
        """The first step that could have been given this row, other than among the edges."""
        read = min(self.first.get(_number(topic), NEVER) for topic in self._touched(row, log))
        start: Time = row[VALID_FROM]
        return max(read, start)

    def _touched(self, row: Record, log: Log) -> Iterator[Any]:
        frame, entity = row[FRAME], row[ENTITY]
        yield ANYTHING
        yield from RowTopics().topics_of([row])
        yield from (("subjects", frame, entity[:end]) for end in range(len(entity) + 1))
        for names, attribute in ((("attributes", frame), row[ATTRIBUTE]), (FRAMES, None)):
            if _number(names) in self.first and not is_written_by(log, self.head, frame, attribute):
                yield names

    def edge_readers(self, frame: str, edge: Time, *, is_taken_away: bool) -> list[Time]:
        """One more row leaves a moment a moment, but one fewer may not."""
        steps, own = self.looked_back.get(frame, {}), (edge, is_taken_away)
        return [edge, *(step for step, reach in steps.items() if edge < step and reach <= own)]


@lru_cache(maxsize=1 << 14)
def _number(topic: Topic) -> int:
    """Topics may share one, which only costs steps. All minds do, to keep the record small."""
    if not _SIMPLE.issuperset(map(type, topic)):  # such as several frames that are read as one
        return _number(ANYTHING)
    texts = (MIND if part.startswith(MIND) else part for part in topic if type(part) is str)
    return crc32("\0".join(texts).encode(errors="replace"))
