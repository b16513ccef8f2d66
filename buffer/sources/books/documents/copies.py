"""Finds the files that hold another draft of the same text."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from .order import natural, place_in, stem_of, words_in

_RUN = 6  # words in a row, which two texts seldom share by chance
_SHARED = 0.3  # of the shorter text's runs; a revision keeps more, and a refrain is less
_SUPERSEDED = frozenset(
    {"old", "older", "copy", "backup", "bak", "previous", "original", "orig", "conflicted"}
)


def _runs(text: str) -> set[int]:
    words = re.findall(r"\w+", text.casefold())
    return set(map(hash, zip(*(words[n:] for n in range(_RUN)), strict=False)))


def _numbers(path: Path) -> list[tuple[int, ...]]:
    places = (place_in(stem_of(Path(part))) for part in path.parts)
    return [place.path for place in places if place]


def _are_other_chapters(one: Path, other: Path) -> bool:
    mine, theirs = _numbers(one), _numbers(other)
    return len(mine) == len(theirs) and mine != theirs


def _recency(path: Path) -> tuple[object, ...]:
    """Copying a file changes its date, so what its name says comes first."""
    marks = sum(word in _SUPERSEDED for word in words_in(str(path).lower()))
    versions = re.findall(r"(?<![a-z])(?:v|version|draft|rev)[ _.-]?(\d{1,9})", str(path).lower())
    return -marks, list(map(int, versions)), os.stat(path).st_mtime, natural(str(path))


def _unmarked(path: Path) -> Path:
    words = [word for word in words_in(path.stem.lower()) if word not in _SUPERSEDED]
    return path.parent / " ".join(words)


def copies_among(texts: Mapping[Path, str]) -> dict[Path, Path]:
    """Return each file that need not be read, with one that is read in its stead."""
    runs = {path: _runs(text) for path, text in texts.items()}
    holders = defaultdict(list)
    for path, own in runs.items():
        for run in own:
            holders[run].append(path)
    alike = {}
    for path, own in runs.items():
        shared = Counter(other for run in own for other in holders[run] if other != path)
        alike[path] = [
            other
            for other, count in shared.items()
            if count >= _SHARED * min(len(own), len(runs[other]))
            and not _are_other_chapters(path, other)
        ]
    copies: dict[Path, Path] = {}
    for whole in sorted(runs, key=lambda path: -len(runs[path])):
        size = len(runs[whole])
        parts = [p for p in alike[whole] if p not in copies and len(runs[p]) < 0.8 * size]
        # A book is kept in chapters if they make up most of it. Otherwise they are extracts.
        if parts[1:] and 2 * len(set[int]().union(*(runs[part] for part in parts))) >= size:
            copies[whole] = min(parts, key=lambda part: natural(str(part)))
        elif whole not in copies and not _numbers(Path(whole.name)):
            copies |= {p: whole for p in parts if _recency(p)[:2] <= _recency(whole)[:2]}
    names = {path: _unmarked(path) for path in runs}
    kept: list[Path] = []
    for path in sorted(runs.keys() - copies.keys(), key=_recency, reverse=True):
        newer = (other for other in kept if other in alike[path] or names[other] == names[path])
        if found := next(newer, None):
            copies[path] = found
        else:
            kept.append(path)
    return copies
