"""Copying what is true into a mind."""

from __future__ import annotations

from collections.abc import Iterable

from ...common.ids import MIND, frame_name
from ...common.times import When, real
from ...errors import BadArgument
from ...log import record
from ...world.access import Writable, item_reader, time_argument, writing
from ...world.models import Receipt
from ..arguments import attribute_argument, entity_argument, entity_list
from ..reads.state import read_state


def perceive(
    world: Writable,
    observer: str | Iterable[str],
    entity: str,
    attribute: str,
    at: When | None = None,
    *,
    told_at: float | str | None = None,
    heard_from: str | None = None,
) -> Receipt:
    """Copy what canon holds at a time (by default the cursor) into an observer's frame.

    The copy is frozen: when canon moves on, it becomes a false belief. A list of observers
    names a nested frame, outermost first. If canon holds nothing, nothing is written.
    `heard_from` names a teller, for an observer who is told of it and does not see it.
    """
    observers = entity_list(observer)
    if not observers:
        raise BadArgument("perceive needs an observer, such as person:ada.")
    frame = frame_name("/".join(MIND + who for who in observers))
    about = entity_argument(entity), attribute_argument(attribute)
    teller = {} if heard_from is None else {record.HEARD_FROM: entity_argument(heard_from)}
    reader = item_reader(world, frame=frame, told_at=told_at, status="observed")
    with writing(world) as write:
        time = write.present(time_argument(world, "at", at))
        view, items = write.view(concluded=True, as_of=time), []
        for _, seq, told in sorted(view.call("perceptible", *about), key=lambda row: row[1]):
            row = view.records[seq]
            item = {"entity": row[record.ENTITY], "attribute": row[record.ATTRIBUTE], **teller}
            if view.one("class", row[record.ATTRIBUTE]) == "accrue":
                item["value"] = read_state(view, *about).value
            else:
                item |= {
                    "value": record.written_value(row),
                    "value_type": row[record.VALUE_TYPE],
                }
            items.append(
                item | {"valid_from": time, "told_at": None if told_at is not None else real(told)}
            )
        drafts = [draft for n, item in enumerate(items) if (draft := reader.read(n, item))]
        return write.admit(drafts, problems=reader.problems)
