"""The text of each paragraph as it would print, once every tracked change is accepted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from ..runs import CONTENTS, DELETED, HIDDEN, STRUCK, Run
from .package import switch, value
from .styles import Styles

MOVED = "moved"  # it is read where it was moved to
NOTES = {f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_UNSEEN = {"vanish": HIDDEN, "strike": STRUCK, "dstrike": STRUCK}
_SIGNS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_GRAPHICS = ("drawing", "pict", "object")
_GALLERIES = {"Table of Contents": CONTENTS, "Bibliographies": "bibliography"}
_FIELDS = {"TOC": CONTENTS, "INDEX": "index", "BIBLIOGRAPHY": "bibliography"}
_STORED_ELSEWHERE = ("altChunk", "subDoc")
_NOT_MERGED = "some of its text is in an embedded file or a subdocument that is yet to be merged"


@dataclass
class Stretch:
    """What stands before one paragraph mark. If the mark is left out, the paragraph goes on."""

    element: Element
    mark_left_out: str
    ends_cell: bool
    runs: list[Run] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # kind and id
    graphics: list[tuple[str, Element]] = field(default_factory=list)  # why left out
    printed: list[tuple[str, Element]] = field(default_factory=list)  # `text`, and what holds it

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs if not run.left_out)


def _field_left_out(code: str) -> str:
    return _FIELDS.get("".join(code.upper().split()[:1]), "")


def _why_left_out(element: Element) -> str:
    """Return why all that is inside an element is left out, if it is."""
    match element.tag:
        case "del":
            return DELETED
        case "moveFrom":
            return MOVED
        case "tr" if element.find("trPr/del") is not None:
            return DELETED
        case "tc" if element.find("tcPr/cellDel") is not None:
            return DELETED
        case "sdt" if switch(element, "sdtPr/showingPlcHdr"):
            return "placeholder"
        case "sdt":
            return _GALLERIES.get(value(element, "sdtPr/docPartObj/docPartGallery") or "", "")
        case "fldSimple":
            return _field_left_out(element.get("instr", ""))
        case "rt":
            return "pronunciation guide"
    return ""


def _children(element: Element) -> list[Element]:
    """Word saves a text box or an emoji twice, for new programs and for old. One is enough."""
    if element.tag == "AlternateContent":
        return [branch for branch in element if branch.find(".//t") is not None][:1] or element[:1]
    return [child for child in element if not child.tag.endswith("Pr")]


def text_boxes(graphic: Element) -> Iterator[Element]:
    for child in _children(graphic):
        yield from [child] if child.tag == "txbxContent" else text_boxes(child)


class Flow:
    """One stream of paragraphs: the body, a text box or a note. A field may span several."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._fields: list[str] = []  # the code of each that is open

    def stretches(self, element: Element, why: str = "") -> Iterator[Stretch]:
        """Tables, row by row, and content controls are read where they stand."""
        for child in _children(element):
            if child.tag == "p":
                mark = child.find("pPr/rPr")
                changes = [_why_left_out(change) for change in ([] if mark is None else mark)]
                ends_cell = element.tag == "tc" and child is element[-1]
                stretch = Stretch(child, why or next(filter(None, changes), ""), ends_cell)
                self._gather(child, stretch, why)
                yield stretch
            elif child.tag in _STORED_ELSEWHERE:
                raise ValueError(_NOT_MERGED)
            else:
                yield from self.stretches(child, why or _why_left_out(child))

    def _unseen(self, run: Element, stretch: Stretch) -> str:
        toggles = (name for name in _UNSEEN if self._styles.is_on(name, run, stretch.element))
        return _UNSEEN.get(next(toggles, ""), "")

    def _gather(self, element: Element, stretch: Stretch, why: str) -> None:
        for child in _children(element):
            if child.tag in ("t", "delText") or child.tag in _SIGNS:
                reason = why or next(filter(None, map(_field_left_out, self._fields)), "")
                stretch.runs.append(Run(_SIGNS.get(child.tag) or child.text or "", reason))
                stretch.printed += [] if reason else [(stretch.runs[-1].text, child)]
            elif child.get("fldCharType") == "begin":
                self._fields.append("")
            elif child.get("fldCharType") == "end":
                del self._fields[-1:]
            elif child.tag in ("instrText", "delInstrText") and self._fields:
                self._fields[-1] += child.text or ""
            elif child.tag in NOTES:
                stretch.notes.append((NOTES[child.tag], child.get("id", "")))
            elif child.tag in _GRAPHICS:
                stretch.graphics.append((why, child))
            elif child.tag in _STORED_ELSEWHERE:
                raise ValueError(_NOT_MERGED)
            else:
                own = self._unseen(child, stretch) if child.tag == "r" else _why_left_out(child)
                self._gather(child, stretch, why or own)
