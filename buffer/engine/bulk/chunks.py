"""How a goal reads its rows, and the chunks in which it hands its solutions on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from .. import core
from . import tuning
from .bindings import Bindings, Body
from .blocks import Block, Shape


def layout(
    args: Sequence[core.Arg], bindings: Bindings, needed: Iterable[str]
) -> tuple[Shape, tuple[str, ...]]:
    """How a goal reads its rows, and the variables that it gives."""
    return _layout(tuple(args), tuple(bindings.columns), frozenset(needed))


@lru_cache(maxsize=4096)
def _layout(
    args: tuple[core.Arg, ...], bound: tuple[str, ...], needed: frozenset[str]
) -> tuple[Shape, tuple[str, ...]]:
    known, equal = [], []
    new: dict[str, int] = {}
    for position, arg in enumerate(args):
        if not isinstance(arg, str) or arg in bound:
            known.append(position)
        elif new.setdefault(arg, position) != position:
            equal.append((new[arg], position))
    wanted = {name: position for name, position in new.items() if name in needed}
    return Shape(tuple(known), tuple(wanted.values()), tuple(equal)), tuple(wanted)


def scanned(
    block: Block, shape: Shape, wanted: Sequence[str], bindings: Bindings, bits: int
) -> Iterator[Bindings]:
    """A body's first goal, whose rows are the solutions as they stand."""
    columns, size = block.columns, block.size
    if len(wanted) < len(columns):
        index = block.index(shape, bits)
        columns, size = index.wanted, index.size
    for low in range(0, size, tuning.CHUNK):
        high = min(low + tuning.CHUNK, size)
        chunk = columns if high - low == size else [column[low:high] for column in columns]
        yield Bindings(dict(zip(wanted, chunk, strict=True)), high - low, bindings.fixed)


def thinned(found: Bindings, body: Body, position: int) -> Bindings:
    """Without repeats, unless they are too few to repay the sorting."""
    if found.sweep:
        return found.distinct() if found.size > 1 else found
    if found.size <= tuning.CHUNK // 256:
        return found
    if body.unchecked[position]:
        body.unchecked[position] -= 1
        return found
    fewer = found.distinct()
    body.unchecked[position] = 7 if 4 * fewer.size > 3 * found.size else 0
    return fewer


def gathered(parts: Iterable[Bindings]) -> Iterator[Bindings]:
    """Short runs of solutions joined, so that later goals run once. None may be swept."""
    held: list[Bindings] = []
    for part in chain(parts, [None]):
        held += [part] if part and part.size else []
        size = sum(short.size for short in held)
        if held and (part is None or 4 * size >= tuning.CHUNK):
            first, rest = held[0], held[1:]
            names = first.columns if rest else ()
            columns = {name: np.concatenate([one.columns[name] for one in held]) for name in names}
            held = []
            yield Bindings(columns, size, first.fixed) if rest else first
