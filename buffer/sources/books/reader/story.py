"""Turns what the reader's rules derive into facts for a world."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ....common.chronology.chapters import Label
from ....common.ids import is_id, slug
from ....common.progress import Progress, no_progress
from ....common.times import ALWAYS, Time
from ....common.values import to_engine
from ....log import texts
from ....log.parses import Graph
from ....text import clipped
from ....world.reasoner import View
from .deriving import COLUMNS, GRAPHS, MENTIONS, UNCORRECTED, Corrected, Derivation, Known
from .grounding import Passage
from .keeping import in_sentences
from .name_tokens import name_key
from .parsing import Parse
from .quotations import closed
from .things import Things

LONGEST_QUOTE = 200
SEXES = ("male", "female")
_KINDS = ("thing", "place", "person")  # a key that has two kinds takes the later
EVENT = "event:"  # with a token, stands for an event's id until its moment has a time
SPEECH = EVENT  # a speech goes by its moment


class Reading(NamedTuple):
    """A fact, and the words that it is read from. Those of one `moment` share a story time."""

    moment: int | None
    item: dict[str, Any]
    quote: str
    line: int
    chapter: Label
    file: str
    because: str = ""
    is_guess: bool = False
    corrected: str = ""  # the line of corrections.txt that gives it


def known_to(view: View, origins: Sequence[str] = ()) -> Known:
    """The people and things that a world holds, whose names and sexes the reader takes as given."""
    known: Known = defaultdict(list)
    for kind, entity, value in view.call("cast_entry", to_engine(list(origins))):
        if kind in ("name", "thing"):
            known[f"known_{kind}"].append((name_key(str(value).replace("_", " ")), entity))
        else:
            known[f"known_{kind}"].append((entity,) if kind == "narrator" else (entity, value))
    return known


class Story(Derivation):
    """What the rules derive, under the ids that a world gives to people and things."""

    def __init__(
        self,
        parse: Parse,
        known: Known,
        own_rules: str = "",
        progress: Progress = no_progress,
        corrected: Corrected = UNCORRECTED,
    ) -> None:
        super().__init__(parse, known, own_rules, progress, corrected)
        self.chosen = {name for _, name in corrected.of_names.get("known_same", ())}
        self.paragraphs, self._starts = parse.paragraphs, sorted(self.index.sentences)
        named = (*known.get("known_thing", ()), *known.get("known_name", ()))
        self.known_ids = {id for _, id in named}
        self.sexed = {who for who, _ in known.get("known_sex", ())}
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self.first_named: dict[str, int] = {}
        self.first_use = {name: token for token, name in reversed(self.index.tables["name"])}
        for name, who in sorted(self.rows["bearer"]):
            self.spellings[who] += self.index.spellings.get(name, Counter())
        for token, who in sorted(self.rows["names"] | self.rows["unnamed"], reverse=True):
            self.first_named[who] = token
        ranked = sorted(self.rows["entity_kind"], key=lambda row: _KINDS.index(row[1]))
        self.kinds: dict[Any, str] = dict(ranked)
        self.things = Things(self.rows["thing_wording"], self.kinds, self.known_ids)

    def person(self, who: str) -> str:
        owner, _, kin = who.partition("'s ")
        if kin:  # a relative goes by the name that their owner has from the start
            return f"{self.person(self._early_name(owner) or owner)}s_{slug(kin)}"
        return who if is_id(who) else f"person:{slug(who)}"

    def _reading(self, moment: int | None, passage: Passage, *fact: Any, **more: Any) -> Reading:
        item = dict(zip(("entity", "attribute", "value"), fact, strict=True))
        paragraph = self.paragraphs[passage.paragraph]
        quote = clipped(passage.text, LONGEST_QUOTE)
        return Reading(
            moment, item | more, quote, paragraph.line, paragraph.chapter, paragraph.file
        )

    def _at(self, token: int) -> Passage:
        return self.index.sentences[self._starts[max(0, bisect_right(self._starts, token) - 1)]]

    def _told(self, token: int) -> Time:
        return self.paragraphs[self._at(token).paragraph].chapter.place

    def _early_name(self, who: str) -> str | None:
        """Return the fullest name in someone's first chapter, if their own is told only later."""
        if is_id(who) or who not in self.first_use:
            return None
        start = self._told(self.first_named[who])
        uses = {name: self.first_use.get(name) for name in map(name_key, self.spellings[who])}
        early = [name for name, at in uses.items() if at is not None and self._told(at) == start]
        if not early or who in early:
            return None
        fullest = max(early, key=lambda key: (key.count(" "), len(key), key))
        return None if self.person(fullest) in {*self.known_ids, self.person(who)} else fullest

    def _first_sexed(self) -> dict[tuple[str, str], int]:
        """Return the first token that shows each person to be of each sex."""
        named = set(self.rows["named_sex"])
        shown = {(t, sex) for t, name in self.index.tables["name"] for sex in SEXES
                 if (name, sex) in named} | set(self.rows["echo"])  # fmt: skip
        mentions = sorted(self.rows["names"], reverse=True)
        return {(who, sex): t for t, who in mentions for sex in SEXES if (t, sex) in shown}

    def _cast(self) -> Iterator[Reading]:
        sexes: dict[str, str] = dict(self.rows["sex"])
        narrators, first_sexed = {who for (who,) in self.rows["narrator"]}, self._first_sexed()
        for who, token in sorted(self.first_named.items(), key=lambda pair: pair[1]):
            entity, at = self.person(who), self._at(token)
            if who in sexes and who not in self.sexed:
                shown = self._at(first_sexed.get((who, sexes[who]), token))
                yield self._reading(None, shown, entity, "sex", sexes[who], timeless=True)
            if entity in self.known_ids or is_id(who):
                continue
            yield self._reading(None, at, entity, "kind", "person", timeless=True)
            yield from self._names(who, token)
            if who in narrators:
                yield self._reading(None, at, entity, "narrator", True, timeless=True)
        for id, (token, voice) in self._voices.items():
            yield self._reading(None, self._at(token), voice, "same_as", id, timeless=True)

    def _called(self, who: str) -> str:
        """Return words for someone who may have no name: "the vicar", "Ada's mother"."""
        owner, _, kin = who.partition("'s ")
        if kin:
            return f"{self._called(self._early_name(owner) or owner)}'s {kin}"
        spelt = self.index.spellings.get(who) or self.spellings.get(who)
        return spelt.most_common(1)[0][0] if spelt else f"the {who.rpartition(':')[2]}"

    def _names(self, who: str, token: int) -> Iterator[Reading]:
        """Each name is told where it is first used."""
        entity, early = self.person(who), self._early_name(who)
        spelt = [text for text, _ in self.spellings[who].most_common()]
        spelt = sorted(
            spelt, key=lambda text: (name_key(text) not in self.chosen, name_key(text) != who)
        ) or [self._called(who)]
        seen = {name_key(text): text for text in reversed(spelt)}
        kept = (text for text in spelt if seen[name_key(text)] == text)
        for text in sorted(kept, key=lambda text: name_key(text) != early):
            first = self._at(self.first_use.get(name_key(text), token))
            label = "name" if text == spelt[0] or name_key(text) == early else "alias"
            yield self._reading(
                None, first, entity, label, text, value_type="literal", timeless=True
            )
        if early:
            merge = (self.person(early), "same_as", entity)
            yield self._reading(None, self._at(self.first_use[who]), *merge, timeless=True)

    @cached_property
    def _early_ids(self) -> dict[str, tuple[Time, str]]:
        """An id spells a name, so until that name is told its bearer goes by an earlier one."""
        return {
            self.person(who): (self._told(self.first_use[who]), self.person(name))
            for who in self.first_named
            if self.person(who) not in self.known_ids and (name := self._early_name(who))
        }

    @cached_property
    def _voices(self) -> dict[str, tuple[int, str]]:
        """Someone who is given a speech in a chapter before they are named has an id till then."""
        found: dict[str, tuple[int, str]] = {}
        for speech, _, who in sorted(self.rows["corrected_speaker"]):
            named, id = self.first_named.get(who, speech), self.person(who)
            if self._told(speech) < self._told(named) and id not in self.known_ids:
                number = f"_{len(found) + 1}" if found else ""
                found.setdefault(id, (named, f"person:unnamed_speaker{number}"))
        return found

    def _told_as(self, id: Any, place: Time) -> Any:
        if id in self._voices and place < self._told(self._voices[id][0]):
            return self._voices[id][1]
        until, early = self._early_ids.get(id, (ALWAYS, ""))
        return early if place < until else id

    def _id_at(self, token: int, key: Any) -> Any:
        return self._told_as(self._id(key), self._told(token))

    def _mentions(self) -> Iterator[tuple[int, texts.Span]]:
        for token, entity, start, end in sorted(self.rows[MENTIONS], key=_order):
            id, is_guess = self._id_at(token, entity), (token,) in self.rows["guessed"]
            if start < end:
                yield self._at(token).paragraph, texts.Span(id, start, end, is_guess)

    def parses(self) -> Iterator[tuple[int, int, Graph]]:
        """Yield each sentence's graph, after its paragraph's number and its index into that."""
        for token, offset, packed in sorted(self.rows[GRAPHS]):
            graph = Graph._make(packed)
            ids = [self._id_at(token, key) for key in graph.entities]
            yield self._at(token).paragraph, offset, graph._replace(entities=ids)

    def text(self) -> list[texts.Paragraph]:
        return list(in_sentences(self.paragraphs, self._mentions(), self.parses()))

    def _under_early_ids(self, readings: list[Reading]) -> Iterator[Reading]:
        for reading in readings:
            item = dict(reading.item)
            is_text = item.get("value_type") == "literal"
            for field in ("entity", "source", *["value"] * (not is_text)):
                if isinstance(item.get(field), str):
                    item[field] = self._told_as(item[field], reading.chapter.place)
            yield reading._replace(item=item)

    def _grouped(self, predicate: str) -> dict[int, list[Any]]:
        found = defaultdict(list)
        for key, value in sorted(self.rows[predicate]):
            found[key].append(value)
        return found

    def speeches(self) -> Iterator[tuple[int, Passage, str | None]]:
        """Each with its speaker's id, if the rules can tell."""
        parts, speakers = defaultdict(list), self._grouped("speaker")
        marks = dict(self.rows["closed_by"])
        for quotation, speech in sorted(self.rows["part_of"]):
            passage = self.index.quotations[quotation]
            parts[speech].append(passage._replace(text=closed(passage.text, marks.get(quotation))))
        for speech, passages in parts.items():
            text = " ".join(passage.text for passage in passages)
            who = self.person(speakers[speech][0]) if len(speakers[speech]) == 1 else None
            yield speech, Passage(passages[0].paragraph, text), who

    def _speeches(self) -> Iterator[Reading]:
        hearers, reasons = self._grouped("addressee"), self._grouped("because")
        citations = self.corrected.citations
        cited = {speech: citations[q] for speech, q, _ in sorted(self.rows["corrected_speaker"])}
        for speech, passage, who in self.speeches():
            yield self._reading(speech, passage, SPEECH, "kind", "speech")
            yield self._reading(speech, passage, SPEECH, "text", passage.text, value_type="literal")
            if who:
                agent = self._reading(speech, passage, SPEECH, "agent", who)
                because = ", and ".join(reasons[speech])
                yield agent._replace(
                    because=because,
                    corrected=cited.get(speech, ""),
                    is_guess=(speech,) in self.rows["guessed_speaker"],
                )
            for hearer in hearers[speech]:
                yield self._reading(speech, passage, SPEECH, "patient", self.person(hearer))

    def _id(self, key: Any) -> Any:
        kind = self.kinds.get(key, "person")
        if kind == "person" or is_id(key):
            return self.person(str(key))
        return self.things.ids.get(key) or f"{'place' if kind == 'place' else 'obj'}:{slug(key)}"

    def _facts(self) -> Iterator[Reading]:
        guesses, in_words = set(self.rows["rests_on_guess"]), set(self.rows["in_words"])
        columns: dict[int, int] = dict(self.rows[COLUMNS])
        fields: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
        for *fact, field, value in self.rows["reads_field"]:
            fields[tuple(fact)][field] = value
        for token, entity, attribute, value, mode, who in sorted(self.rows["written"], key=_order):
            more = fields[token, entity, attribute] | {"mode": mode}
            more |= {"source": self.person(who)} if who else {}
            is_guess = (token, entity, attribute, value) in guesses
            if value == "unresolved":
                value, more["value_type"] = {}, "unresolved"
            elif (attribute,) in in_words or "value_type" in more:
                more |= {"value_type": "literal"} if isinstance(value, str) else {}
            elif value in self.kinds:
                value = self._id(value)
            at = _around(self._at(token), columns.get(token, 0))
            moment = None if more.get("timeless") else token
            read = self._reading(moment, at, self._id(entity), attribute, value, **more)
            yield read._replace(is_guess=is_guess)

    def readings(self) -> list[Reading]:
        """The cast, and then the rest in the order of the text."""
        found = sorted([*self._speeches(), *self._facts()], key=lambda read: read.moment or 0)
        if all(read.item["value"] == "scene" for read in found):
            found = []  # any text has a scene, so that alone is no sign of having understood it
        used = {str(read.item[field]) for read in found for field in ("entity", "value")}
        names = [
            self._reading(None, self._at(token), *fact, value_type="literal", timeless=True)
            for token, *fact in self.things.names(used)
        ]
        return list(self._under_early_ids([*self._cast(), *names, *found]))


def _around(sentence: Passage, column: int) -> Passage:
    """Drop the start of a long sentence, if its quotation would not reach the word that matters."""
    start = min(column - LONGEST_QUOTE // 2, len(sentence.text) - LONGEST_QUOTE + 1)
    cut = sentence.text.find(" ", start) + 1 if start > 0 else 0
    return sentence._replace(text=f"…{sentence.text[cut:]}") if 0 < cut <= column else sentence


def _order(row: tuple[Any, ...]) -> tuple[int, str, bool, str]:
    token, entity, attribute, *_ = row
    return token, str(entity), attribute != "kind", str(row)
