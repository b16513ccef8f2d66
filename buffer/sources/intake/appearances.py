"""When each name appears in a batch and when its bearer dies, before names are given ids."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeAlias

from ...common.chronology import Period
from ...common.times import Time, is_real, typed
from ...common.values import to_engine
from ...errors import BadArgument
from ...log import record
from ...log.searches import rows_of, rows_pointing_at
from ...world.directory import Directory, standing

Moment: TypeAlias = tuple[Time, Time]  # a story time, and a step among the scenes that share it


class Appearances:
    def __init__(self, directory: Directory) -> None:
        self.write, self.remainder = directory.write, directory.remainder

    def _moments(self, given: Any, step: Time | None = None) -> Iterator[Moment]:
        try:
            period = (
                given if type(given) is Period else self.write.reasoner.chronology.period(given)
            )
        except BadArgument:  # no time, or a bad one, which is reported with its item
            return
        yield period.start, step or 0

    def in_item(self, item: Mapping[str, Any]) -> Iterator[Moment]:
        if item.get("valid_from") is not None:
            yield from self._moments(item["valid_from"], item.get("step"))

    def death_in(self, item: Mapping[str, Any], attribute: str) -> Iterator[Moment]:
        try:
            value, call = to_engine(item.get("value")), self.write.view().call
        except BadArgument:
            return
        if call("is_death_date", attribute, value):
            yield from self._moments(typed(value))
        elif call("marks_death", attribute, value):
            yield from self.in_item(item)

    def in_world(self, ids: Collection[str]) -> Iterator[Moment]:
        """The moments of the dated facts that the world already has about these ids."""
        log, replaced = self.write.log, self.remainder.replaced if self.remainder else ()
        rows = [row for id in ids for find in (rows_of, rows_pointing_at) for row in find(log, id)]
        for row in standing(self.write, rows):
            start = row[record.VALID_FROM]
            if row[record.SEQ] not in replaced and is_real(start):
                yield start, 0
