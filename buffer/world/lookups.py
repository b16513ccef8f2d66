"""What generated rules call to reach the log. rules/log.dl declares each of these."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Protocol

from ..common.chronology import Chronology
from ..common.given_names import long_forms
from ..common.ids import MIND, row_seq
from ..common.names import id_in_words, letters_apart, likeness, plain_words, sound_of, word_count
from ..common.times import AFTER_ALL, ALWAYS, NEVER, Time
from ..common.values import Value, to_engine, to_python
from ..engine import core
from ..engine.statistics import Size
from ..errors import BadArgument, QueryError
from ..log.histories import Histories
from ..log.index import Index
from ..log.record import ASSERT, ATTRIBUTE, FRAME, OP, SEQ, Record
from ..log.texts import Texts
from . import sizes, standard
from .agenda import Agenda
from .calendar_lookups import CalendarLookups
from .census import Census
from .models import id_of
from .perspective import AXES, READERS, Confinement
from .spellings import Spellings, blurred
from .text_lookups import TextLookups
from .word_lookups import WordLookups

_LOOKUPS = [
    "stored",
    "with_attribute",
    "with_value",
    "first_alike",
    "pointing",
    "last_started",
    "one_of_each",
    "sourced",
    "with_cause",
    "detailed",
    "pointed_at",
    "touching",
    "retraction",
    "not_asserting",
    "with_op",
    "uses_op",
    "attribute_of",
    "attribute_in",
    "uses_attribute",
    "subject",
    "subject_like",
    "subject_since",
]


@cache
def merging() -> frozenset[str]:
    return frozenset(name for (name,) in standard.table("merging"))


class Arrivals:
    """The rows that the gate is judging. Those that assert nothing go under the attribute ""."""

    def __init__(self) -> None:
        self.by_frame: dict[str, dict[str, list[int]]] = {}
        self.stamped: dict[str, list[int]] = {}

    def add(self, rows: Iterable[Record]) -> None:
        for row in rows:
            attribute = row[ATTRIBUTE] if row[OP] == ASSERT else ""
            self.by_frame.setdefault(row[FRAME], {}).setdefault(attribute, []).append(row[SEQ])


class Shared(Protocol):
    """What all of one world's look-ups stand on."""

    index: Index
    census: Census
    spellings: Spellings
    agenda: Agenda
    texts: Texts
    chronology: Chronology
    tracking: bool

    def now(self) -> Time: ...


