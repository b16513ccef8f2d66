"""fabulog: a Datalog reasoner for worlds."""

from .api import World
from .engine.program import Model, Program, Relation
from .errors import (
    BadArgument,
    BadFile,
    BadGoal,
    BudgetExceeded,
    Diagnostic,
    FabulogError,
    FunctionError,
    KeyConflict,
    ModelError,
    Problem,
    QueryError,
    Rejected,
    RuleError,
    StorageError,
    UnknownRelation,
)
from .rows import Rows
from .world.ask.answer import Answer
from .world.items import Item
from .world.knowledge import Gap
from .world.models import Fact, Receipt, State
from .world.neighborhood import Neighbor, Neighborhood
from .world.numbers import Aggregate
from .world.reader import Reader
from .world.reference import Resolution
from .world.resolver import Resolved
from .world.scores import Confidence
from .world.snapshot import Snapshot
from .world.space import Contents, Location, Route
from .world.timeline import Event, Interval
from .world.truth import Truth

__version__ = "0.1.0"
__all__ = [
    "Aggregate",
    "Answer",
    "BadArgument",
    "BadFile",
    "BadGoal",
    "BudgetExceeded",
    "Confidence",
    "Contents",
    "Diagnostic",
    "Event",
    "FabulogError",
    "Fact",
    "FunctionError",
    "Gap",
    "Interval",
    "Item",
    "KeyConflict",
    "Location",
    "Model",
    "ModelError",
    "Neighbor",
    "Neighborhood",
    "Problem",
    "Program",
    "QueryError",
    "Reader",
    "Receipt",
    "Rejected",
    "Relation",
    "Resolution",
    "Resolved",
    "Route",
    "Rows",
    "RuleError",
    "Snapshot",
    "State",
    "StorageError",
    "Truth",
    "UnknownRelation",
    "World",
]
