"""Reads a play in TEI, as DraCor publishes it. Who heard what is left to `packs/drama.dl`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ...common.ids import slug
from ...errors import BadFile
from ...intake.files import Entry, FactsFile
from .cast import Cast
from .stage import Cue, stays
from .xml_tree import parse, pieces, words

_DIVISIONS = {"div", *(f"div{level}" for level in range(1, 8))}
_UNSPOKEN = {"stage", "move", "speaker", "note", "head", "fw", "sp"}
_TIES = {"parent_of", "lover_of", "related_with", "associated_with"}
_TIES |= {"siblings", "spouses", "friends"}
_SIDES = ("active", "passive", "mutual")
_ENTERS = re.compile(
    r"\b(enters?|(tritt|treten)\b.*\b(auf|ein|herein)|entre(nt)?|entran?|вход[ия]т)\b", re.I
)
_LEAVES = re.compile(
    r"\b(exits?|exeunt|ab(?=\W*$)|sort(ent)?(?=\W*$)|vase|vanse|esce|escono|уход[ия]т)\b", re.I
)
_SPEAKER_LEAVES = re.compile(
    r"\W*((s?he|er|sie|il|elle) )?(exits?|(geht )?ab|sort|vase|esce|уходит)\W*", re.I
)
_ALL_BUT = re.compile(r"\b(but|except|mane[n]?t|außer|bis auf|sauf|кроме)\b", re.I)


class _Scene(NamedTuple):
    path: tuple[tuple[str, str], ...]  # such as (("act", "1"), ("scene", "2"))
    line: str
    parts: list[Element]


def read(file: FactsFile) -> Iterator[Entry]:
    root = parse(file)
    if root.tag == "teiCorpus":
        raise BadFile(f"{file.name} is a corpus. Save each of its <TEI> plays as a file.")
    text = root.find("text")
    if text is None or text.find(".//sp") is None:
        raise BadFile(
            f"{file.name} is not a play in TEI: it has no <sp> speech inside <TEI><text>. "
            "No other XML can be imported; save the facts as CSV or JSON."
        )
    title = words(root.find("teiHeader//titleStmt/title"))
    play = _Play(slug(title)[:40].strip("_") or "play", Cast(root))
    ties = list(_ties(root, play.cast))
    for line, item in (*play.items(list(_scenes(text, ()))), *ties):
        yield Entry(f"{file.name}:{line}", item)


def _ties(root: Element, cast: Cast) -> Iterator[tuple[str, dict[str, Any]]]:
    """DraCor's relations between characters. Each is a set, since one may have two children."""
    declared = set()
    for relation in root.iter("relation"):
        name, line = relation.get("name", ""), relation.attrib["@line"]
        if name not in _TIES:
            continue
        if name not in declared:
            declared.add(name)
            yield line, _literal(f"attr:{name}", "arity", "set_valued", timeless=True)
        active, passive, mutual = (cast.pointed_at(relation, side) for side in _SIDES)
        for one, other in (*product(active, passive), *permutations(mutual, 2)):
            yield line, _link(one, name, other, timeless=True)


def _has_speech(element: Element) -> bool:
    return next(element.iter("sp"), None) is not None


def _is_scene(element: Element) -> bool:
    return element.get("type") == "scene" or _has_speech(element)


def _scenes(division: Element, path: tuple[tuple[str, str], ...]) -> Iterator[_Scene]:
    """The innermost divisions with speeches, and any run of speeches between divisions."""
    counts: dict[str, int] = {}
    loose: list[Element] = []
    for part in pieces(division, {*_DIVISIONS, *_UNSPOKEN}):
        if isinstance(part, str) or part.tag in ("note", "head"):
            continue
        if part.tag not in _DIVISIONS:
            loose.append(part)
        elif any(map(_is_scene, part.iter())):
            if any(map(_has_speech, loose)):
                yield _Scene(path, loose[0].attrib["@line"], loose)
                loose = []
            kind = part.get("type", "").strip() or "part"
            counts[kind] = counts.get(kind, 0) + 1
            number = part.get("n", "").strip() or str(counts[kind])
            for scene in _scenes(part, (*path, (kind, number))):
                # Directions at the head of an act open its first scene.
                yield scene._replace(parts=[*loose, *scene.parts])
                loose = []
    if any(map(_has_speech, loose)) or (not counts and division.get("type") == "scene"):
        yield _Scene(path, division.attrib["@line"], loose)


