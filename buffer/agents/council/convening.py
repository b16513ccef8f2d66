"""Convening a council, and following its dissent."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Unpack

from ...common.ids import CANON, seq_of
from ...common.results import Listing
from ...common.times import Time, When
from ...errors import BadArgument
from ...text import brief
from ...verbs.arguments import count_argument
from ...verbs.packs import Pack
from ...world.access import Writable, locked, reasoner_of, time_argument, view_of, writing
from ...world.reasoner import View
from . import briefing
from .grading import (
    GradingOptions,
    Span,
    actor_argument,
    half_life_argument,
    judge_argument,
    judged,
)
from .members import Member, Members, named
from .recording import PACK, Question, read_question
from .sitting import Sitting
from .verdicts import Dissent, Verdict

COUNCIL = "agent:council"


def convene(
    world: Writable,
    question: str | Sequence[Any] | Mapping[str, Any],
    members: Members,
    *,
    about: When | None = None,
    as_of: When | None = None,
    rounds: int = 3,
    quorum: float | None = None,
    timeout: Span = 60,
    judge: str = CANON,
    half_life: Span | None = None,
    actor: str = COUNCIL,
) -> Verdict:
    """Ask every member at once, weigh their ballots by reputation, and record the verdict.

    `question` is text, or `(entity, attribute)`. `about` is the time that it concerns, and
    `as_of` when it is put. `quorum` is a count or a fraction, by default more than half.
    `timeout` is in seconds, for each round. `actor` is the council's own name.
    """
    text, entity, attribute = read_question(question)
    given, limit = named(members), count_argument("rounds", rounds, 1)
    needed, seconds = _quorum(quorum, len(given)), _seconds(timeout)
    about = time_argument(world, "about", about)
    made_at, fading = time_argument(world, "as_of", as_of), half_life_argument(half_life)
    with locked(world):
        if reasoner_of(world).log.read_only or reasoner_of(world).busy:
            with writing(world):  # raises now, before any member is troubled
                pass
        view = view_of(world)
        frame, council = judge_argument(view, judge), actor_argument(view, actor)
        seated = _seated(view, given, council)
        now = _present(world, view, frame) if made_at is None else made_at
        about = now if about is None else about
        asked = min(now, about) if made_at is None else made_at
        pack = Pack(view.at(as_of=asked), PACK)
        weights = {who: float(pack.one("reputation", who, frame, fading)) for who in seated}
        terms = {"seq": world.head, "as_of": asked, "judge": frame, "half_life": fading}
        when = reasoner_of(world).chronology.show(about)
        put = Question(text or f"What is {entity} {attribute} at {when}?", entity, attribute, about)
        background = briefing.brief(
            world, put.text, judge=frame, as_of=asked, half_life=half_life
        ).text
    sitting = Sitting(
        world, put, seated, council, needed, seconds, terms, made_at, weights, background
    )
    return sitting.run(limit)


def _present(world: Writable, view: View, judge: str) -> Time:
    if reasoner_of(world).tracking:
        return view.axes.as_of
    now: Time = max([world.cursor, *Pack(view, PACK).call("present", judge)])
    return now


def dissent(
    world: Writable,
    judge: str = CANON,
    as_of: When | None = None,
    **perspective: Unpack[GradingOptions],
) -> Listing[Dissent]:
    """Each ballot that stood against a verdict, and whether it has proved right."""
    with judged(world, PACK, judge, as_of, perspective) as (pack, frame):
        found = [_dissent(pack, frame, *row) for row in pack.call("dissent_stands", frame)]
    return Listing(sorted(found, key=lambda d: tuple(map(seq_of, (d.verdict, d.ballot)))))


def _dissent(pack: Pack, judge: str, verdict: str, ballot: str, status: str) -> Dissent:
    fact = pack.view.fact(seq_of(ballot))
    return Dissent.of(
        pack.later("dissent_stands", judge, verdict, ballot, status),
        verdict=verdict,
        question=fact.details["ballot"].get("question", ""),
        ballot=ballot,
        member=pack.one("ballot", ballot)[0],
        value=fact.value,
        reason=fact.details["ballot"].get("reason", ""),
        status=status,
    )


def _seated(view: View, given: Sequence[tuple[Any, Member]], council: str) -> dict[str, Member]:
    seated: dict[str, Member] = {}
    for name, member in given:
        who = actor_argument(view, name)
        if who in seated or who == council:
            other = "the council itself" if who == council else "another member"
            raise BadArgument(f"The member {brief(name)} is {other}; give each its own id.")
        seated[who] = member
    return seated


def _quorum(given: object, members: int) -> int:
    if given is None:
        return members // 2 + 1
    if isinstance(given, float) and 0 < given <= 1:
        return max(math.ceil(round(given * members, 9)), 1)
    if type(given) is not int or not 1 <= given <= members:
        raise BadArgument(
            f"quorum must be a count from 1 to {members}, or a fraction; got {brief(given)}."
        )
    return given


def _seconds(given: object) -> float:
    seconds = given.total_seconds() if isinstance(given, timedelta) else given
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds > 0:
        raise BadArgument(f"timeout must be a number of seconds above 0; got {brief(given)}.")
    return float(min(seconds, 1e9))
