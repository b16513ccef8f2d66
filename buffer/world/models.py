"""Facts, and the results of writing and of reading one key."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from ..common.chronology import Chronology
from ..common.results import TIME, Grid, Listing, Result, as_meant, jsonable, show
from ..common.stretches import MaybeLazy
from ..common.times import LIMIT, Time
from ..errors import Problem
from ..log.journal import Entry
from ..log.record import (
    DETAILS,
    EXACT,
    HEARD_FROM,
    OP,
    SEQ,
    VALID_FROM,
    Record,
    details,
    written_value,
)
from ..text import printable

Status = Literal["known", "conflicted", "uncertain", "unknown", "unresolved", "unknowable"]


def id_of(row: Record) -> str:
    """A concluded row is named by what it says, which tells nothing of any other."""
    if row[SEQ] > 0:
        return f"a:{row[SEQ]}"
    said = repr(row[OP : VALID_FROM + 1]).encode()
    return f"c:{hashlib.blake2s(said, digest_size=6).hexdigest()}"


class Fact(Result):
    """A row, with its ids as they were written. `details` holds its rarer fields.

    One that a rule concluded is no part of the log, and its id starts with `c:`.
    """

    __slots__ = ("_seq",)

    id: str
    entity: str
    attribute: str
    value: Any
    value_type: str
    valid_from: int | float | None
    valid_to: int | float | None
    told_at: int | float | None
    frame: str
    status: str
    source: str | None
    source_chain: list[str]
    confidence: float | None
    caused_by: str | None
    recorded_at: float
    details: dict[str, Any]

    @classmethod
    def of(
        cls, record: Record, chronology: Chronology | None = None, horizon: Time = LIMIT
    ) -> Fact:
        """An end that lies beyond the horizon is not given away."""
        (seq, _, entity, attribute, value, value_type, frame, start, end, told_at, status, source,
         confidence, caused_by, recorded_at, _, _, _) = record  # fmt: skip
        extra = details(record) if record[DETAILS] else {}
        for name in extra and extra.keys() & {"from_latest", "until_earliest"}:
            if isinstance(extra[name], int | float) and extra[name] > horizon:
                del extra[name]
        fact = cls.of_fields(
            {
                "id": f"a:{seq}" if seq > 0 else id_of(record),
                "entity": entity,
                "attribute": attribute,
                "value": written_value(record) if record[EXACT] else value,
                "value_type": value_type,
                "valid_from": start if start >= -LIMIT else None,
                "valid_to": end if end <= LIMIT and end <= horizon else None,
                "told_at": told_at if told_at >= -LIMIT else None,
                "frame": frame,
                "status": status,
                "source": source or None,
                "source_chain": extra.pop("source_chain", None) or ([source] if source else []),
                "confidence": None if confidence == "" else confidence,
                "caused_by": caused_by or None,
                "recorded_at": recorded_at,
                "details": extra,
            },
            chronology,
        )
        if seq < 0:
            extra["concluded"] = True
            _SEQ.__set__(fact, seq)
        return fact

    @property
    def concluded(self) -> bool:
        return self.id.startswith("c:")

    @property
    def guessed(self) -> bool:
        """Whether it rests on a guess at who speaks, or at whom a word means."""
        return bool(self.details.get("guessed"))

    @property
    def heard_from(self) -> str | None:
        """Who told it, if it is a belief that rests on someone's word."""
        return self.details.get(HEARD_FROM)

    @property
    def seq(self) -> int:
        """Its place in the log. A concluded fact has none, and gives a number below zero."""
        if not self.concluded:
            return int(self.id[2:])
        try:
            return int(_SEQ.__get__(self))
        except AttributeError:  # it is a copy
            return -1

    @property
    def assertion_id(self) -> str:
        """Another name for `id`."""
        return self.id

    @property
    def timeless(self) -> bool:
        return self.valid_from is None

    @property
    def moment(self) -> str:
        """Its start as it was written, such as "March 1887". It is empty if the fact has none."""
        grain = show(self.details.get("grain"))
        return "" if self.valid_from is None else self.chronology.show(self.valid_from, grain)

    def __str__(self) -> str:
        axis = self.chronology
        notes = [] if self.valid_from is None else [f"from {self.moment}"]
        notes += [] if self.valid_to is None else [f"until {axis.show(self.valid_to)}"]
        ranges = {"from_latest": "surely from", "until_earliest": "surely until"}
        notes += [
            f"{words} {as_meant(self.details[n], TIME, axis)}"
            for n, words in ranges.items()
            if n in self.details
        ]
        mode = "concluded" if self.concluded else self.details.get("mode", self.status)
        mode = self.status if mode in ("narrated", "said") else mode
        notes += [show(mode)] if mode != "stated" else []
        notes += ["a guess"] * self.guessed
        verbs = {"reject": "rejected by", "uncertain": "doubted by"}
        notes += (
            [f"{verbs.get(show(self.details.get('stance')), 'says')} {self.source}"]
            if self.source
            else []
        )
        notes += [f"heard from {self.heard_from}"] if self.heard_from else []
        notes += [] if self.told_at is None else [f"told at {axis.chapters.show(self.told_at)}"]
        notes += [f"in {self.frame}"] if self.frame != "canon" else []
        kind = f"({self.value_type}) " if self.value_type in ("delta", "unresolved") else ""
        said = f"{self.id} {self.entity} {self.attribute} {kind}{show(self.value)}"
        return printable(f"{said} ({', '.join(notes)})" if notes else said).replace("\n", "\\n")


