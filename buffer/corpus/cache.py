"""Keeps each imported work as a world file, named for its content and the reader's version."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple

from ..api import World
from ..common.diskcache import cache_folder
from ..common.files import scratch_beside
from ..errors import BadFile, FabulogError, StorageError
from ..formats import import_files
from ..log.identity import is_world
from ..sources.books.reader.parsing import PIPELINE
from ..sources.files import FactsFile

ORIGIN = "<work>"  # what a cached world calls its file, which may have any name by now

# Other readers may name things after the file, so there its name counts as content.
_NAMELESS = (".xml", ".tei", ".json", ".jsonl", ".ndjson")
_PAIRED = (".entities", ".quotes")
# The folder may be the user's own, so nothing of another name is counted or deleted.
_ENTRIES = "/".join("[0-9a-f]" * digits for digits in (16, 2, 64)) + ".world"


class Opened(NamedTuple):
    world: World
    warnings: list[str]
    was_read: bool


class Cache(NamedTuple):
    """`began` is when the question was put. With no `folder`, each worker uses its own."""

    folder: Path | None
    largest: float  # bytes
    began: float

    @property
    def root(self) -> Path:
        return self.folder or cache_folder() / "corpus"


@contextlib.contextmanager
def open_work(
    path: Path, cache: Cache, reading: Mapping[str, Any], *, anew: bool, **options: Any
) -> Iterator[Opened]:
    """Open a work, importing it unless it is cached. `reading` is for `import_files`."""
    if is_world(path):
        with World(path, read_only=True, **options) as world:
            yield Opened(world, [], was_read=False)
        return
    key = _key(path, reading)
    kept = cache.root / _reader_version()[:16] / key[:2] / f"{key}.world"
    opened = None if anew else _cached(kept, options)
    if opened is None:
        warnings = _import(path, kept, reading)
        opened = Opened(World(kept, read_only=True, **options), warnings, was_read=True)
    try:
        with opened.world:
            yield opened
    finally:
        if opened.was_read:
            _trim(cache, kept)


def _cached(kept: Path, options: Mapping[str, Any]) -> Opened | None:
    notes = kept.with_suffix(".json")
    with contextlib.suppress(OSError):  # a cache that cannot be written still serves
        os.utime(notes)
    with contextlib.suppress(OSError, ValueError, FabulogError):
        warnings = json.loads(notes.read_bytes())
        return Opened(World(kept, read_only=True, **options), warnings, was_read=False)
    return None


def _trim(cache: Cache, added: Path) -> None:
    """Make room for a new entry by deleting those longest unused, or else delete it.

    Those that this question has used stay: other workers may have them open, and a corpus that is
    larger than the cache would otherwise push out each work just before it is wanted again.
    """
    entries = []
    for kept in cache.root.glob(_ENTRIES):
        used = size = 0.0
        for file in kept, kept.with_suffix(".json"):
            with contextlib.suppress(OSError):  # another worker may be trimming too
                stat = file.stat()
                used, size = max(used, stat.st_mtime), size + stat.st_size
        entries.append((kept == added, used, size, kept))
    excess = sum(size for _, _, size, _ in entries) - cache.largest
    for is_added, used, size, kept in sorted(entries):
        if excess > 0 and (is_added or used < cache.began):
            with contextlib.suppress(OSError):
                if os.name == "nt":  # which deletes no read-only file
                    kept.chmod(0o644)
                kept.unlink(missing_ok=True)
                excess -= size
                kept.with_suffix(".json").unlink()


def _import(path: Path, kept: Path, reading: Mapping[str, Any]) -> list[str]:
    """Write a work's world and its notes, and return the import's warnings."""
    notes = kept.with_suffix(".json")
    try:
        kept.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        hint = "Name another folder with cache=, or --cache."
        raise StorageError(f"Cannot make {kept.parent}: {error.strerror}. {hint}") from None
    with scratch_beside(kept) as scratch:
        with World(scratch) as world:
            imported = import_files(world, path, origin=ORIGIN, **reading)
        if _key(path, reading) != kept.stem:
            raise BadFile(f"{path} changed while it was being read. Ask again.")
        warnings = [warning.replace(str(path), ORIGIN) for warning in imported.warnings]
        with scratch_beside(notes) as draft:
            draft.write_text(json.dumps(warnings), "ascii")
            draft.replace(notes)
        scratch.chmod(0o444)  # it is then read without locks, which a network disk lacks
        scratch.replace(kept)
    return warnings


def _key(path: Path, reading: Mapping[str, Any]) -> str:
    suffix = path.suffix.lower()
    digest = hashlib.sha256(ascii([suffix if suffix in _NAMELESS else path.name]).encode())
    digest.update(ascii([sorted(reading.items()), _parser_version(reading)]).encode())
    beside = [path.with_suffix(each) for each in _PAIRED if suffix in _PAIRED]
    for file in (path, *filter(Path.is_file, beside)):
        with FactsFile(str(file)).binary() as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()


@cache
def _reader_version() -> str:
    """Hash fabulog's code and rules, since any change may alter what is imported."""
    digest = hashlib.sha256()
    for package in ("fabulog", "fabulog.rules"):
        for file in sorted(Path(str(resources.files(package))).rglob("*")):
            if file.suffix in (".py", ".dl"):
                digest.update(file.read_bytes())
    return digest.hexdigest()


def _parser_version(reading: Mapping[str, Any]) -> list[str]:
    pipeline = reading.get("pipeline") or PIPELINE
    about = Path(pipeline, "meta.json")
    return [_version("spacy"), about.read_text("utf-8") if about.is_file() else _version(pipeline)]


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""
