"""Turns what a model proposes for one chunk into drafts, or refusals. The gate comes after."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

from ...common.ids import CANON, DECLARATION, MIND, WORLD, attribute_name, frame_name, is_id
from ...common.values import number_or_text
from ...errors import BadArgument, Problem
from ...world import standard
from ...world.access import Readable, reading
from ...world.items import Draft, ItemReader
from .quotes import Chunk
from .registry import Registry, ids_in, name_part

_NOTHING = ("", "null", "n/a", "unknown", "unspecified", "not mentioned", "not stated")
_NARRATION = ("narrator", "narration", "text", "author", "story", "direct")
_TIMES = ("valid_from", "valid_to")
_NOT_THE_MODELS = ("status", "told_at", "confidence", "correction", "world_id")


class Unfit(Exception):
    """A proposed item is refused. The arguments are the field at fault and the reason."""


def given(value: Any) -> Any:
    """Return a model's value, or None if it is one of the ways of saying nothing."""
    return None if isinstance(value, str) and value.strip().lower() in _NOTHING else value


def optional(value: Any) -> Any:
    return None if isinstance(value, str) and value.lower() == "none" else given(value)


def time_given(value: Any) -> Any:
    return number_or_text(value) if isinstance(optional(value), str) else optional(value)


def texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text.strip() for text in values if isinstance(optional(text), str)]


def quote_of(item: dict[str, Any]) -> Any:
    quote = item.get("quote") or item.get("quotation") or item.get("evidence")
    return quote[0] if isinstance(quote, list) and quote else quote


def attribute_is(reads: Readable, what: str, attribute: str) -> bool:
    with reading(reads) as view:
        return bool(view.call(what, attribute))


