"""Finds plot holes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Unpack

from ..common.ids import WORLD
from ..common.results import show
from ..common.times import AFTER_ALL, ALWAYS, is_real
from ..common.values import NUMBER_TYPES, Value, row_key, to_python
from ..errors import BadArgument
from ..text import brief
from ..world.access import Readable, Writable, limited, reading
from ..world.models import Fact, Receipt
from ..world.perspective import Perspective, one_name_each
from ..world.reasoner import View
from .coverage import compared
from .findings import Findings, Hint, Violation
from .plan import plan_against_draft
from .settling import settle
from .why.citing import Citer
from .why.folding import WorldProver
from .writes.facts import ingest_structured

_TIMELESS = "always"
Key = tuple[Value, Value, Value, Value]  # check, subject, time and message


def _doubt(found: Violation) -> tuple[int, int]:
    """A guess may be wrong, and a character may lie or be mistaken."""
    guesses = {fact.details.get("quote") for fact in found.facts if fact.guessed}
    speakers = {fact.source for fact in found.facts if fact.details.get("mode") == "said"}
    return len(guesses), len(speakers)


def _in_time_order(row: Key) -> Any:
    return row[2] if type(row[2]) in NUMBER_TYPES else ALWAYS, row_key(row)


def _rows_behind(view: View, found: list[Key]) -> Iterator[tuple[Key, set[int]]]:
    """A user's rule names no rows, so they are taken from its proof."""
    prover = WorldProver(view, "violation(Check, Subject, T, Message)")
    for key in found:
        (proof,) = prover.finished([prover.proof(prover.asked(key))])
        yield key, {fact.seq for fact in proof.facts if isinstance(fact, Fact)}


def read_findings(view: View, timeline: View) -> Findings:
    """The standard checks run over `timeline`, and users' own rules from `view`."""
    rows: dict[Key, set[int]] = {}
    for check, subject, time, message, seqs in timeline.call_hooked("fault"):
        key = check, subject, time if is_real(time) else _TIMELESS, message
        rows.setdefault(key, set()).update(seqs.parts)
    theirs = [key for key in view.call_hooked("violation") if key not in rows]
    rows.update(_rows_behind(view, theirs) if theirs else ())
    findings = Findings()
    findings.deliberate = []
    citer, first = Citer(timeline), dict[tuple[Value, Value, int], Violation]()
    for key in sorted(rows, key=_in_time_order):
        check, subject, time, message = map(to_python, key)
        facts = view.facts(rows[key])
        fields = {"check": check, "subject": subject, "t": None if time == _TIMELESS else time}
        fields |= {
            "message": show(message),
            "facts": facts,
            "sources": list(map(citer.line, facts)),
        }
        fields |= {"repeats": [], "settle": [], "reason": ""}
        found = Violation.of_fields(fields, view.chronology)
        # A repeat rests on a row of the first, such as the one death.
        shared = [(*key[:2], seq) for seq in rows[key]] if view.call("recurring", key[0]) else []
        earlier = next(filter(None, map(first.get, shared)), None)
        is_excused = bool(view.call("excused", *key[:3]))
        if earlier and (not is_excused or any(earlier is each for each in findings.deliberate)):
            earlier.repeats.append(found)
        else:
            (findings.deliberate if is_excused else findings).append(found)
            for each_row in shared:
                first.setdefault(each_row, found)
    findings.compared = compared(timeline)
    findings.hints = _hints(timeline, citer, [*findings, *findings.deliberate])
    settle(timeline, findings, citer)
    findings.sort(key=_doubt)
    findings.plan = plan_against_draft(timeline, {each.message for each in findings.deliberate})
    return findings


def _hints(view: View, citer: Citer, found: list[Violation]) -> list[Hint]:
    """The likeliest first, less those that a finding has made already."""
    misspelt = {frozenset(f.entity for f in v.facts) for v in found if v.check == "two_spellings"}
    pairs = sorted(
        (pair for pair in view.call("likely_duplicate") if frozenset(pair[1:3]) not in misspelt),
        key=lambda pair: (to_python(view.one("hint_rank", *pair[:3])) or [], pair),
    )
    hints = []
    for kind, *subjects, message in [*pairs, *sorted(view.call("date_hint"))]:
        sources = [line for each in subjects for line in _first_met(view, citer, each)]
        hints.append(Hint(check=kind, subjects=subjects, message=message, sources=sources))
    return hints


def _first_met(view: View, citer: Citer, thing: Value) -> list[str]:
    rows = sorted(view.call("first_met", thing)) if citer.places else []
    return [citer.line(view.fact(row)) for _, row in rows if row in citer.places][:1]


def check(world: Readable, **perspective: Unpack[Perspective]) -> Findings:
    """Run the continuity checks, and your own `violation` rules, over the whole timeline, or
    up to `as_of`."""
    with reading(limited(world, perspective), perspective) as view:
        whole = one_name_each(perspective).get("as_of") is None
        return read_findings(view, view.at(as_of=AFTER_ALL) if whole else view)


def mark_deliberate(
    world: Writable, violation: Violation, reason: str = "", *, frame: str | None = None
) -> Receipt:
    """Record that a finding is meant, so that `check` sets it aside. `retract` undoes this."""
    if not isinstance(violation, Violation):
        raise BadArgument(f"Give one of the findings of check(); got {brief(violation)}.")
    time = _TIMELESS if violation.t is None else violation.t
    mark = {"check": violation.check, "subject": violation.subject, "t": time, "reason": reason}
    item = {"entity": WORLD, "attribute": "deliberate", "value": mark, "timeless": True}
    return ingest_structured(world, [item], frame=frame)
