"""Where sentences end, for text that no parser has seen."""

from __future__ import annotations

import re

_TITLES = ("Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Prof", "Rev", "Capt", "Col", "Gen", "Lt", "Sgt")
_NO_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in (*_TITLES, "[A-HJ-Z]"))
_END = re.compile(rf"[.!?…]{_NO_ABBREVIATION}[\"'”’»)\]_*]*\s+|[。！？។။][」』”]?\s*")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return where each sentence starts and ends. Together they cover the whole text."""
    ends = [found.end() for found in _END.finditer(text)]
    starts = [0, *(end for end in ends if end < len(text) and not text[end].islower())]
    return list(zip(starts, [*starts[1:], len(text)], strict=True))
