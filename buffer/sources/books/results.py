"""What reading and auditing give back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from ...common.results import Grid, Listing, Result, show
from ...text import clipped, counted, printable
from ...world.models import Fact, Receipt


def _one_line(text: object, width: int = 200) -> str:
    return printable(clipped(" ".join(str(text).split()), width))


class Progress(NamedTuple):
    """How far a reading has got: `done` of `total` chunks or passages are past this stage."""

    stage: Literal["parsing", "registry", "facts"]
    done: int
    total: int

    def __str__(self) -> str:
        return f"{self.stage}: chunk {self.done} of {self.total}"


class Estimate(NamedTuple):
    """What a reading has still to ask of a model. Tokens are rough, and leave out its reasoning."""

    chunks: int
    calls: int
    tokens_in: int
    tokens_out: int

    def __str__(self) -> str:
        return (
            f"{counted(self.chunks, 'chunk')} to read: {counted(self.calls, 'call')}, with about "
            f"{round(self.tokens_in, -3):,} tokens in and {round(self.tokens_out, -3):,} out."
        )


class Refusal(Result):
    """An `item` as a model proposed it, and why it was not written. `id` is its row in the log."""

    id: str | None
    item: Any
    field: str
    reason: str
    chunk: int
    title: str | None
    told_at: int | float | None

    def __str__(self) -> str:
        said, quote = show(self.item), None
        if isinstance(self.item, dict) and "attribute" in self.item:
            said = " ".join(show(self.item.get(name)) for name in ("entity", "attribute", "value"))
            quote = self.item.get("quote")
        place = " ".join(filter(None, [self.id, self.title, f"chunk {self.chunk}"]))
        lines = [_one_line(f"{place}: {said}"), _one_line(f"{self.field}: {self.reason}", 400)]
        return "\n    ".join(lines + ([f"“{_one_line(quote)}”"] if quote else []))


class Refusals(Listing[Refusal]):
    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "Nothing has been refused."


class Ingested(Receipt):
    """The result of reading a text.

    A receipt for a text. `resumed` of its `chunks` had been read before, and count too. `repeated`
    items were left out because they add nothing.
    """

    facts: list[Fact]
    refusals: list[Refusal]
    repeated: int
    chunks: int
    resumed: int
    dry_run: bool

    def grid(self) -> Grid:
        columns = ["entity", "attribute", "value", "valid_from", "told_at", "frame"]
        rows = [[*(getattr(f, c) for c in columns), f.details.get("quote")] for f in self.facts]
        return [*columns, "quote"], rows

    def summary(self) -> str:
        verb = (
            "written before" if self.replayed else "would be written" if self.dry_run else "written"
        )
        parts = [f"{counted(len(self.ids), 'fact')} {verb} from {counted(self.chunks, 'chunk')}"]
        parts += [f"{self.resumed} read before"] if 0 < self.resumed < self.chunks else []
        parts += [f"{len(self.refusals)} refused"] if self.refusals else []
        parts += [f"{self.repeated} known already"] if self.repeated else []
        return "; ".join(parts)

    def sections(self) -> dict[str, list[str]]:
        """What is shown under the summary, by heading. Another kind of reading adds its own."""
        quoted = [f"{fact}\n    “{_one_line(fact.details.get('quote'))}”" for fact in self.facts]
        return {
            "Would write": quoted if self.dry_run and not self.replayed else [],
            "Refused": list(map(str, self.refusals)),
            "Warnings": list(map(printable, self.warnings)),
        }

    def __str__(self) -> str:
        lines = [self.summary()]
        for heading, entries in self.sections().items():
            lines += ([f"{heading}:"] if entries else []) + [f"  {entry}" for entry in entries]
        return "\n".join(lines)


class Unlicensed(Result):
    """A fact in some prose that the frame lacks, or contradicts with the value `held`."""

    entity: str
    attribute: str
    value: Any
    quote: str
    why: Literal["absent", "contradicted"]
    held: Any
    fact: Fact | None

    def __str__(self) -> str:
        why = self.why if self.fact is None else f"{self.why} by {show(self.held)}"
        said = f"{self.entity} {self.attribute} {show(self.value)}: {why}"
        return f"{_one_line(said)}\n    “{_one_line(self.quote)}”"


class Audit(Listing[Unlicensed]):
    """The facts in a narrator's prose that a frame does not hold.

    `checked` counts the facts found in the prose; `unchecked` were proposed but unsound.
    """

    def __init__(
        self, found: Iterable[Unlicensed] = (), checked: int = 0, unchecked: Iterable[Refusal] = ()
    ) -> None:
        super().__init__(found)
        self.checked = checked
        self.unchecked = list(unchecked)

    def __str__(self) -> str:
        summary = f"{len(self)} of {counted(self.checked, 'fact')} not licensed"
        summary += f"; {len(self.unchecked)} more could not be checked" if self.unchecked else ""
        return "\n".join([summary, *(f"  {entry}" for entry in self)])
