"""Evidence: bytes kept once under their digest, whether or not any claim interprets them."""

from __future__ import annotations

import base64
import hashlib
from typing import Any

from ...common.ids import row_id
from ...common.results import Listing, Result
from ...common.values import to_engine, to_json, to_python
from ...errors import BadArgument
from ...log import record
from ...search.arguments import Embed
from ...text import brief, printable
from ...verbs.arguments import checked, count_argument, entity_argument
from ...world.access import Writable, reading, writing
from ...world.gate import Write
from ...world.items import MAX_VALUE, source_name
from ...world.reasoner import View

EVIDENCE = "evidence"  # the op, the frame and the namespace of its rows
MAX_PAYLOAD = 32_000_000  # bytes


class Evidence(Result):
    """A stored piece of evidence.

    Three separate things: it is `recorded` in the log; `processed`, in that a standing claim
    interprets it; and `available` to `search`, as text is and other bytes are not.
    """

    id: str
    digest: str
    size: int
    sources: list[str]
    recorded: bool
    processed: bool
    available: bool
    claims: list[str]


class EvidenceId(str):
    """An id, which also has the fields of its `receipt`."""

    receipt: Evidence

    def __getattr__(self, name: str) -> Any:
        if name not in Evidence.model_fields:
            raise AttributeError(name)
        return getattr(self.receipt, name)


class Hit(Result):
    """Evidence that a search found. It is `uninterpreted` if no claim cites it yet."""

    id: str
    snippet: str
    score: float
    sources: list[str]
    uninterpreted: bool
    claims: list[str]

    def __str__(self) -> str:
        note = "uninterpreted" if self.uninterpreted else f"cited by {', '.join(self.claims)}"
        return printable(f"{self.id} ({note}): {self.snippet}")


def _as_bytes(payload: Any) -> bytes:
    try:
        if isinstance(payload, bytes | bytearray | memoryview):
            data = bytes(payload)
        elif isinstance(payload, str):
            data = payload.encode()
        else:
            data = to_json(to_python(to_engine(payload)), sort_keys=True).encode()
    except (BadArgument, UnicodeEncodeError) as error:
        raise BadArgument(f"Evidence is text, bytes or a JSON value: {error}.") from None
    if not 0 < len(data) <= MAX_PAYLOAD:
        raise BadArgument(f"Evidence has 1 to {MAX_PAYLOAD:,} bytes; this has {len(data):,}.")
    return data


def _rows(view: View, evidence: str) -> list[record.Record]:
    return [view.records[seq] for seq in sorted(view.call("evidence_row", evidence))]


def _parts(rows: list[record.Record]) -> list[record.Record]:
    """The rows that hold the payload, in order; none if any has been withdrawn."""
    parts = {record.details(row)["part"]: row for row in rows if row[record.ATTRIBUTE] == "payload"}
    whole = parts and len(parts) == record.details(next(iter(parts.values())))["parts"]
    return [parts[number] for number in sorted(parts)] if whole else []


def store_evidence(write: Write, payload: Any, source: str = "") -> str:
    """Store a payload inside an open write, unless it is there already; returns its id."""
    data = _as_bytes(payload)
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    evidence, fields = f"{EVIDENCE}:{digest[7:31]}", {"digest": digest, "size": len(data)}
    known = _rows(write.view(), evidence)
    entries: list[tuple[str, str, Any]] = []
    if not _parts(known):
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text, fields["encoding"] = base64.b64encode(data).decode(), "base64"
        starts = range(0, len(text), MAX_VALUE)
        for number, start in enumerate(starts):
            extra = to_engine(fields | {"part": number, "parts": len(starts)})
            entries.append(("payload", text[start : start + MAX_VALUE], extra))
    elif source and all(row[record.SOURCE] != source for row in known):
        entries.append(("source", "", ""))
    rows = [
        record.Row(
            seq, EVIDENCE, evidence, attribute, text, "literal", EVIDENCE,
            source=source, recorded_at=float(write.now), details=extra,
        )
        for seq, (attribute, text, extra) in enumerate(entries, write.index.head + 1)
    ]  # fmt: skip
    if rows:
        write.append(rows)
    return evidence


def read_evidence(view: View, evidence: str) -> Evidence | None:
    rows = _rows(view, evidence)
    if not (parts := _parts(rows)):
        return None
    fields, claims = record.details(parts[0]), sorted(view.call("interpreting", evidence))
    return Evidence(
        id=evidence,
        digest=fields["digest"],
        size=fields["size"],
        sources=sorted({row[record.SOURCE] for row in rows} - {""}),
        recorded=True,
        processed=bool(claims),
        available="encoding" not in fields,
        claims=list(map(row_id, claims)),
    )


def add_evidence(world: Writable, payload: Any, source: str | None = None) -> EvidenceId:
    """Store text, bytes or a JSON value, once. The id that comes back has a `.receipt`."""
    origin = "" if source is None else checked("source", source_name, source)
    with writing(world) as write:
        stored = EvidenceId(store_evidence(write, payload, origin))
        receipt = read_evidence(write.view(), str(stored))
    assert receipt is not None
    stored.receipt = receipt
    return stored


def evidence(world: Writable, id: str) -> Evidence | None:
    """Return the status of a piece of evidence, or None if there is none with this id."""
    with reading(world) as view:
        return read_evidence(view, entity_argument(id))


def payload(world: Writable, id: str) -> bytes | None:
    """The bytes of a piece of evidence, exactly as they were given; text is UTF-8."""
    with reading(world) as view:
        parts = _parts(_rows(view, entity_argument(id)))
    data = "".join(row[record.VALUE] for row in parts).encode()
    if parts and "encoding" in record.details(parts[0]):
        return base64.b64decode(data)
    return data or None


def evidence_pieces(view: View) -> list[tuple[str, str]]:
    """The standing evidence that is text, in pieces of a few sentences, each after its id."""
    index, pieces = view.reasoner.index, view.reasoner.finder.pieces
    seqs = index.with_op(EVIDENCE, EVIDENCE) if index.uses_op(EVIDENCE, EVIDENCE) else ()
    return [
        (evidence, piece)
        for evidence in dict.fromkeys(index.records[seq][record.ENTITY] for seq in seqs)
        for row in _parts(_rows(view, evidence))
        if "encoding" not in record.details(row)
        for piece in pieces(row[record.VALUE])
    ]


def search(
    world: Writable, text: str, limit: int = 20, *, embed: Embed | None = None
) -> Listing[Hit]:
    """The evidence that bears on a text, by words and by meaning, best first."""
    if not isinstance(text, str):
        raise BadArgument(f'search takes words, such as "blue stone"; got {brief(text)}.')
    hits: dict[str, Hit] = {}
    with reading(world) as view:
        most, pieces = count_argument("limit", limit), evidence_pieces(view)
        for at, score in view.reasoner.finder.rank(text, [p for _, p in pieces], embed=embed):
            if len(hits) == most:
                break
            evidence, snippet = pieces[at]
            if evidence not in hits and (about := read_evidence(view, evidence)):
                hits[evidence] = Hit(
                    id=evidence,
                    snippet=snippet,
                    score=score,
                    sources=about.sources,
                    uninterpreted=not about.processed,
                    claims=about.claims,
                )
    return Listing(hits.values())
