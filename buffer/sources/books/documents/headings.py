"""What a heading's words say: the kind of division, its number and its title."""

from __future__ import annotations

import re
from typing import NamedTuple

from ....common.chronology.chapters import NUMERAL, OUTER_CHAPTERS, Path, number_of, path_of

CHAPTER_WORDS = ("chapter", "stave", "canto", "episode")
PART_WORDS = ("volume", "book", "part", "act")
UNCOUNTED = (*OUTER_CHAPTERS, "interlude")
LONGEST_TITLE = 100  # characters
_SAME_AS = {"ch": "chapter", "chap": "chapter", "adventure": "chapter",
            "vol": "volume", "pt": "part", "bk": "book"}  # fmt: skip
_WORD = "|".join([*CHAPTER_WORDS, *PART_WORDS, *_SAME_AS, "letter", "scene"])
_NUMBER = rf"(?P<number>{NUMERAL})(?P<suffix>(?<=\d)(?:\.[0-9]{{1,2}}|[a-h]))?(?![^\W_]|[’'])"
_MARK = r"(?P<mark>\s*(?:[.:)\]|—–]|-(?=[\s-]))[\s.:—–-]*|$)"
_FORMS = [
    re.compile(rf"{form}(?P<title>.*)", re.I)
    for form in (
        rf"(?P<word>{_WORD})[. _-]*(?:(?<![a-z])|(?=\d))(?:the )?{_NUMBER}(?:{_MARK}|[, _-]+)",
        rf"(?:the )?{_NUMBER} (?P<word>chapter|book|part){_MARK}",
        rf"(?P<word>{'|'.join(UNCOUNTED)}){_MARK}",
        rf"(?P<word>interlude) (?={NUMERAL}\b)",
        rf"(?!\d{{4}}){_NUMBER}(?:{_MARK}|(?<=\d)[ _-]+)(?!\d)",
    )
]
# What starts like a bare number and is none: "Liv", "C. S. Lewis", "3 May", "9 p.m."
_NO_NUMBER = re.compile(
    r"[IVXLC][ivxlc]+\b|[VXLC]\. [A-Z]\.|[LC]\. [A-Z][a-z]+( [A-Z][a-z]+)?$|\d+ (?i:[ap]\.?m"
    r"|january|february|march|april|may|june|july|august|september|october|november|december)\b"
)
_SENTENCE_END = re.compile(r"[.!?…:;,—–-][\"'”’»)\]_*]*$")
_SMALL_WORD = re.compile(
    "a|an|and|as|at|but|by|de|for|from|in|into|nor|of|on|or|over|the|to|up|upon|van|von|with"
)
_APPARATUS = re.compile(
    r"(table of )?contents|(list of )?illustrations|acknowledge?ments?|about the authors?"
    r"|copyright( page)?|dedication|title page|colophon|(also|other books) by .*"
    r"|praise for .*|(foot|end) ?notes|(author|transcriber|translator)[’']?s[’']? notes?"
    r"|index|glossary|bibliography|dramatis person(ae|æ)|(cast|list) of characters",
    re.I,
)


class Name(NamedTuple):
    """The parts of a heading. In `CHAPTER IV. The Inn` they are "chapter", 4 and "The Inn".

    A name is loose if only a space follows its number, as in "3 Blind Mice". `suffix` is the
    rest of a number such as 4a or 4.2.
    """

    word: str
    number: int | None
    title: str
    is_loose: bool = False
    suffix: str = ""

    @property
    def path(self) -> Path:
        return path_of(f"{self.number}{self.suffix}") or ()


def name_of(heading: str) -> Name:
    whole = " ".join(heading.split())
    text = whole.strip("*_~=—–-[] ").replace("\u2011", "-")
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = found.groupdict()
            word, suffix = parts.get("word", "").lower(), parts.get("suffix") or ""
            if not word.isascii() or (not word and _NO_NUMBER.match(text)):
                break
            number = number_of(parts["number"]) if "number" in parts else None
            is_loose = parts.get("mark") is None or bool(suffix and not word)
            return Name(_SAME_AS.get(word, word), number, parts["title"], is_loose, suffix)
    return Name("", None, whole)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:].rstrip()))


def is_title(text: str) -> bool:
    """Whether the words are few, and capitalised as a title's are."""
    words = re.findall(r"\b[^\W\d_][\w’'-]*", text) if len(text) <= LONGEST_TITLE else []
    return bool(words) and all(
        word[0].isupper() or (0 < n < len(words) - 1 and _SMALL_WORD.fullmatch(word))
        for n, word in enumerate(words)
    )


def apparatus(heading: str) -> str | None:
    """Name what stands under a heading that belongs to the edition, not to the story."""
    found = _APPARATUS.fullmatch(heading.strip(" .:*_"))
    return found[0].lower().removeprefix("table of ") if found else None
