"""What a proof and a why-not share: trees that may be very deep, and may share branches.

Nothing here recurses further than a fixed depth, and each shared step is visited once.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import model_serializer

from ...common.foldable import foldable
from ...common.ids import is_id
from ...common.results import Grid, Result, jsonable
from ...text import brief, printable

_MOST_INDENTS = 24
_MOST_NESTED = 40  # JSON parsers give up at a few hundred levels
# Quoted words are passed over, and so are a row's id and the `knows:` of a frame.
_ID = re.compile(r'"(?:[^"\\]|\\.)*"|“[^”]*”|\ba:\d+\b|\bknows:|(?P<id>\b[^\W\d]\w*(?::\w+)+)')


class Rule(Result):
    """A rule or a written fact, and where it stands."""

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return printable(f"{self.file}:{self.line}")


class Tree(Result):
    goal: str
    rule: Rule | None
    note: str
    children: list[Self]

    def steps(self) -> Iterator[Self]:
        """This step and all below it, each once, in the order in which they are printed."""
        seen, pending = set(), [self]
        while pending:
            step = pending.pop()
            if id(step) not in seen:
                seen.add(id(step))
                yield step
                pending += reversed(step.children)

    def _own(self) -> dict[str, Any]:
        own = vars(self).items()
        return {name: part for name, part in own if name not in ("children", "_names")}

    def _all_steps(self) -> list[Tree]:
        return list(self.steps())

    def _ids(self) -> list[str]:
        """The ids of the things that it speaks of."""
        lines = (line for step in self._all_steps() for line in step._lines())
        found = (token["id"] for line in lines for token in _ID.finditer(line))
        return [id for id in dict.fromkeys(found) if id and is_id(id)]

    def _print_with(self, names: Mapping[str, str]) -> None:
        """Print each step with these names for ids. Its fields keep the ids."""
        for step in self._all_steps():
            vars(step)["_names"] = names

    def _named(self, text: str) -> str:
        names = vars(self).get("_names")
        return _ID.sub(lambda token: names.get(token["id"], token[0]), text) if names else text

    def _lines(self) -> list[str]:
        """This step in words. Its children are printed as far in as the last line, and one more."""
        raise NotImplementedError

    def _data(self, *, top: bool) -> dict[str, Any]:
        data: dict[str, Any] = jsonable(self._own())
        return data

    def __str__(self) -> str:
        lines, opened, later = [], set(), deque([self])
        while later:
            top = later.popleft()
            lines += [] if top is self else ["", "continued:"]
            pending = [(top, 0)]
            while pending:
                step, depth = pending.pop()
                own, children = step._lines(), step.children
                if children and id(step) in opened and step is not top:
                    own, children = [f"{step._named(step.goal)}  (shown elsewhere)"], []
                elif children and depth >= _MOST_INDENTS:
                    own, children = [f"{step._named(step.goal)}  (continued below)"], []
                    later.append(step)
                opened.add(id(step))
                lines += ["  " * depth + line.replace("\n", "\\n") for line in own]
                pending += [(child, depth + step._indent()) for child in reversed(children)]
        return printable("\n".join(lines))

    def _indent(self) -> int:
        return 1

    def as_data(self) -> dict[str, Any]:
        """Steps are numbered by `id`. One that is given elsewhere has `see` and no children; the
        top's `continued` lists those that lay too deep to nest."""
        numbers: dict[int, int] = {id(self): 0}
        later = deque([self])

        def nested(step: Tree, depth: int) -> dict[str, Any]:
            new = id(step) not in numbers
            number = numbers.setdefault(id(step), len(numbers))
            data = step._data(top=step is self)
            if depth and step.children and (not new or depth >= _MOST_NESTED):
                later.extend([step] if new else [])
                return {**data, "see": number, "children": []}
            return {**data, "id": number, "children": [nested(c, depth + 1) for c in step.children]}

        parts = []
        while later:
            parts.append(nested(later.popleft(), 0))
        return parts[0] | ({"continued": parts[1:]} if parts[1:] else {})

    @model_serializer
    def _serialized(self) -> dict[str, Any]:
        return self.as_data()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree) or type(other) is not type(self):
            return NotImplemented
        seen, pending = set(), [(self, other)]
        while pending:
            ours, theirs = pending.pop()
            if ours is not theirs and (id(ours), id(theirs)) not in seen:
                seen.add((id(ours), id(theirs)))
                if len(ours.children) != len(theirs.children) or ours._own() != theirs._own():
                    return False
                pending += zip(ours.children, theirs.children, strict=True)
        return True

    def __hash__(self) -> int:
        return hash(self.goal)

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = {id(step): number for number, step in enumerate(self.steps())}
        flat: list[Any] = [
            (vars(s) | {"children": []}, [numbers[id(child)] for child in s.children])
            for s in self.steps()
        ]
        return _relinked, (type(self), flat)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        from copy import deepcopy

        return _relinked(*deepcopy(self.__reduce__()[1]))  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        count = sum(1 for _ in self.steps())
        steps = "step" if count == 1 else "steps"
        return f"<{type(self).__name__} {brief(self.goal, 100)}, {count} {steps}>"

    def __repr_args__(self) -> Any:
        return self._own().items()

    def grid(self) -> Grid:
        return ["why"], [[line] for line in str(self).splitlines()]

    def _repr_html_(self) -> str:
        return foldable(str(self))


def _relinked(kind: type[Tree], flat: list[tuple[dict[str, Any], list[int]]]) -> Any:
    steps = [kind.of_fields({**fields, "children": []}) for fields, _ in flat]
    for step, (_, children) in zip(steps, flat, strict=True):
        step.children.extend(steps[number] for number in children)
    return steps[0]
