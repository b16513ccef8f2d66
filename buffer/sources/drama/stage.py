"""Works out from a scene's cues when each person is on stage, and dead, asleep or hiding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..intake.remarks import remark_means, speaks_from_outside
from .directions import Delivery, Kind


class Cue(NamedTuple):
    """A passage of speech, an entrance, a death or the like. Each takes one tick of story time.

    It is `stated` if the markup, and not only the wording, says whom it concerns.
    """

    kind: Kind | Literal["speech"]
    who: Sequence[str]
    line: str
    stated: bool = True
    members: Sequence[str] = ()  # of the groups that leave; or, if everyone does, those who stay
    is_everyone: bool = False
    speech: int = 0  # the same for each passage of one speech
    text: str = ""
    manner: Delivery = Delivery(False)
    remark: str = ""  # the direction before a speech, as written
    label: str = ""  # the name above a speech that has one speaker
    marks: Sequence[tuple[int, str, str]] = ()  # lines and directions, by the words before them

    @property
    def is_in_view(self) -> bool:
        """Return whether the remark leaves the speaker openly on stage."""
        return remark_means(self.remark) == "on_stage"


class Opening(NamedTuple):
    """Who is on stage as a scene begins.

    They are the `named` and, if `as_before`, the last scene's people except the `gone`.
    """

    named: Sequence[str]
    as_before: bool
    gone: Sequence[str]
    is_complete: bool


class Stint(NamedTuple):
    """The ticks for which someone is on stage, asleep or the like, and the line that says so."""

    who: str
    start: int
    end: int
    stated: bool
    line: str


Part = list[tuple[int, Cue]]


def _parts(cues: Sequence[Cue], opening: int, present: Sequence[str]) -> dict[str, Part]:
    """Return the cues that concern each person, with their times."""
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


def stays(cues: Sequence[Cue], opening: int, start: Opening, line: str) -> Iterator[Stint]:
    """Yield everyone's times on stage, in a scene that starts at the tick `opening`."""
    # If nothing says who is there, all who speak are taken to be there from the start.
    present = start.named
    is_told = start.is_complete or any(cue.kind == "entrance" and cue.stated for cue in cues)
    closing = opening + len(cues) + 1
    for who, part in _parts(cues, opening, present).items():
        part = [(t, cue) for t, cue in part if cue.kind in ("entrance", "exit", "speech")]
        is_late = bool(part) and part[0][1].kind == "entrance"
        first = (
            Stint(who, opening, closing, False, line) if who in present and not is_late else None
        )
        yield from _stays_of(who, part, first, None if is_told else opening, closing)


def _stays_of(
    who: str, part: Part, stay: Stint | None, opening: int | None, closing: int
) -> Iterator[Stint]:
    """Yield one person's times on stage. The `end` of the open `stay` holds if no exit follows."""
    entered, has_left = stay is not None, False
    for t, cue in part:
        if cue.kind == "entrance" and not entered:
            if stay:  # they spoke before their entrance
                yield stay._replace(end=min(stay.end, t))
            stay, entered = Stint(who, t, closing, cue.stated, cue.line), True
        elif cue.kind == "speech" and remark_means(cue.remark) not in ("on_stage", "hidden"):
            opening = None  # a voice from elsewhere brings nobody on
            if stay and speaks_from_outside(cue.remark):  # though no direction took them off
                yield stay._replace(end=min(stay.end, t))
                stay, entered = None, False
        elif cue.kind == "speech" and not entered:
            start = t if has_left or opening is None else opening
            stay = stay or Stint(who, start, closing, False, cue.line)
            if has_left:
                stay = stay._replace(end=t + 1)
        elif cue.kind == "exit" and who not in cue.who:
            if stay and (cue.is_everyone or not entered):  # a group takes its members
                yield stay._replace(end=min(stay.end, t))
                stay, entered, has_left = None, False, True
            opening = None if cue.is_everyone else opening
        elif cue.kind == "exit":
            if stay is None and not has_left and opening is not None:
                stay = Stint(who, opening, t, False, cue.line)
            if stay:
                yield stay._replace(end=t)
            stay, entered, has_left = None, False, True
    if stay:
        yield stay


class GreekPart(NamedTuple):
    """An episode or a choral song with no directions, and the tick at which it starts."""

    cues: Sequence[Cue]
    opening: int
    is_song: bool
    line: str


def greek_stays(
    part: GreekPart, before: GreekPart | None, after: GreekPart | None, chorus: Sequence[str]
) -> Iterator[Stint]:
    """Yield everyone's times on stage in one part of a Greek play.

    The chorus stays. An actor is there from their first speech until the answer to their last.
    In a song they also hear what they answer, and stay if the exchange runs into the next part.
    """
    closing = part.opening + len(part.cues) + 1
    stayed, staying = _carried_over(before, part, chorus), _carried_over(part, after, chorus)
    for who, own in _parts(part.cues, part.opening, [*chorus, *staying]).items():
        spoken = [t for t, cue in own if cue.is_in_view]
        if who in chorus:
            yield Stint(who, part.opening, closing, False, part.line)
        elif spoken:
            start = part.opening if who in stayed else spoken[0] - part.is_song
            end = closing if who in staying else min(spoken[-1] + 2, closing)
            yield Stint(who, start, end, False, own[0][1].line)
        elif who in staying:
            yield Stint(who, closing - 1, closing, False, part.line)


def _carried_over(
    first: GreekPart | None, second: GreekPart | None, chorus: Sequence[str]
) -> list[str]:
    """Return the actors who stay from one part into the next, if either is a song."""
    if not (first and second and (first.is_song or second.is_song)):
        return []
    last, following = (
        [cue.who for cue in part.cues if set(cue.who) - set(chorus) and cue.is_in_view]
        for part in (first, second)
    )
    if first.is_song and second.is_song and following and following[0] == second.cues[0].who:
        return list(following[0])  # they answer the end of the first
    return [who for who in following[0] if who in last[-1]] if last and following else []


def spells(cues: Sequence[Cue], opening: int) -> Iterator[tuple[Kind, Stint]]:
    """Yield each death, body, sleep and hiding in a scene."""
    closing = opening + len(cues) + 1
    for who, part in _parts(cues, opening, ()).items():
        free_from = 0
        for place, (t, cue) in enumerate(part):
            later = part[place + 1 :]
            if cue.kind in ("death", "body"):
                # A body is dead as it is brought on, and not a tick later.
                before, last = part[place - 1]
                is_brought = place and cue.kind == "body" and last.kind == "entrance"
                start = before if is_brought and last.line == cue.line else t
                yield cue.kind, Stint(who, _after_last_word(start, later), closing, False, cue.line)
                break
            if cue.kind in ("sleep", "hiding") and t >= free_from:
                free_from = next(_ends(cue.kind, later), closing)
                yield cue.kind, Stint(who, t, free_from, False, cue.line)


def _after_last_word(t: int, later: Part) -> int:
    """Return when someone who is struck at `t` is dead: not before they have finished speaking."""
    return max([t, *(time + 1 for time, cue in later if cue.kind == "speech")])


def _ends(spell: Kind, later: Part) -> Iterator[int]:
    """Yield the times of the cues that would end a sleep or a hiding."""
    undoing = "waking" if spell == "sleep" else "showing"
    for t, cue in later:
        if cue.kind == "speech":
            if spell == "sleep" or (cue.is_in_view and not cue.manner.is_aside):
                yield t
        elif cue.kind in ("exit", undoing):
            yield t
        elif cue.kind == "death" and all(each.kind != undoing for _, each in later):
            yield _after_last_word(t, later)
