"""Sorts the files and folders that were named into a manuscript, files of facts, and the rest."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ...common.files import is_own_output
from ...errors import BadFile
from ...log.identity import is_world
from ..books.documents import SUFFIXES, is_manuscript, read_blocks
from ..books.documents import projects as project
from ..books.documents.folder import Document, tree_of
from ..books.documents.order import natural, stem_of, steps_in
from ..books.documents.vaults import longform_scenes
from ..corrections.file import is_corrections
from ..files import FactsFile, files_below
from ..readers import READERS
from ..supported import FOREIGN, PROJECTS
from ..tables.notes import SUFFIXES as NOTES
from .choices import CHAPTER, CHOICES, NOTE, SKIP, choices_in
from .strays import ABOUT, COPY, OWN, copies, is_about_folder, set_aside, strays

_PROSE = {*SUFFIXES, *NOTES, ".txt"}
_NAMED_TO_BE_READ = {".txt", ".json"}  # in a writer's folder, these are jottings and settings
_SHEETS = (".csv", ".tsv", ".xlsx")


@dataclass
class Gathered:
    """`documents` are in reading order. `left_out` has why each other file is no part of them."""

    facts: list[FactsFile] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)


def gather(paths: Sequence[str], options: FactsFile) -> Gathered:
    found, paths = Gathered(), [path for path in paths if not is_corrections(path)]
    named = {_real(path) for path in paths}
    folders = [path for path in paths if _is_folder(path)]
    members = {file for folder in folders for file in files_below(_real(folder))}
    for path in paths:
        file = options._replace(path=path)
        if path in folders:
            _Folder(file, named, found).add()
        elif _real(path) in members and _is_prose(file):
            continue  # it takes its place among its folder's files
        elif not _is_prose(file):
            found.facts.append(file)
        elif all(_real(path) != _real(each.file.path) for each in found.documents):
            found.documents.append(_document(file))
    _set_steps(found.documents)
    if len(paths) > 1:
        _order_named(found, named, set(map(_real, folders)))
    return found


def files_read(path: str) -> list[str]:
    """List the files that importing a folder reads."""
    found = gather([path], FactsFile(""))
    files = [*found.facts, *(document.file for document in found.documents)]
    return [name for file in files for name in file.members or [file.path]]


def _real(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _is_folder(path: str) -> bool:
    return _real(path).is_dir() and _real(path).suffix.lower() not in FOREIGN


def _is_project(file: FactsFile) -> bool:
    """One that has lost its main file is an error, and not a folder of loose chapters."""
    return Path(file.path).suffix.lower() in PROJECTS or project.is_project(Path(file.path))


def _is_prose(file: FactsFile) -> bool:
    return _is_project(file) or (not is_world(file.path) and is_manuscript(file))


def _document(file: FactsFile) -> Document:
    is_project = _is_project(file)
    quiet = file._replace(replaces=False)  # a chapter may be still unwritten
    blocks = project.blocks(quiet) if is_project else read_blocks(quiet)
    return Document(file, [], list(blocks), is_project)


def _set_steps(documents: Sequence[Document]) -> None:
    paths = [_real(document.file.path) for document in documents]
    root = os.path.commonpath([path.parent for path in paths]) if paths else ""
    for document, path in zip(documents, paths, strict=True):
        *folders, name = path.relative_to(root).parts
        document.steps = [s for step in (*folders, stem_of(Path(name))) for s in steps_in(step)]


def _order_named(found: Gathered, named: set[Path], folders: set[Path]) -> None:
    """A shell's `*` lists 10 before 2, and takes in whatever is there."""
    loose = [d for d in found.documents if _real(d.file.path) in named - folders]
    loose = [d for d in loose if not folders & set(_real(d.file.path).parents)]
    left = {d: ABOUT for d in loose if found.documents[1:] and is_about_folder(d.file.path)}
    left |= copies([document for document in loose if document not in left])
    found.left_out |= {document.file.name: why for document, why in left.items()}
    found.documents = [document for document in found.documents if document not in left]
    _set_steps(found.documents)
    nodes = tree_of(found.documents)
    names = [document.file.path for document in found.documents]
    by_shell = names in (sorted(names), sorted(names, key=str.casefold)) and any(
        node.place for node in nodes
    )
    if by_shell or all(node.place for node in nodes):
        given = found.documents
        found.documents = [
            document
            for node in nodes  # what a folder has put in order stays so
            for document in (
                node.documents() if loose else sorted(node.documents(), key=given.index)
            )
        ]


