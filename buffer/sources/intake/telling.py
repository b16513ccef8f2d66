"""The types of cells that give a chapter, a point of view or a thing's name."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from ...common.times import Time

_DOTTED = re.compile(r"(\d+)\.(\d+)")


class Chapter(NamedTuple):
    """A label such as `1.10` or `Prologue`, or a number. The world gives it its place."""

    told: str | Time


class PointOfView(str):
    """A frame, or the name of whoever narrates."""

    __slots__ = ()


def are_decimals(cells: Iterable[object], *, headed_chapter: bool) -> bool:
    """Whether 1.5 is halfway to chapter 2, rather than the fifth scene of chapter 1."""
    texts = set(map(str, cells))
    fractions = {found[2] for text in texts if (found := _DOTTED.fullmatch(text))}
    longer, is_ragged = {f for f in fractions if f[1:]}, len(set(map(len, fractions))) > 1
    if is_ragged and any(fraction.startswith("0") for fraction in longer):
        return True
    if any(re.fullmatch(r"\d+(\.\d+){2,}", text) for text in texts):
        return False
    if any(fraction.endswith("0") and int(fraction) % 25 for fraction in longer):
        return False
    if not headed_chapter:
        return True
    are_quarters = all(int(fraction) % 25 == 0 for fraction in longer)
    return are_quarters and bool(longer or any(map(str.isdigit, texts)))


def lost_zero(cells: Iterable[object]) -> float | None:
    """A spreadsheet keeps 1.10 as the number 1.1, which shows only if it follows 1.9."""
    for before, cell in itertools.pairwise(cells):
        if type(cell) is type(before) is float and f"{before}" == f"{int(cell)}.9" != f"{cell}":
            return cell if f"{cell}".endswith(".1") else None
    return None


SCENE = "scene"  # a field of an item: the scene that it belongs to, which keeps its place in a day


class Named(str):
    """A name that is known to be a thing's. `space` is the namespace that suits it, if any."""

    space: str

    def __new__(cls, name: str, space: str = "") -> Self:
        named = super().__new__(cls, name)
        named.space = space
        return named