class _Play:
    def __init__(self, name: str, cast: Cast) -> None:
        self.name, self.cast = name, cast
        self.counts: Counter[str] = Counter()
        self.places: set[str] = set()
        self.last_speakers: list[str] = []

    def items(self, scenes: list[_Scene]) -> Iterator[tuple[str, dict[str, Any]]]:
        staged = [[cue for part in scene.parts for cue in self._cues(part)] for scene in scenes]
        for role in self.cast.roles.values():
            facts = [("kind", role.kind), ("name", role.names[0]), ("sex", role.sex)]
            for attribute, value in (*facts, *(("alias", name) for name in role.names[1:])):
                if value:
                    yield role.line, _literal(role.id, attribute, value, timeless=True)
        opening = 0
        for number, (scene, cues) in enumerate(zip(scenes, staged, strict=True), 1):
            for line, item in self._scene(scene, number, cues, opening):
                yield line, item | {"told_at": number}
            opening += len(cues) + 1

    def _place(self, scene: _Scene) -> str:
        numbers = [n if kind in ("act", "scene") else f"{kind} {n}" for kind, n in scene.path]
        base = place = f"place:{self.name}_{slug(' '.join(numbers)) or 'stage'}"
        count = 1
        while place in self.places:
            place = f"{base}_part_{(count := count + 1)}"
        self.places.add(place)
        return place

    def _scene(
        self, scene: _Scene, number: int, cues: list[Cue], opening: int
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        place = self._place(scene)
        name = ", ".join(f"{kind.capitalize()} {n}" for kind, n in scene.path) or "The stage"
        for attribute, value in (("kind", "scene"), ("name", name), ("number", number)):
            yield scene.line, _literal(place, attribute, value, timeless=True)
        for stay in stays(cues, opening):
            item = _link(stay.who, "in", place, valid_from=stay.start, valid_to=stay.end)
            yield stay.line, item | {"status": "stated" if stay.stated else "inferred"}
        for t, cue in enumerate(cues, opening + 1):
            if cue.kind == "speech":
                kind = "speech" if cue.who else "voice"  # such as a cry from within
                self.counts[kind] += 1
                event = f"event:{self.name}_{kind}_{self.counts[kind]:04}"
                yield cue.line, _literal(event, "kind", kind, valid_from=t)
                yield cue.line, _link(event, "in", place, valid_from=t)
                for who in cue.who:
                    yield cue.line, _link(event, "agent", who, valid_from=t)
                if cue.text:
                    yield cue.line, _literal(event, "text", cue.text, valid_from=t)

    def _cues(self, element: Element) -> Iterator[Cue]:
        if element.tag == "sp":
            yield from self._speech(element)
        elif element.tag in ("stage", "move"):
            inner = [e for e in element.iter() if e.tag in ("stage", "move")]
            moves = [cue for e in inner for cue in self._marked_move(e)]
            yield from moves or self._worded_moves(element)

    def _speech(self, speech: Element) -> Iterator[Cue]:
        """A speech happens at its first word: a direction after that follows the whole of it."""
        who = self.last_speakers = self.cast.speakers(speech)
        spoken: list[str] = []
        before: list[Cue] = []
        after: list[Cue] = []
        begun = False
        for part in pieces(speech, _UNSPOKEN):
            if isinstance(part, str):
                spoken.append(part)
                begun = begun or bool(part.strip())
            else:
                spoken.append(" " if part.tag == "stage" else "")
                (after if begun else before).extend(self._cues(part))
        said = Cue("speech", who, speech.attrib["@line"], text=" ".join("".join(spoken).split()))
        yield from (*before, said, *after) if begun else (said, *before)

    def _marked_move(self, stage: Element) -> Iterator[Cue]:
        types, line = stage.get("type", "").lower().split(), stage.attrib["@line"]
        enters = {"entrance", "enter", "entry", "dumbshow"}.intersection(types)
        if (enters or "exit" in types) and (who := self.cast.pointed_at(stage)):
            if enters:
                yield Cue("entrance", who, line)
            if "exit" in types:
                yield Cue("exit", who, line, members=self.cast.members(stage))

    def _worded_moves(self, stage: Element) -> Iterator[Cue]:
        """What a direction without `type` or `who` plainly says, a sentence at a time."""
        types, line = stage.get("type", "").lower().split(), stage.attrib["@line"]
        typed = {"entrance", "exit"}.intersection(types)
        if types and not typed and "mixed" not in types:
            return
        text = words(stage)
        for sentence in [text] if len(typed) == 1 else re.split(r"(?<=\w{4})[.;]", text):
            enters = "entrance" in typed if len(typed) == 1 else bool(_ENTERS.search(sentence))
            leaves = "exit" in typed if len(typed) == 1 else bool(_LEAVES.search(sentence))
            if enters == leaves or _ALL_BUT.search(sentence):
                continue
            who = self.cast.pointed_at(stage) or self.cast.named_in(sentence)
            if leaves and not who and _SPEAKER_LEAVES.fullmatch(sentence):
                who = self.last_speakers
            if who:
                yield Cue("entrance" if enters else "exit", who, line, stated=False)


def _literal(entity: str, attribute: str, value: object, **more: object) -> dict[str, Any]:
    return _link(entity, attribute, value, value_type="literal", **more)


def _link(entity: str, attribute: str, value: object, **more: object) -> dict[str, Any]:
    return {"entity": entity, "attribute": attribute, "value": value, **more}
