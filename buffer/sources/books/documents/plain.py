"""Plain text. It marks nothing but line ends, so its paragraphs are found from their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...files import FactsFile
from .breaks import UNSEEN
from .headings import apparatus, ends_sentence, is_title, name_of
from .model import Block, Heading, LeftOut, Text

_LINE = re.compile(r"([^\r\n\f\x85\u2028\u2029]*)(\r\n|.|\Z)", re.S)
GUTENBERG_START = re.compile(
    r"\A.*?^\W{0,5}(START OF TH(E|IS) PROJECT GUTENBERG([^*]{0,200}\*{3})?|END\W+THE SMALL PRINT)"
    r"[^\r\n]*",
    re.I | re.M | re.S,
)
GUTENBERG_END = re.compile(r"^\W{0,5}END OF (TH(E|IS) )?PROJECT GUTENBERG.*", re.I | re.M | re.S)
_NOTE = re.compile(
    r"\[(?P<kind>illustration|footnote|sidenote|transcriber[’']?s note)s?\b"
    r"(?:[^\[\]]|\[[^\[\]]*\]){0,20000}+\](?!\()",
    re.I,
)
_NOTE_MARK = re.compile(r"(?<=[^\s\[\]])\[(\d{1,3}|[A-Z*])\](?![\w(])")
_GONE = "\ufeff"  # stands for each character that is left out, so that the rest keep their places
_WORDS = re.compile(rf"[^\s{_GONE}]+(?: [^\s{_GONE}]+)+(?!\S)|\S+")  # a plain run goes as one
_MARKUP = re.compile(rf"[{UNSEEN}]|(?<!\w)_++(?=\S)|(?<=[^\s_])_(?![\w])")
_MARKED = re.compile(r"(#{1,6}) (?=.*\w)(.*?)(?: #+)?")
_NARROWEST, _WIDEST = 30, 135  # the widths that lines are wrapped to


class _Line(NamedTuple):
    raw: str
    words: str
    number: int
    start: int

    @property
    def indent(self) -> int:
        return len(self.raw.expandtabs()) - len(self.raw.expandtabs().lstrip())


def blocks(file: FactsFile) -> Iterator[Block]:
    return blocks_of("".join(file.lines()), file.name)


def blocks_of(text: str, file: str = "") -> Iterator[Block]:
    """A line that starts with `#` is a heading, as in Markdown."""
    story, left_out = without_notes(text, file)
    found: list[Block] = [*left_out]
    for lines in _paragraphs(_lines(story)):
        if marked := _MARKED.fullmatch(lines[0].words):
            found.append(Heading(marked[2], file, lines[0].number, len(marked[1])))
        else:
            found.append(_text(lines, file))
    return iter(sorted(found, key=lambda block: block.line))


def _lines(text: str) -> list[_Line]:
    lines, number = [], 1
    for found in _LINE.finditer(text):
        words = " ".join(_MARKUP.sub("", found[1]).split())
        if words or _GONE not in found[1] or len(found[1]) == 1:  # a note may interrupt a sentence
            lines.append(_Line(found[1], words, number, found.start()))
        number += found[2] in ("\n", "\r", "\r\n")
    return lines


def without_notes(text: str, file: str) -> tuple[str, list[LeftOut]]:
    """Blank out Project Gutenberg's notices, and the notes that its editions put in brackets."""
    left_out: list[LeftOut] = []

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", _GONE, found[0])

    def leave_out(found: re.Match[str]) -> str:
        kind = found.groupdict().get("kind", "").lower() or "Project Gutenberg notice"
        line = found.string.count("\n", 0, found.start()) + 1
        left_out.append(LeftOut(kind, " ".join(found[0].split()), file, line))
        return blank(found)

    for pattern in (GUTENBERG_END, GUTENBERG_START, _NOTE):
        text = pattern.sub(leave_out, text)
    return _NOTE_MARK.sub(blank, text), left_out


