"""What a column or a variable can hold: some constants, and any value of some kinds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..common.ids import is_id
from ..common.values import NUMBER_TYPES, Value, sort_key, spell, to_json
from ..errors import did_you_mean
from ..syntax import tree
from ..syntax.rules import is_variable
from ..text import clipped
from .texts import number

_MOST_CONSTANTS = 1000  # larger sets are shared or widened, never copied
_MOST_SHOWN = 8
_TEXT = frozenset({"id", "word"})  # a word is any text that is not an id
_KINDS = {"number": frozenset({"number"}), "text": _TEXT, "id": frozenset({"id"})}
_NOUNS = {"number": "a number", "id": "an id", "word": "text", "other": "a boolean or a list"}


def kind_of(value: Value) -> str:
    if type(value) is str:
        return "id" if is_id(value) else "word"
    return "number" if type(value) in NUMBER_TYPES else "other"


@dataclass(frozen=True)
class Domain:
    """It may hold too much, never too little. `declared` is the typed column it came from."""

    constants: frozenset[Value] = frozenset()
    kinds: frozenset[str] = frozenset()
    declared: TypedColumn | None = None

    def __contains__(self, value: Value) -> bool:
        return value in self.constants or (bool(self.kinds) and kind_of(value) in self.kinds)

    def __bool__(self) -> bool:
        return bool(self.constants or self.kinds)

    @cached_property
    def all_kinds(self) -> frozenset[str]:
        return self.kinds.union(map(kind_of, self.constants))

    def __or__(self, other: Domain) -> Domain:
        if self is other or not (self and other):
            return self or other
        declared = self.declared if self.declared is other.declared else None
        if len(self.constants) + len(other.constants) > _MOST_CONSTANTS:
            return Domain(kinds=self.all_kinds | other.all_kinds, declared=declared)
        return Domain(self.constants | other.constants, self.kinds | other.kinds, declared)

    def __and__(self, other: Domain) -> Domain:
        if self is ANYTHING or other is ANYTHING:
            return other if self is ANYTHING else self
        if not self.all_kinds & other.all_kinds:
            return EMPTY
        few, many = sorted((self, other), key=lambda domain: len(domain.constants))
        declared = self.declared or other.declared
        if len((many if few.kinds else few).constants) > _MOST_CONSTANTS:
            whole = many if few.kinds else few
            return whole if whole.declared else whole.of(declared)
        shared = [value for value in few.constants if value in many]
        shared += [value for value in many.constants if value in few] if few.kinds else []
        return Domain(frozenset(shared), self.kinds & other.kinds, declared)

    def of(self, declared: TypedColumn | None) -> Domain:
        if declared is self.declared:
            return self
        made = replace(self, declared=declared)
        made.__dict__["all_kinds"] = self.all_kinds  # not counted again for each rule
        return made

    def __str__(self) -> str:
        """Such as `a number or text`, or `red or green`."""
        if self.kinds or len(self.constants) > _MOST_SHOWN:
            kinds = self.all_kinds - {"id"} if "word" in self.all_kinds else self.all_kinds
            return " or ".join(_NOUNS[kind] for kind in sorted(kinds))
        return _either(sorted(self.constants, key=sort_key))

    def mend(self, value: Value) -> str:
        """A hint that names what was probably meant by a value that is not held, if any does."""
        for other in _respellings(value):
            if other in self:
                return f"Did you mean `{written(other)}`?"
        if type(value) is not str:
            return ""
        texts = {each for each in self.constants if type(each) is str}
        folded = sorted(text for text in texts if text.casefold() == value.casefold())
        hint = f"Did you mean `{folded[0]}`?" if folded else did_you_mean(value, texts)
        meant = hint.removeprefix("Did you mean `").removesuffix("`?")
        return hint and f"Did you mean `{written(meant)}`?"


EMPTY, ANYTHING = Domain(), Domain(kinds=frozenset(_NOUNS))
NUMBER, OTHER = Domain(kinds=_KINDS["number"]), Domain(kinds=frozenset({"other"}))


class TypedColumn:
    """A column whose declaration gives its type."""

    def __init__(self, predicate: str, column: str, given: tree.ColumnType) -> None:
        self.title = f"column `{column}` of `{predicate.partition('$')[0]}`"
        self.span = given.span
        constants = frozenset(constant.value for constant in given.constants)
        self.allowed = Domain(constants, _KINDS.get(given.name, frozenset()), self)

    def __str__(self) -> str:
        listed = self.allowed.constants
        takes = f"one of {len(listed)} constants" if len(listed) > _MOST_SHOWN else self.allowed
        return f"{self.title} takes {takes or 'nothing'}"

    def refusal(self, value: Value) -> tuple[str, str]:
        """Why a value does not fit, and the mend."""
        hint = self.allowed.mend(value)
        if not hint and self.allowed.kinds == {"id"}:
            hint = "An id is written namespace:name, in lower case, such as person:ada."
        hint = hint or f"Change the value, or the type at {self.span.place}."
        return f"{self}, not `{written(value)}`", hint


Types = Sequence[TypedColumn | None]


def first_misfit(types: Types, rows: Collection[Sequence[Value]]) -> tuple[int, str] | None:
    """The number of a row that the types refuse, with the cause and the mend."""
    for position, column in enumerate(types):
        if column is not None:
            cells = [row[position] for row in rows]
            if wrong := {value for value in set(cells) if value not in column.allowed}:
                at = next(n for n, value in enumerate(cells) if value in wrong)
                return at, ". ".join(column.refusal(cells[at]))
    return None


def written(value: Value) -> str:
    """A constant as a rule would have it."""
    if type(value) is not str:
        return clipped(spell(value), 80)
    is_word = value.isidentifier() and not is_variable(value)
    bare = (is_word and value not in ("true", "false", "not", "mod")) or is_id(value)
    return clipped(value if bare and not value[0].isdigit() else to_json(value), 80)


def _respellings(value: Value) -> list[Value]:
    """1 for "1", and "1" for 1."""
    if type(value) is not str:
        return [spell(value)] if kind_of(value) == "number" else []
    return [found] if (found := number(value)) is not None else []


def _either(values: Iterable[Value]) -> str:
    *others, last = [f"`{written(value)}`" for value in values] or [""]
    return f"{', '.join(others)} or {last}" if others else last
