"""Goals as text: what a question compiles to, and the pieces that they are made of."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..common.values import to_engine
from ..engine.proofs import spelling
from .answer import Answer
from .tree import Clause

ANSWER = "Answer"
NONE = '""'  # the subject or object that a clause lacks
UNDATED = "-4e18"  # the start of a case whose time is not known
Kind = Literal["truth", "values", "count", "time"]
_CALL = re.compile(r'"(?:[^"\\]|\\.)*"|\b(\w+)\(')
_VARIABLE = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w:])(_?[A-Z]\w*)')


@dataclass(frozen=True)
class Goal:
    """The answer's values are those of the column `Answer`.

    If they are objects, such as events, `report` makes the answer from the rows, or from none.
    """

    text: str
    kind: Kind = "values"
    clause: Clause | None = None
    report: Callable[[list[Any]], Answer] | None = None


@dataclass(frozen=True)
class Scope:
    """Where a clause is read. Each part is a term, and is "" if it is left as the call has it."""

    frame: str = ""
    as_of: str = ""
    told_as_of: str = ""
    asserted_as_of: str = ""
    since: str = ""  # a case must not be over before this
    after: str = ""  # nor be a deed of that very moment
    extent: Literal["", "instant", "stretch"] = ""  # if the question gives a time

    def atom(self, name: str, *terms: str) -> str:
        axes = ("frame", "as_of", "told_as_of", "asserted_as_of")
        shift = ", ".join(f"{axis}={term}" for axis in axes if (term := getattr(self, axis)))
        return f"{name}({', '.join(terms)})" + (f" @({shift})" if shift else "")

    def but(self, **parts: Any) -> Scope:
        return replace(self, **parts)


def literal(value: Any) -> str:
    return spelling.literal(to_engine(value) if isinstance(value, bool) else value)


def joined(goals: Iterable[str]) -> str:
    return ", ".join(goals)


def either(branches: Iterable[Sequence[str]]) -> str:
    return f"({' ; '.join(map(joined, branches))})"


def _with_variables(text: str, change: Callable[[str], str]) -> str:
    return _VARIABLE.sub(lambda found: change(found[1]) if found[1] else found[0], text)


def variables(text: str) -> list[str]:
    return [name for name in _VARIABLE.findall(text) if name]


def predicates(text: str) -> list[str]:
    return [name for name in _CALL.findall(text) if name]


def renamed(text: str, suffix: str, kept: Collection[str]) -> str:
    """Return a copy of some goals that shares only the `kept` variables with them."""
    return _with_variables(text, lambda v: v if v in kept else f"_{v.lstrip('_')}{suffix}")


def tidied(text: str) -> str:
    """Return goals with `_` for each hidden variable that stands only once."""
    uses = Counter(variables(text))
    return _with_variables(text, lambda v: "_" if v[0] == "_" and uses[v] == 1 else v)
