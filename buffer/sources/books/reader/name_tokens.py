"""Finds the runs of words that are written as names, and makes each a single token."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ....common.names import plain_words
from .parsing import Parsed, Token

_PARTICLES = {"de", "van", "von", "la", "le", "du", "di"}
_INITIAL = re.compile(r"[A-HJ-Z]\.")
_LONGEST = 6  # words
NAME = "NAME"  # the tag of a name's token


def name_key(text: str) -> str:
    """Alike for "Mr. O’Neil" and "mr oneil"."""
    return plain_words(text.replace(".", " "))


class Lexicon(NamedTuple):
    """Three of the rules' lists of words."""

    titles: Collection[str]
    person_nouns: Collection[str]
    dates: Collection[str]


class Given(NamedTuple):
    """What the author's corrections use as names: some with capitals, and some such as "vicar"."""

    names: frozenset[str] = frozenset()
    descriptions: frozenset[str] = frozenset()


class NameFinder:
    def __init__(
        self,
        stretches: Iterable[Parsed],
        known: Collection[str],
        lexicon: Lexicon,
        given: Given,
    ) -> None:
        self.known, (self.titles, self.person_nouns, self.dates) = known, lexicon
        self.given = given
        self.starts = {key.split()[0] for key in (*known, *given.descriptions) if key}
        self.capital, self.small = Counter[str](), Counter[str]()
        for _, _, tokens in stretches:
            for place, token in enumerate(tokens):
                if token.text.islower():
                    self.small[token.text] += 1
                elif place > token.sentence and tokens[place - 1].text[-1:].isalpha():
                    self.capital[token.text.lower()] += 1

    def verdicts(self, stretches: Iterable[Parsed]) -> frozenset[tuple[str, bool, bool]]:
        """All that the rest of the book has to say on the names in these stretches."""
        texts = {token.text for parsed in stretches for token in parsed.tokens}
        words = (text.lower().rstrip(".") for text in texts if text[0].isupper())
        small = {text.lower() for text in texts}
        given = [
            (f"={key}", is_name, True)
            for keys, is_name in zip(self.given, (True, False), strict=True)
            for key in keys
            if key.rpartition(" ")[2] in small
        ]
        found = ((w, self.capital[w] > self.small[w], not self.small[w]) for w in words)
        return frozenset([*found, *given])

    def _is_name_word(self, tokens: list[Token], place: int) -> bool:
        token = tokens[place]
        word = token.text.lower().rstrip(".")
        if not token.text[0].isupper() or token.tag.startswith(("PRP", "DT", "W")) or word == "i":
            return False
        if word in self.titles or self.capital[word] > self.small[word]:
            return True
        if place > token.sentence and tokens[place - 1].text[-1:].isalpha():
            return not token.text.isupper()
        if place and tokens[place - 1].text.lower().rstrip(".") in self.titles:
            return tokens[place - 1].text[0].isupper() and token.tag.startswith("NN")
        if word in self.given.names and token.tag != "MD":
            return True
        is_subject = token.role.startswith("nsubj") and token.tag == "NN"
        is_proper = token.tag.startswith("NNP") or is_subject or word in self.known
        return is_proper and (not self.small[word] or word in self.known)

    def _described(self, tokens: list[Token], start: int) -> int:
        """The end of a known name in small letters, such as "the coroner"."""
        if not start or tokens[start].text.lower() not in self.starts:
            return start
        if tokens[start - 1].text.lower() != "the":
            return start
        ends = range(min(len(tokens), start + _LONGEST), start, -1)
        fits = (
            end
            for end in ends
            if tokens[end - 1].tag.startswith("NN")
            and self._is_known(tokens[start:end])
            and not (end < len(tokens) and tokens[end].tag.startswith("NN"))
        )
        return next(fits, start)

    def _is_known(self, words: list[Token]) -> bool:
        key = name_key(" ".join(token.text for token in words))
        is_anyone = words[-1].lemma in self.person_nouns  # "the girl" may be any girl
        return key in self.given.descriptions or (key in self.known and not is_anyone)

    def _runs(self, tokens: list[Token]) -> Iterator[tuple[int, int]]:
        start = 0
        while start < len(tokens):
            end = start
            while end < len(tokens) and end - start < _LONGEST:
                text, is_open = tokens[end].text, start < end < len(tokens) - 1
                is_stop = text == "." and tokens[end - 1].text.lower() in self.titles
                is_initial = _INITIAL.fullmatch(text) is not None
                joins = is_open and (text in _PARTICLES or text == "-" or is_stop or is_initial)
                if not self._is_name_word(tokens, end + joins):
                    break
                if (
                    joins
                    and text == "-"
                    and tokens[end].start > tokens[end - 1].start + len(tokens[end - 1].text)
                ):
                    break
                if joins and is_stop and len(tokens[end - 1].text) > 4:
                    break
                end += 1 + joins
                if start and f"{tokens[start - 1].text} {text}".lower() in self.dates:
                    break
            end = max(end, self._described(tokens, start)) if end == start else end
            if end > start:
                yield start - (start > 0 and tokens[start - 1].text.lower() == "the"), end
            start = max(end, start + 1)

    def merged(self, parsed: Parsed) -> list[Token]:
        """A name's token has its key as its lemma. Blanks are dropped."""
        tokens, text = parsed.tokens, parsed.stretch.text
        ends = dict(self._runs(tokens))
        places: list[int] = []
        kept: list[Token] = []
        while (start := len(places)) < len(tokens):
            end, token = ends.get(start, start + 1), tokens[start]
            if start in ends:
                words = tokens[start:end]
                outward = (t for t in reversed(words) if not start <= t.head < end)
                top = next(outward, words[-1])
                spelt = text[token.start : words[-1].start + len(words[-1].text)]
                key = name_key(re.sub("(?i)^the ", "", spelt))
                token = top._replace(
                    text=spelt,
                    lemma=key,
                    tag=NAME,
                    start=token.start,
                    sentence=token.sentence,
                    entity=words[-1].entity,
                )
            is_blank = token.text.isspace() and bool(kept)
            kept += [] if is_blank else [token]
            places += [len(kept) - 1] * (end - start)
        if len(kept) == len(tokens):
            return kept
        return [t._replace(head=places[t.head], sentence=places[t.sentence]) for t in kept]
