"""Turns a scene's markup into cues: what happens on the stage, in order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from ..intake.remarks import remark_means
from . import directions
from .cast import Cast
from .directions import Delivery, Move
from .scenes import UNSPOKEN, Scene
from .stage import Cue, Opening
from .xml_tree import pieces, words

_OPENLY = Delivery(False)
_LONGEST_INITIALS = 4  # the label "Os." is Osric, and not "off screen"
_BREAKS = {"l": "verse", "lb": "line", "p": "paragraph"}
_TURNING = re.compile("(?<=[.?!])—")  # in the Folger plays, the speaker turns to someone else


class CueReader:
    """Reads a play's markup in order, remembering who spoke last for a bare "Exit"."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        self.speakers: list[Sequence[str]] = [(), ()]  # of the last two turns, the latest first
        self.speeches = 0
        self._marks: list[tuple[str, str]] = []  # that wait for the next words

    def directions_left(self) -> list[str]:
        """Take the directions that no words have followed."""
        marks, self._marks = self._marks, []
        return [text for kind, text in marks if kind in ("direction", "before")]

    def opening(self, scene: Scene) -> Opening:
        """Return who is on stage by the heading, or by a bare list of names under it."""
        lists = list(scene.heading)
        for part in scene.parts:
            if part.tag == "sp":
                break
            if part.tag == "stage" and part.get("type", "") in ("", "characters", "personae"):
                lists.append(part)
        named, gone, stays_on, is_complete = list[str](), list[str](), False, False
        for element in lists:
            plain = self.cast.plain(words(element))
            if not directions.has_verb(plain, "exit"):
                more, as_before, but = directions.company(plain)
                named, stays_on, gone = named + more, stays_on or as_before, gone + but
                is_list = element.tag == "head" or directions.is_roll_call(plain)
                is_complete |= is_list and bool(more or as_before)
        return Opening(list(dict.fromkeys(named)), stays_on, gone, is_complete)

    def cues(self, element: Element) -> Iterator[Cue]:
        if element.tag == "sp":
            yield from self._speech(element)
        elif element.tag in ("stage", "move"):
            if text := words(element):
                self._marks.append(("direction", text))
            inner = [e for e in element.iter() if e.tag in ("stage", "move")]
            marked = [cue for e in inner for cue in self._marked(e)]
            yield from marked
            for stage in inner if marked or any(e.get("who") for e in inner) else [element]:
                cues = self._worded(stage)
                yield from (c for c in cues if not marked or c.kind not in ("entrance", "exit"))

    def _speech(self, speech: Element) -> Iterator[Cue]:
        """Yield a cue for each passage. A new one starts where the audience may have changed."""
        who = self.cast.speakers(speech)
        if who != self.speakers[0]:
            self.speakers = [who, self.speakers[0]]
        self.speeches += 1
        blank = Cue("speech", who, speech.attrib["@line"], speech=self.speeches)
        label = words(speech.find("speaker"))
        if len(who) == 1:
            blank = blank._replace(label=label.partition(",")[0].strip(" .:").title())
        self._marks = [("before", text) for text in self.directions_left()]
        manner = directions.delivery(self.cast.plain(label)) or _OPENLY
        # A label may be a direction too, as "Voice of Hamlet" and "Hamlet within" are.
        readings = label, label.partition(" ")[0], label.rpartition(" ")[2]
        written = [each for each in readings if len(each) > _LONGEST_INITIALS]
        written = [each for each in written if remark_means(each) == "off_stage"][:1]
        cues: list[Cue] = []
        leaving: list[Cue] = []  # a speaker is heard to their last word

        def say(text: str) -> None:
            said = ""
            if (
                cues
                and cues[-1].kind == "speech"
                and (cues[-1].manner == manner or not text.strip())
            ):
                said = cues[-1].text
                cues[-1] = cues[-1]._replace(text=said + text)
            elif text.strip():
                remark = "; ".join(filter(None, (each.strip(" ,") for each in written)))
                cues.append(blank._replace(text=text, manner=manner, remark=remark))
            if self._marks and text.strip():
                placed = [(len(said.split()), *mark) for mark in self._marks]
                cues[-1], self._marks = cues[-1]._replace(marks=[*cues[-1].marks, *placed]), []

        for part in pieces(speech, UNSPOKEN, _BREAKS):
            if isinstance(part, str):
                if manner.is_aside and self.cast.is_folger and (turn := _TURNING.search(part)):
                    say(part[: turn.end()])
                    manner, part = _OPENLY, part[turn.end() :]
                say(part)
                continue
            if part.tag in _BREAKS:
                self._marks.append((_BREAKS[part.tag], part.get("n", "").strip()))
                continue
            if part.tag == "stage":
                say(" ")
                plain = self.cast.plain(words(part))
                is_marked = {"aside", "aparte"} & set(part.get("type", "").lower().split())
                manner = directions.delivery(plain) or (Delivery(True) if is_marked else manner)
                if not any(cue.kind == "speech" for cue in cues):
                    written.append(words(part))
            for cue in self.cues(part):
                if cue.kind in ("entrance", "showing") and set(cue.who) & set(who):
                    written.clear()  # the rest is said in view
                own = [each for each in cue.who if each in who and cue.kind == "exit"]
                if own and not cue.is_everyone:
                    leaving.append(cue._replace(who=own, members=()))
                    cue = cue._replace(who=[each for each in cue.who if each not in own])
                cues += [cue] if cue.who or cue.members or cue.is_everyone else []
        if not any(cue.speech == blank.speech for cue in cues):
            cues.insert(0, blank)
        for cue in (*cues, *leaving):
            yield cue._replace(text=" ".join(cue.text.split()))

    def _marked(self, stage: Element) -> Iterator[Cue]:
        types, line = stage.get("type", "").lower().split(), stage.attrib["@line"]
        enters = {"entrance", "enter", "entry", "dumbshow"}.intersection(types)
        if (enters or "exit" in types) and (who := self.cast.pointed_at(stage)):
            if enters:
                yield Cue("entrance", who, line)
            if "exit" in types:
                yield Cue("exit", who, line, members=self.cast.members(stage))

    def _worded(self, stage: Element) -> Iterator[Cue]:
        types, line = set(stage.get("type", "").lower().split()), stage.attrib["@line"]
        if types & {"dumbshow", "sound", "music"}:  # what is mimed has not happened
            return
        text = directions.without_possessives(words(stage))
        plain, pointed = self.cast.plain(text), self.cast.pointed_at(stage)
        found = list(directions.moves(plain))
        if "action" in types:  # whoever does anything in a screenplay's scene is there
            found.insert(0, Move("entrance", "named", directions.subjects(plain)))
        is_unread = all(move.kind == "body" for move in found)
        if is_unread and len(typed := types & {"entrance", "exit"}) == 1:
            listed = directions.company(plain)[0]
            kind: directions.Kind = "exit" if "exit" in typed else "entrance"
            found[:0] = [Move(kind, "named", listed)] if listed else []
        if pointed and not found:  # the markup says who, so a verb is enough
            kinds: tuple[directions.Kind, ...] = ("death", "sleep", "hiding", "showing")
            found = [Move(kind, "speaker") for kind in kinds if directions.has_verb(plain, kind)]
        for kind, whom, named in found:
            if whom == "all":
                yield Cue(kind, (), line, stated=False, is_everyone=True, members=named)
                continue
            speakers = {"speaker": self.speakers[:1], "both": self.speakers}.get(whom, [])
            implied = (
                pointed if pointed and speakers else [who for turn in speakers for who in turn]
            )
            if who := list(dict.fromkeys([*implied, *named])):
                yield Cue(kind, who, line, stated=False)
