"""A Markdown file without what writers' tools add to CommonMark: front matter, comments, notes.

These are cut before parsing because a comment may start in one block and end in another.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import yaml

from .breaks import UNSEEN
from .model import LeftOut
from .plain import without_notes

_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_KEY = re.compile(r"""^["']?(\w[\w./()-]*(?: [\w./()-]+){0,3})["']? *:(?:[ \t]+(.*))?$""", re.M)
_FIELD_NAME = r"[^\W\d][\w -]{0,40}"


def _between(opener: str, closer: str) -> str:
    """An opener that is never closed takes nothing with it, even if a later one is."""
    return rf"{re.escape(opener)}(?:(?!{re.escape(opener)})[\s\S])*?{re.escape(closer)}"


# A group's name says what is left out, or starts with `shown` for the part that stays.
_MARKS = re.compile(
    "|".join(
        (
            r"(?P<shown_code>^[ \t]*```[\s\S]*?^[ \t]*```|`[^`\n]+`|\\[\[%^{=])",
            r"(?P<comment>%%[\s\S]*?%%|^%%[\s\S]*"
            f"|{_between('<!--', '-->')}|{_between('{>>', '<<}')})",
            f"(?P<deleted_text>{_between('{--', '--}')}|{_between('{~~', '~>')}"
            f"|{_between('<del>', '</del>')}|{_between('<s>', '</s>')})",
            r"(?P<footnote>^ {0,3}\[\^[^\]\s]+\]:.*|\^\[(?:[^\[\]]|\[\[?[^\[\]]*\]\]?)*\])",
            r"(?P<embedded_file>!\[\[[^\[\]\n]+\]\])",
            rf"(?P<property>^[-* \t]*+{_FIELD_NAME}\**::[ \t].*"
            rf"|^(?:[ \t]*\[{_FIELD_NAME}::.*\])+[ \t]*$)",
            r"\[\[[^\[\]|\n]+\|(?P<shown_alias>[^\[\]\n]+)\]\]",
            r"\[\[(?:[^\[\]#\n]*/)?#?(?P<shown_link>[^\[\]#\n]+?)(?:\.md)?(?:#[^\[\]\n]*)?\]\]",
            rf"[\[(]{_FIELD_NAME}:: *(?:\[\[)?(?P<shown_value>[^\[\]()\n]*)(?:\]\])?[\])]",
            r"\[(?P<shown_span>[^\[\]\n]*)\]\{[.#][^{}\n]*\}",  # Pandoc's
            r"\[\^[^\]\s]+\]|<sup>[\d*†]+</sup>",  # a note's mark
            r"\{\+\+|\+\+\}|~~\}|\{==|==\}|(?<![=\w])==(?=[^=\s])|(?<=[^=\s])==(?!=)",
            r"(?:^| )\^[A-Za-z0-9-]+[ \t]*$",  # a block's id
            r"(?:^#[^\W\d][\w/-]*|^|(?<=[.!?\"”]))(?: +#[^\W\d][\w/-]*)+[ \t]*$",  # tags
            r"^#[^\W\d][\w/-]*[ \t]*$",
            r" \{(?:-|[#.][^{}\n]*)\}[ \t]*$|^:{3,}.*|^\\(?:newpage|pagebreak|clearpage)\b",
            _between("<style", "</style>"),
            _between("<script", "</script>"),
            f"[{UNSEEN}]+",
        )
    ),
    re.M,
)
_WRAPPED_NOTE = r"(?:(?<![.!?\"”)])\n(?!\[\^|#)[ \t]*\S.*)"
_REST_OF_NOTE = re.compile(rf"(?:{_WRAPPED_NOTE}|\n+(?: {{4}}|\t).*)*")
_REST_OF_NOTE_AMONG_INDENTS = re.compile(f"{_WRAPPED_NOTE}*")
_INDENTED = re.compile(r"^(?: {4}|\t)[ \t]*[\w\"“‘]", re.M)


def _front_matter(text: str) -> re.Match[str] | None:
    """A story may open with a rule too, so it is front matter only if it is made of keys."""
    front = _FRONT.match(text)
    if not front or not front[1].strip():
        return front
    keys = [_KEY.match(line) for line in front[1].split("\n") if re.match(r"[^\s#\]}-]", line)]
    found = [key for key in keys if key]
    is_prose = all(
        key[1][0].isupper()
        and re.search(r"[.!?][\"”’]?\s*$", key[2] or "")
        and (" " in key[1] or front[1][0] == "\n")
        for key in found
    )
    return front if not is_prose and keys[0] and 2 * len(found) > len(keys) else None


def _properties(front: str) -> dict[str, Any]:
    try:
        loaded = yaml.load(front, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):  # a slip in the front matter must not cost the chapter
        loaded = None
    pairs = loaded.items() if isinstance(loaded, dict) else _KEY.findall(front)
    return {str(key).lower(): value for key, value in pairs}


class Source:
    """`text` is what remains to be parsed, and `given` leads from it back to the file."""

    def __init__(self, whole: str, name: str) -> None:
        self.name = name
        whole, self.left_out = without_notes(whole.replace("\u00a0", " "), name)
        self._whole = whole
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", whole))]
        front = _front_matter(whole)
        self.properties = _properties(front[1]) if front else {}
        self.given: list[int] = []
        kept = []
        for start, end in self._kept(front.end() if front else 0):
            kept.append(whole[start:end])
            self.given += range(start, end)
        self.given.append(len(whole))
        # Writers part scenes with tildes, which would open a block of code.
        self.text = re.sub(r"(?m)^~{3,}(?=[ \t]*$)", lambda row: "*" * len(row[0]), "".join(kept))

    def line(self, index: int) -> int:
        """Return the line of the file on which `text[index]` stands."""
        return bisect_right(self._line_starts, self.given[index])

    def _kept(self, at: int) -> Iterator[tuple[int, int]]:
        whole = self._whole
        first_note = whole.find("\n[^", at)
        indents = _INDENTED.search(whole, at, max(first_note, at))
        rest_of_note = _REST_OF_NOTE_AMONG_INDENTS if indents else _REST_OF_NOTE
        while mark := _MARKS.search(whole, at):
            start, at_end, kind = mark.start(), mark.end(), mark.lastgroup or ""
            yield at, start
            if kind == "footnote" and mark[0][0] != "^":
                rest = rest_of_note.match(whole, at_end)
                at_end = rest.end() if rest else at_end
            if kind.startswith("shown"):
                yield mark.span(kind)
            elif kind:
                self._leave_out(kind.replace("_", " "), start, at_end)
            # A comment on a line of its own leaves no blank line in its paragraph.
            is_alone = kind == "comment" and whole[start - 1 : start] == "\n"
            at = at_end + (is_alone and whole[at_end : at_end + 1] == "\n")
        yield at, len(whole)

    def _leave_out(self, kind: str, start: int, end: int) -> None:
        text = " ".join(self._whole[start:end].split())
        self.left_out.append(LeftOut(kind, text, self.name, bisect_right(self._line_starts, start)))
        if kind == "property":
            for key, value in re.findall(rf"({_FIELD_NAME})\**:: *([^\]]*)", text):
                self.properties.setdefault(key.lower(), value)
