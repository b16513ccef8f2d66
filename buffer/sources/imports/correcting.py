"""Brings a book's corrections.txt into an import."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from ...common.ids import slug
from ...log import record
from ...log.corrections import kept_corrections, next_key
from ...syntax.corrections import Correction, parse_corrections, spell
from ...verbs.reads.manuscript import paragraphs_in
from ...verbs.writes.erasure.marks import Marks
from ..corrections.agreement import check_agreement
from ..corrections.file import corrections_files, is_corrections
from ..corrections.identities import Identities
from ..corrections.remarks import Unmatched, remark
from ..dumps.dump import receipt_for
from ..files import Entry, FactsFile
from ..intake.batch import Batch
from .origins import Origins
from .updating import Edition, Update

_ORDER = ("kind", "same", "different")


def _is_erased(words: str, marks: Marks) -> bool:
    ids = (f"{kind}:{slug(words)}" for kind in ("person", "place", "obj") if words)
    return marks.has_sentence(words) or any(map(marks.has_name, ids))


class Correcting:
    """The files are read at once, so that a bad line is told before a long book is parsed."""

    def __init__(self, paths: Sequence[str], options: FactsFile) -> None:
        files = (FactsFile(str(path), warn=options.warn) for path in corrections_files(paths))
        self.files = {file: parse_corrections(file.lines(), file.name) for file in files}
        self.lines = [line for lines in self.files.values() for line in lines]
        self.warnings: list[str] = []
        check_agreement(self.lines)

    def _current(self, origins: Origins) -> dict[str, tuple[str, list[Correction]]]:
        """Return the name and lines of each file by its origin. One that was deleted has none."""
        kept = kept_corrections(origins.log)
        gone = [name for name in kept if not (origins.folder / name).exists()]
        now = {origins.name_for(file, []): (file.name, own) for file, own in self.files.items()}
        return {name: (name, []) for name in gone} | now

    def _changed(self, origins: Origins) -> dict[str, str]:
        """Return the text to keep of each file that differs, without notes or erased words."""
        kept, marks = kept_corrections(origins.log), Marks(origins.log)
        changed: dict[str, str] = {}
        for origin, (_, lines) in self._current(origins).items():
            spelt = {
                line.line: spell(line)
                for line in lines
                if not (
                    marks
                    and any(_is_erased(each.words, marks) for each in (line.subject, line.other))
                )
            }
            text = "\n".join(spelt.get(n + 1, "") for n in range(max(spelt, default=0)))
            changed |= {origin: text} if text != kept.get(origin, "") else {}
        return changed

    def take_back(self, new_batch: Callable[[], Batch], origins: Origins) -> None:
        """Withdraw the rows of a file that has changed, so that they have no say in this import."""
        held = [name for name in self._changed(origins) if origins.held.get(name)]
        if held:
            editions = [Edition(name, name, [], in_ids=True) for name in held]
            Update(new_batch(), origins, sync=True, again=False).run(editions)

    def apply(
        self, new_batch: Callable[[], Batch], origins: Origins, *, was_read: bool
    ) -> list[Edition]:
        """Keep the lines, and write the rows that they call for. `was_read` is of a manuscript."""
        write = origins.write
        changed = self._changed(origins)
        if changed and not was_read:
            why = "is not applied: a speaker is corrected only as a manuscript is read. Name it too"
            self.warnings += [remark(line, why) for line in self.lines if line.form == "speaker"]
        for name, text in changed.items():
            write.remember(next_key(write.log, name), text, receipt_for((), write.head))
        current = self._current(origins)
        editions = {
            name: Edition(name, origin, [], in_ids=True, is_cited=True)
            for origin, (name, _) in current.items()
        }
        lines = [line for form in _ORDER for line in self.lines if line.form == form]
        identities = self._identities(origins) if lines else None
        for line in lines:
            assert identities
            try:
                editions[line.file].entries += [
                    Entry(line.place, i) for i in identities.items(line)
                ]
            except Unmatched as why:
                self.warnings.append(remark(line, why))
        wanted = [
            each for each in editions.values() if each.entries or origins.held.get(each.origin)
        ]
        for edition in wanted:
            edition.details = [{"corrected": Path(place).name} for place, _ in edition.entries]
        if wanted:
            receipt = Update(new_batch(), origins, sync=True, again=False).run(wanted)
            refused = {problem.place: problem.reason for problem in receipt.rejected}
            self.warnings += [
                remark(line, f"is not applied: {refused[line.place]}")
                for line in lines
                if line.place in refused
            ]
        return wanted

    def _identities(self, origins: Origins) -> Identities:
        view = origins.write.view()
        own = set[int]().union(
            *(seqs for name, seqs in origins.held.items() if is_corrections(name))
        )
        retracted = origins.retracted()
        rows = (
            row
            for row in origins.log.scan(0, origins.write.head)
            if row[record.OP] == record.ASSERT and row[record.FRAME] == view.axes.frame
            if row[record.SEQ] not in own
            # A kind that a line has corrected must go on being corrected.
            if row[record.SEQ] not in retracted or row[record.ATTRIBUTE] == "kind"
        )
        return Identities(self.lines, rows, paragraphs_in(view), view.chronology.chapters)
