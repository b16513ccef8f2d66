"""Arranges a manuscript's blocks into parts, chapters and scenes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ....common.chronology.chapters import OUTER_CHAPTERS, Label, Path
from .headings import CHAPTER_WORDS, PART_WORDS, Name, apparatus, ends_sentence, is_title, name_of
from .model import Block, Book, Chapter, Heading, LeftOut, Part, Scene, SceneBreak, Text
from .numbering import counts_up, labels_of
from .unmarked import is_prose, marked


@dataclass
class _Section:
    """A heading, and what follows it up to the next. `role` is a division, "title" or unsettled."""

    heading: Heading
    name: Name
    role: str | None
    body: list[Text | SceneBreak] = field(default_factory=list)

    @property
    def texts(self) -> list[Text]:
        return [block for block in self.body if isinstance(block, Text)]


@dataclass
class _Draft:
    """A chapter that has no place yet. `part` counts the parts that have started."""

    first: _Section
    part: int
    scenes: list[Scene]


def book_of(blocks: Iterable[Block], title: str = "", number: int | None = None) -> Book:
    """`number` is the book's in a series: its chapters are then "Book 2, Chapter 4"."""
    found = [b for _, own in groupby(blocks, lambda b: b.file) for b in marked(list(own))]
    left_out = [block for block in found if isinstance(block, LeftOut)]
    sections = list(_without_apparatus(_sections(found), left_out))
    _settle_roles(sections)
    titles = (section.heading.text for section in sections if section.role == "title")
    drafts, parts = _drafts(sections, left_out)
    labels = _labels(drafts, parts, number)
    chapters = [
        (draft.part, Chapter(text, draft.first.name.title, place, *_where(draft), draft.scenes))
        for draft, (place, text) in zip(drafts, labels, strict=True)
    ]
    arranged = [
        Part(parts[part].heading.text if part in parts else "", [chapter for _, chapter in own])
        for part, own in groupby(chapters, lambda each: each[0])
    ]
    return Book(title or next(titles, ""), arranged, left_out)


def _where(draft: _Draft) -> tuple[str, int]:
    return draft.first.heading.file, draft.first.heading.line


def _sections(blocks: Sequence[Block]) -> list[_Section]:
    sections: list[_Section] = []
    for block in blocks:
        if isinstance(block, Heading):
            sections.append(_Section(block, name_of(block.text), block.division))
        elif not isinstance(block, LeftOut):
            if not sections:
                sections.append(
                    _Section(Heading("", block.file, block.line), name_of(""), "opening")
                )
            sections[-1].body.append(block)
    return sections


def _without_apparatus(sections: list[_Section], left_out: list[LeftOut]) -> Iterator[_Section]:
    """Before and after the story, "Acknowledgements" is no chapter. Within it, it may be one."""
    story = [
        n
        for n, each in enumerate(sections)
        if each.role != "opening"
        and each.name.word not in OUTER_CHAPTERS
        and not apparatus(each.heading.text)
        and any(map(is_prose, each.body))
    ]
    for n, section in enumerate(sections):
        kind = apparatus(section.heading.text)
        # A story that has no headings of its own may stand under the last of the front matter.
        if kind and story and not story[0] < n < story[-1]:
            left_out += [LeftOut(kind, *text[:3]) for text in section.texts]
        else:
            yield section


def _settle_roles(sections: list[_Section]) -> None:
    """The format's word comes first, then the heading's own, and then its level."""
    for section in sections:
        if section.role is None:
            word = section.name.word
            section.role = (
                "chapter" if word in CHAPTER_WORDS or word in OUTER_CHAPTERS or word == "interlude"
                else "part" if word in PART_WORDS
                else "scene" if word == "scene"
                else None
            )  # fmt: skip
    for _, own in groupby(sections, lambda section: section.heading.file):
        _settle_by_level([section for section in own if section.role != "opening"])
    _settle_parts(sections)


def _is_inner_chapter(section: _Section) -> bool:
    word = section.name.word
    return section.role == "chapter" and word not in OUTER_CHAPTERS and word != "interlude"


def _settle_by_level(sections: list[_Section]) -> None:
    open_ = [section for section in sections if section.role is None]
    if len(sections) > 1 and open_ and open_[0] is sections[0] and _is_title(sections):
        open_.pop(0).role = "title"
    if not open_:
        return
    sure = Counter(section.heading.level for section in sections if _is_inner_chapter(section))
    level = sure.most_common(1)[0][0] if sure else _chapter_level(open_)
    for before, section in pairwise([None, *sections]):
        if section.role is not None:
            continue
        own = section.heading.level
        is_subtitle = (
            before and before.role == "chapter" and not (before.name.title or before.texts)
        )
        if before and is_subtitle and section.name.number is None and own >= before.heading.level:
            before.name, section.role = before.name._replace(title=section.name.title), "subtitle"
        else:
            section.role = "part" if own < level else "chapter" if own == level else "scene"


def _is_title(sections: list[_Section]) -> bool:
    """A book's title is its first heading: alone at its level, or with no story under it."""
    first, *rest = sections
    if first.name.number is not None:
        return False
    if all(section.heading.level > first.heading.level for section in rest):
        return True
    return not any(map(is_prose, first.body)) and rest[0].heading.level <= first.heading.level


