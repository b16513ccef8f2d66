"""Where things are, and the ways between places."""

from __future__ import annotations

from itertools import pairwise
from typing import Unpack

from ..values import FALSE, TRUE
from .base import Base, entity_argument
from .models import Fact, Ids
from .perspective import Perspective
from .reasoner import View


class Location(Ids):
    """Containers, nearest first. `facts` has the row of each step."""

    conflicting: list[Fact]

    @property
    def conflicted(self) -> bool:
        return bool(self.conflicting)


class Contents(Ids):
    """`unresolved` if what the container holds has been left open by a thunk."""

    unresolved: bool


def read_location(view: View, entity: str) -> Location:
    steps = {thing: step for thing, *step in view.call("chain", entity)}
    location = Location()
    location.conflicting = []
    thing = view.one("rep", entity)
    while thing in steps:
        container, seq, disputed = steps.pop(thing)
        if disputed:
            location.conflicting += view.facts(view.call("conflicting", thing, "in"))
        # A container whose own step has been taken already is a repeat.
        if container not in steps and view.call("placed", container):
            break
        location.append(container)
        location.facts.append(view.fact(seq))
        thing = container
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


class SpaceReads(Base):
    def locate(self, entity: str, **perspective: Unpack[Perspective]) -> Location:
        """The containers that hold a thing, nearest first."""
        with self._lock:
            return read_location(self._view(perspective), entity_argument(entity))

    def contents(
        self, container: str, recursive: bool = False, **perspective: Unpack[Perspective]
    ) -> Contents:
        """What a container holds, sorted; with `recursive`, at any depth."""
        with self._lock:
            view = self._view(perspective)
            return read_contents(view, entity_argument(container), recursive=recursive)

    def path(self, a: str, b: str, **perspective: Unpack[Perspective]) -> Ids | None:
        """The shortest route over visible passages, with both its ends, or None."""
        with self._lock:
            return read_path(self._view(perspective), entity_argument(a), entity_argument(b))
