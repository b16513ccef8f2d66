"""Results that hold over stretches of a timeline, read one time after another."""

from __future__ import annotations

from collections import UserList, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import WrapSerializer

T = TypeVar("T")
MaybeLazy = Annotated[list[T], WrapSerializer(lambda items, serialize: serialize(list(items)))]

MOST_LISTED_AT_ONCE = 200_000


def changes(
    stretches: Iterable[tuple[T, int, int]], places: Iterable[int]
) -> Iterator[tuple[int, Collection[T]]]:
    """What holds at each of some ascending places, which include every start and stop."""
    starting, stopping = defaultdict(list), defaultdict(list)
    for item, start, stop in stretches:
        starting[start].append(item)
        stopping[stop].append(item)
    holding: set[T] = set()
    for place in places:
        holding.difference_update(stopping.get(place, ()))
        holding.update(starting.get(place, ()))
        yield place, holding


class Lazy(UserList[T]):
    """A list that is made when it is first read."""

    def __init__(self, items: Callable[[], Iterable[T]] | Iterable[T]) -> None:
        self._items = items

    @cached_property
    def data(self) -> list[T]:  # type: ignore[override]
        return list(self._items() if callable(self._items) else self._items)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.data,)

    def __copy__(self) -> list[T]:  # type: ignore[override]
        return list(self.data)


def gathered(items: Callable[[], Iterable[T]], size: int) -> list[T] | Lazy[T]:
    """Return the items as a list, which is lazy if all such lists together (`size`) are large."""
    return list(items()) if size <= MOST_LISTED_AT_ONCE else Lazy(items)