def _chapter_level(sections: list[_Section]) -> int:
    """It is the highest, unless the numbers of the next run on from one heading to another."""
    top, *lower = sorted({section.heading.level for section in sections})
    if not lower:
        return top
    numbers = [each.name.number for each in sections if each.heading.level == lower[0]]
    runs_on = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    holders = sum(a.heading.level == top < b.heading.level for a, b in pairwise(sections))
    return lower[0] if runs_on and holders > 1 else top


def _settle_parts(sections: list[_Section]) -> None:
    """A part that holds no chapters is a chapter itself, or a scene of the one that it is in."""
    chapter: _Section | None = None
    for n, section in enumerate(sections):
        if section.role == "part" and not section.heading.division:
            later = (each for each in sections[n + 1 :] if each.role in ("part", "chapter"))
            following = next(later, None)
            if chapter and chapter.heading.level < section.heading.level < 7:
                section.role = "scene"
            elif any(map(is_prose, section.body)) and not (
                following and _is_inner_chapter(following)
            ):
                section.role = "chapter"
        elif _is_inner_chapter(section):
            chapter = section


def _scenes(section: _Section) -> Iterator[Scene]:
    label = section.heading.text if section.role == "scene" else ""
    for is_text, run in groupby(section.body, lambda block: isinstance(block, Text)):
        if is_text:
            yield Scene([block for block in run if isinstance(block, Text)], label)
            label = ""


def _take_title(section: _Section) -> None:
    """ "CHAPTER I" may have its title on a line of its own."""
    first = section.body[0] if len(section.body) > 1 else None
    is_untitled = section.heading.text and not section.name.title
    if isinstance(first, Text) and is_untitled and is_title(first.text):
        is_said = first.text[0] in "\"'“‘—" or ends_sentence(first.text)
        if not is_said or (first.text.isupper() and first.text[0].isalpha()):
            section.name = section.name._replace(title=first.text)
            del section.body[0]


def _drafts(
    sections: list[_Section], left_out: list[LeftOut]
) -> tuple[list[_Draft], dict[int, _Section]]:
    """Return the chapters that have text, and the heading of each part."""
    drafts: list[_Draft] = []
    parts: dict[int, _Section] = {}
    waiting: list[_Section] = []  # stands before a book's or a part's first chapter
    has_chapters = any(section.role == "chapter" for section in sections)
    for section in sections:
        if section.role in ("book", "part"):
            parts[len(parts) + 1] = section
        if section.role == "chapter":
            _take_title(section)
            early = [scene for each in waiting for scene in _scenes(each)]
            if early and not drafts and (section.name.number or 0) > 1:
                drafts.append(_Draft(_untitled(waiting[0]), len(parts), early))
                early = []
            drafts.append(_Draft(section, len(parts), [*early, *_scenes(section)]))
            waiting = []
        elif section.role in ("scene", "subtitle") and drafts and not waiting:
            drafts[-1].scenes += _scenes(section)
        else:
            if has_chapters and not any(map(is_prose, section.body)):
                left_out += [LeftOut("title page", *text[:3]) for text in section.texts]
                section.body = []
            waiting.append(section)
    if scenes := [scene for each in waiting for scene in _scenes(each)]:
        drafts.append(_Draft(_untitled(waiting[0]), len(parts), scenes))
    return drafts, parts


def _untitled(section: _Section) -> _Section:
    return _Section(section.heading, name_of(""), "chapter")


def _names(drafts: list[_Draft]) -> list[Name]:
    names = [draft.first.name for draft in drafts]
    if counts_up([name for name in names if name.word not in OUTER_CHAPTERS]):
        return names
    for draft in drafts:
        name = draft.first.name
        if not name.word and name.is_loose:
            draft.first.name = Name("", None, draft.first.heading.text)
    return [draft.first.name for draft in drafts]


def _labels(drafts: list[_Draft], parts: dict[int, _Section], book: int | None) -> list[Label]:
    """A label has its part's number only if the chapters' numbers start again."""
    names = _names(drafts)
    within: Path = () if book is None else (book,)
    prefix = "" if book is None else f"Book {book}, "
    starts, previous = [0], None
    for n, name in enumerate(names):
        if name.number is None or name.word == "letter":
            continue
        if previous is not None and name.number <= (names[previous].number or 0):
            if drafts[n].part != drafts[previous].part:
                starts.append(next(m for m, d in enumerate(drafts) if d.part == drafts[n].part))
            elif name.number == 1 and names[previous].number != 1:
                starts.append(n)
        previous = n
    if len(starts) == 1:
        return labels_of(names, within, prefix)
    labels: list[Label] = []
    number = 0
    for start, end in pairwise([*starts, len(names)]):
        numbered = next(n for n in range(start, end) if names[n].number is not None)
        part = parts.get(drafts[numbered].part)
        own = part.name if part else name_of("")
        number = max(number + 1, own.number or 0)
        word = own.word if own.word and own.number == number else "part"
        labels += labels_of(
            names[start:end], (*within, number), f"{prefix}{word.title()} {number}, "
        )
    return labels
