"""Says each atom of a proof as a clause: its subject, verb, object, roles, time and mind."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..common.chronology.axis import TELLING
from ..common.ids import MIND, is_id
from ..common.times import is_real
from ..common.values import to_python
from ..text import clipped
from ..world.models import Fact
from ..world.reasoner import View
from .answer import GUESS, MODELS_GUESS
from .context import Context
from .goals import Goal
from .minds import attitude
from .premises import Premise
from .sentences import Statement, inflected, joined, listed
from .tree import Clause, Limit, Noun, is_asked, walk

Minds = tuple[str, ...]  # who thinks that who thinks it, outermost first
_ROLE_WORDS = {"where": "in", "chapter": "in", "why": "because of", "how": "through"}
_GOING = ("go", "come", "travel", "move")
_WHEREABOUTS = (("verb_holds", "be where"), ("noun_of", "location"))


class Statements:
    def __init__(self, c: Context, goal: Goal, values: list[Any], grounds: list[Premise]) -> None:
        self.c, self.goal, self.values, self.grounds = c, goal, values, _unbroken(grounds)
        nodes = list(walk(goal.clause)) if goal.clause else []
        self.nouns = [node for node in nodes if isinstance(node, Noun)]
        self.clauses = [node for node in nodes if isinstance(node, Clause)]
        # A time that is given with `at` is the read's own present.
        self.is_at = any(isinstance(node, Limit) and node.relation == "at" for node in nodes)
        self.is_past = bool(goal.clause and goal.clause.tense == "past" and not self.is_at)
        # Whoever asks "according to Ada" need not be told that it is what she thinks.
        self.frame = c.called.axes.frame if c.question.is_thought else c.view.axes.frame
        self.has_minds = any(map(self.minds, grounds))
        self.quoted: list[Any] = []  # speeches, which their words stand for

    def lines(self) -> Iterator[str]:
        """What several frames hold is said once: it is thought, or if it is true, known."""
        groups: dict[tuple[Minds, Any], list[Premise]] = defaultdict(list)
        for premise in sorted(self.grounds, key=lambda each: each.name == "mind_is_whole"):
            groups[self.minds(premise), premise.as_of].append(premise)
        holders: dict[tuple[Statement, Any], dict[Minds, None]] = defaultdict(dict)
        for (minds, time), own in groups.items():
            for statement in self._statements(own):
                holders[statement, time][minds] = None
        alike: dict[tuple[tuple[Minds, ...], Any], list[Statement]] = defaultdict(list)
        for (statement, time), frames in holders.items():
            alike[tuple(frames), time].append(statement)
        for (held_in, time), statements in alike.items():
            for statement in joined(statements):
                yield from self._held(str(statement), held_in, self._then(time))

    def _held(self, words: str, frames: Sequence[Minds], then: str) -> Iterator[str]:
        outers = dict.fromkeys(minds[:-1] for minds in frames if minds)
        if not outers:
            yield words
        for outer in outers:
            who = tuple(minds[-1] for minds in frames if minds and minds[:-1] == outer)
            if (*outer, *who) in outers:  # it is said as part of what they think of another
                continue
            own = (fact for p in self.grounds if self.minds(p)[-1:] == who for fact in p.facts)
            tellers = [fact.heard_from for fact in own if fact.heard_from]
            rest = f", having heard it from {self.c.listed(tellers)}" if tellers else ""
            verb = f"{'know' if outer in frames else 'think'}{then} that"
            held = Statement(who, verb, (words,), rest, is_past=bool(then))
            yield "".join(f"{name} thinks that " for name in outer) + str(held)

    def _then(self, time: Any) -> str:
        """Return the time at which a mind is read, unless that is the asker's present."""
        if self.is_at or time == self.c.called.axes.as_of or not self.has_minds:
            return ""
        return f" at {self.c.when(time)}" if is_real(time) else " from the start"

    def minds(self, premise: Premise) -> Minds:
        if premise.frame in (self.frame, self.c.called.axes.frame):
            return ()
        parts = premise.frame.removeprefix(f"{self.frame}/").split("/")
        return tuple(self.c.say(part.removeprefix(MIND)) for part in parts)

    def names(self, value: Any) -> tuple[str, ...]:
        return () if value is None or value == "" else (self.c.say(to_python(value)),)

    def chapter(self, place: Any) -> str:
        label = self.c.say(place) if isinstance(place, str) else self.c.clock.chapter(place)
        return f"chapter {label}" if label[:1].isdigit() else label

    def _statements(self, own: list[Premise]) -> Iterator[Statement]:
        tally = Counter(self._counted(p) for p in own if p.is_counted and p.name == "verb_occurs")
        sizes = Counter((p.name, *p.args[: 1 if p.name == "noun_fits" else 2]) for p in own)
        for premise in own:
            name, args = premise.name, premise.args
            if name == "verb_occurs" and premise.is_counted:
                times = tally[said := self._counted(premise)]
                rest = {1: "", 2: " twice"}.get(times, f" {times:,} times")
                if args[0] != "be where" or self.goal.kind == "count":
                    yield said._replace(is_past=True, rest=rest)
            elif name == "verb_occurs":
                yield self._case(premise)
            elif (name, *args[:1]) in _WHEREABOUTS:
                yield self._whereabouts(premise, own)
            elif name in ("verb_holds", "verb_fails") and (deed := self._settling(premise)):
                yield deed
            elif name == "verb_holds":
                yield self._clause(premise)
            elif name in ("verb_fails", "verb_never"):
                yield from self._denial(premise)
            elif name.startswith("noun_of"):
                owned = self._owned(premise, sizes[name, *args[:2]])
                # "The hat of Bo is the hat" says nothing.
                is_idle = owned.objects in ((f"the {args[0]}",), (f"a {args[0]}",))
                if not is_idle or len(own) == 1:
                    yield owned
            elif name == "noun_fits":
                yield from self._member(premise, sizes[name, args[0]], is_alone=len(sizes) == 1)
            elif name in ("mind_lacks", "mind_shares"):
                verb = "be wrong about" if name == "mind_lacks" else "know of"
                yield Statement(self.names(args[0]), verb, self.names(args[2]))
            elif name == "mind_is_whole":
                verb = "think so" if "think" in map(attitude, self.clauses) else "know that"
                is_past = self.is_past or "learn" in map(attitude, self.clauses)
                yield Statement(self.names(args[0]), verb, is_past=is_past, is_negated=True)

    def _settling(self, state: Premise) -> Statement | None:
        """Return "Bo died at 3" for "Bo is dead"."""
        found = None if self.has_minds else self._view(state).one("settled_by", *state.args[:2])
        if found is None:
            return None
        verb, time = found
        return Statement(self.names(state.args[1]), verb, (), self._span(time, time), is_past=True)

    def _view(self, premise: Premise) -> View:
        return self.c.called.at(frame=premise.frame, as_of=premise.as_of)

    def _counted(self, case: Premise) -> Statement:
        is_own_object = case.args[2] == case.args[3]  # what is said is the speech itself
        return self._clause(case._replace(args=(*case.args[:2], "")) if is_own_object else case)

    def _clause(self, premise: Premise) -> Statement:
        given, subject, other = premise.args[:3]
        verb = given.removeprefix("not ")
        if verb in ("be where", "be in", "be to") and other:
            verb = f"be {self._preposition(other, premise.facts if verb == 'be where' else ())}"
        is_past = bool(self._then(premise.as_of)) if self.has_minds else self.is_past
        is_negated = given.startswith("not ")
        who = self.names(subject)
        if given == "be in" and (manners := self._view(premise).one("manners", subject, other)):
            who = (f"{who[0]} ({manners})",)
        return Statement(who, verb, self.names(other), "", is_past, is_negated)

    def _denial(self, premise: Premise) -> Iterator[Statement]:
        """A lone "no" about a place or a holder goes on to say where the thing is instead."""
        said = self._clause(premise)
        yield said._replace(is_negated=True, is_past=said.is_past or premise.name == "verb_never")
        if self.goal.kind == "truth" and premise.name == "verb_fails" and not self.has_minds:
            places = (f for f in premise.facts if self._is_placing(f) and f.entity in premise.args)
            for fact in places:
                verb = f"be {self._preposition(fact.value, [fact])}"
                ends = self.names(fact.entity), self.names(fact.value)
                yield Statement(ends[0], verb, ends[1], is_past=said.is_past)

    def _case(self, premise: Premise) -> Statement:
        c, (verb, subject, _, case, start, end) = self.c, premise.args
        view = self._view(premise)
        if verb in ("say", "speak") and (words := view.one("spoken_words", case)):
            self.quoted.append(case)
            guess = MODELS_GUESS if view.call("model_speech", case) else GUESS
            who = c.say(subject or "A voice") + f" ({guess})" * premise.is_guessed
            return Statement((), f"{who}, at {c.when(start)}: “{clipped(str(words), 300)}”")
        said, roles = self._clause(premise), self._roles(premise)
        ordinals = (each.ordinal for each in self.clauses[:1] if each.ordinal)
        rest = "".join(f" for the {word} time" for word in ordinals)
        cause = roles.pop("because of", None)
        rest += "".join(f" {word} {listed(names)}" for word, names in roles.items())
        # A mind's row is dated by when it was learnt, which is not when the thing happened.
        if "on" not in roles and (not self.has_minds or self._is_time_asked(premise)):
            span = self._span(start, end)
            rest += span * (span != f" at {listed(said.objects)}")  # a scene is a place and a time
        if self.goal.kind == "time" and premise.facts and not self.has_minds:
            rest += self._told(max(premise.facts, key=lambda fact: fact.valid_from == start))
        rest += f", because of {listed(cause)}" if cause else ""
        if verb == "lie" and (told := [f for f in premise.facts if f.source == subject]):
            rest += f", saying that {c.wording.claim(told[0], subject=True)}"
        is_timeless = start != end and not (is_real(start) or is_real(end))
        return said._replace(is_past=said.is_past or not is_timeless, rest=rest)

    def _told(self, fact: Fact) -> str:
        axis = self.c.view.chronology
        if fact.told_at is None or axis.kind == TELLING or self.c.clock.counted:
            return ""
        return f" (told in {self.chapter(fact.told_at)})"

    def _is_time_asked(self, case: Premise) -> bool:
        is_read_then = case.as_of in self.values
        return self.goal.kind == "time" and case.args[4] in self.values and not is_read_then

    def _roles(self, case: Premise) -> dict[str, list[str]]:
        roles: dict[str, list[str]] = defaultdict(list)
        for premise in self.grounds:
            if premise.frame != case.frame or list(premise.args[:1]) != [case.args[3]]:
                continue
            if premise.name == "case_time" and isinstance(premise.args[2], str):
                roles["on"].append(premise.args[2])
            elif premise.name == "case_role":
                _, role, value = premise.args
                word = _ROLE_WORDS.get(role, str(role))
                word = "to" if role == "where" and case.args[0] in _GOING else word
                word = "as" if role == "how" and not is_id(str(value)) else word
                roles[word].append(self.chapter(value) if role == "chapter" else self.c.say(value))
        return roles

    def _span(self, start: Any, end: Any) -> str:
        if start == end or (is_real(start) and is_real(end) and self._is_one_scene(start, end)):
            return f" at {self.c.when(start)}" if is_real(start) else ""
        ends = (("from", start), ("until", end))
        return "".join(f" {word} {self.c.when(time)}" for word, time in ends if is_real(time))

    def _is_one_scene(self, start: Any, end: Any) -> bool:
        return bool(self.c.clock.counted) and self.c.when(start) == self.c.when(end)

    def _member(self, premise: Premise, number: int, *, is_alone: bool) -> Iterator[Statement]:
        """Such as "Bo is the thief". The "people" of "which people" goes without saying."""
        noun, thing = premise.args
        nouns = [each for each in self.nouns if noun.endswith(each.lemma)]
        is_counted = is_alone and self.goal.kind == "count"
        if not is_id(str(thing)):
            yield Statement((), str(thing))
        elif is_counted or (nouns and not any(is_asked(n) or n.clauses or n.roles for n in nouns)):
            if number > 1:
                words = "people" if noun == "person" else inflected(noun, "NNS")
            elif nouns and nouns[0].determiner == "the" and not nouns[0].is_plural:
                words = f"the {noun}"
            else:
                words = f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
            yield Statement(self.names(thing), "be", (words,))

    def possessive(self, noun: str, owner: str, *, is_several: bool = False) -> Statement:
        """Return "the colour of the gem is", with the noun as the question has it."""
        typed = [each.text for each in self.nouns if each.is_plural and each.lemma == noun]
        words = typed[0] if typed else inflected(noun, "NNS") if is_several else noun
        words = "location" if words == "in" else words.replace("_", " ")
        return Statement((f"the {words} of {owner}",), "be", is_plural=is_several or bool(typed))

    def _owned(self, premise: Premise, number: int) -> Statement:
        noun, owner, value, *span = premise.args
        is_several = number > 1 and not span and not noun.endswith("s")
        return self.possessive(noun, self.c.say(owner), is_several=is_several)._replace(
            objects=(self.c.say(to_python(value)),),
            rest=self._span(*span) if span else "",
            is_past=bool(span) or self._clause(premise).is_past,
        )

    def _whereabouts(self, premise: Premise, own: list[Premise]) -> Statement:
        """Return all of a thing's containers in one clause, in the order of the rows."""
        around = [p for p in own if p.name == premise.name and p.args[:2] == premise.args[:2]]
        alike = (
            p for p in self.grounds if (p.name, p.args[:2]) == (premise.name, premise.args[:2])
        )
        facts = [fact for each in alike for fact in each.facts]  # so that all minds word it alike
        places = (f"{self._preposition(p.args[2], facts)} {self.c.say(p.args[2])}" for p in around)
        rest = " " + ", ".join(dict.fromkeys(places))
        return self._clause(premise)._replace(verb="be", objects=(), rest=rest)

    def _is_placing(self, fact: Fact) -> bool:
        return bool(self.c.called.one("key_of", fact.attribute) == "in")

    def _preposition(self, container: Any, facts: Sequence[Fact]) -> str:
        """Return it as the row has it: "held by", "worn by" or "in"."""
        for fact in facts:
            is_held = fact.attribute.endswith("_by") and self._is_placing(fact)
            if is_held and container in (fact.value, self.c.called.one("rep", fact.value)):
                return fact.attribute.replace("_", " ")
        return {"person": "with", "event": "at"}.get(str(container).partition(":")[0], "in")


def _unbroken(grounds: list[Premise]) -> list[Premise]:
    """Join the cases of a state that follow each other with no break."""
    kept: list[Premise] = []
    for premise in grounds:
        last = kept[-1] if kept else premise
        is_alike = last.name == premise.name == "verb_occurs" and last.args[:3] == premise.args[:3]
        if kept and is_alike and last.args[4] < last.args[5] == premise.args[4] < premise.args[5]:
            kept[-1] = last._replace(args=(*last.args[:5], premise.args[5]))
        else:
            kept.append(premise)
    return kept
