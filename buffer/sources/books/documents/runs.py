"""A word processor's paragraph: runs of text, some of which are no part of the story."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from .breaks import runs_on
from .headings import name_of
from .model import Block, Heading, LeftOut, SceneBreak, Text

HIDDEN, STRUCK, DELETED = "hidden text", "struck-out text", "tracked deletion"
CONTENTS, MARGIN = "table of contents", "header or footer"
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff\ufffc"))
_HEADING_STYLE = re.compile(r"heading ?([1-9])|chapter[ _-]?(?:title|head(?:ing)?|name)?", re.I)
_APPARATUS = {CONTENTS: r"(toc|contents) ?(\d+|heading)", "caption": "caption"}
_BREAK_STYLE = re.compile(r"(scene|section) ?(break|separator)", re.I)
_DASHES = ("-", "–", "—", "―")


class Run(NamedTuple):
    """`left_out` is the kind of a `LeftOut`, or empty for the story."""

    text: str
    left_out: str = ""


class Paragraph(NamedTuple):
    """`level` is 0 unless it is a heading. `label` is its automatic number or bullet."""

    runs: list[Run]
    level: int = 0
    label: str = ""
    ends_scene: bool = False


def style_level(name: str) -> int:
    """Return the level of heading that a style's name gives it, or 0."""
    named = _HEADING_STYLE.fullmatch(name.strip(" ;"))
    return int(named[1] or 1) if named else 0


def styled(paragraph: Paragraph, styles: list[str], is_ruled_off: bool) -> Paragraph:
    """Apply what the names of its styles say. A typed *** or --- becomes a border below."""
    for kind, pattern in _APPARATUS.items():
        if styles and re.fullmatch(pattern, styles[0], re.I):
            return Paragraph([Run(text, why or kind) for text, why in paragraph.runs])
    is_blank = not any(run.text.strip() for run in paragraph.runs)
    is_break = is_blank and any(map(_BREAK_STYLE.fullmatch, styles))
    return paragraph._replace(ends_scene=is_break or (is_ruled_off and not paragraph.level))


def joined(runs: Iterable[Run]) -> Iterator[Run]:
    for kind, alike in groupby((run for run in runs if run.text), lambda run: run.left_out):
        yield Run("".join(run.text for run in alike), kind)


def blocks_of(paragraph: Paragraph, file: str, line: int) -> Iterator[Block]:
    """A line break starts a new paragraph, except in a heading or inside a sentence."""
    story = "".join(run.text for run in paragraph.runs if not run.left_out)
    lines = [_tidy(part) for part in story.splitlines()]
    lines = [line for line in lines if line] if paragraph.level else _sentences_whole(lines)
    left_out = [
        LeftOut(run.left_out, text, file, line)
        for run in joined(paragraph.runs)
        if run.left_out and (text := _tidy(run.text))
    ]
    label = _tidy(paragraph.label)
    if (lines or not left_out) and _belongs_to_text(label, paragraph.level > 0 or not lines):
        lines[:1] = [_one_line([label, *lines[:1]])]
    if paragraph.level and lines:
        yield Heading(_one_line(lines), file, line, paragraph.level)
    else:
        yield from (Text(text, file, line) for text in lines)
    yield from left_out
    if paragraph.ends_scene:
        yield SceneBreak(file, line)


def _tidy(text: str) -> str:
    return " ".join(text.translate(_UNSEEN).split())


def _is_number(line: str) -> bool:
    name = name_of(line)
    return bool(name.word or name.number is not None) and not name.title and line[-1].isalnum()


def _one_line(lines: list[str]) -> str:
    """A colon keeps "Chapter Twenty" over "One Night" from being chapter 21."""
    first, *rest = lines
    return " ".join([f"{first}:" if rest and _is_number(first) else first, *rest])


def _sentences_whole(lines: list[str]) -> list[str]:
    found = [""]
    for line in lines:
        if runs_on(found[-1], line) and not _is_number(found[-1]):
            found[-1] += f" {line}"
        else:
            found.append(line)
    return [line for line in found if line]


def _belongs_to_text(label: str, may_head: bool) -> bool:
    """A chapter's number does, and a dash of dialogue that was autocorrected into a bullet."""
    if may_head:
        return any(map(str.isalnum, label))
    return label in _DASHES or bool(re.match(r"[^\W\d]{3,} \w", label))
