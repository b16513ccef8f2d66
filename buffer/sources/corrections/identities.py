"""Looks up the names in corrections, and gives the rows that make a world agree with them.

The reader has obeyed them already where it could. What is left concerns things, sheets, plays and
BookNLP's output. Each row is told only when both its names have been.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any

from ...common.chronology.chapters import Chapters
from ...common.ids import slug
from ...common.names import name_key, plain_words
from ...common.times import Time, is_real
from ...errors import nearest
from ...log import record
from ...log.record import Record
from ...log.texts import Paragraph
from ...syntax.corrections import Correction, Phrase
from .agreement import chosen_name, groups, key_of
from .remarks import Unmatched, places_of

Item = dict[str, Any]
Told = dict[str, Time]  # some ids, each with where it is first called so
_CAPITALISED = re.compile(r"[A-Z]\w+(?: [A-Z]\w+)*")
_PREFIXES = {"person": "person:", "place": "place:", "thing": "obj:"}


def _note(found: Told, id: str, told: Time) -> None:
    found[id] = min(told, found.get(id, told))


def _item(entity: str, attribute: str, value: str, told: Time, **more: Any) -> Item:
    item = {"entity": entity, "attribute": attribute, "value": value, "timeless": True}
    return item | ({"told_at": told} if is_real(told) else {}) | more


class Identities:
    """`rows` are those that stand, apart from any that corrections brought."""

    def __init__(
        self,
        lines: Sequence[Correction],
        rows: Iterable[Record],
        text: Sequence[Paragraph],
        chapters: Chapters,
    ) -> None:
        self.joined, self.text, self.chapters = groups(lines), text, chapters
        self.first: Told = {}
        self.names: dict[str, Told] = defaultdict(dict)
        self.spelt: dict[str, str] = {}
        self.merges: dict[str, str] = {}
        self.kinds: dict[str, object] = {}
        for row in rows:
            id, attribute, value = row[record.ENTITY], row[record.ATTRIBUTE], row[record.VALUE]
            told = row[record.TOLD_AT]
            for each in (id, *[value] * (row[record.VALUE_TYPE] == "entity")):
                _note(self.first, each, told)
            if (
                attribute in ("name", "alias")
                and isinstance(value, str)
                and not id.startswith("event:")
            ):
                _note(self.names[name_key(value)], id, told)
                self.spelt.setdefault(name_key(value), value)
            elif attribute == "same_as":
                self._merge(id, value)
            elif attribute == "kind":
                self.kinds[id] = value
        named = {id for ids in self.names.values() for id in ids if id.startswith("person:")}
        for id, told in self.first.items():
            words = id.partition(":")[2].replace("_", " ")
            if words and id not in named and not id.startswith(("event:", "attr:")):
                _note(self.names[words], id, told)

    def _merge(self, one: str, other: str) -> None:
        if self._root(one) != self._root(other):
            self.merges[self._root(one)] = self._root(other)

    def _root(self, id: str) -> str:
        while id in self.merges:
            id = self.merges[id]
        return id

    @cached_property
    def _mentions(self) -> list[tuple[list[str], str, str, Time]]:
        """Each with its words and all that lead up to its end, since "Morris" omits "green"."""
        return [
            (name_key(sentence.text[start:end]).split(), sentence.text[:end], id, paragraph.told_at)
            for paragraph in self.text
            for sentence in paragraph.sentences
            for id, start, end, is_guess in sentence.mentions
            if id in self.first and not (is_guess and id.startswith("person:"))
        ]

    @cached_property
    def _plain_text(self) -> list[tuple[str, Time]]:
        return [
            (f" {plain_words(s.text)} ", each.told_at) for each in self.text for s in each.sentences
        ]

    def _written_at(self, phrase: Phrase) -> Time | None:
        first, last = places_of(phrase.chapter, self.chapters)
        words = f" {plain_words(phrase.words)} "
        return next(
            (at for text, at in self._plain_text if first <= at <= last and words in text), None
        )

    def _meant(self, phrase: Phrase) -> Told:
        """Return nothing for words that are in the text but in no fact."""
        key, (first, last) = name_key(phrase.words), places_of(phrase.chapter, self.chapters)
        named = self.names.get(key, {})
        if named and not (phrase.chapter and self.text):
            return named
        wanted, found = key.split(), Told()
        for words, lead, id, told in self._mentions:
            is_thing = not id.startswith("person:") and words[-1:] == wanted[-1:]
            fits = is_thing and ({*wanted} <= {*words} or name_key(lead).endswith(key))
            if first <= told <= last and (words == wanted or fits):
                _note(found, id, told)
        if not found and self._written_at(phrase) is None and not (key == "narrator" and self.text):
            written = (name for each in self.text for name in _CAPITALISED.findall(each.text))
            names = {name_key(name): name for name in written} | self.spelt
            near = nearest(key, [*names, *self.names], limit=1, cutoff=50)
            hint = f"The nearest name is {names.get(near[0], near[0])}. " if near else ""
            where = f" in {phrase.chapter}" if phrase.chapter else ""
            raise Unmatched(
                f"no longer matches: nothing{where} is called {phrase.words}. {hint}Mend the line, "
                "or delete it"
            )
        return found

    def _one(self, phrase: Phrase) -> tuple[str, Time] | None:
        found = self._meant(phrase)
        if len(set(map(self._root, found))) > 1:
            raise Unmatched(
                f"is not applied, since {phrase.words} could be any of {len(found)}. Give a fuller "
                "name, or add `in chapter 3`"
            )
        id = min(found, key=found.__getitem__, default=None)
        return (id, found[id]) if id else None

    def items(self, line: Correction) -> list[Item]:
        return list(
            {"same": self._same, "different": self._different, "kind": self._kind}[line.form](line)
        )

    def _same(self, line: Correction) -> Iterator[Item]:
        chosen, phrases = chosen_name(self.joined[key_of(line.subject)]), [line.subject, line.other]
        phrases.sort(key=lambda phrase: key_of(phrase) == key_of(chosen))
        one, other = map(self._one, phrases)
        since = places_of(line.since, self.chapters)[0]
        if one and other and self._root(one[0]) != self._root(other[0]):
            self._merge(one[0], other[0])
            yield _item(one[0], "same_as", other[0], told := max(one[1], other[1], since))
            if name_key(phrases[1].words) not in self.spelt:  # only its id spells it
                yield _item(other[0], "name", phrases[1].words, told, value_type="literal")
        for phrase, (id, told) in ((p, f) for p, f in zip(phrases, (other, one), strict=True) if f):
            at = None if name_key(phrase.words) in self.names else self._written_at(phrase)
            if at is not None and not phrase.chapter:
                yield _item(id, "alias", phrase.words, max(told, at, since), value_type="literal")

    def _different(self, line: Correction) -> Iterator[Item]:
        ones, others = self._meant(line.subject), self._meant(line.other)
        pairs = [(a, b) for a, b in product(ones, others) if self._root(a) != self._root(b)]
        if ones and others and not pairs:
            raise Unmatched(
                "is not applied: the files give both names to one and the same. Write one of them "
                "differently there"
            )
        for one, other in pairs:
            yield _item(one, "distinct_from", other, max(ones[one], others[other]))

    def _kind(self, line: Correction) -> Iterator[Item]:
        kind, words = line.other.words, line.subject.words
        found, wanted = self._meant(line.subject), _PREFIXES[kind] + slug(name_key(words))
        if not found and (at := self._written_at(line.subject)) is not None:
            yield _item(wanted, "name", words, at, value_type="literal")
        if any(id.startswith(_PREFIXES[kind]) for id in found):
            return
        for id, told in found.items():
            yield _item(id, "same_as", wanted, told)
            if self.kinds.get(id) in ("person", "place", "group", "object", "thing"):
                yield _item(id, "kind", kind, told, correction=True)
