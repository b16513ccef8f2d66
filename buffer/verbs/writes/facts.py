"""The verbs that append to a world."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ...common.chronology.calendars import read_calendar
from ...common.chronology.chapters import Label
from ...common.ids import DECLARATION, attribute_name, row_seq
from ...common.times import ALWAYS, When
from ...errors import BadArgument, Problem, Rejected, choose
from ...log import record
from ...log.record import Record
from ...text import brief
from ...world import standard
from ...world.access import Writable, item_reader, period_argument, reasoner_of, writing
from ...world.gate import Write, digest, withdrawal
from ...world.items import Draft, Item, checked_text
from ...world.models import Fact, Receipt

Items = Iterable[Mapping[str, Any] | Item] | Mapping[str, Any] | Item


def ingest_structured(
    world: Writable,
    items: Items,
    frame: str | None = None,
    at: When | None = None,
    key: str | None = None,
    on_error: str = "raise",
    *,
    source: str | None = None,
    told_at: float | str | None = None,
) -> Receipt:
    """Write a batch of facts, all or nothing.

    `frame`, `source` and `told_at` stand for items that leave them out. `at` moves the cursor,
    which dates items that have no `valid_from`. A batch repeated with its `key` writes nothing.
    `on_error="skip"` writes the good items, and lists the others in the receipt.
    A pandas DataFrame is read as an imported table is, plain names included.
    """
    skip = choose("on_error", on_error, ("raise", "skip")) == "skip"
    cursor = period_argument(world, "at", at)
    if isinstance(items, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        defaults = {"frame": frame, "source": source, "told_at": told_at}
        from ...sources.tables.dataframes import ingest_table

        return ingest_table(world, items, cursor, key, skip=skip, **defaults)
    if isinstance(items, Mapping | Item):
        items = [items]
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise BadArgument(
            f"items must be a list of facts, such as [{{'entity': …, 'attribute': …, "
            f"'value': …}}]; got {brief(items)}."
        )
    reader = item_reader(world, frame=frame, source=source, told_at=told_at)
    drafts = [draft for n, item in enumerate(items) if (draft := reader.read(n, item))]
    faults = sorted({problem.item for problem in reader.problems})
    content = "" if key is None else digest(drafts, cursor and cursor.start, faults)
    with writing(world) as write:
        if key is not None and (earlier := write.replay(key, content)):
            return earlier
        receipt = write.admit(
            drafts, at=cursor, problems=reader.problems, skip=skip, notes=reader.notes
        )
        if cursor is not None:
            write.log.set("cursor", cursor.start)
        if key is not None:
            write.remember(key, content, receipt)
    return receipt


def declare(world: Writable, attribute: str, **properties: Any) -> Receipt:
    """Say how an attribute behaves, in every frame. The newest declaration wins.

    `arity`: "set_valued" or "functional". `fold_policy`: "accrue" or "last_write".
    `relation_family`: "containment", "lateral" or "none". `durability`: "fixed" or "changing".
    `decay_halflife_seconds`: how fast confidence fades in a tracking world; the attribute
    "__world__" sets it for all.
    """

    known = [*sorted({row[0] for row in standard.table("declares")}), "decay_halflife_seconds"]
    given = {name: value for name, value in properties.items() if value is not None}
    for name in given or [None]:
        choose("What is declared", name, known)
    name = attribute_name(attribute).removeprefix(DECLARATION)
    subject = name if name == "__world__" else DECLARATION + name
    if name == "__world__":
        for what in given:
            choose("What is declared of the whole world", what, known[-1:])
    return ingest_structured(
        world, [{"entity": subject, "attribute": what, "value": given[what]} for what in given]
    )


def set_calendar(world: Writable, calendar: Mapping[str, Any]) -> None:
    """Give the world an invented calendar, before it has any dates.

    It has `months` and their days, and may have `weekdays`, `eras` and the years in which they
    begin, and a `leap` rule: {"month": "Thaw", "every": 4}.
    """
    invented = read_calendar(calendar)
    if invented != reasoner_of(world).chronology.calendar:
        with writing(world) as write:
            write.timekeeper.use_calendar(invented)
            write.reasoner.read_settings()


def merge(
    world: Writable, duplicate: str, original: str, evidence: str = "", *, frame: str | None = None
) -> Receipt:
    """Say that two ids are one thing, which is then reported as `original`. `retract` undoes it."""
    reader = item_reader(world, frame=frame)
    item = {"entity": duplicate, "attribute": "same_as", "value": original, "value_type": "entity"}
    draft = reader.read(0, item | {"timeless": True})
    if draft is None:
        raise Rejected(reader.problems)
    draft.details = {"reason": evidence} if checked_text(evidence, "The evidence") else None
    with writing(world) as write:
        return write.admit([draft])


def listed_ids(given: object) -> list[object]:
    """Return the ids in an argument that is one id or fact, or several."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Fact | Mapping)
    listed = list(given) if several and isinstance(given, Iterable) else [given]
    return [each.id if isinstance(each, Fact) else each for each in listed]


