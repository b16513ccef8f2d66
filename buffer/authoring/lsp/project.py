"""The files that an editor has open or near, and how they load one another."""

from __future__ import annotations

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from ...errors import BadFile, FabulogError, RuleError
from ...syntax import tree
from ...syntax.loading import UNSAVED, Loader, pack_path, packs, read_source
from ...text import Source, Span
from ...world import standard
from ..testfile import SUFFIX
from .mentions import Mention, Outline, blanked, name_span, outline

_RULES = Path(str(resources.files("fabulog.rules"))).resolve()
_MOST_FOLDERS = 2000  # an editor may be opened on a whole home folder
_MOST_TRIES = 20

Spelling = tuple[Path, str]  # a predicate, as one file writes it


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def path_of(source: Source) -> Path:
    """The file behind a source. Bundled ones are named from the folder of standard rules."""
    if os.path.isabs(source.name):
        return real(source.name)
    return _RULES / source.name.removeprefix("rules/")


def is_bundled(path: Path) -> bool:
    return path.is_relative_to(_RULES)


def rule_files_under(folder: Path) -> Iterator[Path]:
    for _, (parent, folders, files) in zip(range(_MOST_FOLDERS), os.walk(folder), strict=False):
        skipped = ("node_modules", "site-packages", "__pycache__")
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
        yield from (real(Path(parent, name)) for name in sorted(files) if name.endswith(".dl"))


class Loaded(NamedTuple):
    """A program: what each spelling means once namespaces apply, and where each name is defined."""

    statements: list[tree.Statement]
    meanings: dict[Spelling, set[str]]
    definitions: dict[str, list[tree.Declaration | tree.Rule]]

    def names(self, path: Path, written: str) -> set[str]:
        return self.meanings.get((path, written)) or {written}


@contextlib.contextmanager
def _texts(text_of: Callable[[Path], str | None]) -> Iterator[None]:
    token = UNSAVED.set(lambda path: text_of(real(path)))
    try:
        yield
    finally:
        UNSAVED.reset(token)


class Project:
    """The files as they stand at one moment. `buffers` are the open ones, saved or not."""

    def __init__(self, buffers: Mapping[Path, str], on_disk: Iterable[Path]) -> None:
        self.buffers = buffers
        self.paths = [each for each in dict.fromkeys([*buffers, *on_disk]) if not is_bundled(each)]
        self._sources: dict[Path, Source] = {}
        self._loaded: dict[Path, Loaded] = {}

    def source(self, path: Path) -> Source:
        """A file that cannot be read is empty here. The checker reports it where it is named."""
        if path not in self._sources:
            self._sources[path] = Source(str(path), "")
            with _texts(self.buffers.get), contextlib.suppress(BadFile):
                self._sources[path] = read_source(path, "datalog")
        return self._sources[path]

    def outline(self, path: Path) -> Outline:
        return outline(self.source(path))

    def as_typed(self) -> contextlib.AbstractContextManager[None]:
        return _texts(self.buffers.get)

    def entry(self, path: Path) -> Source:
        """What to load to get a file's program. A pack is loaded as its users would load it."""
        if self.outline(path).is_pack:
            return Source(f"{path}.user", f".use {json.dumps(path.name)}.")
        return read_source(path, "datalog")

    def root(self, path: Path) -> Path:
        """The outermost file that includes this one, whose names this one may therefore use."""
        chain = [path]
        while outer := next((p for p in self._includers(chain[-1]) if p not in chain), None):
            chain.append(outer)
        return chain[-1]

    def _includers(self, path: Path) -> Iterator[Path]:
        for other in self.paths:
            if not other.name.endswith(SUFFIX) and path.name in self.source(other).text:
                for each in self.outline(other).mentions:
                    plain = each.kind == "include" and " as " not in each.statement.text
                    if plain and real(other.parent / each.name) == path:
                        yield other

    def loaded(self, root: Path) -> Loaded:
        """As much of a program as is sound."""
        if root not in self._loaded:
            self._loaded[root] = _indexed(self._statements(root))
        return self._loaded[root]

    def _statements(self, root: Path) -> list[tree.Statement]:
        book = standard.rulebook()
        library = {n: full for n, full in book.public.items() if n not in standard.hooks()}
        refused: dict[Path, list[Span]] = defaultdict(list)

        def sound(path: Path) -> str | None:
            if path not in self.buffers and not path.is_file():
                return None
            text = blanked(self.outline(path).sound, refused[path]).text
            if path == root and path.name.endswith(SUFFIX):
                tested = path.with_name(path.name.removesuffix(SUFFIX) + ".dl")
                if tested in self.buffers or tested.is_file():
                    text += f"\n.include {json.dumps(tested.name)}."
            return text

        for _ in range(_MOST_TRIES):
            try:
                with _texts(sound):
                    loader = Loader(standard.hooks())
                    loader.add(self.entry(root))
                    return loader.above(library, (), strict=False)
            except RuleError as error:
                for problem in error.problems:
                    path = path_of(problem.span.source)
                    mention = self.outline(path).at(problem.span.end - 2)
                    refused[path].append(mention.statement if mention else problem.span)
            except FabulogError:
                break
        return []

    def target(self, mention: Mention) -> Path | None:
        """The file that an `.include` or a `.use` names."""
        here = mention.span.source
        if mention.kind == "include":
            path: Path | None = Path(here.name).parent / mention.name
        elif mention.name in packs():
            path = _RULES / "packs" / f"{mention.name}.dl"
        else:
            path = pack_path(mention.name, here)
        return real(path) if path and (real(path) in self.buffers or path.is_file()) else None


def _indexed(statements: list[tree.Statement]) -> Loaded:
    found = Loaded(statements, defaultdict(set), defaultdict(list))
    paths = {source: path_of(source) for source in {each.span.source for each in statements}}
    for statement in statements:
        if isinstance(statement, tree.Directive):
            continue
        nodes: list[tree.Node | tree.Declaration] = []
        if isinstance(statement, tree.Declaration):
            nodes.append(statement)
            found.definitions[statement.name].append(statement)
        else:
            nodes += tree.walk([statement.head, *statement.body])
            if not statement.head.shift and not statement.span.text.startswith(":-"):
                found.definitions[statement.head.name].append(statement)
        for node in nodes:
            if isinstance(node, tree.Atom | tree.Declaration) and (span := name_span(node)):
                found.meanings[paths[statement.span.source], span.text].add(node.name)
    return Loaded(statements, dict(found.meanings), dict(found.definitions))
