"""Warns when a world is given a second play or novel."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ...log.record import ATTRIBUTE, ENTITY, VALUE
from .origins import Origins
from .packs import PACKS
from .updating import Edition

_WHOLE_WORKS = (*PACKS, ".entities", ".quotes")
_MOST_NAMED = 5


def mixed_works(editions: Sequence[Edition], origins: Origins) -> Iterator[str]:
    """BookNLP's two tables have one stem, and are one work."""
    new = [each.origin for each in editions if each.added]
    works = [name for name in origins.held if name.lower().endswith(_WHOLE_WORKS)]
    earlier = [name for name in works if name not in new and origins.held[name]]
    for name in (name for name in new if name in works):
        stem = os.path.splitext(name)[0]
        if others := [other for other in earlier if os.path.splitext(other)[0] != stem]:
            shared = sorted(_cast(origins, [name]) & _cast(origins, others))
            more = f" and {len(shared) - _MOST_NAMED} more" if shared[_MOST_NAMED:] else ""
            merged = f", and {', '.join(shared[:_MOST_NAMED])}{more} of each are now one person"
            yield (
                f"{name} shares this world with {others[0]}: their times overlap"
                f"{merged if shared else ''}. To keep works apart, use `fabulog corpus`"
            )
        earlier.append(name)


def _cast(origins: Origins, names: Sequence[str]) -> set[str]:
    rows = origins.rows({seq for name in names for seq in origins.held[name]})
    return {r[ENTITY] for r in rows if r[ATTRIBUTE] == "kind" and r[VALUE] in ("person", "group")}
