"""Reads a Scrivener 2 or 3 project: what its manuscript folder would compile, in binder order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from . import rtf
from .binders import OUTSIDE, bytes_of, damaged_project, numbered, project_tree
from .headings import CHAPTER_WORDS, name_of
from .model import Block, Division, Heading, LeftOut, Text
from .runs import Paragraph, Run, blocks_of

# Scrivener keeps its own markup as text in the RTF.
_MARKUP = re.compile(
    r"(\{\\Scrv_(?:fn=|ps=|annot\b(?:.*?\\text=)?)|\\end_Scrv_\w+\}|<!?\$[A-Za-z][^<>]*>)"
)
_INLINE_NOTES = {r"{\Scrv_fn": "footnote", r"{\Scrv_annot": "comment"}
_HEADING_MARK = re.compile(r"<\$Scr_H::([1-9])>")
_LEVELS: dict[Division, int] = {"book": 1, "part": 2, "chapter": 3, "scene": 4}
_NO_TITLE = re.compile(r"^(chapter|untitled( document)?|new (folder|text))( ?:|$)", re.I)
_DIVISIONS: dict[str, Division] = {
    "book": "book",
    "volume": "book",
    "part": "part",
    "act": "part",
    "chapter": "chapter",
    "scene": "scene",
}
_MATTER = re.compile(r"(front|back) matter|title page", re.I)


def _children(item: Element) -> list[Element]:
    return item.findall("Children/BinderItem")


def _title(item: Element) -> str:
    title = " ".join(_MARKUP.sub("", item.findtext("Title", "")).split())
    return _NO_TITLE.sub("", title).strip()


def _heads_chapter(block: Block) -> bool:
    """A heading such as "Chapter 4", typed in the text, says more than the binder's title."""
    if not isinstance(block, Text | Heading):
        return False
    name = name_of(block.text)
    return name.word in CHAPTER_WORDS and (isinstance(block, Heading) or not name.is_loose)


