"""The ends of a finding: the passages, or the rows of a sheet, that disagree."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ...common.results import show
from ...log.places import Places
from ...text import counted
from ...verbs.findings import Violation
from ...verbs.why.citing import Citer
from ...world.models import Fact
from ...world.reasoner import View

SETTLE = "If it is meant, add this line to corrections.txt:"
GUESS = "This rests on a guess at who speaks, or at who is meant."
_PLACE = re.compile(r"(.*?)(?::(\d+)(?: \(item \d+\))?)?", re.S)


class End(NamedTuple):
    """`words` are a quotation if `is_quoted`, and otherwise say what a row holds."""

    file: str
    line: int | None
    chapter: str
    words: str
    is_quoted: bool

    def cited(self, within: str | None = None) -> str:
        """A comment `within` a file names no paragraph of it, since Word does not number them."""
        file = self.file if within is None else PurePosixPath(self.file).name
        place = f"{file}:{self.line}" if file and self.line else file
        place = "" if self.file == within else place or (f"line {self.line}" if self.line else "")
        where = ", ".join(filter(None, [place, self.chapter]))
        words = f"“{self.words}”" if self.is_quoted else self.words
        return f"{where}: {words}" if where else words


class Ends:
    def __init__(self, view: View) -> None:
        self._citer = Citer(view)
        self._places = Places(view.reasoner.log).of_rows() if view.confinement.is_open else {}

    def of(self, finding: Violation) -> list[End]:
        return list(dict.fromkeys(map(self.end, finding.facts)))

    def remarks(self, finding: Violation, within: str | None = None) -> list[str]:
        """What else to know of a finding: whether it is a guess, and whether it recurs."""
        found = [GUESS] * finding.guessed
        if finding.repeats:
            last = [end for end in self.of(finding.repeats[-1]) if end not in self.of(finding)]
            where = "".join(f" The last is {end.cited(within)}" for end in last[:1])
            found.append(f"It recurs {counted(len(finding.repeats), 'time')}.{where}")
        return found

    def end(self, fact: Fact) -> End:
        place = self._places.get(fact.seq, "")
        parts = _PLACE.fullmatch(place)
        assert parts
        file, line = parts[1], int(parts[2]) if parts[2] else fact.details.get("line")
        if not self._citer.wording.passage(fact):
            return End(file, line, "", self._citer.line(fact).removeprefix(f"{place}: "), False)
        chapter = "" if fact.told_at is None else self._citer.wording.chapter(fact.told_at)
        return End(file, line, chapter, " ".join(show(fact.details["quote"]).split()), True)
