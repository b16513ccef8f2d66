"""Every read that a World and a Reader share."""

from __future__ import annotations

from .knowledge import KnowledgeReads
from .reference import ReferenceReads
from .rule_verbs import QueryReads
from .space import SpaceReads
from .state import StateReads


class Reads(StateReads, SpaceReads, KnowledgeReads, ReferenceReads, QueryReads):
    pass
