"""Looks for rows that a failing goal would match, but for one value that is spelt differently."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...common.values import Value, spell
from .walk import Atom, Walker

_LEAST_LIKENESS = 75
_MOST_SIMILAR = 2


def _name(value: Value) -> str:
    """Ids are compared by their last part, which a shared namespace would drown."""
    return spell(value).rpartition(":")[2].casefold()[:200]


def _likeness(wanted: Value, found: Value) -> float:
    from rapidfuzz import fuzz
    from rapidfuzz.distance import OSA

    ours, theirs = _name(wanted), _name(found)
    if ours == theirs:
        return 100
    # Numbered names, such as n17 and n18, are alike by design.
    if ours.rstrip("0123456789.-") == theirs.rstrip("0123456789.-") or type(wanted) is not str:
        return 0
    shorter, longer = sorted((ours, theirs), key=len)
    slip = len(shorter) > 2 and (OSA.distance(ours, theirs) == 1 or shorter in longer.split("_"))
    return max(fuzz.ratio(ours, theirs), _LEAST_LIKENESS * slip)


def spelt_like(wanted: Value, others: Iterable[Value]) -> list[Value]:
    """The likeliest first."""
    scores = {found: _likeness(wanted, found) for found in others}
    alike = (found for found, score in scores.items() if score >= _LEAST_LIKENESS)
    return sorted(alike, key=lambda found: -scores[found])


def similar(walker: Walker, pattern: Atom) -> Iterator[tuple[int, Atom]]:
    """Each such row, after the number of the column that differs."""
    skip = len(walker.predicate(pattern.name).axes)
    for position in pattern.bound[skip:]:
        rows: dict[Value, tuple[Value, ...]] = {}
        for row in walker.matches(pattern.with_value(position, None)):
            rows.setdefault(row[position], row)
        for found in spelt_like(pattern.row[position], rows)[:_MOST_SIMILAR]:
            yield position - skip, Atom(pattern.name, rows[found])
