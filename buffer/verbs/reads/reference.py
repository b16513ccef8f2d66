"""From words to things."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Unpack

from ...common.ids import attribute_name, spelt_as_id
from ...common.names import plain_words
from ...common.results import Result
from ...common.values import Compound, Value
from ...errors import BadArgument
from ...text import brief, printable
from ...world import standard
from ...world.access import Readable, reading
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import scope_argument, value_argument

_SUGGESTIONS = 5


class Resolution(Result):
    """The thing that some words name, or the several things that they might.

    `candidates` all match. `suggestions` are only spelt alike, and are never an answer.
    """

    status: Literal["resolved", "candidates", "underdetermined"]
    entity_id: str | None
    candidates: list[str]
    suggestions: list[str]

    def __str__(self) -> str:
        if self.status == "candidates":
            return printable(f"one of {', '.join(self.candidates)}")
        hint = f"; did you mean {' or '.join(self.suggestions)}?" if self.suggestions else ""
        return printable(self.entity_id or f"nothing of that name{hint}")


def read_reference(
    view: View, text: str, scope: Value = "all", rule: str = "referent", constraints: Value = None
) -> Resolution:
    words = plain_words(text)
    found = sorted(view.call(rule, spelt_as_id(text), words, scope))
    if constraints is not None:
        found = sorted(view.call("constrained", Compound(tuple(found)), constraints, scope))
    near: dict[str, None] = {}
    if not found and words:
        name_part = plain_words(text.partition(":")[2]) if " " not in text.strip() else ""
        for other in view.reasoner.spellings.near(name_part or words, ("name", "alias", "kind")):
            near.update(dict.fromkeys(sorted(view.call(rule, "", other, scope))))
            if len(near) >= _SUGGESTIONS:
                break
    return Resolution.of_fields(
        {
            "status": ("underdetermined", "resolved", "candidates")[min(len(found), 2)],
            "entity_id": found[0] if len(found) == 1 else None,
            "candidates": found if len(found) > 1 else [],
            "suggestions": list(near)[:_SUGGESTIONS],
        }
    )


def is_name(view: View, text: str) -> bool:
    """Return whether some words name anything that a question could be about."""
    # Not `questioned`: for each run of words that is no name, it would work out every mind.
    return bool(view.call("referent", spelt_as_id(text), plain_words(text), "all"))


def _constraints(given: Any) -> Value:
    if not given:
        return None
    try:
        pairs = [
            (name, value)
            for name, value in (given.items() if isinstance(given, Mapping) else given)
        ]
    except (TypeError, ValueError):
        raise BadArgument(
            f'constraints are pairs, such as [("color", "red")]; got {brief(given)}.'
        ) from None
    return value_argument([[*standard.spelling(attribute_name(name)), v] for name, v in pairs])


def refer(
    world: Readable,
    text: str,
    scope: str | Iterable[str] | None = None,
    *,
    constraints: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
    **perspective: Unpack[Perspective],
) -> Resolution:
    """The thing that some words name: by id, name or alias, the name in its id, or its kind.

    `scope` limits it to some ids and all that is inside them. `constraints` are attributes and
    values that it must have, such as [("contains", "obj:key")]; they alone decide if the words
    name nothing.
    """
    if not isinstance(text, str):
        raise BadArgument(f'refer takes words, such as "the brass key"; got {brief(text)}.')
    with reading(world, perspective) as view:
        return read_reference(
            view, text, scope_argument(scope), constraints=_constraints(constraints)
        )
