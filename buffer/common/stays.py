"""A stretch of story time that a thing spends in one place."""

from __future__ import annotations

from typing import NamedTuple

from .times import Time


class Stay(NamedTuple):
    """A thing is in a container from `start` until just before `end`."""

    thing: str
    container: str  # empty if its whereabouts are unknown
    start: Time
    end: Time
    rivals: tuple[str, ...] = ()  # where other rows put it, if that is disputed
