"""Words for what a reader should not meet raw: files' names, identifiers and limits."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...common.results import show

UNTITLED = "A world"
# These name a kind of file, or one part of a work, and so not the work.
_GENERIC = re.compile(
    r"(facts|items|data|dump|world|log|index|main|src|tmp|text|story|book|novel|play|script|draft"
    r"|manuscript|chapters?|ch|scenes?|cast|characters|plot|outline|notes|timeline|events"
    r"|desktop|documents|downloads|)[ \d]*",
    re.I,
)
_SMALL = ("a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "the", "to", "with")


def words(identifier: object) -> str:
    return show(identifier).replace("_", " ")


def _spaced(name: str) -> str:
    name = re.sub(r"^\d+_+(?=[^\W\d_])", "", name)  # a catalogue's number
    return " ".join(re.split("[_ ]" if re.search("[_ ]", name) else "-", name)).strip()


def title_of(path: str | os.PathLike[str]) -> str:
    """A title from a file's name, or from its folder's if the file is only called "facts"."""
    file = Path(os.path.abspath(os.path.expanduser(path)))
    own = _spaced(file.name if file.is_dir() else file.stem)
    folder = "" if file.parent == Path.home() else _spaced(file.parent.name)
    is_vague = _GENERIC.fullmatch(own) and not own.isdecimal() and not _GENERIC.fullmatch(folder)
    first, *rest = (folder if is_vague else own).split() or [UNTITLED]
    if not "".join([first, *rest]).islower():  # its author has chosen its capitals
        return " ".join([first, *rest])
    return " ".join([first.capitalize(), *(w if w in _SMALL else w.capitalize() for w in rest)])
