"""Compiles the times that a clause is put under: dates, chapters, events and other clauses."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..common.chronology.steps import just_before
from .context import BadEnding, Context, Unfit, words_of
from .goals import UNDATED, Scope, literal
from .tree import Clause, Limit, Noun, Number, Phrase, Role, Time, is_asked
from .windows import Window

if TYPE_CHECKING:
    from .clauses import Clauses


_DAYS_IN = {"day": 1, "week": 7}


class _Anchor(NamedTuple):
    """Terms for a stretch of time, and for the moment before it."""

    start: str
    last: str
    before: str
    told: str = ""


def _dated(compiler: Clauses, relation: str, window: Window, is_main: bool) -> _Anchor:
    c, (start, last, told) = compiler.c, window
    limit = c.view.confinement.as_of
    last = min(last, limit) if start <= limit else last
    told = told and min(told, c.home.axes.told_as_of)
    if is_main and relation not in ("since", "after"):
        c.reach(as_of=just_before(start) if relation == "before" else last)
    before = literal(just_before(start))
    return _Anchor(literal(start), literal(last), before, "" if told is None else literal(told))


def offset_of(phrase: Phrase | None) -> Role | None:
    """Return the "before Bo died" of "two days before Bo died"."""
    roles = phrase.roles if isinstance(phrase, Noun) else ()
    return next((role for role in roles if role.name in ("before", "after")), None)


def _counted_from(compiler: Clauses, noun: Noun, out: list[str]) -> tuple[str, int]:
    """Return the time that an offset counts from, and the days in one of its steps."""
    role = offset_of(noun)
    if role is None or noun.lemma not in _DAYS_IN:
        raise Unfit
    start = _anchor(compiler, Limit("during", role.value), out, is_main=False).start
    return start, _DAYS_IN[noun.lemma] * (1 if role.name == "after" else -1)


def days_between(compiler: Clauses, noun: Noun, time: str, answer: str, out: list[str]) -> None:
    """Compile "how many days after Bo died" for a case that starts at `time`."""
    start, step = _counted_from(compiler, noun, out)
    if abs(step) != 1:
        raise Unfit
    first, second = (start, time) if step > 0 else (time, start)
    out.append(f"days_from({first}, {second}, {answer})")


def _anchor(compiler: Clauses, limit: Limit, out: list[str], is_main: bool) -> _Anchor:
    c, value = compiler.c, limit.value
    if isinstance(value, Noun) and value.comparison and offset_of(value):
        (time, step), count = _counted_from(compiler, value, out), value.comparison.other
        if not (isinstance(count, Number) and isinstance(count.value, int)):
            raise Unfit
        start, last = compiler.terms.fresh("Day"), compiler.terms.fresh("Last")
        out.append(c.home_scope.atom("day_offset", time, str(step * count.value), start, last))
        return _Anchor(start, last, start)
    if isinstance(value, Time):
        if window := c.window(value.text):
            return _dated(compiler, limit.relation, window, is_main)
        if limit.relation in ("at", "since", "until") and any(map(str.isdigit, value.text)):
            c.time(value.text)  # says what is wrong with it
        words = value.text.lower().removeprefix("the ")
        value = Noun(words, words, determiner="the")
    if not isinstance(value, Clause):
        assert value is not None
        value = Clause("happen", (Role("subject", value),))
    is_state = compiler.is_state(value)
    case = compiler.case(value, c.home_scope.but(extent="stretch"), out)
    last, before = case.start, compiler.terms.fresh("Before")
    if not is_state:
        out.append(f"{case.start} > {UNDATED}")
    else:
        last = compiler.terms.fresh("Last")
        out.append(c.home_scope.atom("last_moment", case.start, case.end, last))
    if limit.relation == "before":
        out.append(f"time_before({case.start}, {before})")
    return _Anchor(case.start, last, before)


def titled(c: Context, clause: Clause) -> Clause:
    """Return a clause with "in The Storm" as a time, if that is a chapter and not a thing."""

    def as_time(phrase: Phrase | None) -> Time | None:
        if phrase is None or is_asked(phrase) or offset_of(phrase):
            return None
        words = phrase.typed if isinstance(phrase, Noun) else words_of(phrase)
        return Time(words) if words and not c.named(words).entity_id and c.window(words) else None

    limits = [replace(each, value=as_time(each.value) or each.value) for each in clause.limits]
    roles = list(clause.roles)
    for role in clause.roles if len(roles) > 2 or clause.verb != "be" else ():
        if role.name == "in" and (time := as_time(role.value)):
            roles.remove(role)
            limits.append(Limit("during", time))
    return replace(clause, roles=tuple(roles), limits=tuple(limits))


def under(
    compiler: Clauses, clause: Clause, scope: Scope, out: list[str], *, is_main: bool
) -> Scope:
    """Return the scope that a clause's limits give it."""
    relations = [limit.relation for limit in clause.limits if isinstance(limit.value, Time)]
    if any(relations.count(each) > 1 for each in ("at", "since", "until")):
        raise BadEnding("`at`, `since` and `until` may each be given once. Keep one of each.")
    for limit in clause.limits:
        relation = limit.relation
        if limit.value is None:
            scope = scope.but(extent="stretch" if relation == "ever" else "instant")
            continue
        if is_asked(limit.value):
            continue
        start, last, before, told = _anchor(compiler, limit, out, is_main)
        if relation in ("at", "during"):
            extent = "instant" if start == last else "stretch"
            since = "" if relation == "at" and clause.tense == "perfect" else start
            scope = scope.but(since=since, as_of=last, extent=extent)
        elif relation == "before":
            scope = scope.but(as_of=before)
        elif relation == "by":
            scope = scope.but(as_of=last, extent="instant")
        elif relation == "until":
            scope = scope.but(as_of=last, extent="stretch")
        elif relation == "since":
            scope = scope.but(since=start, extent="stretch")
        else:
            scope = scope.but(since=last, after=last)
        if told and relation in ("at", "during", "by", "until"):
            scope = scope.but(told_as_of=told)
    return scope


def instant(scope: Scope) -> Scope:
    """Return the moment that a state is asked at: "after the theft" is just after it."""
    return scope.but(as_of=scope.after) if scope.after and not scope.extent else scope


def rival(compiler: Clauses, clause: Clause) -> tuple[Clause, str, Phrase] | None:
    """Part "who had it before Bo" into the clause, "before" and Bo. An event is a time instead."""
    for limit in clause.limits:
        value = limit.value
        if limit.relation not in ("before", "after") or value is None or isinstance(value, Clause):
            continue
        if isinstance(value, Time) or is_asked(value):
            continue
        try:
            if compiler.c.called.call("happened", compiler.terms.one(value)):
                continue
        except Unfit:
            continue
        others = tuple(each for each in clause.limits if each is not limit)
        return replace(clause, limits=others), limit.relation, value
    return None
