"""A text's paragraphs, each with its line and its chapter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_GUTENBERG_START = re.compile(r"^\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG.*", re.I | re.M)
_GUTENBERG_END = re.compile(r"^(\*{3} ?)?END OF (TH(E|IS) )?PROJECT GUTENBERG", re.I | re.M)
_COUNT = (
    r"(\d{1,3}|[IVXLC]{1,7}|(the )?((twen|thir|for|fif|six)ty[- ]?)?(one|two|three|four|five|six|"
    r"seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|first|second|third|\w+th))"
)
_TITLE = r"\b([.:—–-].{0,80}| +(?-i:[A-Z][^.?!]{0,80}))?"
_CHAPTER = re.compile(rf"(chapter|stave) +{_COUNT}{_TITLE}|prologue|epilogue", re.I)
_PART = re.compile(rf"(part|book|volume) +{_COUNT}{_TITLE}", re.I)
_NUMERAL = re.compile(r"(\d{1,3}|[IVXLC]{1,7})(\.|\. +[A-Z][A-Z ’'-]+\.?)?")
_MARKED = re.compile(r"(#{1,6}) +(.*)")
_ENDED = re.compile(r"[.!?…:\"'”’—]\s*$")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u00ad"))
LONGEST_PARAGRAPH = 20_000  # characters; a longer one is cut, to bound the parser's memory


class Paragraph(NamedTuple):
    text: str
    line: int
    chapter: int  # from 1
    after_break: bool  # it starts a chapter or a scene


def _without_wrapping(text: str) -> str:
    """Project Gutenberg's notices go, and the lines keep their numbers."""
    if end := _GUTENBERG_END.search(text):
        text = text[: end.start()]
    if start := _GUTENBERG_START.search(text):
        text = "\n" * text.count("\n", 0, start.end()) + text[start.end() :]
    return text


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """A paragraph is a line or, if lines are wrapped, a run of them."""
    lines = text.split("\n")
    filled = [line for line in lines if line.strip() and not _MARKED.match(line)]
    runs_on = sum(len(line) > 45 and not _ENDED.search(line) for line in filled)
    is_wrapped = runs_on > 0.15 * len(filled) or any(line[:1].islower() for line in filled[:50])
    has_gaps = len(lines) - len(filled) > len(filled) / 50
    block: list[str] = []
    first = 1
    for number, line in enumerate([*lines, ""], 1):
        starts = not (is_wrapped and line.strip()) or (not has_gaps and line[0].isspace())
        is_heading = bool(_MARKED.match(line)) or bool(block and _MARKED.match(block[0]))
        if block and (starts or is_heading):
            yield first, "\n".join(block)
            block = []
        if line.strip():
            first = first if block else number
            block.append(" ".join(line.split()))


def _pieces(text: str) -> Iterator[str]:
    while len(text) > LONGEST_PARAGRAPH:
        cut = text.rfind(". ", 0, LONGEST_PARAGRAPH) + 1 or LONGEST_PARAGRAPH
        yield text[:cut]
        text = text[cut:].lstrip()
    yield text


def _rank(block: str) -> int | None:
    """Of a heading: the kind that ranks first among a text's headings marks its chapters."""
    marked = _MARKED.match(block)
    line = (marked[2] if marked else block).partition("\n")[0].strip("*_ ")
    if block.count("\n") <= 2:
        for rank, pattern in enumerate((_CHAPTER, _NUMERAL, _PART)):
            if pattern.fullmatch(line):
                return rank
    return 2 + len(marked[1]) if marked else None


def paragraphs(text: str) -> list[Paragraph]:
    """Chapters are counted from 1 in order, whatever their headings call them."""
    text = re.sub(r"\r\n?|[\u2028\u2029\f]", "\n", text.translate(_UNSEEN))
    blocks = [(line, block, _rank(block)) for line, block in _blocks(_without_wrapping(text))]
    ranks = [rank for _, _, rank in blocks if rank is not None]
    dividing = min(set(ranks), key=lambda rank: (ranks.count(rank) < 2, rank), default=None)
    found: list[Paragraph] = []
    chapter, has_text, after_break = 0, False, True
    for line, block, rank in blocks:
        if rank is not None or not any(map(str.isalnum, block)):
            after_break = True
            if rank == dividing and rank is not None:
                # A table of contents has headings with nothing under them.
                chapter, has_text = chapter + (has_text or not chapter), False
            continue
        has_text = has_text or bool(_ENDED.search(block))
        for piece in _pieces(re.sub(r"(?<!\w)_|_(?!\w)", "", block.replace("\n", " "))):
            found.append(Paragraph(piece, line, max(1, chapter), after_break))
            after_break = False
    return found
