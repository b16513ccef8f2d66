"""Reads a manuscript, whatever it is saved as."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator

from ...files import FactsFile
from ...tables.delimited import is_prose
from .model import Block, Heading, LeftOut, Text
from .vaults import is_chapter

# Each names a module here that has `blocks(file)`. Any other file is plain text.
READERS = {
    ".docx": "word",
    ".epub": "epub",
    ".md": "markdown",
    ".markdown": "markdown",
    ".odt": "odt",
    ".rtf": "rtf",
}
SUFFIXES = (".docx", ".epub", ".odt", ".rtf")  # these are never anything but manuscripts


def is_manuscript(file: FactsFile) -> bool:
    """A .txt may be a table instead, and a .md a note of facts."""
    if file.suffix in SUFFIXES:
        return True
    if not os.path.isfile(os.path.expanduser(file.path)):
        return False
    if READERS.get(file.suffix) == "markdown":
        return is_chapter(file)
    return file.suffix == ".txt" and is_prose(file._replace(warn=lambda _: None))


def read_blocks(file: FactsFile) -> Iterator[Block]:
    reader = importlib.import_module(f".{READERS.get(file.suffix, 'plain')}", __package__)
    blocks: Iterator[Block] = reader.blocks(file)
    return blocks


def text_of(file: FactsFile) -> str:
    """Return the story as plain text, for a model. Headings are marked as in Markdown.

    Each paragraph keeps its line, so that a finding can cite it.
    """
    if file.suffix not in (*SUFFIXES, *READERS):
        return "".join(file.lines())
    lines: list[str] = []
    for block in read_blocks(file):
        if not isinstance(block, LeftOut):
            lines += [""] * (block.line - len(lines) - 1) + [_plain(block)]
    return "\n".join(lines)


def _plain(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {block.text}"
    return block.text if isinstance(block, Text) else "* * *"
