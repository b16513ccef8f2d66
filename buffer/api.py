"""`World`: a thin front over each family of verbs."""

from __future__ import annotations

from typing import Unpack

from .analysis.continuity import Continuity
from .analysis.measures import Measures
from .claims.verbs import ClaimVerbs
from .report import Reporting
from .world.dump import Dumps
from .world.evidence import EvidenceVerbs
from .world.graphs import Graphs
from .world.perception import Perception
from .world.perspective import Perspective
from .world.reader import Reader
from .world.reads import Reads
from .world.resolver import Resolver
from .world.whatif import WhatIf


class World(
    WhatIf,
    Continuity,
    Measures,
    ClaimVerbs,
    EvidenceVerbs,
    Reporting,
    Perception,
    Resolver,
    Dumps,
    Graphs,
    Reads,
):
    """An append-only log of facts, and all that rules derive from it.

    Every read takes `frame`, `as_of`, `asserted_as_of` and `told_as_of`. One object may be shared
    between threads, and one file between processes.
    """

    def reader(self, **perspective: Unpack[Perspective]) -> Reader:
        """For a narrator or a player: reads only, never another frame, never a later time."""
        return Reader(self._reasoner, perspective)
