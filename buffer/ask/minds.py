"""Compiles a clause about a mind: what is thought or known is the same clause, in another frame."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from . import times
from .context import Unfit, words_of
from .goals import ANSWER, Scope, either, joined
from .goals import literal as text_of
from .paraphrases import recast
from .terms import owner_of
from .tree import Clause, Name, Noun, Phrase, Pronoun, Quality, Question, Role, Wh, asked_in, walk

if TYPE_CHECKING:
    from .compiling import Compiler

_ATTITUDES = {
    "think": ("believe", "suspect", "suppose", "assume", "sure", "certain", "convinced"),
    "know": ("remember", "understand", "aware"),
    "learn": ("find out", "discover", "realise", "realize", "work out", "figure out", "notice"),
    "err": ("wrong", "mistaken"),
}
_MATTERS = ("that", "wh", "about", "of", "object")
_SPEAKING = ("say", "speak", "tell", "talk", "hear", "overhear", "ask", "mention", "appear", "meet")
_START = "-4e18"
_OF_THE_PAST = ("present", "past")  # the tenses of "knows who stole it"


def attitude(clause: Clause) -> str:
    """Return "think", "know", "learn" or "err", or "" for a clause that is not about a mind."""
    quality = clause.role("quality")
    word = quality.word if clause.verb == "be" and isinstance(quality, Quality) else clause.verb
    found = next((name for name, others in _ATTITUDES.items() if word in (name, *others)), "")
    has_content = any(map(clause.role, ("that", "wh", "about", "of")))
    is_plain = word in ("know", "think", "believe") or found == "err"
    return found if has_content or is_plain else ""


def is_reader(phrase: Phrase | None) -> bool:
    """The reader knows whatever has been told, so has no frame of their own."""
    is_noun = isinstance(phrase, Noun) and phrase.lemma in ("reader", "audience")
    return is_noun or phrase == Pronoun("we")


def as_endings(question: Question) -> Question:
    """Return "where does Ada think it is" as "where is it according to Ada"."""
    clause = question.body
    if not isinstance(clause, Clause) or attitude(clause) != "think" or clause.is_negated:
        return question
    who, inner = clause.role("subject"), clause.role("that")
    if not (isinstance(who, Name) and isinstance(inner, Clause) and asked_in(inner)):
        return question
    inner = replace(inner, limits=(*inner.limits, *clause.limits))
    minds = (*question.according_to, who)
    return as_endings(replace(question, body=inner, according_to=minds, is_thought=True))


def atoms(
    compiler: Compiler, clause: Clause, scope: Scope, *, holds: bool, is_main: bool
) -> list[str]:
    """Return goals that show someone to think, know or learn something, or not to."""
    c, subject, other = compiler.c, clause.role("subject"), clause.role("object")
    matters = [role for role in clause.roles if role.name in _MATTERS]
    others = {role.name for role in clause.roles} - {"subject", "quality", "when", *_MATTERS}
    if subject is None or len(matters) != 1 or others or isinstance(other, Wh):
        raise Unfit
    if other and not (isinstance(other, Noun) and owner_of(other)):
        if attitude(clause) != "know":
            raise Unfit
        if c.called.call("may_be_someone", compiler.terms.one(other)):  # does Ada know Bo
            return compiler.atoms(recast(replace(clause, tense="past"), "meet"), scope, holds=holds)
    out, matter = list[str](), matters[0]
    if matter.name == "that" and asked_in(matter.value) == Wh("when"):
        raise Unfit  # a mind's rows are dated by when they were learnt
    if isinstance(inner := matter.value, Clause) and (clause.tense, inner.tense) != _OF_THE_PAST:
        # A time at the end of "did Ada know who stole it" is when she knew.
        clause = replace(clause, limits=(*clause.limits, *inner.limits))
        matter = Role(matter.name, replace(inner, limits=()))
    scope = times.under(compiler, clause, scope, out, is_main=is_main)
    mind = _Mind(compiler, clause, matter, scope, out)
    return out + (mind.has() if holds else mind.lacks())


class _Mind:
    """One mind, and the matter that it may hold. `outer` is where that would be true."""

    def __init__(
        self, compiler: Compiler, clause: Clause, matter: Role, outer: Scope, out: list[str]
    ) -> None:
        self.compiler, self.clause, self.outer = compiler, clause, outer
        self.attitude, self.fresh = attitude(clause), compiler.terms.fresh
        self.who, self.frame = self._owner(clause.role("subject"), out)
        self.topic, self.is_question = "", matter.name != "that"
        if isinstance(matter.value, Clause):
            self.matter = self._content(matter.value)
        elif matter.name == "object" and isinstance(matter.value, Noun) and owner_of(matter.value):
            self.matter = Clause("be", (Role("subject", Wh("what")), Role("object", matter.value)))
        elif matter.name in ("that", "wh") or self.attitude == "think":
            raise Unfit
        else:
            self.topic = compiler.terms.term(matter.value, out)
        verbs = {node.verb for node in walk(matter) if isinstance(node, Clause)}
        self.is_of_speech = text_of(bool(self.topic or verbs & {*_SPEAKING}))
        is_past = clause.tense != "present" and outer.extent != "instant"
        self.is_ever = (
            is_past or outer.extent == "stretch" or bool(outer.since and not outer.extent)
        )

    def _owner(self, subject: Phrase | None, out: list[str]) -> tuple[str, str]:
        assert subject is not None
        c, words = self.compiler.c, words_of(subject)
        is_named = isinstance(subject, Name) or bool(words and c.named(words).entity_id)
        if is_reader(subject) and not is_named:
            return "", self.outer.frame
        if self.outer.frame == c.scope.frame and is_named:
            who = c.thinker(subject)
            return text_of(who), text_of(c.recorded_mind(who))
        c.home.confinement.check("frame", "other minds")
        term, frame = self.compiler.terms.term(subject, out), self.fresh("Mind")
        out.append(self.outer.atom("mind_frame", term, frame))
        return term, frame

    def _content(self, inner: Clause) -> Clause:
        if self.clause.tense == inner.tense == "past" and self.compiler.is_state(inner):
            inner = replace(inner, tense="present")  # she knew where it was, at that time
        subject, other = inner.role("subject"), inner.role("object")
        if inner.verb != "be" or len(inner.roles) != 2 or subject is None:
            return inner
        if self.is_question and inner.role("where") and inner.tense == "present":
            # To know only that it is somewhere in the town is not to know where it is.
            place = Noun("location", "location", roles=(Role("of", subject),))
            return recast(inner, subject=Wh("what"), object=place, where=None)
        if other and self._is_name(other) and (self._is_name(subject) or subject == Wh("who")):
            return recast(inner, "go by", subject=other, object=subject)
        return inner

    def _is_name(self, phrase: Phrase) -> bool:
        words = words_of(phrase)
        is_role = isinstance(phrase, Noun) and self.compiler.c.knows("noun_fits", phrase.lemma)
        return bool(words and not is_role and self.compiler.c.named(words).entity_id)

    def has(self) -> list[str]:
        asks = [r.value for r in self.clause.roles if r.name == "when"]
        asks += [
            limit.value for limit in self.clause.limits if limit.value and asked_in(limit.value)
        ]
        if self.attitude == "learn" or asks:
            return self._first(asks[0] if asks else None)
        return self._sometime() if self.is_ever else self._held(self.outer)

    def lacks(self) -> list[str]:
        """A mind lacks only what is so, or is not: other words may not be understood."""
        if not self.who or self.attitude == "err":
            raise Unfit
        whole = self.outer.atom("mind_is_whole", self.who, self.frame)
        absent = _none(self.has())
        if self.topic:
            return [whole, absent]
        if self.is_question and asked_in(self.matter):
            truth, belief = self.fresh(), self.fresh()
            wrong = [*self._in_mind(self.outer, belief), _none(self._true(self.outer, belief))]
            return [*self._true(self.outer, truth), absent, either([wrong, [whole]])]
        grounds = [[whole, *self._true(self.outer)]]
        with suppress(Unfit):
            grounds.append([whole, *self._true(self.outer, holds=False)])
            if not (self.is_ever or self.attitude == "learn"):
                grounds.insert(0, self._in_mind(self.outer, holds=False))
            if self.attitude != "think" and not self.is_question:
                mistake = [*self._true(self.outer, holds=False), *self._in_mind(self.outer)]
                grounds.insert(0, mistake)
        return [either(grounds), absent]

    def _first(self, asked: Phrase | None) -> list[str]:
        """When it is first held: a story time, or for the reader, a place in the telling."""
        if isinstance(asked, Noun) and asked.lemma not in ("chapter", "time", "day", "date"):
            raise Unfit
        is_place = isinstance(asked, Noun) and asked.lemma == "chapter"
        first, each = ANSWER if asked else self.fresh("First"), self.fresh("Then")
        own = self.outer.but(frame=self.frame)
        if not self.who:
            held = self._held(self.outer.but(told_as_of=each))
            told = joined([self.outer.atom("telling_place", each), *held])
            return [f"{first} = min({each}) {{ {told} }}"]
        first = self.fresh("First") if is_place else first
        then = self.outer.but(as_of=each)
        held = self._held(then)
        if asked and not self.is_question:  # one can be told a lie, and learn it
            held = [either([held, self._in_mind(then)])]
        held.insert(0, own.atom("mind_moment", _START, self.is_of_speech, each))
        out = [f"{first} = min({each}) {{ {joined(held)} }}"]
        out += [f"{first} >= {self.outer.since}"] if self.outer.since else []
        return [*out, *([own.atom("time_told_at", first, ANSWER)] if is_place else [])]

    def _sometime(self) -> list[str]:
        then, own = self.fresh("Then"), self.outer.but(frame=self.frame)
        moment = own.atom("mind_moment", self.outer.since or _START, self.is_of_speech, then)
        return [moment, *self._held(self.outer.but(as_of=then))]

    def _held(self, at: Scope) -> list[str]:
        """To think is to hold. To know is to hold what is true, or every true answer."""
        if self.topic and self.attitude == "err":
            return [at.atom("mind_lacks", self.who, self.frame, self.topic, "_", "_", "divergent")]
        if self.attitude == "err" or (self.topic and not self.who):
            raise Unfit
        if self.topic:
            return [at.atom("mind_shares", self.who, self.frame, self.topic)]
        if not self.is_question:
            return [*(self._true(at) if self.attitude != "think" else ()), *self._in_mind(at)]
        if not asked_in(self.matter):  # whether
            both = ([*self._true(at, holds=h), *self._in_mind(at, holds=h)] for h in (True, False))
            return [either(both)]
        one, other = self.fresh(), self.fresh()
        missed = [*self._true(at, other), _none(self._in_mind(at, other))]
        return [*self._true(at, one), *self._in_mind(at, one), _none(missed)]

    def _in_mind(self, at: Scope, answer: str = "", *, holds: bool = True) -> list[str]:
        matter = self.matter
        if matter.limits and not self.compiler.is_state(matter):
            if self.attitude == "think":
                raise Unfit
            matter = replace(matter, limits=())  # its row is dated by when it was learnt
        return self._compiled(matter, at.but(frame=self.frame), answer, holds)

    def _true(self, at: Scope, answer: str = "", *, holds: bool = True) -> list[str]:
        return self._compiled(self.matter, at, answer, holds)

    def _compiled(self, matter: Clause, at: Scope, answer: str, holds: bool) -> list[str]:
        """The matter, with `answer` for what an inner question asks."""
        asked = asked_in(matter) if answer else None
        # A mind's rows are dated by when they were learnt, so its times cannot be compared.
        if asked == Wh("when") or (isinstance(asked, Noun) and asked.determiner != "which"):
            raise Unfit
        scope = at.but(since="", after="", extent="")
        return self.compiler.atoms(matter, scope, {asked: answer} if asked else {}, holds=holds)


def _none(goals: list[str]) -> str:
    return f"not {{ {joined(goals)} }}"
