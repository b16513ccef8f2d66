"""Loads the standard rules, once a process."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from ..common.diskcache import bundled, cached
from ..engine import core
from ..engine.bulk.worlds import WorldCompiler
from ..engine.compiler import Compiler
from ..engine.engines import DEFAULT, engine_named
from ..engine.functions import BUILT_IN
from ..engine.rulebook import LIBRARY, Rulebook
from ..engine.session import collector_paused
from ..log.record import Row
from ..syntax import tree
from ..syntax.rules import parse_program
from ..text import Source
from .perspective import PRIVATE_AXES, Axes

# Each file uses only itself and those before it.
_FILES = [
    "log",
    "visibility",
    "story/kin_words",
    "attributes",
    "identity",
    "ends",
    "values",
    "fold",
    "disputes",
    "shortcut",
    "held",
    "story/dates",
    "reads/state",
    "reads/facts",
    "reads/history",
    "reads/spans",
    "reads/space",
    "reads/events",
    "story/words",
    "story/modes",
    "story/senses",
    "story/details",
    "story/deeds",
    "reads/knowledge",
    "reads/truth",
    "reads/numbers",
    "reads/naming",
    "story/titles",
    "story/people",
    "reads/reference",
    "reads/bundles",
    "reads/hooks",
    "reads/travel",
    "reads/family",
    "reads/evidence",
    "reads/claims",
    "reads/scores",
    "reads/witnessed",
    "concluding",
    "story/lives",
    "sources/remarks",
    "story/scenes",
    "story/presence",
    "story/time_phrases",
    "story/elapsed",
    "story/comparing",
    "story/alterations",
    "story/changes",
    "checks/gate",
    "checks/judging",
    "checks/wording",
    "checks/duplicates",
    "checks/namesakes",
    "checks/continuity",
    "checks/lives",
    "checks/details",
    "checks/conditions",
    "checks/counts",
    "checks/deeds",
    "checks/spellings",
    "checks/sequence",
    "checks/dates",
    "checks/ages",
    "checks/coverage",
    "checks/measures",
    "reads/story",
    "story/meetings",
    "sources/stage",
    "story/looks",
    "sources/sheets",
    "reads/shown",
    "reads/irony",
    "prose/prose",
    "prose/text",
    "packs/kinship",
    "prose/spoken",
    "reads/bible",
    "plan/sides",
    "plan/places",
    "plan/days",
    "plan/people",
    "plan/chapters",
    "plan/cells",
    "questions/hooks",
    "questions/reports",
    "questions/text_words",
    "questions/text_phrases",
    "questions/text_matching",
    "questions/text_answers",
    "questions/words",
    "questions/places",
    "questions/deeds",
    "questions/things",
    "questions/lives",
    "questions/scenes",
    "questions/minds",
    "questions/statuses",
    "proofs/explain",
    "proofs/warnings",
]
_SOURCES = "log.dl"
_THROUGHOUT = {"last_started": "stored"}
_LIMITS = ("asserted_as_of", "told_as_of", "contexts")
# Where rules conclude facts, these look-ups are also given some of the perspective.
_CONCLUDED: dict[str, tuple[str, ...]] = {
    "uses_attribute": (), "merge_candidate": (),
    "touching": ("frame", *_LIMITS), "row_named": ("frame", *_LIMITS),
} | dict.fromkeys(
    (
        "stored", "last_started", "one_of_each", "with_attribute", "first_alike", "with_value",
        "pointing", "pointed_at", "not_asserting", "uses_op", "attribute_of", "attribute_in",
        "subject", "subject_like", "subject_since", "edge_at", "edge_before", "written_frame",
        "some_edge_at",
        "frame_under", "mind_spelt_as", "stored_block", "entity_block", "pointing_block",
        "widest_with_attribute", "widest_with_value", "one_per_value",
    ),
    _LIMITS,
)  # fmt: skip


def rule_files() -> list[Source]:
    return [Source(f"rules/{name}.dl", _library_text(name)) for name in _FILES]


def _library_text(name: str) -> str:
    """The library may read a pack, but its names become public only by `.use`."""
    text = bundled("rules", f"{name}.dl")
    return re.sub(r"(?m)^\.export .*", "", text) if name.startswith("packs/") else text


def _external(declaration: tree.Declaration, *, concluding: bool) -> core.Predicate:
    name, prefix = declaration.name, ""
    axes: tuple[str, ...] = ()
    if concluding and name in _CONCLUDED:
        prefix, axes = "all_", _CONCLUDED[name]
    mode = "+" * len(axes) + "".join(column.mode for column in declaration.columns)
    field = name.removeprefix("row_")
    throughout = prefix + _THROUGHOUT[name] if name in _THROUGHOUT else ""
    notice = "read_end" if concluding and field == "valid_to" else ""
    external: core.Field | core.Provided = (
        core.Field(Row._fields.index(field), notice)
        if name.startswith("row_") and field in Row._fields
        else core.Provided({core.required(mode): prefix + name}, throughout)
    )
    columns = tuple(column.name for column in declaration.columns)
    return core.Predicate(
        name, (mode,), external=external, axes=axes, columns=columns, span=declaration.span
    )


def _build(files: list[Source], *, concluding: bool) -> Rulebook:
    statements: list[tree.Statement] = []
    externals: list[core.Predicate] = []
    for file in files:
        parsed = parse_program(file)
        if file.name.endswith(f"/{_SOURCES}"):
            externals += [
                _external(s, concluding=concluding)
                for s in parsed
                if isinstance(s, tree.Declaration)
            ]
        else:
            statements += parsed
    built = Rulebook(Axes._fields, private_axes=PRIVATE_AXES).extend_library(statements, externals)
    built.functions, built.parent = {}, None  # functions cannot be pickled
    return built


@cache
def rulebook(*, concluding: bool = False) -> Rulebook:
    """A world pays for concluded rows only if it has rules that conclude them."""
    files, name = rule_files(), "concluding" if concluding else "standard"
    stamp = str(zlib.crc32(repr(files).encode()))
    with collector_paused():
        built = cached(name, stamp, lambda: _build(files, concluding=concluding))
    built.functions = BUILT_IN
    return built


@cache
def compiler(engine: str = DEFAULT) -> Compiler:
    return engine_named(engine, WorldCompiler)(rulebook())


@cache
def hooks() -> dict[str, int]:
    """The arities of the standard predicates that users add rules to."""
    found = {name: rulebook().predicates[full] for name, full in rulebook().public.items()}
    return {name: predicate.arity for name, predicate in found.items() if predicate.extensible}


def table(name: str) -> Collection[tuple[Any, ...]]:
    """The rows of a standard predicate that is written as plain facts."""
    external = rulebook().predicates[LIBRARY + name].external
    assert isinstance(external, core.Stored) and external.table is not None
    return external.table.rows


@cache
def titles() -> frozenset[str]:
    """Return the words, such as "dr", that are never part of the name that follows them."""
    return frozenset(word for word, _ in table("title")) - {w for (w,) in table("title_or_name")}


class Spelling(NamedTuple):
    attribute: str
    swapped: bool


@cache
def other_spellings() -> dict[str, Spelling]:
    renamed = {old: Spelling(new, False) for old, new in table("renamed")}
    return renamed | {old: Spelling(new, True) for old, new in table("swapped")}


def spelling(attribute: str) -> Spelling:
    return other_spellings().get(attribute) or Spelling(attribute, False)
