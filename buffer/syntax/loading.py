"""Reads rule files, following `.include` and `.use`."""

from __future__ import annotations

import importlib.util
import os
import re
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from functools import cache
from importlib import resources
from pathlib import Path
from typing import NoReturn

from ..common.diskcache import bundled
from ..errors import BadFile, Diagnostic, RuleError, choose, did_you_mean
from ..text import Source, clipped
from . import tree
from .constraints import with_heads
from .rules import check_size, is_predicate_name, parse_program
from .scopes import PRIVATE, Pack, Placed, Scope, check_privacy, kept_apart, qualified

SYNTAXES = ("datalog", "pydatalog")
# An editor sets this, to give the text that stands for a file, or None for what is on disk.
UNSAVED: ContextVar[Callable[[Path], str | None]] = ContextVar("unsaved", default=lambda _: None)
_MARKS = ("export", "extensible")
_FOLLOWED = ("include", "use", *_MARKS)
_MOST_NAMESPACES, _DEEPEST = 1000, 100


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
    source, name = statement.span.source, tree.defined_by(statement)
    return PRIVATE in name or (is_pack(source) and name.partition("@")[0] not in _public(source))


@cache
def _public(pack: Source) -> set[str]:
    found = (each for each in _parse_pack(pack) if isinstance(each, tree.Directive))
    return {name for each in found if each.name in _MARKS for name in each.args}


def pack_path(name: str, user: Source) -> Path | None:
    """The file of an author's own pack: `name` is its path, `package` or `package::file`."""
    if name.endswith(".dl") or "/" in name:
        return Path(user.name).parent / name
    package, *inner = name.split("::")
    if not is_predicate_name(name):
        return None
    try:  # a top-level package is found without running any of it
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return None
    folders = (spec.submodule_search_locations if spec else None) or ()
    files = [Path(folder, *(inner or ["pack"])).with_suffix(".dl") for folder in folders]
    return next(filter(Path.is_file, files), files[0] if files else None)


def _fail(directive: tree.Directive, message: str, hint: str) -> NoReturn:
    raise RuleError(Diagnostic("syntax", message, directive.span, hint)) from None


def _no_pack(name: str, directive: tree.Directive) -> NoReturn:
    hint = did_you_mean(name, packs()) or (
        f"Bundled packs: {', '.join(packs()) or 'none'}. For your own, install its package or "
        'give its path: `.use "mine.dl".`'
    )
    _fail(directive, f"there is no pack `{name}`", hint)


