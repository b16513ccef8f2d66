"""Keeps an import from bringing back what was erased."""

from __future__ import annotations

from collections.abc import Iterable

from ...verbs.writes.erasure.marks import Marks
from ...world.gate import Write
from .statements import Statement, paired


def without_erased(
    marks: Marks, said: list[Statement], held: Iterable[Statement]
) -> list[Statement]:
    """Return the statements that were not erased, or that have since been imported on purpose."""
    erased = [each for each in said if each.draft and marks.has_fact(each.draft, each.start)]
    left_out = set(erased) - paired(erased, held, any_time=True).keys()
    for each in said:
        if each.draft:
            marks.blank_quote(each.draft)
    return [each for each in said if each not in left_out]


def drop_erased_labels(marks: Marks, write: Write) -> None:
    """Reading a file gives the world its chapter labels, whichever of its facts are written."""
    write.reasoner.read_settings()
    labels = write.reasoner.chronology.chapters.labels
    kept = {place: label for place, label in labels.items() if not marks.has_name(label)}
    if kept != labels:
        write.timekeeper.replace_labels(kept)
        write.reasoner.read_settings()
