"""Gives chapters their labels, and their places in the telling."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ....common.chronology.chapters import (
    OUTER_CHAPTERS,
    Label,
    Path,
    outer_number,
    path_of,
    place_of,
)
from ....common.times import Time, read_number
from .headings import UNCOUNTED, Name

_LAST_STEP = 999  # the highest number within a book or a part


class Headed(NamedTuple):
    """A chapter's heading. `part` counts the parts that have started; `part_name` is the last's."""

    heading: str
    name: Name
    part: int
    part_name: Name


def labels_of(chapters: Sequence[Headed], book: int | None) -> list[tuple[Label, str]]:
    """Return each chapter's label and title. A label names its part only if numbers start again."""
    names = _names(chapters)
    within, prefix = ((), "") if book is None else ((book,), f"Book {book}, ")
    if not (restarts := list(_restarts(chapters, names))):
        labels = _labelled(names, within, prefix)
    else:
        first, end = _without_outer(chapters, names)
        labels, number, word = [], 0, "part"
        for start, stop in pairwise([first, *restarts, end]):
            own = chapters[stop - 1].part_name
            number = max(number + 1, (own.number or 0) % (_LAST_STEP + 1))
            word = own.word if own.word and (book is None or own.word != "book") else word
            named = f"{prefix}{word.title()} {number}, "
            labels += _labelled(names[start:stop], (*within, number), named)
        # Two chapters stand for the parts, so that the rest are told before and after them all.
        parts = [Name("part", 1, ""), Name("part", number + 1, "")]
        outer = _labelled([*names[:first], *parts, *names[end:]], within, prefix)
        labels = [*outer[:first], *labels, *outer[first + len(parts) :]]
    return [(label, name.title) for label, name in zip(labels, names, strict=True)]


def _names(chapters: Sequence[Headed]) -> list[Name]:
    """A number may be part of a title: "7 Dials", or "Seven" among other titles."""
    names = [chapter.name for chapter in chapters]
    inner = [name for name in names if name.word not in UNCOUNTED]
    paths = [name.path for name in inner if name.number is not None]
    steps = sum(a < b and b[0] - a[0] <= 1 for a, b in pairwise(paths))
    counts_up = len(inner) == 1 or (bool(steps) and 2 * steps >= len(paths) - 1)
    has_chapters = any(name.word == "chapter" for name in names)

    def is_title(name: Name) -> bool:
        if name.word or name.number is None:
            return name.word == "letter" and has_chapters
        return not counts_up and (name.is_loose or 2 * len(paths) <= len(inner))

    return [Name("", None, each.heading) if is_title(each.name) else each.name for each in chapters]


def _restarts(chapters: Sequence[Headed], names: list[Name]) -> Iterator[int]:
    """Yield where each later run of numbers starts, under a part's heading or under none."""
    numbered = [n for n, name in enumerate(names) if name.number is not None]
    for (a, b), c in zip(pairwise(numbered), [*numbered[2:], None], strict=False):
        if names[b].path > names[a].path:
            continue
        if chapters[a].part != chapters[b].part:
            yield next(n for n in range(a, b + 1) if chapters[n].part == chapters[b].part)
        elif names[b].number == 1 != names[a].number and (c is None or names[c].path[0] <= 2):
            yield b


def _without_outer(chapters: Sequence[Headed], names: list[Name]) -> tuple[int, int]:
    """A prologue before the first part is the whole book's, and so is the only epilogue."""
    inner = [n for n, name in enumerate(names) if name.word not in OUTER_CHAPTERS]
    first = next(n for n, chapter in enumerate(chapters) if chapter.part or n == inner[0])
    closing = {name.word for name in names[inner[-1] + 1 :]}
    is_own = any(name.word in closing for name in names[: inner[-1]])
    return first, len(names) if is_own else inner[-1] + 1


def _rising(paths: dict[int, Path]) -> dict[int, Path]:
    """Keep the longest rising series, so that one mistyped number displaces no other."""
    best: list[list[int]] = []  # the series of each length that ends lowest
    for index, path in sorted(paths.items()):
        length = bisect_left(best, path, key=lambda series: paths[series[-1]])
        if length == len(best) or paths[best[length][-1]] > path:
            best[length : length + 1] = [[*(best[length - 1] if length else ()), index]]
    return {index: paths[index] for index in (best[-1] if best else ())}


def _paths(names: Sequence[Name], *, is_outermost: bool) -> dict[int, Path]:
    """If no chapter has a number, they are counted, without a prologue or an interlude."""
    inner = [n for n, name in enumerate(names) if name.word not in UNCOUNTED]
    own = {n: name.path for n, name in enumerate(names) if name.number is not None}
    paths = own or {n: (count,) for count, n in enumerate(inner, 1)}
    for n, name in enumerate(names):
        if name.word in OUTER_CHAPTERS:
            number = outer_number(name.word, is_first=is_outermost)
            if n < min(inner, default=n + 1) if number <= 0 else n > max(inner, default=-1):
                paths[n] = (number,)
    if is_outermost:
        return _rising(paths)
    # Nothing can be told before a book's step 0, so what comes first is told there.
    return {0: (0,)} | _rising({n: path for n, path in paths.items() if 0 < path[0] <= _LAST_STEP})


def _between(before: Path | None, after: Path | None, count: int, within: Path) -> list[Time]:
    """Place chapters that have no number: at whole numbers if there is room, or else evenly."""
    low = before[0] if before else after[0] - count - 1 if after else 0
    if low + count < (after[0] if after else _LAST_STEP if within else low + count + 1):
        return [place_of((*within, low + k)) for k in range(1, count + 1)]
    start = place_of((*within, *(before or ())))
    end = place_of((*within, *(after or (_LAST_STEP, 1))))
    steps = range(1, count + 1)
    return [read_number(round(start + (end - start) * k / (count + 1), 12)) for k in steps]


def _labelled(names: Sequence[Name], within: Path, prefix: str) -> list[Label]:
    """Label one run of numbers. `within` and `prefix` are those of its book or part."""
    paths = _paths(names, is_outermost=not within)
    places: list[Time] = []
    for is_placed, group in groupby(range(len(names)), lambda n: n in paths):
        run = list(group)
        if is_placed:
            places += [place_of((*within, *paths[n])) for n in run]
        else:
            places += _between(paths.get(run[0] - 1), paths.get(run[-1] + 1), len(run), within)
    labels, seen = [], Counter[str]()
    for n, (name, place) in enumerate(zip(names, places, strict=True)):
        text = _text(name, paths.get(n))
        if (said := path_of(prefix + text)) and said != (*within, *paths.get(n, (None,))):
            text = f"“{text}”"  # or it would be taken for the chapter that is told at its number
        seen[text] += 1
        labels.append(Label(place, prefix + text + f" ({seen[text]})" * (seen[text] > 1)))
    return labels


def _text(name: Name, path: Path | None) -> str:
    if name.number is not None:
        return f"{(name.word or 'chapter').title()} {name.number}{name.suffix}"
    if name.word:
        return name.word.title()
    return f"Chapter {path[0]}" if path and path[0] else name.title or "Untitled"
