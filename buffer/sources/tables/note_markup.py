"""What one Markdown note says of itself, as Obsidian and Dataview read it: fields, links, tags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml

from ...errors import BadFile
from ..intake.telling import Named

_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_UNREAD = re.compile(r"(```|~~~).*?\1|`[^`\n]+`|%%.*?%%|<!--.*?-->", re.S)
# In a table, the bar before a link's label is escaped.
_WIKI_LINK = r"\[\[(?P<note>[^\[\]|#^\\]+)(?:[#^][^\[\]|]*)?(?:\\?\|[^\[\]]*)?\]\]"
_MARKDOWN_LINK = (
    r"\[[^\[\]]*\]\((?!<?(?:[a-zA-Z][\w+.-]*:|#|//))"
    r"(?P<path><[^<>]+>|(?:[^\s()]|\([^\s()]*\))+)(?:\s+\"[^\"]*\")?\)"
)
_LINK = re.compile(rf"(?<![!\\])(?:{_WIKI_LINK}|{_MARKDOWN_LINK})")
_KEY = r"[*_]*([^\W\d_][\w /'’-]{0,40}?)[*_]*::(?:[*_]+(?=\s))?[ \t]*"
_LINE_FIELD = re.compile(rf"(?:[-+*>\s]|\d+[.)])*?{_KEY}(\S.*)")
_FIELD_OPENING = re.compile(rf"([\[(]){_KEY}")
_TASK = re.compile(r"[>\s]*[-+*] \[.\] ")
_TAGS = re.compile(r"\s*(?:#[\w/-]+[\s,]*)+")
_OBSIDIANS = {"cssclass", "cssclasses", "publish", "permalink", "created", "modified", "updated"}
_MOST_VALUES = 1000


class Field(NamedTuple):
    line: int
    key: str
    cell: Any


class Note(NamedTuple):
    """`links` are those outside any field, each with its line."""

    fields: list[Field]
    links: list[tuple[int, str]]
    tags: list[str]


def parse_note(text: str) -> Note:
    front = _FRONT.match(text)
    start = front.end() if front else 0
    body = _UNREAD.sub(lambda found: "\n" * found[0].count("\n"), text[start:])
    fields = list(_front_matter(front[1], text.count("\n", 0, front.start(1)))) if front else []
    links: list[tuple[int, str]] = []
    tags: list[str] = []
    for number, line in enumerate(body.split("\n"), text.count("\n", 0, start) + 1):
        inline, rest = _inline_fields(line)
        if not _TASK.match(line):  # a task's fields, such as its due date, are its own
            fields += [Field(number, key, _cell(value.strip())) for key, value in inline]
        links += [(number, _target(link)) for link in _LINK.finditer(rest)]
        if _TAGS.fullmatch(line):  # a tag within a sentence need not be about the note
            tags += re.findall(r"[\w/-]+", line)
    for _, key, cell in fields:
        if key.lower() in ("tag", "tags"):
            tags += re.findall(r"[\w/-]+", " ".join(listed(cell)))
    kept = [f for f in fields if f.cell not in ("", []) and f.key.lower() not in _OBSIDIANS]
    return Note(kept, links, tags)


def listed(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def _inline_fields(line: str) -> tuple[list[tuple[str, str]], str]:
    """Return a line's `key:: value`, or each `[key:: value]` and `(key:: value)`, and the rest."""
    fields, rest, at = [], "", 0
    while opening := _FIELD_OPENING.search(line, at):
        end = _closing(line, opening.start())
        if end is None:
            break
        fields.append((opening[2], line[opening.end() : end]))
        rest, at = rest + line[at : opening.start()], end + 1
    rest += line[at:]
    if whole := _LINE_FIELD.fullmatch(rest):
        return [(whole[1], whole[2]), *fields], ""
    return fields, rest


def _closing(line: str, start: int) -> int | None:
    """Return where the bracket at `start` is closed. A value may hold links, and so brackets."""
    steps, depth = {"[": 1, "]": -1} if line[start] == "[" else {"(": 1, ")": -1}, 0
    for at in range(start, len(line)):
        depth += steps.get(line[at], 0)
        if not depth:
            return at
    return None


def _target(link: re.Match[str]) -> str:
    path = link["note"] or unquote(link["path"].strip("<>").partition("#")[0])
    return re.sub(r"\.(md|markdown)$", "", path.rpartition("/")[2].strip(), flags=re.I)


def _cell(text: str) -> Any:
    """Text that is only links is those things. In other text, a link is just its name."""
    links = [Named(_target(link), "") for link in _LINK.finditer(text)]
    if links and not re.sub(r"[\s,;&]|\band\b", "", _LINK.sub("", text)):
        return links[0] if len(links) == 1 else links
    return _LINK.sub(_target, text)


def _quoted(found: re.Match[str]) -> str:
    return found[1] + "'" + found[2].replace("'", "''") + "'"


def _front_matter(text: str, above: int) -> Iterator[Field]:
    # Unquoted, a link would be a list inside a list, or no YAML at all.
    link = r"\[\[(?!\[).*\]\]|\[[^\[\]\n]*\]\(.*\)"
    quoted = re.sub(rf"^([^:\n]*: +| *- +)({link})[ \t]*$", _quoted, text, flags=re.M)
    try:
        root = yaml.compose(quoted, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f" at line {above + mark.line + 1}" if mark else ""
        raise BadFile(
            f"its front matter is not valid YAML{line}; "
            "put quotes round text that holds `: ` or starts with a bracket"
        ) from None
    for key, node in root.value if isinstance(root, yaml.MappingNode) else ():
        parts = node.value[:_MOST_VALUES] if isinstance(node, yaml.SequenceNode) else [node]
        cells = [
            _cell(part.value)
            for part in parts
            if isinstance(part, yaml.ScalarNode) and part.value not in ("", "~", "null")
        ]
        flat = [one for cell in cells for one in listed(cell)]
        line_number = above + key.start_mark.line + 1
        yield Field(line_number, str(key.value), flat[0] if len(flat) == 1 else flat)
