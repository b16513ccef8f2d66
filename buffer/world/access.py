"""How a verb reaches a world: `with reading(world) as view` and `with writing(world) as write`.

A verb is a plain function whose first parameter is a Readable (a World or a Reader) or a Writable
(a World). Only this module and those two classes touch their private parts.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol, Self, TypeAlias, TypeVar

from ..common.chronology import Period
from ..common.times import Time, When
from ..errors import BadArgument
from .gate import Gate, Write
from .items import ItemReader
from .models import Receipt
from .opening import branched
from .perspective import OPEN, TIME_AXES, Confinement, one_name_each
from .reasoner import Reasoner, View
from .watching import Watchers

Model: TypeAlias = Callable[[str, dict[str, Any]], Mapping[str, Any]]
_DEFAULT: Mapping[str, Any] = {}


class Readable(Protocol):
    _reasoner: Reasoner

    def _view(self, perspective: Mapping[str, Any]) -> View: ...

    def _model(self) -> Model | None: ...


class Writable(Readable, Protocol):
    _gate: Gate
    model: Model | None
    receipt: Receipt | None

    @property
    def _watchers(self) -> Watchers: ...

    @property
    def head(self) -> int: ...

    @property
    def cursor(self) -> Time: ...

    def close(self) -> None: ...

    def _fork(self) -> Self: ...

    def _over(self, reasoner: Reasoner) -> Self: ...

    def __enter__(self) -> Self: ...

    def __exit__(self, *error: object) -> None: ...


W = TypeVar("W", bound=Writable)


class reading:
    """Holds the world's lock, and gives a view of its latest rows from a perspective."""

    __slots__ = ("_perspective", "_world")

    def __init__(self, world: Readable, perspective: Mapping[str, Any] = _DEFAULT) -> None:
        self._world = world
        self._perspective = perspective

    def __enter__(self) -> View:
        lock = self._world._reasoner.lock
        lock.acquire()
        try:
            return self._world._view(self._perspective)
        except BaseException:
            lock.release()
            raise

    def __exit__(self, *_: object) -> None:
        self._world._reasoner.lock.release()


class _Limited:
    def __init__(self, world: Readable, confinement: Confinement) -> None:
        self._world, self._reasoner, self._confinement = world, world._reasoner, confinement

    def _view(self, perspective: Mapping[str, Any]) -> View:
        return self._reasoner.view(perspective, None, self._confinement)

    def _model(self) -> Model | None:
        return self._world._model()


def limited(
    world: Readable, perspective: Mapping[str, Any], axes: Iterable[str] = TIME_AXES
) -> Readable:
    """The world without spoilers: its reads mention nothing beyond the limits in `perspective`.

    A read's keywords decide what holds. This also keeps later things out of what ranges over the
    whole story, such as the cast, the minds and the near misses. A reader is limited already.
    """
    given = one_name_each(perspective)
    if not (names := [name for name in axes if given.get(name) is not None]):
        return world
    with reading(world, perspective) as view:
        limits = {name: getattr(view.axes, name) for name in names}
        is_confined = view.confinement is not OPEN
    return world if is_confined else _Limited(world, Confinement(lenient=True, **limits))


def writing(world: Writable) -> AbstractContextManager[Write]:
    """One transaction, which is kept only if the block ends well and the gate agrees."""
    return world._gate.writing()


def locked(world: Readable) -> AbstractContextManager[Any]:
    """For work that needs several views of one state of the world."""
    return world._reasoner.lock


def view_of(world: Readable, perspective: Mapping[str, Any] = _DEFAULT) -> View:
    """Another view, inside a block that holds the lock already."""
    return world._view(perspective)


def reasoner_of(world: Readable) -> Reasoner:
    return world._reasoner


def model_of(world: Readable) -> Model | None:
    return world._model()


def watchers_of(world: Writable) -> Watchers:
    return world._watchers


def fork(world: W) -> W:
    """The world as it stands, with the same rules. What is written to it is never kept."""
    return world._fork()


def branch_of(world: W, path: str | os.PathLike[str] | None, point: Time) -> W:
    return world._over(branched(world._reasoner, path, point))


@contextmanager
def changing_rules(world: Writable) -> Iterator[None]:
    # Saved rules are committed before their functions are in force, so watchers must wait.
    with world._watchers.held():
        yield
    world._watchers.report()


def item_reader(world: Writable, **defaults: Any) -> ItemReader:
    reasoner = world._reasoner
    return ItemReader(reasoner.settings["world_id"], reasoner.chronology, defaults)


def period_argument(world: Readable, name: str, given: When | Period | None) -> Period | None:
    try:
        return None if given is None else world._reasoner.chronology.period(given)
    except BadArgument as error:
        raise BadArgument(f"{name}: {error}.") from None


def time_argument(world: Readable, name: str, given: When | None) -> Time | None:
    period = period_argument(world, name, given)
    return None if period is None else period.start
