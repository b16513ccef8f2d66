"""What the readers of writing programs' projects share."""

from __future__ import annotations

from collections.abc import Container, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from ....errors import BadFile
from ...files import FactsFile
from .headings import apparatus, name_of
from .model import Block, Heading
from .trees import tree_of

OUTSIDE = "outside the manuscript"


def bytes_of(path: Path) -> bytes:
    file = FactsFile(str(path))
    with file.binary() as stream:
        return file.contents(stream)


def project_tree(path: Path, program: str) -> Element:
    data = bytes_of(path)
    try:
        return tree_of(data)
    except (ParseError, ValueError, LookupError) as error:
        raise damaged_project(path, program, error) from None


def damaged_project(path: Path, program: str, reason: object) -> BadFile:
    return BadFile(
        f"{path} cannot be read as part of a {program} project ({reason}). Open the project in "
        f"{program} and save it again, or restore a backup."
    )


def _with_chapters(blocks: list[Block]) -> list[Block]:
    """In a draft that has only scenes, each needs a place of its own in the telling."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    if any(each.division in ("chapter", None) for each in headings):
        return blocks
    top = min((each.level for each in headings if each.division == "scene"), default=0)
    return [
        block._replace(division="chapter")
        if isinstance(block, Heading) and block.level == top
        else block
        for block in blocks
    ]


def numbered(blocks: list[Block], unnumbered: Container[Block] = ()) -> Iterator[Block]:
    """Number the chapters of each book as compiling would, unless the author has."""
    blocks = _with_chapters(blocks)
    headings = [block for block in blocks if isinstance(block, Heading)]
    names = [name_of(each.text) for each in headings if each.division == "chapter"]
    are_counted = all(name.number is None or (name.is_loose and not name.word) for name in names)
    count = 0
    for block in blocks:
        if isinstance(block, Heading):
            is_exempt = name_of(block.text).word or apparatus(block.text) or block in unnumbered
            if block.division == "book":
                count = 0
            elif block.division == "chapter" and are_counted and not is_exempt:
                count += 1
                block = block._replace(text=f"Chapter {count}: {block.text}".rstrip(": "))
        yield block
