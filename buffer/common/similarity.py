"""How alike two texts are, by the words that they share. The same on every machine and run."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import groupby

from ..text import UNSPACED

Vector = Mapping[str, float]

_UNSPACED = re.compile(f"[{UNSPACED}]")
_GAP, _SPACED_LETTER, _UNSPACED_LETTER = range(3)


def tokens(text: str) -> list[str]:
    """The words and numbers of a text in order, without case or accents.

    `place:Great_Hall` gives place, great and hall. A script without spaces gives overlapping pairs
    of characters.
    """
    folded = unicodedata.normalize("NFKD", text).casefold()
    if not folded.isascii():
        bare = "".join(c for c in folded if not "\u0300" <= c <= "\u036f")
        folded = unicodedata.normalize("NFC", bare)
    found: list[str] = []
    for kind, characters in groupby(folded, _kind):
        run = "".join(characters)
        if kind == _SPACED_LETTER:
            found.append(run)
        elif kind == _UNSPACED_LETTER:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return found


def vector(text: str) -> dict[str, float]:
    """A text's token counts, scaled to length 1. Empty if it has no token."""
    counts = Counter(tokens(text))
    length = math.hypot(*counts.values())
    return {token: count / length for token, count in counts.items()}


def cosine(a: Vector, b: Vector) -> float | None:
    """From 0 (no token shared) to 1 (the same mix of tokens); None if either vector is empty."""
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    if not lengths:
        return None
    shared = math.fsum(a[token] * b[token] for token in a.keys() & b.keys())
    return round(shared / lengths, 12)  # so that equal texts give exactly 1


@cache
def _kind(character: str) -> int:
    if unicodedata.category(character)[0] not in "LMN":
        return _GAP
    unspaced = _UNSPACED.match(character)
    return _UNSPACED_LETTER if unspaced else _SPACED_LETTER
