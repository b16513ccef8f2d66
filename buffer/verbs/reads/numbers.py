"""Finding things by value, and adding values up."""

from __future__ import annotations

from typing import Any, Unpack

from ...common.results import Result, show
from ...common.values import FALSE, NUMBER_TYPES, TRUE, Value, to_python
from ...errors import BadArgument, choose
from ...text import brief, printable
from ...world.access import Readable, reading
from ...world.models import Fact, Ids
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import attribute_argument, entity_argument
from .state import summed
from .truth import sought_value

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ROLLUPS = ("sum", "count", "min", "max", "avg")


class Matches(Ids):
    """The things that `where` found. Those in `conflicted` match by a disputed value."""

    conflicted: list[str]


class Aggregate(Result):
    """A sum, count, minimum, maximum or average over a container's contents.

    `members` gave a number and `missing` had none. `conflicted` are counted, but in dispute;
    `unresolved` are containers that may hold more.
    """

    value: Any
    members: list[str]
    missing: list[str]
    conflicted: list[str]
    unresolved: list[str]
    facts: list[Fact]

    def __str__(self) -> str:
        notes = {"without": self.missing, "disputed:": self.conflicted, "open:": self.unresolved}
        said = "; ".join(f"{word} {show(ids)}" for word, ids in notes.items() if ids)
        return printable((show(self.value) or "unknown") + (f" ({said})" if said else ""))


def read_matches(view: View, attribute: str, op: str, value: Value) -> Matches:
    op = choose("op", "==" if op == "=" else op, COMPARISONS)
    if op not in ("==", "!=") and type(value) not in NUMBER_TYPES:
        raise BadArgument(f"`{op}` compares numbers; for {brief(to_python(value))} use == or !=.")
    found = sorted(view.call("matching", attribute, op, value))
    matches = Matches(dict.fromkeys(row[0] for row in found), (view.fact(row[1]) for row in found))
    matches.conflicted = [entity for entity, _, status in found if status != "known"]
    return matches


def read_aggregate(
    view: View, container: str, attribute: str, op: str, recursive: bool
) -> Aggregate:
    about = container, TRUE if recursive else FALSE, attribute
    value = view.one("rollup", *about, choose("op", op, ROLLUPS))
    rows = list(view.call("measured_row", *about))
    caveats = sorted(view.call("caveat", *about))
    return Aggregate.of_fields(
        {
            "value": value if value is None or op == "count" else summed(view, value, rows),
            "members": sorted({thing for thing, _, _ in view.call("measure", *about)}),
            **{
                kind: [thing for found, thing in caveats if found == kind]
                for kind in ("missing", "conflicted", "unresolved")
            },
            "facts": view.facts(rows),
        }
    )


def where(
    world: Readable, attribute: str, op: str, value: Any, **perspective: Unpack[Perspective]
) -> Matches:
    """The things whose held value matches, sorted. A set matches if any member does."""
    with reading(world, perspective) as view:
        name = attribute_argument(attribute)
        return read_matches(view, name, op, sought_value(view, name, value))


def aggregate(
    world: Readable,
    container: str,
    attribute: str,
    op: str = "sum",
    recursive: bool = False,
    **perspective: Unpack[Perspective],
) -> Aggregate:
    """The sum, count, min, max or avg of the numbers held by a container's contents."""
    with reading(world, perspective) as view:
        about = entity_argument(container), attribute_argument(attribute)
        return read_aggregate(view, *about, op, recursive)
