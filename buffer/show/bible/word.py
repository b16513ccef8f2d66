"""Writes a document's blocks as a Word file, with Word's own styles, tables and bookmarks."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from ...text import printable
from .blocks import Block, Heading, Items, Line, Paragraph, Run, Table

_MARGIN = Inches(0.9)
_RUN_STYLES = {"strong": "Strong", "mark": "Doubt", "source": "Source"}


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))  # XML cannot hold these


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): v for name, v in attributes.items()})
    parent.append(element)
    return element


class _Writer:
    """Styles are set by their ids, since python-docx searches them all for each name."""

    def __init__(self, title: str) -> None:
        self.document = document = docx.Document()
        about = document.core_properties
        about.title, about.author, about.comments = _text(title)[:255], "", ""
        page: Any = document.sections[0]
        page.left_margin = page.right_margin = _MARGIN
        self.width = page.page_width - 2 * _MARGIN
        styles: Any = document.styles
        for name, colour in (("Doubt", "A8321F"), ("Source", "66686F")):
            font = styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font
            font.color.rgb, font.italic = RGBColor.from_string(colour), True
        for name, size in (("TableText", 9.5), ("GridText", 7)):
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.font.size = Pt(size)
            style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
        self.paragraph([Run(title)], "Title")

    def fill(self, paragraph: Any, runs: Line, style: str) -> None:
        _add(_add(paragraph, "pPr"), "pStyle", val=style)
        for text, look, anchor in runs:
            run = _add(_add(paragraph, "hyperlink", anchor=anchor) if anchor else paragraph, "r")
            if look in _RUN_STYLES:
                _add(_add(run, "rPr"), "rStyle", val=_RUN_STYLES[look])
            run.add_t(_text(text))

    def paragraph(self, runs: Line, style: str = "Normal") -> Any:
        paragraph = self.document.add_paragraph()._p
        self.fill(paragraph, runs, style)
        return paragraph

    def heading(self, heading: Heading, number: int) -> None:
        paragraph = self.paragraph([Run(heading.text)], f"Heading{heading.level}")
        paragraph.insert(1, _add(paragraph, "bookmarkStart", id=str(number), name=heading.anchor))
        _add(paragraph, "bookmarkEnd", id=str(number))

    def table(self, block: Table) -> None:
        table = self.document.add_table(0, len(block.header))
        table._tbl.tblStyle_val, table.autofit = "TableGrid", False
        for column, share in zip(table.columns, block.widths, strict=True):
            column.width = self.width * share // sum(block.widths)
        header = [[[Run(text, "strong")]] for text in block.header]
        for cells in (header, *block.rows):
            row = _add(table._tbl, "tr")
            _add(_add(row, "trPr"), "tblHeader" if cells is header else "cantSplit")
            for lines in cells:
                cell = _add(row, "tc")
                for line in lines or [[]]:
                    self.fill(_add(cell, "p"), line, "GridText" if block.is_grid else "TableText")
        self.paragraph([], "TableText")  # or Word joins it to the next table


def word(title: str, blocks: Sequence[Block]) -> bytes:
    writer, saved = _Writer(title), io.BytesIO()
    for number, block in enumerate(blocks):
        if isinstance(block, Heading):
            writer.heading(block, number)
        elif isinstance(block, Paragraph):
            writer.paragraph(block.runs)
        elif isinstance(block, Items):
            if block.summary:
                writer.paragraph([Run(block.summary, "source")])
            for line in block.lines:
                writer.paragraph(line, "ListBullet")
        else:
            writer.table(block)
    writer.document.save(saved)
    return saved.getvalue()
