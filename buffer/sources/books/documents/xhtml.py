"""Reads the pages of an EPUB, trusting what `epub:type` and ARIA roles say each part is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from .breaks import UNSEEN, runs_on
from .model import Block, Division, Heading, LeftOut, SceneBreak, Text
from .plain import without_notes

Target: TypeAlias = tuple[str, str]  # a page's path in the archive, and an id in it or ""

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {
    *_HEADINGS, "address", "article", "aside", "blockquote", "body", "caption", "center", "dd",
    "div", "dl", "dt", "figure", "footer", "header", "hgroup", "li", "main", "ol", "p", "pre",
    "section", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_NO_TEXT = {"head", "title", "script", "style", "template", "svg", "rt", "rp", "audio", "video"}
_MARKS = {"noteref", "pagebreak", "backlink", "pagenum", "fnanchor", "x-ebookmaker-pageno"}
_DIVISIONS: dict[str, Division] = {
    **dict.fromkeys(("chapter", "prologue", "epilogue", "se:short-story"), "chapter"),
    **dict.fromkeys(("part", "division", "volume"), "part"),
    "subchapter": "scene",
    "z3998:subchapter": "scene",
}
_NOTES = ("footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "note", "notes")
_NAMED_AS_TYPED = (
    "afterword", "appendix", "bibliography", "colophon", "contributors", "cover", "credits",
    "dedication", "epigraph", "errata", "foreword", "glossary", "imprint", "index", "preface",
)  # fmt: skip
# What each term of EPUB's vocabularies, and of EPUB 2's guide, is called when it is left out.
NOT_STORY = {
    **dict.fromkeys(_NOTES, "footnote"),
    **{term: term for term in _NAMED_AS_TYPED},
    **dict.fromkeys(("toc", "landmarks", "page-list", "pagelist", "loi", "lot"), "contents"),
    **dict.fromkeys(("titlepage", "title-page", "halftitlepage", "seriespage"), "title page"),
    **dict.fromkeys(("acknowledgments", "acknowledgements", "other-credits"), "acknowledgements"),
    **dict.fromkeys(("bridgehead", "z3998:synopsis", "abstract"), "summary"),
    "copyright-page": "copyright page",
    "z3998:dramatis-personae": "list of characters",
    "z3998:biographical-note": "author's biography",
    "pullquote": "pull quote",
}
_MATTER = {"frontmatter": "front matter", "backmatter": "back matter"}
# EPUB 2 has no vocabulary, and the programs that write it use these classes instead.
_CLASSES = {
    **dict.fromkeys(("footnote", "footnotes", "endnote", "endnotes"), "footnote"),
    "pg-boilerplate": "Project Gutenberg notice",
    "transnote": "transcriber's note",
    "caption": "caption",
}
_ELEMENTS = {"nav": "contents", "figcaption": "caption"}
_ELEMENTS |= dict.fromkeys(("del", "s", "strike"), "deleted text")
_BREAK_CLASS = re.compile(r"(scene|space|section)[-_]?break|ornament", re.I)
_NOTE_MARK = r"[\[(]?(?:\d{1,4}|[*†‡§]+|[a-z]|[ivx]+|(?<=\[)[A-Z])[\])]?"
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_VISIBLE = dict.fromkeys(map(ord, UNSEEN))


class Start(NamedTuple):
    """A place that the table of contents may point to, or where a typed section starts."""

    target: Target | None
    division: Division | None = None
    name: str = ""  # "Prologue" or "Epilogue", which its heading need not say


def target_of(href: str, page: str) -> Target:
    path, _, fragment = href.partition("#")
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(path)))
    return joined if path else page, unquote(fragment)


def words_of(element: Tag) -> str:
    return " ".join(element.get_text().translate(_VISIBLE).split())


def types_of(element: Tag) -> list[str]:
    said = f"{element.get('epub:type', '')} {element.get('role', '')}"
    return [term.removeprefix("doc-") for term in said.split()]


def _division(element: Tag) -> Division | None:
    return next((_DIVISIONS[term] for term in types_of(element) if term in _DIVISIONS), None)


def _role(element: Tag) -> Division | None:
    """A short story's chapters are its scenes, and an epilogue that has chapters is a part."""
    division = _division(element)
    if division != "chapter" or "se:short-story" in types_of(element):
        return division
    if any("se:short-story" in types_of(outer) for outer in element.parents):
        return "scene"
    is_outer = "chapter" not in types_of(element)
    return "part" if is_outer and element.find(lambda t: "chapter" in types_of(t)) else division


