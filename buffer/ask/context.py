"""Where a question is asked from, and what its names, times and minds stand for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from ..common.ids import CANON, MIND, is_id, spelt_as_id
from ..common.names import plain_words
from ..common.results import show
from ..common.times import Time, Typed
from ..common.values import Value, number_or_text, read_decimal, to_engine
from ..engine.queries import Query
from ..errors import BadArgument, QueryError
from ..text import printable
from ..verbs.reads.reference import Resolution, read_reference
from ..verbs.why.clock import StoryClock
from ..verbs.why.wording import Wording
from ..world.perspective import with_keywords
from ..world.reasoner import View
from .answer import Answer, Unnamed
from .goals import Scope, literal, predicates
from .sentences import listed
from .tree import Name, Noun, Phrase, Question
from .windows import Window, windows_named

# Users add to these, so they are asked as goals, which see the users' rules.
_EXTENSIBLE = {"noun_fits": "noun_fits(Word, _)", "stative_verb": "stative_verb(Word)"}


class Unfit(Exception):
    """This reading of a question cannot be compiled, and another should be tried."""


class BadEnding(QueryError):
    """What should be a time is none. It is raised only if no other reading answers."""


def words_of(phrase: Phrase) -> str | None:
    """Return a phrase's words, if they could be a name."""
    if isinstance(phrase, Noun) and not (phrase.roles or phrase.clauses or phrase.comparison):
        return phrase.typed or f"{phrase.determiner} {phrase.text}".strip()
    return phrase.text if isinstance(phrase, Name) else None


