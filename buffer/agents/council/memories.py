"""What a recall or a brief may find, and how like the sought text each is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from ...common.ids import is_id, seq_of
from ...common.values import Value, to_python
from ...log.record import VALUE_TYPE
from ...search.arguments import Embed
from ...verbs.packs import Pack
from ..claims.evidence import evidence_pieces

_CONTRAST = 3


class Memory(NamedTuple):
    """A claim, a fact or a piece of evidence. Its `other_words` can be sought, but say nothing."""

    id: str
    kind: Literal["claim", "fact", "evidence"]
    text: str
    other_words: str = ""


class Likeness(NamedTuple):
    memory: Memory
    similarity: float


def likenesses(
    pack: Pack, text: str, judge: str, embed: Embed | None, *, with_evidence: bool
) -> dict[str, Likeness]:
    """All that bears on a text, by id: the most like it first, and then the newest."""
    memories = sorted(_Wording(pack).rows(judge), key=lambda each: -seq_of(each.id))
    if with_evidence:
        memories += [Memory(id, "evidence", piece) for id, piece in evidence_pieces(pack.view)]
    matches = pack.view.reasoner.finder.rank(
        text, [m.text for m in memories], embed=embed, also=[m.other_words for m in memories]
    )
    found: dict[str, Likeness] = {}
    for at, score in matches:
        # Lesser matches are marked down, or a trusted speaker's aside would outrank the answer.
        similarity = score * (score / matches[0].score) ** (_CONTRAST - 1)
        found.setdefault(memories[at].id, Likeness(memories[at], similarity))
    return found


def proceedings(pack: Pack, claim: str) -> tuple[str, dict[str, Any]]:
    """Whether it is a `verdict`, a `ballot` or a plain `claim`, and what was noted with it."""
    kind, noted = pack.one("proceedings", claim) or ("claim", None)
    return kind, {} if noted is None else to_python(noted)


def reasons_in(noted: dict[str, Any]) -> list[Any]:
    return [reason for reason in noted.get("reasons") or [noted.get("reason")] if reason]


class _Wording:
    """Puts rows into words: `person:ada`, `allergic_to` and `nuts` are "ada allergic to nuts"."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.words = cache(lambda value: " ".join(_texts(to_python(value))))
        self.names = cache(self._names)

    def _names(self, value: Value) -> str:
        is_thing = isinstance(value, str) and is_id(value)
        return " ".join(sorted(map(str, self.pack.call("goes_by", value)))) if is_thing else ""

    def said(self, *parts: Value) -> str:
        return " ".join(map(self.words, parts))

    def rows(self, judge: str) -> Iterator[Memory]:
        pack, names = self.pack, self.names
        for claim, actor, entity, attribute, value in pack.call("filed", judge):
            text = self.said(entity, attribute, value)
            if noted := proceedings(pack, claim)[1]:
                text = ". ".join([text, *_texts([noted.get("question", ""), reasons_in(noted)])])
            others = self.words(actor), names(actor), names(entity), names(value)
            yield Memory(claim, "claim", text, " ".join(others))
        facts = sorted(pack.call("bare_fact"), key=lambda row: seq_of(row[0]))
        for (entity, attribute, value), fact in {row[1:]: row[0] for row in facts}.items():
            if pack.view.records[seq_of(fact)][VALUE_TYPE] not in ("delta", "unresolved"):
                text = self.said(entity, attribute, value)
                yield Memory(fact, "fact", text, f"{names(entity)} {names(value)}")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        is_thing = isinstance(value, str) and is_id(value)
        yield (value.partition(":")[2] if is_thing else str(value)).replace("_", " ")
