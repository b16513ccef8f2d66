"""Loads files into an open world, in one transaction."""

from __future__ import annotations

import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from ..api import World
from ..errors import BadArgument, Problem, Rejected, choose
from ..log.opening import is_world
from ..results import Result
from ..text import printable
from ..times import When
from ..values import to_json
from ..world.dump import receipt_for
from ..world.gate import Write
from ..world.models import Receipt
from ..world.restore import MARK, Restoration
from . import pbuffer
from .packs import save_packs
from .readers import Entry, FactsFile, read_entries

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Kind: TypeAlias = Literal["items", "dump", "pbuffer"]
_ITEM_NUMBER = re.compile(r"^item (\d+)")


class ImportedFile(Result):
    """`added` counts items, or the rows of a dump. `repeated` means that all were there before."""

    name: str
    kind: Kind
    added: int
    repeated: bool

    def __str__(self) -> str:
        if self.repeated:
            return printable(f"{self.name}: imported before; nothing added")
        unit = "item" if self.kind == "items" else "row"
        return printable(f"{self.name}: {self.added:,} {unit}{'s' * (self.added != 1)} added")


class Imported(Result):
    """What an import did. `head` is the world's last seq; problems and notes name file and line."""

    files: list[ImportedFile]
    head: int
    rejected: list[Problem]
    canonicalized: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        return "\n".join(map(str, self.files))


class _Opened(NamedTuple):
    name: str
    kind: Kind
    entries: Iterator[Entry]


def _open(path: PathLike, encoding: str | None) -> _Opened:
    file = FactsFile(os.fspath(path), encoding)
    if is_world(path):
        raise BadArgument(
            f"{file.name} is a world, not a file of facts. The world comes first, as in `fabulog "
            "import WORLD FILE`; to copy one, import what `fabulog export` makes of it."
        )
    entries = read_entries(file)
    first = list(itertools.islice(entries, 1))
    item = first[0].item if first else None
    kind: Kind = "pbuffer" if pbuffer.is_row(item) else "items"
    kind = "dump" if isinstance(item, dict) and MARK in item else kind
    return _Opened(file.name, kind, itertools.chain(first, entries))


def import_files(
    world: World,
    paths: Paths,
    *,
    frame: str | None = None,
    at: When | None = None,
    source: str | None = None,
    told_at: float | None = None,
    on_error: str = "raise",
    encoding: str | None = None,
    again: bool = False,
    settings: Mapping[str, str] | None = None,
) -> Imported:
    """Load files of items, our dumps and pbuffer's, all or nothing.

    Dumps go first, and then the items of all the other files as one batch. `frame`, `at`, `source`,
    `told_at` and `on_error` are those of `ingest_structured`. Items imported before with the same
    options add nothing, unless `again`. A dump may not bring other `settings` than those given.
    """
    skip = choose("on_error", on_error, ("raise", "skip")) == "skip"
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    defaults = {"frame": frame, "source": source, "told_at": told_at}
    dumps, batches = [], []
    for file in (_open(path, encoding) for path in listed):
        if file.kind == "items":  # read now, so that few files are open and the lock is brief
            batches.append(file._replace(entries=iter(list(file.entries))))
        else:
            dumps.append(file)
    if dumps and not batches and any(given is not None for given in (*defaults.values(), at)):
        raise BadArgument(
            f"{dumps[0].name} is a dump, whose rows keep their own frames, times and sources. "
            "Import it without giving any."
        )
    with world._loading() as write:
        job = _Import(world, write, skip=skip)
        for file in sorted(dumps, key=lambda file: file.kind != "dump"):
            job.add_dump(file)
            for name, wanted in (settings or {}).items():
                if (found := write.log.settings()[name]) != wanted:
                    raise BadArgument(f"{file.name} has the {name} {found}, and not {wanted}.")
        job.add_items(batches, defaults, at, again=again)
        job.warnings += save_packs(world, write, (file.name for file in batches))
        return job.result()


