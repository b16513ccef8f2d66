"""`World`: a thin front over each family of verbs."""

from __future__ import annotations

from typing import Any, Unpack

from .analysis.continuity import Continuity
from .analysis.measures import Measures
from .claims.verbs import ClaimVerbs
from .council.convening import CouncilVerbs
from .council.grading import Grading
from .council.recall import Recall
from .errors import BadArgument
from .instruments.verbs import Instruments
from .prose import ProseVerbs
from .prose.reader import Reader
from .prose.results import Audit
from .report import Reporting
from .text import brief
from .times import When
from .world.dump import Dumps
from .world.evidence import EvidenceVerbs
from .world.graphs import Graphs
from .world.models import Receipt
from .world.perception import Perception
from .world.perspective import Limits
from .world.reads import Reads
from .world.resolver import Resolver
from .world.whatif import WhatIf


class World(
    Instruments,
    WhatIf,
    CouncilVerbs,
    ProseVerbs,
    Continuity,
    Measures,
    ClaimVerbs,
    Grading,
    Recall,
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

    def _ingest_table(self, *given: Any, **options: Any) -> Receipt:
        from .formats.dataframes import ingest_table

        return ingest_table(self, *given, **options)

    def reader(
        self, frame: str | None = None, as_of: When | None = None, **limits: Unpack[Limits]
    ) -> Reader:
        """For a narrator or a player: reads only, never another frame, never a later time."""
        return Reader(self, {"frame": frame, "as_of": as_of, **limits})

    def audit(self, prose: str, reader: Reader) -> Audit:
        """The facts in a narrator's prose that the reader's frame does not license."""
        if not isinstance(reader, Reader):
            raise BadArgument(f"An audit needs a world.reader(frame=…); got {brief(reader)}.")
        return reader.audit(prose)
