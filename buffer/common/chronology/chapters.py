"""Chapter labels, such as `1.10` and `Book 2, Chapter 3`, and their places in the telling.

A label is a path of numbers, and its place depends on that alone, so a new label moves no other.
Each later step adds a decimal digit if it is below 9, or else a 9 and three more: 1.9 is at 1.9,
and 1.10 at 1.9001.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ...errors import BadArgument
from ...text import brief
from ..times import Time, Typed, read_number

Path: TypeAlias = tuple[int, ...]

_FIRST = {"foreword": -4, "preface": -3, "introduction": -2, "prologue": -1, "prolog": -1,
          "prelude": -1}  # fmt: skip
_LAST = {"conclusion": 996, "epilogue": 997, "epilog": 997, "coda": 997, "afterword": 998,
         "postscript": 998, "appendix": 999}  # fmt: skip
OUTER_CHAPTERS = (*_FIRST, *_LAST)
_AFTER_ALL_CHAPTERS = 999_000
_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
NUMBER_WORDS = {word: n for words in (_UNITS, _ORDINALS) for n, word in enumerate(words.split(), 1)}
NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
NUMBER_WORDS |= {
    f"{ten}{gap}{unit}": NUMBER_WORDS[ten] + NUMBER_WORDS[unit]
    for ten in _TENS.split()
    for unit in _UNITS.split()[:9] + _ORDINALS.split()[:9]
    for gap in "- "
}
_ROMAN = dict(zip("ivxlc", (1, 5, 10, 50, 100), strict=True))
_ROMAN_NUMERAL = "(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_IN_WORDS = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_HUNDRED = "(?:one[ -]|a )?hundred(?:[ -]and)?"
NUMERAL = rf"(?a:[0-9]{{1,4}}|{_HUNDRED}(?:[ -](?:{_IN_WORDS}))?|{_IN_WORDS}|"
NUMERAL += rf"{_ROMAN_NUMERAL}(?<=[ivxlc]))"
_DIVISION = (
    "volume|vol|book|bk|part|pt|act|season|episode|ep|chapter|chap|ch|section|scene|sc|page|line|day"
    "|stave|canto|kapitel|chapitre|capítulo|глава|[se](?=\\d)"
)
_STEP = re.compile(
    rf"[\s,.:;/–—-]*(?:(?P<division>{_DIVISION})\.?\s*(?:the )?|#)?"
    rf"(?:(?P<digits>\d{{1,6}})(?!\d)(?P<letter>[a-h](?!\w))?"
    rf"|(?P<word>{_IN_WORDS}|{'|'.join(OUTER_CHAPTERS)})\b"
    rf"|(?P<roman>{_ROMAN_NUMERAL})\b(?<=\w)(?!['’]))"
)
_TITLE = re.compile(r"\s*[:.–—(-]\s*[^\d\s].*|\.|", re.S)


class Label(NamedTuple):
    """A place in the telling, and how it was written if it was not as a number."""

    place: Time
    text: str = ""


def number_of(numeral: str) -> int:
    """Read a match of `NUMERAL`."""
    numeral = numeral.lower()
    if numeral.isdigit():
        return int(numeral)
    if numeral in NUMBER_WORDS:
        return NUMBER_WORDS[numeral]
    if hundred := re.match(_HUNDRED, numeral):
        return 100 + NUMBER_WORDS.get(numeral[hundred.end() + 1 :], 0)
    worths = [_ROMAN[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(worths, [*worths[1:], 0], strict=True))


def outer_number(word: str, *, is_first: bool) -> int:
    """Return the step of a prologue, an epilogue or the like, as a path's first or a later one."""
    if word in _LAST:
        return _LAST[word] + (_AFTER_ALL_CHAPTERS if is_first else 0)
    return _FIRST[word] if is_first else 0


def _number(step: re.Match[str], *, is_first: bool) -> int:
    if step["word"] in OUTER_CHAPTERS:
        return outer_number(step["word"], is_first=is_first)
    return number_of(step["digits"] or step["word"] or step["roman"])