def retract(
    world: Writable,
    id: str | Fact | Iterable[str | Fact],
    reason: str = "",
    *,
    told_at: float | str | None = None,
) -> Receipt:
    """Withdraw a row from every story time: it was wrong. The row itself stays in the log.

    `id` is a row's id or an evidence id, or a list of these, which are withdrawn all or nothing.
    """
    ids = listed_ids(id)
    try:
        reason = checked_text(reason, "the reason")
        told = reasoner_of(world).chronology.chapters.label(
            Label(ALWAYS) if told_at is None else told_at
        )
    except BadArgument as error:
        raise BadArgument(f"Cannot retract {brief(id)}: {error}.") from None
    with writing(world) as write:
        targets: dict[int, Record] = {}
        problems = []
        for number, each in enumerate(ids):
            try:
                targets |= {row[record.SEQ]: row for row in _retractable(write, each)}
            except BadArgument as error:
                problems.append(Problem(number, "id", str(error)))
        if problems:
            raise Rejected(problems)
        drafts = [withdrawal(n, row, reason, told.place) for n, row in enumerate(targets.values())]
        for draft in drafts:
            draft.spelt = (told,) if told.text else ()
        return write.admit(drafts)


def _retractable(write: Write, id: object) -> list[Record]:
    """Return the row that has this id, or the rows of the evidence that has it."""
    if isinstance(id, str) and id.startswith("evidence:"):
        view = write.view()
        if seqs := sorted(view.call("evidence_row", str(id))):
            return [view.records[seq] for seq in seqs]
        raise BadArgument(f"there is no evidence {brief(id)}, or it has been withdrawn already")
    target = write.index.record(row_seq(id) or 0)
    if target is None:
        raise BadArgument(
            f"there is no row {brief(id)}; use an id from a receipt or a fact, like a:1"
        )
    if target[record.OP] == record.RETRACT:
        raise BadArgument(
            f"{id} is a retraction; to bring its fact back, write the fact again, or use undo"
        )
    if target[record.OP] in (record.ERASED, record.ERASURE):
        raise BadArgument(f"{id} is what an erasure left, so there is nothing to withdraw")
    return [target]


def end(
    world: Writable,
    entity: str,
    attribute: str,
    value: Any = None,
    at: When | None = None,
    *,
    frame: str | None = None,
    source: str | None = None,
    told_at: float | str | None = None,
) -> Receipt:
    """Say that a fact stops being true, at `at` or else at the cursor.

    `value` and `source` limit it to the rows that have them.
    """
    reader = item_reader(world)
    item = {"entity": entity, "attribute": attribute, "value": "" if value is None else value}
    item |= {"valid_from": at, "frame": frame, "source": source, "told_at": told_at}
    draft: Draft | None = reader.read(0, item)
    if draft is None:
        raise Rejected(
            [p._replace(field=p.field.replace("valid_from", "at")) for p in reader.problems]
        )
    if draft.valid_from == ALWAYS:
        raise Rejected([Problem(0, "entity", "a declaration has no time; declare it anew")])
    draft.op, draft.value_type = record.END, "" if value is None else draft.value_type
    with writing(world) as write:
        draft.valid_from = write.present(draft.valid_from)
        return write.admit([draft], notes=reader.notes)
