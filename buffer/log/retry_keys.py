"""What undoing a write does to the retry keys, and to the lists that are kept among them."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Sequence

from ..errors import BadArgument
from . import texts
from .journal import Entry, as_given, key_hash, set_aside
from .store import Batch, Log

# Of these, the newest for a file holds. Each kind is given with what stands for no file.
_NOTHING = {"corrections": "", "import": "", "places": "{}", "read": "", "text": ""}
_LIST = re.compile(rf"({'|'.join(_NOTHING)}):(\d+):(.+)", re.S)


def is_list(key: str) -> bool:
    return bool(_LIST.fullmatch(key))


def rename(log: Log, key: str, new: str) -> None:
    if batch := log.batch(key):
        log.drop_batch(key)
        log.drop_batch(new)
        log.remember(batch._replace(key=new))


def free(log: Log, undone: Entry) -> None:
    """Its keys may be used again, as if it had never been written."""
    own = set(undone.keys)
    for key in log.batch_keys("*") if own else ():
        if key_hash(key) in own and not is_list(key):
            rename(log, key, set_aside(key, undone))


def take_again(log: Log, redone: Entry) -> None:
    for key in log.batch_keys(set_aside("*", redone)) if redone.keys else ():
        if log.batch(own := as_given(key)[0]):
            raise BadArgument(
                f"The key {own!r} of that write has since been used for another. Nothing was "
                "written; undo the other first."
            )
        rename(log, key, own)


def put_lists_back(log: Log, undone: Sequence[Entry], later: Iterable[Entry]) -> None:
    """Add lists that say of each file what those before the undone writes did."""
    own = {key for entry in undone for key in entry.keys}
    if not own:
        return
    theirs = {key for entry in later for key in entry.keys}
    found = filter(None, map(_LIST.fullmatch, log.batch_keys("*:*:*")))
    lists = sorted((key[1], int(key[2]), key[3], key[0]) for key in found)
    counts = {kind: number for kind, number, _, _ in lists}
    newest: dict[tuple[str, str], str] = {}
    former: dict[tuple[str, str], str | None] = {}
    for kind, _, name, key in lists:
        if key_hash(key) in own:
            former.setdefault((kind, name), newest.get((kind, name)))
        elif key_hash(key) in theirs and (
            (kind, name) in former or (kind == "import" and _holds_any(log, key, undone))
        ):
            raise BadArgument(
                f"A later import of {name} rests on that write. Nothing was written; undo that "
                "import first."
            )
        newest[kind, name] = key
    blank = {"rejected": [], "canonicalized": [], "warnings": [], "replayed": False}
    receipt = json.dumps({"ids": [], "head": log.last_change(), **blank})
    for (kind, name), earlier in former.items():
        if kind == "text":
            editions = texts.editions_in(log.batches("text:*:*"))
            old = next((each for each in editions if each.key == earlier), None)
            frame, paragraphs = (old.fields["frame"], old.paragraphs) if old else ("canon", [])
            if edition := texts.packed(log, name, frame, paragraphs):
                log.remember(Batch(*edition, receipt))
        else:
            counts[kind] += 1
            number = f"{counts[kind]:09}" if kind in ("read", "corrections") else counts[kind]
            batch = log.batch(earlier) if earlier else None
            digest = batch.digest if batch else _NOTHING[kind]
            log.remember(Batch(f"{kind}:{number}:{name}", digest, receipt))


def _holds_any(log: Log, key: str, writes: Collection[Entry]) -> bool:
    batch = log.batch(key)
    spans = re.findall(r"(\d{1,18})-(\d{1,18})", batch.digest if batch else "")
    return any(
        max(int(first), each.start + 1) <= min(int(last), each.end)
        for first, last in spans
        for each in writes
    )
