"""Reads Rich Text Format, as version 1.9.1 of its specification has it.

The libraries with a permissive licence flatten a file, and lose its headings and what is hidden.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ....errors import BadFile
from ...files import FactsFile
from .headings import ends_sentence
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
    joined,
    style_level,
    styled,
)

_TOKEN = re.compile(
    rb"(?P<star>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?"
    rb"|\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n\0]+)",
    re.S,
)
_CHARACTERS = {
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "~": " ",
    "_": "-",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace"), " "),
    **dict.fromkeys(("line", "page", "column"), "\n"),
}
_ENDS_OF_PARAGRAPH = {"par", "sect", "cell", "nestcell", "\n", "\r"}
_NOT_TEXT = {
    *("colortbl", "info", "pict", "objdata", "sp", "xe", "tc", "pn", "listtable", "revtbl"),
    *("listoverridetable", "filetbl", "NeXTGraphic", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc"),
    *("shprslt", "nonesttables"),  # second copies, for older programs
}
_ASIDES = {"footnote": "footnote", "annotation": "comment"} | {
    edge + pages: MARGIN for edge in ("header", "footer") for pages in ("", "l", "r", "f")
}
_PARTS = {"fonttbl", "stylesheet", "fldinst", "listtext", "pntext"}
_TEXT_BOXES = {"shptxt", "dptxbxtext"}
_KNOWN = {"shpinst", "do", *_ASIDES, *_PARTS, *_TEXT_BOXES}
_MARKS = {"deleted": DELETED, "mvf": DELETED, "v": HIDDEN, "strike": STRUCK, "striked": STRUCK}
_SIDES = {"brdrt", "brdrl", "brdrr", "brdrb", "box"}
_LINES = {"brdrs", "brdrth", "brdrdb", "brdrdot", "brdrdash", "brdrhair", "brdrwavy"}
_CHARACTER_SETS = {"ansi": 1252, "mac": 10000, "pc": 437, "pca": 850}
_FONT_CODE_PAGES = {
    77: 10000,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    255: 850,
}


@dataclass
class _Style:
    name: str = ""
    level: int | None = None
    based_on: int | None = None


@dataclass
class _Group:
    """What holds until the closing brace. `part` is where text goes, if not to a paragraph."""

    part: str = ""
    aside: str = ""
    is_boxed: bool = False
    is_raised: bool = False
    marks: frozenset[str] = frozenset()
    borders: frozenset[str] = frozenset()
    side: str = ""
    font: int | None = None
    style: int = 0
    level: int | None = None
    fallback_length: int = 1


@dataclass
class _Draft:
    """A paragraph that has not ended yet. `group` is as it was at its last words."""

    runs: list[Run] = field(default_factory=list)
    label: str = ""
    group: _Group | None = None


class _Reader:
    def __init__(self) -> None:
        self.groups = [_Group()]
        self.code_page = 1252
        self.default_font = 0
        self.font_code_pages: dict[int | None, int] = {}
        self.styles: dict[int, _Style] = {}
        self.instruction = ""
        self.undecoded = b""  # one character may take several escapes
        self.to_skip = 0
        self.body, self.box = _Draft(), _Draft()
        self.paragraphs: list[Paragraph] = []
        self.boxed: list[Paragraph] = []

    @property
    def group(self) -> _Group:
        return self.groups[-1]

    @property
    def draft(self) -> _Draft:
        return self.box if self.group.is_boxed else self.body

    def read(self, data: bytes) -> list[Paragraph]:
        # Scripts write UTF-8 unescaped, whatever code page they declare.
        is_utf8 = data.decode(errors="ignore").encode() == data
        position = 0
        while token := _TOKEN.search(data, position):
            position = token.end()
            if is_utf8 and token["text"] and not token["text"].isascii():
                self.decode()
                self.write(token["text"].decode()[self.to_skip :])
                self.to_skip = 0
                continue
            if token["text"] or token["hex"] or token["symbol"] in (b"\\", b"{", b"}"):
                text = token["text"] or token["symbol"] or bytes([int(token["hex"], 16)])
                self.undecoded += text[self.to_skip :]
                self.to_skip = max(0, self.to_skip - len(text))
                continue
            self.decode()
            number = int(token["number"] or 1)
            if token["brace"]:
                self.brace(token["brace"])
                if len(self.groups) == 1:
                    break
            elif token["word"] == b"bin":
                position += max(0, number)
            elif self.to_skip:
                self.to_skip -= 1
            elif self.group.part != "skipped":
                word = (token["word"] or token["symbol"]).decode("latin-1")
                self.control(word, number, is_optional=bool(token["star"]))
        if len(self.groups) > 1 or b"\\par" in data[position:]:
            raise ValueError("its braces do not match, so it is cut short or damaged")
        return self.paragraphs

    def brace(self, brace: bytes) -> None:
        self.to_skip = 0
        if brace == b"{":
            self.groups.append(replace(self.group))
            return
        outer = self.groups[-2]
        if len(self.groups) == 2 or self.group.is_boxed > outer.is_boxed:
            self.end_paragraph()
        self.groups.pop()

    def decode(self) -> None:
        data, self.undecoded = self.undecoded, b""
        if data and self.group.part != "skipped":
            font = self.default_font if self.group.font is None else self.group.font
            page = self.font_code_pages.get(font, self.code_page)
            named = "mac_roman" if page == 10000 else f"cp{page}"
            self.write(data.decode("ascii" if data.isascii() else named, "replace"))

    def write(self, text: str) -> None:
        group = self.group
        if group.part == "stylesheet":
            self.styles.setdefault(group.style, _Style()).name += text
        elif group.part == "fldinst":
            self.instruction += text
        elif group.part in ("listtext", "pntext") and not group.aside:
            self.draft.label += text
        elif not group.part:
            marked = (kind for mark, kind in _MARKS.items() if mark in group.marks)
            self.draft.runs.append(Run(text, group.aside or next(marked, "")))
            if not group.aside:
                self.draft.group = replace(group)

    def control(self, word: str, number: int, *, is_optional: bool) -> None:
        group = self.group
        if word in _NOT_TEXT or (is_optional and word not in _KNOWN):
            group.part = "skipped"
        elif word in _CHARACTERS:
            self.write(_CHARACTERS[word])
        elif word == "u":
            self.write(chr(number % 0x10000))
            self.to_skip = group.fallback_length
        elif word in _ENDS_OF_PARAGRAPH:
            if group.aside and group.aside != CONTENTS:
                self.write(" ")
            elif not group.part and (word != "par" or not group.marks & {"deleted", "mvf", "v"}):
                self.end_paragraph()
        elif word in _PARTS:
            group.part = word
        elif word in _ASIDES:
            last = self.draft.group
            if word == "footnote" and last and last.is_raised and self.draft.runs:
                last.is_raised = False
                if len(self.draft.runs[-1].text) < 4:  # the note's mark, typed by the author
                    self.draft.runs.pop()
            group.aside = _ASIDES[word]
        elif word in _TEXT_BOXES:
            group.is_boxed, group.style, group.level = not group.aside, 0, None
        elif word == "field":
            self.instruction = ""
        elif word == "fldrslt" and self.instruction.split()[:1] == ["TOC"]:
            group.aside = CONTENTS
        else:
            self.set_encoding(word, number)
            self.set_format(word, number)

    def set_encoding(self, word: str, number: int) -> None:
        if word in _CHARACTER_SETS or (word == "ansicpg" and number):
            self.code_page = _CHARACTER_SETS.get(word, number)
        elif word == "deff":
            self.default_font = number
        elif word == "f":
            self.group.font = number
        elif word == "cpg" or (word == "fcharset" and number in _FONT_CODE_PAGES):
            page = number if word == "cpg" else _FONT_CODE_PAGES[number]
            self.font_code_pages[self.group.font] = page
        elif word == "uc":
            self.group.fallback_length = max(0, number)

    def set_format(self, word: str, number: int) -> None:
        group = self.group
        if word in _MARKS:
            group.marks = group.marks | {word} if number else group.marks - {word}
        elif word == "plain":
            group.marks, group.font, group.is_raised = frozenset(), None, False
        elif word in ("super", "nosupersub"):
            group.is_raised = word == "super"
        elif word == "s":
            group.style = number
        elif word == "pard":
            group.style, group.level, group.borders = 0, None, frozenset()
        elif word in _SIDES or word.startswith(("clbrdr", "trbrdr", "chbrdr", "pgbrdr")):
            group.side = word
        elif word in _LINES and group.side in _SIDES:
            group.borders |= {group.side}
        elif word in ("outlinelevel", "sbasedon") and group.part == "stylesheet":
            style = self.styles.setdefault(group.style, _Style())
            setattr(style, "level" if word == "outlinelevel" else "based_on", number)
        elif word == "outlinelevel":
            group.level = number

    def end_paragraph(self) -> None:
        draft, is_boxed = self.draft, self.group.is_boxed
        group = draft.group or self.group
        styles = self.lineage(group.style)
        runs = [Run(_paired(run.text), run.left_out) for run in joined(draft.runs)]
        paragraph = Paragraph(runs, _level(group.level, styles), draft.label)
        names = [style.name.strip(" ;") for style in styles]
        paragraph = styled(paragraph, names, group.borders == {"brdrb"})
        if is_boxed:
            self.boxed.append(paragraph._replace(level=0))
            self.box = _Draft()
        else:
            if self.paragraphs and _is_one_deletion(self.paragraphs[-1].runs, runs):
                before = self.paragraphs.pop()
                paragraph = before._replace(runs=[*before.runs, Run(" ", DELETED), *runs])
            self.paragraphs += [paragraph, *self.boxed]
            self.body, self.boxed = _Draft(), []

    def lineage(self, number: int | None) -> list[_Style]:
        """A style, and then those that it is based on."""
        found: dict[int, _Style] = {}
        while number is not None and number in self.styles and number not in found:
            found[number] = self.styles[number]
            number = found[number].based_on
        return list(found.values())


def _is_one_deletion(before: list[Run], after: list[Run]) -> bool:
    """LibreOffice does not mark the end of a paragraph as deleted with the text on both sides."""
    kept = "".join(run.text for run in before if not run.left_out)
    is_between = bool(before and after) and before[-1].left_out == after[0].left_out == DELETED
    return is_between and bool(kept.strip()) and not ends_sentence(kept)


def _level(own: int | None, styles: list[_Style]) -> int:
    """Outline levels count from 0, and 9 is body text."""
    for style in styles:
        own = style.level if own is None else own
        if own is None and (named := style_level(style.name)):
            return named
    return own + 1 if own is not None and 0 <= own < 9 else 0


def _paired(text: str) -> str:
    """Join the two escapes that stand for one character, such as an emoji."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def paragraphs(data: bytes, name: str) -> list[Paragraph]:
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    try:
        if not data.startswith(b"{\\rtf"):
            raise ValueError("it does not start with {\\rtf")
        return _Reader().read(data)
    except (ValueError, LookupError) as error:
        raise BadFile(
            f"{name} cannot be read as .rtf: {error}. Save it again from a word processor."
        ) from None


def blocks(file: FactsFile) -> Iterator[Block]:
    with file.binary() as stream:
        data = file.contents(stream)
    for line, paragraph in enumerate(paragraphs(data, file.name), 1):
        yield from blocks_of(paragraph, file.name, line)
