"""The lines that the page's buttons add to corrections.txt, and undoing them."""

from __future__ import annotations

import re
import threading
from collections.abc import Sequence
from pathlib import Path

from ..errors import BadArgument
from ..sources.corrections.file import NAME, append_line, corrections_path, remove_line
from ..sources.files import FactsFile
from ..syntax.corrections import Correction, Phrase, parse_corrections, spell

_WORDS_QUOTED = 12
Text = Sequence[tuple[str, str]]  # each paragraph's chapter and words


def settling(line: str, reason: str) -> Correction:
    """Return a finding's own line. A stet takes the author's reason, or has none."""
    found = parse_corrections([line], NAME)
    if not found:
        raise BadArgument("Give one correction, on one line.")
    return found[0]._replace(other=Phrase(reason)) if found[0].form == "stet" else found[0]


def same(name: str, other: str) -> Correction:
    if name.casefold() == other.casefold():
        raise BadArgument("Give two different names.")
    return Correction("same", Phrase(name), Phrase(other))


def _bare(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def said_by(words: str, after: str, chapter: str, name: str, text: Text) -> Correction:
    """Quote as little as picks the speech out, so that the line outlasts most rewrites.

    `after` is the speech before it. The chapter is named only if another has the same words.
    """
    opening, after = (
        " ".join(each.split()[:_WORDS_QUOTED]).strip("\"'“”‘’«»,;:—– ") for each in (words, after)
    )
    sought = _bare(opening)
    uses = [at for at, said in text for _ in re.finditer(f"(?={sought})", _bare(said))]
    where = chapter if set(uses) - {chapter} else ""
    quotation = Phrase(opening, where, after if uses.count(chapter) > 1 else "")
    return Correction("speaker", quotation, Phrase(name))


class Corrector:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._lock = threading.Lock()
        self._replaced: dict[str, list[str]] = {}  # by each line that was added

    @property
    def added(self) -> list[str]:
        return list(self._replaced)

    def _file(self) -> Path:
        if file := corrections_path(self._paths):
            return file
        raise BadArgument("A saved world takes no corrections. Serve the files that it came from.")

    def add(self, correction: Correction) -> None:
        """A speech's new speaker takes the place of one that was given before."""
        with self._lock:
            file, line = self._file(), spell(correction)
            held = parse_corrections(FactsFile(str(file)).lines(), NAME) if file.exists() else []
            if not append_line(file, line):
                raise BadArgument(f"{file.name} says that already.")
            (new,) = parse_corrections([line], NAME)
            rivals = [spell(c) for c in held if c.form == "speaker" and c[:2] == new[:2]]
            self._replaced[line] = [each for each in rivals if remove_line(file, each)]

    def undo(self, line: str) -> None:
        with self._lock:
            if line not in self._replaced:
                raise BadArgument("That line was not added from this page.")
            if remove_line(self._file(), line):
                for earlier in self._replaced[line]:
                    append_line(self._file(), earlier)
            del self._replaced[line]
