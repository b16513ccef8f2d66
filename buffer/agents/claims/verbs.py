"""Making claims, and finding them again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ...common.ids import seq_of
from ...common.results import Listing, Result
from ...verbs.arguments import attribute_argument, checked, entity_argument
from ...world.access import Writable, item_reader, locked, reading, reasoner_of, writing
from ...world.items import checked_text, source_name
from ...world.models import Fact, Receipt
from ...world.perspective import Perspective
from .parsing import parse
from .recording import ClaimReceipt, earlier_outcome, record_claims


class Primer(Result):
    """The actors, attributes and frames that exist, for an agent about to make a claim."""

    actors: list[str]
    attributes: list[str]
    frames: list[str]
    head: int


def execute(
    world: Writable, text: str, params: Mapping[str, Any] | None = None, key: str | None = None
) -> ClaimReceipt:
    """Record the claims of an ASSERT or a MUTATE, all or nothing.

    Each `:name` is bound to `params[name]` as a whole value. A request repeated with its `key`
    writes nothing, and gives the first outcome.
    """
    assertions = parse(text, params)
    with writing(world) as write:
        return record_claims(write, item_reader(world), assertions, key)


def lookup(world: Writable, key: str) -> Receipt | None:
    """The outcome of the write that had this request key or client key, or None if there was
    none: what a caller who timed out needs to know."""
    name = checked("key", checked_text, key)
    with locked(world):
        return earlier_outcome(reasoner_of(world).log, name)


def claims(
    world: Writable,
    entity: str | None = None,
    attribute: str | None = None,
    by: str | None = None,
    **perspective: Unpack[Perspective],
) -> Listing[Fact]:
    """The standing claims of every mode and stance, whatever time they are about."""
    about = "" if entity is None else entity_argument(entity)
    key = "" if attribute is None else attribute_argument(attribute)
    with reading(world, perspective) as view:
        found = view.call("sought_claim", about, key, "" if by is None else source_name(by))
        return Listing(view.facts(found))


def needs_review(world: Writable, **perspective: Unpack[Perspective]) -> list[str]:
    """The ids of claims that rest, at any remove, on something since withdrawn."""
    with reading(world, perspective) as view:
        found = view.call("needs_review")
        return Listing(sorted(found, key=seq_of))


def primer(world: Writable) -> Primer:
    """The actors, attributes and frames that exist."""
    with reading(world) as view:
        names = {"actors": "actor", "attributes": "primer_attribute", "frames": "primer_frame"}
        found = {field: sorted(view.call(predicate)) for field, predicate in names.items()}
        return Primer.of_fields(found | {"head": world.head})
