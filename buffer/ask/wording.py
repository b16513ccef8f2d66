"""Puts a goal's rows into words: each atom of their proofs becomes a sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..common.ids import MIND, is_id
from ..common.times import is_real
from ..common.values import to_python
from ..text import clipped
from ..verbs.why.folding import WorldProver
from ..world.models import Fact
from .answer import GUESS, Answer
from .context import Context
from .goals import Goal
from .minds import attitude
from .premises import Premise, failure, premises
from .sentences import Statement, counted, inflected, joined, listed, sentence
from .tree import Clause, Limit, Noun, asked_in, is_asked, walk

_MOST_LINES = 50
_ANYONE = ("someone", "thing")  # nouns that the compiler adds, and that go without saying
_ROLE_WORDS = {"where": " in", "chapter": " in", "when": " on", "why": " because of", "how": ":"}
_UNKNOWN = "Nothing that is recorded answers that."


def worded(c: Context, goal: Goal, columns: list[str], rows: list[Any]) -> Answer:
    """The answer that these rows of the goal give. With no rows, it says what is not known."""
    prover = WorldProver(c.called, goal.text)
    if not rows:
        return _unanswered(c, goal, failure(prover))
    found = [row[columns.index("Answer")] for row in rows] if "Answer" in columns else []
    values = [to_python(value) for value in dict.fromkeys(found)]
    values = [v for v in values if isinstance(v, str) or is_real(v)] if goal.kind == "time" else values
    grounds = [
        premise
        for premise in premises(prover, rows)
        if not (premise.name == "noun_fits" and premise.args[0] in _ANYONE)
    ]
    facts = [fact for premise in grounds for fact in premise.facts]
    rivals = [fact for premise in grounds for fact in premise.rivals]
    text = _Speaker(c, goal, values, grounds).text()
    status = "conflicted" if rivals else "answered"
    if rivals:
        claims = listed(c.wording.claim(fact, subject=True) for fact in rivals)
        text += f" But the rows conflict: it is also said that {claims}."
        if goal.kind == "truth":
            status, values, text = "unknown", [], f"That is disputed. {text.partition(' ')[2]}"
    guesses = [premise.is_guessed for premise in grounds]
    if any(guesses) and GUESS not in text:
        text += f" {'That' if all(guesses) else 'Part of that'} rests on {GUESS}."
    quotes = list(dict.fromkeys(quote for premise in grounds for quote in premise.quotes))
    return Answer.of(status, text, values, [*facts, *rivals], sources=quotes)


def _unanswered(c: Context, goal: Goal, failed: Premise | None) -> Answer:
    if failed is None or not failed.name.startswith(("verb_", "noun_of")):
        return Answer.of("unknown", _UNKNOWN)
    word, subject, other = failed.args[:3]
    view = c.called.at(frame=failed.frame, as_of=failed.as_of)
    matter = _Speaker(c, goal, [], []).matter(failed)
    for role, thing in (("subject", subject), ("object", other)):
        if left := sorted(view.call("left_open", word, role, thing)) if thing else []:
            status, facts = left[0][0], view.facts(seq for _, seq in left)
            return Answer.of(status, f"It is {status} {matter}.", (), facts)
    # Under a time or with more roles, the atom alone would deny more than was asked.
    clause = goal.clause
    is_whole = clause and len(clause.roles) <= 2 and Limit not in map(type, walk(clause))
    return Answer.of("unknown", f"It is not known {matter}." if is_whole else _UNKNOWN)


class _Speaker:
    def __init__(self, c: Context, goal: Goal, values: list[Any], grounds: list[Premise]) -> None:
        self.c, self.goal, self.values, self.grounds = c, goal, values, grounds
        self.nodes = list(walk(goal.clause)) if goal.clause else []
        self.clauses = [node for node in self.nodes if isinstance(node, Clause)]
        # A time that is given with `at` is the read's own present.
        self.is_at = any(isinstance(node, Limit) and node.relation == "at" for node in self.nodes)
        self.is_past = bool(goal.clause and goal.clause.tense == "past" and not self.is_at)
        self.has_minds = any(map(self._minds, grounds))

    def text(self) -> str:
        lines = list(dict.fromkeys(map(sentence, self._lines())))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"And {len(lines) - _MOST_LINES:,} more."]
        body = (" " if len(lines) < 3 and "“" not in "".join(lines[1:]) else "\n").join(lines)
        if self.goal.kind == "truth":
            return f"{'No' if self.values == [False] else 'Yes'}. {body}".strip()
        if self._asks_for_chapter():
            shown = list(map(self._chapter, self.values))
        else:
            shown = list(map(self.c.when if self.goal.kind == "time" else self.c.say, self.values))
        if all(words.lower() in body.lower() for words in shown) and self.goal.kind != "count":
            return body
        lead = "In " if self._asks_for_chapter() else "At " * (self.goal.kind == "time")
        return f"{sentence(lead + listed(shown))} {body}".strip()

    def _asks_for_chapter(self) -> bool:
        asked = self.goal.clause and asked_in(self.goal.clause)
        is_told = any(premise.name == "telling_place" for premise in self.grounds)
        is_chapter = isinstance(asked, Noun) and asked.lemma == "chapter"
        return self.goal.kind != "count" and (is_told or is_chapter)

    def _chapter(self, place: Any) -> str:
        label = self.c.say(place) if isinstance(place, str) else self.c.clock.chapter(place)
        return f"chapter {label}" if label[:1].isdigit() else label

    def matter(self, failed: Premise) -> str:
        """An atom with no rows, as a question inside a sentence: "who has the gem"."""
        word, subject, other = failed.args[:3]
        who, what = (self._names(end) for end in (subject, other))
        is_past = self.is_past and self.goal.kind != "truth"
        if failed.name.startswith("noun_of"):
            asks = "" if other else "what "
            words = f"the {word} of {listed(who) or 'anything'} is {listed(what)}".strip()
        elif word == "be where":
            asks, words = "where ", str(Statement(who or ("anyone",), "be", is_past=is_past))
        else:
            asks = {"time": "when ", "truth": ""}.get(self.goal.kind, "what " * (not what))
            is_asked = self.goal.kind not in ("time", "truth") and not who
            asks, who = ("", ("who",)) if is_asked else (asks, who)
            words = str(Statement(who, word, what, is_past=self.is_past))
        lead = asks or "whether " * (not words.startswith("who "))
        return lead + words + "".join(f", as {name} has it" for name in self._minds(failed)[::-1])

    def _lines(self) -> Iterator[str]:
        """What several frames hold is said once: it is thought, or if it is true, known."""
        groups: dict[tuple[tuple[str, ...], Any], list[Premise]] = {}
        for premise in self.grounds:
            groups.setdefault((self._minds(premise), premise.as_of), []).append(premise)
        holders: dict[tuple[str, Any], list[tuple[str, ...]]] = {}
        for (minds, time), own in groups.items():
            for words in map(str, joined(self._statements(own, is_believed=bool(minds)))):
                holders.setdefault((words, time), []).append(minds)
        for (words, time), frames in holders.items():
            outers = dict.fromkeys(minds[:-1] for minds in frames if minds)
            then = self._then(time)
            for outer in outers:
                who = tuple(minds[-1] for minds in frames if minds and minds[:-1] == outer)
                if (*outer, *who) in outers:  # it is said as a part of what they think of another
                    continue
                verb = f"{'know' if outer in frames else 'think'}{then} that"
                held = Statement(who, verb, (words,), self._hearsay(who), is_past=bool(then))
                yield "".join(f"{name} thinks that " for name in outer) + str(held)
            if not outers:
                yield words

    def _then(self, time: Any) -> str:
        """The time at which a mind is read, unless that is the asker's present."""
        if self.is_at or time == self.c.called.axes.as_of or not self.has_minds:
            return ""
        return f" at {self.c.when(time)}" if is_real(time) else " from the start"

    def _minds(self, premise: Premise) -> tuple[str, ...]:
        if premise.frame == self.c.called.axes.frame:
            return ()
        return tuple(self.c.say(part.removeprefix(MIND)) for part in premise.frame.split("/"))

    def _hearsay(self, who: Sequence[str]) -> str:
        own = (p for p in self.grounds if self._minds(p)[-1:] == tuple(who))
        tellers = [fact.heard_from for p in own for fact in p.facts if fact.heard_from]
        return f", having heard it from {self.c.listed(tellers)}" if tellers else ""

    def _statements(self, own: list[Premise], *, is_believed: bool) -> Iterator[Statement]:
        # A mind's row is dated by when it was learnt, which is not when the thing happened.
        is_timed = not self.has_minds or (
            is_believed and self.goal.kind != "truth" and self._asks_for_case_time()
        )
        tally = Counter(tuple(p.args[:3]) for p in own if p.is_counted and p.name == "verb_occurs")
        for premise in own:
            name, args = premise.name, premise.args
            if name == "verb_occurs" and premise.is_counted:
                times = tally[tuple(args[:3])]
                rest = f" {counted(times, 'time')}" * (times > 1)
                yield self._clause(premise)._replace(is_past=True, rest=rest)
            elif name == "verb_occurs":
                yield self._case(premise, is_timed=is_timed)
            elif (name, args[0]) in (("verb_holds", "be where"), ("noun_of", "location")):
                yield self._whereabouts(premise, own)
            elif name in ("verb_holds", "verb_fails", "verb_never"):
                said = self._clause(premise)._replace(is_negated=name != "verb_holds")
                yield said._replace(is_past=said.is_past or name == "verb_never")
            elif name.startswith("noun_of"):
                yield self._possessive(premise, own)
            elif name == "noun_fits":
                yield from self._member(premise, own)
            elif name == "mind_lacks":
                yield Statement(self._names(args[0]), "be wrong about", self._names(args[2]))
            elif name == "mind_shares":
                yield Statement(self._names(args[0]), "know of", self._names(args[2]))
            elif name == "mind_is_whole":
                verb = "think so" if "think" in map(attitude, self.clauses) else "know that"
                yield Statement(self._names(args[0]), verb, is_negated=True)

    def _asks_for_case_time(self) -> bool:
        cases = (premise for premise in self.grounds if premise.name == "verb_occurs")
        return all(case.args[4] in self.values and self._minds(case) for case in cases)

    def _names(self, value: Any) -> tuple[str, ...]:
        value = None if value is None else to_python(value)
        return () if value in (None, "") or value is True else (self.c.say(value),)

    def _member(self, premise: Premise, own: list[Premise]) -> Iterator[Statement]:
        """ "Bo is the thief". The "people" of "which people" goes without saying."""
        noun, thing = premise.args
        nouns = [n for n in self.nodes if isinstance(n, Noun) and noun.endswith(n.lemma)]
        if not is_id(str(thing)):
            yield Statement((), str(thing))
        elif premise.is_counted and self.goal.kind == "count" and len({p.name for p in own}) == 1:
            yield Statement((), listed(self.c.say(p.args[1]) for p in own if p.name == "noun_fits"))
        elif nouns and not any(is_asked(n) or n.clauses or n.roles for n in nouns):
            if sum(p.name == premise.name and p.args[0] == noun for p in own) > 1:
                words = inflected(noun, "NNS").replace("persons", "people")
            elif nouns[0].determiner == "the" and not nouns[0].is_plural:
                words = f"the {noun}"
            else:
                words = f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
            yield Statement(self._names(thing), "be", (words,))

    def _clause(self, premise: Premise) -> Statement:
        verb, subject, other = premise.args[:3]
        plain = verb.removeprefix("not ")
        return Statement(
            self._names(subject),
            plain,
            self._names(other),
            is_past=bool(self._then(premise.as_of)) if self.has_minds else self.is_past,
            is_negated=plain != verb,
        )

    def _case(self, premise: Premise, *, is_timed: bool) -> Statement:
        c, (verb, subject, other, case, start, end) = self.c, premise.args
        if (words := c.called.at(frame=premise.frame).one("spoken_words", case)) and verb in (
            "say", "speak",
        ):  # fmt: skip
            who = c.say(subject) + f" ({GUESS})" * premise.is_guessed
            return Statement((), f"{who}, at {c.when(start)}: “{clipped(str(words), 300)}”")
        rest = "".join(self._roles(case, premise.frame))
        if is_timed:
            rest += self._span(start, end)
        if told := [fact for fact in premise.facts if fact.source and fact.source == subject]:
            rest += f", saying that {c.wording.claim(told[0], subject=True)}" * (verb == "lie")
        said = self._clause(premise)._replace(is_past=True, rest=rest)
        if verb == "be where":
            return said._replace(verb=f"be {self._preposition(other, premise.facts)}")
        return said

    def _roles(self, case: Any, frame: str) -> Iterator[str]:
        roles: dict[str, list[str]] = {}
        for premise in self.grounds:
            if premise.name == "case_role" and (premise.args[0], premise.frame) == (case, frame):
                _, role, value = premise.args
                say = self._chapter if role == "chapter" else self.c.say
                roles.setdefault(role, []).append(say(value))
        for role, words in roles.items():
            yield f"{_ROLE_WORDS.get(role, f' {role}')} {listed(words)}"

    def _span(self, start: Any, end: Any) -> str:
        if start == end:
            return f" at {self.c.when(start)}" if is_real(start) else ""
        ends = (("from", start), ("until", end))
        return "".join(f" {word} {self.c.when(time)}" for word, time in ends if is_real(time))

    def _possessive(self, premise: Premise, own: list[Premise]) -> Statement:
        noun, owner, value = premise.args[:3]
        alike = {p.args[2] for p in own if p.name == premise.name and p.args[:2] == (noun, owner)}
        is_plural = len(alike) > 1 and premise.name == "noun_of" and not noun.endswith("s")
        return Statement(
            (f"the {inflected(noun, 'NNS') if is_plural else noun} of {self.c.say(owner)}",),
            "be",
            (self.c.say(to_python(value)),),
            rest=self._span(*premise.args[3:]) if premise.args[3:] else "",
            is_past=bool(premise.args[3:]) or self._clause(premise).is_past,
            is_plural=is_plural or noun in self._plurals(),
        )

    def _plurals(self) -> set[str]:
        return {node.text for node in self.nodes if isinstance(node, Noun) and node.is_plural}

    def _whereabouts(self, premise: Premise, own: list[Premise]) -> Statement:
        """All of a thing's containers in one sentence, in the order of the rows."""
        around = [p for p in own if p.name == premise.name and p.args[:2] == premise.args[:2]]
        places = (
            f"{self._preposition(p.args[2], p.facts)} {self.c.say(p.args[2])}" for p in around
        )
        words = ", ".join(dict.fromkeys(places))
        return self._clause(premise)._replace(verb="be", objects=(), rest=f" {words}")

    def _preposition(self, container: Any, facts: Sequence[Fact]) -> str:
        """As the row has it: "held by", "worn by" or "in"."""
        view = self.c.called
        for fact in facts:
            is_placing = (
                fact.attribute.endswith("_by") and view.one("key_of", fact.attribute) == "in"
            )
            if is_placing and view.one("rep", fact.value) == container:
                return fact.attribute.replace("_", " ")
        return "with" if str(container).startswith("person:") else "in"
