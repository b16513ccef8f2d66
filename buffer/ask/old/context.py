"""Where a question is asked from, and what its words stand for."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from ...common.chronology.steps import just_before
from ...common.ids import CANON, MIND, attribute_name, is_id
from ...common.names import plain_words
from ...common.times import ALWAYS, Time, Typed
from ...common.values import number_or_text, to_engine
from ...engine.proofs import spelling
from ...errors import BadArgument, QueryError
from ...text import printable
from ...verbs.reads.reference import read_reference
from ...verbs.reads.state import read_state
from ...verbs.why.folding import WorldProver
from ...world import standard
from ...world.models import Fact, State
from ...world.perspective import with_keywords
from ...world.reasoner import View
from ..answer import Answer, Unnamed
from ..parsing import QUOTES, Key, Question, Words
from ..phrasing import Phrasing
from ..windows import Window, windows_named
from ..word_forms import content_words, mentions, says

_ARTICLE = re.compile(r"^\s*(the|an?)\s+(?=\S)", re.IGNORECASE)
_KEYWORDS = {"as_told_by": "told_as_of", "as_recorded_at": "asserted_as_of"}


class BadEnding(QueryError):
    """What follows `at` is no time."""


class Unfit(Exception):
    """The words do not fit this reading of a question, and another should be tried."""


def literal(value: Any) -> str:
    return spelling.literal(to_engine(value) if isinstance(value, bool) else value)


class Context(Phrasing):
    """`home` is the call's frame, where names resolve. `view` has the endings applied.

    `window` is the stretch of time that is asked about, if it is more than the view's instant.
    """

    def __init__(self, view: View, question: Question) -> None:
        if view.confinement.is_open and view.axes.frame != CANON:
            view = view.at(view.confinement._replace(frame=view.axes.frame))
        self.called = self.view = self.home = view
        self.question, self.is_past, endings = question.text, question.is_past, question.endings
        self.window: Window | None = None
        self.is_timed = self.has_instant = False
        self.edge = ""  # "earlier" or "later", if the time was given as before or after another
        self.since: Time | None = None
        self.goal: str | None = None
        self.pack = ""
        names = [name for name, _ in endings if name != "according_to"]
        if len(set(names)) < len(names):
            raise QueryError("Only `according to` may be repeated. Keep one of each other ending.")
        given = {
            _KEYWORDS[n]: number_or_text(part) if n == "as_recorded_at" else Typed(part)
            for n, part in endings
            if n in _KEYWORDS
        }
        try:
            axes = with_keywords(view.axes, given, view.chronology)
        except BadArgument as error:
            raise QueryError(f"The question's ending is wrong. {error}") from None
        self.view = self.home = view.at(**axes._asdict())
        for name, part in endings:
            if name not in (*_KEYWORDS, "according_to"):
                self._set_time(name, part)
        self.outer = ""
        self.minds: list[str] = []
        for name, part in endings:
            if name == "according_to":
                self._enter(self.thinker(part))

    def _enter(self, who: str) -> None:
        self.minds.append(who)
        self.view = self.view.at(frame=self.mind(who))
        self.outer = f"{self.view.axes.frame}/"

    def check_minds(self) -> None:
        if self.minds and not self.view.call("in_use", self.view.axes.frame):
            raise Unnamed(self.no_mind(*self.minds))

    def according_to(self, name: Words, answer: Callable[[], Answer]) -> Answer:
        who = self.thinker(name)
        self._enter(who)
        self.check_minds()
        found = answer()
        return Answer.of_fields(vars(found) | {"text": f"As {self.say(who)} has it: {found.text}"})

    def recorded_mind(self, who: str) -> str:
        frame = self.mind(who)
        if not self.view.call("in_use", frame):
            raise Unnamed(self.no_mind(*self.minds, who))
        return frame

    # Time

    def _window_named(self, text: str, *, is_exact: bool = False) -> Window:
        found = windows_named(self.home, text)
        if len(found) > 1:
            dates = self.listed((self.when(each.start) for each in found[:8]), "or")
            raise Unnamed(
                Answer.of("underdetermined", f'"{text}" could be {dates}. Give the year.')
            )
        if found:
            return found[0]
        if is_exact:
            try:
                self.view.chronology.read(Typed(text))
            except BadArgument as error:
                raise BadEnding(f"The question's ending is wrong. as_of: {error}.") from None
        time = self.home.one("event_time", self.event_named(Words(text, quoted=False)))
        if time is None:
            raise Unfit
        return Window(time, time)

    def _set_time(self, ending: str, part: Any) -> None:
        self.is_timed, now = True, self.view.axes.as_of
        if ending in ("ever", "now"):
            self.window = Window(ALWAYS, now) if ending == "ever" else None
            return
        start, last, told = self._window_named(
            part[0] if ending == "between" else part, is_exact=ending == "at"
        )
        self.edge = ending if ending in ("earlier", "later") else ""
        self.since = (
            start if ending in ("at", "during", "between", "since", "later") else self.since
        )
        if ending == "between":
            _, last, told = self._window_named(part[1])
        elif ending == "earlier":
            start = last = just_before(start)
        elif ending in ("later", "by"):
            start = last
        elif ending in ("since", "until"):
            start, last = (start, now) if ending == "since" else (self.since or ALWAYS, last)
        self.has_instant = ending == "during"
        limit = self.view.confinement.as_of
        axes: dict[str, Any] = {"as_of": min(last, limit) if start <= limit else start}
        if told is not None and ending in ("during", "at", "by", "between"):
            axes["told_as_of"] = min(told, self.view.axes.told_as_of)
        self.view = self.home = self.view.at(**axes)
        self.window = Window(start, self.view.axes.as_of) if start < last else None

    def ever(self) -> Self:
        """Without a stretch of time, it is the whole story so far, or all before or after."""
        if self.edge == "later":
            self.window, self.edge = Window(self.view.axes.as_of, self.called.axes.as_of), ""
            self.view = self.view.at(as_of=self.called.axes.as_of)
        self.window = self.window or Window(ALWAYS, self.view.axes.as_of)
        return self

    def ever_if_past(self) -> Self:
        return self.ever() if self.is_past and (self.edge or not self.is_timed) else self

    def at(self, time: Time) -> Self:
        other = copy.copy(self)
        other.view, other.window = self.view.at(as_of=time), None
        return other

    def covers(self, time: Time) -> bool:
        return (self.since is None or self.since <= time) and time <= self.view.axes.as_of

    # Goals

    def solve(self, goal: str, *, pack: str = "", only_if_any: bool = False) -> list[Any]:
        """Its rows. It becomes the goal that the answer shows."""
        query = self.view.reasoner.rules.without_users(pack).get(goal)
        rows = query.run(self.view.session, self.view.axes._asdict())
        if rows or not only_if_any:
            self.goal, self.pack = goal, pack
        return rows

    def proof_facts(self, *, pack: str = "") -> list[Fact]:
        query = self.view.reasoner.rules.without_users(pack).get(self.goal or "")
        proof = WorldProver(self.view, query).why()
        return proof.facts if proof else []

    def fact_named(self, id: str) -> Fact:
        return self.view.fact(self.view.one("row_called", id))

    def of_states(self, text: str, values: Iterable[Any], states: Sequence[State]) -> Answer:
        disputes = [fact for state in states for fact in state.conflicting]
        if disputes:
            text += f" But the rows conflict about {self.listed(f.entity for f in disputes)}."
        facts = [*(fact for state in states for fact in state.facts), *disputes]
        return Answer.of("conflicted" if disputes else "answered", text, values, facts)

    def no_mind(self, *minds: str) -> Answer:
        text = f"Nothing is recorded of what {' thinks '.join(map(self.say, minds))} believes."
        others = (
            sorted({who for who, _ in self.home.call("observer")} - {*minds})
            if self.home.confinement.is_open
            else []
        )
        hint = f" There are beliefs of {self.listed(others[:8])}." if others else ""
        return Answer.of("unknown", text + hint, suggestions=others[:5])

    def mind(self, who: str) -> str:
        """Someone's frame, inside the minds entered so far. After a merge it may bear any of
        their ids."""
        confined = self.home.confinement.frame
        if confined is not None:
            own = [MIND + member for member in self.home.call("member", who)]
            frame = confined if confined in own and not self.outer else self.outer + MIND + who
            self.home.confinement.check("frame", frame)
            return frame
        frames = sorted(self.home.call("mind_of", who, self.outer))
        return str(
            self.outer + MIND + who
            if not frames or self.outer + MIND + who in frames
            else frames[0]
        )

    def thinker(self, words: Words) -> str:
        """Someone whose mind is to be read. In a confined read, a stranger's is refused."""
        try:
            return self.thing(words)
        except Unnamed:
            self.home.confinement.check("frame", f'the mind of "{printable(words.text)}"')
            raise

    def thing(self, words: Words) -> str:
        found = read_reference(self.home, words.text, rule="questioned")
        if found.status == "underdetermined" and self.home.axes.as_of < self.called.axes.as_of:
            # The asker can name a thing that had not yet come into the story at that time.
            later = self.home.at(as_of=self.called.axes.as_of)
            found = read_reference(later, words.text, rule="questioned")
        if found.entity_id is not None:
            return found.entity_id
        if not (found.candidates or words.quoted) and (meant := self._described(words.text)):
            return meant
        if found.candidates:
            text = f'"{words.text}" could be {self._choices(found.candidates)}. Which do you mean?'
        else:
            hint = f" Did you mean {self._choices(found.suggestions)}?" if found.suggestions else ""
            text = f'Nothing is known by the name "{words.text}".{hint}'
        more: dict[str, Any] = {"candidates": found.candidates, "suggestions": found.suggestions}
        raise Unnamed(Answer.of("underdetermined", text, **more))

    def thing_if_any(self, words: Words) -> str | None:
        return read_reference(self.home, words.text, rule="questioned").entity_id

    def _described(self, text: str) -> str | None:
        """Such as "Baker's hat", "Ada's mother" and "the blue gem"."""
        owner, _, rest = re.sub("s' ", "s's ", text.replace("’", "'")).rpartition("'s ")
        if owner and (who := self.thing_if_any(Words(owner, quoted=False))):
            key = self.attribute_of(who, rest)
            named = read_reference(self.home, rest)
            fits = (
                [v for v in read_state(self.home, who, key).values if is_id(str(v))] if key else []
            )
            among = [named.entity_id] if named.entity_id else named.candidates
            fits = fits or [e for e in among if self.home.call("belongs", e, who)]
            return fits[0] if len(fits) == 1 else None
        found = sorted(self.home.call("described_as", plain_words(text)))
        return found[0] if len(found) == 1 else None

    def _choices(self, ids: Sequence[str]) -> str:
        names = list(map(self.say, ids))
        return " or ".join(
            f"{n} ({id})" if names.count(n) > 1 else n for n, id in zip(names, ids, strict=True)
        )

    def event_named(self, words: Words) -> str:
        everywhen = self.home.at(as_of=self.called.axes.as_of)
        named = read_reference(everywhen, words.text).entity_id
        if named and everywhen.call("happened", named):
            return named
        called = everywhen.call("event_words") if not named else ()
        found = sorted({e for e, name in called if says(name, words.text)}) or sorted(
            {e for e, name in called if mentions(name, words.text)}
        )
        if len(found) == 1:
            return str(found[0])
        if not found:
            raise Unfit
        text = f'"{words.text}" could be {self._choices(found[:8])}. Which do you mean?'
        raise Unnamed(Answer.of("underdetermined", text, candidates=found))

    def attribute_of(self, thing: str, words: str) -> str | None:
        """The thing's own attribute that these words mean: "eye color" finds `eye_colour`."""
        keys = sorted(self.view.call("keyed_so_far", thing))
        keys = [key for key in keys if not key.endswith(("_by", "_of"))]
        alike = [key for key in keys if says(key, words)]
        loose = [
            k
            for k in keys
            if mentions(k, words)
            or (
                content_words(words)[1:] in (["colour"], ["color"])
                and says(k, content_words(words)[0])
            )
        ]
        return next(iter(alike or (loose if len(loose) == 1 else ())), None)

    def is_someone(self, thing: Any) -> bool:
        return bool(self.view.call("may_have_surname", thing)) or str(thing).startswith("group:")

    def spelling(self, text: str) -> standard.Spelling:
        try:
            return standard.spelling(attribute_name(_ARTICLE.sub("", text).strip(QUOTES)))
        except BadArgument as error:
            raise QueryError(f"{error}.") from None

    def attribute(self, text: str) -> str:
        attribute, swapped = self.spelling(text)
        if swapped:
            raise QueryError(
                f"That is stored the other way round, as `{attribute}` on the thing held. Ask "
                "about that thing's location, or `what does SOMEONE have`."
            )
        return attribute

    def key(self, key: Key) -> tuple[str, str]:
        """A thing and the words for its attribute: the first reading whose thing can be named."""
        failures = []
        for attribute, words in key.readings:
            try:
                return self.thing(words), attribute
            except Unnamed as failure:
                if failure.answer.candidates:
                    raise
                failures.append(failure)
        raise failures[0]

    def time(self, text: str) -> Time:
        try:
            return self.view.chronology.read(Typed(text))
        except BadArgument as error:
            raise QueryError(f"{error}.") from None
