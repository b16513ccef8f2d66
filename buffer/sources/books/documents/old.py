"""The text of a manuscript, whatever it is saved as. Headings are marked as in Markdown."""

from __future__ import annotations

import io
import os
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from ....common.extras import optional
from ....errors import BadFile, FabulogError
from ...files import FactsFile
from ...tables.delimited import is_prose
from ...tables.workbooks import MOST_UNPACKED

SUFFIXES = (".docx", ".epub")
_BLOCKS = ["p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "div"]
_ABOUT_A_BOOK = {"title", "subtitle", "author", "date", "lang", "language", "rights", "draft"}
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)


def _of_word(stream: io.BytesIO) -> Iterator[str]:
    """A paragraph a line, with tracked changes accepted."""
    import docx

    for paragraph in docx.Document(stream).paragraphs:
        level = re.fullmatch(r"Heading ([1-6])", getattr(paragraph.style, "name", None) or "")
        runs = paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
        text = " ".join("".join(run.text for run in runs).split())
        yield f"{'#' * int(level[1])} {text}" if level and text else text


def _of_epub(stream: io.BytesIO) -> Iterator[str]:
    book = optional("ebooklib.epub", "prose").read_epub(stream, {"ignore_ncx": True})
    for name, is_linear in book.spine:
        item = book.get_item_with_id(name)
        if is_linear == "no" or item is None or type(item).__name__ == "EpubNav":
            continue
        page = optional("bs4", "prose").BeautifulSoup(item.content, "html.parser")
        for line_break in page("br"):
            line_break.replace_with(" ")
        for block in (block for block in page(_BLOCKS) if not block.find(_BLOCKS)):
            text = " ".join(block.get_text().split())
            yield f"{'#' * int(block.name[1])} {text}" if block.name[0] == "h" and text else text


def _of_markdown(text: str) -> str:
    """Without its markup, and with each paragraph still on its own line."""
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines, mark = [""] * (text.count("\n") + 1), ""
    for token in MarkdownIt().parse(text):
        if token.type == "inline" and token.map:
            parts = (
                "\n" if part.type.endswith("break") else part.content * (part.type == "text")
                for part in token.children or ()
            )
            for number, line in enumerate((mark + "".join(parts)).split("\n"), token.map[0]):
                lines[number] = line
        elif token.type == "hr" and token.map:
            lines[token.map[0]] = "* * *"
        mark = f"{'#' * int(token.tag[1])} " if token.type == "heading_open" else ""
    return "\n".join(lines)


def is_manuscript(file: FactsFile) -> bool:
    """A .txt may be a table instead, and a .md a note of facts."""
    if file.suffix in SUFFIXES:
        return True
    if not os.path.isfile(os.path.expanduser(file.path)):
        return False
    quiet = file._replace(warn=lambda _: None)
    if file.suffix in (".md", ".markdown"):
        text = "".join(quiet.lines())
        front = _FRONT_MATTER.match(text)
        keys = set(re.findall(r"^(\w+):", front[0].lower(), re.M)) if front else set()
        return bool(text.strip()) and keys <= _ABOUT_A_BOOK and not re.search(r"\[\[|\w:: ", text)
    return file.suffix == ".txt" and is_prose(quiet)


def text_of(file: FactsFile) -> str:
    if file.suffix not in SUFFIXES:
        text = "".join(file.lines())
        return _of_markdown(text) if file.suffix in (".md", ".markdown") else text
    with file.binary() as stream:
        data = io.BytesIO(file.contents(stream))
    read: Any = _of_word if file.suffix == ".docx" else _of_epub
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MOST_UNPACKED:
            raise BadFile(f"{file.name} unpacks to over {MOST_UNPACKED >> 20} MB. Split it.")
        return "\n".join(read(data))
    except FabulogError:
        raise
    except Exception as error:  # the libraries raise whatever a broken file leads them to
        raise BadFile(
            f"{file.name} cannot be read as {file.suffix} ({error}). If it is damaged or locked, "
            "save it again without a password."
        ) from None
