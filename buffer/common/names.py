"""How names are compared, by an import and by a look-up alike. The more exact match wins."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Container
from functools import lru_cache
from itertools import takewhile

from .ids import is_id

_IGNORED = frozenset({"the", "a", "an", "my", "your", "his", "her", "its", "our", "their"})
# A place whose id ends in one of these is "the kitchen", and any other is "Baker Street".
_COMMON_PLACES = frozenset(
    {
        "attic", "barn", "beach", "bedroom", "bridge", "cabin", "camp", "castle", "cave", "cell",
        "cellar", "cells", "chapel", "church", "city", "corridor", "cottage", "court", "crypt",
        "deck", "dock", "dungeon", "farm", "field", "forest", "galley", "gate", "hall", "harbor",
        "harbour", "home", "hospital", "hotel", "house", "inn", "island", "kitchen", "lab",
        "library", "lighthouse", "market", "mill", "office", "palace", "pantry", "parlor",
        "parlour", "prison", "quay", "river", "roof", "room", "school", "shed", "shop", "stable",
        "stables", "stairs", "station", "streets", "study", "tavern", "temple", "tower", "town",
        "tunnel", "vault", "village", "well", "woods", "workshop", "yard",
    }
)  # fmt: skip
_APOSTROPHES = re.compile("['’‘ʼ]")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_MINUS = re.compile(r"(?<![^\s(])[-−](?=\d)")
_NOT_A_LETTER = re.compile(r"[\W_]")
_STROKED = str.maketrans("øłđħı", "oldhi")
_LONGEST = 5000  # no name is so long, and normalising can be quadratic
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "esq"})


@lru_cache(maxsize=65536)
def spelling_key(name: str) -> str:
    """A name without its case or punctuation. Accents, signs and symbols still count."""
    text = unicodedata.normalize("NFC", _MINUS.sub("minus ", _APOSTROPHES.sub("", name)).lower())
    kept = (c if c == "#" or unicodedata.category(c)[0] in "LMNS" else " " for c in text)
    return " ".join("".join(kept).split()) or name.strip()


def name_key(name: str) -> str:
    """A name's `spelling_key`, without a leading "the"."""
    return spelling_key(name).removeprefix("the ")


def _gap(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] == "M" else " "


def plain_words(text: str) -> str:
    """Text without its case, accents, articles, possessives or punctuation."""
    if len(text) > _LONGEST:
        return text
    text = unicodedata.normalize("NFKD", _MINUS.sub("minus ", _POSSESSIVE.sub("", text.casefold())))
    words = _NOT_A_LETTER.sub(_gap, _ACCENTS.sub("", text).translate(_STROKED)).split()
    # The last word is never an article: "Plan A" is not "the plan".
    kept = [word for word in words[:-1] if word not in _IGNORED] + words[-1:]
    return " ".join(kept) or text.strip()


def likeness(given: str, name: str) -> int:
    """How many of the stricter comparisons two names pass, whose plain words agree."""
    if max(len(given), len(name)) > _LONGEST:
        return 0
    return (name_key(given) == name_key(name)) + (spelling_key(given) == spelling_key(name))


def short_forms(name: str, known_titles: Container[str]) -> set[str]:
    """Return what Dr Ada Lovel may also be called: Ada, Lovel, Ada Lovel and Dr Lovel."""
    words = [word for word in name.split() if name_key(word) not in _SUFFIXES]
    titles = list(takewhile(lambda word: name_key(word) in known_titles, words))
    own = [word.rstrip(",") for word in words[len(titles) :]]
    if not own or len(own) > 4 or not all(word[:1].isupper() for word in (own[0], own[-1])):
        return set()
    if name_key(own[0]) in _IGNORED or any(map(_POSSESSIVE.search, own)):
        return set()
    parts = {own[0], own[-1], " ".join(own), *([f"{own[0]} {own[-1]}"] if own[2:] else [])}
    forms = parts | {" ".join([*titles, part]) for part in parts}
    return {form for form in forms if len(form) > 2} - {name}


def sound_of(word: str) -> str:
    """Return a code that is equal for words which sound alike in English."""
    from jellyfish import metaphone

    return metaphone(word[:_LONGEST])


def letters_apart(one: str, other: str) -> int:
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(one[:_LONGEST], other[:_LONGEST])


def id_in_words(text: str) -> str:
    """What to call a thing that has no name. An id such as x:a or a:12 has nothing better."""
    namespace, _, own = text.partition(":")
    words = " ".join(re.split("[_:]", own)).strip()
    if not is_id(text) or namespace in ("a", "c", "knows") or not re.search(r"[^\W\d]{2}", words):
        return text
    if namespace == "event" and (numbered := re.search(r"\b(speech|passage) \d[\d ]*$", words)):
        return f"a {numbered[1]}"
    is_proper_place = namespace == "place" and not (
        words.split()[-1] in _COMMON_PLACES or words in ("garden", "road", "street", "park")
    )
    if namespace in ("person", "char", "character") or is_proper_place:
        return string.capwords(words)
    return words if re.search(r"\d|^(the|an?) ", words) else f"the {words}"


def word_count(text: str) -> int:
    """A combining accent is part of its word, though Python's `\\w` leaves it out."""
    gaps = {ord(c): " " for c in set(text) if unicodedata.category(c)[0] in "PZC"}
    return len(text.translate(gaps).split())
