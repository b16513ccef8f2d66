"""A world as one HTML page."""

from __future__ import annotations

import os
from html import escape
from pathlib import Path
from typing import Unpack

from ...errors import BadArgument
from ...text import brief
from ...world.access import Writable, locked, reasoner_of
from ...world.perspective import Perspective
from .labels import UNTITLED, title_of


class Report(str):
    """The page's HTML. A notebook shows it in a frame. `warnings` say what to beware of."""

    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Report: {len(self):,} characters of HTML>"

    def _repr_html_(self) -> str:
        return (
            '<iframe title="fabulog report" sandbox="allow-scripts" '
            f'style="width:100%;height:80vh;border:0" srcdoc="{escape(self)}"></iframe>'
        )


def report(
    world: Writable,
    path: str | os.PathLike[str] | None = None,
    *,
    title: str | None = None,
    instruments: bool = False,
    force: bool = False,
    **perspective: Unpack[Perspective],
) -> Report:
    """One self-contained HTML page about the world. It is also written to `path`, if given.

    `instruments` adds the readings of supply, diversity and grounding. With `force`, the page
    replaces a file that is not an earlier output.
    """
    from ...common.files import check_output, write_file
    from .page import render
    from .study import Study

    if not isinstance(title, str | None):
        raise BadArgument(f"title must be text; got {brief(title)}.")
    if path is not None:
        check_output(path, ".html", force=force)
    with locked(world):
        file = Path(reasoner_of(world).log.name)
        heading = title or (title_of(file) if file.is_file() else UNTITLED)
        html, warnings = render(Study(world, perspective), heading, instruments=instruments)
    if path is not None:
        write_file(path, [html.encode()], ".html", force=force)
    report = Report(html)
    report.warnings = warnings
    return report
