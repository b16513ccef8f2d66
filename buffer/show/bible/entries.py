"""Gathers an entry for each person, place and thing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

from ...common.chronology.chapters import steps_of
from ...common.times import Time
from ...common.values import to_python
from ...log.texts import Paragraph
from .citing import Sources, tidy
from .model import Appearance, Chapter, Citation, Detail, Entry, Name

_WEIGHTS = {"speaks": 4, "present": 3, "planned": 2, "mentioned": 1}


class _Sighting(NamedTuple):
    told_at: Time
    time: Time
    how: str
    guessed: bool
    cite: Callable[[], Citation]  # few are ever cited
    words: str = ""

    def shown(self) -> Appearance:
        return Appearance(how=self.how, guessed=self.guessed, citation=self.cite())


class Entries:
    def __init__(self, sources: Sources) -> None:
        self.sources, self.view = sources, sources.view
        listed = sorted(self.view.call("bible_entry"))
        self._sorts = {id: sort for id, sort in listed if not self.view.call("unheard_of", id)}
        self._seen: dict[str, list[_Sighting]] = defaultdict(list)
        paragraphs = sources.paragraphs
        self._length = sum(len(each.sentences) for each in paragraphs)
        self._add_mentions(paragraphs)
        for id in self._sorts:
            self._add_appearances(id)
        told = {p.told_at for p in paragraphs}
        told |= {each.told_at for own in self._seen.values() for each in own}
        self._places = sorted({at for at in map(sources.chapter_of, told) if at is not None})
        self._name_all()

    def _add_mentions(self, paragraphs: Iterable[Paragraph]) -> None:
        merged = cache(partial(self.view.one, "rep"))
        for at in paragraphs:
            for sentence in at.sentences:
                for written, start, end, guessed in sentence.mentions:
                    if (id := merged(written)) in self._sorts:
                        cite = partial(self.sources.cite_sentence, at, sentence, start)
                        words = tidy(sentence.text[start:end])
                        seen = _Sighting(at.told_at, at.time, "mentioned", guessed, cite, words)
                        self._seen[id].append(seen)

    def _add_appearances(self, id: str) -> None:
        found, name = self.view.call("bible_appearance", id), self.sources.name(id)
        for how, seq, guessed in sorted(found, key=lambda each: (each[1], each)):
            cite = partial(self.sources.cite, seq, name if how == "mentioned" else "")
            self._seen[id].append(_Sighting(*self.sources.order(seq)[:2], how, bool(guessed), cite))
        self._seen[id].sort(key=lambda each: each[:2])

    def _name_all(self) -> None:
        """A thing with no name is spelt as the text has it. No two entries share a heading."""
        names, alike = self.sources.names, defaultdict(list)
        for id, sort in self._sorts.items():
            name = self.sources.name(id)
            if not self.view.call("display_name", id):
                name = name.removeprefix("the ")
                pattern = re.compile(r"\W+".join(map(re.escape, name.split())), re.I)
                found = (pattern.search(each.words) for each in self._seen[id])
                spelt = Counter(match[0] for match in found if match).most_common(1)
                name = spelt[0][0] if spelt else name
            names[id] = name[:1].upper() + name[1:] if sort == "person" else name
            alike[names[id]].append(id)
        self._plain_names = dict(names)
        for name, ids in alike.items():
            ids.sort(key=lambda id: -len(self._seen[id]))
            names.update({id: f"{name} ({n})" for n, id in enumerate(ids[1:], 2)})

    def chapters(self) -> list[Chapter]:
        titles = [self.sources.chapter(place) for place in self._places]
        short = [
            ".".join(step.name[:3].title() or str(step.number) for step in steps_of(title)[0])
            for title in titles
        ]
        return [
            Chapter(title=title, short=own or str(place))
            for title, own, place in zip(titles, short, self._places, strict=True)
        ]

    def of_sort(self, sort: str) -> list[Entry]:
        """Those who are most in the story come first."""
        ids = [id for id, own in self._sorts.items() if own == sort]
        weight = {id: sum(_WEIGHTS[each.how] for each in self._seen[id]) for id in ids}
        ids.sort(key=lambda id: (-weight[id], self.sources.name(id).casefold()))
        return [e for e in map(self._entry, ids) if e.first or e.details or e.ties or e.names]

    def _entry(self, id: str) -> Entry:
        seen = self._seen[id]
        details, ties = self._details("bible_detail", id), self._details("bible_tie", id)
        mentions = [each for each in seen if each.words]
        is_minor = self.view.call(
            "minor_entry", id, self._plain_names[id], len(mentions), self._length
        )
        is_queried = id in self.sources.queried
        is_person = self._sorts[id] == "person"
        there = [each for each in seen if each.how in ("speaks", "present") and is_person]
        there = there or [each for each in seen if each.how != "planned"] or seen
        earlier = [each for each in seen if each.how == "mentioned" and each[:2] < there[0][:2]]
        by_chapter = defaultdict(list)
        for each in seen:
            by_chapter[self.sources.chapter_of(each.told_at)].append(each)
        return Entry(
            name=self.sources.name(id),
            in_passing=bool(is_minor) and not is_queried,
            mentions=len(mentions),
            names=self._names(id, [each.citations[0] for each in (*details, *ties)]),
            details=details,
            ties=ties,
            first_mention=earlier[0].shown() if earlier else None,
            first=_fullest(each for each in there if each[:2] == there[0][:2]),
            last=_last(there),
            chapters=[_fullest(by_chapter.get(place, ())) for place in self._places],
        )

    def _names(self, id: str, others: list[Citation]) -> list[Name]:
        rows: dict[str, list[int]] = defaultdict(list)
        for name, seq in sorted(self.view.call("bible_name", id), key=self._told):
            rows[tidy(name)].append(seq)
        mentions = [each for each in self._seen[id] if each.words]
        if not rows and mentions:
            rows[self._plain_names[id]] = []
        known = {name.casefold() for name in rows}
        for words in dict.fromkeys(each.words for each in mentions if self._sorts[id] == "person"):
            if words.casefold() not in known and self.view.call(
                "short_name", words, self._plain_names[id]
            ):
                rows[words] = []
        # "Mr. Holmes" is no use of "Holmes" as well.
        forms = "|".join(map(re.escape, sorted(rows, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\w)(?:{forms})(?!\w)", re.I)
        uses: dict[str, list[_Sighting]] = defaultdict(list)
        for each in mentions:
            if match := pattern.search(each.words):
                uses[match[0].casefold()].append(each)
        # A name that an import made up from a cell has no row of its own.
        fallback = [*(each.cite() for each in self._seen[id][:1]), *others]
        own = self._plain_names[id].casefold()
        names = []
        for name, seqs in sorted(rows.items(), key=lambda each: each[0].casefold() != own):
            used = uses[name.casefold()]
            if seqs and not (self.sources.is_minted(seqs[0]) and fallback):
                citation = self.sources.cite(seqs[0])
            else:
                citation = used[0].cite() if used else fallback[0]
            is_guess = bool(used) and all(each.guessed for each in used) and name.casefold() != own
            variants = sorted({v for seq in seqs for v in self.sources.spellings.get(seq, ())})
            names.append(
                Name(
                    text=name,
                    uses=len(used),
                    guessed=is_guess,
                    variants=variants,
                    citation=citation,
                )
            )
        return names

    def _told(self, answer: tuple[Any, ...]) -> tuple[Any, ...]:
        return self.sources.order(answer[-1]), repr(answer)

    def _details(self, predicate: str, id: str) -> list[Detail]:
        """Rows that say the same are one detail, unless they differ in their marks."""
        said: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for label, value, seq in sorted(self.view.call(predicate, id), key=self._told):
            words = self.sources.name(value) if predicate == "bible_tie" else tidy(to_python(value))
            said[label][words].append(seq)
        details = []
        for label, values in said.items():
            for value, seqs in values.items():
                conflicts = self.sources.conflicts(seqs)
                marked: dict[tuple[str, ...], list[Citation]] = defaultdict(list)
                for seq in seqs:
                    marks = *self.sources.marks(seq), *["in conflict"] * bool(conflicts)
                    if (citation := self.sources.cite(seq)) not in marked[marks]:
                        marked[marks].append(citation)
                details += [
                    Detail(label=label, value=value, marks=[*m], conflicts=conflicts, citations=own)
                    for m, own in marked.items()
                ]
        return details


def _last(seen: list[_Sighting]) -> Appearance | None:
    return _fullest(each for each in reversed(seen) if each[:2] == seen[-1][:2])


def _fullest(seen: Iterable[_Sighting]) -> Appearance | None:
    best = max(seen, key=lambda each: (_WEIGHTS[each.how], not each.guessed), default=None)
    return best.shown() if best else None
