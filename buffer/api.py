"""`World`: a thin front over each family of verbs."""

from __future__ import annotations

from .world.core import Core
from .world.reads import Reads
from .world.writes import Writes


class World(Core, Writes, Reads):
    """An append-only log of facts, and all that rules derive from it.

    Every read takes `frame`, `as_of`, `asserted_as_of` and `told_as_of`. One object may be shared
    between threads, and one file between processes.
    """
