"""The words of a saved edit, which can be shown long before the reader has been through them."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..common.times import NEVER, Time, is_real
from ..errors import FabulogError
from ..log.identity import is_world
from ..sources.books.documents.folder import books_of
from ..sources.books.reader.parsing import Paragraph, paragraphs
from ..sources.corrections.file import is_corrections
from ..sources.files import FactsFile
from ..sources.imports.gathering import gather
from ..verbs.reads.manuscript import paragraphs_in
from ..world.reasoner import View

Draft = list[Paragraph]


def draft_of(paths: Sequence[str]) -> Draft:
    """Return the manuscript's paragraphs, unparsed. The full reading reports any fault."""
    try:
        named = [path for path in paths if not (is_world(path) or is_corrections(path))]
        documents = gather(named, FactsFile("")).documents
        return [p for book in books_of(documents) for p in paragraphs(book)] if documents else []
    except (FabulogError, OSError):
        return []


def _told(draft: Draft, limit: Time) -> Draft:
    return [each for each in draft if each.chapter.place <= limit]


def _chapters(draft: Draft) -> list[object]:
    return [(each.chapter, each.heading) for each in draft if each.after_break]


class Shown(NamedTuple):
    """The draft that the page was drawn from, and the last chapter that it may show."""

    draft: Draft
    limit: Time = NEVER

    @classmethod
    def of(cls, draft: Draft, view: View) -> Shown:
        """It is empty if only a full reading can tell what the view may show."""
        limit = view.axes.told_as_of
        texts = [each.text for each in _told(draft, limit)]
        is_same = texts == [each.text for each in paragraphs_in(view)]
        return cls(draft if is_same and not is_real(view.axes.as_of) else [], limit)

    def edits(self, draft: Draft) -> dict[int, list[str]]:
        """Return the paragraphs that now stand in the place of each one that has changed."""
        old, new = _told(self.draft, self.limit), _told(draft, self.limit)
        if not (old and new) or (is_real(self.limit) and _chapters(draft) != _chapters(self.draft)):
            return {}  # if chapters have moved, so may the limit have
        before, after = ([each.text for each in own] for own in (old, new))
        places: list[list[str]] = [[] for _ in old]
        for _, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
            for step, text in enumerate(after[first:last]):
                at = min(start + step, end - 1)
                opens_scene = start == end and new[first].after_break
                places[max(0, min(at + opens_scene, len(old) - 1))].append(text)
        return {n: texts for n, texts in enumerate(places) if texts != [before[n]]}
