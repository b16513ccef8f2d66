"""Turns a Word document's paragraphs into blocks."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ....files import FactsFile
from ..model import Block, Heading, SceneBreak
from ..runs import DELETED, MARGIN, Paragraph, Run, blocks_of, styled
from .flow import MOVED, NOTES, Flow, Stretch, text_boxes
from .numbering import Numbering
from .package import Package, package_of, switch, unreadable
from .styles import Styles


def _is_ruled_off(paragraph: Element) -> bool:
    """Word turns a typed *** or --- into a border under the paragraph before."""
    sides = paragraph.findall("pPr/pBdr/*")
    return [side.tag for side in sides if side.get("val") not in ("nil", "none")] == ["bottom"]


class _Document:
    def __init__(self, package: Package, name: str) -> None:
        self._package, self._name, self._line = package, name, 0
        self.printed: dict[int, list[tuple[str, Element]]] = {}
        self._styles = Styles(package)
        self._numbering = Numbering(package, self._styles)
        self._notes = {
            (kind, note.get("id", "")): note
            for kind in NOTES.values()
            for part in package.parts(f"{kind}s")
            for note in part
        }

    def blocks(self) -> Iterator[Block]:
        yield from self._story(self._package.body)
        for text in dict.fromkeys(map(self._plain, self._package.parts("header", "footer"))):
            if any(map(str.isalpha, text)):  # not a page number alone
                yield from blocks_of(Paragraph([Run(text, MARGIN)]), self._name, 1)

    def _plain(self, element: Element) -> str:
        return " ".join(stretch.text for stretch in Flow(self._styles).stretches(element))

    def _joins_next(self, stretch: Stretch) -> bool:
        """Its mark is deleted or hidden, or it is only the drop capital of what follows."""
        element = stretch.element
        frame = element.find("pPr/framePr")
        is_drop_capital = frame is not None and frame.get("dropCap", "none") != "none"
        if stretch.mark_left_out in (DELETED, MOVED) or is_drop_capital:
            return True
        is_run_in_heading = switch(element, "pPr/rPr/specVanish")
        return not is_run_in_heading and self._styles.is_on("vanish", element.find("pPr"), element)

    def _story(self, element: Element, why: str = "") -> Iterator[Block]:
        joined: list[Stretch] = []
        for stretch in Flow(self._styles).stretches(element, why):
            joined.append(stretch)
            if stretch.ends_cell or not self._joins_next(stretch):
                yield from self._paragraph(joined)
                joined = []
        if joined:
            yield from self._paragraph(joined)

    def _paragraph(self, joined: list[Stretch]) -> Iterator[Block]:
        """Give what a paragraph says, and after it the notes and text boxes that hang from it."""
        self._line += 1
        place = self._name, self._line
        last = next((each for each in reversed(joined) if each.text.strip()), joined[-1])
        runs = self._runs(joined)
        self.printed[self._line] = [piece for stretch in joined for piece in stretch.printed]
        if last.mark_left_out and not last.text.strip():
            yield from blocks_of(Paragraph(runs), *place)
        else:
            yield from self._styled(runs, last)
        for stretch in joined:
            for kind, note_id in stretch.notes:
                if (note := self._notes.get((kind, note_id))) is not None:
                    yield from blocks_of(Paragraph([Run(self._plain(note), kind)]), *place)
            for why, graphic in stretch.graphics:
                if not why and any(shape.get("hr") in ("t", "true") for shape in graphic):
                    yield SceneBreak(*place)
                for box in text_boxes(graphic):
                    yield from self._story(box, why)

    def _runs(self, joined: list[Stretch]) -> list[Run]:
        runs: list[Run] = []
        for stretch in joined:
            runs += [Run(text, own) for text, own in stretch.runs if own != MOVED]
            if stretch.mark_left_out == DELETED:
                runs.append(Run(" ", DELETED))
        return runs

    def _styled(self, runs: list[Run], last: Stretch) -> list[Block]:
        """A paragraph that is joined from several has the style of the last that shows text."""
        element, place = last.element, (self._name, self._line)
        level, label = self._styles.heading_level(element), self._numbering.count(element)
        names = list(self._styles.names(element))
        paragraph = styled(Paragraph(runs, level, label), names, _is_ruled_off(element))
        found = list(blocks_of(paragraph, *place))
        if level and not found and any(not why for why, _ in last.graphics):
            return [Heading("", *place, level)]  # the title is a picture
        return found


def _read(document: _Document, file: FactsFile) -> Iterator[Block]:
    try:
        yield from document.blocks()
    except ValueError as error:
        raise unreadable(file, error) from None
    except RecursionError:
        raise unreadable(file, "its elements are nested too deep") from None


def blocks(file: FactsFile) -> Iterator[Block]:
    """A block's `line` counts the paragraphs, empty ones too."""
    yield from _read(_Document(package_of(file), file.name), file)


def printed_text(package: Package, file: FactsFile) -> dict[int, list[tuple[str, Element]]]:
    """Return the pieces of text on each `line`, with the elements that hold them."""
    document = _Document(package, file.name)
    list(_read(document, file))
    return document.printed
