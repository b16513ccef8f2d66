"""Gives the cells of a sheet of things their places in the telling, from the scenes beside it.

rules/sources/sheets.dl says what each cell is told with. Its row is marked, so that it can be
written again at another place when a later import changes the scenes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from ...common.chronology import arithmetic
from ...common.ids import CANON, row_seq
from ...common.times import ALWAYS, Time, is_real
from ...log import record
from ...log.record import Record, Row
from ...log.searches import has_detail
from ...world.directory import is_minted_name, standing
from ...world.gate import Write, withdrawal
from ...world.items import Draft
from ..files import Entry
from ..intake.batch import Batch, first_mentions
from ..intake.telling import SCENE, Named
from .origins import Origins
from .statements import SHEET, draft_of
from .syncing import MOVED

Fact: TypeAlias = Draft | Row
Said: TypeAlias = dict[tuple[str, str], Time]  # an id and a name -> where it is first so called


class _Telling:
    """Where the story's own facts first speak of each thing, and where they end."""

    def __init__(self, write: Write, facts: Iterable[Fact], called: Said) -> None:
        self.axis, self.view, self.called = write.reasoner.chronology, write.view(), called
        self.end: Time = ALWAYS
        self.mentions: dict[str, list[Time]] = defaultdict(list)
        self.appearances: dict[str, list[Time]] = defaultdict(list)
        self.scenes: set[tuple[Time, Time]] = set()  # story time, and place in the telling
        for fact in facts:
            if fact.frame == CANON and is_real(fact.told_at):
                self._add(fact)

    def _add(self, fact: Fact) -> None:
        self.end = max(self.end, fact.told_at)
        for id in (fact.entity, *([fact.value] if fact.value_type == "entity" else [])):
            self.mentions[id].append(fact.told_at)
            if fact.attribute not in ("mentions", "name", "kind", "alias"):
                self.appearances[id].append(fact.told_at)
        if fact.entity.startswith("event:") and fact.valid_from is not None:
            self.scenes.add((fact.valid_from, fact.told_at))

    def place_of(self, cell: Fact) -> Time:
        if not self.mentions:
            return ALWAYS
        match self.view.one("cell_told", cell.entity, cell.attribute, cell.value):
            case "mention":
                return min(self.mentions.get(cell.entity, ()), default=self.end)
            case "appearance":
                return min(self.appearances.get(cell.entity, ()), default=self.end)
            case "use":
                return self.called.get((cell.entity, str(cell.value).casefold()), self.end)
            case "date":
                return max(self._told_on(str(cell.value)), default=self.end)
        return self.end

    def _told_on(self, date: str) -> list[Time]:
        span = arithmetic.period(self.axis, date)
        if not span:
            return []
        return [told for t, told in self.scenes if t == span.start or span.start < t < span.end]


def _rows(write: Write) -> list[Record]:
    return standing(write, list(write.log.scan(0, write.index.head)))


def _story(rows: Iterable[Record]) -> list[Row]:
    kept = (row for row in rows if SHEET not in record.details(row) and not is_minted_name(row))
    return [Row(*row[: record.DETAILS + 1]) for row in kept]


def place_new_cells(
    batch: Batch, entries: Sequence[Entry], drafts: Sequence[Draft], replaced: Collection[int]
) -> Said:
    """Mark and place the drafts that are a sheet's cells. Return the names that scenes use."""
    cells, story, called = list[Draft](), list[Fact](), Said()
    for draft in drafts:
        item = entries[batch.entry_of[draft.number]].item
        item = item if type(item) is dict else {}
        if isinstance(item.get("entity"), Named) and SCENE not in item:
            cells += [] if is_real(draft.told_at) else [draft]
            continue
        story.append(draft)
        if isinstance(name := item.get("value"), Named) and is_real(draft.told_at):
            key = str(draft.value), name.casefold()
            called[key] = min(draft.told_at, called.get(key, draft.told_at))
    if cells:
        story += _story(row for row in _rows(batch.write) if row[record.SEQ] not in replaced)
        telling = _Telling(batch.write, story, called)
        for cell in cells:
            cell.details = (cell.details or {}) | {SHEET: True}
            cell.told_at = telling.place_of(cell)
    return called


def move_old_cells(write: Write, called: Said) -> None:
    """Write again the cells that an import has given another place, and then their names."""
    if not has_detail(write.log, SHEET):
        return
    rows = _rows(write)
    cells = [row for row in rows if SHEET in record.details(row)]
    telling = _Telling(write, _story(rows), called)
    places = {row: telling.place_of(Row(*row[: record.DETAILS + 1])) for row in cells}
    for row in cells:  # the scene that used an alias may not have been read this time
        is_used = row[record.TOLD_AT] in telling.mentions.get(row[record.ENTITY], ())
        if row[record.ATTRIBUTE] == "alias" and is_used and not called:
            del places[row]
    if _move(write, places):
        rows = _rows(write)
        first = first_mentions(row for row in rows if not is_minted_name(row))
        names = (row for row in rows if is_minted_name(row) and row[record.ENTITY] in first)
        _move(write, {row: first[row[record.ENTITY]][record.TOLD_AT] for row in names})


def _move(write: Write, places: dict[Record, Time]) -> bool:
    """Return whether any row had to move. Its file stands behind the new row, at the same line."""
    rows = [row for row, told in places.items() if row[record.TOLD_AT] != told]
    if not rows:
        return False
    drafts = list(map(draft_of, rows))
    for number, (draft, row) in enumerate(zip(drafts, rows, strict=True)):
        draft.number, draft.told_at = number, places[row]
    write.admit([withdrawal(number, row, MOVED) for number, row in enumerate(rows)])
    ids = write.admit(drafts).ids
    moved = {row[record.SEQ]: row_seq(id) or 0 for row, id in zip(rows, ids, strict=True)}
    origins = Origins(write)
    for name, seqs in list(origins.held.items()):
        origins.keep(name, {moved.get(seq, seq) for seq in seqs})
        lines = origins.places.within(name)
        origins.keep_places(name, {moved.get(seq, seq): line for seq, line in lines.items()})
    return True
