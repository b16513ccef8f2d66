"""Every exception that fabulog raises, and the pieces their messages are made of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .text import Span, brief, clipped, printable


class FabulogError(Exception):
    """The base of all of fabulog's errors."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other arguments than their message; this lets them cross processes.
        return _rebuild, (type(self), self.args, self.__dict__)


def _rebuild(kind: type[FabulogError], args: tuple[Any, ...], fields: dict[str, Any]) -> Any:
    error = kind.__new__(kind)
    error.args = args
    error.__dict__.update(fields)
    return error


class BadArgument(FabulogError, ValueError):
    """An argument is not one that the call accepts."""


class UnknownRelation(FabulogError, KeyError):
    """A model was asked for a predicate that its program does not have."""

    __str__ = Exception.__str__


class Diagnostic(NamedTuple):
    """One thing wrong with, or doubtful about, a piece of rule text."""

    kind: str
    message: str
    span: Span
    hint: str = ""
    notes: tuple[str, ...] = ()  # other places that are involved

    def __str__(self) -> str:
        lines = [
            f"{self.span.place}: {self.kind}: {clipped(self.message, 1000)}",
            self.span.excerpt(),
            *(f"  {clipped(note)}" for note in self.notes),
        ]
        if self.hint:
            lines.append(f"  {clipped(self.hint, 1000)}")
        return printable("\n".join(lines))


class RuleError(FabulogError):
    """Rules that cannot run. `kind`, `line` and `column` are those of the first of `problems`."""

    def __init__(self, *problems: Diagnostic) -> None:
        self.problems = list(problems)
        first = problems[0]
        self.kind = first.kind
        self.file = first.span.source.name
        self.line = first.span.line
        self.column = first.span.column
        super().__init__("\n\n".join(map(str, problems)))


class BrokenConstraint(RuleError):
    """Facts break a program's `:- body.` Each of `problems` has the bindings in its `notes`."""


class QueryError(FabulogError):
    """A question that does not parse, or that reaches outside what its asker may see."""


class BadGoal(RuleError, QueryError):
    """A query's goals are not valid Datalog. It can be caught as either of its bases."""


class FunctionError(FabulogError):
    """A Python function called from a rule raised, or returned something that is not a value."""


class BudgetExceeded(FabulogError):
    """A query ran past its limit of rows, seconds or size. No partial answer is given."""


class Cancelled(FabulogError):
    """Whoever asked for this no longer wants it."""


class Problem(NamedTuple):
    """Why the gate refused one item. `item` counts from 0; `place` is a file and line, if known."""

    item: int
    field: str
    reason: str
    place: str = ""

    def __str__(self) -> str:
        where = self.place or f"item {self.item}"
        return printable(f"{where}, {clipped(self.field)}: {self.reason}")


class Rejected(FabulogError):
    """The gate refused a write, and nothing was written. `problems` lists every reason."""

    SHOWN = 50

    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = list(problems)
        lines = [f"  {problem}" for problem in problems[: self.SHOWN]]
        if len(problems) > self.SHOWN:
            lines.append(f"  and {len(problems) - self.SHOWN} more")
        super().__init__("\n".join(["Nothing was written:", *lines]))


class KeyConflict(FabulogError):
    """A retry key was used before, for a batch with other content."""


class StorageError(FabulogError):
    """A world file cannot be opened, read or written."""


class BadFile(FabulogError):
    """A file of facts or rules cannot be read."""


class ModelError(FabulogError):
    """The injected model is missing, failed, or gave an answer of the wrong shape."""


class QuotaExceeded(ModelError):
    """The quota or credit at a model's provider has run out. Trying again now will not help."""


class BadAnswer(ModelError):
    """A model declined one prompt, or its answer was still unusable after one repair."""

    def __init__(
        self, message: str, cut_off: bool = False, *, malformed: bool = False, reply: Any = None
    ) -> None:
        """`reply` is the answer, if only some items of its lists break the schema."""
        self.cut_off, self.malformed, self.reply = cut_off, malformed, reply
        super().__init__(message)


def nearest(word: str, choices: Iterable[str], limit: int = 3, cutoff: int = 70) -> list[str]:
    """The choices spelt most like `word`, best first."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        word[:500], sorted(set(choices)), scorer=fuzz.ratio, limit=limit, score_cutoff=cutoff
    )
    return [choice for choice, _, _ in found]


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    near = nearest(word, choices, limit=1, cutoff=65)
    return f"Did you mean `{near[0]}`?" if near else ""


def choose(argument: str, given: object, choices: Iterable[str]) -> str:
    """Return `given` if it is one of the choices; otherwise raise an error that names them."""
    valid = list(choices)
    if isinstance(given, str) and given in valid:
        return given
    raise BadArgument(f"{argument} must be one of {', '.join(valid)}; got {brief(given)}.")
