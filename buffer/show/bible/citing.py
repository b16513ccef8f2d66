"""Says where the story gives a row, and how far the row is to be trusted."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import PurePath

from ...common.ids import is_id
from ...common.results import show
from ...common.times import Time, is_real
from ...log.places import Places
from ...log.record import ORIGIN, TOLD_AT, VALID_FROM, details
from ...log.texts import Paragraph, Sentence
from ...text import clipped
from ...verbs.findings import Findings
from ...verbs.reads.manuscript import paragraphs_in
from ...verbs.why.wording import Wording
from ...world.reasoner import View
from .model import Citation

_LONGEST_QUOTE = 200
# A sentence from within a speech has only one of its quotation marks.
_LONE_MARK = re.compile(r"^[‘“\"]((?:[^’”\"]|(?<=\w)’)+)$|^([^‘“\"]+[.,!?…—])[’”\"]$")
_PAGELESS = (".docx", ".epub")
_SHEET = re.compile(r"\.(csv|tsv|xlsx|xlsm|ods)\b", re.I)


def tidy(value: object) -> str:
    return " ".join(show(value).split())


def excerpt(text: str, at: int = 0, width: int = _LONGEST_QUOTE) -> str:
    """Return whole words of a text, round one of its characters."""
    start = max(0, min(at - width // 2, len(text) - width))
    words = text[start : start + width].split()
    before, after = start > 0, len(text.rstrip()) > start + width
    kept = "…" * before + " ".join(words[before : len(words) - after] or words) + "…" * after
    return _LONE_MARK.sub(lambda found: found[1] or found[2], kept)


class Sources:
    def __init__(self, view: View, findings: Findings) -> None:
        self.view = view
        # A file's name or length could be a spoiler.
        self._places = Places(view.reasoner.log).of_rows() if view.confinement.is_open else {}
        self.paragraphs = paragraphs_in(view)
        self._is_in_files = len({each.file for each in self.paragraphs}) > 1
        self.queried = {show(found.subject) for found in findings}
        self.chapter_of = cache(self._chapter_of)
        self.chapter = cache(self._chapter)
        self.names: dict[str, str] = {}
        self.untold: set[int] = set()
        self._conflicts: dict[int, list[str]] = defaultdict(list)
        self._meant: set[int] = set()
        self.spellings: dict[int, list[str]] = defaultdict(list)
        self._note(findings)

    def _note(self, findings: Findings) -> None:
        for found in (each for first in findings for each in (first, *first.repeats)):
            for fact in found.facts:
                if found.check == "two_spellings":
                    self.spellings[fact.seq] += [tidy(f.value) for f in found.facts if f != fact]
                elif self.view.call("puts_in_doubt", found.check, fact.seq):
                    self._conflicts[fact.seq].append(found.message)
        for found in findings.deliberate:
            seqs = (fact.seq for fact in found.facts)
            self._meant.update(s for s in seqs if self.view.call("puts_in_doubt", found.check, s))

    def name(self, value: object) -> str:
        if not (isinstance(value, str) and is_id(value)):
            return tidy(value)
        if value not in self.names:
            words = tidy(self.view.one("spoken", value))
            self.names[value] = string.capwords(words.split(":")[-1]) if words == value else words
        return self.names[value]

    def _chapter_of(self, told_at: Time) -> Time | None:
        return self.view.one("enclosing_chapter", told_at) if is_real(told_at) else None

    def _chapter(self, told_at: Time) -> str:
        if (place := self.chapter_of(told_at)) is None:
            return ""
        label = tidy(self.view.one("scene_name", place) or Wording(self.view).chapter(place))
        return label[0].upper() + label[1:]

    def order(self, seq: int) -> tuple[Time, Time, int]:
        """A key for the order of telling."""
        record = self.view.records[seq]
        return record[TOLD_AT], record[VALID_FROM], seq

    def line(self, file: str, number: object) -> str:
        """A place in a manuscript. Its file is named only if it has several."""
        place = f"{'paragraph' if file.lower().endswith(_PAGELESS) else 'line'} {number}"
        return f"{PurePath(file).name}, {place}" if file and self._is_in_files else place

    def cite(self, seq: int, near: str = "") -> Citation:
        """Cite a row. A long speech is cut down to the words round `near`."""
        record = self.view.records[seq]
        fields, place = details(record), self._places.get(seq, "")
        file, _, number = place.rpartition(":")
        if "line" in fields and "quote" in fields:
            place = self.line(file, number if number.isdecimal() else fields["line"])
        elif number.isdecimal():
            place = f"{PurePath(file).name}, {'row' if _SHEET.search(file) else 'line'} {number}"
        elif place or ORIGIN in fields:
            origin = show(fields.get(ORIGIN)) if self.view.confinement.is_open else ""
            place = PurePath(place or origin).name or "the author's notes"
        if not is_real(record[TOLD_AT]):
            self.untold.add(seq)
        words = tidy(fields.get("quote") or self.view.one("line_words", seq))
        quote = excerpt(words, words.find(near), _LONGEST_QUOTE + 2)
        # The chapter of a cast sheet's cell only says how long it is held back.
        chapter = (
            "" if fields.get("sheet") or fields.get("undated") else self.chapter(record[TOLD_AT])
        )
        return Citation(chapter=chapter, place=place, quote=quote)

    def cite_sentence(self, at: Paragraph, sentence: Sentence, start: int) -> Citation:
        place, quote = self.line(at.file, at.line), excerpt(sentence.text, start)
        return Citation(chapter=self.chapter(at.told_at), place=place, quote=quote)

    def is_minted(self, seq: int) -> bool:
        return bool(details(self.view.records[seq]).get("minted"))

    def marks(self, seq: int) -> list[str]:
        doubts = sorted(self.view.call("bible_doubt", seq))
        marks = [f"{doubt} {clipped(self.name(who), 80)}".strip() for doubt, who in doubts]
        if seq in self._meant:
            return [*marks, "differs on purpose"]
        differs = seq not in self._conflicts and self.view.call("given_otherwise", seq)
        return [*marks, "differs elsewhere"] if differs else marks

    def conflicts(self, seqs: Iterable[int]) -> list[str]:
        return list(dict.fromkeys(each for seq in seqs for each in self._conflicts.get(seq, ())))
