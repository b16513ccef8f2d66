"""Reads and spells the lines of corrections.txt, by grammar/corrections.lark."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from lark import Token, Tree, UnexpectedInput

from ..errors import BadArgument, BadFile
from ..text import clipped
from .grammars import parser

Form = Literal["same", "different", "kind", "speaker", "stet"]
_FORMS = (
    "Write one of: `Dot is Dorothea Lacey`, `Tom is not Tom Reed`, `Pinchin Lane is a place`, "
    '`"Not forced" is said by the vicar`, `stet "the blue Morris": why`. A note starts with #.'
)
_LONGEST = 2000  # characters in a line
_BULLET = re.compile(r"^[-*•]\s+")
_LAST_STOP = re.compile(r"""(?<=["”»'’\w])\.$""")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\x1a]")
_DOUBLE_MARKS = re.compile('["“”„«»]')
_NUMBERED = re.compile(r"(?i)(book \w+,? )?chapter (\d+(\.\d+)?|[\w-]+)|the (pro|epi)logue")


class Phrase(NamedTuple):
    """A name or a quotation. `chapter`, such as "chapter 3", and the words that it comes `after`
    say which is meant."""

    words: str
    chapter: str = ""
    after: str = ""


class Correction(NamedTuple):
    """`other` is the second name, the kind, the speaker, or a stet's reason.

    `since` is the chapter that reveals two to be the same.
    """

    form: Form
    subject: Phrase
    other: Phrase = Phrase("")
    since: str = ""
    file: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def parse_corrections(lines: Iterable[str], file: str = "") -> list[Correction]:
    """Blank lines and notes are passed over. The error names every line that cannot be read."""
    found, faults = [], []
    for number, line in enumerate(lines, 1):
        text = _BULLET.sub("", " ".join(_INVISIBLE.sub("", line).split()))
        if text and not text.startswith("#"):
            try:
                found.append(_parsed(text)._replace(file=file, line=number))
            except BadArgument as error:
                faults.append(f"{file}:{number}: cannot read `{clipped(text, 80)}`. {error}")
    if faults:
        more = [f"and {len(faults) - 5} more lines of {file}."] if faults[5:] else []
        raise BadFile("\n".join(faults[:5] + more))
    return found


def _parsed(text: str) -> Correction:
    if len(text) > _LONGEST:
        raise BadArgument("It is too long. Quote a few words.")
    try:
        tree = parser("corrections", "start").parse(_LAST_STOP.sub("", text))
    except UnexpectedInput:
        if len(_DOUBLE_MARKS.findall(text)) % 2:
            raise BadArgument("A quotation mark is missing.") from None
        raise BadArgument(_FORMS) from None
    form, tokens = cast(Form, str(tree.data)), _tokens(tree)
    if form == "stet":
        reason = tokens.get("REASON", "").lstrip(":,;–—- ")
        reason += "." * bool(reason and _LAST_STOP.search(text))
        return Correction(form, _phrase(tree), Phrase(reason))
    subject, *others = (_phrase(each) for each in tree.children if isinstance(each, Tree))
    if form == "kind":
        return Correction(form, subject, Phrase(tokens["KIND"].split()[1].lower()))
    other = others[0]
    if form == "speaker":  # "in chapter 3" may end the line
        subject = Phrase(
            subject.words, subject.chapter or other.chapter, subject.after or other.after
        )
        return Correction(form, subject, Phrase(other.words))
    bare = other.words if f"{other.words} " in f"{text.rstrip('.')} " else ""  # with no marks
    if re.match(r"(said|spoken) by\b", bare):
        raise BadArgument('Say who does say it, as in `"Not forced" is said by the vicar`.')
    if re.match(r"an? ", bare):
        raise BadArgument(
            f"Say that {subject.words} is a person, is a place or is a thing, or give another name "
            "of theirs. Other facts belong in a sheet."
        )
    return Correction(form, subject, other, _chapter(tokens.get("SINCE", "")))


def _tokens(tree: Tree[Token]) -> dict[str, str]:
    return {each.type: str(each) for each in tree.children if isinstance(each, Token)}


def _chapter(words: str) -> str:
    return words.partition(" ")[2].strip('"“”')


def _phrase(tree: Tree[Token]) -> Phrase:
    tokens = [each for each in tree.children if isinstance(each, Token)]
    name = " ".join(each for each in tokens if each.type == "WORD").rstrip(",")
    quoted = [each[1:-1].strip() for each in tokens if each.type == "QUOTATION"]
    words, *after = [name, *quoted] if name else quoted
    if not any(map(str.isalnum, words)):
        raise BadArgument("A name or a quotation needs a word in it.")
    return Phrase(words, _chapter(_tokens(tree).get("CHAPTER", "")), "".join(after))


def _quoted(words: str) -> str:
    return '"{}"'.format(_DOUBLE_MARKS.sub("'", " ".join(words.split())))


def _in(word: str, chapter: str) -> str:
    return chapter and f" {word} {chapter if _NUMBERED.fullmatch(chapter) else _quoted(chapter)}"


def _spelt(phrase: Phrase, *, quoted: bool = False) -> str:
    """A name is quoted if it might be taken for the grammar's own words."""
    words = " ".join(phrase.words.split())
    keyword = r"(?i)(?<!\S)(is|isn.t|said|spoken|stet|in|from|after|an?)(?!\S)|^\W|[\"“”„«»#]|[.,]$"
    words = _quoted(words) if quoted or re.search(keyword, words) else words
    return words + _in("in", phrase.chapter) + (phrase.after and f" after {_quoted(phrase.after)}")


def spell(correction: Correction) -> str:
    """Return one line that reads back as this correction, whatever its words hold."""
    form, subject, other, since, *_ = correction
    if form == "stet":
        reason = " ".join(other.words.split())
        return f"stet {_spelt(subject._replace(after=''), quoted=True)}{reason and f': {reason}'}"
    verb = {"same": "is", "different": "is not", "kind": "is a", "speaker": "is said by"}[form]
    first = _spelt(subject, quoted=form == "speaker")
    return f"{first} {verb} {_spelt(other)}{_in('from', since)}"
