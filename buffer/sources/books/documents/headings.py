"""What a heading's words say: the kind of division, its number and its title."""

from __future__ import annotations

import re
from typing import NamedTuple

from ....common.chronology.chapters import NUMERAL, OUTER_CHAPTERS, number_of

CHAPTER_WORDS = ("chapter", "stave", "canto", "episode", "adventure")
PART_WORDS = ("volume", "book", "part", "act")  # outermost first
_SHORT = {"ch": "chapter", "chap": "chapter", "vol": "volume", "pt": "part", "bk": "book"}
_WORD = "|".join([*CHAPTER_WORDS, *PART_WORDS, "letter", "scene", *_SHORT])
_MARK = r"\s*(?:[.:)\]|—–]+|-+(?=\s)|--)[\s.:—–-]*"
_FORMS = [
    re.compile(form, re.I | re.S)
    for form in (
        rf"(?P<word>{_WORD})(?:[. _-]+|(?=\d))(?:the )?(?P<number>{NUMERAL})(?![\w’'])"
        rf"(?:(?P<mark>{_MARK}|$)|[, _-]+)(?P<title>.*)",
        rf"(?:the )?(?P<number>{NUMERAL}) (?P<word>chapter|book|part)"
        rf"(?P<mark>{_MARK}|$)(?P<title>.*)",
        rf"(?P<word>{'|'.join(OUTER_CHAPTERS)}|interlude)(?P<mark>{_MARK}|$)(?P<title>.*)",
        rf"(?P<number>{NUMERAL})(?:(?P<mark>{_MARK}(?!\d)|$)|(?<=\d)[ _-]+(?!\d))(?P<title>.*)",
    )
]
_SENTENCE_END = re.compile(r"[.!?…:;,—–-][\"'”’»)\]_*]*$")
_LONGEST_TITLE = 100  # characters
_APPARATUS = re.compile(
    r"(table of )?contents|(list of )?illustrations|acknowledge?ments?|about the (author|type)s?"
    r"|copyright( page)?|dedication|title page|colophon|imprint|(also|other books) by .*"
    r"|praise for .*|(foot|end) ?notes|(author|transcriber|translator|editor)[’']?s[’']? notes?"
    r"|index|glossary|bibliography|dramatis person(ae|æ)|(cast|list) of characters",
    re.I,
)


class Name(NamedTuple):
    """ "CHAPTER IV. The Inn" has the word "chapter", the number 4 and the title "The Inn".

    A name is loose if only a space parts its number from its title, as in "3 Blind Mice".
    """

    word: str
    number: int | None
    title: str
    is_loose: bool = False


def name_of(heading: str) -> Name:
    text = " ".join(heading.split()).strip("*_~=—–-[] ")
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = found.groupdict()
            word = parts.get("word", "").lower()
            number = number_of(parts["number"]) if "number" in parts else None
            return Name(_SHORT.get(word, word), number, parts["title"], parts["mark"] is None)
    return Name("", None, text)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()))


def is_title(text: str) -> bool:
    """Whether the words are few, and capitalised as a title's are."""
    words = re.findall(r"[^\W\d_][\w’']*", text)
    is_capitalised = all(word[0].isupper() or len(word) < 5 for word in words)
    return (
        0 < len(text) <= _LONGEST_TITLE
        and bool(words)
        and is_capitalised
        and words[0][0].isupper()
        and words[-1][0].isupper()
    )


def apparatus(heading: str) -> str | None:
    """Name what stands under a heading that belongs to the edition, not to the story."""
    found = _APPARATUS.fullmatch(heading.strip(" .:*_"))
    return found[0].lower().removeprefix("table of ") if found else None
