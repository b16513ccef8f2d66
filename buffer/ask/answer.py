"""What a question gets back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from ..common.foldable import foldable
from ..common.results import ROWS_SHOWN, Grid, Listing, Result
from ..common.rows import Rows
from ..engine.proofs.trees import Tree
from ..text import printable
from ..world.models import Fact

GUESS, MODELS_GUESS = "a guess", "a model's guess"
FACTS_SHOWN = 12


class Answer(Result):
    """The answer to a question.

    `text` says it in words, and `facts` are the rows behind it. If a name fits several things, they
    are the `candidates`; if none, `suggestions` are spelt like it. `columns` name the parts of each
    row of a `?-` goal. `translation` is the question as a model rewrote it, if one had to. `goal`
    is what ran, in the rule language, and `sources` put the first of the `facts` in words.
    `warnings` say what a `?-` goal may have missed. If the world has both a plan and a draft,
    `rests_on` holds `plan`, `draft` or both.
    """

    status: Literal[
        "answered", "conflicted", "uncertain", "unknown", "unresolved", "unknowable",
        "underdetermined",
    ]  # fmt: skip
    values: list[Any]
    facts: list[Fact]
    candidates: list[str]
    suggestions: list[str]
    columns: list[str]
    translation: str | None
    text: str
    goal: str | None = None
    sources: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    rests_on: list[str] = Field(default_factory=list)

    @classmethod
    def of(
        cls,
        status: str,
        text: str,
        values: Iterable[Any] = (),
        facts: Iterable[Fact] = (),
        **more: Any,
    ) -> Answer:
        rows = list({fact.id: fact for fact in facts}.values())
        fields = {"status": status, "values": list(values), "facts": rows}
        blank: dict[str, Any] = {"candidates": [], "suggestions": [], "columns": []}
        said: dict[str, Any] = {
            "translation": None,
            "text": printable(text),
            "goal": None,
            "sources": [],
            "warnings": [],
            "rests_on": [],
        }
        return cls.of_fields(fields | blank | said | more)

    def grid(self) -> Grid:
        if self.columns:
            return self.columns, self.values
        return [self.status], [[line] for line in [*self.text.splitlines(), *self.facts]]

    def table(self) -> Grid:
        if self.columns:
            return self.columns, self.values
        if self.values and all(isinstance(value, Result) for value in self.values):
            return Listing(self.values).table()
        return ["value", "status"], [[value, self.status] for value in self.values or [None]]

    def to_networkx(self, *, directed: bool = True) -> Any:
        """The rows of a `?-` goal as a graph: see `Rows.to_networkx`."""
        rows = Rows.of_fields({"columns": self.columns, "rows": self.values})
        return rows.to_networkx(directed=directed)

    def _repr_html_(self) -> str:
        return super()._repr_html_() if self.columns and self.values else foldable(str(self))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        lines = str(self).split("\n")
        cut = ROWS_SHOWN + 2  # with the table's heading
        if self.columns and lines[cut:]:
            lines[cut:] = [f"The first {ROWS_SHOWN} of {len(self.values):,} rows."]
        printer.text("\n".join(lines))

    def __str__(self) -> str:
        lines = [printable(f"Read as: {self.translation}")] if self.translation else []
        if self.values and isinstance(self.values[0], Tree):  # it cites its own rows
            return "\n".join([*lines, self.text])
        lines += [self.text, *(f"  {fact}" for fact in self.sources or self.facts[:FACTS_SHOWN])]
        if len(self.facts) > FACTS_SHOWN:
            lines.append(f"  and {len(self.facts) - FACTS_SHOWN} more rows")
        if self.rests_on:
            lines.append(f"This rests on the {' and the '.join(self.rests_on)}.")
        return "\n".join(lines)


class Unnamed(Exception):
    """A name fits no thing, or several."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
