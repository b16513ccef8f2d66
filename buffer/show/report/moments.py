"""Puts the moments of dramatic irony, which rules/reads/irony.dl finds, into words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...common.times import Time
from ...common.values import to_python
from ...text import clipped, counted
from .script import Speech
from .study import Study

MOST_QUOTED, LONGEST_QUOTATION = 2, 240
MISSED_WORDS = 2  # the tier that is weighed by what was not heard


class Moment(NamedTuple):
    tier: int
    weight: int
    kind: str
    people: list[str]
    acts: list[tuple[Time, str]]
    facts: list[tuple[str, str, Any, Any]]  # entity, key, value, and what is believed instead


class Quotation(NamedTuple):
    who: str
    where: str
    text: str
    event: str  # the whole speech, if this is a passage of one


def ranked(study: Study) -> list[Moment]:
    found = (
        Moment(tier, weight, kind, *map(to_python, lists))
        for tier, weight, kind, *lists in study.rule("ironic_moment")
    )
    return sorted(found, key=lambda each: (each.tier, -each.weight, each.acts, repr(each)))


class Teller:
    def __init__(self, study: Study, script: dict[str, Speech]) -> None:
        self.study, self.script = study, script
        self.wholes = {part: event for event, own in script.items() for _, part in own.passages}

    def names(self, people: Iterable[str]) -> str:
        *others, last = map(self.study.name, dict.fromkeys(people))
        return f"{', '.join(others)} and {last}" if others else last

    def quote(
        self, event: str, longest: int = LONGEST_QUOTATION, naming: Sequence[str] = ()
    ) -> Quotation:
        """A long speech is quoted from just before it last uses one of the names."""
        study, whole = self.study, self.wholes.get(event, event)
        ((time, agents, words),) = study.rule("quotable", event)
        numbers = self.script[whole].numbers(event) if whole in self.script else []
        where = "–".join(dict.fromkeys(numbers[:1] + numbers[-1:]))
        if "." not in where:  # "3.1.64" gives its own act and scene
            where = ", ".join(filter(None, [study.time(time), where]))
        who = self.names(agents.parts) if agents.parts else ""
        text = self.script[whole].quoted(event) if whole in self.script else " ".join(words.parts)
        named = max((text.rfind(name) for name in naming), default=0)
        if len(text) > longest and named > longest // 2:
            text = "…" + text[text.find(" ", named - longest // 2) + 1 :]
        return Quotation(who, where, clipped(text or study.name(event), longest), whole)

    def _longest(self, events: Sequence[str], naming: Sequence[str] = ()) -> list[Quotation]:
        """Quote the weightiest, in their order."""
        weights = {event: self.study.view().one("event_weight", event) for event in events}
        chosen = sorted(weights, key=lambda event: -weights[event])[:MOST_QUOTED]
        return [self.quote(event, naming=naming) for event in weights if event in chosen]

    def _lack(self, moment: Moment) -> str:
        study, (entity, key, value, instead) = self.study, moment.facts[0]
        does_not = "do not" if moment.people[1:] else "does not"
        if moment.kind == "listener":
            hidden = {fact[0]: None for fact in moment.facts}
            verb = "are" if len(hidden) > 1 else "is"
            return f"{does_not} see that {self.names(hidden)} {verb} hidden there"
        if moment.kind == "death":
            return f"speaks of {study.name(entity)}, and has not been shown to learn of the death"
        if moment.kind == "mistake":
            belief = " ".join(study.claim(entity, key, instead))
            return f"acts in a false belief: {belief} (in truth, {study.say(value)})"
        if moment.kind == "ignorance":
            return f"acts without knowing: {' '.join(study.claim(entity, key, value))}"
        speakers = self.names(fact[2] for fact in moment.facts)
        if moment.kind == "noticed":
            return f"listens in hiding, but is named in the asides of {speakers}"
        if moment.kind == "talked_of":
            return f"faces {speakers}, after being talked of in private"
        return f"speaks next, without having heard what {speakers} has just said"

    def told(self, moment: Moment) -> dict[str, Any]:
        events = [event for _, event in moment.acts if self.study.rule("is_event", event)]
        missed = [entity for entity, key, *_ in moment.facts if key == "text"]
        is_missed = moment.tier == MISSED_WORDS
        weighed = missed if is_missed else events
        is_spoken = any(self.study.rule("utterance", event) for event in weighed)
        names = [name for who, name in self.study.rule("stage_name") if who in moment.people]
        moves = [
            Quotation(self.names(moment.people), self.study.time(time), f"Goes to {place}.", "")
            for time, place in ((time, self.study.name(to)) for time, to in moment.acts)
            if not events
        ]
        noun = "word" if is_spoken else "act"
        return {
            "title": f"{self.names(moment.people)} {self._lack(moment)}",
            "when": self.study.time(moment.acts[0][0]),
            "weight": f"{counted(moment.weight, noun)} {'missed' if is_missed else 'in ignorance'}",
            "missed": self._longest(missed, names),
            "acts": self._longest(events) or moves[:MOST_QUOTED],
        }
