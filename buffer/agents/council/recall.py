"""Recalls claims, facts and evidence. rules/packs/recall.dl ranks them."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable
from typing import Any, Literal, Unpack

from ...common.ids import CANON, seq_of
from ...common.results import Listing
from ...common.times import Time, When
from ...common.values import Value
from ...errors import BadArgument
from ...search.arguments import Embed
from ...text import brief
from ...verbs.arguments import count_argument
from ...verbs.packs import Derived, Pack
from ...world.access import Readable
from .grading import GradingOptions, Span, half_life_argument, judged, testimony
from .memories import Memory, likenesses, proceedings, reasons_in

PACK = "briefing"  # it uses `recall`, and the two verbs then share what they derive
Validity = Literal["validated", "partially_valid", "unknown", "outdated", "disproven"]


class Recalled(Derived):
    """A past claim, a fact with no source or a piece of evidence, and the factors of its `score`.

    `claim` is its id. `accuracy`, `calibration` and `outcomes` are its actor's; a fact and evidence
    have no actor, and count as a stranger's. Evidence is its own `entity`, and its `value` is the
    part that matched. A verdict or a ballot has a `question` and `reasons`.
    """

    claim: str
    actor: str | None
    entity: str
    attribute: str
    value: Any
    stance: Literal["support", "reject"]
    about: Time | None
    kind: Literal["claim", "ballot", "verdict", "fact", "evidence"]
    score: float
    similarity: float
    accuracy: float
    calibration: float
    outcomes: int
    validity: Validity
    question: str | None
    reasons: list[Any]


def text_argument(name: str, given: object) -> str:
    if not isinstance(given, str) or not given.strip():
        raise BadArgument(f'{name} must be some words, such as "the gem"; got {brief(given)}.')
    return given


def reaches_evidence(as_of: When | None, perspective: GradingOptions) -> bool:
    """Evidence has no frame and no place in the story, so any such limit leaves it out."""
    limits = {"as_of": as_of, **perspective}
    limits.pop("asserted_as_of", None)
    return limits.pop("frame", None) in (None, CANON) and all(
        limit is None for name, limit in limits.items() if name.endswith("as_of")
    )


class Search:
    """Scores all that is on record against one text."""

    def __init__(
        self,
        pack: Pack,
        text: str,
        judge: str,
        half_life: Span | None,
        embed: Embed | None,
        *,
        with_evidence: bool,
    ) -> None:
        self.pack = pack
        self.judge = judge
        self.half_life = half_life_argument(half_life)
        self.found = likenesses(pack, text, judge, embed, with_evidence=with_evidence)

    def similarity(self, id: str) -> float:
        return self.found[id].similarity if id in self.found else 0

    def _asked(self, id: str) -> tuple[Value, ...]:
        likeness = self.similarity(id)
        return id, likeness if likeness % 1 else int(likeness), self.judge, self.half_life

    def best(
        self, most: int | None, wanted: Callable[[Memory], bool] = lambda _: True
    ) -> list[Recalled]:
        """The best by score. Ties go to the newest."""
        ranked: list[tuple[float, int, Memory]] = []
        for place, (memory, similarity) in enumerate(self.found.values() if most != 0 else ()):
            if most and len(ranked) >= most and similarity <= -ranked[most - 1][0]:
                break  # no score is above its similarity
            if wanted(memory) and (score := self.pack.one("recalled", *self._asked(memory.id))):
                insort(ranked, (-float(score), place, memory))
        return [self._recalled(memory) for *_, memory in ranked[:most]]

    def _recalled(self, memory: Memory) -> Recalled:
        pack, id = self.pack, memory.id
        kind, noted = proceedings(pack, id) if memory.kind == "claim" else (memory.kind, {})
        actor, validity = pack.one("recollection", id, self.judge)
        accuracy, calibration, outcomes = pack.one("credentials", actor, self.judge, self.half_life)
        score = pack.one("recalled", *self._asked(id))
        return Recalled.of(
            pack.later("recalled", *self._asked(id), score),
            **self._statement(memory),
            kind=kind,
            score=float(score),
            similarity=float(self.similarity(id)),
            accuracy=float(accuracy),
            calibration=float(calibration),
            outcomes=outcomes,
            validity=validity,
            question=noted.get("question"),
            reasons=reasons_in(noted),
        )

    def _statement(self, memory: Memory) -> dict[str, Any]:
        pack, id = self.pack, memory.id
        if memory.kind == "claim":
            return testimony(pack, id)
        entity, attribute, value, about = id, "text", memory.text, None
        if memory.kind == "fact":
            entity, attribute, value = pack.one("bare_fact", id)
            value, about = pack.view.value(value, seq_of(id)), pack.view.fact(seq_of(id)).valid_from
        said = {"entity": entity, "attribute": attribute, "value": value, "about": about}
        return {"claim": id, "actor": None, "stance": "support", **said}


def recall(
    world: Readable,
    text: str,
    limit: int | None = 10,
    *,
    judge: str = CANON,
    as_of: When | None = None,
    half_life: Span | None = None,
    embed: Embed | None = None,
    **perspective: Unpack[GradingOptions],
) -> Listing[Recalled]:
    """The claims, verdicts, facts and evidence that bear on a text, the most useful first."""
    most = None if limit is None else count_argument("limit", limit)
    sought, with_evidence = text_argument("text", text), reaches_evidence(as_of, perspective)
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        search = Search(pack, sought, frame, half_life, embed, with_evidence=with_evidence)
        return Listing(search.best(most))
