"""Turns a scene's cues into stays on the stage, and spells of death, sleep and hiding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .directions import Delivery, Kind


class Cue(NamedTuple):
    """One tick of a play's clock. It is `stated` if the markup says whom it concerns."""

    kind: Kind | Literal["speech"]
    who: Sequence[str]
    line: str
    stated: bool = True
    members: Sequence[str] = ()  # of the groups that leave; or, if everyone does, those who stay
    is_everyone: bool = False
    speech: int = 0  # the same for each passage of one speech
    text: str = ""
    manner: Delivery = Delivery(False)
    is_offstage: bool = False


class Opening(NamedTuple):
    """Who is there as a scene begins: the `named`, and perhaps the last scene's but the `gone`."""

    named: Sequence[str]
    as_before: bool
    gone: Sequence[str]
    is_complete: bool


class Stay(NamedTuple):
    who: str
    start: int
    end: int
    stated: bool
    line: str


Part = list[tuple[int, Cue]]


def _parts(cues: Sequence[Cue], opening: int, present: Sequence[str]) -> dict[str, Part]:
    people = [
        *present,
        *(who for cue in cues if not cue.is_everyone for who in (*cue.who, *cue.members)),
    ]
    parts: dict[str, Part] = {who: [] for who in people}
    for t, cue in enumerate(cues, opening + 1):
        concerned = parts.keys() - set(cue.members) if cue.is_everyone else {*cue.who, *cue.members}
        for who in concerned:
            parts[who].append((t, cue))
    return parts


def stays(cues: Sequence[Cue], opening: int, start: Opening, line: str) -> Iterator[Stay]:
    """The scene opens at `opening`, its cues take a tick each, and then everyone leaves."""
    # Where nothing says who is there, a scene is the company of those who speak in it.
    present = start.named
    is_told = start.is_complete or any(cue.kind == "entrance" and cue.stated for cue in cues)
    closing = opening + len(cues) + 1
    for who, part in _parts(cues, opening, present).items():
        part = [(t, cue) for t, cue in part if cue.kind in ("entrance", "exit", "speech")]
        is_late = bool(part) and part[0][1].kind == "entrance"
        first = Stay(who, opening, closing, False, line) if who in present and not is_late else None
        yield from _stays_of(who, part, first, None if is_told else opening, closing)


def _stays_of(
    who: str, part: Part, stay: Stay | None, opening: int | None, closing: int
) -> Iterator[Stay]:
    """A stay's `end` is where it stops if no exit follows."""
    entered, has_left = stay is not None, False
    for t, cue in part:
        if cue.kind == "entrance" and not entered:
            if stay:  # a voice from within, before its entrance
                yield stay._replace(end=min(stay.end, t))
            stay, entered = Stay(who, t, closing, cue.stated, cue.line), True
        elif cue.kind == "speech" and not entered and cue.is_offstage:
            if stay is None or stay.end <= t:
                yield from [stay] if stay else []
                yield Stay(who, t, t + 1, False, cue.line)
                stay, opening = None, None
        elif cue.kind == "speech" and not entered:
            start = t if has_left or opening is None else opening
            stay = stay or Stay(who, start, closing, False, cue.line)
            if has_left:
                stay = stay._replace(end=t + 1)
        elif cue.kind == "exit" and who not in cue.who:
            if stay and (cue.is_everyone or not entered):  # a group takes its members
                yield stay._replace(end=min(stay.end, t))
                stay, entered, has_left = None, False, True
            opening = None if cue.is_everyone else opening
        elif cue.kind == "exit":
            if stay is None and not has_left and opening is not None:
                stay = Stay(who, opening, t, False, cue.line)
            if stay:
                yield stay._replace(end=t)
            stay, entered, has_left = None, False, True
    if stay:
        yield stay


def greek_stays(
    cues: Sequence[Cue], opening: int, chorus: Sequence[str], line: str
) -> Iterator[Stay]:
    """An episode has no directions. The chorus stays, and an actor is sure to be there only from
    their first speech until the answer to their last."""
    closing = opening + len(cues) + 1
    for who, part in _parts(cues, opening, chorus).items():
        if who in chorus:
            yield Stay(who, opening, closing, False, line)
        elif part:
            yield Stay(who, part[0][0], min(part[-1][0] + 2, closing), False, part[0][1].line)


def spells(cues: Sequence[Cue], opening: int) -> Iterator[tuple[Kind, Stay]]:
    """Each death, sleep and hiding. One who dies is alive until their last word in the scene."""
    closing = opening + len(cues) + 1
    for who, part in _parts(cues, opening, ()).items():
        free_from = 0
        for place, (t, cue) in enumerate(part):
            later = part[place + 1 :]
            if cue.kind == "death":
                start = max([t, *(time + 1 for time, each in later if each.kind == "speech")])
                yield "death", Stay(who, start, closing, False, cue.line)
                break
            if cue.kind in ("sleep", "hiding") and t >= free_from:
                free_from = next((time for time, each in later if _ends(cue.kind, each)), closing)
                yield cue.kind, Stay(who, t, free_from, False, cue.line)


def _ends(spell: Kind, cue: Cue) -> bool:
    if cue.kind == "speech":
        return spell == "sleep" or not cue.manner.is_aside
    return cue.kind in ("exit", "death", "waking" if spell == "sleep" else "showing")
