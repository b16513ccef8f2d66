"""Turns a scene's entrances, exits and speeches into stays on the stage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple


class Cue(NamedTuple):
    """One tick of a play's clock. It is `stated` if the markup says whom it concerns."""

    kind: Literal["entrance", "exit", "speech"]
    who: Sequence[str]
    line: str
    stated: bool = True
    text: str = ""
    members: Sequence[str] = ()  # of the groups that leave


class Stay(NamedTuple):
    who: str
    start: int
    end: int
    stated: bool
    line: str


def stays(cues: Sequence[Cue], opening: int) -> Iterator[Stay]:
    """The scene opens at `opening`, its cues take a tick each, and then everyone leaves."""
    parts: dict[str, list[tuple[int, Cue]]] = {}
    for t, cue in enumerate(cues, opening + 1):
        for who in dict.fromkeys((*cue.who, *cue.members)):
            parts.setdefault(who, []).append((t, cue))
    # Where the markup brings nobody on, a scene is the company of those who speak in it.
    marked = any(cue.kind == "entrance" and cue.stated for cue in cues)
    for who, part in parts.items():
        yield from _stays_of(who, part, None if marked else opening, opening + len(cues) + 1)


def _stays_of(
    who: str, part: list[tuple[int, Cue]], opening: int | None, closing: int
) -> Iterator[Stay]:
    stay: Stay | None = None  # its `end` is where it stops if no exit follows
    entered = has_left = False
    for t, cue in part:
        if cue.kind == "entrance" and not entered:
            if stay:  # a voice from within, before its entrance
                yield stay._replace(end=min(stay.end, t))
            stay, entered = Stay(who, t, closing, cue.stated, cue.line), True
        elif cue.kind == "speech" and not entered:
            start = t if has_left or opening is None else opening
            stay = stay or Stay(who, start, closing, False, cue.line)
            if has_left:
                stay = stay._replace(end=t + 1)
        elif cue.kind == "exit" and who not in cue.who:
            if stay and not entered:  # one who came with their group leaves with it
                yield stay._replace(end=min(stay.end, t))
                stay, has_left = None, True
        elif cue.kind == "exit":
            if stay is None and not has_left and opening is not None:
                stay = Stay(who, opening, t, False, cue.line)
            if stay:
                yield stay._replace(end=t)
            stay, entered, has_left = None, False, True
    if stay:
        yield stay