def _classes(element: Tag) -> list[str]:
    return [name.lower() for name in element.get_attribute_list("class") if name]


def _why_left_out(element: Tag) -> str:
    types = types_of(element)
    kinds = [NOT_STORY.get(term) for term in types] + [_ELEMENTS.get(element.name)]
    kinds += [_CLASSES.get(name) for name in _classes(element)]
    is_hidden = element.has_attr("hidden") or _HIDDEN.search(str(element.get("style", "")))
    if is_hidden and element.name not in (*_HEADINGS, "hgroup"):  # a picture may stand for one
        kinds.append("hidden text")
    kinds += [_MATTER.get(term) for term in types]
    kind = next(filter(None, kinds), "")
    # A prologue is often filed under front matter.
    return "" if kind and (_division(element) or element.find(_is_division)) else kind


def _is_division(element: Tag) -> bool:
    return _division(element) is not None


class Pages:
    """Reads a book's pages in order. `line` counts the paragraphs of all of them."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._page = ""
        self._count = 0
        self._found: list[Block | Start] = []
        self._after: list[Block | Start] = []
        self._lines = [""]
        self._linked = ""  # the part of the paragraph that is in links
        self._notes: set[Target] = set()  # what the marks so far point to
        self._in_note = False

    def left_out(self, kind: str, element: Tag) -> Iterator[LeftOut]:
        if text := " ".join(element.get_text(" ").translate(_VISIBLE).split()):
            yield LeftOut(kind, text, self._file, self._count + 1)

    def read(self, page: str, root: Tag) -> list[Block | Start]:
        self._page, self._found = page, [Start((page, ""))]
        self._walk(root)
        self._end_paragraph()
        return self._found

    def _walk(self, root: Tag) -> None:
        waiting: list[PageElement | None] = [*reversed(root.contents)]  # None ends a block
        while waiting:
            node = waiting.pop()
            if node is None:
                self._end_paragraph()
            elif isinstance(node, Tag):
                if self._enter(node):
                    waiting += [None] * (node.name in _BLOCKS) + [*reversed(node.contents)]
            elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
                is_typed = node.parent is not None and node.parent.name == "pre"
                first, *others = re.split(r"\n\s*\n", node) if is_typed else [str(node)]
                self._lines[-1] += first
                self._lines += others

    def _enter(self, element: Tag) -> bool:
        """Take note of an element, and return whether its contents are still to be read."""
        if element.name in _NO_TEXT:
            return False
        if element.name in _BLOCKS or element.name == "hr":
            self._end_paragraph()
        name = element.get("id") or (element.name == "a" and element.get("name"))
        target = (self._page, str(name)) if name else None
        is_note = target in self._notes and not self._has_text and not element.find(_HEADINGS)
        is_note = is_note and element.name not in _HEADINGS
        if self._is_mark(element):
            self._in_note |= is_note
            return False
        if kind := _why_left_out(element) or "footnote" * (is_note and element.name in _BLOCKS):
            self._found += self.left_out(kind, element)
            return False
        self._in_note |= is_note
        if target:
            # An anchor at the end of a paragraph is for what comes after it.
            (self._after if self._has_text else self._found).append(Start(target))
        if division := _role(element):
            named = [term for term in types_of(element) if term in ("prologue", "epilogue")]
            self._found.append(Start(None, division, "".join(named[:1]).title()))
        if element.name in (*_HEADINGS, "hgroup"):
            self._heading(element)
            return False
        if element.name == "hr" or any(map(_BREAK_CLASS.search, _classes(element))):
            if element.name == "hr" or not self._has_text:
                self._found.append(SceneBreak(self._file, self._count + 1))
        elif element.name == "br":
            self._lines.append("")
        elif element.name == "img" and re.fullmatch(r"[“‘\"]?[A-Z]", str(element.get("alt"))):
            self._lines[-1] += str(element["alt"])  # an ornamental initial
        elif element.name == "a" and re.fullmatch(r"[^:]+", str(element.get("href", ""))):
            self._linked += element.get_text()
        return True

    @property
    def _has_text(self) -> bool:
        return any(line.strip() for line in self._lines)

    def _is_mark(self, element: Tag) -> bool:
        """Whether it is a page's number, or a note's mark: a raised or attached sign or number."""
        is_mark = bool(_MARKS.intersection(types_of(element) + _classes(element)))
        if is_mark and element.name in _BLOCKS:  # the class of a paragraph that starts a page
            return len(words_of(element).split()) < 3
        link = element if element.name == "a" else None
        if not is_mark and element.name in ("a", "sup") and self._has_text:
            sign, link = words_of(element), link or element.find("a")
            is_raised = element.name == "sup" or element.find("sup") is not None
            is_attached = not self._lines[-1][-1:].isspace() or sign[:1] in ("[", "(")
            is_link = link is not None and link.has_attr("href")
            is_mark = bool(re.fullmatch(_NOTE_MARK, sign)) and (
                (is_raised or is_attached) if is_link else is_raised and not sign.isalpha()
            )
        if is_mark and link and link.has_attr("href"):
            self._notes.add(target_of(str(link["href"]), self._page))
        return is_mark

    def _heading(self, element: Tag) -> None:
        """A number and a title, in one heading or a group of them, make one heading."""
        top = element.find(_HEADINGS) if element.name == "hgroup" else element
        for inner in element.find_all(_HEADINGS):
            inner["data-level"], inner.name = inner.name[1], "p"
        level = int(str(top.get("data-level") or top.name[1])) if top else 1
        for title in element.find_all(lambda tag: "subtitle" in types_of(tag)):
            title.name = "p"
        start, count = len(self._found), self._count
        self._walk(element)
        self._linked = ""
        self._end_paragraph()
        inside, self._count = self._found[start:], count + 1
        lines = [block.text for block in inside if isinstance(block, Text)]
        pictured = (str(image.get("alt", "")).strip() for image in element.find_all("img"))
        lines = lines or [words for words in pictured if words]
        self._found[start:] = [block for block in inside if isinstance(block, Start | LeftOut)]
        if any(map(str.isalnum, "".join(lines))):
            self._found.append(Heading(titled(lines), self._file, self._count, level))
        else:
            self._found += [block for block in inside if isinstance(block, SceneBreak)]

    def _end_paragraph(self) -> None:
        texts: list[str] = []
        for line in (" ".join(line.translate(_VISIBLE).split()) for line in self._lines):
            if texts and runs_on(texts[-1], line):
                texts[-1] += f" {line}"
            elif line:
                texts.append(line)
        is_links = "".join("".join(texts).split()) == "".join(self._linked.split())
        kind = "footnote" if self._in_note else "contents" if is_links else ""
        self._lines, self._linked, self._in_note = [""], "", self._in_note and not texts
        for whole in texts:
            self._count += 1
            story, notes = without_notes(whole, self._file) if "[" in whole else (whole, [])
            self._found += [note._replace(line=self._count) for note in notes]
            if not (text := " ".join(story.translate(_VISIBLE).split())):
                continue
            if kind:
                self._found.append(LeftOut(kind, text, self._file, self._count))
            elif any(map(str.isalnum, text)) or re.search('["“]', text):
                self._found.append(Text(text, self._file, self._count))
            else:
                self._found.append(SceneBreak(self._file, self._count))
        self._found += self._after
        self._after = []


def titled(lines: list[str]) -> str:
    """Join a heading's lines: "IV" and "The Ford" make "IV: The Ford"."""
    first, *rest = lines
    if not rest:
        return first
    return f"{first}{':' if first[-1].isalnum() else ''} {' '.join(rest)}"
