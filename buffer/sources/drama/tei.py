"""Reads a play in TEI, as DraCor publishes it. Who heard what is left to `packs/drama.dl`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations, product
from typing import Any
from xml.etree.ElementTree import Element

from ...common.ids import slug
from ...errors import BadFile
from ...world import standard
from ..files import Entry, FactsFile
from .cast import Cast
from .cues import CueReader
from .scenes import Scene, scenes
from .stage import Cue, GreekPart, Opening, Stint, greek_stays, spells, stays
from .xml_tree import keep_one_reading, parse, words

_SIDES = ("active", "passive", "mutual")
_SPELLS = {
    "death": ("alive", False), "body": ("alive", False),
    "sleep": ("conscious", False), "hiding": ("hidden", True),
}  # fmt: skip
_OURS = ("text", "presence", "sex", "number", "private", "alive", "conscious", "hidden")
Item = tuple[str, dict[str, Any]]  # with its line


def read(file: FactsFile) -> Iterator[Entry]:
    root = parse(file)
    if root.tag == "teiCorpus":
        raise BadFile(f"{file.name} is a corpus. Save each of its <TEI> plays as a file.")
    keep_one_reading(root)
    text = root.find("text")
    if text is None or text.find(".//sp") is None:
        raise BadFile(
            f"{file.name} is not a play in TEI: it has no <sp> speech inside <TEI><text>. "
            "No other XML can be imported; save the facts as CSV or JSON."
        )
    return staged(root, words(root.find("teiHeader//titleStmt/title")), file)


def staged(root: Element, title: str, file: FactsFile) -> Iterator[Entry]:
    text = root.find("text")
    assert text is not None
    play = _Play(slug(title)[:40].strip("_") or "play", Cast(root))
    ties = list(_ties(root, play.cast))
    for line, item in (*play.items(list(scenes(text))), *ties):
        yield Entry(f"{file.name}:{line}", item)


def _ties(root: Element, cast: Cast) -> Iterator[Item]:
    """Yield the relations between characters. Each is a set, since one may have two children."""
    taken = {*_OURS, *standard.other_spellings(), *(row[0] for row in standard.table("built_in"))}
    declared = set()
    for relation in root.iter("relation"):
        name = slug(relation.get("name") or relation.get("type", "")) or "related_with"
        name, line = f"related_{name}" if name in taken else name, relation.attrib["@line"]
        active, passive, mutual = (cast.related(relation, side) for side in _SIDES)
        for one, other in (*product(active, passive), *permutations(mutual, 2)):
            if name not in declared:
                declared.add(name)
                yield line, _literal(f"attr:{name}", "arity", "set_valued", timeless=True)
            yield line, _link(one, name, other, timeless=True)


class _Play:
    """Turns a play's scenes into items, in the order in which they are played."""

    def __init__(self, name: str, cast: Cast) -> None:
        self.name, self.cast = name, cast
        self.counts: Counter[str] = Counter()
        self.places: set[str] = set()
        self.left_on: list[str] = []  # at the end of the last scene
        self.chorus: list[str] = []
        self.greek: dict[int, GreekPart] = {}  # by the scene's number
        self.last_directions: dict[int, list[str]] = {}  # likewise
        self.dead: dict[str, dict[str, Any]] = {}  # and the item that says so

    def items(self, played: list[Scene]) -> list[Item]:
        reader, opening, read, staged = CueReader(self.cast), 0, [], []
        for number, scene in enumerate(played, 1):
            start = reader.opening(scene)
            cues = [cue for part in scene.parts for cue in reader.cues(part)]
            self.last_directions[number] = reader.directions_left()
            if scene.is_greek and all(cue.kind == "speech" for cue in cues) and not start.named:
                is_song = scene.path[-1][0] == "choral"
                self.greek[number] = GreekPart(cues, opening, is_song, scene.line)
            read.append((scene, number, start, cues, opening))
            opening += len(cues) + 1
        for scene, number, start, cues, opening in read:
            for line, item in self._scene(scene, number, start, cues, opening):
                if not item.get("timeless"):  # the playbill lists the scenes, as it does the cast
                    item["told_at"] = number
                staged.append((line, item))
        return [*self._roles(), *staged]

    def _roles(self) -> Iterator[Item]:
        for role in self.cast.roles.values():
            facts = [("kind", role.kind), ("name", role.names[0]), ("sex", role.sex)]
            for attribute, value in (*facts, *(("alias", name) for name in role.names[1:])):
                if value:
                    yield role.line, _literal(role.id, attribute, value, timeless=True)

    def _place(self, scene: Scene) -> str:
        numbers = [n if kind in ("act", "scene") else f"{kind} {n}" for kind, n in scene.path]
        base = place = f"place:{self.name}_{slug(' '.join(numbers)) or 'stage'}"
        count = 1
        while place in self.places:
            place = f"{base}_part_{(count := count + 1)}"
        self.places.add(place)
        return place

    def _stays(
        self, scene: Scene, number: int, start: Opening, cues: list[Cue], opening: int
    ) -> list[Stint]:
        if part := self.greek.get(number):
            if part.is_song and not self.chorus:
                self.chorus = [who for cue in cues[:1] for who in cue.who]
            before, after = self.greek.get(number - 1), self.greek.get(number + 1)
            return list(greek_stays(part, before, after, self.chorus))
        kept = [who for who in self.left_on if start.as_before and who not in start.gone]
        start = start._replace(named=list(dict.fromkeys([*kept, *start.named])))
        return list(stays(cues, opening, start, scene.line))

    def _scene(
        self, scene: Scene, number: int, start: Opening, cues: list[Cue], opening: int
    ) -> Iterator[Item]:
        place = self._place(scene)
        name = ", ".join(f"{kind.capitalize()} {n}" for kind, n in scene.path) or "The stage"
        name = scene.name or name
        for attribute, value in (("kind", "scene"), ("name", name), ("number", number)):
            yield scene.line, _literal(place, attribute, value, timeless=True)
        staying = self._stays(scene, number, start, cues, opening)
        self.left_on = [stay.who for stay in staying if stay.end > opening + len(cues)]
        for stay in staying:
            item = _link(stay.who, "in", place, valid_from=stay.start, valid_to=stay.end)
            yield stay.line, item | {"status": "stated" if stay.stated else "inferred"}
        yield from self._spells(cues, opening)
        spoken = [(t, cue) for t, cue in enumerate(cues, opening + 1) if cue.kind == "speech"]
        for _, passages in groupby(
            sorted(spoken, key=lambda each: each[1].speech), lambda each: each[1].speech
        ):
            yield from self._speech(list(passages), place, staying)
        if last := " ".join(self.last_directions[number]):
            end = opening + len(cues)
            yield scene.line, _literal(place, "last_direction", last, valid_from=end)

    def _spells(self, cues: list[Cue], opening: int) -> Iterator[Item]:
        for who in {
            who for cue in cues if cue.kind == "speech" for who in cue.who
        } & self.dead.keys():
            death = self.dead.pop(who)  # a ghost, or it was feigned
            death["valid_to"] = max(opening, death["valid_from"] + 0.5)
        for kind, spell in spells(cues, opening):
            item = _literal(spell.who, *_SPELLS[kind], valid_from=spell.start, status="inferred")
            is_final = kind in ("death", "body")
            if kind == "body":
                item["remark"] = "body"
            if not is_final:
                item["valid_to"] = spell.end
            if not is_final or self.dead.setdefault(spell.who, item) is item:
                yield spell.line, item

    def _speech(
        self, passages: list[tuple[int, Cue]], place: str, staying: Sequence[Stint]
    ) -> Iterator[Item]:
        t, first = passages[0]
        kind = "speech" if first.who else "voice"  # such as a cry from within
        self.counts[kind] += 1
        event = f"event:{self.name}_{kind}_{self.counts[kind]:04}"
        if len(passages) == 1:
            yield from _event(event, kind, first, t, place, staying)
            return
        whole = Cue("speech", first.who, first.line, text=" ".join(cue.text for _, cue in passages))
        whole = whole._replace(remark=first.remark)
        yield from _event(event, kind, whole, t, place, staying)
        for number, (t, cue) in enumerate(passages, 1):
            yield from _event(f"{event}_{number}", "passage", cue, t, place, staying)
            yield cue.line, _link(f"{event}_{number}", "part_of", event, valid_from=t)


