"""Reads YAML that is a list of items, one item or `items: [...]`, in any number of documents.

Only the parser is used, so nothing is ever constructed, and a bare word means what it would in
JSON: `no`, `007`, `12:30` and `2031-05-02` are text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

from ...common.chronology.calendars import Calendar, read_calendar
from ...common.values import plain_number
from ...errors import BadArgument, BadFile
from ...text import brief, count_parts
from ..files import Entry, FactsFile
from ..intake.cells import typed
from ..intake.columns import IGNORE, Headers, names_chapters

_NUMBER = re.compile(r"([-+]?)(0|[1-9][0-9]{0,300})(\.[0-9]{1,300})?([eE][+-]?[0-9]{1,2})?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_STANDARD = "tag:yaml.org,2002:"
_MOST_REPEATED = 200_000  # each 100 characters of a text count as a value
_BARE = "bare"
_TAGS = {_BARE, *(_STANDARD + tag for tag in ("map", "seq", "int", "float", "bool", "null"))}


class _Parser(yaml.BaseLoader):  # not the C one, which deep nesting crashes
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0]:
            return _BARE
        return super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


class _Object(dict[str, Any]):
    """`spelt` has its numbers as they were written, since chapter 1.10 is not chapter 1.1."""

    spelt: dict[str, str]


class _Values:
    """An anchored node is read once, however often it is referred to."""

    def __init__(self) -> None:
        self.known: dict[yaml.Node, Any] = {}

    def of(self, node: yaml.Node) -> Any:
        if node.tag in (f"{_STANDARD}str", f"{_STANDARD}timestamp") and type(node.value) is str:
            return node.value
        if node.tag not in _TAGS:
            raise BadArgument(f"the tag {brief(node.tag)} is not read; write a plain value")
        if isinstance(node, yaml.ScalarNode):
            if _NUMBER.fullmatch(node.value):
                return plain_number(Decimal(node.value))
            return _WORDS.get(node.value.lower(), node.value)
        if node not in self.known:
            is_list = isinstance(node, yaml.SequenceNode)
            self.known[node] = list(map(self.of, node.value)) if is_list else self._object(node)
        return self.known[node]

    def _object(self, node: yaml.Node) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        fields: dict[str, Any] = {}
        spelt: dict[str, str] = {}
        for key, part in node.value:
            value = self.of(part)
            if not isinstance(key, yaml.ScalarNode):
                raise BadArgument("a key must be text; put quotes round a value in braces")
            if key.value in fields:
                raise BadArgument(f"`{key.value}` is given twice in one item; keep one")
            if key.value != "<<":
                fields[key.value] = value
                spelt[key.value] = part.value if type(value) in (int, float) else ""
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, _Object):
                    raise BadArgument("`<<` must refer to a mapping")
                inherited, spelt = base | inherited, base.spelt | spelt
        whole = _Object(inherited | fields)
        whole.spelt = spelt
        return whole


def _calendar(node: yaml.Node, file: FactsFile) -> Calendar:
    try:
        return read_calendar(_Values().of(node))
    except BadArgument as error:
        raise BadFile(f"{file.name}:{node.start_mark.line + 1}: {error}") from None


def calendar_in(path: str) -> dict[str, Any]:
    found: list[Calendar] = []
    read(FactsFile(path, use_calendar=found.append))
    if not found:
        raise BadFile(f"{path} has no calendar. Give it `calendar:`, with `months:` under that.")
    return found[0].described()


def _item_nodes(root: Any, file: FactsFile, headers: Headers) -> list[Any]:
    if isinstance(root, yaml.SequenceNode):
        return list(root.value)
    if isinstance(root, yaml.ScalarNode):
        return [root] if root.value else []
    parts = {str(key.value): part for key, part in root.value}
    if "entity" not in parts and ("calendar" in parts or "months" in parts):
        file.use_calendar(_calendar(parts.pop("calendar", root), file))
        if "months" in parts or not parts:
            return []
        root.value = [pair for pair in root.value if pair[0].value != "calendar"]
    lists = [name for name in parts if name.lower() in ("items", "facts")]
    if not lists or "entity" in parts:
        return [root]
    if len(lists) > 1 or len(parts) < len(root.value):
        raise BadFile(f"{file.name}: a key is given twice at the top. Put the items in one list.")
    for name, part in parts.items():
        place = f"{file.name}:{part.start_mark.line + 1}"
        if name != "name" and headers.field(name) not in (None, IGNORE):
            raise BadFile(
                f"{place}: `{name}` has no effect beside `{lists[0]}`. Give it on each item, or "
                "as an option of `fabulog import`."
            )
        if name not in lists:
            file.warn(f"{place}: `{name}` is left out")
    return _item_nodes(parts[lists[0]], file, headers) if parts[lists[0]] is not root else []


def _fields(given: _Object, headers: Headers, ignored: set[str]) -> dict[str, Any]:
    item = {}
    for key, value in given.items():
        field = headers.field(key) or key
        if field in item:
            raise BadArgument(f"two keys stand for {field}; keep one")
        if field == IGNORE:
            ignored.add(key)
        elif value is not None and (value != "" or field == "value"):
            item[field] = (field == "told_at" and given.spelt.get(key)) or value
    if item and not item.keys() & {"entity", "attribute", "value"}:
        raise BadArgument(
            "this has no entity, attribute or value; write a list with one item for each "
            "fact, as in `- {entity: Ada, attribute: location, value: Hall}`"
        )
    return item


def read(file: FactsFile) -> Iterator[Entry]:
    headers, values, ignored = Headers(file.columns), _Values(), set[str]()
    try:
        file.progress(f"Reading {file.name}", 0, None)
        text = "".join(file.lines())
        roots = list(yaml.compose_all(text, _Parser))
        nodes = [node for root in roots for node in _item_nodes(root, file, headers)]
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise BadFile(
            f"{file.name}{f':{mark.line + 1}' if mark else ''}: this is not valid YAML: "
            f"{getattr(error, 'problem', cause)}. Indent with spaces, and put quotes round text "
            "that holds `: `."
        ) from None
    entries, room, sizes = [], _MOST_REPEATED + len(text), dict[int, int]()
    for node in nodes:
        try:
            item = values.of(node)
            if (room := room - count_parts(item, known=sizes)) < 0:
                raise BadFile(
                    f"{file.name}:{node.start_mark.line + 1}: by here its anchors have repeated "
                    f"over {_MOST_REPEATED:,} values. State a large value once, and refer to it."
                )
            item = _fields(item, headers, ignored) if isinstance(item, _Object) else item
        except BadArgument as error:
            item = error
        except RecursionError:
            item = BadFile("this is nested too deeply, or holds itself")
        entries.append(Entry(f"{file.name}:{node.start_mark.line + 1}", item))
    for key in sorted(ignored):
        file.warn(f"{file.name}: `{key}` is left out")
    keys = {key for item in values.known.values() if isinstance(item, _Object) for key in item}
    chapters = any(headers.field(key) == "told_at" and names_chapters(key) for key in keys)
    return iter(typed(entries, file, values_are_typed=True, chapters=chapters))
