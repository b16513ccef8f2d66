"""Makes English sentences of subjects, verbs and objects, and joins those that are alike."""

from __future__ import annotations

import gzip
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

_VERB_FORMS = ("VBD", "VBN", "VBG", "VBZ")


class Statement(NamedTuple):
    """One clause, with its parts already in words."""

    subjects: tuple[str, ...]
    verb: str  # the lemma and what stays with it: "pick up", "be in"
    objects: tuple[str, ...] = ()
    rest: str = ""  # its other roles and its time, with a leading space or comma
    is_past: bool = False
    is_negated: bool = False
    is_plural: bool = False

    def __str__(self) -> str:
        if not self.subjects:
            return str(self._passive()) if self.objects else self.verb + self.rest
        words = (listed(self.subjects), self._verb(), listed(self.objects))
        return " ".join(filter(None, words)) + self.rest

    def _passive(self) -> Statement:
        lemma, *particles = self.verb.split()
        verb = " ".join(["be", inflected(lemma, "VBN"), *particles])
        return self._replace(subjects=self.objects, verb=verb, objects=())

    def _verb(self) -> str:
        lemma, *after = self.verb.split()
        is_one = len(self.subjects) == 1 and not self.is_plural
        if lemma == "be":
            words = [(("are", "is"), ("were", "was"))[self.is_past][is_one]]
            words += ["not"] * self.is_negated
        elif self.is_negated:
            words = ["did" if self.is_past else "does" if is_one else "do", "not", lemma]
        elif self.is_past or is_one:
            words = [inflected(lemma, "VBD" if self.is_past else "VBZ")]
        else:
            words = [lemma]
        return " ".join([*words, *after])


@cache
def inflected(lemma: str, tag: str) -> str:
    """A word's form, by its Penn Treebank tag. Only its last word changes."""
    *before, word = lemma.split()
    kind, column = ("noun", 0) if tag == "NNS" else ("verb", _VERB_FORMS.index(tag))
    line = re.search(rf"^{re.escape(word)},{kind},(.*)", _inflections(), re.MULTILINE)
    forms = line[1].split(",") if line else []
    if len(forms) <= column:
        ending = "s" if tag in ("NNS", "VBZ") else "d" if word.endswith("e") else "ed"
        return lemma + ending
    choices = (forms[column] or forms[0]).split("/")
    return " ".join([*before, choices[-1 if word == "lie" else 0]])  # "lied", and not "lay"


@cache
def _inflections() -> str:
    """LemmInflect's table. Importing that package would load spaCy, which takes seconds."""
    path = distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")
    return gzip.decompress(Path(str(path)).read_bytes()).decode()


def listed(parts: Iterable[str], last: str = "and") -> str:
    *others, final = list(dict.fromkeys(parts)) or [""]
    joint = "; " if any("," in part for part in others) else ", "
    return f"{joint.join(others)} {last} {final}" if others else final


def sentence(words: str) -> str:
    """An id or a name such as "de Winter" keeps its small letter."""
    if words.startswith(("the ", "a ", "an ", "it ")):
        words = words[0].upper() + words[1:]
    return words if words.endswith((".", "!", "?", "”")) else f"{words}."


def joined(statements: Iterable[Statement]) -> list[Statement]:
    """Those that differ only in their objects become one, and then those that differ in subject."""
    return _joined_by("subjects", _joined_by("objects", list(statements)))


def _joined_by(part: str, statements: Sequence[Statement]) -> list[Statement]:
    groups: dict[tuple[Statement, bool], dict[str, None]] = {}
    for each in statements:
        words = getattr(each, part)
        groups.setdefault((_with(each, part, ()), bool(words)), {}).update(dict.fromkeys(words))
    return [_with(rest, part, tuple(words)) for (rest, _), words in groups.items()]


def _with(statement: Statement, part: str, words: tuple[str, ...]) -> Statement:
    if part == "subjects":
        return statement._replace(subjects=words)
    return statement._replace(objects=words)
