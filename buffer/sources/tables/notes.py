"""Reads notes with front matter and `[[links]]`: each is a thing or a scene, named by its file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ...errors import BadFile
from ..files import Entry, FactsFile, files_below
from ..intake.cells import typed
from ..intake.columns import IGNORE, PROPERTY, Headers
from ..intake.telling import Named
from .sheets.facts import Facts
from .sheets.roles import chosen_property, scene_role, space_named, space_of
from .sheets.scene_lists import add_scene_list

SUFFIXES = (".md", ".markdown")
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_LINK = re.compile(r"(?<!!)\[\[([^\[\]|#^]+)(?:[#^][^\[\]|]*)?(?:\|[^\[\]]*)?\]\]")
_FIELD = re.compile(r"^[-*\s]*\**([^\W\d][\w ]{0,40}?)\**::[ \t]*(\S.*)$", re.M)  # Dataview's
_UNREAD = re.compile(r"```.*?```|%%.*?%%", re.S)
_OBSIDIANS = {"cssclass", "cssclasses", "publish", "permalink", "created", "modified", "updated"}
_MOST_VALUES = 1000


def read(file: FactsFile) -> Iterator[Entry]:
    root = Path(file.path).expanduser()
    paths = (
        [p for p in files_below(root) if p.suffix.lower() in SUFFIXES] if root.is_dir() else [root]
    )
    chosen, facts, scenes, things = Headers(file.columns).chosen, Facts(), [], 0
    notes = [
        path
        for path in paths
        if not any("template" in part.lower() for part in path.relative_to(root).parts)
    ]
    stems = {path.stem.casefold() for path in notes}
    for path in notes:
        name = (
            f"{file.name.rstrip('/')}/{path.relative_to(root).as_posix()}"
            if root.is_dir()
            else file.name
        )
        text = "".join(file._replace(path=str(path), replaces=False).lines())
        try:
            fields, links = _fields(name, text)
        except BadFile as error:
            facts.entries.append(Entry(name, error))
            continue
        said = " ".join(
            str(cell)
            for _, key, cell in fields
            if key.lower() in ("type", "kind", "category", "tags")
        )
        folders = " ".join(path.relative_to(root).parts[:-1])
        roles = {scene_role(key, chosen) for _, key, _ in fields}
        if re.search(r"\b(scene|event)s?\b", said or folders, re.I) or (
            not said and roles & {"characters", "pov"}
        ):
            cells = {
                scene_role(k, chosen) or PROPERTY + chosen_property(k, chosen): c
                for _, k, c in fields
            }
            scenes.append(
                Entry(
                    f"{name}:1",
                    {"title": path.stem}
                    | {r: c for r, c in cells.items() if r not in (IGNORE, f"{PROPERTY}type")},
                )
            )
        elif fields or links or space_named(folders):
            space = space_of(["name", *(key for _, key, _ in fields)], 0, f"{said} {folders}")
            _add_note(
                facts,
                name,
                Named(path.stem, space),
                fields,
                [k for k in links if k[1].casefold() in stems],
                chosen,
            )
            things += 1
    scenes.sort(key=lambda scene: _in_order(scene.item))
    add_scene_list(facts, scenes, file, "scene")
    if things or scenes:
        file.tell(f"{file.name}: read as notes, on {things:,} things and {len(scenes):,} scenes")
    return iter(typed(facts.entries, file, chapters=True))


def _in_order(cells: dict[str, Any]) -> list[Any]:
    words = " ".join(str(cells.get(role, "")) for role in ("chapter", "scene", "title"))
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d{1,9})", words))]


def _add_note(
    facts: Facts,
    name: str,
    thing: Named,
    fields: list[tuple[int, str, Any]],
    links: list[tuple[int, str]],
    chosen: dict[str, str],
) -> None:
    named = [(line, chosen_property(key, chosen), cell) for line, key, cell in fields]
    kinds = [(key, cell) for _, key, cell in named if key in ("type", "kind", "category")]
    facts.add_thing(f"{name}:1", thing, [] if thing.space == "person" else kinds[:1])
    for line, key, cell in named:
        if key not in (IGNORE, "type", "kind", "category") and not (
            key == "name" and cell == thing
        ):
            facts.add_property(f"{name}:{line}", thing, "alias" if key == "name" else key, cell)
    mentioned = [
        Named(link, "") for link in dict.fromkeys(link for _, link in links) if link != thing
    ]
    facts.add(f"{name}:{links[0][0] if links else 1}", thing, "mentions", mentioned)


def _fields(name: str, text: str) -> tuple[list[tuple[int, str, Any]], list[tuple[int, str]]]:
    """Each property with its line, and each link in the rest of the note."""
    front = _FRONT.match(text)
    body = _UNREAD.sub(
        lambda found: "\n" * found[0].count("\n"), text[front.end() if front else 0 :]
    )
    above = text.count("\n", 0, front.end()) if front else 0
    fields = (
        list(_front_matter(name, front[1], text.count("\n", 0, front.start(1)))) if front else []
    )
    links = []
    for number, line in enumerate(body.split("\n"), above + 1):
        if inline := _FIELD.match(line):
            fields.append((number, inline[1], _cell(inline[2].strip())))
        else:
            links += [(number, _target(link)) for link in _LINK.findall(line)]
    return [f for f in fields if f[2] not in ("", []) and f[1].lower() not in _OBSIDIANS], links


def _target(link: str) -> str:
    return link.rpartition("/")[2].removesuffix(".md").strip()


def _cell(text: str) -> Any:
    """Text that is only links is those things. In other text, a link is just its name."""
    links = [Named(_target(link), "") for link in _LINK.findall(text)]
    if links and not re.sub(r"[\s,;&]|\band\b", "", _LINK.sub("", text)):
        return links[0] if len(links) == 1 else links
    return _LINK.sub(lambda link: _target(link[1]), text)


def _front_matter(name: str, text: str, above: int) -> Iterator[tuple[int, str, Any]]:
    # Unquoted, a link would be a list inside a list.
    quoted = re.sub(
        r"^([^:\n]*: +| *- +)(\[\[(?!\[).*\]\])[ \t]*$",
        lambda m: m[1] + "'" + m[2].replace("'", "''") + "'",
        text,
        flags=re.M,
    )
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
        flat = [one for cell in cells for one in (cell if isinstance(cell, list) else [cell])]
        yield above + key.start_mark.line + 1, str(key.value), flat[0] if len(flat) == 1 else flat
