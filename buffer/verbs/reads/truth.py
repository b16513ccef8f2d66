"""Three-valued questions, and who holds a value."""

from __future__ import annotations

import enum
from typing import Any, Unpack

from ...common.ids import attribute_name, spelt_as_id
from ...common.values import FALSE, TRUE, Compound, Value
from ...world import standard
from ...world.access import Readable, reading
from ...world.models import Ids
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import attribute_argument, entity_argument, value_argument


class Truth(enum.StrEnum):
    """True, false or indeterminate. `&`, `|` and `~` follow Kleene; only TRUE passes an `if`."""

    FALSE = "false"
    INDETERMINATE = "indeterminate"
    TRUE = "true"

    @classmethod
    def _missing_(cls, value: object) -> Truth | None:
        return (cls.TRUE if value else cls.FALSE) if isinstance(value, bool) else None

    def __bool__(self) -> bool:
        return self is Truth.TRUE

    def __and__(self, other: Truth | bool) -> Truth:
        # The names sort as the values do.
        return min(self, Truth(other)) if isinstance(other, Truth | bool) else NotImplemented  # type: ignore[arg-type]

    def __or__(self, other: Truth | bool) -> Truth:
        return max(self, Truth(other)) if isinstance(other, Truth | bool) else NotImplemented  # type: ignore[arg-type]

    __rand__ = __and__
    __ror__ = __or__

    def __invert__(self) -> Truth:
        return {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}.get(self, self)


def sought_value(view: View, attribute: str, given: Any) -> Value:
    """Where only an id can be held, it is spelt as the gate would spell it."""
    is_id = isinstance(given, str) and view.call("needs_id", attribute)
    return value_argument(spelt_as_id(given) if is_id else given)


def read_knowers(
    view: View, entity: str, attribute: str, values: tuple[Value, ...] = (), outer: str = ""
) -> Ids:
    found = view.call("knower", outer, entity, attribute, Compound(values))
    return Ids(sorted({who for who, _ in found}), view.facts({seq for _, seq in found}))


def holds(
    world: Readable, entity: str, attribute: str, value: Any, **perspective: Unpack[Perspective]
) -> Truth:
    """TRUE if the key is known to hold the value, FALSE if it is known to hold another that
    excludes it, and otherwise INDETERMINATE."""
    name, swapped = standard.spelling(attribute_name(attribute))
    subject, held = entity_argument(entity), value
    if swapped:
        subject, held = entity_argument(value), subject
    with reading(world, perspective) as view:
        answer = view.one("truth", subject, name, sought_value(view, name, held))
    return {TRUE: Truth.TRUE, FALSE: Truth.FALSE}.get(answer, Truth.INDETERMINATE)


def who_knows(
    world: Readable,
    entity: str,
    attribute: str,
    value: Any = None,
    **perspective: Unpack[Perspective],
) -> Ids:
    """Those whose `knows:` frame holds the value; by default, what this frame holds."""
    subject, name = entity_argument(entity), attribute_argument(attribute)
    with reading(world, perspective) as view:
        values = () if value is None else (sought_value(view, name, value),)
        return read_knowers(view, subject, name, values)
