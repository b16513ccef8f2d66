"""Spells a model's details, deeds and scenes as the facts of the story vocabulary."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...common.ids import attribute_name, slug
from ...common.values import number_or_text
from ...errors import BadArgument
from ...world import standard
from .consulting import Reply, entries
from .prompts import ROLES
from .quotes import Chunk
from .screening import Screen, optional, texts

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


class Admission(NamedTuple):
    """The text takes back what `speaker` said. `number` is the item's, for a refusal."""

    number: int
    speaker: str
    entity: str
    attribute: str
    quote: str


class Setting(NamedTuple):
    """Where a scene's words start, and who is in it. `stand_in` is for a place with no name."""

    start: int
    stand_in: str
    cast: list[str]


def _text(item: Reply, name: str) -> str:
    return next(iter(texts(item.get(name))), "")


class Describer:
    """Events are numbered on from `head`, the log's, so that two chunks never share an id.

    `scene` is the one that was under way when the chunk began.
    """

    def __init__(self, screen: Screen, head: int, scene: str | None) -> None:
        self.screen, self.head, self.scene = screen, head, scene
        self.causes: dict[str, str] = {}
        self.placed: dict[int, str] = {}  # items that take their time from other words than theirs
        self.settings: list[Setting] = []
        self.exits: set[tuple[str, str | None]] = set()  # who leaves, and in which sentence
        self.uses: list[tuple[str, str]] = []  # each thing that is used, with the quotation

    def propose(self, reply: Reply) -> list[Admission]:
        for item, quote in self._quoted(reply, "scenes"):
            self._scene(item, quote)
        for item, quote in self._quoted(reply, "deeds"):
            self._deed(item, quote)
        for item, _ in self._quoted(reply, "details"):
            self._detail(item)
        for item in entries(reply, "facts"):
            self._fact(item)
        return [self._admission(item, quote) for item, quote in self._quoted(reply, "withdrawn")]

    def _quoted(self, reply: Reply, name: str) -> Iterator[tuple[Reply, str]]:
        for item in entries(reply, name):
            if quote := self.screen.quotation(item):
                yield item, quote

    def _event(self, kind: str) -> str:
        event = f"event:{slug(kind[:40])}_{self.head + len(self.screen.events) + 1}"
        self.screen.events.add(event)
        return event

    def _state(self, entity: str, attribute: str, value: Any, quote: str, **more: Any) -> None:
        fact = {"entity": entity, "attribute": attribute, "value": value, "quote": quote}
        self.screen.propose(fact | {"mode": "narrated"} | more)

    def _fact(self, item: Any) -> None:
        if quote := self.screen.quotation(item):
            cause = self.causes.get(_text(item, "caused_by"))
            use = self._use_told(item, quote)
            fact = item | {"quote": use} if use else item
            self.screen.propose(fact | {"caused_by": cause} if cause else fact)

    def _use_told(self, fact: Reply, quote: str) -> str | None:
        """Where a thing is as it is used is part of that deed, and no getting it back."""
        if _text(fact, "attribute") not in ("in", "held_by", "worn_by"):
            return None
        thing, span_of = (
            self.screen.registry.id_for(_text(fact, "entity")),
            self.screen.chunk.span_of,
        )
        start, end = span_of(quote)
        spans = {words: span_of(words) for used, words in self.uses if used == thing}
        return next(
            (words for words, (a, b) in spans.items() if a < end and (start, end) < (a, b)), None
        )

    def _stand_in(self, deed: dict[str, str], quote: str) -> str:
        """A scene's cast are in one place, though the text may not name it."""
        start = self.screen.chunk.span_of(quote)[0]
        going = (deed["agent"], self.screen.chunk.sentence_with(quote))
        if deed["class"] == "leave":
            self.exits.add(going)
        elif going in self.exits:  # it is done on the way
            return ""
        setting = max((each for each in self.settings if each.start <= start), default=None)
        return setting.stand_in if setting and deed["agent"] in setting.cast else ""

    def _detail(self, item: Reply) -> None:
        part, dimension, value = _text(item, "part"), _text(item, "dimension"), item.get("value")
        if isinstance(value, str) and dimension in ("ability", "age", "count"):
            value = _FLAGS.get(value.lower(), number_or_text(value))
        if dimension == "condition":
            attribute, value = _text(item, "value"), True
        elif dimension == "ability":
            attribute = f"can_{part}"
        else:
            attribute = f"{part}_{dimension}" if part and dimension else dimension
        self.screen.propose(item | {"attribute": attribute, "value": value})

    def _deed(self, item: Reply, quote: str) -> None:
        verb, kind = _text(item, "verb").lower(), _text(item, "class")
        if not slug(verb):
            self.screen.refuse(item, "verb", "a deed needs one")
            return
        event = self._event(verb)
        if named := _text(item, "id"):
            self.causes[named] = event
        # "other" is written too, or the verb's usual class would stand in for it.
        fields = {"kind": verb, "class": kind}
        fields |= {role: self.screen.registry.id_for(_text(item, role)) for role in ROLES}
        fields["skill" if kind == "learn" else "part"] = _text(item, "part")
        if slug(verb).startswith(("play_", "speak_")):
            fields.setdefault("skill", slug(verb))
        if kind == "use":
            self.uses.append((fields["patient"], quote))
        held = {name: item[name] for name in ("mode", "source") if optional(item.get(name))}
        if fields["agent"] and held.get("mode", "narrated") == "narrated" and "source" not in held:
            self._move(fields, quote)
            fields["in"] = fields["in"] or self._stand_in(fields, quote)
        elif held.get("source", fields["agent"]) != fields["agent"]:  # it is told, and not seen
            fields["timing"] = "earlier"
        for attribute, value in fields.items():
            if value:
                self._state(event, attribute, value, quote, **held)

    def _move(self, deed: dict[str, str], quote: str) -> None:
        """It is written before its deed, or the new place would pass for a coming back."""
        place = deed["to"] or (deed["in"] if deed["class"] == "arrive" else "")
        if deed["class"] in ("arrive", "leave") and place.startswith(("place:", "obj:")):
            self._state(deed["agent"], "in", place, quote)
        elif deed["class"] == "leave":
            gone = {"entity": deed["agent"], "attribute": "in", "value_type": "unresolved"}
            self.screen.accept(gone | {"value": {}, "mode": "narrated"}, quote)

    def _scene(self, item: Reply, quote: str) -> None:
        phrases = list(self._quoted(item, "time_phrases"))
        cast = [self.screen.registry.id_for(name) for name in texts(item.get("present"))]
        chunk, place = self.screen.chunk, _text(item, "place")
        stand_in = "" if place else f"setting:scene_of_line_{chunk.line_of(quote)}"
        self.screen.events.update(filter(None, [stand_in]))
        self.settings.append(Setting(chunk.span_of(quote)[0], stand_in, cast))
        if item.get("starts") != "earlier" or self.scene is None:
            follows = item.get("starts") == "same_day" and self.scene is not None
            self.scene = self._event("scene")
            self._state(self.scene, "kind", "scene", quote)
            for who in cast:
                self._state(self.scene, "agent", who, quote)
            for entity in [self.scene, *cast] if place else []:
                self._state(entity, "in", place, quote)
            if follows and not phrases:
                self._state(self.scene, "time_phrase", "that day", quote)
        for each, words in phrases:
            if Chunk(words).sentence_with(phrase := _text(each, "phrase")):
                self.placed[len(self.screen.items)] = quote
                self._state(self.scene, "time_phrase", phrase, words)
            else:
                self.screen.refuse(each, "phrase", "it is not in its quotation as written")

    def _admission(self, item: Reply, quote: str) -> Admission:
        speaker, entity = (
            self.screen.registry.id_for(_text(item, n)) for n in ("speaker", "entity")
        )
        attribute = _text(item, "attribute")
        with contextlib.suppress(BadArgument):  # then it matches no claim, and is refused for that
            attribute = standard.spelling(attribute_name(attribute)).attribute
        self.screen.items.append(item)
        return Admission(len(self.screen.items) - 1, speaker, entity, attribute, quote)
