"""Corrections as the tables that rules/prose/reader/corrections.dl reads."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from ...common import wordnet
from ...common.chronology.chapters import Chapters
from ...errors import nearest
from ...syntax.corrections import Correction, Phrase
from ...text import clipped
from ..books.reader.deriving import Corrected, Rows
from ..books.reader.grounding import Ground, section_of
from ..books.reader.name_tokens import Given, name_key
from ..books.reader.parsing import Parse
from ..books.reader.story import Story
from .agreement import chosen_name, contradiction, groups
from .quotations import Match, Speeches
from .remarks import Unmatched, places_of, remark

_MOST_SHOWN = 4


def _speaker_key(words: str) -> str:
    """A relative who has no name goes by whose they are, as in "ada's mother"."""
    key = "'s ".join(map(name_key, re.split(r"['’]s (?=[a-z])", words, maxsplit=1)))
    return "narrator" if key in ("i", "me") else key


def _is_for_people(noun: str) -> bool:
    return any(wordnet.sense_topic(s) == "noun.person" for s in wordnet.senses(noun, "n")[:1])


def _is_plain(line: Correction) -> bool:
    return not (line.subject.chapter or line.other.chapter or line.since)


class ProseCorrections:
    """Give `corrected` to a `Story`, and then ask `remarks` what came of each line."""

    def __init__(self, lines: Sequence[Correction], parse: Parse) -> None:
        self.lines, self.paragraphs = lines, parse.paragraphs
        labels = dict(each.chapter for each in parse.paragraphs)
        self.chapters = Chapters({place: text for place, text in labels.items() if text})
        self.matches: dict[Correction, Match] = {}
        self.unmatched: dict[Correction, Unmatched] = {}
        self.citations: dict[int, str] = {}
        book = self._of_names()
        self.corrected = Corrected(self._given(), book, self._of_tokens, self.citations)

    def _given(self) -> Given:
        """A description of a person is read as a name, so that it can be told before the other."""
        names, descriptions = set(), set()
        for line in filter(_is_plain, self.lines):
            phrases = {"same": (line.subject, line.other), "kind": (line.subject,)}
            for words, *_ in phrases.get(line.form, ()):
                key, head = name_key(words), words.split()[-1]
                is_person = line.form == "kind" and line.other.words == "person"
                if not head.islower():
                    names.add(key)
                elif key != "narrator" and (is_person or _is_for_people(head)):
                    descriptions.add(key)
        return Given(frozenset(names), frozenset(descriptions))

    def _of_names(self) -> Rows:
        rows: Rows = defaultdict(list)
        for joining in groups(filter(_is_plain, self.lines)).values():
            names = (phrase.words for each in joining for phrase in (each.subject, each.other))
            chosen = name_key(chosen_name(joining).words)
            rows["known_same"] += [(name_key(name), chosen) for name in names]
        for line in self.lines:
            one, other = name_key(line.subject.words), name_key(line.other.words)
            if line.form == "speaker":
                rows["known_voice"].append((_speaker_key(line.other.words),))
            elif line.form == "kind":
                rows["known_kind"].append((one, other))
            elif line.form == "different" and one != other:
                rows["known_apart"].append((one, other))
        return {name: sorted(set(own)) for name, own in rows.items()}

    def _of_tokens(self, index: Ground) -> Rows:
        rows: Rows = defaultdict(list)
        spoken = [line for line in self.lines if line.form == "speaker"]
        speeches = Speeches(index.quotations if spoken else {}, [p.text for p in self.paragraphs])
        for line in spoken:
            try:
                match = self.matches[line] = self._speech(line.subject, speeches)
            except Unmatched as why:
                self.unmatched[line] = why
                continue
            how = "exact" if match.score == 100 else "reworded"
            rows["known_speaker"].append((match.token, _speaker_key(line.other.words), how))
            if how == "exact" or match.token not in self.citations:
                self.citations[match.token] = f"{Path(line.file).name}:{line.line}"
        starts = {section_of(token): (token, at) for token, (at, _) in index.sentences.items()}
        for words, start in self._second_things():
            for token, paragraph in starts.values():
                if self.paragraphs[paragraph].chapter.place >= start:
                    rows["known_another"].append((token, words, f"from {start}"))
        return rows

    def _second_things(self) -> Iterator[tuple[str, float]]:
        """Yield words that mean another thing from some chapter on, and that chapter's place."""
        for line in (line for line in self.lines if line.form == "different"):
            if (words := name_key(line.subject.words)) == name_key(line.other.words):
                try:
                    yield words, max(places_of(p.chapter, self.chapters)[0] for p in line[1:3])
                except Unmatched:
                    continue  # it is reported when its names are looked up

    def _speech(self, phrase: Phrase, speeches: Speeches) -> Match:
        first, last = places_of(phrase.chapter, self.chapters)
        found = speeches.find(
            phrase.words, phrase.after, lambda n: first <= self.paragraphs[n].chapter.place <= last
        )
        if found[1:]:
            shown = "; ".join(
                self._cited(each, speeches.quotations[each.token].text)
                for each in found[:_MOST_SHOWN]
            )
            raise Unmatched(
                f"could mean {len(found)} speeches, so it is not applied: {shown}. Quote more "
                'words, or add `in chapter 3` or `after "the words before it"`'
            )
        if not found:
            near = speeches.nearest(phrase.words)
            words = near and self._cited(near, speeches.quotations[near.token].text)
            hint = f"The nearest speech is {words}. " if near else ""
            raise Unmatched(f"no longer matches any speech. {hint}Mend the line, or delete it")
        return found[0]

    def _cited(self, match: Match, words: str) -> str:
        paragraph = self.paragraphs[match.paragraph]
        chapter = paragraph.chapter.text or f"Chapter {paragraph.chapter.place}"
        return f"“{clipped(words, 80)}” ({paragraph.file}:{paragraph.line}, {chapter})"

    def remarks(self, story: Story) -> Iterator[str]:
        """Two lines that give one speech to two people are refused."""
        speech_of = dict(story.rows["part_of"])
        meant = {(token, name): who for token, name, who in story.rows["correction_names"]}
        applied = {(speech, who) for speech, _, who in story.rows["corrected_speaker"]}
        speakers = {
            line: (
                speech_of.get(match.token),
                meant.get((match.token, _speaker_key(line.other.words))),
            )
            for line, match in self.matches.items()
        }
        exact = [
            line for line, (_, who) in speakers.items() if who and self.matches[line].score == 100
        ]
        for one, other in combinations(exact, 2):
            if speakers[one][0] == speakers[other][0] and speakers[one] != speakers[other]:
                raise contradiction(other, [one])
        for line in self.lines:
            if line in self.unmatched:
                yield remark(line, self.unmatched[line])
            elif match := self.matches.get(line):
                now = self._cited(match, story.index.quotations[match.token].text)
                if not speakers[line][1]:
                    yield remark(line, self._nobody(line.other.words, story))
                elif speakers[line] not in applied:
                    yield remark(
                        line,
                        f"no longer matches any speech. The nearest is {now}, which is "
                        "another's. Mend the line, or delete it",
                    )
                elif match.score < 100:
                    yield remark(line, f"is applied to the reworded {now}")

    def _nobody(self, name: str, story: Story) -> str:
        cast = [text for own in story.spellings.values() for text in own]
        near = nearest(name, cast, limit=1, cutoff=50)
        hint = f"The nearest name is {near[0]}. " if near else ""
        return (
            f"no longer matches: no one person is called {name}. {hint}Mend the line, or delete it"
        )
