"""Where things are, and the ways between places."""

from __future__ import annotations

from itertools import chain, pairwise
from typing import Any, NamedTuple, Unpack

from ...common.results import show
from ...common.values import FALSE, TRUE, sort_key, to_python
from ...text import printable
from ...world.access import Readable, reading
from ...world.models import Fact, Ids
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import entity_argument


class Location(Ids):
    """The containers around a thing, nearest first. `facts` has the row of each step."""

    conflicting: list[Fact]

    @property
    def conflicted(self) -> bool:
        """Whether any step is in dispute. The rival rows are in `conflicting`."""
        return bool(self.conflicting)


class Contents(Ids):
    """The things in a container. It is `unresolved` if the story leaves them open."""

    unresolved: bool


class Obstacle(NamedTuple):
    node: str
    reason: Any


class Route(Ids):
    """Places from start to goal. If every way is blocked, this is the shortest, and `blocked`
    says where and why."""

    blocked: list[Obstacle]
    takes: int | float | None = None  # of the quickest route: the least story time that it needs

    @property
    def status(self) -> str:
        """Either "clear" or "blocked"."""
        return "blocked" if self.blocked else "clear"

    @property
    def reasons(self) -> list[Any]:
        """The reason for each obstacle in `blocked`."""
        return [obstacle.reason for obstacle in self.blocked]

    def __str__(self) -> str:
        reasons = (f"; blocked at {node}: {show(reason)}" for node, reason in self.blocked)
        return printable(" -> ".join(self) + "".join(reasons))


def read_location(view: View, entity: str) -> Location:
    location, passed = Location(), set()
    location.conflicting = []
    while step := view.call("next_container", entity):
        ((thing, entity, seq, disputed),) = step
        passed.add(thing)
        if disputed:
            location.conflicting += view.facts(view.call("conflicting", thing, "in"))
        if entity in passed:
            break
        location.append(entity)
        location.facts.append(view.fact(seq))
    return location


def read_contents(view: View, container: str, *, recursive: bool) -> Contents:
    found = sorted(view.call("content", container, TRUE if recursive else FALSE))
    contents = Contents([thing for thing, _ in found], [view.fact(seq) for _, seq in found])
    contents.unresolved = bool(view.call("sealed", container))
    return contents


def with_passages(view: View, places: tuple[str, ...]) -> Ids:
    steps = (min(s for to, s in view.call("way_out", a) if to == b) for a, b in pairwise(places))
    return Ids(places, map(view.fact, steps))


def read_path(view: View, start: str, goal: str) -> Ids | None:
    route = view.one("path", start, goal)
    return None if route is None else with_passages(view, route.parts)


def read_route(view: View, start: str, goal: str, *, quickest: bool = False) -> Route | None:
    taken = next(iter(view.call_hooked("route", start, goal)), None)
    if taken is None:
        return None
    if quickest:
        found = (view.call_hooked("quickest_route", start, goal, flag) for flag in (TRUE, FALSE))
        taken, takes = next(chain.from_iterable(found))
    places = with_passages(view, taken.parts)
    route = Route(places, places.facts)
    if quickest:
        route.takes = to_python(takes)
    obstacles = sorted(
        view.call_hooked("obstacle", taken), key=lambda o: (places.index(o[0]), sort_key(o[1]))
    )
    route.blocked = [Obstacle(node, to_python(reason)) for node, reason in obstacles]
    return route


def locate(world: Readable, entity: str, **perspective: Unpack[Perspective]) -> Location:
    """The containers that hold a thing, nearest first."""
    with reading(world, perspective) as view:
        return read_location(view, entity_argument(entity))


def contents(
    world: Readable, container: str, recursive: bool = False, **perspective: Unpack[Perspective]
) -> Contents:
    """What a container holds, sorted; with `recursive`, at any depth."""
    with reading(world, perspective) as view:
        return read_contents(view, entity_argument(container), recursive=recursive)


def path(world: Readable, a: str, b: str, **perspective: Unpack[Perspective]) -> Ids | None:
    """The shortest route over visible passages, with both its ends, or None."""
    with reading(world, perspective) as view:
        return read_path(view, entity_argument(a), entity_argument(b))


def route(
    world: Readable, a: str, b: str, *, quickest: bool = False, **perspective: Unpack[Perspective]
) -> Route | None:
    """As `path`, but round the places for which your `blocked` rules hold. Check `.blocked`.

    With `quickest`, it goes by what each passage `takes`, and not by their number.
    """
    with reading(world, perspective) as view:
        return read_route(view, entity_argument(a), entity_argument(b), quickest=quickest)
