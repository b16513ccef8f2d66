"""Outcomes, reviews and reputation. rules/packs/outcomes.dl and reputation.dl work them out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Literal, TypedDict, Unpack

from ...common.ids import CANON, MIND, frame_name, is_id, seq_of, slug
from ...common.results import Listing
from ...common.times import Time, When, read_number
from ...common.values import Compound, Value
from ...errors import BadArgument
from ...text import brief
from ...verbs.arguments import checked, one_or_several
from ...verbs.packs import Derived, Pack
from ...world.access import Readable, reading, reasoner_of
from ...world.items import source_name
from ...world.reasoner import View

PACK = "reputation"
DAYS = (7, 30, 90, 180)
Span = float | timedelta
Grade = Literal["correct", "partial", "incorrect", "pending"]
_COUNTS = {
    "correct": "correct", "partial": "partial", "incorrect": "incorrect", "pending": "pending",
    "lies": "lie", "mistakes": "mistake",
}  # fmt: skip


class GradingOptions(TypedDict, total=False):
    """The perspective keywords other than `as_of`. `frame` is where the claims are."""

    frame: str | None
    asserted_as_of: int | str | None
    told_as_of: float | None
    correlated: bool | None
    contexts: Iterable[str] | None


class Testimony(Derived):
    """A claim, by its row's id, and the time that it is `about`."""

    claim: str
    actor: str
    entity: str
    attribute: str
    value: Any
    stance: Literal["support", "reject"]
    about: Time | None


class Outcome(Testimony):
    """A claim and its grade. `found` is the judge's value, from the row `settled_by`."""

    confidence: float | None
    grade: Grade
    found: Any
    settled_by: str | None
    falsehood: Literal["lie", "mistake"] | None


class Review(Testimony):
    """A pending claim, whose review fell due at `due_at`: `days` after the time it is `about`."""

    about: Time
    days: float
    due_at: Time


class Reputation(Derived):
    """How well an actor's claims have held up, with counts of each kind of outcome."""

    actor: str
    judge: str
    score: float
    skill: float
    penalty: float
    correct: int
    partial: int
    incorrect: int
    pending: int
    lies: int
    mistakes: int


def span_argument(name: str, given: object) -> Time:
    """Check a length of story time, given as a number or a timedelta."""
    try:
        span = read_number(given.total_seconds() if isinstance(given, timedelta) else given)
    except BadArgument:
        span = 0
    if span < 1e-9:
        raise BadArgument(f"{name} must be a number above 0, or a timedelta; got {brief(given)}.")
    return span


def half_life_argument(given: object) -> Value:
    return "none" if given is None else span_argument("half_life", given)


def judge_argument(view: View, given: object) -> str:
    """Check a judge's frame. An empty one is allowed, unless it looks like a misspelling."""
    judge = checked("judge", frame_name, given)
    frames = view.reasoner.index.catalogue()
    if judge != CANON and judge not in frames and MIND + judge in frames:
        raise BadArgument(f'judge: a judge is a frame. Write "{MIND}{judge}".')
    return judge


@contextmanager
def judged(
    world: Readable, pack: str, judge: str, as_of: When | None, perspective: GradingOptions
) -> Iterator[tuple[Pack, str]]:
    """Open a read, and give the named pack over it and the judge's checked frame."""
    with reading(world, {**perspective, "as_of": as_of}) as view:
        yield Pack(view, pack), judge_argument(view, judge)


def actor_argument(view: View, given: object) -> str:
    name = checked("actor", source_name, given)
    if not name:
        raise BadArgument(f"actor: {brief(given)} names nobody; give an id, such as person:ada.")
    return str(view.one("rep", name))


def claimant_argument(pack: Pack, given: object) -> str:
    """Check an actor's id. An unknown one is allowed, unless it is a claimant's bare name."""
    actor = actor_argument(pack.view, given)
    if not is_id(actor) and not pack.call("claimant", actor):
        meant = [who for who in pack.call("claimant") if who.partition(":")[2] == slug(actor)]
        if meant:
            ids = " or ".join(sorted(meant))
            raise BadArgument(f"actor: {brief(given)} has made no claim. Give the id: {ids}.")
    return actor


