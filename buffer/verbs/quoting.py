"""Finds the one finding that a quotation means, and a quotation that means a given finding."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"…|\.\s?\.\s?\.")
_LINE = re.compile(r"\([^()]*\bline \d+\)|\bline \d+")  # an edit moves it
_SLIGHT = frozenset(
    _WORD.findall("""
    a an and are as at be been but by for from had has have he her him his i in is it its no not
    of on or s said she t that the their then there they this to was were with you line
    """)
)
_FEWEST_QUOTED, _MOST_QUOTED = 4, 7  # words


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def run_of(text: str) -> str:
    """Its words, spaced so that one run is `in` another only at whole words."""
    return f" {' '.join(words_of(text))} "


class Passage(NamedTuple):
    words: str
    place: Hashable


class Target(NamedTuple):
    """A finding or a hint. `passages` are in story order, and `labels` are its printed lines.

    A finding and its repeats are of one `group`, and the finding comes first.
    """

    message: str
    passages: Sequence[Passage]
    labels: Sequence[str]
    group: int

    def bearing(self, words: Iterable[str]) -> set[str]:
        """Those of the words that the message is about: "keys", if it speaks of a key."""
        own = set(words_of(self.message)) - _SLIGHT
        return {w for w in words if not own.isdisjoint((w, w[:-1], w[:-2], w[:-3]))} - _SLIGHT

    def quotations(self) -> Iterator[str]:
        """Ways to quote it: first the short ones, and those that outlast an edit elsewhere."""
        if not self.passages:
            yield _LINE.sub("…", self.message.removesuffix("."))
            yield self.message.removesuffix(".")
            yield from (label.removesuffix(".") for label in self.labels[:1])
        gists = [self._gist(passage.words) for passage in self.passages]
        yield from reversed(gists)
        yield from (" … ".join([gist, gists[-1]]) for gist in gists[:-1])
        yield from (passage.words for passage in reversed(self.passages))
        start = gists[-1] if gists else self.message.removesuffix(".")
        for label in (self.message, *self.labels):
            yield f"{start} … {label.removesuffix('.')}"
        yield " … ".join(self.labels)

    def _gist(self, passage: str) -> str:
        """A few of its words, round those that the message is about."""
        tokens = passage.split()
        bearing = [self.bearing(words_of(token)) for token in tokens]
        at = max(range(len(tokens)), key=lambda n: len(set().union(*bearing[n : n + _MOST_QUOTED])))
        hits = [n for n, own in enumerate(bearing) if own and at <= n < at + _MOST_QUOTED]
        first, end = (hits[0], hits[-1] + 1) if hits else (0, _MOST_QUOTED)
        first = max(0, min(first, end - _FEWEST_QUOTED))
        end = max(end, first + _FEWEST_QUOTED)
        stops = (n + 1 for n, token in enumerate(tokens) if not token[-1].isalnum())
        end = next((stop for stop in stops if end <= stop <= end + _FEWEST_QUOTED), end)
        return " ".join(tokens[first:end]).strip(",;:.“”\"‘’' ")


class Targets:
    """`described` gives the names and values that were read from a passage."""

    def __init__(self, targets: Sequence[Target], described: Callable[[str], Iterable[str]]):
        self.all, self._described = targets, described
        self._runs = [
            [run_of(text) for text in (*(p.words for p in t.passages), t.message, *t.labels)]
            for t in targets
        ]
        self._having: dict[str, set[int]] = defaultdict(set)
        for number, runs in enumerate(self._runs):
            for word in "".join(runs).split():
                self._having[word].add(number)
        self._meant: dict[str, list[int]] = {}

    def quotation_for(self, number: int) -> str | None:
        return next((q for q in self.all[number].quotations() if self.meant(q) == [number]), None)

    def meant(self, quotation: str) -> list[int]:
        """The targets that it fits equally well. Pieces parted by an ellipsis must all fit."""
        if quotation not in self._meant:
            pieces = [run for run in map(run_of, _GAP.split(quotation)) if run.strip()]
            rarest = min((self._having[w] for w in "".join(pieces).split()), key=len, default=())
            fits = {
                n: self._passage_with(n, pieces[-1])
                for n in sorted(rarest)
                if all(any(piece in run for run in self._runs[n]) for piece in pieces)
            }
            whole = {n: at for n, at in fits.items() if pieces[-1] in self._runs[n] and at is None}
            self._meant[quotation] = self._best(whole or fits, words_of(quotation))
        return self._meant[quotation]

    def meant_before_rewording(self, quotation: str) -> list[int]:
        """The same, for words that are no longer in the text."""
        fits = {
            n: at
            for n, target in enumerate(self.all)
            for at, passage in enumerate(target.passages)
            if _is_reworded(quotation, passage.words, target)
        }
        return self._best(fits, words_of(quotation))

    def within(self, quotation: str) -> list[int]:
        """The same, for a quotation that holds a whole passage and more."""
        run = run_of(quotation)
        fits = {
            n: at
            for n, target in enumerate(self.all)
            for at, own in enumerate(self._runs[n][: len(target.passages)])
            if own in run and len(own.split()) > 2
        }
        return self._best(fits, words_of(quotation))

    def _passage_with(self, number: int, piece: str) -> int | None:
        runs = self._runs[number][: len(self.all[number].passages)]
        return max((at for at, run in enumerate(runs) if piece in run), default=None)

    def _best(self, fits: Mapping[int, int | None], words: list[str]) -> list[int]:
        """Of those that share a passage: the one that the words are about, or that shows there."""
        firsts: dict[int, int] = {}
        for n, at in fits.items():
            if at is None or not self._is_about_another(self.all[n], at, words):
                firsts.setdefault(self.all[n].group, n)
        ranks, places = {}, set()
        for n in firsts.values():
            target, at = self.all[n], fits[n]
            if at is None:
                return list(firsts.values())
            places.add(target.passages[at].place)
            ranks[n] = len(target.bearing(words)), at == len(target.passages) - 1
        return [n for n in ranks if len(places) > 1 or ranks[n] == max(ranks.values())]

    def _is_about_another(self, target: Target, at: int, words: list[str]) -> bool:
        """A stet for the blue Morris, once that is mended, must not pass to the torch beside it."""
        passage = target.passages[at].words
        if target.bearing(words) or not target.bearing(words_of(passage)):
            return False
        return not (set(words) - _SLIGHT).isdisjoint(words_of(" ".join(self._described(passage))))


def _is_reworded(quotation: str, passage: str, target: Target) -> bool:
    """Most of its words are left, with every name, and they tell of the same fault."""
    wanted, words = set(words_of(quotation)) - _SLIGHT, words_of(passage)
    kept = wanted.intersection(words)
    names = {word.casefold() for word in _WORD.findall(quotation)[1:] if word[0].isupper()}
    if len(kept) < (2 if target.bearing(kept) else 3) or 3 * len(kept) < 2 * len(wanted):
        return False
    places = [n for n, word in enumerate(words) if word in kept]
    around = words[max(0, places[0] - 2) : places[-1] + 3]
    return kept == wanted or (names & wanted <= kept and target.bearing(around) <= kept)
