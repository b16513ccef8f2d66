"""Settles what the times and chapters of a batch mean, in the light of each other and the world."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...common.chronology import Chronology, Period
from ...common.chronology.axis import (
    COUNTING,
    DATES,
    DAYS,
    NUMBERS,
    SURELY_SECONDS,
    TELLING,
    UNDECIDED,
)
from ...common.chronology.calendars import GREGORIAN, Calendar
from ...common.chronology.chapters import Label, path_of
from ...common.chronology.contents import Contents
from ...common.times import ALWAYS, Time, Typed, is_real, read_number
from ...errors import BadArgument
from ...log import record
from ...text import brief
from ...world.directory import standing
from ...world.gate import Write
from ..files import Entry
from .cells import TIMES, BadCell
from .telling import SCENE, Chapter

_SERIALS = range(20_000, 80_000)  # how a spreadsheet counts the days from 1954 to 2119
_NEAR_YEARS = 300


class Timing:
    """`replaced` are the rows that a sync may withdraw, which have no say in what times mean."""

    def __init__(
        self, write: Write, replaced: Collection[int], warn: Callable[[str], object]
    ) -> None:
        self.write, self.replaced, self.warn = write, replaced, warn
        self._titled: dict[object, Label] = {}

    @property
    def axis(self) -> Chronology:
        return self.write.reasoner.chronology

    @cached_property
    def _other_times(self) -> list[Time]:
        rows = standing(self.write, list(self.write.log.scan(0, self.write.index.head)))
        starts = (row[record.VALID_FROM] for row in rows if row[record.SEQ] not in self.replaced)
        return [start for start in starts if start and is_real(start)]

    def _starts_afresh(self) -> bool:
        return bool(self.replaced) and not self._other_times

    def use(self, calendar: Calendar) -> None:
        if calendar != self.axis.calendar:
            self.write.timekeeper.use_calendar(calendar, anew=self._starts_afresh())
            self.write.reasoner.read_settings()

    def settled(self, entries: Sequence[Entry], at: object) -> list[Entry]:
        """The entries, with each time as a Period and each chapter as a Label."""
        items = [entry.item for entry in entries if type(entry.item) is dict]
        self._place_titles(entries)
        cells = {cell for item in items for field in TIMES if _is_cell(cell := item.get(field))}
        cells = cells if at is None else {at, *(c for c in cells if type(c) is not Chapter)}
        self._decide({cell for cell in cells if type(cell) is not Chapter}, cells)
        self._steps: dict[str, Time | None] = {}  # of each scene
        self._latest: dict[Time, Time] = {}  # the last scene so far in a stretch, by its start
        self._known: dict[tuple[type, Any], Period] = {}
        self._years = [
            self._year(period.start) for period in self._spelt(cells) if period.kind == DATES
        ]
        return [
            Entry(place, self._item(place, item) if type(item) is dict else item)
            for place, item in entries
        ]

    def _spelt(self, cells: Collection[Any]) -> Iterator[Period]:
        """The times that are more than bare numbers."""
        loose = replace(self.axis, kind=UNDECIDED)
        for cell in cells:
            try:
                if type(cell) not in (int, float, Chapter):
                    yield loose.period(cell)
            except BadArgument:
                continue

    def _decide(self, given: Collection[Any], cells: Collection[Any]) -> None:
        kinds = {period.kind for period in self._spelt(given)}
        counts = any(type(cell) in (int, float) and abs(cell) < SURELY_SECONDS for cell in given)
        kind = DATES if DATES in kinds else DAYS if DAYS in kinds else NUMBERS if counts else ""
        kind = kind or (TELLING if len(cells) > len(given) else UNDECIDED)
        now = self.axis.kind
        if now == DATES:
            self.write.timekeeper.count_in(now)
        is_set = not kind and self.write.cursor(None) not in (0, ALWAYS)
        if is_set or kind == now or self.axis.calendar is not GREGORIAN:
            return
        if (now == UNDECIDED and kind in (DATES, TELLING)) or self._starts_afresh():
            self.write.timekeeper.count_in(kind)
        elif now == TELLING and kind in COUNTING:
            self.write.timekeeper.count_in(NUMBERS)
        self.write.reasoner.read_settings()

    def _year(self, time: Time) -> int:
        return self.axis.calendar.date_of(self.axis.wall_clock(time)[0]).year

    def _item(self, place: str, given: dict[str, Any]) -> Any:
        item, reasons = given, {}
        for field in (*TIMES, "told_at"):
            cell = given.get(field)
            try:
                if type(cell) is Chapter:
                    item = item | {field: self._chapter(place, field, cell)}
                elif field in TIMES and _is_cell(cell):
                    item = item | {field: self._period(place, cell)}
            except BadArgument as error:
                reasons[field] = str(error)
        if SCENE in item and not reasons:
            scene, item = item[SCENE], {name: part for name, part in item.items() if name != SCENE}
            if isinstance(item.get("valid_from"), Period):
                item["step"] = self._step(scene, item["valid_from"])
        return BadCell(reasons) if reasons else item

    def _step(self, scene: str, period: Period) -> Time | None:
        """Scenes that are given only the same day happen one after another, as they are listed."""
        if scene not in self._steps:
            has_clock = period.kind in (DATES, DAYS) and not period.grain
            last = self._latest.get(period.start)
            step = 1 if last is None or has_clock else self.axis.step_at(period, last) + 1
            self._steps[scene] = None if has_clock else step
            position = self.axis.position(period, step)
            for start in (period.start, self._day_of(period)):
                self._latest[start] = max(position, self._latest.get(start, position))
        return self._steps[scene]

    def _day_of(self, period: Period) -> Time:
        if period.kind == DATES:
            return read_number(period.start - float(self.axis.wall_clock(period.start)[1]))
        return period.start // 1 if period.kind == DAYS else period.start

    def _label(self, told: object) -> Label:
        """A title alone may be that of a chapter which the world has with its number."""
        chapters = self.axis.chapters
        is_new = told not in self._titled and _is_title(told) and chapters.titled(str(told)) is None
        if is_new and (found := Contents(chapters).titled(str(told))):
            self._titled[told] = Label(found.first, chapters.labels[found.first])
        return self._titled.get(told) or chapters.label(told)

    def _chapter(self, place: str, field: str, cell: Chapter) -> Label | Period | None:
        label = self._label(cell.told)
        if field == "told_at":
            return label
        if self.axis.kind == DATES:
            self.warn(
                f"{place.rpartition(':')[0]} has chapters but no dates, so in this world of dates "
                "its facts hold from the start; add a column of dates for those that change"
            )
            return None
        return Period(label.place, label.place, TELLING)

    def _period(self, place: str, cell: Any) -> Period:
        if (type(cell), cell) not in self._known:
            is_count = type(cell) in (int, float) and abs(cell) < SURELY_SECONDS
            is_year = is_count and self.axis.kind == DATES and not self.write.reasoner.tracking
            found = self._bare_year(place, cell) if is_year else self.axis.period(cell)
            if found.kind != NUMBERS and (clash := self.axis.clash(found.kind)):
                raise BadArgument(f"{brief(cell)} {clash}")
            self._check_weekday(place, cell, found)
            self._known[type(cell), cell] = found
        return self._known[type(cell), cell]

    def _bare_year(self, place: str, number: Any) -> Period:
        if not number:
            return Period(ALWAYS, ALWAYS, DATES)  # there is no year 0, so it means the start
        self._years = self._years or sorted(map(self._year, set(self._other_times)))
        gap = min((abs(number - year) for year in self._years), default=0)
        is_doubtful = abs(number) < 100 or number in _SERIALS
        if type(number) is not int or (is_doubtful and gap > _NEAR_YEARS):
            raise BadArgument(f"{number} {self.axis.clash(NUMBERS)}")
        if gap > _NEAR_YEARS:
            self.warn(f"{place}: {number} is read as a year, though no date is near it")
        return self.axis.period(Typed(number))

    def _check_weekday(self, place: str, cell: Any, period: Period) -> None:
        if period.weekday:
            real = self.axis.calendar.weekday_of(self.axis.wall_clock(period.start)[0])
            if real != period.weekday:
                self.warn(f"{place}: {brief(cell)} falls on a {real}; the date is taken as written")

    def _place_titles(self, entries: Sequence[Entry]) -> None:
        """A chapter with only a title goes between the two that it stands between in its file."""
        first: dict[Any, str] = {}
        for row, item in entries:
            if type(item) is dict and type(cell := item.get("told_at")) is Chapter:
                first.setdefault(cell.told, row)
        chapters, labels = self.axis.chapters, dict[Time, str]()
        places: list[Time | None] = []
        for told in first:
            try:
                places.append(self._label(told).place)
            except BadArgument:
                places.append(None)
        for n, told in enumerate(first):
            if places[n] is None and _is_title(told):
                after = next((place for place in reversed(places[:n]) if place is not None), None)
                before = next((place for place in places[n + 1 :] if place is not None), None)
                places[n] = place = _between(after, before, chapters.labels)
                labels[place] = " ".join(told.split())
        if labels:
            text = next(iter(labels.values()))
            self.warn(
                f"{first.get(text, '')}: chapters with no number, such as {brief(text)}, are "
                "told in the order of the rows"
            )
        self.keep_labels(labels)

    def keep_labels(self, labels: dict[Time, str]) -> None:
        self.write.timekeeper.keep_labels({place: text for place, text in labels.items() if text})
        self.write.reasoner.read_settings()


def _is_cell(cell: object) -> bool:
    return cell is not None and not isinstance(cell, bool | list | dict | set | Exception)


def _is_title(told: object) -> bool:
    return isinstance(told, str) and not path_of(told) and bool(re.search(r"[^\W\d]{2}", told))


def _between(after: Time | None, before: Time | None, taken: Collection[Time]) -> Time:
    """The next whole number if there is room for it, or else halfway."""
    if after is None:
        after = before - 1 if before is not None else max(taken, default=0)
    whole = int(after // 1) + 1
    if whole <= 0 and (before is None or before > 1):  # a prologue is followed by chapter 1
        whole = 1
    if before is None or not after < before <= whole:
        return whole
    return read_number((after + before) / 2)