class Step(NamedTuple):
    """One number of a label. `division` is the word before it; `name` is such as "prologue"."""

    number: int
    division: str = ""
    name: str = ""


def steps_of(label: str) -> tuple[list[Step], str]:
    """Return the numbers that a label starts with, and the rest of it in small letters."""
    text, at, steps = label.strip().lower()[:300], 0, list[Step]()
    while step := _STEP.match(text, at):
        name = step["word"] if step["word"] in OUTER_CHAPTERS else ""
        is_word = not step["digits"] and re.match(r" \w", text[step.end() :])  # "One Fine Day"
        starts_title = is_word or text[at : at + 2] in (": ", ". ", " -")
        if steps and starts_title and not (step["division"] or name):
            break
        steps.append(Step(_number(step, is_first=not steps), step["division"] or "", name))
        steps += [Step(ord(step["letter"]) - ord("a") + 1)] if step["letter"] else []
        at = step.end()
    return steps, text[at:]


@lru_cache(maxsize=4096)
def path_of(label: str) -> Path | None:
    """None for a title, which says nothing of its place."""
    steps, rest = steps_of(label)
    is_named = bool(re.match(rf"({_DIVISION})\b|\d", label.strip().lower()))
    is_named = is_named and rest.startswith((" ", ": "))
    path = tuple(step.number for step in steps)
    return path if path and (is_named or _TITLE.fullmatch(rest)) else None


def place_of(path: Path) -> Time:
    digits = "".join(str(step) if step < 9 else f"9{step - 9:03}" for step in path[1:])
    exact = path[0] + Decimal(f"0.{digits}0")
    if max(path[1:], default=0) > 999 or Decimal(repr(float(exact))) != exact:
        raise BadArgument("it has too many parts, or one above 999; leave out the outermost")
    return read_number(exact)


class Chapters:
    """The labels that a world's places were written with."""

    def __init__(self, labels: Mapping[Time, str]) -> None:
        self.labels = dict(labels)
        self._places = {text.casefold(): place for place, text in labels.items()}
        self._paths = {place: path_of(text) for place, text in labels.items()}

    def titled(self, text: str) -> Time | None:
        return self._places.get(" ".join(text.split()).casefold())

    def label(self, given: object) -> Label:
        """A number is its own place, and so is one that a person typed, if it is one already."""
        if type(given) is Label:
            return given
        if not isinstance(given, str):
            return Label(read_number(given))
        text = " ".join(given.split())
        if (place := self.titled(text)) is not None:
            return Label(place, self.labels[place])
        number = Typed(text).number
        if number is not None and (number < 0 or "." not in text or "e" in text.lower()):
            return Label(read_number(number))
        if path := path_of(text):
            try:
                return Label(place_of(path), text)
            except BadArgument as error:
                raise BadArgument(f"{brief(given)} has no place in the telling: {error}") from None
        raise BadArgument(  # the world's own labels could be spoilers
            f"{brief(given)} is not a number or a chapter; "
            "write one such as 1.10; Prologue; Book 2, Chapter 3"
        )

    def limit(self, given: object) -> Time:
        """The last place that a reader has reached who has finished this chapter."""
        number = Typed(given).number if isinstance(given, str) else read_number(given)
        if not self.labels:
            return self.label(given if number is None else number).place
        if isinstance(given, str):
            place, path = self.label(given).place, path_of(given)
        else:
            assert number is not None
            place, path = read_number(number), path_of(str(number))
            if place in self.labels:
                path = self._paths[place]
            elif number < 0 or (path and path not in self._paths.values() and len(path) > 1):
                path = None
            elif path:
                place = place_of(path)
        within = (
            at for at, own in self._paths.items() if path and (own or ())[: len(path)] == path
        )
        return max([place, *within])

    def in_words(self, place: Time) -> str:
        """Return "chapter 3" or "Prologue", for use in a sentence."""
        label = self.show(place)
        return label if label[0].isalpha() else f"chapter {label}"

    def show(self, place: Time) -> str:
        return self.labels.get(place) or str(place)
