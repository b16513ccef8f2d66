"""Reads a novelWriter project: the active documents of its novels, in the order of its tree."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...files import FactsFile
from .binders import OUTSIDE, damaged_project, numbered, project_tree
from .model import Block, Division, Heading, LeftOut, SceneBreak, Text
from .runs import STRUCK, Paragraph, Run, blocks_of

_HEADER = re.compile(r"\A(?:\+\+\+\n.*?\n\+\+\+$|(?:%%~[^\n]*\n)+)", re.S | re.M)
_HEADING = re.compile(r"(#{1,4})(!?) (.*)")
_DIVISIONS: tuple[Division, ...] = ("book", "part", "chapter", "scene", "scene")
_STRUCK = re.compile(r"(?<![\w\\])~~(?=\S)(.+?)(?<=\S)~~(?!\w)|\[s\](.+?)\[/s\]", re.I)
_EMPHASIS = re.compile(r"(?<![^\W_])(?<!\\)(\*\*|\*|_|==)(?=[^\s*])(.+?)(?<=[^\s\\])\1(?![^\W_])")
_CODES = re.compile(
    r"(?<!\\)\[(?:/?(?:[bium]|sup|sub)|(?:footnote|field):\w+|vspace(?::\d+)?|new ?page)\]"
    r"|^\s*>>?|<<?\s*$",
    re.I,
)


class _Item(NamedTuple):
    handle: str
    name: str
    is_file: bool
    is_novel: bool
    why_left_out: str


def _field(item: Element, name: str) -> str:
    """Since version 2 of the program, a field is an attribute. Before, it was an element."""
    holders = (holder for holder in (item, *item) if name in holder.attrib)
    return next((holder.attrib[name] for holder in holders), item.findtext(name, ""))


def _item(item: Element) -> _Item:
    is_active = (_field(item, "active") or _field(item, "exported")).lower() not in ("no", "false")
    why = "note" if _field(item, "layout") == "NOTE" else "" if is_active else "inactive document"
    is_file, is_novel = _field(item, "type") == "FILE", _field(item, "class") == "NOVEL"
    return _Item(item.get("handle", ""), item.findtext("name", ""), is_file, is_novel, why)


def _runs(text: str) -> list[Run]:
    text = re.sub(r"(?i)\[br\]", "\n", _CODES.sub("", text))
    for _ in range(3):  # bold, italic and highlight may nest
        text = _EMPHASIS.sub(r"\2", text)
    return [
        Run(re.sub(r"\\([*_~=\[\]])", r"\1", piece), STRUCK if index % 3 else "")
        for index, piece in enumerate(_STRUCK.split(text))
        if piece
    ]


class _Project:
    def __init__(self, path: Path) -> None:
        self.path = path
        tree = project_tree(path, "novelWriter")
        self.below: dict[str, list[_Item]] = defaultdict(list)
        for item in tree.iterfind("content/item"):
            self.below[item.get("parent") or "None"].append(_item(item))
        self.unnumbered: set[Block] = set()
        self.replacements = {
            f"<{entry.get('key')}>": entry.text or ""
            for entry in tree.iterfind("settings/autoReplace/entry")
        }

    def files(self, parent: _Item) -> Iterator[_Item]:
        for item in self.below.pop(parent.handle, []):
            if item.is_file:
                yield item
            yield from self.files(item)

    def document(self, item: _Item) -> Iterator[Block]:
        """A document that was never typed in has no file."""
        if not re.fullmatch(r"\w+", item.handle):
            raise damaged_project(self.path, "novelWriter", f"{item.name!r} has no valid handle")
        places = (self.path.parent / "content" / f"{item.handle}{end}" for end in (".md", ".nwd"))
        if (file := next((str(place) for place in places if place.is_file()), None)) is None:
            return
        if item.why_left_out:
            yield LeftOut(item.why_left_out, "", file, 1, item.name)
            return
        text = "".join(FactsFile(file).lines())
        text = _HEADER.sub(lambda header: "\n" * header[0].count("\n"), text)
        for number, line in enumerate(text.split("\n"), 1):
            line = re.sub(r"<\w+>", lambda key: self.replacements.get(key[0], key[0]), line)
            found = list(_line(line, file, number))
            if line.startswith(("##! ", "## *")):
                self.unnumbered.update(found)
            yield from found

    def novel(self, root: _Item) -> Iterator[Block]:
        documents = [list(self.document(item)) for item in self.files(root)]
        for document in documents:
            divisions = {block.division for block in document if isinstance(block, Heading)}
            is_title_page = divisions == {"book"} and len(documents) > 1
            for block in document:
                is_title = isinstance(block, Heading) and block.division == "book"
                if isinstance(block, Text | Heading) and (is_title or is_title_page):
                    block = LeftOut("title page", block.text, block.file, block.line)
                yield block


def _line(line: str, file: str, number: int) -> Iterator[Block]:
    if line.startswith("%"):
        kind = "footnote" if re.match(r"(?i)%\s*footnote\.", line) else "comment"
        yield LeftOut(kind, line.lstrip("%~ "), file, number)
    elif heading := _HEADING.match(line):
        depth = 0 if heading[1] + heading[2] == "#!" else len(heading[1])
        title = "".join(run.text for run in _runs(heading[3]) if not run.left_out)
        title = " ".join(title.removeprefix("*").split())
        if title or depth < 3:
            yield Heading(title, file, number, depth + 1, _DIVISIONS[depth])
        else:
            yield SceneBreak(file, number)
    elif not line.startswith("@"):
        yield from blocks_of(Paragraph(_runs(line)), file, number)


def blocks(path: Path) -> Iterator[Block]:
    """`path` is the project's nwProject.nwx. Several novels in it are a series."""
    project = _Project(path)
    roots = project.below.pop("None", [])
    novels = [(root, list(project.novel(root))) for root in roots if root.is_novel]
    if not novels:
        raise damaged_project(path, "novelWriter", "it has no Novel folder")
    written = [root for root, novel in novels if any(isinstance(each, Text) for each in novel)]
    found: list[Block] = []
    for root, novel in novels:
        if root in written and len(written) > 1:
            found.append(Heading(root.name, str(path), 1, 1, "book"))
        found += (each for each in novel if root in written or isinstance(each, LeftOut))
    yield from numbered(found, project.unnumbered)
    for root in roots:
        if not root.is_novel and any(project.files(root)):
            yield LeftOut(OUTSIDE, "", str(path), 1, root.name)
