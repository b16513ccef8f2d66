"""Makes one header of merged cells, or of two rows: groups above, and their columns below."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ...intake.kin import is_kin_word
from .roles import PERSONAL, property_of, scene_role, word_of

Spans: TypeAlias = Sequence[range]  # the positions that each merged cell of a row covers
_LISTS = ("characters", "witnesses", "items")


def spread(header: Sequence[Any], spans: Spans) -> list[Any]:
    """Return the header with each merged cell repeated over its columns."""
    covered = {at: header[span.start] for span in spans for at in span}
    width = max([len(header), *(span.stop for span in spans)])
    return [covered.get(at, cell) for at, cell in enumerate(_padded(header, width))]


def _padded(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells, *[None] * (width - len(cells))]


def _is_known(header: Any) -> bool:
    return bool(scene_role(header, {})) or word_of(header) in PERSONAL


def stacked(
    upper: Sequence[Any], lower: Sequence[Any], spans: Spans, *, is_header: bool
) -> list[Any] | None:
    """Return the one header that two rows make, or None if the lower row is not part of it.

    `is_header` says that the lower row could head the table alone.
    """
    width = max(len(upper), len(lower))
    upper, lower = _padded(upper, width), _padded(lower, width)
    is_title = not any(upper[1:])
    if is_title or not all(isinstance(cell, str | None) for cell in (*upper, *lower)):
        return None
    groups = list(upper)
    for at in range(1, width):  # CSV keeps a merged cell only in its first column
        if upper[at] is None and lower[at] and lower[at - 1]:
            is_covered = not spans or any(at in span for span in spans)
            groups[at] = groups[at - 1] if is_covered else None
    pairs = [(g, None if own == g else own) for g, own in zip(groups, lower, strict=True)]
    sizes = Counter(group for group, own in pairs if group and own)
    if not is_header:
        # A row of data fills the first column, or one whose header needs nothing below it.
        first = next(pair for pair in pairs if pair[0])
        is_data = bool(first[1]) and sizes[first[0]] == 1
        is_data |= any(n == 1 and _is_known(group) for group, n in sizes.items())
        if is_data or all(own for group, own in pairs if group):
            return None
    if not any(size > 1 for size in sizes.values()):
        return None
    uses = Counter(own for _, own in pairs)
    return [
        _joined(group, own, is_shared=uses[own] > 1) if own and sizes[group] > 1 else own or group
        for group, own in pairs
    ]


def _joined(group: str, own: str, *, is_shared: bool) -> str:
    """Eyes under Looks is Eyes, but Colour under Hair is Hair Colour."""
    if word_of(group) in ("name", "fullname") and word_of(own) not in ("nickname", "alias"):
        return f"{group} ({own})"
    if scene_role(group, {}) in _LISTS:
        return own if _is_known(own) or word_of(own) == "name" else f"{group} ({own})"
    is_kin = is_kin_word(property_of(group))
    if is_kin and is_kin_word(property_of(own)):
        return own
    if is_kin or is_shared or word_of(group) in PERSONAL:
        return group if word_of(own) in ("name", "date") else f"{group} {own}"
    return own


def with_numbers(header: Sequence[Any], width: int, chosen: Mapping[str, str]) -> list[Any]:
    """Return the header over `width` columns. `--column "column 4=ROLE"` heads a blank one."""
    return [
        f"column {n}" if cell is None and f"column{n}" in chosen else cell
        for n, cell in enumerate(_padded(header, width), 1)
    ]
