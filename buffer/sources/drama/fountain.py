"""Reads a screenplay in Fountain, by turning it into the tree of a play in TEI."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from ...errors import BadFile
from ..files import Entry, FactsFile
from ..intake.remarks import remark_means
from .tei import staged

_UNREAD = re.compile(r"/\*.*?\*/|\[\[(?:(?!\n\n|\[\[).)*?\]\]", re.S)  # the boneyard, and notes
_KEY = re.compile(r"([^\W\d][\w /&'’-]*):(.*)")
_USUAL_KEY = re.compile("title|credit|authors?|source|(draft )?date|contact|notes|copyright", re.I)
_HEADING = re.compile(
    r"(?:\.(?=\w)|(?=(?:int|ext|est|int\.?/ext|i/e)[. ]))(.*?)(?:\s*#[\w.-]+#)?", re.I
)
_TRANSITION = re.compile(
    r"[^a-z]* (TO|IN|OUT):|([A-Z]+ )?(FADE|CUT|DISSOLVE) (IN|OUT|UP|TO)\b[^a-z]*"
)
_OUTLINE = re.compile(r"#+ |= |={3,}$")  # a section, a synopsis or a page break, even in a speech
_EXTENSION = re.compile(r"\(([^()]*)\)")
_BARE_EXTENSION = re.compile(r"(?:['’]S (VOICE)| ([VO][./] ?[OSC]\.?|CONT['’]D))$", re.I)
_EMPHASIS = re.compile(r"(?<!\\)(\*{1,3}|_)(?=\S)(.+?)(?<=[^\s\\])\1")
_ESCAPE = re.compile(r"\\([*_])")
Kind = Literal["heading", "cue", "dialogue", "action", "unplayed"]


class Line(NamedTuple):
    number: int
    text: str
    is_indented: bool


def _paragraphs(text: str) -> Iterator[list[Line]]:
    """Yield each paragraph's lines. A line of two spaces does not end a paragraph."""
    kept = _UNREAD.sub(lambda found: "\0\n" * found[0].count("\n") + "\0", text)
    lines: list[Line] = []
    for number, line in enumerate(kept.split("\n"), 1):
        plain = _ESCAPE.sub(r"\1", _EMPHASIS.sub(r"\2", line.replace("\0", "")))
        if plain.strip():
            lines.append(Line(number, " ".join(plain.split()), line[0].isspace()))
        elif lines and line != "  " and "\0" not in line:
            yield lines
            lines = []
    if lines:
        yield lines


def _take_title_page(paragraphs: list[list[Line]]) -> dict[str, str]:
    """Remove the opening `Key: value` lines, whatever their keys, and return their first values."""
    page: dict[str, str] = {}
    while paragraphs and _opens_title_page(paragraphs[0]):
        lines, key = paragraphs.pop(0), ""
        for place, line in enumerate(lines):
            if place and not line.is_indented and _is_plainly_heading(line.text):
                paragraphs.insert(0, lines[place:])
                return page
            found = _KEY.match(line.text) if not (key and line.is_indented) else None
            key = found[1].lower() if found else key
            page[key] = page.get(key) or (found[2].strip() if found else line.text)
    return page


def _opens_title_page(lines: list[Line]) -> bool:
    """`ADA:` above a speech and `FADE IN:` look like keys, but have no value."""
    found = _KEY.match(lines[0].text)
    if not found or _kind(lines[0].text, "unplayed", is_last=True) != "action":
        return False
    is_valued = bool(found[2]) and (len(lines) == 1 or not _is_cue(lines[1].text))
    is_listed = len(lines) > 1 and lines[1].is_indented and not found[1].isupper()
    return is_valued or is_listed or bool(_USUAL_KEY.fullmatch(found[1]))


def _is_plainly_heading(text: str) -> bool:
    return text.isupper() and text[0] != "." and bool(_HEADING.fullmatch(text))


def _is_cue(text: str) -> bool:
    name = _EXTENSION.sub("", text).strip(" ^")
    return name.startswith("@") or (name.isupper() and name[0] not in "!~" and ": " not in name)


