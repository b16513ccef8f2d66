"""Finds plot holes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Unpack

from pydantic import Field

from ..common.ids import WORLD
from ..common.results import TIME, Grid, Listing, Result, as_meant, jsonable, show
from ..common.times import AFTER_ALL, ALWAYS, is_real
from ..common.values import NUMBER_TYPES, Value, row_key, to_python
from ..errors import BadArgument
from ..text import brief, printable
from ..world.access import Readable, Writable, limited, reading
from ..world.models import Fact, Receipt
from ..world.perspective import Perspective, one_name_each
from ..world.reasoner import View
from .coverage import compared
from .why.citing import Citer
from .why.folding import WorldProver
from .writes.facts import ingest_structured

_TIMELESS = "always"
_MOST_HINTS = 10  # that are printed of a text: a novel has enough to bury its findings
Key = tuple[Value, Value, Value, Value]  # check, subject, time and message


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
        return printable(f"hint: {self.message}")


class Findings(Listing[Violation]):
    """Violations, the surest first and then in order of time.

    Those marked `deliberate`, and `hints`, are kept apart. `compared` says what the checks had to
    work on, if the world was read from a text.
    """

    deliberate: list[Violation]
    hints: list[Hint]
    compared: str = ""

    def grid(self) -> Grid:
        rows = [[v.check, v.subject, v.t, v.message, [fact.id for fact in v.facts]] for v in self]
        return ["check", "subject", "t", "message", "facts"], rows

    def to_dict(self) -> Any:
        found = {"violations": self, "deliberate": self.deliberate, "hints": self.hints}
        return jsonable(found | ({"compared": self.compared} if self.compared else {}))

    def __str__(self) -> str:
        counts = f"{len(self) or 'No'} violation{'s' if len(self) != 1 else ''}"
        counts += f", and {len(self.deliberate)} marked as deliberate" if self.deliberate else ""
        caveat = [self.compared] if self.compared and not self else []
        hints = self.hints[:_MOST_HINTS] if self.compared else self.hints
        rest = len(self.hints) - len(hints)
        more = [f"and {rest:,} more hint{'s' * (rest > 1)}; --json lists all"] if rest else []
        return "\n".join([*map(str, [*self, *hints]), *more, f"{counts}.", *caveat])


def _doubt(found: Violation) -> tuple[int, int]:
    """A guess may be wrong, and a character may lie or be mistaken."""
    guesses = {fact.details.get("quote") for fact in found.facts if fact.guessed}
    speakers = {fact.source for fact in found.facts if fact.details.get("mode") == "said"}
    return len(guesses), len(speakers)


def _in_time_order(row: Key) -> Any:
    return row[2] if type(row[2]) in NUMBER_TYPES else ALWAYS, row_key(row)


def _rows_behind(view: View, found: list[Key]) -> Iterator[tuple[Key, set[int]]]:
    """A user's rule names no rows, so they are taken from its proof."""
    prover = WorldProver(view, "violation(Check, Subject, T, Message)")
    for key in found:
        (proof,) = prover.finished([prover.proof(prover.asked(key))])
        yield key, {fact.seq for fact in proof.facts if isinstance(fact, Fact)}


def read_findings(view: View, timeline: View) -> Findings:
    """The standard checks run over `timeline`, and users' own rules from `view`."""
    rows: dict[Key, set[int]] = {}
    for check, subject, time, message, seqs in timeline.call_hooked("fault"):
        key = check, subject, time if is_real(time) else _TIMELESS, message
        rows.setdefault(key, set()).update(seqs.parts)
    theirs = [key for key in view.call_hooked("violation") if key not in rows]
    rows.update(_rows_behind(view, theirs) if theirs else ())
    findings = Findings()
    findings.deliberate = []
    citer, first = Citer(timeline), dict[tuple[Value, Value, int], Violation]()
    for key in sorted(rows, key=_in_time_order):
        check, subject, time, message = map(to_python, key)
        facts = view.facts(rows[key])
        fields = {"check": check, "subject": subject, "t": None if time == _TIMELESS else time}
        fields |= {
            "message": show(message),
            "facts": facts,
            "sources": list(map(citer.line, facts)),
        }
        fields |= {"repeats": [], "settle": [], "reason": ""}
        found = Violation.of_fields(fields, view.chronology)
        # A repeat rests on a row of the first, such as the one death.
        shared = [(*key[:2], seq) for seq in rows[key]] if view.call("recurring", key[0]) else []
        earlier = next(filter(None, map(first.get, shared)), None)
        is_excused = bool(view.call("excused", *key[:3]))
        if earlier and (not is_excused or any(earlier is each for each in findings.deliberate)):
            earlier.repeats.append(found)
        else:
            (findings.deliberate if is_excused else findings).append(found)
            for each_row in shared:
                first.setdefault(each_row, found)
    findings.sort(key=_doubt)
    findings.compared = compared(timeline)
    hints = [*timeline.call("likely_duplicate"), *timeline.call("date_hint")]
    misspelt = {
        frozenset(f.entity for f in v.facts) for v in findings if v.check == "two_spellings"
    }
    findings.hints = [
        Hint(check=kind, subjects=subjects, message=message)
        for kind, *subjects, message in sorted(hints)
        if frozenset(subjects) not in misspelt
    ]
    return findings


def check(world: Readable, **perspective: Unpack[Perspective]) -> Findings:
    """Run the continuity checks, and your own `violation` rules, over the whole timeline, or
    up to `as_of`."""
    with reading(limited(world, perspective), perspective) as view:
        whole = one_name_each(perspective).get("as_of") is None
        return read_findings(view, view.at(as_of=AFTER_ALL) if whole else view)


def mark_deliberate(
    world: Writable, violation: Violation, reason: str = "", *, frame: str | None = None
) -> Receipt:
    """Record that a finding is meant, so that `check` sets it aside. `retract` undoes this."""
    if not isinstance(violation, Violation):
        raise BadArgument(f"Give one of the findings of check(); got {brief(violation)}.")
    time = _TIMELESS if violation.t is None else violation.t
    mark = {"check": violation.check, "subject": violation.subject, "t": time, "reason": reason}
    item = {"entity": WORLD, "attribute": "deliberate", "value": mark, "timeless": True}
    return ingest_structured(world, [item], frame=frame)