def _width(lines: Sequence[_Line]) -> int | None:
    """Return the width that the text is wrapped to, if many long lines stop in mid-sentence."""
    long = [a.words for a, b in pairwise(lines) if len(a.words) >= _NARROWEST and b.words]
    cut = sorted(len(line) for line in long if _is_open(line) and len(line) <= _WIDEST)
    width = cut[len(cut) * 9 // 10] if cut else 0
    too_long = sum(len(line.words) > 1.3 * width for line in lines)
    return width if len(cut) > max(len(long) / 3, 2 * too_long) else None


def _is_open(line: str) -> bool:
    """Whether it stops in the middle of a sentence."""
    return line.endswith((",", ";")) or not (ends_sentence(line) or is_title(line))


def _is_label(line: str) -> bool:
    name = name_of(line)
    is_named = name.word or re.fullmatch(r"([IVXLC]+|\d{1,3})\.?", line)
    is_whole = not name.title or is_title(name.title) or not (name.is_loose or line[0].islower())
    return bool(is_named and is_whole) or bool(apparatus(line) and is_title(line))


def _is_markup(line: str) -> bool:
    return bool(_MARKED.fullmatch(line)) or not any(map(str.isalnum, line))


class _Wrapping:
    """Tells the line ends that only wrap a paragraph from those that end one."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        self.width = _width(lines)
        pairs = [(a, b) for a, b in pairwise(lines) if a.words]
        # Where blank lines part the paragraphs, short and indented lines are verse or letters.
        unspaced = sum(self._looks_last(a, b) for a, b in pairs if b.words)
        self.has_gaps = sum(not b.words for _, b in pairs) > unspaced

    def _looks_last(self, line: _Line, following: _Line) -> bool:
        needed = len(line.words) + len(following.words.partition(" ")[0])
        has_room = needed < 0.95 * (self.width or 0) and not _is_open(line.words)
        return has_room or following.indent > line.indent

    def runs_on(self, paragraph: list[_Line], following: _Line, *, is_gap: bool) -> bool:
        line, then = paragraph[-1].words, following.words
        if _is_markup(line) or _is_markup(then):
            return False
        if len(paragraph) == 1 and _is_label(line) and not (_is_open(line) and then[0].islower()):
            return False
        if _is_open(line) and then[0].islower():  # a picture may interrupt a sentence
            return not is_gap or (len(line) >= _NARROWEST and line[-1].isalpha())
        if is_gap or not self.width or _is_next_entry(paragraph[0].words, line, then):
            return False
        if self._looks_last(paragraph[-1], following):
            is_reply = line.endswith(('"', "”")) and then.startswith(('"', "“"))
            return self.has_gaps and not (is_reply or (_is_label(then) and not _is_open(line)))
        return self.has_gaps or _is_open(line) or not (_is_label(then) or then[0] in '"“')


def _is_next_entry(first: str, line: str, following: str) -> bool:
    """The lines of a list, such as the contents, are numbered or else are all titles."""
    if is_title(first) and is_title(line) and is_title(following):
        return True
    return name_of(first)[:2] != ("", None) and name_of(following)[:2] != ("", None)


def _paragraphs(lines: Sequence[_Line]) -> Iterator[list[_Line]]:
    wrapping = _Wrapping(lines)
    paragraph: list[_Line] = []
    is_gap = False
    for line in lines:
        if line.words and paragraph and not wrapping.runs_on(paragraph, line, is_gap=is_gap):
            yield paragraph
            paragraph = []
        paragraph += [line] * bool(line.words)
        is_gap = not line.words
    if paragraph:
        yield paragraph


def _text(lines: Sequence[_Line], file: str) -> Text:
    """Join the lines, with single spaces and without the underscores that stand for italics."""
    pieces: list[str] = []
    anchors: list[tuple[int, int]] = []
    length = 0
    for line in lines:
        for word in _WORDS.finditer(_MARKUP.sub(lambda found: _GONE * len(found[0]), line.raw)):
            space = " " * bool(pieces)
            for piece in re.finditer(f"[^{_GONE}]+", word[0]):
                own, given = length + len(space), line.start + word.start() + piece.start()
                if not anchors or anchors[-1][1] - anchors[-1][0] != given - own:
                    anchors.append((own, given))
                pieces.append(space + piece[0])
                length, space = own + len(piece[0]), ""
    return Text("".join(pieces), file, lines[0].number, tuple(anchors))
