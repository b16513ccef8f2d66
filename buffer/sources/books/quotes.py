"""Whether a text really says something: quotations, and the names of things."""

from __future__ import annotations

import re
from functools import cached_property

from ...common.names import plain_words
from ...errors import BadArgument
from ...text import UNSPACED

_MARKS = "\"'`“”„‟‘’‚‛«»‹›「」『』"
_MARK = re.compile(f"[{_MARKS}]")
_UNSPACED = f"{UNSPACED}\uac00-\ud7af"  # Korean has spaces, but joins particles to its names
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_LETTER = rf"[^\W_{_UNSPACED}]"
_SENTENCE_END = re.compile(rf"(?<!\b[MD]r)(?<!\bMrs)[.!?][{_MARKS}]*\s+|[。！？។။]|\n\s*\n")
_LONGEST_CONTEXT = 200
_SMALL_WORDS = (
    "a an and are as at be but by dr for from had has have he her him his i in into is it its me "
    "miss mr mrs ms my no not of on or our she sir so that the their them then there they this to "
    "was we were with you your"
)
_SMALL = frozenset(_SMALL_WORDS.split())


def telling_words(text: str) -> set[str]:
    """The words that could tell one thing from another."""
    return set(plain_words(text).split()) - _SMALL


class Chunk:
    """A piece of prose. `number` counts from 1, and `line` is where it starts."""

    def __init__(self, text: str, number: int = 1, line: int = 1) -> None:
        self.text, self.number, self.line = text, number, line
        self._plain = _MARK.sub('"', text)

    @cached_property
    def _words(self) -> set[str]:
        words = {word for part in self.text.split() for word in plain_words(part).split()}
        return words | {word.removesuffix("s") for word in words}

    def line_of(self, quote: str) -> int:
        return self.line + self.text.count("\n", 0, self.text.index(quote))

    def span_of(self, quote: str) -> tuple[int, int]:
        start = self.text.index(quote)
        return start, start + len(quote)

    def _find(self, words: str, flags: int = 0) -> re.Match[str] | None:
        parts = _MARK.sub('"', words).split()
        if not parts or sum(map(len, parts)) > len(self.text):
            return None
        body = r"\s+".join(map(re.escape, parts))
        before = f"(?<!{_LETTER})" if re.match(_LETTER, parts[0]) else ""
        after = f"(?!{_LETTER})" if re.match(_LETTER, parts[-1][-1]) else ""
        return re.search(before + body + after, self._plain, flags)

    def quotation(self, given: object) -> str:
        """The chunk's own spelling of a quotation. Raises BadArgument if it supports nothing."""
        if not isinstance(given, str) or not given.strip():
            raise BadArgument("it is missing; every fact needs the words that support it")
        # Cut from a sentence, a quotation is often given marks, a capital and a stop of its own.
        bare = given.strip(f"{_MARKS}.,;:… \t\n")
        found = self._find(given) or self._find(bare) or self._find(bare[:1].swapcase() + bare[1:])
        if found is None:
            raise BadArgument("the quotation is not in the text")
        quote = self.text[found.start() : found.end()]
        words = len(quote.split()) + len(_UNSPACED_LETTER.findall(quote)) // 2
        if (words < 2 or not telling_words(quote)) and quote != self.text:
            raise BadArgument("the quotation is too short to support a fact")
        return quote

    def sentence_with(self, name: str) -> str | None:
        """The first sentence that has this name, whatever its case and article."""
        bare = re.sub(r"(?i)^(the|an?)\s+", "", name.strip())
        found = self._find(bare, re.IGNORECASE) if any(map(str.isalnum, bare)) else None
        if found is None:
            return None
        start = max(found.start() - _LONGEST_CONTEXT, 0)
        end = min(found.end() + _LONGEST_CONTEXT, len(self.text))
        for stop in _SENTENCE_END.finditer(self.text, start, end):
            if stop.end() <= found.start():
                start = stop.end()
            elif stop.start() >= found.end() - 1:
                end = stop.end()
                break
        return self.text[start:end].strip()

    def share_of(self, name: str) -> float:
        """How much of a name is here, from 0 to 1: "Holmes" is half of "Sherlock Holmes"."""
        words = telling_words(name)
        here = [w in self._words or (_UNSPACED_LETTER.match(w) and w in self.text) for w in words]
        return sum(map(bool, here)) / len(words) if words else 0
