"""Reads OpenDocument text (ODF 1.3), as it would print with every tracked change accepted."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ....errors import BadFile
from ...files import FactsFile
from ...tables.workbooks import MOST_UNPACKED
from .model import Block
from .runs import (
    CONTENTS,
    DELETED,
    HIDDEN,
    MARGIN,
    STRUCK,
    Paragraph,
    Run,
    blocks_of,
    style_level,
    styled,
)
from .trees import tree_of

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_TEXT = {"tracked-changes", "number", "script", "binary-data", "desc", "note-ref", "object"}
_BORDERS = ("border", "border-top", "border-left", "border-right", "border-bottom")
_LEFT_OUT = {
    **dict.fromkeys(("alphabetical-index", "illustration-index", "table-index"), "index"),
    "user-index": "index",
    "object-index": "index",
    "bibliography": "bibliography",
    "table-of-content": CONTENTS,
    "annotation": "comment",
    "placeholder": "placeholder",
    "ruby-text": "pronunciation guide",
}


def _words(element: Element) -> str:
    """The paragraphs of a note or a comment, without its mark, author or date."""

    def text(inner: Element) -> str:
        rest = (_SIGNS.get(child.tag, text(child)) + (child.tail or "") for child in inner)
        return (inner.text or "") + "".join(rest)

    return " ".join(text(inner) for inner in element.iter() if inner.tag in ("p", "h"))


def _name(style: Element) -> str:
    return style.get("name", "").replace("_20_", " ")


def _why_left_out(element: Element) -> str:
    if element.get("is-hidden") == "true" or element.get("display") == "none":
        return HIDDEN
    return element.get("note-class") or _LEFT_OUT.get(element.tag, "")


class _Styles:
    def __init__(self, *parts: Element) -> None:
        every = [style for part in parts for style in part.iterfind("*/*")]
        self._styles = {
            (style.get("family"), style.get("name")): style
            for style in every
            if style.tag == "style"
        }
        self._automatic = {style for part in parts for style in part.iterfind("automatic-styles/*")}
        self.lists = {style.get("name"): style for style in every if style.tag == "list-style"}
        self.outline = next((style for style in every if style.tag == "outline-style"), None)

    def of(self, element: Element) -> list[Element]:
        """An element's style, and then that style's ancestors."""
        family, name = "text" if element.tag == "span" else "paragraph", element.get("style-name")
        found: dict[str, Element] = {}
        while name and name not in found:
            found[name] = self._styles.get((family, name), Element("style", name=name))
            name = found[name].get("parent-style-name")
        return list(found.values())

    def setting(self, element: Element, name: str) -> str | None:
        return next((style.get(name) for style in self.of(element) if name in style.attrib), None)

    def looks(self, element: Element) -> dict[str, str]:
        looks: dict[str, str] = {}
        if element.tag in ("p", "h", "span"):
            for style in reversed(self.of(element)):
                for properties in style.iterfind("text-properties"):
                    looks |= properties.attrib
        return looks

    def level(self, paragraph: Element) -> int:
        if paragraph.tag == "h":
            return int(paragraph.get("outline-level") or 1)
        # LibreOffice blanks the level of any style that is based on a heading's.
        for style in self.of(paragraph):
            if level := int(style.get("default-outline-level") or style_level(_name(style))):
                return level
        return 0

    def names(self, paragraph: Element) -> list[str]:
        """Without the automatic style that holds a paragraph's own formatting."""
        named = (style for style in self.of(paragraph) if style not in self._automatic)
        return [_name(style) for style in named]

    def is_ruled_off(self, paragraph: Element) -> bool:
        sides: dict[str, str] = {}
        for style in reversed(self.of(paragraph)):
            for properties in style.iterfind("paragraph-properties"):
                sides |= properties.attrib
        drawn = [side for side in _BORDERS if sides.get(side, "none") != "none"]
        return drawn == ["border-bottom"]


class _Numbering:
    """The counters of one list, or of the document's headings."""

    def __init__(self, style: Element | None) -> None:
        levels = [] if style is None else list(style)
        self.levels = {int(level.get("level", 1)): level for level in levels}
        self.counters: dict[int, int] = {}

    def count(self, depth: int, start: str | None) -> str:
        level = self.levels.get(depth, Element("none"))
        last = self.counters.get(depth, int(level.get("start-value", 1)) - 1)
        self.counters = {above: n for above, n in self.counters.items() if above < depth}
        self.counters[depth] = int(start or last + 1)
        shown = range(max(1, depth + 1 - int(level.get("display-levels", 1))), depth + 1)
        number = ".".join(str(self.counters.get(each, 1)) for each in shown)
        number = number if level.get("num-format") else level.get("bullet-char", "")
        return level.get("num-prefix", "") + number + level.get("num-suffix", "")


