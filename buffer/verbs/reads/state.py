"""Reads of one key, and of one identity."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import MAX_PREC, Context, Decimal
from functools import reduce
from typing import Any, Unpack

from ...common.ids import attribute_name
from ...common.stretches import Lazy
from ...common.values import Compound, Value, exact, sort_key, to_python
from ...log.record import EXACT, SEQ, Record
from ...world import standard
from ...world.access import Readable, reading
from ...world.models import Fact, Ids, State
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import entity_argument

_MOST_LISTED = 200


def read_state(view: View, entity: str, attribute: str, *, swapped: bool = False) -> State:
    return state_of(view, view.call("reverse_reading" if swapped else "reading", entity, attribute))


def state_of(view: View, parts: Iterable[tuple[str, Value, int]]) -> State:
    status, held = "unknown", []
    rows: dict[str, list[int]] = {}
    pages: list[Compound] = []
    for part, value, seq in parts:
        if part == "status":
            status = value
        elif part == "held":
            held.append((value, seq))
        elif part == "page":
            pages.append(value)
        else:
            rows.setdefault(part, []).append(seq)
    if len(held) > 1:
        held.sort(key=lambda pair: sort_key(pair[0]))
    values, facts = [], []
    for value, seq in held:
        values.append(view.value(value, seq))
        facts.append(view.fact(seq))
    fields: dict[str, Any] = {
        "status": status,
        "value": values[0] if held else None,
        "values": values,
        "fact": facts[0] if held else None,
        "facts": facts,
        "conflicting": [],
        "corroborated_by": [],
        "outranked": [],
    }
    for part, seqs in rows.items():
        fields[part if part in fields else "facts"] = view.facts(seqs)
        if part == "possible":
            fields["facts"] = [*facts, *view.facts(seqs)]
        elif part == "thunk":
            fields["fact"] = fields["facts"][0]
        elif part == "counted" and held:
            fields["value"] = values[0] = summed(view, held[0][0], seqs)
    if pages:
        fields["facts"], exact_seqs = _counted(view, pages)
        fields["value"] = values[0] = summed(view, held[0][0], exact_seqs)
    return State.of_fields(fields)


def _counted(view: View, pages: list[Any]) -> tuple[Sequence[Fact], list[int]]:
    """The facts of a total, which are made only on demand if many; and its exact decimals' rows."""

    def read(page: Any) -> tuple[list[Record], list[int]]:
        records = list(map(view.records.__getitem__, page.parts))
        return records, [row[SEQ] for row in records if row[EXACT]]

    # A concluded row may yet be given an end, so only stored ones are remembered.
    found = [view.digest(read, p) if p.parts[0] > 0 else read(p) for p in pages]
    fact_of = view.fact_maker()

    def facts() -> Iterable[Fact]:
        return map(fact_of, sorted(row for records, _ in found for row in records))

    is_long = sum(len(records) for records, _ in found) > _MOST_LISTED
    return Lazy(facts) if is_long else list(facts()), [seq for _, seqs in found for seq in seqs]


def summed(view: View, number: Value, seqs: list[int]) -> Any:
    """What is summed from exact decimals is given as one, with as many places as they have."""
    written = (view.fact(seq).value for seq in seqs if view.records[seq][EXACT])
    zeros = [value - value for value in written if isinstance(value, Decimal)]
    return reduce(Context(prec=MAX_PREC).add, zeros, exact(number)) if zeros else to_python(number)


def read_identity(view: View, entity: str) -> Ids:
    representative = view.one("rep", entity)
    others = sorted(set(view.call("member", entity)) - {representative})
    return Ids([representative, *others], view.facts(view.call("merging_row", entity)))


def state(
    world: Readable, entity: str, attribute: str, **perspective: Unpack[Perspective]
) -> State:
    """Return what an entity's attribute holds, with its status and the rows behind it."""
    name, swapped = standard.spelling(attribute_name(attribute))
    with reading(world, perspective) as view:
        return read_state(view, entity_argument(entity), name, swapped=swapped)


def identity(world: Readable, entity: str, **perspective: Unpack[Perspective]) -> Ids:
    """List the ids merged with this one: the representative first, then the rest, sorted."""
    with reading(world, perspective) as view:
        return read_identity(view, entity_argument(entity))
