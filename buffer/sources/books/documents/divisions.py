"""Settles what each heading starts: a part, a chapter or a scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import Literal

from .headings import CHAPTER_WORDS, PART_WORDS, UNCOUNTED, Name, name_of
from .model import Block, Division, Heading, LeftOut, SceneBreak, Text
from .unmarked import TYPED_LEVEL, is_prose

_BY_WORD: dict[str, Division] = {"scene": "scene"}
_BY_WORD |= dict.fromkeys((*CHAPTER_WORDS, *UNCOUNTED), "chapter")
_BY_WORD |= dict.fromkeys(PART_WORDS, "part")


@dataclass(eq=False)
class Section:
    """A heading, and what follows it up to the next. The opening is what comes before any."""

    heading: Heading
    name: Name
    role: Division | Literal["opening", "title"] | None
    body: list[Text | SceneBreak] = field(default_factory=list)

    @property
    def texts(self) -> list[Text]:
        return [block for block in self.body if isinstance(block, Text)]

    @property
    def has_prose(self) -> bool:
        return any(map(is_prose, self.body))

    @property
    def is_counted(self) -> bool:
        return self.role == "chapter" and self.name.word not in UNCOUNTED


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    sections: list[Section] = []
    part: Name | None = None
    for block in blocks:
        if isinstance(block, Heading):
            name = name_of(block.text)
            inner = name_of(name.title)
            if name.word in PART_WORDS and _BY_WORD.get(inner.word) == "chapter":
                if part != (part := name._replace(title="")):  # "Book 2, Chapter 4" heads both
                    text = f"{name.word.title()} {name.number}"
                    sections.append(Section(block._replace(text=text), part, "part"))
                name = inner
            sections.append(Section(block, name, block.division))
        elif not isinstance(block, LeftOut):
            if not sections:
                opening = Heading("", block.file, block.line, 0)
                sections.append(Section(opening, name_of(""), "opening"))
            sections[-1].body.append(block)
    return sections


def settle_roles(sections: list[Section]) -> None:
    """What the format says comes first, then the heading's own word, and then its level."""
    for section in sections:
        section.role = section.role or _BY_WORD.get(section.name.word)
    for _, own in groupby(sections, lambda section: section.heading.file):
        _settle_by_level([section for section in own if section.role != "opening"])
    _settle_subheadings(sections)
    for n, section in enumerate(sections):
        if section.role == "part" and _holds_no_chapter(section, sections[n + 1 :]):
            section.role = "chapter"


def _settle_by_level(sections: list[Section]) -> None:
    for section in _titles(sections):
        section.role = "title"
    if unsettled := [section for section in sections if section.role is None]:
        level = _chapter_level(sections, unsettled)
        for section in unsettled:
            own = section.heading.level
            section.role = "part" if own < level else "chapter" if own == level else "scene"


def _titles(sections: list[Section]) -> Iterator[Section]:
    """A book's title comes first, above all other headings or with no story under it."""
    for n, section in enumerate(sections[:-1]):
        level, later = section.heading.level, [each.heading.level for each in sections[n + 1 :]]
        is_alone = min(later) > level and not (
            section.has_prose and sections[n + 1].role == "scene"
        )
        is_empty = not section.has_prose and later[0] <= level
        if section.role or section.name.number is not None or not (is_alone or is_empty):
            return
        yield section


def _chapter_level(sections: list[Section], unsettled: list[Section]) -> int:
    """It is that of the headings that say so. Failing those, it is mostly the highest."""
    sure = Counter(section.heading.level for section in sections if section.is_counted)
    marked = [level for level in sure.elements() if level < TYPED_LEVEL]
    if sure:
        return Counter(marked or sure).most_common(1)[0][0]
    top, *lower = sorted({section.heading.level for section in unsettled})
    holders = sum(a.heading.level == top < b.heading.level for a, b in pairwise(unsettled))
    if holders < 2:
        return top
    paths = [each.name.path for each in unsettled if each.heading.level == lower[0]]
    runs_on = paths == [(number,) for number in range(1, len(paths) + 1)]
    beside = {each.heading.level for each in sections if each.name.word in UNCOUNTED}
    return lower[0] if runs_on or beside == {lower[0]} else top


def _settle_subheadings(sections: list[Section]) -> None:
    """Marked below a chapter's heading, "Part 2" or "Conclusion" is only a scene of it."""
    last = max((n for n, section in enumerate(sections) if section.is_counted), default=0)
    level = TYPED_LEVEL
    for n, section in enumerate(sections):
        is_below = level < section.heading.level < TYPED_LEVEL and not section.heading.division
        if section.is_counted:
            level = section.heading.level
        elif is_below and (section.role == "part" or n < last):
            section.role = "scene"


def _holds_no_chapter(part: Section, later: list[Section]) -> bool:
    scenes = list(takewhile(lambda section: section.role == "scene", later))
    following = later[len(scenes) : len(scenes) + 1]
    has_prose = any(section.has_prose for section in (part, *scenes))
    return has_prose and not any(section.is_counted for section in following)
