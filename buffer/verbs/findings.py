"""What `check` gives, and how it prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from ..common.results import TIME, Grid, Listing, Result, as_meant, jsonable, show
from ..text import printable
from ..world.models import Fact
from .plan import PlanComparison

_MOST_HINTS = 10  # that are printed of a text: a novel has enough to bury its findings


class Violation(Result):
    """`t` is when the fault starts, or None if it always holds. `facts` are the rows at fault.

    `sources` has a line for each of them, with its place in its file if it was imported.
    `repeats` are the later times that the same fault shows. `settle` has the line that would set
    it aside in `corrections.txt`, if the world was read from files. `reason` is the author's, if
    it is deliberate.
    """

    check: Any
    subject: Any
    t: Any
    message: str
    facts: list[Fact]
    sources: list[str] = Field(default_factory=list)
    repeats: list[Violation] = Field(default_factory=list)
    settle: list[str] = Field(default_factory=list)
    reason: str = ""

    @property
    def guessed(self) -> bool:
        """Whether it rests on a guess at who speaks, or at whom a word means."""
        return any(fact.guessed for fact in self.facts)

    def _at(self) -> str:
        time = show(as_meant(self.t, TIME, self.chronology))
        return f" at {time}" if time else ""

    def headline(self) -> str:
        """The check, the time and the message, without the rows."""
        return f"{show(self.check)}{self._at()}: {self.message}"

    def __str__(self) -> str:
        lines = [self.headline()]
        lines += [f"  {line}" for line in dict.fromkeys(self.sources or map(str, self.facts))]
        if count := len(self.repeats):
            last = self.repeats[-1]
            where = next((f" ({line})" for line in last.sources if line not in self.sources), "")
            times = "once more" if count == 1 else f"{count:,} more times, the last"
            lines.append(f"  and {times}{last._at()}{where}")
        lines += [f"  meant: {self.reason}"] if self.reason else []
        return printable("\n".join(lines))


class Hint(Result):
    """Two ids, or two attributes, that may be one.

    `sources` says where each is first met. `settle` has the lines of which any one would settle it
    in `corrections.txt`, if the world was read from files.
    """

    check: str
    subjects: list[str]
    message: str
    sources: list[str] = Field(default_factory=list)
    settle: list[str] = Field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"hint: {self.message}", *(f"  {line}" for line in self.sources)]
        if self.settle:
            lines += [f"  to settle it, add {'one ' * (len(self.settle) > 1)}to corrections.txt:"]
        return printable("\n".join([*lines, *(f"    {line}" for line in self.settle)]))


class Findings(Listing[Violation]):
    """Violations, the surest first and then in order of time.

    Those marked `deliberate`, and `hints`, are kept apart. `compared` says what the checks had to
    work on, if the world was read from a text. `notes` tell of each stet that fits no finding or
    several, or whose words have changed. `plan` compares a scene list and sheets with the
    manuscript, if the world has both.
    """

    deliberate: list[Violation]
    hints: list[Hint]
    compared: str = ""
    notes: Sequence[str] = ()
    plan: PlanComparison | None = None

    def grid(self) -> Grid:
        rows = [[v.check, v.subject, v.t, v.message, [fact.id for fact in v.facts]] for v in self]
        return ["check", "subject", "t", "message", "facts"], rows

    def to_dict(self) -> Any:
        found = {"violations": self, "deliberate": self.deliberate, "hints": self.hints}
        extras = {"compared": self.compared, "notes": self.notes, "plan": self.plan}
        return jsonable(found | {name: extra for name, extra in extras.items() if extra})

    def _printed(self) -> Iterator[str]:
        """A text's stets stand under their findings. A sheet's repeat them, and so stand apart."""
        if not self.compared and (stets := [line for each in self for line in each.settle]):
            yield "If a finding below is meant, add its line to corrections.txt:"
            yield from (printable(f"  {line}") for line in stets)
            yield ""
        for each in self:
            yield str(each)
            if self.compared and each.settle:
                yield "  if it is meant, add to corrections.txt:"
                yield from (printable(f"    {line}") for line in each.settle)

    def __str__(self) -> str:
        counts = f"{len(self) or 'No'} violation{'s' if len(self) != 1 else ''}"
        counts += f", and {len(self.deliberate)} marked as deliberate" if self.deliberate else ""
        caveat = [self.compared] if self.compared and not self else []
        hints = self.hints[:_MOST_HINTS] if self.compared else self.hints
        rest = len(self.hints) - len(hints)
        more = [f"and {rest:,} more hint{'s' * (rest > 1)}; --json lists all"] if rest else []
        lines = [*self._printed(), *map(str, hints), *more, *map(printable, self.notes)]
        lines += [str(self.plan)] if self.plan else []
        return "\n".join([*lines, f"{counts}.", *caveat])