_SEQ = vars(Fact)["_seq"]


@dataclass(slots=True)
class Ticket:
    """Filled in as a write ends: its record, if it did anything, and its last few rows."""

    entry: Entry | None = None
    rows: tuple[Record, ...] = ()
    has_dump: bool = False


class Written(Result):
    """A result that `undo` takes. Its ticket tells it from a like one of another world."""

    __slots__ = ("_ticket",)

    def bearing(self, ticket: Ticket) -> Self:
        object.__setattr__(self, "_ticket", ticket)
        return self


class Receipt(Written):
    """The result of a write.

    `ids` has a row's id for each accepted item, in order; `head` is the last seq written.
    """

    ids: list[str]
    head: int
    rejected: list[Problem]
    canonicalized: list[str]
    warnings: list[str]
    replayed: bool

    def __str__(self) -> str:
        count = len(self.ids)
        lines = [
            f"{count} item{'s' if count != 1 else ''} written{' before' if self.replayed else ''}"
        ]
        lines += [f"rejected: {problem}" for problem in self.rejected]
        return printable("\n".join([*lines, *(f"warning: {text}" for text in self.warnings)]))


class State(Result):
    """What one key holds. For a set, `values` has every member and `value` is the first.

    `fact` is the row behind `value`, or else the thunk that stands in its place. `facts` are all
    the rows that the answer is made of: one for each member of a set, or each row of a total.
    While the time of a change is `uncertain`, nothing is held and they are the rows that might be.
    """

    status: Status
    value: Any
    values: list[Any]
    fact: Fact | None
    facts: MaybeLazy[Fact]
    conflicting: list[Fact]
    corroborated_by: list[Fact]
    outranked: list[Fact]

    @property
    def conflicted(self) -> bool:
        return self.status == "conflicted"

    def __str__(self) -> str:
        held = ", ".join(map(show, self.values))
        headline = held if self.status == "known" else f"{self.status}: {held}".rstrip(": ")
        return "\n".join([printable(headline), *(f"  {f}" for f in self.conflicting or self.facts)])


class Ids(Listing[str]):
    """Entities, with the rows that put them in the answer. It compares equal to a plain list."""

    def __init__(self, ids: Iterable[str] = (), facts: Iterable[Fact] = ()) -> None:
        super().__init__(ids)
        self.facts = list(facts)

    def grid(self) -> Grid:
        return ["entity"], [[entity] for entity in self]

    def to_dict(self) -> Any:
        return jsonable({"values": self, **vars(self)})
