"""The rows that the instruments read."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from ...common.ids import seq_of
from ...common.results import show
from ...log import record
from ...log.record import (
    ASSERT,
    ATTRIBUTE,
    CLAIM,
    ENTITY,
    FRAME,
    OP,
    SEQ,
    SOURCE,
    VALID_FROM,
    Record,
)
from ...world.perspective import STORED
from ...world.reasoner import View

_OWN_FIELDS = (OP, record.VALUE_TYPE, VALID_FROM, record.VALID_TO, record.STATUS, SOURCE)


class Population(NamedTuple):
    """`added` is set if only new rows are read: their seqs, with claims that are not facts."""

    facts: list[Record]
    added: set[int] | None = None
    duplicates: int = 0


def text_of(row: Record) -> str:
    """Return the text of a fact that is tokenised or embedded."""
    return f"{row[ENTITY]} {row[ATTRIBUTE]} {show(record.written_value(row))}"


def visible(view: View) -> Population:
    seqs = sorted(seq_of(id) for id, *_ in view.at(STORED).call("fact"))
    return Population([view.records[seq] for seq in seqs])


def added_since(view: View, head: int) -> Population:
    """The standing rows after `head`, in every frame and at every time, that say something new."""
    last = min(view.axes.asserted_as_of, view.reasoner.index.head)
    rows = [
        row for row in view.reasoner.log.scan(min(head, last), last) if row[OP] in (ASSERT, CLAIM)
    ]
    said: set[Hashable] = set()
    keys = {(row[FRAME], row[ENTITY], row[ATTRIBUTE]) for row in rows}
    for frame, entity, attribute in keys if head else ():
        there = view.at(frame=frame)
        for member in there.call("member", entity):
            older = (seq for seq in there.call("stored", frame, member, attribute) if seq <= head)
            said.update(_statement(view, seq) for seq in older if _stands(view, seq))
    standing = [row for row in rows if _stands(view, row[SEQ])]
    new = []
    for row in standing:
        if (statement := _statement(view, row[SEQ])) not in said:
            said.add(statement)
            new.append(row)
    facts = [row for row in new if row[OP] == ASSERT]
    return Population(facts, {row[SEQ] for row in new}, len(standing) - len(new))


def _stands(view: View, seq: int) -> bool:
    return not view.call("withdrawn", seq)


def _statement(view: View, seq: int) -> Hashable:
    """Return a key that is equal for duplicate rows. A delta is never a duplicate."""
    row = view.records[seq]
    if row[record.VALUE_TYPE] == "delta":
        return seq
    there, more = view.at(frame=row[FRAME]), record.details(row)
    claim = row[FRAME], there.one("rep", row[ENTITY]), row[ATTRIBUTE], there.one("value_of", seq)
    manner = more.get("stance", "support"), repr(more.get("contexts") or None)
    return claim, manner, *(row[field] for field in _OWN_FIELDS)
