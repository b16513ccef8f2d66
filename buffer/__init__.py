"""A Datalog reasoner for worlds: what is true, when, and according to whom."""

from .engine.program import Model, Program, Relation
from .errors import *
from .rows import Rows
