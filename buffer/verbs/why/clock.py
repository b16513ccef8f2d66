"""Names a story's moments. Where time only counts off speeches, its scenes do so better."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

from ...common.chronology.axis import NUMBERS
from ...common.results import show
from ...common.times import NEVER, Time
from ...log.record import VALID_FROM
from ...world.reasoner import View


class StoryClock:
    def __init__(self, view: View) -> None:
        self.view = view

    @cached_property
    def counted(self) -> list[tuple[Time, Time]]:
        """Each story time and where it is told, if time only counts off speeches or words."""
        if self.view.chronology.kind != NUMBERS or not self.view.call("has_speeches"):
            return []
        times = sorted((time, place) for place, time in self.view.call("told_time"))
        return times if all(a[1] <= b[1] for a, b in pairwise(times)) else []

    @cached_property
    def _scenes(self) -> list[Time]:
        """When each scene opens, in prose that has no chapters."""
        if self.view.chronology.chapters.labels or self.counted[0][1] != self.counted[-1][1]:
            return []
        rows = self.view.call("prose_event", "scene")
        return sorted(self.view.records[seq][VALID_FROM] for _, seq in rows)

    def time(self, time: Time) -> str:
        if not self.counted:
            return self.view.chronology.show(time)
        if self._scenes:
            return f"Scene {max(1, bisect_right(self._scenes, time))}"
        return self.chapter(self.counted[max(0, bisect_right(self.counted, (time, NEVER)) - 1)][1])

    def chapter(self, place: Time) -> str:
        label = self.view.chronology.chapters.show(place)
        if not (self.counted and label.isdigit()):
            return label
        return show(self.view.one("scene_name", place) or f"Chapter {label}")
