"""Takes erased words out of what stays: details of rows, receipts, model replies and labels."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ....common.ids import row_id
from ....common.times import Time
from ....common.values import to_engine
from ....log.corrections import PREFIX as CORRECTIONS
from ....log.journal import as_given
from ....log.record import DECISION, ERASED, ORIGIN, RETRACT, Row, details
from ....log.store import Batch
from .reach import Reach
from .words import BLANK, Words

# Details that hold none of a user's words, and that a row needs in order to work.
_STRUCTURE = {
    "mode", "stance", "takes", "line", "from_latest", "until_earliest", "asserted_at", "written_as",
    "digest", "size", "part", "parts", "encoding", "syntax", "functions", "seq", "allowed",
    "grain", "step", "sheet", "guessed", "links",
}  # fmt: skip
_READINGS = ("prose:", "manuscript:")  # the keys under which texts are remembered as read
_NOTICE = "some of what this wrote has since been erased, and was not written again"


def redacted_rows(reach: Reach) -> list[Row]:
    """Return the rows that stay and must change, as they are to be."""
    changed = []
    for row in reach.rows.values():
        if row.seq not in reach.gone and (row.details or row.op == RETRACT):
            old = details(row)
            new = {name: _detail(reach, name, part) for name, part in old.items()}
            new = _stripped(row, new) if row.seq in reach.stripped else new
            source = "" if row.op == RETRACT and reach.words.are_in(row.source) else row.source
            if (new, source) != (old, row.source):
                changed.append(row._replace(details=to_engine(new) if new else "", source=source))
    return changed


def _detail(reach: Reach, name: str, part: Any) -> Any:
    if name == "quote":
        return BLANK if isinstance(part, str) and part in reach.quotes else part
    if name == "evidence" and isinstance(part, list):
        # An evidence id is a hash of its words, so the citation names the tombstone instead.
        gone = reach.gone_evidence
        return [row_id(gone[id][0].seq) if id in gone else id for id in part]
    if name in _STRUCTURE or not reach.words.are_in(part):
        return part
    return reach.words.blanked(part)


def _stripped(row: Row, kept: dict[str, Any]) -> dict[str, Any]:
    if row.op != DECISION:
        return {}
    rulings = [[BLANK, policy, level, BLANK] for _, policy, level, _ in kept["rulings"]]
    return kept | {"subject": BLANK, "fields": {}, "rulings": rulings}


def redacted_batches(
    reach: Reach, batches: Iterable[Batch], texts: Mapping[str, str]
) -> dict[str, Batch]:
    """Return the retry keys that must change: each old key, and what takes its place.

    `texts` are the new digests of those that hold a text.
    """
    gone, words = set(map(row_id, reach.gone)), reach.words
    receipts = {batch: json.loads(batch.receipt) for batch in batches}
    hit = {
        batch.key
        for batch, receipt in receipts.items()
        if gone.intersection(receipt["ids"] + receipt.get("refusals", []))
    }
    hit |= {as_given(key)[0] for key in hit} - {batch.key for batch in receipts}
    files = {details(row).get(ORIGIN) for row in reach.gone.values()}
    changed = {}
    for batch, old in receipts.items():
        new, digest = dict(old), texts.get(batch.key, batch.digest)
        for name in new.keys() & {"warnings", "canonicalized", "declined"}:
            new[name] = words.blanked(new[name])
        new["rejected"] = [p | {"reason": words.blanked(p["reason"])} for p in new["rejected"]]
        if "reply" in new and (batch.key.rpartition(":")[0] in hit or words.are_in(new["reply"])):
            new["reply"] = {} if batch.key.endswith(":registry") else None
        if batch.key in hit:
            new |= {"warnings": [_NOTICE], "canonicalized": []}
            if batch.key.startswith(_READINGS):
                new["ids"] = [id for id in new["ids"] if id not in gone]
            elif not batch.key.startswith("pbuffer:"):  # whose digest says which rows it brought
                digest = ERASED
        if batch.key.startswith("read:") and batch.key.split(":", 2)[-1] in files:
            digest = ""  # a hash of all that the file said
        if batch.key.startswith("places:") and words.are_in(digest):
            digest = _without_places(digest, words)
        if batch.key.startswith(CORRECTIONS):
            digest = "\n".join(words.blanked(digest.split("\n"), ""))
        key = _key(batch.key, words)
        if (key, digest, new) != (batch.key, batch.digest, old):
            changed[batch.key] = Batch(key, digest, json.dumps(new))
    return changed


def _key(key: str, words: Words) -> str:
    """Our own keys start with a kind and a number or a hash, which must stay as they are."""
    own, undone = as_given(key)
    if undone:
        return key.removesuffix(own) + _key(own, words)
    ours = key.startswith((*_READINGS, "import:", "places:", "text:", "read:", "pbuffer:"))
    *start, rest = key.split(":", 2) if ours else [key]
    return key if key.startswith(_READINGS) else ":".join([*start, words.replaced(rest)])


def _without_places(listed: str, words: Words) -> str:
    try:
        places = dict(json.loads(listed))
    except (ValueError, TypeError):  # a user's own key may look like ours
        return listed
    return json.dumps({place: seqs for place, seqs in places.items() if not words.are_in(place)})


def kept_labels(reach: Reach, labels: Mapping[Time, str]) -> dict[Time, str]:
    """Return the chapter labels that hold no erased word, and that were not erased rows' alone."""
    emptied = {row.told_at for row in reach.gone.values()}
    emptied -= {row.told_at for row in reach.rows.values() if row.seq not in reach.gone}
    return {
        place: label
        for place, label in labels.items()
        if place not in emptied and not reach.words.are_in(label)
    }