def _kind(text: str, above: Kind, *, is_last: bool) -> Kind:
    """Tell what a line is from the one above it. A paragraph starts as if below an unplayed one."""
    is_spoken = above in ("cue", "dialogue")
    if _OUTLINE.match(text) or (not is_spoken and text.startswith(("#", "=", ">"))):
        return "unplayed"
    if _TRANSITION.fullmatch(text) and text[0] not in "!@." and above != "cue":
        return "unplayed" if not is_spoken or text.endswith(":") else "dialogue"
    if above != "cue" and _is_plainly_heading(text):
        return "heading"
    if is_spoken:
        return "action" if above == "dialogue" and re.match(r"!\w", text) else "dialogue"
    if above == "unplayed" and _HEADING.fullmatch(text):
        return "heading"
    is_placed = above != "action" or text.startswith("@")
    return "cue" if is_placed and not is_last and _is_cue(text) else "action"


def _elements(paragraphs: list[list[Line]]) -> list[tuple[Kind, list[Line]]]:
    """Return each heading, each cue with its dialogue, and each passage of action."""
    elements: list[tuple[Kind, list[Line]]] = []
    for lines in paragraphs:
        above: Kind = "unplayed"
        for line in lines:
            kind = _kind(line.text, above, is_last=line is lines[-1])
            if kind == "dialogue" or kind == above == "action":
                elements[-1][1].append(line)
            elif kind != "unplayed":
                elements.append((kind, [line]))
            above = kind
    return elements


def _speaker(cue: str) -> tuple[str, list[str]]:
    """Return a cue's name and its extensions, which some write with no brackets: `BO'S VOICE`."""
    name, extensions = _EXTENSION.sub("", cue).strip(" ^@"), _EXTENSION.findall(cue)
    while bare := _BARE_EXTENSION.search(name):
        name, extension = name[: bare.start()], bare[1] or bare[2]
        if not bare[1] or all(remark_means(each) == "on_stage" for each in extensions):
            extensions.insert(0, extension)
    return name, extensions


def _add(parent: Element, tag: str, line: int, text: str = "", **more: str) -> Element:
    element = SubElement(parent, tag, {"@line": str(line), **more})
    element.text = text
    return element


def _add_speech(scene: Element, lines: list[Line], spellings: dict[str, str]) -> None:
    (line, cue, _), *rest = lines
    name, extensions = _speaker(cue)
    speech = _add(scene, "sp", line)
    _add(speech, "speaker", line, spellings.get(name.upper(), name))
    for extension in extensions:
        _add(speech, "stage", line, extension)
    for number, text, _ in rest:
        is_direction = text.startswith("(") and text.endswith(")")
        _add(speech, "stage" if is_direction else "l", number, text.removeprefix("~"))


def read(file: FactsFile) -> Iterator[Entry]:
    paragraphs = list(_paragraphs("".join(file.lines())))
    title = _take_title_page(paragraphs).get("title")
    elements = _elements(paragraphs)
    kinds = [kind for kind, _ in elements if kind != "action"]
    if not kinds:
        raise BadFile(
            f"{file.name} is not a screenplay in Fountain: it has no scene heading such as "
            "`INT. KITCHEN - DAY`, and no name in capitals above a speech."
        )
    names = (_speaker(lines[0].text)[0] for kind, lines in elements if kind == "cue")
    spellings = {name.upper(): name for name in names if not name.isupper()}  # as in @McBride
    root = Element("TEI")
    body = _add(_add(root, "text", 1), "body", 1)
    # What comes before the first heading is a scene only if somebody speaks in it.
    scene = _add(body, "div", elements[0][1][0].number, type="scene") if kinds[0] == "cue" else None
    for kind, lines in elements:
        line, first, _ = lines[0]
        if kind == "heading" and (heading := _HEADING.fullmatch(first)):
            scene = _add(body, "div", line, type="scene", **{"@name": heading[1].strip()})
        elif scene is not None and kind == "cue":
            _add_speech(scene, lines, spellings)
        elif scene is not None:
            action = " ".join(each.text.removeprefix("!") for each in lines)
            _add(scene, "stage", line, _EXTENSION.sub("", action), type="action")
    return staged(root, title or Path(file.path).stem, file)
