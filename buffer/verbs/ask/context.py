"""Where a question is asked from, and what its words stand for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ...common.ids import CANON, MIND, attribute_name, is_id
from ...common.results import show
from ...common.times import Time, Typed
from ...errors import BadArgument, QueryError
from ...text import printable
from ...world import standard
from ...world.perspective import OPEN, Confinement, with_keywords
from ...world.reasoner import View
from ..reads.reference import read_reference
from .answer import Answer
from .parsing import QUOTES, Key, Words

_ARTICLE = re.compile(r"^\s*(the|an?)\s+(?=\S)", re.IGNORECASE)
_KEYWORDS = {"at": "as_of", "as_told_by": "told_as_of", "as_recorded_at": "asserted_as_of"}


class Unnamed(Exception):
    """A name fits no thing, or several."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def number_or_text(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


class Context:
    """`home` is the call's frame, where names resolve. `view` has the endings applied."""

    def __init__(self, view: View, endings: list[tuple[str, Any]]) -> None:
        if view.confinement is OPEN and view.axes.frame != CANON:
            view = view.at(Confinement(view.axes.frame))
        self.called = view
        given = [
            (_KEYWORDS[n], number_or_text(part) if n == "as_recorded_at" else Typed(part))
            for n, part in endings
            if n in _KEYWORDS
        ]
        if len(dict(given)) < len(given):
            raise QueryError("Only `according to` may be repeated. Keep one of each other ending.")
        try:
            axes = with_keywords(view.axes, dict(given), view.chronology)
        except BadArgument as error:
            raise QueryError(f"The question's ending is wrong. {error}") from None
        self.view = self.home = view.at(**axes._asdict())
        self.outer = ""
        self.minds: list[str] = []
        for name, part in endings:
            if name == "according_to":
                self.minds.append(self.thinker(part))
                self.view = self.view.at(frame=self.mind(self.minds[-1]))
                self.outer = f"{self.view.axes.frame}/"
        if self.minds and not self.view.call("in_use", self.view.axes.frame):
            raise Unnamed(self.no_mind(*self.minds))

    def no_mind(self, *minds: str) -> Answer:
        text = f"Nothing is recorded of what {' thinks '.join(map(self.say, minds))} believes."
        others = (
            sorted({who for who, _ in self.home.call("observer")} - {*minds})
            if (self.home.confinement is OPEN)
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
        if found.candidates:
            text = f'"{words.text}" could be {" or ".join(found.candidates)}. Which do you mean?'
        else:
            hint = f" Did you mean {' or '.join(found.suggestions)}?" if found.suggestions else ""
            text = f'Nothing is known by the name "{words.text}".{hint}'
        more: dict[str, Any] = {"candidates": found.candidates, "suggestions": found.suggestions}
        raise Unnamed(Answer.of("underdetermined", text, **more))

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

    def say(self, value: Any) -> str:
        """A value for a sentence: a thing by its name, if it has one."""
        named = isinstance(value, str) and is_id(value)
        return (named and self.home.one("display_name", value)) or show(value)

    def listed(self, values: Iterable[Any], last: str = "and") -> str:
        *others, final = dict.fromkeys(map(self.say, values))
        return f"{', '.join(others)} {last} {final}" if others else final