class Loader:
    """Gathers the statements of some sources. A pack is loaded once, and a file once a namespace.

    `hooks` are the arities of the host's predicates that any file may add to.
    """

    def __init__(self, hooks: Mapping[str, int] | None = None) -> None:
        self.questions: list[tree.Question] = []
        self.has_pydatalog = False
        self.links: dict[tuple[Source, str], Source] = {}  # what each directive led to
        self.placed: list[Placed] = []
        self._hooks = hooks or {}
        self._loaded: set[tuple[str, str, Scope]] = set()
        self._packs: dict[tuple[str, str], Pack] = {}
        self._open: list[tuple[Source, Scope]] = []
        self._namespaces: list[str] = []
        self._first: dict[tuple[str, str], Source] = {}  # one name for each file
        self._files = True

    @property
    def statements(self) -> list[tree.Statement]:
        """The statements of a program that has no standard library beneath it."""
        return self.above({}, (), strict=False)

    def above(
        self, library: Mapping[str, str], functions: Collection[str], *, strict: bool = True
    ) -> list[tree.Statement]:
        """The statements, to be compiled beside a library's names and a user's functions.

        `strict` refuses a call of a pack's private predicate.
        """
        used = list(self._packs.values())
        placed = qualified(self.placed, used, self._hooks, self._namespaces)
        if used and strict:
            check_privacy(placed, used, {*library, *functions, *self._hooks})
        return list(with_heads(kept_apart(placed, used, library, functions, self._hooks)))

    def add(self, source: Source, *, files: bool = True) -> list[Source]:
        """Load a source; returns it and the files that it led to.

        With `files=False` nothing is read: directives lead only where `links` already say.
        """
        check_size(source)
        self._files, self._open = files, []
        self._first.setdefault((self._identity(source), source.text), source)
        return list(dict.fromkeys(self._load(source, Scope())))

    def _load(self, source: Source, scope: Scope) -> list[Source]:
        self._loaded.add((self._identity(source), source.text, scope))
        self._open.append((source, scope))
        read = [source]
        statements, questions = _parse(source)
        self.questions += questions
        self.has_pydatalog |= source.syntax == "pydatalog"
        for statement in statements:
            if not isinstance(statement, tree.Directive) or statement.name not in _FOLLOWED:
                self.placed.append(Placed(statement, scope))
            elif statement.name == "include":
                for name in statement.args:
                    read += self._include(name, statement, scope)
            elif statement.name == "use":
                for name in statement.args:
                    read += self._use(name, statement, scope)
            elif scope.pack and not scope.namespace:  # a pack's file may also be run or included
                marked = scope.pack.exported if statement.name == "export" else scope.pack.hooks
                marked.update(dict.fromkeys(statement.args, statement.span))
        self._open.pop()
        return read

    def _identity(self, source: Source) -> str:
        return os.path.realpath(source.name) if self._files else source.name

    def _follow(self, name: str, directive: tree.Directive) -> Source | None:
        user = directive.span.source
        key, is_use = (user, f"{directive.name} {name}"), directive.name == "use"
        if self._files and key not in self.links:
            path = pack_path(name, user) if is_use else Path(user.name).parent / name
            if path is None:
                return None
            try:
                source = read_source(path, "datalog")
            except BadFile as error:
                hint = f"The path is relative to the file that {directive.name}s it."
                if is_use and not name.endswith(".dl") and "/" not in name:
                    hint = "`.use package.` loads its pack.dl; `.use package::name.` its name.dl."
                _fail(directive, str(error), hint)
            self.links[key] = self._first.setdefault((self._identity(source), source.text), source)
        return self.links.get(key)

    def _include(self, name: str, directive: tree.Directive, scope: Scope) -> list[Source]:
        source = self._follow(name, directive)
        if source is None:
            if directive.alias:
                _fail(directive, f"`{name}` was not saved with these rules", "Save them again.")
            return []  # older worlds saved the included text after the rules
        if directive.alias:
            self._refuse_cycle(source, directive, self._open)
            self._namespaces.append(directive.alias)
            if len(self._namespaces) > _MOST_NAMESPACES:
                _fail(directive, f"there are over {_MOST_NAMESPACES:,} namespaces", "Use fewer.")
            scope = scope._replace(namespace=(*scope.namespace, directive.alias))
        is_loaded = (self._identity(source), source.text, scope) in self._loaded
        return [source] if is_loaded else self._load(source, scope)

    def _use(self, name: str, directive: tree.Directive, scope: Scope) -> list[Source]:
        is_bundled = name in packs()
        source = _pack(name) if is_bundled else self._follow(name, directive)
        if source is None:
            _no_pack(name, directive)
        self._refuse_cycle(source, directive, [each for each in self._open if each[1].pack])
        # Where a pack names no other file, its text says which it is: so a saved copy is the same.
        is_whole = not is_bundled and not re.search(r"\.(include|use)\b", source.text)
        key = "" if is_whole else self._identity(source), source.text
        key = (name, source.text) if is_bundled else key
        read = [source]
        if key not in self._packs:
            label = re.sub(r"\W", "_", Path(name).stem)
            if any(pack.label == label for pack in self._packs.values()):
                label += f"_{len(self._packs)}"
            self._packs[key] = Pack(label, is_bundled)
            read = self._load(source, Scope(self._packs[key]))
        if scope.pack:
            scope.pack.uses.append(self._packs[key])
        return [] if is_bundled else read

    def _refuse_cycle(
        self, source: Source, directive: tree.Directive, chain: list[tuple[Source, Scope]]
    ) -> None:
        for at, (earlier, _) in enumerate(chain):
            if earlier.text == source.text and self._identity(earlier) == self._identity(source):
                cycle = " → ".join([*(each.name for each, _ in chain[at:]), source.name])
                hint = "Move what they share to a file of its own."
                _fail(directive, f"these files {directive.name} each other: {cycle}", hint)
        if len(self._open) > _DEEPEST:
            _fail(directive, f"files are nested more than {_DEEPEST} deep", "Nest fewer.")