def reputation_of(pack: Pack, actor: str, judge: str, half_life: Value) -> Reputation:
    asked = actor, judge, half_life
    score = pack.one("reputation", *asked)
    counts = dict(pack.call("track_record", actor, judge))
    return Reputation.of(
        pack.later("reputation", *asked, score),
        actor=actor,
        judge=judge,
        score=float(score),
        skill=float(pack.one("skill", *asked)),
        penalty=float(pack.one("penalty", *asked)),
        **{field: counts.get(kind, 0) for field, kind in _COUNTS.items()},
    )


def testimony(pack: Pack, claim: str) -> dict[str, Any]:
    """The fields of a Testimony."""
    actor, entity, attribute, value, stance = pack.one("testimony", claim)
    return {
        "claim": claim,
        "actor": actor,
        "entity": entity,
        "attribute": attribute,
        "value": pack.view.value(value, seq_of(claim)),
        "stance": stance,
        "about": pack.one("about_time", claim),
    }


def outcome_of(pack: Pack, claim: str, judge: str) -> Outcome:
    view, seq, grade = pack.view, seq_of(claim), pack.one("fares", claim, judge)
    value = pack.one("testimony", claim)[3]
    findings = () if grade == "pending" else pack.call("outcome", claim, judge)
    found, row = min(findings, key=lambda f: (f[0] != value, f[1], str(f)), default=(None, None))
    kind = pack.one("falsehood", claim, judge) if grade == "incorrect" else None
    goal = ("falsehood", claim, judge, kind) if kind else ("fares", claim, judge, grade)
    return Outcome.of(
        pack.later(*goal),
        **testimony(pack, claim),
        confidence=view.fact(seq).confidence,
        grade=grade,
        found=view.value(found, seq_of(row)) if row else None,
        settled_by=row,
        falsehood=kind,
    )


def outcomes(
    world: Readable,
    actor: str | None = None,
    judge: str = CANON,
    as_of: When | None = None,
    **perspective: Unpack[GradingOptions],
) -> Listing[Outcome]:
    """Each claim that counts, graded by the judge's direct stated and observed facts."""
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        actors = pack.call("claimant") if actor is None else [claimant_argument(pack, actor)]
        found = [
            outcome_of(pack, claim, frame)
            for who in actors
            for claim in pack.call("answers_for", who, frame)
        ]
    return Listing(sorted(found, key=lambda outcome: seq_of(outcome.claim)))


def due(
    world: Readable,
    as_of: When | None = None,
    days: float | Iterable[float] = DAYS,
    *,
    day: Span | None = None,
    judge: str = CANON,
    **perspective: Unpack[GradingOptions],
) -> Listing[Review]:
    """Every review of a pending claim that has fallen due, oldest first.

    A `day` is 86,400 seconds where times are dates, and otherwise one unit of story time.
    """
    after = Compound(tuple(map(_days, one_or_several(days))))
    usual = 86_400 if reasoner_of(world).tracking else "usual"
    length = usual if day is None else span_argument("day", day)
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        asked = frame, after, length
        found = [_review(pack, asked, *row) for row in pack.call("review_due", *asked)]
    return Listing(sorted(found, key=lambda one: (one.due_at, seq_of(one.claim))))


def reputation(
    world: Readable,
    actor: str,
    judge: str = CANON,
    as_of: When | None = None,
    half_life: Span | None = None,
    **perspective: Unpack[GradingOptions],
) -> Reputation:
    """How far to trust an actor: `score`, from `skill` and a `penalty` for miscalibration.

    `half_life` is in units of story time, which for dates are seconds; or a timedelta.
    """
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        who = claimant_argument(pack, actor)
        return reputation_of(pack, who, frame, half_life_argument(half_life))


def reputations(
    world: Readable,
    judge: str = CANON,
    as_of: When | None = None,
    half_life: Span | None = None,
    **perspective: Unpack[GradingOptions],
) -> Listing[Reputation]:
    """The reputation of everyone who has made a claim, best first."""
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        fading = half_life_argument(half_life)
        found = [reputation_of(pack, actor, frame, fading) for actor in pack.call("claimant")]
    return Listing(sorted(found, key=lambda one: (-one.score, one.actor)))


def _days(given: object) -> Time:
    return 0 if type(given) in (int, float) and not given else span_argument("each of days", given)


def _review(pack: Pack, asked: tuple[Value, ...], claim: str, days: Value, due: Value) -> Review:
    return Review.of(
        pack.later("review_due", *asked, claim, days, due),
        **testimony(pack, claim),
        days=days,
        due_at=due if isinstance(due, int) else float(due),
    )
