"""Tells a Markdown chapter from a note about the story, and reads Longform's order of scenes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ....errors import BadFile
from ...files import FactsFile
from ...tables.sheets.roles import scene_role, space_named, space_of
from .headings import name_of
from .markdown import Document
from .markdown_source import Source
from .model import Heading, Text

_CHAPTER = re.compile(
    r"[\W\d_]*(chapters?|ch(?=[\W\d_])|prologue|epilogue|interlude|manuscript)", re.I
)
_NOTE = re.compile(
    r"(note|research|outline|synopsis|lore|worldbuilding|index|moc|template)s?", re.I
)
_SPEECH = re.compile(r"[,.!?—…][\"”]|[,.!?]['’](?!\w)|^[—–]|\b(said|asked)\b", re.M)
_PAST = re.compile(
    r"\b(?:I|[Hh]e|[Ss]he|[Ww]e|[Tt]hey|[A-Z]\w+) "
    r"(?:\w{2,}ed|went|came|took|saw|stood|sat|ran|left)\b"
)
_LABELLED = re.compile(r"[^\W\d][\w ]{0,20}: +[^\"“‘]")  # Eyes: green
_LONGEST_SUMMARY = 100  # words


def _values(properties: dict[str, Any], *keys: str) -> list[str]:
    given = [properties.get(key) for key in keys]
    values = [one for value in given for one in (value if isinstance(value, list) else [value])]
    parts = (re.split(r"[,#\[\]]", value) for value in values if isinstance(value, str))
    return [part.strip() for some in parts for part in some if part.strip()]


def _names_notes(label: str) -> bool:
    """Of a type, a tag or a folder: "character", "type/place", "02 Main characters"."""
    last = re.findall(r"[^\W\d_]+", label)[-2:]
    is_short = 0 < len(re.findall(r"[^\W\d_]+", label)) <= 2 and last[0].lower() != "the"
    return is_short and bool(space_named(last[-1]) or _NOTE.fullmatch(last[-1]))


def is_chapter(file: FactsFile) -> bool:
    """Whether a Markdown file tells the story, rather than being a note about it.

    What it says it is comes first, then what its text is like. Links, and properties about the
    writing such as `status`, say nothing either way.
    """
    path = Path(file.path).expanduser()
    document = Document("".join(file._replace(warn=lambda _: None).lines()), file.name)
    properties = document.properties
    if isinstance(longform := properties.get("longform"), dict):
        return longform.get("format") == "single"
    types, tags = (
        _values(properties, "type", "kind", "category"),
        _values(properties, "tags", "tag"),
    )
    if any(map(_names_notes, types)):
        return False

    headings = [block.text for block in document.blocks if isinstance(block, Heading)]
    texts = [block for block in document.blocks if isinstance(block, Text)]
    told = [
        text.text
        for text in texts
        if _SPEECH.search(text.text)
        or not (
            text.line in document.listed or (_LABELLED.match(text.text) and len(text.text) < 80)
        )
    ]
    prose = "\n".join(told)
    # A scene's card gives its chapter too, so that property does not name it as one.
    own = headings[:2] if "chapter" not in properties else []
    is_named = any(map(_CHAPTER.match, [path.stem, *own, *types, *tags]))
    if not texts:  # a part's title, or a chapter still to be written
        is_division = is_named or any(name_of(heading).word for heading in headings)
        return bool(headings) and not properties.keys() - {"title"} and is_division
    if len(prose) < sum(len(text.text) for text in texts) / (5 if is_named else 2):
        return False

    speeches = sum(bool(_SPEECH.search(text)) for text in told)
    is_long = len(prose.split()) > _LONGEST_SUMMARY
    roles = {scene_role(key, {}) for key, value in properties.items() if value}
    # A scene's card has a summary under its properties, and a scene has the scene.
    is_card = roles & {"characters", "location", "dies"} or (
        "date" in roles and {"scene", "event"} & {word.lower() for word in (*types, *tags)}
    )
    if is_card and not (speeches or (_PAST.search(prose) and is_named) or is_long):
        return False
    if is_named or (speeches >= 3 and speeches > len(told) / 5):
        return True
    first_name = re.escape(path.stem.partition(" ")[0])
    defines_itself = re.match(
        rf"(The )?{first_name}\b[\w ]{{0,30}} (is|was) (an?|the|\w+['’]s) ", prose
    )
    is_of_a_thing = any(map(_names_notes, [*tags, path.resolve().parent.name]))
    describes = space_of(["name", *properties], 0, "") == "person" or (
        {"alias", "aliases", "owner"} & {key for key, value in properties.items() if value}
        and not (speeches or _PAST.search(prose))
    )
    return not (defines_itself or is_of_a_thing or (describes and not (speeches and is_long)))


def longform_scenes(index: FactsFile) -> list[tuple[Path, int]] | None:
    """Return the files that a Longform index lists, in order, each with its indent from 0.

    Return None if the file is not the index of a project with scenes.
    """
    text = "".join(index._replace(warn=lambda _: None).lines())
    longform = Source(text, index.name).properties.get("longform")
    if not isinstance(longform, dict) or longform.get("format") != "scenes":
        return None
    folder = Path(index.path).expanduser().parent / str(longform.get("sceneFolder", "")).strip("/")
    found: list[tuple[Path, int]] = []
    seen = set()  # YAML lets a list hold itself
    waiting: list[tuple[object, int]] = [(longform.get("scenes"), -1)]
    while waiting:
        scene, indent = waiting.pop()
        if isinstance(scene, list) and id(scene) not in seen:
            seen.add(id(scene))
            waiting += [(inner, indent + 1) for inner in reversed(scene)]
        elif isinstance(scene, str) and scene:
            path = folder / f"{scene}.md"
            if not path.is_file():
                raise BadFile(
                    f"{index.name} lists the scene {scene}, but there is no {path}. Restore the "
                    "file, or take it off the list."
                )
            found.append((path, max(indent, 0)))
    return found
