"""Loads the standard rules, once a process."""

from __future__ import annotations

import zlib
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from ..common.diskcache import bundled, cached
from ..engine import core
from ..engine.bulk.choice import WorldCompiler
from ..engine.compiler import Compiler
from ..engine.engines import DEFAULT, engine_named
from ..engine.functions import BUILT_IN
from ..engine.rulebook import LIBRARY, Rulebook
from ..log.record import Row
from ..syntax import tree
from ..syntax.rules import parse_program
from ..text import Source
from .perspective import PRIVATE_AXES, Axes

# Each file uses only itself and those before it.
_FILES = [
    "log", "visibility", "attributes", "identity", "ends", "values", "fold", "disputes", "shortcut",
    "held", "reads/state", "reads/facts", "reads/history", "reads/spans", "reads/space",
    "reads/events", "reads/knowledge", "reads/truth", "reads/numbers",
    "reads/naming", "reads/people", "reads/reference", "reads/bundles", "reads/hooks",
    "reads/evidence", "reads/claims",
    "reads/scores", "reads/witnessed", "checks/gate", "checks/judging",
    "checks/duplicates", "checks/continuity", "checks/measures", "prose/prose", "proofs/explain",
]  # fmt: skip
_SOURCES = "log.dl"
_THROUGHOUT = {"last_started": "stored"}


def rule_files() -> list[Source]:
    return [Source(f"rules/{name}.dl", bundled("rules", f"{name}.dl")) for name in _FILES]


def _external(declaration: tree.Declaration) -> core.Predicate:
    mode = "".join(column.mode for column in declaration.columns)
    field = declaration.name.removeprefix("row_")
    external: core.Field | core.Provided = (
        core.Field(Row._fields.index(field))
        if declaration.name.startswith("row_") and field in Row._fields
        else core.Provided(
            {core.required(mode): declaration.name}, _THROUGHOUT.get(declaration.name, "")
        )
    )
    columns = tuple(column.name for column in declaration.columns)
    return core.Predicate(
        declaration.name, (mode,), external=external, columns=columns, span=declaration.span
    )


def _build(files: list[Source]) -> Rulebook:
    statements: list[tree.Statement] = []
    externals: list[core.Predicate] = []
    for file in files:
        parsed = parse_program(file)
        if file.name.endswith(f"/{_SOURCES}"):
            externals += [_external(s) for s in parsed if isinstance(s, tree.Declaration)]
        else:
            statements += parsed
    built = Rulebook(Axes._fields, private_axes=PRIVATE_AXES).extend_library(statements, externals)
    built.functions, built.parent = {}, None  # functions cannot be pickled
    return built


@cache
def rulebook() -> Rulebook:
    files = rule_files()
    built = cached("standard", str(zlib.crc32(repr(files).encode())), lambda: _build(files))
    built.functions = BUILT_IN
    return built


@cache
def compiler(engine: str = DEFAULT) -> Compiler:
    return engine_named(engine, WorldCompiler)(rulebook())


def table(name: str) -> Collection[tuple[Any, ...]]:
    """The rows of a standard predicate that is written as plain facts."""
    external = rulebook().predicates[LIBRARY + name].external
    assert isinstance(external, core.Stored) and external.table is not None
    return external.table.rows


class Spelling(NamedTuple):
    attribute: str
    swapped: bool


@cache
def other_spellings() -> dict[str, Spelling]:
    renamed = {old: Spelling(new, False) for old, new in table("renamed")}
    return renamed | {old: Spelling(new, True) for old, new in table("swapped")}


def spelling(attribute: str) -> Spelling:
    return other_spellings().get(attribute) or Spelling(attribute, False)
