"""Reads a screenplay in Fountain, by turning it into the tree of a play in TEI."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from ...errors import BadFile
from ..files import Entry, FactsFile
from .tei import staged

_UNREAD = re.compile(r"/\*.*?\*/|\[\[.*?\]\]", re.S)  # the boneyard, and notes
_TITLE_KEY = re.compile(
    r"(title|credit|authors?|source|draft date|date|contact|notes|copyright):(.*)", re.I
)
_HEADING = re.compile(
    r"(?:\.(?=\w)|(?=(?:int|ext|est|int\.?/ext|i/e)[. ]))(.*?)(?:\s*#[\w.-]+#)?", re.I
)
_EXTENSION = re.compile(r"\(([^()]*)\)")
_EMPHASIS = re.compile(r"(?<!\\)(\*{1,3}|_)(?=\S)(.+?)(?<=[^\s\\])\1")
Block = list[tuple[int, str]]


def _blocks(text: str) -> Iterator[Block]:
    """Yield each paragraph's numbered lines. A line of two spaces does not end a paragraph."""
    kept = _UNREAD.sub(lambda found: "\0\n" * found[0].count("\n") + "\0", text)
    block: Block = []
    for number, line in enumerate(kept.split("\n"), 1):
        plain = " ".join(_EMPHASIS.sub(r"\2", line.replace("\0", "")).split())
        if plain:
            block.append((number, plain))
        elif block and line != "  " and "\0" not in line:
            yield block
            block = []
    if block:
        yield block


def _title(page: Block) -> str:
    for place, (_, line) in enumerate(page):
        if line.lower().startswith("title:"):
            below = page[place + 1][1] if page[place + 1 :] else ""
            return line[6:].strip() or ("" if _TITLE_KEY.match(below) else below)
    return ""


def _is_cue(block: Block) -> bool:
    name = _EXTENSION.sub("", block[0][1]).strip(" ^")
    return len(block) > 1 and (name.startswith("@") or (name.isupper() and name[0] not in "!>~"))


def _add(parent: Element, tag: str, line: int, text: str = "", **more: str) -> Element:
    element = SubElement(parent, tag, {"@line": str(line), **more})
    element.text = text
    return element


def _add_speech(scene: Element, block: Block) -> None:
    (line, cue), *rest = block
    speech = _add(scene, "sp", line)
    _add(speech, "speaker", line, _EXTENSION.sub("", cue).strip(" ^@"))
    for extension in _EXTENSION.findall(cue):
        _add(speech, "stage", line, extension)
    for number, text in rest:
        is_direction = text.startswith("(") and text.endswith(")")
        _add(speech, "stage" if is_direction else "l", number, text.removeprefix("~"))


def read(file: FactsFile) -> Iterator[Entry]:
    blocks = list(_blocks("".join(file.lines())))
    title = _title(blocks.pop(0)) if blocks and _TITLE_KEY.match(blocks[0][0][1]) else ""
    root = Element("TEI")
    body, scene = _add(_add(root, "text", 1), "body", 1), None
    for block in blocks:
        line, first = block[0]
        if heading := _HEADING.fullmatch(first):
            scene = _add(body, "div", line, type="scene", **{"@name": heading[1].strip()})
            block = block[1:]
        if (
            not block
            or block[0][1].startswith(("#", "=", ">"))
            or block[0][1].endswith(("TO:", "IN:"))
        ):
            continue
        if _is_cue(block):
            scene = _add(body, "div", line, type="scene") if scene is None else scene
            _add_speech(scene, block)
        elif scene is not None:
            action = " ".join(text.removeprefix("!") for _, text in block)
            _add(scene, "stage", block[0][0], _EXTENSION.sub("", action), type="action")
    if not len(body):
        raise BadFile(
            f"{file.name} is not a screenplay in Fountain: it has no scene heading such as "
            "`INT. KITCHEN - DAY`, and no name in capitals above a speech."
        )
    return staged(root, title or Path(file.path).stem, file)
