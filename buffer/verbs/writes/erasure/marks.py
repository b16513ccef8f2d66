"""What a world keeps of erased facts, so that an import knows them again without their words.

A mark is a tag and a seal. The tag is 16 bits of a salted hash of a key or an id, and tells an
import which few facts to test. The seal is a salted, slow hash of the whole fact or id.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ....common.values import to_json, to_python
from ....log.record import END, ERASURE, Row, details
from ....log.searches import rows_with_op
from ....log.store import Log
from ....world.items import Draft
from .reach import FACTS, Reach, triple
from .words import BLANK, texts

_ROUNDS = 100_000
_QUOTE = "quote"  # in place of a seal: facts of this key lost a quotation
_ID = re.compile(r"(?:knows:)?([^\s/:,.;!?()\[\]{}'\"]+(?::[^\s/:,.;!?()\[\]{}'\"]+)+)")


def _bytes(parts: Any) -> bytes:
    return to_json(parts, sort_keys=True).encode(errors="replace")


def _fact(fact: Row | Draft) -> list[Any]:
    return [fact.entity, fact.attribute, to_python(fact.value)]


def _ids(fact: Row | Draft) -> set[str]:
    said = [*_fact(fact), fact.frame, fact.source, fact.caused_by]
    return {id for text in texts(said) if ":" in text for id in _ID.findall(text)}


class Marks:
    """The marks left by all the erasures in a log."""

    def __init__(self, log: Log) -> None:
        kept = [details(row) for row in rows_with_op(log, ERASURE)]
        self.salt = str(kept[0].get("salt")) if kept else os.urandom(16).hex()
        self._marks = {str(mark) for each in kept for mark in each.get("marks", ())}
        self._tags = {mark.partition(":")[0] for mark in self._marks if _QUOTE not in mark}
        self._seals: dict[bytes, str] = {}

    def __bool__(self) -> bool:
        return bool(self._marks)

    def _tag(self, key: Any) -> str:
        return hashlib.sha256(self.salt.encode() + _bytes(key)).hexdigest()[:4]

    def _mark(self, key: Any, whole: Any) -> str:
        said = _bytes(whole)
        if said not in self._seals:
            seal = hashlib.pbkdf2_hmac("sha256", said, self.salt.encode(), _ROUNDS, dklen=8)
            self._seals[said] = seal.hex()
        return f"{self._tag(key)}:{self._seals[said]}"

    def _has(self, key: Any, *wholes: Any) -> bool:
        is_likely = self._tag(key) in self._tags
        return is_likely and any(self._mark(key, whole) in self._marks for whole in wholes)

    def for_erasure(
        self, reach: Reach, redacted: list[Row], labels: Iterable[str]
    ) -> Iterator[str]:
        """Yield the marks to keep. A fact whose like stays is marked with its frame and time."""
        yield from (self._mark(id, id) for id in reach.minted_ids())
        yield from (self._mark(label, label) for label in labels if reach.words.are_in(label))
        facts = [row for row in reach.rows.values() if row.op in FACTS and row.op != END]
        staying = {triple(row) for row in facts if row.seq not in reach.gone}
        for row in facts:
            if row.seq in reach.gone and not _ids(row) & reach.ids:
                when = [row.frame, row.valid_from] if triple(row) in staying else []
                yield self._mark([row.entity, row.attribute], _fact(row) + when)
        for row in redacted:
            if details(row).get(_QUOTE) == BLANK:
                yield f"{self._tag([row.entity, row.attribute])}:{_QUOTE}"

    def for_sentence(self, text: str) -> str:
        """Its tag says only how long it is, so that no guess at its words is quick to test."""
        return self._mark(len(text.strip()), text.strip())

    def has_sentence(self, text: str) -> bool:
        return self._has(len(text.strip()), text.strip())

    def has_name(self, name: str) -> bool:
        """Whether this id, or this chapter label, was erased."""
        return self._has(name, name)

    def has_fact(self, draft: Draft, start: Any) -> bool:
        key, fact = [draft.entity, draft.attribute], _fact(draft)
        if any(map(self.has_name, _ids(draft))):
            return True
        return self._has(key, fact, [*fact, draft.frame, start])

    def blank_quote(self, draft: Draft) -> None:
        """Blank a draft's quotation, if facts of its key have had theirs erased."""
        mark = f"{self._tag([draft.entity, draft.attribute])}:{_QUOTE}"
        if draft.details and _QUOTE in draft.details and mark in self._marks:
            draft.details = draft.details | {_QUOTE: BLANK}
