"""Sorts a query's rows as its caller asks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ..common.values import sort_key
from ..errors import BadArgument, did_you_mean
from ..syntax.tree import Order, SortKey
from ..text import brief
from .table import Row

OrderBy = str | Iterable[str] | None

_KEY = re.compile(r"\s*(-)?\s*(\w+)(?:\s+(asc|desc))?\s*", re.IGNORECASE)


def amended(order: Order, order_by: OrderBy, limit: int | None) -> Order:
    """`order_by` names columns, each descending if it has `-` before it or `desc` after."""
    if limit is not None and (type(limit) is not int or limit < 0):
        raise BadArgument(f"limit is a whole number of rows, such as 10; got {brief(limit)}.")
    given = order_by.split(",") if isinstance(order_by, str) else order_by or ()
    keys = tuple(map(_key, given if isinstance(given, Iterable) else [given]))
    return Order(keys or order.keys, order.limit if limit is None else limit)


def _key(given: object) -> SortKey:
    if not isinstance(given, str) or not (found := _KEY.fullmatch(given)):
        raise BadArgument(f'Rows are ordered by columns, as in "N desc, Who"; got {brief(given)}.')
    return SortKey(found[2], bool(found[1]) or (found[3] or "").lower() == "desc")


def positions(order: Order, columns: Sequence[str]) -> list[int]:
    for name, _ in order.keys:
        if name not in columns:
            hint = did_you_mean(name, columns) or f"It has: {', '.join(columns) or 'none'}."
            raise BadArgument(f"The query has no column `{name}` to order by. {hint}")
    return [columns.index(name) for name, _ in order.keys]


def arranged(rows: list[Row], order: Order, columns: Sequence[str]) -> list[Row]:
    """Rows that tie stay as they were."""
    for key, position in reversed(list(zip(order.keys, positions(order, columns), strict=True))):
        rows.sort(key=lambda row: sort_key(row[position]), reverse=key.descending)
    return rows[: order.limit]
