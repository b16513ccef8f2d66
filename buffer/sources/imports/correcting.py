"""Brings a book's corrections.txt into an import."""

from __future__ import annotations

from collections.abc import Sequence

from ...log.corrections import kept_corrections, next_key
from ...syntax.corrections import parse_corrections
from ..corrections.agreement import check_agreement
from ..corrections.file import corrections_files
from ..dumps.dump import receipt_for
from ..files import FactsFile
from .origins import Origins


class Correcting:
    """The files are read at once, so that a bad line is told before a long book is parsed."""

    def __init__(self, paths: Sequence[str], options: FactsFile) -> None:
        files = (FactsFile(str(path), warn=options.warn) for path in corrections_files(paths))
        self.texts = {file: "".join(file.lines()) for file in files}
        self.lines = [
            each
            for file, text in self.texts.items()
            for each in parse_corrections(text.split("\n"), file.name)
        ]
        check_agreement(self.lines)

    def keep(self, origins: Origins) -> None:
        write, kept = origins.write, kept_corrections(origins.log)
        now = {name: "" for name in kept if not (origins.folder / name).exists()}
        now |= {origins.name_for(file, []): text for file, text in self.texts.items()}
        for name, text in now.items():
            if text != kept.get(name, ""):
                write.remember(next_key(write.log, name), text, receipt_for((), write.head))