class _Reader:
    def __init__(self, text: Element, styles: _Styles) -> None:
        self.styles = styles
        self.headings = _Numbering(styles.outline)
        self.lists: dict[str | None, _Numbering] = {}  # by their ids, and the last of each style
        self.labels: dict[Element, str] = {}
        self.deletions = {
            region.get("id"): deletion
            for region in text.iter("changed-region")
            for deletion in region.iterfind("deletion")
        }
        self.open_deletions: set[str | None] = set()

    def paragraphs(self, parent: Element, why: str = "") -> Iterator[Paragraph]:
        """Tables, row by row, lists and sections are read where they stand."""
        for child in parent:
            if child.tag in ("p", "h"):
                yield from self.paragraph(child, why)
            elif child.tag.startswith("change"):
                if runs := list(self.change(child)):
                    yield Paragraph(runs)
            elif child.tag not in _NOT_TEXT:
                if child.tag == "list" and parent.tag not in ("list-item", "list-header"):
                    self.number(child, self.numbering(child), 1)
                yield from self.paragraphs(child, why or _why_left_out(child))

    def paragraph(self, element: Element, why: str) -> Iterator[Paragraph]:
        if element.find(".//hidden-paragraph[@is-hidden='true']") is not None:
            why = why or HIDDEN
        boxed: list[Paragraph] = []
        runs = list(self.runs(element, why, {}, boxed))
        if why:
            yield Paragraph(runs)
        else:
            own = Paragraph(runs, self.styles.level(element), self.label(element))
            yield styled(own, self.styles.names(element), self.styles.is_ruled_off(element))
        yield from (paragraph._replace(level=0) for paragraph in boxed)

    def runs(
        self, element: Element, why: str, looks: dict[str, str], boxed: list[Paragraph]
    ) -> Iterator[Run]:
        looks = looks | self.styles.looks(element)
        is_struck = looks.get("text-line-through-style", "none") != "none"
        unseen = HIDDEN if looks.get("display") == "none" else STRUCK if is_struck else ""

        def run(text: str) -> Run:
            return Run(text, why or (DELETED if self.open_deletions else unseen))

        yield run(re.sub(r"\s", " ", element.text or ""))
        for child in element:
            if child.tag in _SIGNS:
                yield run(_SIGNS[child.tag])
            elif child.tag in ("note", "annotation"):
                yield Run(f"{_words(child)} ", _why_left_out(child) or "footnote")
            elif child.tag.startswith("change"):
                yield from self.change(child)
            elif "anchor-type" in child.attrib or child.tag in ("frame", "custom-shape", "g"):
                boxed += self.paragraphs(child, run("").left_out)
            elif child.tag not in _NOT_TEXT:
                yield from self.runs(child, why or _why_left_out(child), looks, boxed)
            yield run(re.sub(r"\s", " ", child.tail or ""))

    def change(self, mark: Element) -> Iterator[Run]:
        """Deleted text is kept in the list of changes, or in place between two marks."""
        name = mark.get("change-id")
        if mark.tag == "change-end":
            self.open_deletions.discard(name)
        elif name in self.deletions:
            if mark.tag == "change-start":
                self.open_deletions.add(name)
            kept = (child for child in self.deletions[name] if child.tag != "change-info")
            yield Run(" ".join(map(_words, kept)), DELETED)

    def numbering(self, items: Element) -> _Numbering:
        first = next((each for each in items.iter() if each.tag in ("p", "h")), items)
        style = items.get("style-name") or self.styles.setting(first, "list-style-name")
        goes_on = style if items.get("continue-numbering") == "true" else None
        numbering = self.lists.get(items.get("continue-list") or goes_on or "")
        if style not in self.styles.lists and first.tag == "h":
            numbering = self.headings
        numbering = numbering or _Numbering(self.styles.lists.get(style))
        self.lists[style] = self.lists[items.get("id")] = numbering
        return numbering

    def number(self, items: Element, numbering: _Numbering, depth: int) -> None:
        """Only an item's first paragraph has a label."""
        for item in items:
            children = [child for child in item if child.tag in ("p", "h", "list")]
            for child in children:
                if child.tag == "list":
                    self.number(child, numbering, depth + 1)
                elif child is children[0] and item.tag == "list-item":
                    self.labels[child] = numbering.count(depth, item.get("start-value"))
                else:
                    self.labels[child] = ""

    def label(self, paragraph: Element) -> str:
        if paragraph in self.labels:
            return self.labels[paragraph]
        is_unnumbered = self.styles.setting(paragraph, "list-style-name") == ""
        if paragraph.tag != "h" or is_unnumbered or paragraph.get("is-list-header") == "true":
            return ""
        return self.headings.count(self.styles.level(paragraph), paragraph.get("start-value"))


def _paragraphs(archive: zipfile.ZipFile) -> Iterator[Paragraph]:
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
        raise ValueError(f"it unpacks to over {MOST_UNPACKED >> 20} MB")

    def part(name: str) -> Element:
        return tree_of(archive.read(name)) if name in archive.namelist() else Element("absent")

    if part("META-INF/manifest.xml").find("*/encryption-data") is not None:
        raise ValueError("it has a password")
    content, styles = part("content.xml"), part("styles.xml")
    if (text := content.find("body/text")) is None:
        raise ValueError("it holds no text document")
    reader = _Reader(text, _Styles(styles, content))
    yield from reader.paragraphs(text)
    for pages in styles.iterfind("master-styles"):
        yield from reader.paragraphs(pages, MARGIN)


def blocks(file: FactsFile) -> Iterator[Block]:
    with file.binary() as stream:
        data = file.contents(stream)
    try:
        paragraphs = list(_paragraphs(zipfile.ZipFile(io.BytesIO(data))))
    except Exception as error:  # zipfile and expat raise whatever a broken file leads them to
        raise BadFile(
            f"{file.name} cannot be read as .odt ({error}). Open it in a word processor and save "
            "it again, without a password."
        ) from None
    for line, paragraph in enumerate(paragraphs, 1):
        yield from blocks_of(paragraph, file.name, line)
