"""Reads XML as a tree of plain tags that know their lines. No entity is expanded or fetched."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...errors import BadFile
from ..files import FactsFile

DEEPEST = 100
_SPACED = ("l", "p", "ab", "s", "lb", "forename", "roleName", "role", "roleDesc")
_EDITORS = ("note", "del", "surplus", "fw", "figure", "witDetail", "wit", "desc")
_PREFERRED = ("lem", "corr", "reg", "expan")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([A-Za-z][\w.-]*)""")


def _text_of(file: FactsFile) -> str:
    """An editor that changes the encoding seldom changes the declaration, so UTF goes first."""
    if not file.encoding and os.path.isfile(os.path.expanduser(file.path)):  # not a pipe
        with file.binary() as stream:
            content = stream.read()
        declared = _DECLARED.match(content)
        is_utf8 = content.decode(errors="ignore").encode() == content
        if declared and not is_utf8 and not declared[1].lower().startswith(b"utf"):
            file = file._replace(encoding=declared[1].decode())
    return "".join(file.lines())


def parse(file: FactsFile) -> Element:
    """The root. Names lose their namespaces (`xml:id` is `id`), and each element gains `@line`."""
    text = _text_of(file)
    markup = text.lstrip()
    blank_lines = text.count("\n", 0, len(text) - len(markup))
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def refuse(reason: str) -> NoReturn:
        raise BadFile(f"{file.name}:{parser.CurrentLineNumber + blank_lines}: {reason}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > DEEPEST:
            refuse(f"elements are nested over {DEEPEST} deep. Flatten them.")
        plain = {name.removeprefix("xml:"): value for name, value in attributes.items()}
        plain["@line"] = str(parser.CurrentLineNumber + blank_lines)
        builder.start(tag.rpartition(":")[2], plain)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def entity(name: str, *_: object) -> None:
        refuse(f"the XML entity {name} is not read. Write its text in its place.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(markup, True)
    except expat.ExpatError as error:
        refuse(f"this is not well-formed XML ({expat.ErrorString(error.code)}). Mend it there.")
    return builder.close()


def keep_one_reading(element: Element) -> None:
    """Empty the editor's notes, what was struck out, and all but one of each set of variants."""
    unread = [child for child in element if child.tag in _EDITORS]
    if element.tag in ("choice", "app", "rdgGrp"):
        readings = [child for child in element if child not in unread]
        readings.sort(key=lambda each: each.tag not in _PREFERRED and each.find("lem") is None)
        unread += readings[1:]
        element.text = ""
        for child in element:
            child.tail = ""
    for child in unread:
        child.text, child[:] = "", []
    for child in element:
        keep_one_reading(child)


def pieces(
    element: Element, stop_at: Collection[str], announce: Collection[str] = ()
) -> Iterator[str | Element]:
    """The text inside an element, in order, with elements of the given tags handed over whole.

    An element with a tag to `announce` is handed over too, and then opened.
    """
    yield element.text or ""
    for child in element:
        if child.tag in stop_at:
            yield child
        else:
            if child.tag in announce:
                yield child
            yield from pieces(child, stop_at, announce)
            if child.tag in _SPACED and child.get("break") != "no":
                yield " "
        yield child.tail or ""


def words(element: Element | None) -> str:
    """An element's text on one line."""
    parts = () if element is None else pieces(element, ())
    return " ".join("".join(part for part in parts if isinstance(part, str)).split())