def _event(
    event: str, kind: str, cue: Cue, t: int, place: str, staying: Sequence[Stint]
) -> Iterator[Item]:
    yield cue.line, _literal(event, "kind", kind, valid_from=t)
    yield cue.line, _link(event, "in", place, valid_from=t)
    remark = {"remark": cue.remark} if cue.remark else {}
    for who in cue.who:
        yield cue.line, _link(event, "agent", who, valid_from=t, **remark)
    if cue.text:
        layout = cue.marks and json.dumps(cue.marks, ensure_ascii=False, separators=(",", ":"))
        printed = {"speaker_label": cue.label, "stage_layout": layout}
        more = {name: value for name, value in printed.items() if value}
        yield cue.line, _literal(event, "text", cue.text, valid_from=t, **more)
    if cue.manner.is_aside:
        yield cue.line, _literal(event, "private", True, valid_from=t)
        others = [s.who for s in staying if s.start <= t < s.end and s.who not in cue.who]
        is_plain = cue.manner.is_addressed and len(others) == 1  # "to her", with one other there
        for who in cue.manner.to or (others if is_plain else ()):
            yield cue.line, _link(event, "patient", who, valid_from=t)


def _literal(entity: str, attribute: str, value: object, **more: object) -> dict[str, Any]:
    return _link(entity, attribute, value, value_type="literal", **more)


def _link(entity: str, attribute: str, value: object, **more: object) -> dict[str, Any]:
    return {"entity": entity, "attribute": attribute, "value": value, **more}
