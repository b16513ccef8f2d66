"""Puts values, times and events into an answer's sentences."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..common.chronology.axis import TELLING
from ..common.ids import is_id
from ..common.results import show
from ..common.times import Time
from ..text import clipped
from ..verbs.reads.timeline import Event
from ..verbs.why.clock import StoryClock
from ..verbs.why.wording import Wording
from ..world.models import Fact
from ..world.reasoner import View


class Phrasing:
    called: View
    home: View
    view: View

    def say(self, value: Any) -> str:
        """A value for a sentence: a thing by its name."""
        return (
            Wording(self.home).name(value)
            if isinstance(value, str) and is_id(value)
            else show(value)
        )

    @property
    def wording(self) -> Wording:
        return Wording(self.home)

    def when(self, time: Time) -> str:
        return self.clock.time(time)

    @cached_property
    def clock(self) -> StoryClock:
        return StoryClock(self.called)

    def told(self, fact: Fact) -> str:
        axis = self.view.chronology
        return (
            ""
            if fact.told_at is None or axis.kind == TELLING or self.clock.counted
            else f" (told at {axis.chapters.show(fact.told_at)})"
        )

    def event(self, event: Event) -> str:
        name, kind = self.say(event.id), show(event.kind)
        line = name + (
            f" ({kind})" if event.kind is not None and kind.lower() not in name.lower() else ""
        )
        doers = ("with" if event.kind == "scene" else "by", event.agents)
        is_said = event.kind in ("speech", "passage")
        for word, who in (
            (doers, ("to", event.patients)) if is_said else (("of", event.patients), doers)
        ):
            line += f" {word} {self.listed(who)}" if who else ""
        return line

    def dated(self, event: Event) -> str:
        words = next(
            (
                f": “{clipped(f.value, 200)}”"
                for f in event.facts
                if f.attribute in ("text", "summary") and isinstance(f.value, str)
            ),
            "",
        )
        return ("" if event.t is None else f"At {self.when(event.t)}: ") + self.event(event) + words

    def listed(self, values: Iterable[Any], last: str = "and") -> str:
        *others, final = dict.fromkeys(map(self.say, values))
        joint = "; " if any("," in name for name in others) else ", "
        return f"{joint.join(others)} {last} {final}" if others else final
