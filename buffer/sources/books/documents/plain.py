"""Plain text. It marks nothing but line ends, so its paragraphs are found from their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...files import FactsFile
from .headings import ends_sentence, is_title, name_of
from .model import Block, Heading, LeftOut, Text

_LINE = re.compile(r"([^\r\n\f\x85\u2028\u2029]*)(\r\n|.|\Z)", re.S)
GUTENBERG_START = re.compile(
    r"\A.*?^\W{0,5}(START OF TH(E|IS) PROJECT GUTENBERG[^*]{0,200}?(\*+|$)|END\W+THE SMALL PRINT)"
    r"[^\r\n]*",
    re.I | re.M | re.S,
)
GUTENBERG_END = re.compile(r"^\W{0,5}END OF (TH(E|IS) )?PROJECT GUTENBERG.*", re.I | re.M | re.S)
_NOTE = re.compile(
    r"\[(?P<kind>illustration|footnote|sidenote|transcriber[’']?s note)s?\b"
    r"(?:[^\[\]]|\[[^\[\]]*\]){0,20000}+\](?!\()",
    re.I,
)
_NOTE_MARK = re.compile(r"(?<=[^\s\[\]])\[(\d{1,3}|[A-Z*])\](?!\()")
_UNSEEN = "\ufeff\u200b\u00ad\u2060"
_GONE = "\ufeff"  # stands for each character that is left out, so that the rest keep their places
_MARKUP = re.compile(rf"[{_UNSEEN}]|(?<![^\W_])_+(?=[^\s_])|(?<=[^\s_])_(?![\w])")
_MARKED = re.compile(r"(#{1,6}) +(.*?)[ #]*")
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
    long = [(a, b) for a, b in pairwise(lines) if len(a.words) >= _NARROWEST and b.words]
    cut = sorted(len(a.words) for a, _ in long if not ends_sentence(a.words))
    too_long = sum(len(line.words) > _WIDEST for line in lines)
    return cut[len(cut) * 9 // 10] if len(cut) > max(len(long) / 3, too_long * 2) else None


def _stands_alone(line: _Line) -> bool:
    """Whether it is a heading or a row of stars, even with no blank line beside it."""
    name = name_of(line.words)
    is_label = bool(name.word) and (not name.title or is_title(name.title))
    is_label = is_label and not line.words[0].islower()
    return is_label or bool(_MARKED.fullmatch(line.words)) or not any(map(str.isalnum, line.words))


def _paragraphs(lines: Sequence[_Line]) -> Iterator[list[_Line]]:
    width = _width(lines)

    def looks_last(line: _Line, following: _Line) -> bool:
        has_room = len(line.words) + len(following.words.partition(" ")[0]) < 0.9 * (width or 0)
        is_ended = ends_sentence(line.words) or is_title(line.words)
        return following.indent > line.indent or (has_room and is_ended)

    # Where blank lines part the paragraphs, short and indented lines are only verse or letters.
    pairs = [(a, b) for a, b in pairwise(lines) if a.words]
    has_gaps = sum(not b.words for _, b in pairs) > sum(
        looks_last(a, b) for a, b in pairs if b.words
    )

    def runs_on(line: _Line, following: _Line) -> bool:
        if _stands_alone(line) or _stands_alone(following):
            return False
        if width:
            return has_gaps or not looks_last(line, following)
        is_open = line.words[-1] == "," or not (ends_sentence(line.words) or is_title(line.words))
        return is_open and following.words[0].islower()

    paragraph: list[_Line] = []
    for line in lines:
        if paragraph and not (line.words and runs_on(paragraph[-1], line)):
            yield paragraph
            paragraph = []
        if line.words:
            paragraph.append(line)
    if paragraph:
        yield paragraph


def _text(lines: Sequence[_Line], file: str) -> Text:
    """Join the lines, with single spaces and without the underscores that stand for italics."""
    pieces: list[str] = []
    anchors: list[tuple[int, int]] = []
    length = 0
    for line in lines:
        for word in re.finditer(r"\S+", _MARKUP.sub(lambda found: _GONE * len(found[0]), line.raw)):
            space = " " * bool(pieces)
            for piece in re.finditer(f"[^{_GONE}]+", word[0]):
                own, given = length + len(space), line.start + word.start() + piece.start()
                if not anchors or anchors[-1][1] - anchors[-1][0] != given - own:
                    anchors.append((own, given))
                pieces.append(space + piece[0])
                length, space = own + len(piece[0]), ""
    return Text("".join(pieces), file, lines[0].number, tuple(anchors))
