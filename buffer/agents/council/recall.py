"""Finds past claims by their words. rules/packs/recall.dl ranks them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, Unpack

from ...common.ids import CANON, is_id, seq_of
from ...common.results import Listing
from ...common.times import When
from ...common.values import Value, to_python
from ...errors import BadArgument
from ...search.words import tokens
from ...text import brief
from ...verbs.arguments import count_argument
from ...verbs.packs import Pack
from ...world.access import Readable
from .grading import (
    GradingOptions,
    Span,
    Testimony,
    half_life_argument,
    judged,
    testimony,
)

PACK = "briefing"  # it uses `recall`, and the two verbs then share what they derive
Validity = Literal["validated", "partially_valid", "unknown", "outdated", "disproven"]


class Recalled(Testimony):
    """A past claim, with the five factors of its `score`.

    `accuracy`, `calibration` and `outcomes` are its actor's. A verdict or a ballot has a `question`
    and `reasons`.
    """

    kind: Literal["claim", "ballot", "verdict"]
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


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        yield value.partition(":")[2] if isinstance(value, str) and is_id(value) else str(value)


class Search:
    """Scores the recorded claims against one search text."""

    def __init__(self, pack: Pack, text: str, judge: str, half_life: Span | None) -> None:
        self.pack = pack
        self.judge = judge
        self.half_life = half_life_argument(half_life)
        self._words = cache(self._words_of)
        claims = sorted(pack.call("on_file", None, judge), key=seq_of)
        found = pack.view.reasoner.finder.rank(text, list(map(self._text, claims)))
        self._similarities = {claims[at]: score for at, score in found}

    def similarity(self, claim: str) -> float:
        return self._similarities.get(claim, 0)

    def _words_of(self, value: Value) -> list[str]:
        """Tokenise a value. An id also brings the words of the thing's names."""
        plain = to_python(value)
        words = tokens(" ".join(_texts(plain)))
        if isinstance(plain, str) and is_id(plain):
            names = self.pack.call("goes_by", plain)
            words = sorted({*words, *tokens(" ".join(map(str, names)))})
        return words

    def proceedings(self, claim: str) -> tuple[str, dict[str, Any]]:
        """Whether it is a `verdict`, a `ballot` or a plain `claim`, and what was noted with it."""
        kind, noted = self.pack.one("proceedings", claim) or ("claim", None)
        return kind, {} if noted is None else to_python(noted)

    def _text(self, claim: str) -> str:
        *about, _ = self.pack.one("testimony", claim)
        words = [word for part in about for word in self._words(part)]
        noted = self.proceedings(claim)[1]
        words += tokens(" ".join(_texts([noted.get("question", ""), _reasons(noted)])))
        return " ".join(words)

    def asked(self, claim: str) -> tuple[Value, ...]:
        likeness = self.similarity(claim)
        return claim, likeness if likeness % 1 else int(likeness), self.judge, self.half_life

    def score(self, claim: str) -> Value:
        return self.pack.one("recalled", *self.asked(claim))

    def best(self, most: int | None) -> list[str]:
        """Rank the claims that share a word with the text. Ties go to the newest."""
        found = filter(self.similarity, self.pack.call("on_file", None, self.judge))
        return sorted(found, key=lambda c: (-float(self.score(c)), -seq_of(c)))[:most]

    def recalled(self, claim: str) -> Recalled:
        pack = self.pack
        actor = pack.one("testimony", claim)[0]
        accuracy, calibration, outcomes = pack.one("credentials", actor, self.judge, self.half_life)
        kind, noted = self.proceedings(claim)
        return Recalled.of(
            pack.later("recalled", *self.asked(claim), self.score(claim)),
            **testimony(pack, claim),
            kind=kind,
            score=float(self.score(claim)),
            similarity=float(self.similarity(claim)),
            accuracy=float(accuracy),
            calibration=float(calibration),
            outcomes=outcomes,
            validity=pack.one("validity", claim, self.judge),
            question=noted.get("question"),
            reasons=_reasons(noted),
        )


def _reasons(noted: dict[str, Any]) -> list[Any]:
    return [reason for reason in noted.get("reasons") or [noted.get("reason")] if reason]


def recall(
    world: Readable,
    text: str,
    limit: int | None = 10,
    *,
    judge: str = CANON,
    as_of: When | None = None,
    half_life: Span | None = None,
    **perspective: Unpack[GradingOptions],
) -> Listing[Recalled]:
    """The past claims and verdicts that share words with a text, the most useful first."""
    most = None if limit is None else count_argument("limit", limit)
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        search = Search(pack, text_argument("text", text), frame, half_life)
        return Listing(map(search.recalled, search.best(most)))
