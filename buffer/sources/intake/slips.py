"""Notices a property that is one slip of the pen from a known one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from ...world import standard

_SHORTEST = 5


def slips(used: Collection[str], in_world: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each doubtful attribute, and what it may be meant for."""
    from rapidfuzz.distance import OSA

    meaningful = {row[0] for name in ("built_in", "role_hint") for row in standard.table(name)}
    meaningful |= standard.other_spellings().keys()
    established = meaningful | set(in_world)
    for name in sorted(set(used) - established):
        bare = re.sub(r"[\W_]+", "_", name).strip("_")
        near = (
            known
            for known in sorted(meaningful)
            if len(known) >= _SHORTEST and known[0] == name[:1] and OSA.distance(known, name) == 1
        )
        meant = bare if bare != name and (bare in established or bare in used) else next(near, "")
        if meant:
            yield name, meant
