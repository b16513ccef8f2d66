"""A play's speeches as they are printed: in lines, with their numbers and stage directions."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from ...common.times import Time
from .study import Study

_MARKS = TypeAdapter(list[tuple[int, str, str]])


class Run(NamedTuple):
    text: str
    kind: str  # direction, aside or open
    passage: str


@dataclass
class Line:
    kind: str = "line"  # verse, line (of prose), paragraph, or direction if it has no words
    number: str = ""
    runs: list[Run] = field(default_factory=list)


@dataclass
class Speech:
    before: list[str] = field(default_factory=list)  # the directions above it
    lines: list[Line] = field(default_factory=list)
    passages: list[tuple[Time, str]] = field(default_factory=list)

    def add(self, passage: str, text: str, layout: str, *, is_aside: bool) -> None:
        try:
            marks = _MARKS.validate_json(layout or "[]")
        except ValidationError:  # a user's own field, which does not spoil the words
            marks = []
        words, done = text.split(" "), 0
        for place, kind, value in [*marks, (len(words), "end", "")]:
            if said := " ".join(words[done:place]):
                self._write(Run(said, "aside" if is_aside else "open", passage))
            done = max(done, place)
            if kind == "before":
                self.before.append(value)
            elif kind == "direction":
                is_within = self.lines and not self.lines[-1].runs
                self.lines += [] if is_within else [Line("direction")]
                self.lines[-1].runs.append(Run(value.strip(", "), kind, passage))
            elif kind != "end":
                is_unused = self.lines and not self.lines[-1].runs
                self.lines[len(self.lines) - bool(is_unused) :] = [Line(kind, value)]

    def _write(self, run: Run) -> None:
        if not self.lines or self.lines[-1].kind == "direction":
            self.lines.append(Line())
        self.lines[-1].runs.append(run)

    @property
    def has_aside(self) -> bool:
        return any(run.kind == "aside" for line in self.lines for run in line.runs)

    def quoted(self, passage: str) -> str:
        """A passage's words, with a stroke between lines of verse."""
        text = ""
        for line in self.lines:
            own = (run for run in line.runs if run.passage == passage and run.kind != "direction")
            if said := " ".join(run.text for run in own):
                text += (text and (" / " if line.kind == "verse" else " ")) + said
        return text

    def numbers(self, passage: str) -> list[str]:
        own = (line for line in self.lines if any(run.passage == passage for run in line.runs))
        return [line.number for line in own if line.number]


def speeches(study: Study) -> dict[str, Speech]:
    """Each speech of a play. One that an older release imported is a single line."""
    found: dict[str, Speech] = defaultdict(Speech)
    for event, passage, time, text, layouts, private in sorted(
        study.rule("printed"), key=lambda row: (row[2], row[1])
    ):
        found[event].add(passage, text, "".join(layouts.parts), is_aside=bool(private))
        found[event].passages.append((time, passage))
    return dict(found)
