"""The words of a text as a search compares them. The same on every machine and run."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from Stemmer import Stemmer

from ..common.wordnet import irregular_forms
from ..text import UNSPACED

_RUN = re.compile(f"([{UNSPACED}]+)|([^ {UNSPACED}]+)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|n['’]t\b")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after again all also am an and any anything are as at be been before being but by
        can could did do does for from had has have he her here hers him his how i if in into is it
        its just me might must my no not of on or our shall she should so some something than that
        the their them then there these they this those to too us very was we were what when where
        which while who whom whose why will with would you your""",
    )
)


class _Letters(dict[int, str]):
    """A table for `str.translate` that drops accents, and makes spaces of all but letters."""

    def __missing__(self, code: int) -> str:
        is_letter = unicodedata.category(chr(code))[0] in "LMN"
        self[code] = "" if 0x300 <= code <= 0x36F else chr(code) if is_letter else " "
        return self[code]


_LETTERS = _Letters()


def _runs(text: str) -> list[tuple[str, str]]:
    """Each run of letters, as (run, "") in a script without spaces and otherwise as ("", word)."""
    folded = _CLITIC.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _RUN.findall(unicodedata.normalize("NFC", folded.translate(_LETTERS)))


def _pairs(run: str) -> Iterator[str]:
    return (run[start : start + 2] for start in range(max(1, len(run) - 1)))


def tokens(text: str) -> list[str]:
    """The words and numbers of a text in order, without case or accents.

    `place:Great_Hall` gives place, great and hall. A script without spaces gives overlapping pairs
    of characters.
    """
    return [token for run, word in _runs(text) for token in (_pairs(run) if run else [word])]


@lru_cache(100_000)
def stem(token: str) -> str:
    """What the forms of an English word share: "peanuts" and "peanut", or "stole" and "steals"."""
    forms = irregular_forms()
    base = forms.get(token) or forms.get(token.removesuffix("s"), token)  # "roses" follows "rose"
    return str(Stemmer("english", 0).stemWord(base))  # a stemmer cannot be shared between threads


def terms(text: str) -> list[str]:
    """The stems of a text's tokens, in order."""
    return list(map(stem, tokens(text)))


def findable(text: str) -> list[str]:
    """A text's terms, and each character of a script without spaces, which may be a word itself."""
    runs = [] if text.isascii() else _runs(text)
    return terms(text) + [letter for run, _ in runs if len(run) > 1 for letter in run]


def sought(query: str) -> list[str]:
    """A query's distinct terms, less the commonest English words unless it has no others."""
    every = tokens(query)
    return list(dict.fromkeys(map(stem, [t for t in every if t not in _STOP_WORDS] or every)))
