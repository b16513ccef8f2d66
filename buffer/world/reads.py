"""Every read that a World and a Reader share."""

from __future__ import annotations

from .ask import Asking
from .binding import PyDatalogReads
from .knowledge import KnowledgeReads
from .neighborhood import NeighborhoodReads
from .numbers import NumberReads
from .reference import ReferenceReads
from .rule_verbs import QueryReads
from .scores import ScoreReads
from .snapshot import SnapshotReads
from .space import SpaceReads
from .state import StateReads
from .timeline import TimeReads
from .truth import TruthReads
from .why import WhyReads


class Reads(
    StateReads,
    SpaceReads,
    TimeReads,
    KnowledgeReads,
    TruthReads,
    ReferenceReads,
    NumberReads,
    ScoreReads,
    SnapshotReads,
    NeighborhoodReads,
    QueryReads,
    WhyReads,
    Asking,
    PyDatalogReads,
):
    pass
