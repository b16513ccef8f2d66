"""Gathers a brief. rules/packs/briefing.dl says what is a lesson, an error or a blind spot."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from typing import Any, Unpack

from ...common.ids import CANON, seq_of
from ...common.times import When
from ...common.values import Compound
from ...search.arguments import Embed
from ...verbs.arguments import count_argument
from ...world.access import Readable, reasoner_of
from .briefs import BlindSpot, Brief, Lesson, Prompts, RepeatedError, StandingVerdict
from .grading import (
    GradingOptions,
    Outcome,
    Reputation,
    Span,
    judged,
    outcome_of,
    reputation_of,
)
from .memories import proceedings
from .recall import PACK, Recalled, Search, reaches_evidence, text_argument


class _Gatherer:
    """Collects each part of a brief, ordered by similarity to the question, then newest first."""

    def __init__(self, search: Search, most: int) -> None:
        self.search = search
        self.pack = search.pack
        self.judge = search.judge
        self.most = most
        best = max(map(search.similarity, search.found), default=0)
        self.related = set(
            takewhile(
                lambda id: self.pack.call("bears_on", search.similarity(id), best), search.found
            )
        )

    def known(self) -> list[Recalled]:
        return self.search.best(self.most, lambda m: m.kind != "claim" and m.id in self.related)

    def nearness(self, claims: Iterable[str]) -> tuple[float, int]:
        return max((self.search.similarity(claim), seq_of(claim)) for claim in claims)

    def nearest(self, rows: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        """Keep the rows nearest to the question. Each row's last column is a list of claims."""
        return sorted(rows, key=lambda row: self.nearness(row[-1].parts), reverse=True)[: self.most]

    def outcome(self, claim: str) -> Outcome:
        return outcome_of(self.pack, claim, self.judge)

    def verdicts(self) -> list[StandingVerdict]:
        found = dict(self.pack.call("standing_verdict", None, self.judge))
        verdicts = []
        for claim in sorted(found, key=lambda c: self.nearness([c]), reverse=True)[: self.most]:
            noted = proceedings(self.pack, claim)[1]
            verdict = StandingVerdict.of(
                self.pack.later("standing_verdict", claim, self.judge, found[claim]),
                question=noted.get("question", ""),
                validity=found[claim],
                reasons=noted.get("reasons", []),
                dissent=noted.get("dissent", []),
                outcome=self.outcome(claim),
            )
            verdicts.append(verdict)
        return verdicts

    def lessons(self) -> list[Lesson]:
        pack, similarity = self.pack, self.search.similarity
        near = (id for id in self.related if self.search.found[id].memory.kind == "claim")
        found = [
            (pack.one("lesson_rank", kind, similarity(claim)), seq_of(claim), claim, kind)
            for claim in near
            for kind in pack.call("lesson", claim, self.judge)
        ]
        return [
            Lesson.of(
                pack.later("lesson", claim, self.judge, kind),
                kind=kind,
                outcome=self.outcome(claim),
            )
            for *_, claim, kind in sorted(found, reverse=True)[: self.most]
        ]

    def repeated_errors(self) -> list[RepeatedError]:
        return [
            RepeatedError.of(
                self.pack.later("repeated_error", self.judge, actor, attribute, claims),
                actor=actor,
                attribute=attribute,
                claims=_ids(claims),
            )
            for actor, attribute, claims in self.nearest(
                self.pack.call("repeated_error", self.judge)
            )
        ]

    def advised(self, advice: str, order: int) -> list[Reputation]:
        asked = self.judge, self.search.half_life
        actors = self.pack.call("advice", None, *asked, advice)
        found = (reputation_of(self.pack, actor, *asked) for actor in actors)
        return sorted(found, key=lambda one: (order * one.score, one.actor))[: self.most]

    def blind_spots(self) -> list[BlindSpot]:
        return [
            BlindSpot.of(
                self.pack.later("blind_spot", self.judge, entity, attribute, kind, claims),
                entity=entity,
                attribute=attribute,
                kind=kind,
                claims=_ids(claims),
            )
            for entity, attribute, kind, claims in self.nearest(
                self.pack.call("blind_spot", self.judge)
            )
        ]


def _ids(claims: Compound) -> list[str]:
    return sorted(claims.parts, key=seq_of)


def brief(
    world: Readable,
    question: str,
    *,
    prompts: Prompts = (),
    compact: bool = False,
    limit: int = 5,
    judge: str = CANON,
    as_of: When | None = None,
    half_life: Span | None = None,
    embed: Embed | None = None,
    **perspective: Unpack[GradingOptions],
) -> Brief:
    """What is known, standing verdicts, lessons, repeated errors, whom to trust and blind spots.

    Each part has at most `limit` items. The result's `text` is a prompt: the `prompts` files in
    order, with the brief where one of them says `{{brief}}`, or else last.
    """
    sought, with_evidence = (
        text_argument("question", question),
        reaches_evidence(as_of, perspective),
    )
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        search = Search(pack, sought, frame, half_life, embed, with_evidence=with_evidence)
        gatherer = _Gatherer(search, count_argument("limit", limit))
        fields = {
            "question": question,
            "known": gatherer.known(),
            "verdicts": gatherer.verdicts(),
            "lessons": gatherer.lessons(),
            "repeated_errors": gatherer.repeated_errors(),
            "trust": gatherer.advised("trust", -1),
            "doubt": gatherer.advised("doubt", 1),
            "blind_spots": gatherer.blind_spots(),
            "zone": reasoner_of(world).settings["zone"],
        }
    axis = reasoner_of(world).chronology
    text = Brief.of_fields(fields, axis).compose(prompts, compact=compact)
    return Brief.of_fields(fields | {"text": text}, axis)
