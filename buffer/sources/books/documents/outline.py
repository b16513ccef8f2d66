"""Arranges a manuscript's blocks into parts, chapters and scenes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from .divisions import Section, sections_of, settle_roles
from .headings import UNCOUNTED, apparatus, ends_sentence, is_title, name_of
from .model import Block, Book, Chapter, Heading, LeftOut, Part, Scene, Text
from .numbering import Headed, labels_of
from .unmarked import marked

_IMPRINT = re.compile(r"©|\bISBN\b|\bAll rights reserved\b|^Copyright\b|^Produced by\b", re.I)
_LONGEST_FRONT_MATTER = 400  # words


class _Draft(NamedTuple):
    """A chapter that has no place yet. `part` counts the parts that have started."""

    first: Section
    part: int
    scenes: list[Scene]


def book_of(blocks: Iterable[Block], title: str = "", number: int | None = None) -> Book:
    """`number` is the book's in a series: its chapters are then "Book 2, Chapter 4"."""
    found = [b for _, own in groupby(blocks, lambda b: b.file) for b in marked(list(own))]
    left_out = [block for block in found if isinstance(block, LeftOut)]
    sections = list(_without_apparatus(sections_of(found), left_out))
    settle_roles(sections)
    _join_titles(sections)
    _leave_out_title_pages(sections, left_out)
    parts = [None, *(section for section in sections if section.role in ("book", "part"))]
    drafts = _drafts(sections)
    headed = [
        Headed(first.heading.text, first.name, n, part.name if (part := parts[n]) else name_of(""))
        for first, n, _ in drafts
    ]
    chapters: dict[int, list[Chapter]] = {}
    for (first, n, scenes), (label, own) in zip(drafts, labels_of(headed, number), strict=True):
        chapter = Chapter(label.text, own, label.place, *first.heading[1:3], scenes)
        chapters.setdefault(n, []).append(chapter)
    titles = (section.heading.text for section in sections if section.role == "title")
    return Book(
        title or next(titles, ""),
        [Part(part.heading.text if (part := parts[n]) else "", of) for n, of in chapters.items()],
        left_out,
    )


def _leave_out(section: Section, kind: str, left_out: list[LeftOut]) -> None:
    left_out += [LeftOut(kind, text.text, text.file, text.line) for text in section.texts]
    section.body = []


def _without_apparatus(sections: list[Section], left_out: list[LeftOut]) -> Iterator[Section]:
    """Before and after the story, "Acknowledgements" is no chapter. Within it, it may be one."""
    kinds: dict[Section, str] = {}
    above: Section | None = None
    is_after_story = False
    for section in sections:
        is_below = above and section.heading.level > above.heading.level
        if above and is_below and section.name[:2] == ("", None) and is_after_story:
            kinds[section] = kinds[above]
        elif kind := apparatus(section.heading.text):
            kinds[section], above = kind, section
        else:
            above, is_after_story = None, is_after_story or section.has_prose
    story = [
        n
        for n, each in enumerate(sections)
        if each.has_prose and each not in kinds and each.name.word not in UNCOUNTED
    ]
    for n, section in enumerate(sections):
        if section in kinds and story and not story[0] < n < story[-1]:
            _leave_out(section, kinds[section], left_out)
        else:
            yield section


def _join_titles(sections: list[Section]) -> None:
    """A chapter's title may stand apart from its number, as another heading or as a line."""
    for n, section in enumerate(sections):
        if section.role != "chapter":
            continue
        name, following = section.name, sections[n + 1 : n + 2]
        if not section.texts and following and _is_other_half(section, following[0]):
            other = following[0].name
            numbered = other if other.word or other.number is not None else name
            section.name = numbered._replace(title=other.title or name.title)
            following[0].heading = following[0].heading._replace(text="")
            following[0].role = "scene"
        elif section.heading.text and not name.title and _is_title_line(section.texts):
            section.name = name._replace(title=section.texts[0].text)
            section.body.remove(section.texts[0])


def _is_other_half(first: Section, second: Section) -> bool:
    if second.heading.division or second.role not in ("chapter", "scene"):
        return False
    if second.name[:2] == ("", None):
        return not first.name.title
    is_repeated = first.heading.division and first.name[:2] in (("", None), second.name[:2])
    return bool(is_repeated) and second.name.word == "chapter"


def _is_title_line(texts: list[Text]) -> bool:
    text = texts[0].text if len(texts) > 1 else ""
    is_long = text.endswith((".", "?", "!")) and len(text.split()) > 2
    is_said = ends_sentence(text) and not (text.isupper() or is_long)
    return is_title(text) and text[0].isalnum() and not is_said


def _leave_out_title_pages(sections: list[Section], left_out: list[LeftOut]) -> None:
    """Before a book's or a part's first chapter, only prose that is no imprint is story."""
    if any(section.role == "chapter" for section in sections):
        for section in sections:
            texts = [text.text for text in section.texts]
            is_short = sum(len(text.split()) for text in texts) < _LONGEST_FRONT_MATTER
            is_imprint = is_short and any(map(_IMPRINT.search, texts))
            if section.role not in ("chapter", "scene") and (is_imprint or not section.has_prose):
                _leave_out(section, "title page", left_out)


def _scenes(section: Section) -> Iterator[Scene]:
    label = section.heading.text if section.role == "scene" else ""
    for is_text, run in groupby(section.body, lambda block: isinstance(block, Text)):
        if is_text:
            yield Scene([block for block in run if isinstance(block, Text)], label)
            label = ""


def _drafts(sections: list[Section]) -> list[_Draft]:
    """Text that no chapter heads joins the next, unless it is plainly the one before that."""
    drafts: list[_Draft] = []
    waiting: list[Scene] = []
    part, is_open = 0, False
    for section in sections:
        part += section.role in ("book", "part")
        is_open = section.role == "chapter" or (is_open and section.role == "scene")
        if section.role == "chapter":
            follows_first = section.name.number == 2 or section.name.word == "epilogue"
            if waiting and not drafts and follows_first:
                drafts.append(_unheaded(waiting, part, "Chapter 1"))
                waiting = []
            drafts.append(_Draft(section, part, waiting))
            waiting = []
        (drafts[-1].scenes if is_open else waiting).extend(_scenes(section))
    return [*drafts, _unheaded(waiting, part, "")] if waiting else drafts


def _unheaded(scenes: list[Scene], part: int, label: str) -> _Draft:
    first = scenes[0].paragraphs[0]
    section = Section(Heading(label, first.file, first.line), name_of(label), "chapter")
    return _Draft(section, part, scenes)
