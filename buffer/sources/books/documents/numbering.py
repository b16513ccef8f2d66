"""Gives chapters their labels, and their places in the telling."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from ....common.chronology.chapters import OUTER_CHAPTERS, Label, Path, outer_number, place_of
from ....common.times import read_number
from .headings import Name

_MOST_STEPS = 1000  # within a part


def counts_up(names: Sequence[Name]) -> bool:
    """Whether bare numbers are the chapters' own, unlike those of "3 May" and "9 June"."""
    numbers = [name.number for name in names if name.number is not None]
    if len(numbers) < 2:
        return len(names) == 1 or numbers == [1]
    return 2 * sum(b == a + 1 or b == 1 for a, b in pairwise(numbers)) >= len(numbers) - 1


def _rising(numbers: dict[int, int]) -> dict[int, int]:
    """Keep the longest rising series, so that one mistyped number displaces no other."""
    best: list[list[int]] = []  # the series of each length that ends lowest
    for index, number in numbers.items():
        length = bisect_left(best, number, key=lambda series: numbers[series[-1]])
        if length == len(best) or numbers[best[length][-1]] > number:
            best[length : length + 1] = [[*(best[length - 1] if length else ()), index]]
    return {index: numbers[index] for index in (best[-1] if best else ())}


def _numbers(names: Sequence[Name], *, is_outermost: bool) -> dict[int, int]:
    inner = [n for n, name in enumerate(names) if name.word not in (*OUTER_CHAPTERS, "interlude")]
    numbers = {n: name.number for n, name in enumerate(names) if name.number is not None}
    words = Counter(names[n].word for n in numbers)
    if len(words) > 1 and (first := names[min(numbers)].word) == "letter":
        numbers = {n: number for n, number in numbers.items() if names[n].word != first}
    numbers = _rising(numbers or {n: count for count, n in enumerate(inner, 1)})
    for n, name in enumerate(names):
        if name.word in OUTER_CHAPTERS:
            number = outer_number(name.word, is_first=is_outermost)
            if n < min(inner, default=n + 1) if number <= 0 else n > max(inner, default=-1):
                numbers[n] = number
    return _rising(dict(sorted(numbers.items())))


def labels_of(names: Sequence[Name], within: Path = (), prefix: str = "") -> list[Label]:
    """Label a run of chapters. `within` and `prefix` are those of their book or part.

    A chapter is told at its author's number. If none has a number they are counted, without a
    prologue. Among numbered chapters, one with no number is told between its neighbours.
    """
    numbers = _numbers(names, is_outermost=not within)
    places = {n: place_of((*within, number)) for n, number in numbers.items()}
    for is_placed, group in groupby(range(len(names)), lambda n: n in numbers):
        if is_placed:
            continue
        run = list(group)
        before, after = numbers.get(run[0] - 1), numbers.get(run[-1] + 1)
        if after is not None and before is None:
            before = after - len(run) - 1 if not within or after > len(run) else None
        limit = after if after is not None else _MOST_STEPS if within else math.inf
        if before is not None and limit - before > len(run):
            places |= {n: place_of((*within, before + k)) for k, n in enumerate(run, 1)}
            continue
        high = place_of((*within, after)) if after is not None else None
        low = places.get(run[0] - 1, place_of(within) if within else 0)
        if high is None or high == low:  # no room is left beside a part's prologue or epilogue
            low, high = (low, low + 1e-7) if high is None else (low - 1e-7, high)
        for k, n in enumerate(run, 1):
            places[n] = read_number(round(low + (high - low) * k / (len(run) + 1), 12))
    labels, seen = [], Counter[str]()
    for n, name in enumerate(names):
        text = _label(name, numbers.get(n))
        seen[text] += 1
        labels.append(Label(places[n], prefix + text + f" ({seen[text]})" * (seen[text] > 1)))
    return labels


def _label(name: Name, counted: int | None) -> str:
    if name.number is not None:
        return f"{(name.word or 'chapter').title()} {name.number}"
    return name.word.title() or name.title or (f"Chapter {counted}" if counted else "Opening")