class _Folder:
    def __init__(self, file: FactsFile, named: set[Path], found: Gathered) -> None:
        self.file, self.root, self.named, self.found = file, _real(file.path), named, found
        self.notes: list[Path] = []
        self.left: dict[Path, str] = {}

    def _file(self, path: Path) -> FactsFile:
        name = os.path.join(self.file.path, path.relative_to(self.root))
        return self.file if path == self.root else self.file._replace(path=name)

    def _entries(self) -> Iterator[Path]:
        """A project is one entry, though a sheet that is kept at its top is read too."""
        files = [
            file for file in files_below(self.root) if not (is_world(file) or is_corrections(file))
        ]
        projects = {file.parent for file in files if project.is_project(file)}
        below = (file.relative_to(self.root.parent) for file in files)
        projects |= {self.root.parent / p for f in below for p in f.parents if p.suffix == ".scriv"}
        yield from sorted(projects)
        for file in files:
            is_sheet = file.parent in projects and file.suffix.lower() in _SHEETS
            if file.name.lower() != CHOICES and (is_sheet or projects.isdisjoint(file.parents)):
                yield file

    def add(self) -> None:
        entries = list(self._entries())
        scenes = self._longform(entries)
        indexed = {path.parent for path in scenes}
        chosen = dict.fromkeys(scenes, CHAPTER) | choices_in(self.root, entries)
        documents: dict[Path, Document] = {}
        others: list[FactsFile] = []
        for path in entries:
            suffix, file, role = path.suffix.lower(), self._file(path), chosen.get(path)
            may_be_prose = suffix in _PROSE or path.is_dir()
            if path in self.named and path != self.root:
                if _is_prose(file):  # any other is read as it was named
                    documents[path] = _document(file)
            elif role == SKIP or (role == NOTE and suffix not in NOTES and may_be_prose):
                self.left[path] = f"listed in {CHOICES}"
            elif role == NOTE and suffix in NOTES:
                self.notes.append(path)
            elif role == CHAPTER and may_be_prose:
                documents[path] = _document(file)
            elif may_be_prose and is_about_folder(path):
                self.left[path] = ABOUT
            elif may_be_prose and (why := set_aside(path.relative_to(self.root))):
                self.left[path] = why
            elif suffix in NOTES and path.parent in indexed and _is_prose(file):
                self.left[path] = "not in Longform's index"
            elif may_be_prose and _is_prose(file):
                documents[path] = _document(file)
            elif suffix in NOTES:
                self.notes.append(path)
            elif suffix in READERS and is_own_output(path):
                self.left[path] = OWN
            elif suffix in READERS.keys() - _NAMED_TO_BE_READ:
                others.append(file)
            elif suffix in FOREIGN or suffix in _NAMED_TO_BE_READ:
                self.left[path] = (
                    "a kind that is not read" if suffix in FOREIGN else "read only if named"
                )
        for path in scenes.keys() & documents.keys():
            documents[path].continues = scenes[path] > 0
        sure = [path for path in documents if chosen.get(path) == CHAPTER or path in self.named]
        listed = [path for path, role in chosen.items() if role == CHAPTER and path in documents]
        self._finish(self._chapters(documents, sure, listed), others)

    def _longform(self, entries: list[Path]) -> dict[Path, int]:
        """Return the scenes that Longform's indexes list, in order, with their indents."""
        notes = (self._file(path) for path in entries if path.suffix.lower() in NOTES)
        lists = (longform_scenes(note._replace(replaces=False)) for note in notes)
        return {_real(path): indent for scenes in lists for path, indent in scenes or ()}

    def _chapters(
        self, documents: dict[Path, Document], sure: list[Path], listed: list[Path]
    ) -> list[Document]:
        _set_steps(list(documents.values()))
        paths = {document: path for path, document in documents.items()}
        inside = {document: path.relative_to(self.root) for document, path in paths.items()}
        left = strays(inside, {documents[path] for path in sure}, self._linked())
        for document, why in left.items():
            self.left[paths[document]] = why
            if paths[document].suffix.lower() in NOTES and not why.startswith(COPY):
                self.notes.append(paths[document])
        kept = [document for document in paths if document not in left]
        order = [document for node in tree_of(kept) for document in node.documents()]
        for before, path in pairwise(listed):
            order.remove(documents[path])
            order.insert(order.index(documents[before]) + 1, documents[path])
        return order

    def _linked(self) -> set[str] | None:
        """Return the names that the folder's notes link to, if it has notes."""
        quiet = (self._file(p)._replace(warn=lambda _: None, replaces=False) for p in self.notes)
        links = (re.findall(r"\[\[(?:[^\]|#]*/)?([^\]|#\\]+)", "".join(f.lines())) for f in quiet)
        return {link.strip().casefold() for own in links for link in own} if self.notes else None

    def _finish(self, documents: list[Document], others: list[FactsFile]) -> None:
        found, left = self.found, self.left
        if documents:
            left = dict.fromkeys(self.notes, "read as notes") | left
        else:  # beside sheets or notes alone, only what might have been the story needs a word
            left = {p: why for p, why in left.items() if why != ABOUT and p not in self.notes}
        names = {self._file(path).name: left[path] for path in left}
        found.left_out |= {name: names[name] for name in sorted(names, key=natural)}
        if not (documents or self.notes or others):
            why = "".join(f" {name} is left out: {why}." for name, why in list(names.items())[:3])
            raise BadFile(
                f"{self.file.name} is a folder with no chapter, table, note or play in it.{why} "
                "Name a file."
            )
        members = tuple(self._file(path).path for path in sorted(self.notes))
        found.facts += [*([self.file._replace(members=members)] if members else []), *others]
        found.documents += documents
        found.folders.append(self.file.path)
