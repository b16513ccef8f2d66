"""Cuts a paragraph into speech and narration."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .dashes import DashDialogue

_ELIDED = r"(?!(?:[Tt]is|[Tt]was|em|[Tt]would|til|cause|\d\ds?)\b)"
_SINGLE_OPENING = re.compile(rf"(?<![\w.,!?])['‘`](?=[\w.…—\"“]){_ELIDED}")
_SINGLE_CLOSING = re.compile(r"(?<=[.,!?;:…—\"”-])['’](?!\w)")
_SINGLE_AFTER_WORD = re.compile(r"(?<=\w)['’](?!\w)")
_DOUBLE = re.compile(r'["“”«»„]')


class Stretch(NamedTuple):
    """Narration, or the words between two marks. A quotation that `runs_on` is never closed."""

    text: str
    is_quoted: bool
    runs_on: bool = False


def uses_single_marks(texts: Sequence[str]) -> bool:
    """British style. Speech within speech takes the other marks, so the outer ones are counted."""
    votes = 0
    for text in texts:
        single, double = _SINGLE_OPENING.search(text), _DOUBLE.search(text)
        if (
            single
            and _SINGLE_CLOSING.search(text)
            and not (double and double.end() <= single.start())
        ):
            votes += 1
        elif double:
            votes -= 1
    return votes > 0


def _single(text: str) -> Iterator[tuple[int, int]]:
    at = 0
    while opening := _SINGLE_OPENING.search(text, at):
        closing = _SINGLE_CLOSING.search(text, opening.end())
        # A mark after a bare word is an apostrophe, unless the quotation has no better end.
        limit = _SINGLE_OPENING.search(text, opening.end())
        if not closing or (limit and limit.start() < closing.start()):
            end = limit.start() if limit else len(text)
            closing = _SINGLE_AFTER_WORD.search(text, opening.end(), end) or closing
        at = closing.end() if closing else len(text) + 1
        yield opening.start(), at - 1


def _double(text: str) -> Iterator[tuple[int, int]]:
    start = None
    for mark in _DOUBLE.finditer(text):
        at = mark.start()
        opens = mark[0] in "“«„" or not text[at - 1 : at].strip(" ([—-:") or at == 0
        if start is None:
            start = at if opens or (mark[0] == '"' and text[at + 1 : at + 2].isalpha()) else None
        elif not (opens and text[at - 1] == " " and text[at + 1 : at + 2].isalpha()):
            yield start, at
            start = None
    if start is not None:
        yield start, len(text)


def stretches(text: str, *, single: bool) -> list[Stretch]:
    found, at = [], 0
    for start, end in _single(text) if single else _double(text):
        found += [
            Stretch(text[at:start], False),
            Stretch(text[start + 1 : end], True, end >= len(text)),
        ]
        at = end + 1
    found.append(Stretch(text[at:], False))
    return [each._replace(text=each.text.strip()) for each in found if each.text.strip()]


def cut_up(texts: Sequence[str], speech_verbs: Collection[str]) -> Iterator[tuple[int, Stretch]]:
    """Yield the stretches of a whole text, each with the number of its paragraph."""
    single, dashes = uses_single_marks(texts), DashDialogue(texts, speech_verbs)
    for number, text in enumerate(texts):
        if dashes.opens(text):
            parts = ((words.strip(), is_spoken) for words, is_spoken in dashes.parts(text))
            yield from ((number, Stretch(*part)) for part in parts if part[0])
        else:
            yield from ((number, each) for each in stretches(text, single=single))


def closed(words: str, mark: str | None) -> str:
    """End part of a speech with a mark, in place of the comma that led to its tag."""
    return re.sub(r",(?=['’\"”]?$)|(?<=\w)$", mark, words) if mark else words
