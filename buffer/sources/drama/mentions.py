"""Finds a play's people in its directions and headings."""

from __future__ import annotations

import re

from ...common.ids import slug
from ...common.names import spelling_key

_TOKEN = re.compile(r"\w+['’]s\b|\w+(?:-\w+)*|[,.;:&]")
_ARTICLES = {"the", "der", "die", "das", "le", "la", "l", "el", "il"}
_VOICES = ("голос", "voice", "stimme", "voix")
_ENDINGS = re.compile("|n|en|[аеиоуыюя][а-я]{0,2}")  # German and Russian cases
Words = tuple[str, ...]


def _words(text: str) -> Words:
    found = tuple(_key(word) for word in _TOKEN.findall(text) if slug(word))
    return found[1:] if len(found) > 1 and found[0] in _ARTICLES else found


def _key(word: str) -> str:
    return spelling_key(word).replace("ё", "е")


def _is_case_of(word: str, name: str) -> bool:
    stem = next((n for n in range(len(name)) if word[n : n + 1] != name[n]), len(name))
    fits = stem >= 4 and stem >= len(name) - (1 if name.isascii() else 2)
    return word == name or (fits and len(word) > stem and bool(_ENDINGS.fullmatch(word[stem:])))


class Names:
    """An index from names to cast members.

    A full name is tried first, then the label above a speech, then a single word of a name.
    """

    def __init__(self) -> None:
        self._ranks: tuple[dict[Words, set[str]], ...] = {}, {}, {}
        self._longest = 1

    def add(self, name: str, key: str, rank: int = 0) -> None:
        if words := _words(name):
            self._ranks[rank].setdefault(words, set()).add(key)
            self._longest = max(self._longest, len(words))
        parts = name.strip(" .").split()
        for part in parts if rank == 0 and len(parts) > 1 and name.istitle() else ():
            if len(part) >= 4:
                self.add(part, key, 2)

    def add_label(self, label: str, key: str) -> None:
        if not label.lower().startswith(_VOICES):
            self.add(label, key, 1)

    def _exactly(self, words: Words) -> set[str]:
        return next((names[words] for names in self._ranks if words in names), set())

    def _inflected(self, words: Words) -> set[str]:
        for names in self._ranks:
            alike = [
                keys
                for name, keys in names.items()
                if len(name) == len(words) and all(map(_is_case_of, words, name))
            ]
            if alike:
                return set[str]().union(*alike)
        return set()

    def keys_of(self, name: str) -> list[str]:
        return sorted(self._exactly(_words(name)))

    def keys_in(self, text: str, *, inflected: bool = False) -> list[str]:
        marked, keys = self.marked(text)
        numbers = re.findall(r"[@%](\d+)" if inflected else r"@(\d+)", marked)
        return sorted({keys[int(number)] for number in numbers} - {""})

    def marked(self, text: str) -> tuple[str, list[str]]:
        """Return the text with `@0`, `@1`… for its names, and the key of each.

        The longest name wins: Lady Macbeth, not Macbeth. An inflected name is marked with `%`.
        """
        tokens = _TOKEN.findall(text)
        plain = [_key(token) for token in tokens]
        out: list[str] = []
        keys: list[str] = []
        place = 0
        while place < len(tokens):
            runs = [
                tuple(plain[place : place + n])
                for n in range(min(self._longest, len(plain) - place), 0, -1)
            ]
            found = (
                (mark, len(run), who)
                for run in runs
                if all(word.replace("-", "").replace(" ", "")[:1].isalnum() for word in run)
                for mark, find in (("@", self._exactly), ("%", self._inflected))
                if (who := find(run))
            )
            mark, length, who = next(found, ("", 1, set()))
            out.append(f"{mark}{len(keys)}" if mark else tokens[place].lower())
            keys += [min(who) if len(who) == 1 else ""] if mark else []
            place += length
        return " ".join(out), keys