class Lookups(CalendarLookups, TextLookups, WordLookups):
    def __init__(self, shared: Shared, confinement: Confinement) -> None:
        index, spellings = shared.index, shared.spellings
        self.index, self.agenda, self.census = index, shared.agenda, shared.census
        self.records: dict[int, Record] = index.records
        self.texts, self._parses = shared.texts, {}
        self.confinement = confinement
        self.chronology = shared.chronology
        self.is_tracking = shared.tracking
        self._now, self.has_read_clock = shared.now, False
        self.arrivals = Arrivals()
        self.hook = ""  # while policies are deciding, with `subjects`: each subject's given fields
        self.subjects: Mapping[Value, Mapping[str, Value]] = {}
        self.spelt_as = spellings.spelt_as
        self.written_anywhere = index.is_written
        self.short_for = spellings.short_for
        self.blurred = blurred
        self.id_spelt_as = spellings.id_spelt_as
        self.merge_candidate = partial(index.ends_of, merging())
        self.edge_at, self.edge_before = self.agenda.edge_at, self.agenda.edge_before
        self.some_edge_at = self.edge_at
        for name in _LOOKUPS:
            setattr(self, name, getattr(index, name))
        self.histories = Histories(index)
        for name in vars(Histories):
            if not name.startswith("_"):
                setattr(self, name, getattr(self.histories, name))
        for axis in AXES:
            setattr(self, f"asked_{axis}", partial(self.asked, axis))

    def forget(self) -> None:
        """The log has moved on."""
        self._parses = {}

    def edition(self) -> object:
        self.census.follow(self.index.head)
        return self.census.edition

    def size_of(self, known: core.Predicates, goal: core.Lookup) -> Size | None:
        self.census.follow(self.index.head)
        return sizes.size_of(self.census, known, goal)

    def folds_of(
        self, predicate: core.Predicate, goal: core.Lookup, times: Sequence[Value]
    ) -> float:
        self.census.follow(self.index.head)
        return sizes.folds_of(self.census, predicate, goal, times)

    def tracking(self) -> bool:
        return self.is_tracking

    def wall_clock(self) -> Collection[Value]:
        self.has_read_clock = True
        return (to_engine(self._now()),)

    def horizon(self) -> Collection[Value]:
        return (self.confinement.as_of,)

    def written_frame(self) -> Collection[str]:
        if self.confinement.frame is not None:
            raise QueryError(
                f"This read is confined to the frame {self.confinement.frame}, and cannot range "
                "over other frames or observers. Ask the world itself, in canon."
            )
        return list(self.index.catalogue())

    def frame_under(self, outer: str) -> Collection[str]:
        return [frame for frame in self.written_frame() if frame.startswith(outer)]

    def asked_nest(self) -> Collection[tuple[str, int, str]]:
        return ()

    def row_id(self, seq: int) -> Collection[str]:
        return (f"a:{seq}" if seq > 0 else id_of(self.records[seq]),)

    def mind_spelt_as(self, entity: str, words: str) -> Collection[str]:
        frames = self.index.catalogue() if self.confinement.frame is None else ()
        minds = [frame for frame in frames if frame.startswith(MIND) and "/" not in frame]
        return [m for m in minds if m == MIND + entity or plain_words(m.split(":", 2)[-1]) == words]

    def row_named(self, name: Value) -> Collection[int]:
        seq = row_seq(name)
        return (seq,) if seq and self.index.record(seq) else ()

    def arriving(self, frame: str, attribute: str) -> Collection[int]:
        return self.arrivals.by_frame.get(frame, {}).get(attribute, ())

    def arriving_attribute(self, frame: str) -> Collection[str]:
        return [name for name in self.arrivals.by_frame.get(frame, ()) if name]

    def cursor_stamped(self, frame: str) -> Collection[int]:
        return self.arrivals.stamped.get(frame, ())

    def open_hook(self) -> Collection[str]:
        return [self.hook] if self.hook else ()

    def judged_subject(self) -> Collection[Value]:
        return list(self.subjects)

    def subject_field(self, subject: Value) -> Collection[tuple[str, Value]]:
        return list(self.subjects.get(subject, {}).items())

    def id_in_words(self, value: Value) -> Collection[Value]:
        return (id_in_words(value) if type(value) is str else value,)

    def plain_words(self, text: Value) -> Collection[str]:
        return (plain_words(text),) if type(text) is str else ()

    def counted_words(self, text: Value) -> Collection[int]:
        return (word_count(text),) if type(text) is str else ()

    def sounds_like(self, name: Value) -> Collection[str]:
        return (sound_of(name),) if type(name) is str and sound_of(name) else ()

    def long_form(self, pet_name: Value) -> Collection[str]:
        return long_forms(pet_name) if type(pet_name) is str else ()

    def letters_apart(self, one: Value, other: Value) -> Collection[int]:
        return (letters_apart(one, other),)

    def likeness(self, given: Value, text: Value) -> Collection[int]:
        return (likeness(given, text) if type(given) is type(text) is str else 0,)

    def asked(self, axis: str, given: Value) -> Collection[Value]:
        """A value of the wrong kind matches nothing, as it would in a comparison."""
        try:
            unlimited = given in (AFTER_ALL, NEVER) and axis.endswith("as_of")
            unlimited |= given == ALWAYS and axis == "as_of"
            as_it_is = unlimited or (axis == "told_as_of" and type(given) in (int, float))
            value = given if as_it_is else READERS[axis](to_python(given), self.chronology)
        except BadArgument:
            return ()
        # Which of several frames a rule tries first may hang on hidden rows, so none is named.
        outside = axis == "frame" and value != self.confinement.frame
        self.confinement.check(axis, "another" if outside else value)
        return (value,)
