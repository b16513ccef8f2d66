"""The tools that append to the log. The gate judges all that they write."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import SkipValidation

from ..api import World
from ..errors import BadArgument
from ..verbs.writes.erasure import Erasure
from ..world.items import Item
from ..world.models import Receipt
from .tool import NEEDS_MODEL, Access, Frame, Said, Time, about, tool

ToldAt = Annotated[Time | None, about("The chapter, scene or turn that reveals it.")]


def _with_ids(receipt: Receipt) -> Said:
    """`retract` needs the ids, and some clients show only the text."""
    notes = [f"note: {note}" for note in receipt.canonicalized]
    ids = [f"ids: {', '.join(receipt.ids)}"] if receipt.ids else []
    return Said("\n".join([str(receipt), *notes, *ids]), receipt.to_dict())


@tool(
    "Record facts",
    Access.WRITES,
    if_cut="The write itself is whole.",
    uses_model=True,
    gives=Receipt,
)
def ingest(
    world: World,
    # The gate checks each item, and lists every problem with its mend.
    items: Annotated[SkipValidation[list[Item] | None], about("The facts to record.")] = None,
    text: Annotated[
        str | None, about("Or prose, from which a model extracts the facts."), NEEDS_MODEL
    ] = None,
    at: Annotated[Time | None, about("The story time of facts that give no valid_from.")] = None,
    frame: Frame = None,
    source: Annotated[str | None, about("Who claims them, if not the narrator.")] = None,
    told_at: ToldAt = None,
    key: Annotated[
        str | None, about("A retry key: the same items sent again with it are written only once.")
    ] = None,
    on_error: Annotated[
        Literal["raise", "skip"], about("raise: one bad item stops them all. skip: write the rest.")
    ] = "raise",
) -> Said:
    """Record facts, such as {"entity": "obj:key", "attribute": "in", "value": "place:hall"}. To
    record a change, give the new value with a later `at`: the old one stays as history, and two
    values at one time are a conflict. `frame`, `source` and `told_at` apply to items that leave
    them out. Give a `key`, so that a retry is safe."""
    shared: dict[str, Any] = {"at": at, "frame": frame, "source": source, "told_at": told_at}
    if items is not None and text is None:
        return _with_ids(world.ingest_structured(items, key=key, on_error=on_error, **shared))
    if text is not None and items is None:
        return _with_ids(world.ingest(text, **shared))
    raise BadArgument(
        'Give `items`, such as [{"entity": "obj:key", "attribute": "in", "value": "place:hall"}]'
        + (", or else `text`, but not both." if world.model else ".")
    )


@tool("Withdraw a wrong fact", Access.WRITES, gives=Receipt)
def retract(
    world: World,
    id: Annotated[str | list[str], about("A fact's id, such as a:12; or several, as one write.")],
    reason: Annotated[str, about("Why it was wrong.")] = "",
    told_at: ToldAt = None,
) -> Said:
    """Withdraw a fact that was never true, from every story time. The log keeps both rows. For a
    fact that has stopped being true, use `end`."""
    receipt = world.retract(id, reason, told_at=told_at)
    return Said(f"Retracted {id if isinstance(id, str) else ', '.join(id)}.", receipt.to_dict())


@tool("Erase for good", Access.WRITES, if_cut="The erasure itself is whole.", gives=Erasure)
def erase(
    world: World,
    target: Annotated[
        str | list[str], about("A fact's id such as a:12, an evidence id, or an entity's id.")
    ],
    dry_run: Annotated[bool, about("Only say what would be erased.")] = False,
) -> Erasure:
    """Remove words from the world for good, when the user asks that they be forgotten. An entity's
    id takes every row that names it. It cannot be undone; for a mistake, use `retract`."""
    return world.erase(target, dry_run=dry_run)


@tool("End a fact", Access.WRITES, gives=Receipt)
def end(
    world: World,
    entity: Annotated[str, about("An id, such as obj:key.")],
    attribute: Annotated[str, about("Such as in, or mood.")],
    value: Annotated[Any, about("End only this value; by default, every one.")] = None,
    at: Annotated[Time | None, about("When it stops; by default, the last ingest's `at`.")] = None,
    frame: Frame = None,
    source: Annotated[str | None, about("End only what this source claims.")] = None,
    told_at: ToldAt = None,
) -> Said:
    """Record that something stopped being true, with nothing in its place. It still holds at
    earlier times. If there is a new value, `ingest` that instead."""
    return _with_ids(
        world.end(entity, attribute, value, at, frame=frame, source=source, told_at=told_at)
    )
