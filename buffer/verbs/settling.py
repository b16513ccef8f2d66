"""Applies the author's stets, and gives each finding and hint the line that would settle it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ..common.ids import CANON
from ..common.names import plain_words
from ..common.results import show
from ..common.times import AFTER_ALL, ALWAYS, NEVER
from ..syntax.corrections import Correction, Phrase, spell
from ..text import clipped
from ..world.reasoner import View
from .findings import Findings, Hint, Violation
from .quoting import Passage, Target, Targets, run_of
from .reads.corrections import corrections_in
from .reads.manuscript import paragraphs_in
from .why.citing import Citer

_REASON, _MOST_OFFERED = "it is meant", 3
_PAIRS = ("duplicate_entity", "similar_names")


def settle(view: View, findings: Findings, citer: Citer) -> None:
    stets = [each for each in corrections_in(view) if each.form == "stet"]
    if stets or citer.places:
        settling = _Settling(view, findings, citer)
        notes = [f"{stet.place}: {note}" for stet in stets for note in settling.apply(stet)]
        settling.set_aside()
        # What a part of the story lacks, the rest may have; and a stet may quote a later chapter.
        axes = view.axes
        is_whole = axes.told_as_of == NEVER and axes.as_of >= AFTER_ALL and axes.frame == CANON
        findings.notes = notes if is_whole and view.confinement.is_open else []
    if citer.places:
        settling.offer_lines()
        return
    findings.hints = list(map(_with_facts_to_write, findings.hints))


def _with_facts_to_write(hint: Hint) -> Hint:
    """A world that has no files is corrected by facts, which need ids."""
    if hint.check not in _PAIRS:
        return hint
    one, other = hint.subjects
    advice = f"Say `{one} same_as {other}` if they are one, or else `distinct_from`."
    return hint.model_copy(update={"message": f"{hint.message} {advice}"})


def _values(found: Violation) -> set[str]:
    return {show(fact.value) for fact in found.facts}


class _Settling:
    def __init__(self, view: View, findings: Findings, citer: Citer) -> None:
        self.view, self.findings, self.wording = view, findings, citer.wording
        grouped = [
            (group, each)
            for group, first in enumerate([*findings, *findings.deliberate])
            for each in (first, *first.repeats)
        ]
        self.found, self.hints = [each for _, each in grouped], findings.hints
        self.faults = Targets(
            [self._target(each, group) for group, each in grouped],
            lambda passage: view.call("described_in", passage),
        )
        hinted = [
            Target(h.message, (), [h.message, *h.sources], n) for n, h in enumerate(self.hints)
        ]
        self.hinted = Targets(hinted, lambda _: ())
        self.reasons: dict[int, str] = {}  # by the identity of a finding or a hint

    def _target(self, found: Violation, group: int) -> Target:
        quoting = sorted(
            (fact for fact in found.facts if run_of(show(fact.details.get("quote"))).strip()),
            key=lambda fact: ALWAYS if fact.valid_from is None else fact.valid_from,
        )
        passages = (
            Passage(show(f.details["quote"]), (f.told_at, show(f.details.get("line"))))
            for f in quoting
        )
        chapter = [self.wording.chapter(f.told_at) for f in quoting[-1:] if f.told_at is not None]
        labels = [*chapter, found.headline(), *found.sources]
        return Target(found.message, list(dict.fromkeys(passages)), labels, group)

    @cached_property
    def _text(self) -> str:
        return run_of(" ".join(paragraph.text for paragraph in paragraphs_in(self.view)))

    def apply(self, stet: Correction) -> Iterator[str]:
        """Note the one finding or hint that it excuses. Yields what its author should be told."""
        words, chapter = stet.subject.words, stet.subject.chapter
        start = f"the stet of “{clipped(words, 80)}”"
        meant = self.faults.meant(f"{chapter} … {words}")
        if not meant and len(hints := self.hinted.meant(words)) == 1:
            self.reasons[id(self.hints[hints[0]])] = ""
            return
        if not meant and not chapter:
            meant = self.faults.within(words)
            if not meant and run_of(words) not in self._text:
                meant = self.faults.meant_before_rewording(words)
                if len(meant) == 1:
                    yield f"{start} is reworded, and taken for: {self.found[meant[0]].message}"
        if len(meant) == 1:
            reason = stet.other.words if self.view.confinement.is_open else ""
            self.reasons.setdefault(id(self.found[meant[0]]), reason)
        elif meant:
            lines = [f"\n    {line}" for n in meant[:_MOST_OFFERED] for line in self._stet(n)]
            note = f"{start} fits {len(meant):,} findings, so it excuses none. Say which:"
            yield "".join([note, *lines])
        else:
            yield f"{start} no longer matches a finding. Delete it, or copy the finding's own line."

    def set_aside(self) -> None:
        """A finding takes its repeats with it, unless they bring a value that it lacks."""
        findings, standing = self.findings, []
        for first in findings:
            left, repeats, is_meant = [], [*first.repeats], id(first) in self.reasons
            first.repeats.clear()  # a copy shares this list
            for each in [first, *repeats]:
                if id(each) in self.reasons:
                    fields = dict(each) | {"reason": self.reasons[id(each)]}
                    findings.deliberate.append(Violation.of_fields(fields, each.chronology))
                elif is_meant and not self._adds_value(each, first):
                    first.repeats.append(each)
                else:
                    left.append(each)
            if left:
                left[0].repeats.extend(left[1:])
                standing.append(left[0])
        findings[:] = standing
        findings.hints = [hint for hint in self.hints if id(hint) not in self.reasons]

    def _adds_value(self, repeat: Violation, first: Violation) -> bool:
        new = _values(repeat) - _values(first)
        return bool(new and self.view.call("about_values", first.check))

    def offer_lines(self) -> None:
        standing = set(map(id, self.findings))
        for number, found in enumerate(self.found):
            found.settle.extend(self._stet(number) if id(found) in standing else ())
        for number, hint in enumerate(self.hints):
            hint.settle.extend(self._by_name(hint) or _stets(self.hinted.quotation_for(number)))

    def _stet(self, number: int) -> list[str]:
        return _stets(self.faults.quotation_for(number))

    def _by_name(self, hint: Hint) -> list[str]:
        names = [show(self.view.one("spoken", each)) for each in hint.subjects]
        if hint.check not in _PAIRS or len(set(map(plain_words, names))) < 2:
            return []
        short, full = map(Phrase, sorted(names, key=lambda name: len(name.split())))
        return [spell(Correction("same", short, full)), spell(Correction("different", short, full))]


def _stets(quotation: str | None) -> list[str]:
    return [spell(Correction("stet", Phrase(quotation), Phrase(_REASON)))] if quotation else []