def _without_markup(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """A note or a heading may span paragraphs."""
    note, heading = "", 0
    for paragraph in paragraphs:
        runs, level = [], paragraph.level
        for run in paragraph.runs:
            for index, piece in enumerate(_MARKUP.split(run.text)):
                if index % 2 == 0:
                    runs.append(Run(piece, note or run.left_out))
                    level = level or (heading if piece.strip() else 0)
                elif opened := _HEADING_MARK.match(piece):
                    heading = int(opened[1])
                elif piece.startswith("<!$Scr_H"):
                    heading = 0
                elif not piece.startswith("<") and "Scrv_ps" not in piece:
                    note = _INLINE_NOTES.get(re.split("[ =]", piece)[0], "")
        yield Paragraph(runs, level, paragraph.label)


class _Binder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tree = project_tree(path, "Scrivener")
        self.type_names = {
            kind.get("ID"): kind.text or ""
            for kind in self.tree.iterfind("SectionTypes/TypeDefinitions/Type")
        }
        self.types = {
            child: self.section_type(child, parent)
            for parent in self.tree.iter("BinderItem")
            for child in _children(parent)
        }
        # Scrivener writes nothing for an unticked box. Some exporters write nothing for any box.
        has_ticks = self.tree.find(".//MetaData[IncludeInCompile='Yes']") is not None
        self.unmarked = "No" if has_ticks else "Yes"

    def section_type(self, item: Element, parent: Element) -> str:
        """The type that the author chose. One that follows from depth alone says nothing new."""
        above = parent.find("MetaData/SectionType")
        inherited = None if above is None else above.get("ChildDefault")
        return self.type_names.get(item.findtext("MetaData/SectionType") or inherited, "")

    def why_left_out(self, item: Element) -> str:
        if item.findtext("MetaData/IncludeInCompile", self.unmarked).strip() != "Yes":
            return "not set to compile"
        return "front or back matter" if self.is_matter(item) else ""

    def is_matter(self, item: Element) -> bool:
        return any(_MATTER.fullmatch(name) for name in (self.types[item], _title(item)))

    def is_read(self, item: Element) -> bool:
        """Unticking a folder leaves what is in it ticked."""
        below = not self.is_matter(item) and any(map(self.is_read, _children(item)))
        return below or not self.why_left_out(item)

    def said(self, item: Element) -> Division | None:
        """What its title, such as "Part Two", or else its section type says that it is."""
        word = name_of(_title(item)).word
        if word and word != "letter":
            return _DIVISIONS.get(word, "chapter")
        return _DIVISIONS.get(self.types[item].lower().removesuffix(" heading"))

    def division(self, item: Element, within: Division | None) -> Division:
        if within in ("chapter", "scene"):
            return "scene"
        if said := self.said(item):
            return said
        inner = [child for child in _children(item) if self.is_read(child)]
        holds_chapters = any(
            self.said(child) == "chapter" or (child.get("Type") == "Folder" and _children(child))
            for child in inner
            if self.said(child) != "scene"
        )
        return "part" if holds_chapters else "chapter"

    def text_file(self, item: Element) -> Path | None:
        """A document that was never typed in has no file."""
        name = item.get("UUID") or item.get("ID", "")
        if not re.fullmatch(r"[\w-]+", name):
            raise damaged_project(self.path, "Scrivener", f"{_title(item)!r} has no valid id")
        files = self.path.parent / "Files"
        places = (files / "Data" / name / "content.rtf", files / "Docs" / f"{name}.rtf")
        return next((place for place in places if place.is_file()), None)

    def text(self, item: Element) -> Iterator[Block]:
        if (file := self.text_file(item)) is None or not (data := bytes_of(file)):
            return
        for line, paragraph in enumerate(_without_markup(rtf.paragraphs(data, str(file))), 1):
            yield from blocks_of(paragraph, str(file), line)
        if (comments := file.with_suffix(".comments")).is_file():
            for comment in project_tree(comments, "Scrivener").iter("Comment"):
                kind = "footnote" if comment.get("Footnote") == "Yes" else "comment"
                written = (comment.text or "").strip() or r"{\rtf1}"
                said = rtf.paragraphs(written.encode(), str(comments))
                runs = [Run(f"{run.text} ", kind) for each in said for run in each.runs]
                yield from blocks_of(Paragraph(runs), str(file), 1)

    def blocks(self, item: Element, within: Division | None) -> Iterator[Block]:
        title, why = _title(item), self.why_left_out(item)
        file = str(self.text_file(item) or self.path)
        if not self.is_read(item) or (why and self.text_file(item)):
            yield LeftOut(why, "", file, 1, title or "Untitled")
        if not self.is_read(item):
            return
        division = self.division(item, within)
        text = [] if why else list(self.text(item))
        if division == "chapter" and text and _heads_chapter(text[0]):
            title = getattr(text[0], "text", title)
        yield Heading(title, file, 1, _LEVELS[division], division)
        for block in text:
            if isinstance(block, Text | Heading) and block.text.casefold() == title.casefold():
                continue
            if isinstance(block, Heading):
                block = block._replace(level=_LEVELS["scene"], division="scene")
            yield block
        for child in _children(item):
            yield from self.blocks(child, division)


def blocks(path: Path) -> Iterator[Block]:
    """`path` is the project's .scrivx file."""
    binder = _Binder(path)
    draft = binder.tree.find("Binder//BinderItem[@Type='DraftFolder']")
    if draft is None:
        raise damaged_project(path, "Scrivener", "its binder has no manuscript folder")
    read = [item for item in _children(draft) if binder.is_read(item)]
    found: list[Block] = []
    for item in _children(draft):
        # A book that was never split into documents has its chapters' headings in its text.
        is_whole_book = read == [item] and not _children(item) and not binder.said(item)
        found += binder.text(item) if is_whole_book else binder.blocks(item, None)
    yield from numbered(found)
    for item in binder.tree.iterfind("Binder/BinderItem"):
        if item is not draft and (_children(item) or item.get("Type") == "Text"):
            yield LeftOut(OUTSIDE, "", str(path), 1, _title(item) or "Untitled")
