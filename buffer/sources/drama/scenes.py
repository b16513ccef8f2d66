"""Divides a play's text into scenes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .xml_tree import pieces

DIVISIONS = {"div", *(f"div{level}" for level in range(1, 8))}
UNSPOKEN = {"stage", "move", "speaker", "head", "sp"}
GREEK = {"episode", "choral"}
_SCENES = {"scene", "szene", "scène", "scena", "escena", "auftritt", "configuration", *GREEK}
_NUMBERS = {
    "song", "aria", "air", "duet", "dance", "letter", "poem", "lyric", "stanza", "strophe",
    "antistrophe", "epode", "anapests", "ephymn", "lied", "chanson",
}  # fmt: skip
_PLAYED = {"prologue", "induction", "epilogue"}  # even if printed before or after the body
Path = tuple[tuple[str, str], ...]  # such as (("act", "1"), ("scene", "2"))


class Scene(NamedTuple):
    path: Path
    line: str
    parts: list[Element]
    heading: list[Element]
    name: str = ""  # a screenplay's scenes have their own

    @property
    def is_greek(self) -> bool:
        return bool(self.path) and self.path[-1][0] in GREEK


def _type(division: Element) -> str:
    return division.get("type", "").strip(" .").lower()


def _has_speech(element: Element) -> bool:
    return next(element.iter("sp"), None) is not None


def _holds_scene(division: Element) -> bool:
    return any(inner.tag in DIVISIONS and _type(inner) in _SCENES for inner in division.iter())


def _parts(division: Element, *, in_scene: bool) -> Iterator[Element]:
    """Yield a division's children. A song, or a mere section of a scene, is opened up in place."""
    for part in pieces(division, {*DIVISIONS, *UNSPOKEN, "front", "back"}):
        if isinstance(part, str):
            continue
        if part.tag in ("front", "back"):
            played = (e for e in part if e.tag in _PLAYED or _type(e) in _PLAYED)
            yield from filter(_has_speech, played)
        elif (
            part.tag in DIVISIONS
            and (in_scene or _type(part) in _NUMBERS)
            and not _holds_scene(part)
        ):
            yield from (inner for inner in _parts(part, in_scene=True) if inner.tag != "head")
        else:
            yield part


def scenes(division: Element, path: Path = ()) -> Iterator[Scene]:
    """Yield the innermost divisions with speeches, and any run of speeches between divisions."""
    counts: dict[str, int] = {}
    loose: list[Element] = []
    heading: list[Element] = []
    is_scene = _type(division) in _SCENES and division.tag in DIVISIONS
    for part in _parts(division, in_scene=is_scene):
        if part.tag == "head":
            heading += [part] if path else []
        elif part.tag not in DIVISIONS | _PLAYED:
            loose.append(part)
        elif _has_speech(part) or _holds_scene(part):
            if any(map(_has_speech, loose)):
                yield Scene(path, loose[0].attrib["@line"], loose, [])
                loose = []
            kind = part.get("type", "").strip() or (part.tag if part.tag in _PLAYED else "part")
            counts[kind] = counts.get(kind, 0) + 1
            number = part.get("n", "").strip() or str(counts[kind])
            for scene in scenes(part, (*path, (kind, number))):
                # Directions at the head of an act open its first scene.
                yield scene._replace(parts=[*loose, *scene.parts])
                loose = []
    if any(map(_has_speech, loose)) or (is_scene and not counts):
        yield Scene(
            path,
            division.attrib["@line"],
            loose,
            [] if counts else heading,
            division.get("@name", ""),
        )
