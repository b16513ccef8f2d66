"""Reads rule files, following `.include` and `.use`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from functools import cache
from importlib import resources
from pathlib import Path

from ..common.diskcache import bundled
from ..errors import BadFile, Diagnostic, RuleError, choose, did_you_mean
from ..text import Source, clipped
from . import tree
from .rules import parse_program
from .scopes import PackScope, kept_apart

SYNTAXES = ("datalog", "pydatalog")
# An editor sets this, to give the text that stands for a file, or None for what is on disk.
UNSAVED: ContextVar[Callable[[Path], str | None]] = ContextVar("unsaved", default=lambda _: None)


def text_source(name: str, text: str, syntax: object = None) -> Source:
    """Unless `syntax` says otherwise, a `.py` file is in pyDatalog's, and all else in Datalog."""
    usual = "pydatalog" if name.endswith(".py") else "datalog"
    return Source(name, text, usual if syntax is None else choose("syntax", syntax, SYNTAXES))


def parse_source(source: Source) -> list[tree.Statement]:
    return _parse(source)[0]


def _parse(source: Source) -> tuple[list[tree.Statement], list[tree.Question]]:
    if source.syntax == "datalog":
        return (_parse_pack if is_pack(source) else parse_program)(source), []
    from .pydatalog import parse_pydatalog

    return parse_pydatalog(source)


def read_source(path: str | os.PathLike[str], syntax: str | None = None) -> Source:
    return text_source(os.fspath(path), _read_text(path), syntax)


def _read_text(path: str | os.PathLike[str]) -> str:
    try:
        if (unsaved := UNSAVED.get()(Path(path))) is not None:
            return unsaved
        data = Path(path).read_bytes()
        utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
        return text if "\n" in text else text.replace("\r", "\n")  # or a comment would never end
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except (OSError, ValueError) as error:
        raise BadFile(
            f"Cannot read {clipped(str(path))}: {getattr(error, 'strerror', error)}."
        ) from None


def packs() -> list[str]:
    folder = resources.files("fabulog.rules").joinpath("packs")
    files = folder.iterdir() if folder.is_dir() else ()
    return sorted(file.name[:-3] for file in files if file.name.endswith(".dl"))


def is_pack(source: Source) -> bool:
    name = source.name.removeprefix("packs/").removesuffix(".dl")
    return source.name == f"packs/{name}.dl" and name in packs() and source == _pack(name)


@cache
def _pack(name: str) -> Source:
    return Source(f"packs/{name}.dl", bundled("rules", f"packs/{name}.dl"))


_parse_pack = cache(parse_program)


def is_helper(statement: tree.Statement) -> bool:
    """Whether a statement defines one of a pack's private predicates."""
    source, name = statement.span.source, tree.defined_by(statement).partition("@")[0]
    return is_pack(source) and name not in _scope(source).exported | _scope(source).hooks


@cache
def _scope(pack: Source) -> PackScope:
    def named(directive: str) -> list[str]:
        found = (each for each in _parse_pack(pack) if isinstance(each, tree.Directive))
        return [name for each in found if each.name == directive for name in each.args]

    return PackScope([*map(_pack, named("use"))], {*named("export")}, {*named("extensible")})


class Loader:
    """Gathers the statements of some sources. Each file and pack is loaded once."""

    def __init__(self) -> None:
        self._statements: list[tree.Statement] = []
        self.questions: list[tree.Question] = []
        self.has_pydatalog = False
        self._loaded: set[str] = set()
        self._packs: dict[Source, PackScope] = {}

    @property
    def statements(self) -> list[tree.Statement]:
        """The statements of a program that has no standard library beneath it."""
        return self.above({}, ())

    def above(self, library: Mapping[str, str], functions: Collection[str]) -> list[tree.Statement]:
        """The statements, to be compiled beside a library's names and a user's functions."""
        if not self._packs:
            return self._statements
        return kept_apart(self._statements, self._packs, library, functions)

    def add(self, source: Source, *, files: bool = True) -> list[Source]:
        """Load a source; returns it and the files that it included. `files=False` forbids any."""
        self._loaded.add(os.path.realpath(source.name))
        read = [source]
        statements, questions = _parse(source)
        self.questions += questions
        self.has_pydatalog |= source.syntax == "pydatalog"
        if is_pack(source):
            self._packs[source] = _scope(source)
        for statement in statements:
            if not isinstance(statement, tree.Directive):
                self._statements.append(statement)
            elif statement.name == "include":
                for name in statement.args if files else ():
                    read += self._include(Path(source.name).parent / name, statement)
            elif statement.name == "use":
                for name in statement.args:
                    self._use(name, statement)
            elif source not in self._packs or statement.name not in ("export", "extensible"):
                self._statements.append(statement)
        return read

    def _include(self, path: Path, directive: tree.Directive) -> list[Source]:
        try:
            source = read_source(path, "datalog")
        except BadFile as error:
            hint = "The path is relative to the file that includes it."
            raise RuleError(Diagnostic("syntax", str(error), directive.span, hint)) from None
        return [] if os.path.realpath(path) in self._loaded else self.add(source)

    def _use(self, name: str, directive: tree.Directive) -> None:
        if name not in packs():
            hint = did_you_mean(name, packs()) or f"Bundled packs: {', '.join(packs()) or 'none'}."
            raise RuleError(
                Diagnostic("syntax", f"there is no pack `{name}`", directive.span, hint)
            )
        if name not in self._loaded:
            self._loaded.add(name)
            self.add(_pack(name))
