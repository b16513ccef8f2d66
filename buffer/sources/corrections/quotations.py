"""Finds the speech that a correction quotes, though it may have been rewritten since."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...common.names import spelling_key
from ..books.reader.grounding import Passage

_MOST_WORDS = 25  # of a quotation: a long speech may run on into another paragraph
_SHORT = 4  # fewer words than this occur by chance
_ALIKE, _ALIKE_IN_PART, _RESPELT, _LEAD = 75, 80, 90, 10  # out of 100
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


class Match(NamedTuple):
    """`token` is the quotation in which the words start."""

    token: int
    paragraph: int
    score: float = 100


class _Talk(NamedTuple):
    """All that is spoken in a paragraph, word by word, since a tag may break a speech."""

    paragraph: int
    words: list[str]
    tokens: list[int]
    capitals: list[bool]

    def is_edge(self, at: int) -> bool:
        return at in (0, len(self.words)) or self.tokens[at - 1] != self.tokens[at]


def words_of(text: str) -> list[str]:
    return [spelling_key(word) for word in _WORD.findall(text)]


def likeness(wanted: Sequence[str], words: Sequence[str]) -> tuple[float, int]:
    """Return how well some words, or a run of them, match a quotation, and where that starts."""
    from rapidfuzz import fuzz

    respelt = fuzz.ratio(" ".join(wanted), " ".join(words), score_cutoff=_RESPELT)
    scores = [(max(respelt, fuzz.ratio(wanted, words)), 0)]
    if _SHORT <= len(wanted) < len(words):
        least = _ALIKE_IN_PART if len(wanted) > _SHORT else 100
        if part := fuzz.partial_ratio_alignment(wanted, words, score_cutoff=least):
            first = next(n for n in range(part.dest_start, part.dest_end) if words[n] in wanted)
            scores.append((part.score, first))
    return max(scores)


class Speeches:
    def __init__(self, quotations: Mapping[int, Passage], paragraphs: Sequence[str]) -> None:
        self.quotations, self._paragraphs = quotations, paragraphs
        talks: dict[int, _Talk] = {}
        for token, (paragraph, text) in sorted(quotations.items()):
            talk = talks.setdefault(paragraph, _Talk(paragraph, [], [], []))
            written = _WORD.findall(text)
            talk.words.extend(map(spelling_key, written))
            talk.tokens.extend([token] * len(written))
            talk.capitals.extend(not word[0].islower() for word in written)
        self._talks = list(talks.values())
        self._before = dict(zip(talks, [0, *talks], strict=False))

    def find(self, quotation: str, after: str, is_within: Callable[[int], bool]) -> list[Match]:
        """Return all that fit about as well as the best. `is_within` tests a paragraph."""
        wanted = words_of(quotation)[:_MOST_WORDS]
        talks = [talk for talk in self._talks if is_within(talk.paragraph)]
        # "Not forced" starts a sentence, and so is not the end of "It was not forced".
        opens = len(wanted) < _SHORT and quotation[:1].isupper()
        exact = defaultdict(list)
        for talk in talks:
            for at in (at for at, word in enumerate(talk.words) if word == wanted[0]):
                match, end = Match(talk.tokens[at], talk.paragraph), at + len(wanted)
                fits = talk.words[at:end] == wanted and (talk.capitals[at] or not opens)
                if (
                    fits
                    and (wanted[1:] or self._stands_alone(wanted[0], match))
                    and self._follows(match, after)
                ):
                    exact[talk.is_edge(at) and talk.is_edge(end)].append(match)
        if exact:
            return list(dict.fromkeys(exact[True] or exact[False]))
        alike = [
            each
            for each in self._scored(wanted, talks)
            if each.score >= _ALIKE - _LEAD and self._follows(each, after)
        ]
        best = max((each.score for each in alike), default=0)
        close = [
            each._replace(score=min(each.score, 99)) for each in alike if each.score > best - _LEAD
        ]
        return close if best >= _ALIKE and wanted[1:] else []

    def nearest(self, quotation: str) -> Match | None:
        from rapidfuzz import fuzz, process

        texts = {token: each.text for token, each in self.quotations.items()}
        found = process.extractOne(quotation, texts, scorer=fuzz.ratio, processor=spelling_key)
        best = max(
            self._scored(words_of(quotation), self._talks), key=lambda m: m.score, default=None
        )
        if found and best and found[1] > best.score:
            return Match(found[2], self.quotations[found[2]].paragraph, found[1])
        return best

    def _scored(self, wanted: list[str], talks: list[_Talk]) -> Iterator[Match]:
        """Yield the best of each paragraph: all its talk, or one of its quotations."""
        for talk in talks:
            score, at = likeness(wanted, talk.words)
            own = [(score, talk.tokens[at])] if talk.words else []
            for token in dict.fromkeys(talk.tokens) if len(set(talk.tokens)) > 1 else ():
                own.append((likeness(wanted, words_of(self.quotations[token].text))[0], token))
            yield from (Match(token, talk.paragraph, score) for score, token in sorted(own)[-1:])

    def _stands_alone(self, word: str, match: Match) -> bool:
        """One word is a speech only if it is set off, as in "Yes, I do"."""
        clauses = re.split(r"[.,;:!?…—–]|--", self.quotations[match.token].text)
        return [word] in map(words_of, clauses)

    def _follows(self, match: Match, after: str) -> bool:
        """Whether these words lie between the start of the last paragraph of talk and the match."""
        if not (wanted := words_of(after)):
            return True
        start = self._before[match.paragraph]
        own = self._paragraphs[match.paragraph].partition(self.quotations[match.token].text)[0]
        spoken = (talk.words for talk in self._talks if talk.paragraph == start < match.paragraph)
        texts = [*spoken, *map(words_of, [*self._paragraphs[start : match.paragraph], own])]
        return any(
            f" {' '.join(wanted)} " in f" {' '.join(words)} "
            or likeness(wanted, words)[0] >= _ALIKE_IN_PART
            for words in texts
        )
