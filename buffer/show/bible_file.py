"""A world as a story bible, in the format that a file's name asks for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..common.files import FilePath, check_output, ending_of, write_file, writing_to
from ..errors import BadArgument
from ..text import brief
from ..world.access import Readable, locked, reasoner_of
from ..world.perspective import Perspective

if TYPE_CHECKING:
    from .bible.model import Bible

_SUFFIXES = (".html", ".md", ".docx")


def suffix_for(path: FilePath) -> str:
    """The format that a name asks for. One with no suffix, such as a pipe, gets Markdown."""
    with writing_to(path) as target:
        suffix = ending_of(target) or ".md"
    if suffix not in _SUFFIXES:
        raise BadArgument(
            f"A bible is written as .html, .md or .docx, and {target} ends in {suffix}. "
            f"Name another file, such as {target.stem}.html."
        )
    return suffix


def _written(found: Bible, suffix: str) -> bytes:
    from .bible.layout import blocks_of

    if suffix == ".docx":
        from .bible.word import word

        return word(found.title, blocks_of(found))
    if suffix == ".html":
        from .report.page import static, templates

        page, data = (
            templates().get_template("bible_page.html"),
            {"blocks": blocks_of(found), "top": 2},
        )
        return page.render(title=found.title, data=data, style=static(".css")).encode()
    return str(found).encode()


def bible(
    world: Readable,
    path: FilePath | None = None,
    *,
    title: str | None = None,
    force: bool = False,
    **perspective: Unpack[Perspective],
) -> Bible:
    """The story's people, places, things, times and spellings, with a source for every line.

    It is also written to `path`, if given, as `.html`, `.md` or `.docx`. With `force`, that
    replaces a file that is not an earlier output.
    """
    from .bible.gathering import gather
    from .report.labels import UNTITLED, title_of

    if not isinstance(title, str | None):
        raise BadArgument(f"title must be text; got {brief(title)}.")
    if path is not None:
        check_output(path, suffix_for(path), force=force)
    with locked(world):
        file = Path(reasoner_of(world).log.name)
        found = gather(
            world, title or (title_of(file) if file.is_file() else UNTITLED), perspective
        )
    if path is not None:
        write_file(path, [_written(found, suffix_for(path))], suffix_for(path), force=force)
    return found
