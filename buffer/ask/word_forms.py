"""Matches the words of a question with those of a world: stole, stolen_by and theft."""

from __future__ import annotations

import re
from functools import lru_cache

# Words for one deed or quality that no ending turns into each other.
_FAMILIES = [
    "steal theft thief rob robbery robber", "kill murder killer murderer slay killing assassinate",
    "die death", "marry wedding marriage wed spouse husband wife", "hide conceal concealment",
    "find discover discovery", "give gift", "attack assault", "bear birth", "own owner",
    "bet wager", "sell sale", "colour color", "betray traitor", "free release pardon",
    "job occupation profession", "fight battle duel", "speak speech", "testify testimony",
]  # fmt: skip
_FAMILY = {word: family.split() for family in _FAMILIES for word in family.split()}
_DERIVED = re.compile(r"(at)?ion|ment|al|ance|ence|ure|e?ry|[eo]r|ing")
_LINKS = {"by", "of", "to", "the", "a", "an", "is", "has", "with"}
MEASURES = {
    "old": "age", "tall": "height", "high": "height", "heavy": "weight", "big": "size",
    "large": "size", "long": "length", "wide": "width", "deep": "depth", "much": "price",
    "rich": "wealth", "fast": "speed",
}  # fmt: skip


@lru_cache(maxsize=4096)
def lemmas(word: str, part_of_speech: str | None = None) -> frozenset[str]:
    from lemminflect import getAllLemmas

    found = getAllLemmas(word.lower(), part_of_speech)
    return frozenset(lemma for forms in found.values() for lemma in forms)


def is_verb(words: str) -> bool:
    found = lemmas(words.split()[0], "VERB")
    return bool(found) and not found & {"be", "do", "have", "know", "think", "believe"}


def _roots(word: str) -> set[str]:
    own = {word, *lemmas(word)}
    return own.union(*(_FAMILY.get(each, ()) for each in own))


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in _LINKS]


@lru_cache(maxsize=65536)
def are_akin(one: str, other: str) -> bool:
    """Forms of one word, or a verb and its noun: confess and confession."""
    if one == other or _roots(one) & {other, *lemmas(other)}:
        return True
    pairs = (sorted((a, b), key=len) for a in {one, *lemmas(one)} for b in {other, *lemmas(other)})
    return any(
        len(short) >= 4
        and long.startswith(stem := short.removesuffix("e"))
        and bool(
            _DERIVED.fullmatch(long[len(stem) :].removeprefix("e" * short.endswith("e")))
            or _DERIVED.fullmatch(long[len(stem) :])
        )
        and bool(lemmas(short, "VERB"))
        for short, long in pairs
    )


def says(name: str, words: str) -> bool:
    """Whether a name, such as an attribute's, is these words in other forms."""
    ours, theirs = content_words(words), content_words(name)
    return bool(ours) and len(ours) == len(theirs) and all(map(are_akin, ours, theirs))


def mentions(name: str, words: str) -> bool:
    """Whether a name has all these words, among others."""
    ours, theirs = content_words(words), content_words(name)
    return bool(ours) and all(any(are_akin(word, each) for each in theirs) for word in ours)
