"""Sets the author's plan beside the draft. The rules in `rules/plan/` compare them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any, Literal

from ..common.results import Result, show
from ..text import printable
from ..world.models import Fact
from ..world.reasoner import View
from .why.citing import Citer

_VERDICTS = ("differs", "follows", "deliberate", "unwritten", "unplanned", "untold")
_LABELS = {"differs": "differs: ", "follows": "differs: ", "deliberate": "deliberate: "}
_LABELS |= {"untold": "not compared: "}


class PlanNote(Result):
    """One point on which a chapter and its plan part, or could not be compared.

    Only one that `differs` is a violation. One that `follows` is a difference that another check
    reports, and `untold` means that the reader could not tell.
    """

    verdict: Literal["differs", "follows", "deliberate", "unwritten", "unplanned", "untold"]
    check: str
    subject: Any
    message: str
    sources: list[str]

    def __str__(self) -> str:
        return printable(_LABELS.get(self.verdict, "") + self.message)


class PlanChapter(Result):
    """A chapter of the plan or of the draft. With no `notes`, no difference was found."""

    chapter: str
    told_at: int | float
    notes: list[PlanNote]

    def __str__(self) -> str:
        lines = [str(note) for note in self.notes] or ["no difference found."]
        return printable(self.chapter) + ":" + ("\n  " if lines[1:] else " ") + "\n  ".join(lines)


class PlanCell(Result):
    """A cell of a sheet, with its place there and the words of the draft that bear on it."""

    entity: str
    name: str
    attribute: str
    value: str
    mark: Literal["confirmed", "contradicted", "never mentioned", "unclear"]
    sheet: str
    draft: str

    def __str__(self) -> str:
        evidence = f": {self.draft}" if self.draft else ""
        return printable(f"{self.attribute} “{self.value}”, {self.mark}{evidence}")


class PlanComparison(Result):
    """A scene list and sheets against the manuscript: see `Findings.plan`."""

    chapters: list[PlanChapter]
    cells: list[PlanCell]

    def __str__(self) -> str:
        parts = {
            "Plan against draft": "\n".join(map(str, self.chapters)),
            "Sheets against draft": "\n".join(self._sheet_lines()),
        }
        shown = (f"{title}\n{text}".replace("\n", "\n  ") for title, text in parts.items() if text)
        return "\n".join(shown)

    def _sheet_lines(self) -> Iterator[str]:
        for (name, sheet), own in groupby(self.cells, lambda cell: (cell.name, cell.sheet)):
            cells = list(own)
            yield printable(f"{name} ({sheet}):" if sheet else f"{name}:")
            yield from (f"  {cell}" for cell in cells if cell.mark != "never mentioned")
            unsaid = [f"{c.attribute} “{c.value}”" for c in cells if c.mark == "never mentioned"]
            if unsaid:
                yield printable(f"  never mentioned: {', '.join(unsaid)}")


def _chapters(view: View, citer: Citer, excused: Collection[str]) -> Iterator[PlanChapter]:
    notes: dict[Any, list[PlanNote]] = {told: [] for told in view.call("compared_chapter")}
    for told, verdict, check, subject, message, rows in view.call("plan_note"):
        is_excused = f"In {citer.wording.chapter(told)}, {message}" in excused
        note = PlanNote(
            verdict="deliberate" if is_excused else verdict,
            check=check,
            subject=subject,
            message=message,
            sources=[citer.line(fact) for fact in view.facts(rows.parts)],
        )
        notes.setdefault(told, []).append(note)
    for told, own in sorted(notes.items()):
        own.sort(key=lambda note: (_VERDICTS.index(note.verdict), note.check, note.message))
        yield PlanChapter(chapter=citer.wording.chapter(told), told_at=told, notes=own)


def _cells(view: View, citer: Citer) -> list[PlanCell]:
    cells = []
    for seq, mark, rows, words in sorted(view.call("cell_mark"), key=lambda row: row[0]):
        fact = view.fact(seq)
        cell = PlanCell(
            entity=fact.entity,
            name=citer.wording.name(fact.entity),
            attribute=show(fact.details.get("written_as", fact.attribute)).replace("_", " "),
            value=citer.wording.name(fact.value),
            mark=mark.replace("_", " "),
            sheet=citer.places.get(seq, ""),
            draft=next(map(citer.line, view.facts(rows.parts)), words),
        )
        cells.append(cell)
    # A cell is written again when its place in the telling moves, so the log's order is no guide.
    return sorted(cells, key=lambda c: (c.sheet.rpartition(":")[0], len(c.sheet), c.sheet, c.name))


def plan_against_draft(view: View, excused: Collection[str]) -> PlanComparison | None:
    """`excused` are the messages of the findings that the author has marked as deliberate."""
    if not view.call("has_plan_and_draft"):
        return None
    citer = Citer(view)
    chapters, cells = list(_chapters(view, citer, excused)), _cells(view, citer)
    return PlanComparison(chapters=chapters, cells=cells) if chapters or cells else None


def resting_on(view: View, facts: Iterable[Fact], *, quotes_text: bool) -> list[str]:
    """Return `plan`, `draft` or both for what some rows show, if the world has both."""
    if not view.call("has_plan_and_draft"):
        return []
    sides = {side for fact in facts for side in view.call("row_side", fact.seq)}
    return sorted(sides | ({"draft"} if quotes_text else set()), reverse=True)
