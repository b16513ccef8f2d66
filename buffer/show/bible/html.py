"""Writes a document's blocks as HTML, with the report's templates and styles."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from ..report.page import static, templates
from .blocks import Block


def html_fragment(blocks: Sequence[Block]) -> Markup:
    """For a section of another page that has the report's styles, so its headings start at h3."""
    return Markup(templates().get_template("bible.html").render(blocks=blocks, top=3))


def html_page(title: str, blocks: Sequence[Block]) -> str:
    page = templates().get_template("bible_page.html")
    return page.render(title=title, blocks=blocks, top=2, style=static(".css"))
