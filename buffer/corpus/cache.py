"""Keeps each imported work as a world file, named for its content and the reader's version."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple

from ..api import World
from ..common.diskcache import cache_folder
from ..common.files import scratch_beside
from ..errors import BadFile, StorageError
from ..formats import import_files
from ..log.identity import is_world
from ..sources.books.reader.parsing import PIPELINE
from ..sources.files import FactsFile

ORIGIN = "<work>"  # what a cached world calls its file, which may have any name by now

# Other readers may name things after the file, so there its name counts as content.
_NAMELESS = (".xml", ".tei", ".json", ".jsonl", ".ndjson")
_PAIRED = (".entities", ".quotes")


class Opened(NamedTuple):
    world: World
    warnings: list[str]
    was_read: bool


def open_work(
    path: Path, folder: Path | None, reading: Mapping[str, Any], *, anew: bool, **options: Any
) -> Opened:
    """Open a work, importing it unless it is cached. `reading` is for `import_files`."""
    if is_world(path):
        return Opened(World(path, read_only=True, **options), [], was_read=False)
    key = _key(path, reading)
    kept = (folder or cache_folder() / "corpus") / _reader_version()[:16] / key[:2] / f"{key}.world"
    notes = kept.with_suffix(".json")
    if not anew and kept.exists():
        with contextlib.suppress(OSError, ValueError):
            warnings = json.loads(notes.read_bytes())
            return Opened(World(kept, read_only=True, **options), warnings, was_read=False)
    try:
        kept.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        hint = "Name another folder with cache=, or --cache."
        raise StorageError(f"Cannot make {kept.parent}: {error.strerror}. {hint}") from None
    with scratch_beside(kept) as scratch:
        with World(scratch) as world:
            imported = import_files(world, path, origin=ORIGIN, **reading)
        if _key(path, reading) != key:
            raise BadFile(f"{path} changed while it was being read. Ask again.")
        warnings = [warning.replace(str(path), ORIGIN) for warning in imported.warnings]
        with scratch_beside(notes) as draft:
            draft.write_text(json.dumps(warnings), "ascii")
            draft.replace(notes)
        scratch.chmod(0o444)  # it is then read without locks, which a network disk lacks
        scratch.replace(kept)
    return Opened(World(kept, read_only=True, **options), warnings, was_read=True)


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
