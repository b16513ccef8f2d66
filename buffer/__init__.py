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
from .world.items import Item
from .world.knowledge import Gap
from .world.models import Fact, Receipt, State
from .world.reference import Resolution

__version__ = "0.1.0"
__all__ = [
    "BadArgument",
    "BadFile",
    "BadGoal",
    "BudgetExceeded",
    "Diagnostic",
    "FabulogError",
    "Fact",
    "FunctionError",
    "Gap",
    "Item",
    "KeyConflict",
    "Model",
    "ModelError",
    "Problem",
    "Program",
    "QueryError",
    "Receipt",
    "Rejected",
    "Relation",
    "Resolution",
    "Rows",
    "RuleError",
    "State",
    "StorageError",
    "UnknownRelation",
    "World",
]