class _Import:
    def __init__(self, world: World, write: Write, *, skip: bool) -> None:
        self.world, self.write, self.skip = world, write, skip
        self.files: list[ImportedFile] = []
        self.rejected: list[Problem] = []
        self.canonicalized: list[str] = []
        self.warnings: list[str] = []

    def result(self) -> Imported:
        fields = {"files": self.files, "head": self.write.index.head, "rejected": self.rejected}
        notes = {"canonicalized": self.canonicalized, "warnings": self.warnings}
        return Imported.of_fields(fields | notes)

    def _report(self, file: _Opened, added: int, *, repeated: bool = False) -> None:
        fields = {"name": file.name, "kind": file.kind, "added": added, "repeated": repeated}
        self.files.append(ImportedFile.of_fields(fields))

    def add_dump(self, file: _Opened) -> None:
        if file.kind == "dump":
            restoration = Restoration(self.write, file.name)
            added = len(restoration.run(file.entries))
            self._report(file, added, repeated=not added and restoration.rows > 0)
        else:
            receipt = pbuffer.PbufferImport(self.write, file.entries, skip_bad=self.skip).run()
            self._report(file, len(receipt.ids), repeated=receipt.replayed)
            self.rejected += receipt.rejected
            self.warnings += receipt.warnings

    def add_items(
        self, files: list[_Opened], defaults: dict[str, Any], at: When | None, *, again: bool
    ) -> None:
        log, cursor = self.write.log, self.world._time("at", at)
        entries: list[Entry] = []
        spans: list[tuple[_Opened, str, range | None]] = []
        for file in files:
            own = list(file.entries)
            key = _retry_key(own, defaults, cursor)
            seen = log.batch(key) or any(key == other for _, other, _ in spans)
            if own and seen and not again:
                spans.append((file, key, None))
            else:
                spans.append((file, key, range(len(entries), len(entries) + len(own))))
                entries += own
            self.warnings += [f"{file.name} holds no facts"] * (not own)
        receipt = self._admit(entries, defaults, cursor)
        refused = {problem.item for problem in receipt.rejected}
        for file, key, span in spans:
            added = sum(number not in refused for number in span or ())
            self._report(file, added, repeated=span is None)
            if added and not log.batch(key):
                self.write.remember(key, "", receipt_for((), receipt.head))
        if cursor is not None and entries:
            log.set("cursor", cursor)

    def _admit(self, entries: list[Entry], defaults: dict[str, Any], cursor: Any) -> Receipt:
        reader, drafts = self.world._item_reader(**defaults), []
        for number, (_, item) in enumerate(entries):
            if isinstance(item, Exception):
                reader.refuse(number, "line", item)
            elif draft := reader.read(number, item):
                drafts.append(draft)

        def placed(problems: list[Problem]) -> list[Problem]:
            return [problem._replace(place=entries[problem.item].place) for problem in problems]

        def with_places(notes: list[str]) -> list[str]:
            return [_ITEM_NUMBER.sub(lambda n: entries[int(n[1])].place, note) for note in notes]

        try:
            receipt = self.write.admit(
                drafts, at=cursor, problems=reader.problems, skip=self.skip, notes=reader.notes
            )
        except Rejected as error:
            raise Rejected(placed(error.problems)) from None
        self.rejected += placed(receipt.rejected)
        self.canonicalized += with_places(receipt.canonicalized)
        self.warnings += with_places(receipt.warnings)
        return receipt


def _retry_key(entries: list[Entry], *options: Any) -> str:
    """The same for the same items and options, whatever the file's name, layout or encoding."""
    content = hashlib.sha256(to_json(options).encode(errors="replace"))
    for _, item in entries:
        try:
            text = to_json(item, sort_keys=True)
        except (ValueError, TypeError, RecursionError):
            text = repr(item)
        content.update(text.encode(errors="replace"))
    return f"import:{content.hexdigest()}"
