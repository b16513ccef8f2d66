"""What is said of a line that has no effect, and the chapters that lines name."""

from __future__ import annotations

import re

from ...common.chronology.chapters import Chapters
from ...common.chronology.contents import Contents
from ...common.times import ALWAYS, NEVER, Time
from ...errors import FabulogError
from ...syntax.corrections import Correction, spell
from ...text import clipped

_REMARK = re.compile(r"corrections\.txt:\d+: `", re.I)


class Unmatched(Exception):
    """A line refers to nothing in the story, or to several things. The message says what to do."""


def remark(line: Correction, words: object) -> str:
    return f"{line.place}: `{clipped(spell(line), 120)}` {words}"


def is_remark(warning: object) -> bool:
    """These tell of the whole book, so a read that stops short of its end must not show them."""
    return bool(_REMARK.search(str(warning)))


def places_of(chapter: str, chapters: Chapters) -> tuple[Time, Time]:
    """Return a chapter's first and last places in the telling. No chapter means the whole book."""
    if not chapter:
        return ALWAYS, NEVER
    contents = Contents(chapters)
    try:
        found = contents.titled(chapter) or contents.numbered(chapter)
    except FabulogError as error:
        raise Unmatched(f"is not applied: {error}") from None
    if not found:
        raise Unmatched(f"no longer matches: there is no chapter “{chapter}”")
    return found[0], found[1]
