"""Checks each field of an item, and spells it as the log does. rules/checks/gate.dl judges it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from ..common.chronology import Chronology, Period
from ..common.chronology.chapters import Label
from ..common.chronology.durations import seconds_in
from ..common.chronology.steps import Run
from ..common.ids import (
    CANON,
    DECLARATION,
    MIND,
    WORLD,
    attribute_name,
    entity_id,
    frame_name,
    is_id,
    spelt_as_id,
)
from ..common.times import ALWAYS, NEVER, Time, is_real, read_number
from ..common.values import NUMBER_TYPES, Compound, Value
from ..errors import BadArgument, Problem, did_you_mean
from ..log.record import ASSERT, stored_value
from ..text import brief
from . import standard

MAX_VALUE = 1_000_000  # characters
RIDERS = ("fold_policy", "arity", "same_as")
POLICIES = ("invent_under_canon", "observe_or_unknown", "deny")
Mode = Literal["narrated", "said", "remembered", "dreamt", "supposed", "figurative", "denied"]
MODES: tuple[str, ...] = get_args(Mode)


class Item(BaseModel):
    """A fact to be written. A plain dict with these keys does as well."""

    model_config = ConfigDict(defer_build=True, extra="forbid")

    entity: str = Field(description="An id, namespace:name, such as person:ada.")
    attribute: str = Field(description="Such as in, kind, name, mood or connects_to.")
    value: Any = Field(description="Text, an id, a number, a boolean, a list or an object.")
    value_type: Literal["entity", "literal", "delta", "unresolved"] | None = None
    valid_from: int | float | str | date | None = Field(None, description="When it becomes true.")
    valid_to: int | float | str | date | None = Field(None, description="When it stops being true.")
    step: int | float | None = Field(None, description="Its order within valid_from: 1, 2, 3…")
    timeless: bool | None = None
    told_at: int | float | str | None = Field(None, description="Where the telling reveals it.")
    frame: str | None = Field(None, description="Whose truth: canon, or knows:<id> for a belief.")
    status: Literal["stated", "observed", "inferred", "assumed"] | None = None
    source: str | None = Field(None, description="The speaker or document that claims it.")
    confidence: float | None = Field(None, description="The source's own, from 0 to 1.")
    caused_by: str | None = Field(None, description="The event:… that brought it about.")
    aliases: list[str] | None = None
    correction: bool | None = Field(None, description="Withdraws what this source said before.")
    fold_policy: Literal["accrue", "last_write"] | None = Field(None, description="Declares it.")
    arity: Literal["set_valued", "functional"] | None = Field(None, description="Declares it.")
    takes: str | int | float | None = Field(None, description="Of a passage, such as 4 days.")
    same_as: str | None = Field(None, description="An id that may be the same thing.")
    mode: Mode | None = Field(None, description="How a text holds it, if it is a description.")
    quote: str | None = Field(None, description="The words of the text that give it.")
    guessed: bool | None = Field(None, description="Whether it rests on a reader's guess.")
    heard_from: str | None = Field(None, description="Of a belief: the id of whoever told it.")


@dataclass(slots=True)
class Draft:
    """An item that passed its field checks. `valid_from` is None until the gate stamps it."""

    number: int
    entity: str = ""
    attribute: str = ""
    value: Value = ""
    value_type: str = ""
    frame: str = CANON
    valid_from: Time | None = None
    valid_to: Time = NEVER
    timeless: bool | None = None
    told_at: Time = ALWAYS
    status: str = "stated"
    source: str = ""
    confidence: Value = ""
    caused_by: str = ""
    aliases: tuple[tuple[str, str], ...] = ()  # an id, and another name for it
    correction: bool = False
    exact: str = ""
    op: str = ASSERT
    target: int = 0
    details: dict[str, Any] | None = None
    riders: tuple[tuple[str, str, str], ...] = ()  # timeless facts that were given as its fields
    spelt: tuple[Period | Label | Run, ...] = ()  # how its times and its chapter were written
    step: Time | None = None


def checked_text(given: object, what: str = "it") -> str:
    if not isinstance(given, str):
        raise BadArgument(f"{what} must be text; got {brief(given)}")
    if len(given) > MAX_VALUE:
        raise BadArgument(
            f"{what} is longer than {MAX_VALUE:,} characters; store a reference to it"
        )
    if not given.isascii():
        try:
            given.encode()
        except UnicodeEncodeError:
            raise BadArgument(
                f"{what} holds a broken character; decode it as UTF-8 again"
            ) from None
    return str(given)


def _one_of(*choices: str) -> Callable[[Any], str]:
    def check(given: Any) -> str:
        word = given.strip().lower() if isinstance(given, str) else None
        if word not in choices:
            raise BadArgument(f"{brief(given)} cannot be given; use one of {', '.join(choices)}")
        return str(word)

    return check


def _flag(given: Any) -> bool:
    if not isinstance(given, bool):
        raise BadArgument(f"{brief(given)} is neither true nor false")
    return given


def _confidence(given: Any) -> Time:
    number = read_number(given)
    if not 0 <= number <= 1:
        raise BadArgument(f"{number} is not from 0 to 1")
    return number


def _step(given: Any) -> Time:
    number = read_number(given)
    if not 0 < number < 100_000:
        raise BadArgument(f"{number} is no step; count the facts of one moment 1, 2, 3 and so on")
    return number


def _duration(given: Any) -> str | Time:
    if isinstance(given, str) and seconds_in(given) is not None:
        return " ".join(given.split())
    if isinstance(given, str) or read_number(given) < 0:
        raise BadArgument(
            f'{brief(given)} is not a length of time, such as "4 days" or "2 h 30 min"'
        )
    return read_number(given)


def _event(given: Any) -> str:
    event = entity_id(given)
    if not event.startswith("event:"):
        raise BadArgument(f"{event} is not an event; a cause is an id such as event:theft")
    return event


def source_name(given: Any) -> str:
    return spelt_as_id(checked_text(given).strip())


def _aliases(given: Any) -> list[str]:
    if not isinstance(given, list | tuple) or not all(
        isinstance(a, str) and a.strip() for a in given
    ):
        raise BadArgument(f'{brief(given)} is not a list of names, such as ["the clerk"]')
    return [checked_text(alias) for alias in given]


# The fields that are kept in a row's details, each with its check.
DETAIL_FIELDS: dict[str, Callable[[Any], Any]] = {
    "takes": _duration,
    "mode": _one_of(*MODES),
    "quote": checked_text,
    "heard_from": entity_id,
    "remark": checked_text,
    "speaker_label": checked_text,
    "stage_layout": checked_text,
    "guessed": _flag,
}


class ItemReader:
    """`defaults` stand for the fields that an item leaves out."""

    def __init__(self, world_id: str, axis: Chronology, defaults: Mapping[str, Any]) -> None:
        self.world_id, self.axis = world_id, axis
        self.problems: list[Problem] = []
        self.notes: list[tuple[int, str]] = []
        self.spellings = standard.other_spellings()
        self.checks: dict[str, Callable[[Any], Any]] = {
            "entity": entity_id,
            "attribute": attribute_name,
            "value_type": _one_of("entity", "literal", "delta", "unresolved"),
            "valid_from": lambda given: (
                given if type(given) is int and is_real(given) else axis.period(given)
            ),
            "valid_to": lambda given: (
                given if type(given) is int and is_real(given) else axis.period(given)
            ),
            "step": _step,
            "timeless": _flag,
            "told_at": axis.chapters.label,
            "frame": frame_name,
            "status": _one_of("stated", "observed", "inferred", "assumed"),
            "source": source_name,
            "confidence": _confidence,
            "caused_by": _event,
            "aliases": _aliases,
            "correction": _flag,
        }
        self.defaults = {}
        for name, given in defaults.items():
            try:
                if given is not None:
                    self.defaults[name] = self.checks[name](given)
            except BadArgument as error:
                raise BadArgument(f"{name}: {error}.") from None
        self.chapter: Label | None = self.defaults.get("told_at")
        if self.chapter:
            self.defaults["told_at"] = self.chapter.place

    def refuse(self, number: int, field: str, reason: object) -> None:
        self.problems.append(Problem(number, field, str(reason)))

    def read(self, number: int, item: Any) -> Draft | None:
        if type(item) is not dict:
            item = item.__dict__ if isinstance(item, Item) else item
            if not isinstance(item, Mapping):
                self.refuse(number, "item", f"{brief(item)} is not an object with named fields")
                return None
        faults, checks = len(self.problems), self.checks
        draft = Draft(number, **self.defaults)
        for name, given in item.items():
            if name in checks:
                try:
                    if given is not None:
                        setattr(draft, name, checks[name](given))
                except BadArgument as error:
                    self.refuse(number, name, error)
            elif name != "value":
                self.other_field(draft, item, name)
        if not (draft.entity and draft.attribute):
            for name in ("entity", "attribute"):
                if item.get(name) is None:
                    self.refuse(number, name, "it is missing; every fact needs one")
        try:
            self.read_value(draft, item.get("value"))
        except BadArgument as error:
            self.refuse(number, "value", error)
        if draft.details and "heard_from" in draft.details and not draft.frame.startswith(MIND):
            reason = "only a belief has a teller; give a knows: frame, or name a speaker as source"
            self.refuse(number, "heard_from", reason)
        if len(self.problems) == faults:
            self.settle(draft)
        return draft if len(self.problems) == faults else None

    def other_field(self, draft: Draft, item: Mapping[Any, Any], name: Any) -> None:
        given = item[name]
        try:
            if name == "source_doc":
                if given is not None and item.get("source") not in (None, given):
                    raise BadArgument("it is another name for source; give only one of them")
                draft.source = draft.source if given is None else source_name(given)
            elif name in DETAIL_FIELDS:
                if given is not None:
                    draft.details = (draft.details or {}) | {name: DETAIL_FIELDS[name](given)}
            elif name in RIDERS:
                draft.riders += () if given is None else self.riders(item, name, given)
            elif name != "world_id":
                fields = list(Item.model_fields)
                hint = did_you_mean(str(name), fields) or f"The fields are {', '.join(fields)}."
                raise BadArgument(f"there is no such field. {hint}")
            elif given is not None and given != self.world_id:
                raise BadArgument(
                    f"this row is from {brief(given)}, and this world is {self.world_id}; "
                    "leave world_id out to copy it on purpose"
                )
        except BadArgument as error:
            self.refuse(draft.number, str(name), error)

    def riders(self, item: Mapping[Any, Any], name: str, given: Any) -> tuple[Any, ...]:
        if name == "same_as":  # as in pbuffer, it proposes a merge
            others = given if isinstance(given, list) else [given]
            entity = entity_id(item.get("entity"))
            return tuple((entity, "maybe_same_as", entity_id(other)) for other in others)
        choices = sorted(value for what, value, _ in standard.table("declares") if what == name)
        attribute = standard.spelling(attribute_name(item.get("attribute"))).attribute
        if attribute in dict(standard.table("built_in")):
            return ()  # hosts repeat what is so already, and it cannot change
        return ((DECLARATION + attribute, name, _one_of(*choices)(given)),)

    def read_value(self, draft: Draft, given: Any) -> None:
        if not draft.value_type:
            draft.value_type = "entity" if isinstance(given, str) and is_id(given) else "literal"
        if draft.value_type == "entity":
            draft.value = entity_id(given)
            return
        if isinstance(given, str):
            draft.value = checked_text(given)
        else:
            draft.value, draft.exact = stored_value(given)
            checked_text(draft.exact)
        if draft.value_type == "delta" and type(draft.value) not in NUMBER_TYPES:
            raise BadArgument(f"a delta must be a number; got {brief(given)}")
        if draft.value_type == "unresolved" and type(draft.value) is Compound:
            parts = draft.value.parts
            if isinstance(parts, dict) and parts.get("policy", POLICIES[0]) not in POLICIES:
                raise BadArgument(f"a thunk's policy must be one of {', '.join(POLICIES)}")

    def settle(self, draft: Draft) -> None:
        """What depends on more than one field."""
        self.settle_times(draft)
        if draft.details and draft.details.get("mode") == "said" and not draft.source:
            self.refuse(draft.number, "source", "what is said needs its speaker as the source")
        if draft.aliases:
            draft.aliases = tuple((draft.entity, str(alias)) for alias in draft.aliases)
        if draft.attribute in self.spellings:
            self.respell(draft)
        if draft.timeless:
            if draft.valid_from is not None or draft.valid_to != NEVER:
                self.refuse(draft.number, "timeless", "a timeless fact has no times; leave one out")
            draft.valid_from = ALWAYS
        if draft.entity.startswith(DECLARATION) or draft.entity == WORLD:
            self.settle_declaration(draft)

    def settle_times(self, draft: Draft) -> None:
        fields: Any = draft
        if type(moment := fields.valid_from) is Period:
            draft.spelt, draft.valid_from = (moment,), moment.start
            if moment.is_vague:
                draft.details = (draft.details or {}) | {"grain": moment.grain}
        if draft.step is not None and moment is None:
            self.refuse(draft.number, "step", "it orders facts within a time; give valid_from too")
        elif draft.step is not None:
            self.settle_step(draft, self.axis.period(moment), draft.step)
        if type(fields.valid_to) is Period:
            draft.spelt, draft.valid_to = (*draft.spelt, fields.valid_to), fields.valid_to.start
        chapter = fields.told_at if type(fields.told_at) is Label else self.chapter
        if chapter:
            draft.told_at = chapter.place
            draft.spelt += (chapter,) if chapter.text else ()

    def settle_step(self, draft: Draft, moment: Period, step: Time) -> None:
        draft.valid_from = position = self.axis.position(moment, step)
        draft.details = (draft.details or {}) | {"step": step}
        if position != moment.start:
            draft.spelt += (Run(position, position, moment.start),)

    def respell(self, draft: Draft) -> None:
        written = draft.attribute
        draft.attribute, swapped = self.spellings[written]
        if swapped and draft.value_type != "entity":
            reason = f"the value of `{written}` must be the id of the thing held, such as obj:key"
            if draft.value_type == "unresolved":
                reason = "to leave open what something holds, put the thunk on `contents`"
            self.refuse(draft.number, "value", reason)
        elif swapped:
            draft.entity, draft.value = draft.value, draft.entity
        draft.details = (draft.details or {}) | {"written_as": written}
        note = (
            f"{written} -> {draft.attribute}{', with entity and value swapped' if swapped else ''}"
        )
        self.notes.append((draft.number, note))

    def settle_declaration(self, draft: Draft) -> None:
        if draft.entity != WORLD:
            name = standard.spelling(draft.entity.removeprefix(DECLARATION)).attribute
            draft.entity = DECLARATION + name
        elif draft.attribute != "decay_halflife_seconds":
            return
        if draft.frame != CANON:
            self.refuse(
                draft.number, "frame", "a declaration holds in every frame; put it in canon"
            )
        draft.valid_from, draft.valid_to = ALWAYS, NEVER
