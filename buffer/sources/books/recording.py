"""Writes one chunk's facts, quotations and refusals, and what a rerun needs to pass over it."""

from __future__ import annotations

import contextlib
import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import Any

from ...agents.claims.evidence import store_evidence
from ...common.ids import row_id, row_seq
from ...common.times import ALWAYS, NEVER, Time
from ...common.values import to_engine
from ...errors import Problem
from ...log import record
from ...log.store import Batch, Log
from ...text import clipped, printable
from ...world.gate import Write, withdrawal
from ...world.items import Draft
from ...world.reasoner import View
from .descriptions import Admission
from .results import Refusal
from .screening import Screen

# Each is the op, the frame and the namespace of rows that assert nothing.
REFUSED, CONVENTION = "refused", "convention"
_LONGEST_ITEM = 20_000


class _Tried(Exception):
    """Raised to roll a trial write back."""


def recall(log: Log, key: str) -> dict[str, Any] | None:
    batch = log.batch(key)
    return None if batch is None else dict(json.loads(batch.receipt))


def keep(write: Write, key: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Remember fields in the receipt of a retry key, unless another process was first."""
    if (earlier := recall(write.log, key)) is not None:
        return earlier
    empty: dict[str, Any] = {name: [] for name in ("ids", "rejected", "canonicalized", "warnings")}
    receipt = empty | {"head": write.head, "replayed": False} | fields
    write.log.remember(Batch(key, "prose", json.dumps(receipt)))
    return receipt


def set_aside(write: Write, op: str, attribute: str, text: str, **details: Any) -> str:
    seq = write.index.head + 1
    row = record.Row(
        seq, op, f"{op}:{seq}", attribute, printable(text), "literal", op,
        recorded_at=float(write.now), details=to_engine(details) if details else "",
    )  # fmt: skip
    write.append([row])
    return row_id(seq)


def time_convention(view: View) -> str:
    seqs = view.call("kept_aside", CONVENTION)
    return str(view.records[max(seqs)][record.VALUE]) if seqs else ""


def read_refusals(view: View, ids: Iterable[str] | None = None) -> list[Refusal]:
    seqs = set(view.call("kept_aside", REFUSED))
    found = []
    for seq in sorted(seqs if ids is None else seqs.intersection(map(row_seq, ids))):
        row = view.records[seq]
        details = record.details(row)
        item = details.get("item")
        with contextlib.suppress(ValueError, TypeError):  # it was too long to be kept whole
            item = json.loads(item, parse_constant=str)  # type: ignore[arg-type]
        fields = {"id": row_id(seq), "item": item, "field": details.get("field")}
        fields |= {"reason": row[record.VALUE]}
        fields |= {name: details.get(name) for name in ("chunk", "title", "told_at")}
        found.append(Refusal.of_fields(fields))
    return found


def record_chunk(
    write: Write, screen: Screen, now: Time, title: str, admissions: Sequence[Admission]
) -> dict[str, Any]:
    """Facts go before the knowledge rows that copy them. Returns the fields of a receipt."""
    facts = [draft for draft in screen.drafts if draft.number not in screen.copies]
    problems, ids, warnings, repeated = list(screen.problems), [], [], 0
    for copying in (False, True):
        drafts = _copies(write, screen, now, problems) if copying else facts
        fresh, refused = _sift(write, drafts, now, screen.events)
        repeated += len(drafts) - len(fresh) - len({problem.item for problem in refused})
        for draft in fresh:
            details = draft.details or {}
            evidence = store_evidence(write, details["quote"], draft.source or title)
            draft.details = details | {"evidence": [evidence]}
        receipt = write.admit(fresh, at=now, skip=True)
        problems += refused + receipt.rejected
        ids += receipt.ids
        warnings += [warning.partition(": ")[2] for warning in receipt.warnings]
    for admission in admissions:
        problems += _withdraw(write, screen, admission)
    if "source" in screen.reader.defaults:
        warnings += _disputes(write, screen.frame, ids)
    if screen.ignored:
        warnings.append(f"ignored the model's {', '.join(sorted(screen.ignored))}")
    place = f"chunk {screen.chunk.number}"
    problems = sorted({p._replace(reason=printable(p.reason)) for p in problems})
    return {
        "ids": ids,
        "rejected": [p._replace(place=f"{place}, item {p.item}")._asdict() for p in problems],
        "canonicalized": [f"{place}, item {n}: {note}" for n, note in screen.reader.notes],
        "warnings": [f"{place}: {warning}" for warning in warnings],
        "refusals": _keep_refused(write, screen, problems, title),
        "repeated": repeated,
    }


def _withdraw(write: Write, screen: Screen, admission: Admission) -> list[Problem]:
    """A reader who has not reached this chapter still holds the claim."""
    number, speaker, entity, attribute, quote = admission
    found = write.view(frame=screen.frame).call("earlier_claim", speaker, entity, attribute)
    rows = [write.index.records[seq] for seq in sorted(found)]
    if not rows:
        return [Problem(number, "attribute", f"{speaker} has made no such claim to withdraw")]
    told = screen.reader.defaults["told_at"]
    return write.admit([withdrawal(number, row, quote, told) for row in rows], skip=True).rejected


def _copies(write: Write, screen: Screen, now: Time, problems: list[Problem]) -> list[Draft]:
    """A character knows a fact from when they learn it, which is no sooner than the present."""
    view, copies = write.view(frame=screen.frame), []
    for draft in (draft for draft in screen.drafts if draft.number in screen.copies):
        if view.call("ever_stated", draft.entity, draft.attribute, draft.value):
            if draft.valid_to > now and draft.step is None:
                start = now if draft.valid_from is None else max(now, draft.valid_from)
                draft = dataclasses.replace(draft, valid_from=start)
            copies.append(dataclasses.replace(draft, caused_by=""))  # the cause may be a secret
        else:
            reason = f"a knowledge row is a copy, and {screen.frame} has no such fact"
            problems.append(Problem(draft.number, "frame", reason))
    return copies


def _sift(
    write: Write, drafts: Sequence[Draft], now: Time, new: set[str]
) -> tuple[list[Draft], list[Problem]]:
    """Try the drafts out, to learn which are refused and which add nothing. `new` ids add."""
    if not drafts:
        return [], []
    fresh = []
    with contextlib.suppress(_Tried), write.log.transaction():
        receipt = write.admit(drafts, at=now, skip=True)
        refused = {problem.item for problem in receipt.rejected}
        admitted = [draft for draft in drafts if draft.number not in refused]
        for draft, written in zip(admitted, receipt.ids, strict=True):
            seq = row_seq(written) or 0
            told = NEVER if draft.told_at == ALWAYS else draft.told_at
            start = write.index.records[seq][record.VALID_FROM]
            view = write.view(frame=draft.frame, as_of=start, told_as_of=told)
            fresh += [] if draft.entity not in new and view.call("redundant", seq) else [draft]
        raise _Tried
    write.reasoner.rewind()
    return fresh, receipt.rejected


def _disputes(write: Write, frame: str, ids: list[str]) -> list[str]:
    view = write.view(frame=frame)
    rows = [row for seq in map(row_seq, ids) if seq and (row := write.index.record(seq))]
    return [
        f"{row[record.ENTITY]} {row[record.ATTRIBUTE]} is disputed by {row_id(min(others))}, which "
        "has another source; if this text is the narration, give it a title and no source"
        for row in rows
        if (others := view.call("disputed_by", row[record.SEQ]))
    ]


def _keep_refused(write: Write, screen: Screen, problems: list[Problem], title: str) -> list[str]:
    place = {"chunk": screen.chunk.number, "told_at": screen.reader.defaults["told_at"]}
    place |= {"title": title} if title else {}
    return [
        set_aside(
            write, REFUSED, "reason", clipped(problem.reason, 1000), field=problem.field,
            item=clipped(json.dumps(screen.items[problem.item]), _LONGEST_ITEM), **place,
        )
        for problem in problems
    ]  # fmt: skip