class Screen:
    """Items are numbered as they arrive. `copies` are the numbers of knowledge rows.

    `attribute_is` asks a rule about an attribute. If `closed`, the chunk's things have been
    listed, and an id that is neither listed nor in the text is an invention.
    """

    def __init__(
        self,
        chunk: Chunk,
        registry: Registry,
        reader: ItemReader,
        attribute_is: Callable[[str, str], bool],
    ) -> None:
        self.chunk, self.registry, self.reader, self.attribute_is = (
            chunk,
            registry,
            reader,
            attribute_is,
        )
        self.frame: str = reader.defaults.get("frame", CANON)
        self.items: list[Any] = []
        self.drafts: list[Draft] = []
        self.copies: set[int] = set()
        self.ignored: set[str] = set()
        self.closed = False
        self.events: set[str] = set()  # new ids: scenes, deeds, and places that have no name

    @property
    def problems(self) -> list[Problem]:
        return self.reader.problems

    def refuse(self, item: Any, field: str, reason: str) -> None:
        self.reader.refuse(len(self.items), field, reason)
        self.items.append(item)

    def quotation(self, item: Any) -> str | None:
        """The chunk's words that an item quotes. An item that has none is refused."""
        if not isinstance(item, dict):
            self.refuse(item, "item", "it is not an object with named fields")
            return None
        try:
            return self.chunk.quotation(quote_of(item))
        except BadArgument as error:
            self.refuse(item, "quote", str(error))
            return None

    def propose(self, item: Any) -> Draft | None:
        if (quote := self.quotation(item)) is None:
            return None
        try:
            fields, mind = self._fields(item), self._mind(item.get("frame"))
        except Unfit as unfit:
            self.refuse(item, *unfit.args)
            return None
        draft = self.accept(fields, quote, item)
        if draft is None:
            return None
        if mind:
            draft.frame = mind
            self.copies.add(draft.number)
            return draft
        for who in dict.fromkeys(texts(item.get("known_by"))):
            self._copy(draft, item, who)
        for alias in texts(item.get("aliases")):
            entity = self.registry.id_for(item["entity"])
            self.accept({"entity": entity, "attribute": "alias", "value": alias}, quote)
        return draft

    def accept(self, fields: dict[str, Any], quote: str, item: Any = None) -> Draft | None:
        """Check a fact whose quotation has been found."""
        number = len(self.items)
        self.items.append(item or fields | {"quote": quote})
        draft = self.reader.read(number, fields)
        if draft is None:
            return None
        draft.details = (draft.details or {}) | {"quote": quote, "line": self.chunk.line_of(quote)}
        try:
            self._check_support(draft, quote)
        except Unfit as unfit:
            self.reader.refuse(number, *unfit.args)
            return None
        teller = self.reader.defaults.get("source")
        if teller and teller != draft.source:
            draft.details["source_chain"] = [draft.source, teller]
        self.drafts.append(draft)
        return draft

    def _fields(self, item: dict[str, Any]) -> dict[str, Any]:
        """Only those that are a model's to give."""
        if item.get("status") in ("inferred", "assumed"):
            raise Unfit("status", "it is a guess; only what the text states is written")
        if optional(item.get("value_type")) not in (None, "entity", "literal", "delta"):
            raise Unfit("value_type", "a model cannot leave a detail open")
        if given(item.get("value")) is None:
            raise Unfit("value", "it has none; what the text leaves unsaid stays unknown")
        self.ignored.update(
            n for n in _NOT_THE_MODELS if str(item.get(n)) not in ("None", "False", "stated")
        )
        fields = {name: item.get(name) for name in ("entity", "attribute", "value")}
        fields |= {name: time_given(item.get(name)) for name in _TIMES}
        fields |= {"caused_by": optional(item.get("caused_by"))}
        fields |= {"source": self._speaker(item.get("source") or item.get("source_doc"))}
        if (mode := optional(item.get("mode"))) is not None:
            fields["mode"] = "said" if mode == "narrated" and fields["source"] else mode
        fields |= {"value_type": "delta"} if item.get("value_type") == "delta" else {}
        fields |= {"timeless": True} if item.get("timeless") is True else {}
        if isinstance(fields["entity"], str):
            fields["entity"] = self.registry.id_for(fields["entity"])
        value = fields["value"]
        if isinstance(value, str) and (is_id(value) or self._takes_thing(fields["attribute"])):
            fields["value"] = self.registry.id_for(value)
        return fields

    def _takes_thing(self, attribute: Any) -> bool:
        with contextlib.suppress(BadArgument):
            name = standard.spelling(attribute_name(attribute)).attribute
            return self.attribute_is("links_things", name)
        return False

    def _speaker(self, source: Any) -> str | None:
        for name in texts(source)[:1]:
            who = self.registry.id_for(name)
            if who in self.registry.entries:
                return who
            if "source" not in self.reader.defaults and name.lower() not in _NARRATION:
                return who
        return None

    def _mind(self, frame: Any) -> str | None:
        """The frame of a knowledge row; None for a fact of the text's own frame."""
        try:
            name = CANON if optional(frame) is None else frame_name(frame)
        except BadArgument as error:
            raise Unfit("frame", str(error)) from None
        if name in (CANON, self.frame):
            return None
        if not name.startswith(MIND) or "/" in name:
            raise Unfit("frame", f"a model cannot write to {name}; this text is {self.frame}'s")
        return self._frame_of(name.removeprefix(MIND), "frame")

    def _frame_of(self, name: str, field: str) -> str:
        who = self.registry.id_for(name)
        if not is_id(who) or not self._is_supported(who):
            raise Unfit(field, f"{name} is no one in the text or the world")
        if self.frame == CANON or self.frame == MIND + who:
            return MIND + who
        if not self.frame.startswith(MIND):
            raise Unfit(field, f"characters know copies of canon, and this is {self.frame}")
        return f"{self.frame}/{MIND}{who}"

    def _copy(self, draft: Draft, item: dict[str, Any], who: str) -> None:
        try:
            frame = self._frame_of(who, "known_by")
        except Unfit as unfit:
            self.refuse(item, *unfit.args)
            return
        if frame != self.frame:
            self.copies.add(len(self.items))
            self.drafts.append(dataclasses.replace(draft, number=len(self.items), frame=frame))
            self.items.append(item | {"frame": frame})

    def _is_supported(self, entity: str) -> bool:
        known = entity in self.registry.entries or entity.startswith("event:")
        known = known or entity in self.events
        return known or not self.closed or self.chunk.share_of(name_part(entity)) > 0

    def _check_support(self, draft: Draft, quote: str) -> None:
        ends = ids_in(draft.entity, draft.value)
        if draft.entity.startswith(DECLARATION) or draft.entity == WORLD:
            raise Unfit("entity", "a model cannot declare how attributes behave; use declare")
        if draft.attribute == "same_as":
            raise Unfit("attribute", "a model cannot merge two ids; if it is right, write it")
        for field, entity in zip(("entity", "value"), ends, strict=False):
            if not self._is_supported(entity):
                raise Unfit(field, f"{entity} is neither in the text nor in the world")
        if draft.attribute in ("name", "alias") and not self.chunk.sentence_with(str(draft.value)):
            raise Unfit("value", "the text does not use this name")
        if self.attribute_is("is_passage", draft.attribute) and len(ends) == 2:
            entries = [self.registry.entries.get(end) for end in ends]
            labels = [label for entry in entries if entry for label in entry.labels]
            if not any(map(Chunk(quote).share_of, [*labels, *map(name_part, ends)])):
                raise Unfit("quote", "the quotation names neither end of the passage")
