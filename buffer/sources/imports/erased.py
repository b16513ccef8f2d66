"""Keeps an import from bringing back what was erased."""

from __future__ import annotations

from collections.abc import Iterable

from ...log.texts import Paragraph, Sentence
from ...verbs.writes.erasure.marks import Marks
from ...verbs.writes.erasure.sentences import Quotations, without
from ...world.gate import Write
from ...world.items import Draft
from .statements import Statement, paired


def without_erased(
    marks: Marks, said: list[Statement], held: Iterable[Statement]
) -> list[Statement]:
    """Return the statements that were not erased, or that have since been imported on purpose."""
    erased = [each for each in said if each.draft and marks.has_fact(each.draft, each.start)]
    left_out = set(erased) - paired(erased, held, any_time=True).keys()
    for each in said:
        if each.draft and each not in left_out:
            marks.blank_quote(each.draft)
    return [each for each in said if each not in left_out]


def unerased_text(marks: Marks, text: list[Paragraph], drafts: list[Draft]) -> list[Paragraph]:
    """Blank each sentence that was erased, mentions what was, or states a fact that was."""
    quoted = Quotations((d, d.details or {}) for d in drafts if marks.has_fact(d, d.valid_from))

    def is_erased(paragraph: Paragraph, sentence: Sentence) -> bool:
        return (
            any(marks.has_name(each.entity) for each in sentence.mentions)
            or quoted.include(paragraph, sentence)
            or marks.has_sentence(sentence.text)
        )

    return list(without(text, is_erased))


def drop_erased_labels(marks: Marks, write: Write) -> None:
    """Reading a file gives the world its chapter labels, whichever of its facts are written."""
    write.reasoner.read_settings()
    labels = write.reasoner.chronology.chapters.labels
    kept = {place: label for place, label in labels.items() if not marks.has_name(label)}
    if kept != labels:
        write.timekeeper.replace_labels(kept)
        write.reasoner.read_settings()
