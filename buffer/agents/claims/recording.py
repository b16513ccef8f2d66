"""Writes a request's claims through the gate: all of them, or none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...common.ids import row_seq, seq_of
from ...common.times import NEVER
from ...common.values import Compound
from ...errors import KeyConflict, Problem, Rejected
from ...log.record import VALID_FROM, Record
from ...log.record import details as details_of
from ...log.store import Log
from ...text import brief
from ...world.gate import Write, digest, stored_receipt, withdrawal
from ...world.items import Draft, ItemReader
from ...world.models import Receipt
from .drafting import BEGAN_BY, Claim, Drafter
from .evidence import read_evidence
from .parsing import Assertion

CLIENT_KEY = "client-key:"
_AS_WRITTEN = {"valid_from": "valid.from", "valid_to": "valid.until"}


class ClaimReceipt(Receipt):
    """The result of recording claims.

    `ids` has one for each assertion. `handles` gives them by name, without the `?`.
    """

    handles: dict[str, str]


def record_claims(
    write: Write, reader: ItemReader, assertions: Sequence[Assertion], key: str | None
) -> ClaimReceipt:
    try:
        return _record(write, reader, assertions, key)
    except Rejected as refusal:
        problems = [
            p._replace(place=assertions[p.item].place, field=_AS_WRITTEN.get(p.field, p.field))
            for p in refusal.problems
        ]
        raise Rejected(problems) from None


def earlier_outcome(log: Log, key: str) -> Receipt | None:
    """Return the receipt of the write that had this request key or client key, if any."""
    batch = log.batch(key) or log.batch(CLIENT_KEY + key)
    if batch is None:
        return None
    receipt = stored_receipt(batch)
    return ClaimReceipt.of_fields(vars(receipt)) if "handles" in vars(receipt) else receipt


def _with_handles(receipt: Receipt, assertions: Sequence[Assertion]) -> ClaimReceipt:
    handles = {a.handle: id for a, id in zip(assertions, receipt.ids, strict=True) if a.handle}
    return ClaimReceipt.of_fields(vars(receipt) | {"handles": handles})


def _record(
    write: Write, reader: ItemReader, assertions: Sequence[Assertion], key: str | None
) -> ClaimReceipt:
    drafter = Drafter(reader)
    claims = [claim for n, given in enumerate(assertions) if (claim := drafter.claim(n, given))]
    if reader.problems:
        raise Rejected(sorted(reader.problems))
    # A claim's digest must not depend on its position in the request.
    contents = [digest([replace(claim.draft, number=0)]) for claim in claims]
    whole = digest([], "claims", contents, [claim.client_key for claim in claims])
    if key is not None and (earlier := write.replay(key, whole)):
        return _with_handles(earlier, assertions)
    repeats, twins, fresh = _sort_out_repeats(write, claims, contents)
    problems = [problem for claim in fresh for problem in _faults(write, claim)]
    drafts = [] if problems else _rows(write, fresh)
    written = write.admit(drafts, problems=problems, notes=reader.notes)
    if problems := _refused_in_context(write, fresh, written.ids):
        raise Rejected(problems)
    ids = {number: first.ids[0] for number, first in repeats.items()}
    for claim, id in zip(fresh, written.ids, strict=True):
        number = claim.draft.number
        ids[number] = id
        if claim.client_key is not None:
            own = _with_handles(written.model_copy(update={"ids": [id]}), [assertions[number]])
            write.remember(CLIENT_KEY + claim.client_key, contents[number], own)
    if not fresh:
        written = max(repeats.values(), key=lambda first: first.head, default=written)
    in_order = [ids[twins.get(number, number)] for number in range(len(claims))]
    receipt = _with_handles(written.model_copy(update={"ids": in_order}), assertions)
    if key is not None:
        write.remember(key, whole, receipt)
    return receipt.bearing(write.ticket) if fresh else receipt


def _sort_out_repeats(
    write: Write, claims: Sequence[Claim], contents: Sequence[str]
) -> tuple[dict[int, Receipt], dict[int, int], list[Claim]]:
    """Split claims by client key: already written, repeated in this request, and new."""
    repeats, twins, fresh = {}, {}, []
    firsts: dict[str, int] = {}
    for number, claim in enumerate(claims):
        if claim.client_key is None:
            fresh.append(claim)
        elif (first := firsts.setdefault(claim.client_key, number)) != number:
            if contents[first] != contents[number]:
                raise KeyConflict(
                    f"The client key {brief(claim.client_key)} is on two different claims. Nothing "
                    "was written; give each its own."
                )
            twins[number] = first
        elif earlier := write.replay(CLIENT_KEY + claim.client_key, contents[number]):
            repeats[number] = earlier
        else:
            fresh.append(claim)
    return repeats, twins, fresh


def _faults(write: Write, claim: Claim) -> Iterator[Problem]:
    """Check that the actor, evidence and rows that a claim names exist and may be used."""
    draft, details = claim.draft, claim.details
    view, number = write.view(frame=draft.frame), draft.number
    if not view.call("heard_of_actor", draft.source):
        reason = (
            f"the world has never heard of {draft.source}; write a fact about them, or see primer()"
        )
        yield Problem(number, "by", reason)
    for cited in details.get("evidence", ()):
        if not view.call("row_named", cited) and read_evidence(view, cited) is None:
            yield Problem(number, "evidence", f"there is no {cited}; store it with add_evidence")
    if activity := details.get("activity"):
        if not 0 <= activity["seq"] <= write.start:
            yield Problem(number, "activity", f"its seq must be at most the head, {write.start}")
        for read in activity["read"]:
            if seq_of(read) > min(activity["seq"], write.start):
                yield Problem(
                    number, "activity", f"there was no row {read} at seq {activity['seq']}"
                )
    if old := details.get("supersedes"):
        about = (
            draft.entity,
            draft.attribute,
            draft.source,
            Compound(tuple(details.get("contexts", ()))),
        )
        seq = view.one("row_named", old)
        for reason in view.call("cannot_supersede", seq, *about) if seq else ["does not exist"]:
            yield Problem(number, "SUPERSEDING", f"{old} {reason}")


def _refused_in_context(write: Write, claims: Sequence[Claim], ids: Sequence[str]) -> list[Problem]:
    """The gate reads in no context, so a claim that has some is judged again in its own."""
    problems = []
    places: dict[tuple[str, tuple[str, ...]], set[int | None]] = {}
    for claim, id in zip(claims, ids, strict=True):
        if contexts := claim.details.get("contexts"):
            places.setdefault((claim.draft.frame, tuple(contexts)), set()).add(row_seq(id))
    for (frame, contexts), seqs in places.items():
        refused = write.view(frame=frame, contexts=Compound(contexts)).call("refused")
        problems += [write.problem(seq, *why) for seq, *why in refused if seq in seqs]
    return sorted(problems)


def _rows(write: Write, claims: Sequence[Claim]) -> list[Draft]:
    """Return the claims' rows, and a withdrawal of each claim that they supersede."""
    withdrawn: dict[Record, Draft] = {}
    rows = []
    for claim in claims:
        old = write.index.record(row_seq(claim.details.get("supersedes")) or 0)
        if old is not None:
            if claim.draft.valid_from is None:
                claim.draft.valid_from = old[VALID_FROM]
                if (latest := details_of(old).get("from_latest")) is not None:
                    claim.details["from_latest"] = latest
                if BEGAN_BY in details_of(old):
                    claim.details[BEGAN_BY] = True
            told_at = claim.draft.told_at
            if old not in withdrawn:
                withdrawn[old] = withdrawal(claim.draft.number, old, "superseded", told_at)
                rows.append(withdrawn[old])
            withdrawn[old].told_at = min(withdrawn[old].told_at, told_at)
        said_at = claim.details.get("asserted_at", NEVER)
        if claim.draft.valid_from is None and said_at < claim.draft.valid_to:
            claim.draft.valid_from, claim.details[BEGAN_BY] = said_at, True
        rows.append(claim.draft)
    return rows