class Context:
    """Goals run in `called`. Names resolve in `home`, and `view` has all the endings applied."""

    def __init__(self, view: View, question: Question) -> None:
        if view.confinement.is_open and view.axes.frame != CANON:
            view = view.at(view.confinement._replace(frame=view.axes.frame))
        self.question, self.called = question, view
        given: dict[str, Any] = {
            "as_of": question.at and Typed(question.at),
            "told_as_of": question.as_told_by and Typed(question.as_told_by),
            "asserted_as_of": question.as_recorded_at and number_or_text(question.as_recorded_at),
        }
        given = {axis: value for axis, value in given.items() if value is not None}
        try:
            axes = with_keywords(view.axes, given, view.chronology)._asdict()
        except BadArgument as error:
            raise QueryError(f"The question's ending is wrong. {error}") from None
        self.view = self.home = view
        self.reach(**{axis: axes[axis] for axis in given})
        shifts: dict[str, Any] = {axis: literal(axes[axis]) for axis in given}
        self.scope = self.home_scope = Scope(**shifts)
        self.outer = ""
        self.minds: list[str] = []

    def say(self, value: Any) -> str:
        """Return a value for a sentence: a thing by its name."""
        return self.wording.name(value) if isinstance(value, str) and is_id(value) else show(value)

    def listed(self, values: Iterable[Any], last: str = "and") -> str:
        return listed(map(self.say, values), last)

    def when(self, time: Time) -> str:
        return self.clock.time(time)

    @property
    def wording(self) -> Wording:
        return Wording(self.home)

    @cached_property
    def clock(self) -> StoryClock:
        return StoryClock(self.called)

    def reach(self, **axes: Value) -> None:
        """Move to the time that the question is about. A reader's limits refuse a later one."""
        self.view, self.home = self.view.at(**axes), self.home.at(**axes)
        self.called = self.called.at(self.home.confinement)

    def enter(self, thinker: Phrase) -> None:
        """Read all that follows in someone's mind."""
        self.minds.append(who := self.thinker(thinker))
        self.view = self.view.at(frame=self.mind(who))
        self.scope = self.scope.but(frame=literal(self.view.axes.frame))
        self.outer = f"{self.view.axes.frame}/"

    def query(self, goal: str, params: dict[str, str] | None = None) -> Query:
        """Compile a goal with the users' rules, unless they have taken one of its names."""
        queries = self.called.queries()
        if any(name in queries.compiler.predicates for name in predicates(goal)):
            queries = self.called.reasoner.rules.without_users("")
        return queries.get(goal, params)

    def rows(self, goal: str) -> tuple[list[str], list[Any]]:
        """Run a goal, and return its columns and its rows."""
        query, session = self.query(goal), self.called.session
        return query.columns, query.run(session, self.called.axes._asdict())

    def knows(self, hook: str, word: str) -> bool:
        """Return whether a hook has any row for a word."""
        if (goal := _EXTENSIBLE.get(hook)) is None:
            return bool(self.called.call(hook, word))
        query = self.query(goal, {"Word": word})
        return bool(query.run(self.called.session, self.called.axes._asdict()))

    def mind(self, who: str) -> str:
        """Return someone's frame inside the minds entered so far, under any of their ids."""
        frame, confined = self.outer + MIND + who, self.home.confinement.frame
        if confined is not None:
            own = [MIND + member for member in self.home.call("member", who)]
            frame = confined if confined in own and not self.outer else frame
            self.home.confinement.check("frame", frame)
            return frame
        frames = sorted(self.home.call("mind_of", who, self.outer))
        return frame if not frames or frame in frames else str(frames[0])

    def recorded_mind(self, who: str) -> str:
        frame = self.mind(who)
        if not self.view.call("in_use", frame):
            raise Unnamed(self.no_mind(*self.minds, who))
        return frame

    def no_mind(self, *minds: str) -> Answer:
        text = f"Nothing is recorded of what {' thinks '.join(map(self.say, minds))} believes."
        known = self.home.call("observer") if self.home.confinement.is_open else ()
        others = sorted({who for who, _ in known} - {*minds})
        hint = f" There are beliefs of {self.listed(others[:8])}." if others else ""
        return Answer.of("unknown", text + hint, suggestions=others[:5])

    def thinker(self, phrase: Phrase) -> str:
        """Return whose mind is to be read. In a confined read, a stranger's is refused."""
        if (words := words_of(phrase)) is None:
            raise Unfit
        try:
            return self.thing(words)
        except Unnamed:
            self.home.confinement.check("frame", f'the mind of "{printable(words)}"')
            raise

    def named(self, words: str) -> Resolution:
        found = read_reference(self.home, words, rule="questioned")
        if found.status == "underdetermined" and self.home.axes.as_of < self.called.axes.as_of:
            # The asker can name a thing that had not yet come into the story at that time.
            later = self.home.at(as_of=self.called.axes.as_of)
            found = read_reference(later, words, rule="questioned")
        return found

    def thing(self, words: str) -> str:
        found = self.named(words)
        if found.entity_id is not None:
            return found.entity_id
        if found.candidates:
            raise self.several(words, found.candidates)
        if len(ending := sorted(self.home.call("described_as", plain_words(words)))) == 1:
            return str(ending[0])
        hint = f" Did you mean {self._choices(found.suggestions)}?" if found.suggestions else ""
        text = f'Nothing is known by the name "{words}".{hint}'
        raise Unnamed(Answer.of("underdetermined", text, suggestions=found.suggestions))

    def several(self, words: str, ids: Sequence[str]) -> Unnamed:
        text = f'"{words}" could be {self._choices(ids[:20])}. Which do you mean?'
        return Unnamed(Answer.of("underdetermined", text, candidates=list(ids)))

    def _choices(self, ids: Sequence[str]) -> str:
        names = list(map(self.say, ids))
        return " or ".join(
            f"{n} ({id})" if names.count(n) > 1 else n for n, id in zip(names, ids, strict=True)
        )

    def value(self, attribute: str, text: str, *, is_quoted: bool) -> Value:
        """Return the value that typed words stand for: the likeliest that anything holds."""
        if not is_quoted:
            if text.lower() in ("true", "false"):
                return to_engine(text.lower() == "true")
            with suppress(BadArgument):
                return to_engine(read_decimal(text))
        spelt = sorted(self.view.reasoner.spellings.spelt_as(attribute, plain_words(text)))
        meanings = filter(None, [spelt_as_id(text), self.named(text).entity_id, *spelt])
        return next((m for m in meanings if self.view.call("matching", attribute, "==", m)), text)

    def window(self, text: str) -> Window | None:
        found = windows_named(self.home.at(as_of=self.called.axes.as_of), text)
        if len(found) > 1:
            dates = self.listed((self.when(each.start) for each in found[:8]), "or")
            said = f'"{text}" could be {dates}. Give the year.'
            raise Unnamed(Answer.of("underdetermined", said))
        return found[0] if found else None

    def time(self, text: str) -> Time:
        try:
            return self.view.chronology.read(Typed(text))
        except BadArgument as error:
            raise BadEnding(f"The question's ending is wrong. as_of: {error}.") from None
