"""Loads files into an open world, in one transaction."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

from ...common.chronology.calendars import read_calendar
from ...common.progress import Progress, no_progress
from ...common.results import Result
from ...common.times import When
from ...errors import BadArgument, FabulogError, Problem, choose
from ...log.identity import is_world
from ...log.texts import Paragraph
from ...text import printable
from ...verbs.writes.erasure.marks import Marks
from ...world.access import Writable
from ...world.gate import Write
from ...world.items import checked_text
from ...world.models import Written
from ..books.documents import SUFFIXES
from ..dumps import pbuffer
from ..dumps.dump import loading
from ..dumps.restore import MARK, Restoration
from ..files import Entry, FactsFile
from ..intake.batch import Batch
from ..intake.columns import Headers
from ..intake.dates import ORDERS
from ..intake.numerals import MARKS
from ..readers import READERS, has_plain_names, read_entries
from .correcting import Correcting
from .gathering import gather
from .manuscripts import PART_OF, dropped, editions_of, parsed
from .mixing import mixed_works
from .origins import Origins, is_stream
from .packs import PACKS, save_packs
from .series import keep_lists_apart, starts_series
from .sheet_cells import Said, move_old_cells
from .summary import files_left_out
from .updating import Edition, Update

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Kind: TypeAlias = Literal["items", "dump", "pbuffer"]
_MOST_NAMES_SHOWN = 40


class ImportedFile(Result):
    """`added` counts items, or the rows of a dump. `repeated` means that all were there before."""

    name: str
    kind: Kind
    added: int
    repeated: bool
    withdrawn: int

    def __str__(self) -> str:
        if self.repeated:
            return printable(f"{self.name}: imported before; nothing added")
        unit = "item" if self.kind == "items" else "row"
        added = f"{self.added:,} {unit}{'s' if self.added != 1 else ''} added"
        gone = f", {self.withdrawn:,} withdrawn" if self.withdrawn else ""
        return printable(f"{self.name}: {added}{gone}")


class Imported(Written):
    """What an import did. `head` is the world's last seq; problems and notes name file and line.

    `minted` has the name of each new id, and `matched` the id of each name that was known.
    `readings` say how each manuscript, scene list, sheet or folder of notes was read.
    """

    files: list[ImportedFile]
    head: int
    rejected: list[Problem]
    canonicalized: list[str]
    warnings: list[str]
    minted: dict[str, str]
    matched: dict[str, str]
    readings: list[str]

    def __str__(self) -> str:
        lines = [*self.readings, *map(str, self.files)]
        minted = [(name, id) for id, name in self.minted.items()]
        for title, pairs in (("new names", minted), ("known names", list(self.matched.items()))):
            lines += [f"{title}:"] if pairs else []
            lines += [f"  {name} -> {id}" for name, id in pairs[:_MOST_NAMES_SHOWN]]
            if more := pairs[_MOST_NAMES_SHOWN:]:
                lines.append(f"  and {len(more):,} more; --json lists all")
        return printable("\n".join(lines))


class _Opened(NamedTuple):
    file: FactsFile
    kind: Kind
    entries: Iterator[Entry]

    @property
    def name(self) -> str:
        return self.file.name


def _open(file: FactsFile) -> _Opened:
    if is_world(file.path):
        raise BadArgument(
            f"{file.name} is a world, not a file of facts. The world comes first, as in `fabulog "
            "import WORLD FILE`; to copy one, import what `fabulog export` makes of it."
        )
    entries = read_entries(file)
    first = list(itertools.islice(entries, 1))
    item = first[0].item if first else None
    kind: Kind = "pbuffer" if pbuffer.is_row(item) else "items"
    kind = "dump" if isinstance(item, dict) and MARK in item else kind
    return _Opened(file, kind, itertools.chain(first, entries))


def _check(file: FactsFile) -> None:
    Headers(file.columns)
    if file.format is not None:
        choose("format", file.format, sorted(suffix[1:] for suffix in (*READERS, *SUFFIXES)))
    if file.decimal is not None:
        choose("decimal", file.decimal, MARKS)
    if file.dates is not None and not (isinstance(file.dates, str) and "%" in file.dates):
        choose("dates", file.dates, (*ORDERS, "a pattern such as %d/%m/%y"))


def _check_sync(opened: list[_Opened], *, named: bool, skip: bool, again: bool) -> None:
    if skip or again:
        why = (
            "--skip-bad would withdraw the fact of a mistyped row" if skip else "--again undoes it"
        )
        raise BadArgument(f"With --sync, {why}. Give only one of them.")
    for each in opened:
        if each.kind != "items":
            raise BadArgument(f"{each.name} is a dump, which only grows. Leave out --sync.")
        if is_stream(each.file) and not named:
            raise BadArgument(f"To sync {each.name}, say which file it stands for: --as NAME.")


def import_files(
    world: Writable,
    paths: Paths,
    *,
    frame: str | None = None,
    at: When | None = None,
    source: str | None = None,
    told_at: float | str | None = None,
    on_error: str = "raise",
    encoding: str | None = None,
    format: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    columns: Mapping[str, str] | None = None,
    calendar: Mapping[str, Any] | None = None,
    again: bool = False,
    sync: bool = False,
    origin: str | None = None,
    progress: Progress = no_progress,
    settings: Mapping[str, str] | None = None,
    witnessing: bool = False,
    pipeline: str | None = None,
    reader_rules: str = "",
) -> Imported:
    """Load files of items, manuscripts, our dumps and pbuffer's, all or nothing.

    Dumps go first, and then the items of all the other files as one batch. `frame`, `at`, `source`,
    `told_at` and `on_error` are those of `ingest_structured`. Items imported before add nothing,
    unless `again`. `sync` withdraws what a file, known by its path or as `origin`, no longer says.
    `witnessing` saves that pack in the world. Manuscripts are read last, so that they start from
    the others' cast; `pipeline` and `reader_rules` are those of `ingest`.
    A dump may not bring other `settings` than those given. docs/use/importing.md has the rest.
    """
    skip = choose("on_error", on_error, ("raise", "skip")) == "skip"
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    defaults = {"frame": frame, "source": source, "told_at": told_at}
    notices: list[str] = []
    readings: list[str] = []
    calendars = [] if calendar is None else [read_calendar(calendar)]
    options = FactsFile(
        "",
        encoding,
        format,
        decimal,
        dates,
        columns,
        notices.append,
        progress,
        calendars.append,
        readings.append,
        sync,
    )
    _check(options)
    named = [os.fspath(path) for path in listed]
    correcting, gathered = Correcting(named, options), gather(named, options)
    texts = gathered.documents
    notices += [] if texts else files_left_out(gathered.left_out)
    if origin is not None and (
        len(gathered.facts) + len(texts) != 1 or not checked_text(origin, "origin")
    ):
        raise BadArgument("--as gives a name to one file. Import the others apart from it.")
    dumps, batches = [], []
    for file in map(_open, gathered.facts):
        if file.kind == "items":  # read now, so that few files are open and the lock is brief
            batches.append(file._replace(entries=iter(list(_counted(file)))))
        else:
            dumps.append(file._replace(entries=_counted(file)))
    if len(set(calendars)) > 1:
        raise BadArgument("These files give different calendars, and a world has one. Keep one.")
    manuscript = parsed(gathered, pipeline) if texts else None
    if sync:
        _check_sync(dumps + batches, named=origin is not None, skip=skip, again=again)
    if (
        dumps
        and not (batches or texts)
        and any(given is not None for given in (*defaults.values(), at))
    ):
        raise BadArgument(
            f"{dumps[0].name} is a dump, whose rows keep their own frames, times and sources. "
            "Import it without giving any."
        )
    with loading(world) as write:
        job = _Import(write, notices, readings, skip=skip)
        job.has_series = bool(manuscript and manuscript.is_series)
        for file in sorted(dumps, key=lambda file: file.kind != "dump"):
            job.add_dump(file)
            for name, wanted in (settings or {}).items():
                if (found := write.log.settings()[name]) != wanted:
                    raise BadArgument(f"{file.name} has the {name} {found}, and not {wanted}.")
        for_corrections = partial(
            Batch, world, write, {"frame": frame}, None, skip=True, progress=progress
        )
        correcting.take_back(for_corrections, Origins(write))
        batch = Batch(world, write, defaults, at, skip=skip, progress=progress)
        batch.calendars = calendars
        if manuscript:  # a scene list may know a chapter only by its title
            batch.chapters = dict(each.chapter for each in manuscript.parse.paragraphs)
        if batches:
            job.add_items(batches, batch, origin, sync=sync, again=again)
        if manuscript or sync:
            # What the gate refuses here is the reader's slip, and no fault of the file.
            batch = Batch(world, write, defaults, at, skip=True, progress=progress)
            batch.calendars = [] if batches else calendars
            origins = Origins(write)
            if manuscript:
                editions = editions_of(manuscript, origins, origin, reader_rules, correcting)
                job.add_manuscript(
                    manuscript.name, editions, batch, origins, sync=sync, again=again
                )
            elif editions := dropped(gathered.folders, [], origins):
                job.add_manuscript(
                    editions[0].name, editions, batch, origins, sync=sync, again=again
                )
        if batches or manuscript:
            move_old_cells(write, job.called)
        job.add_corrections(correcting, for_corrections, was_read=manuscript is not None)
        packs = [PACKS[file.file.suffix] for file in batches if file.file.suffix in PACKS]
        job.warnings += save_packs(world, write, [*packs, *["witnessing"] * witnessing])
        return job.result().bearing(write.ticket)


def _counted(opened: _Opened) -> Iterator[Entry]:
    stage = f"Reading {opened.name}"
    for number, entry in enumerate(opened.entries, 1):
        opened.file.progress(stage, number, None)
        yield entry


def _edition(file: FactsFile, origin: str, entries: list[Entry], batch: Batch) -> Edition:
    in_ids = not has_plain_names(file, entries)
    is_cited = not is_stream(file)
    lines = [(place.removeprefix(file.name.rstrip("/")), item) for place, item in entries]
    said = ascii([lines, batch.defaults, batch.given_at])
    fingerprint = hashlib.sha256(said.encode()).hexdigest()
    text = [item for _, item in entries if isinstance(item, Paragraph)]
    facts = [each for each in entries if not isinstance(each.item, Paragraph)]
    return Edition(file.name, origin, facts, in_ids, is_cited, fingerprint=fingerprint, text=text)


def _unchanged_others(
    origins: Origins, editions: list[Edition], like: FactsFile, batch: Batch
) -> Iterator[Edition]:
    """The world's other files, if they say what they did. An edit may change whom they name."""
    plain = FactsFile("")
    alike = like._replace(warn=plain.warn, tell=plain.tell, use_calendar=plain.use_calendar)
    for name in sorted(origins.held.keys() - {edition.origin for edition in editions}):
        path = os.path.normpath(origins.folder / name)
        for file in (plain._replace(path=path), alike._replace(path=path)):
            if (origins.fingerprints.get(name) or PART_OF).startswith(PART_OF) or is_stream(file):
                break
            with contextlib.suppress(FabulogError):  # it is not the file that was asked for
                if os.path.isdir(path):
                    file = next((f for f in gather([path], file).facts if f.members), file)
                edition = _edition(file, name, list(read_entries(file)), batch)
                if edition.fingerprint == origins.fingerprints[name]:
                    yield edition
                    break


class _Import:
    def __init__(
        self, write: Write, warnings: list[str], readings: list[str], *, skip: bool
    ) -> None:
        self.readings = readings
        self.write, self.skip, self.warnings = write, skip, warnings
        self.files: list[ImportedFile] = []
        self.rejected: list[Problem] = []
        self.canonicalized: list[str] = []
        self.called: Said = {}
        self.names: dict[str, dict[str, str]] = {"minted": {}, "matched": {}}
        self.has_series = False  # of manuscripts

    def result(self) -> Imported:
        fields = {"files": self.files, "head": self.write.head, "rejected": self.rejected}
        notes = {"canonicalized": self.canonicalized, "warnings": self.warnings}
        return Imported.of_fields(fields | notes | self.names | {"readings": self.readings})

    def _report(
        self, file: _Opened | Edition, added: int, *, repeated: bool, withdrawn: int = 0
    ) -> None:
        kind = file.kind if isinstance(file, _Opened) else "items"
        fields = {"name": file.name, "kind": kind, "added": added, "repeated": repeated}
        self.files.append(ImportedFile.of_fields(fields | {"withdrawn": withdrawn}))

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

    def add_manuscript(
        self, name: str, editions: list[Edition], batch: Batch, origins: Origins, **how: bool
    ) -> None:
        """Its files are reported as one."""
        update = Update(batch, origins, **how)
        receipt = update.run(editions)
        added, withdrawn = sum(e.added for e in editions), sum(e.withdrawn for e in editions)
        has_facts = any(edition.entries for edition in editions)
        whole = Edition(name, name, [], in_ids=True)
        repeated = has_facts and not (added or withdrawn)
        self._report(whole, added, repeated=repeated, withdrawn=withdrawn)
        self.warnings += [f"{p.place}: not kept: {p.reason}" for p in receipt.rejected]
        self.warnings += update.warnings
        self.warnings += [] if has_facts else [f"{name} holds no facts"]

    def add_corrections(
        self, correcting: Correcting, new_batch: Callable[[], Batch], *, was_read: bool
    ) -> None:
        for each in correcting.apply(new_batch, Origins(self.write), was_read=was_read):
            if each.added or each.withdrawn:
                self._report(each, each.added, repeated=False, withdrawn=each.withdrawn)
        self.warnings += correcting.warnings

    def add_items(
        self, files: list[_Opened], batch: Batch, origin: str | None, *, sync: bool, again: bool
    ) -> None:
        origins, editions = Origins(self.write), []
        for file, _, entries in files:
            own = list(entries)
            known_as = origin or origins.name_for(file, own)
            is_empty = not (own or batch.calendars or (files[1:] and os.path.isdir(file.path)))
            editions.append(_edition(file, known_as, own, batch))
            self.warnings += [f"{file.name} holds no facts"] if is_empty else []
        together, calendar = editions, self.write.reasoner.chronology.calendar
        is_unchanged = all(origins.fingerprints.get(e.origin) == e.fingerprint for e in editions)
        is_unchanged = is_unchanged and set(batch.calendars) <= {calendar}
        known = self.write.reasoner.chronology.chapters.labels
        if sync and any(text not in ("", known.get(at)) for at, text in batch.chapters.items()):
            is_unchanged = False  # a chapter that the files know by its title may have moved
        if sync and is_unchanged and not Marks(self.write.log):  # erased facts get their warning
            for opened, edition in zip(files, editions, strict=True):
                self._report(opened, 0, repeated=bool(edition.entries))
            return
        chapters = self.write.reasoner.chronology.chapters
        if sync := sync or starts_series(editions, origins, chapters):
            others = list(_unchanged_others(origins, editions, files[0].file, batch))
            rank = {name: n for n, name in enumerate(origins.held)}
            together = sorted(editions + others, key=lambda e: rank.get(e.origin, len(rank)))
        self.warnings += keep_lists_apart(
            together, origins, chapters, beside_series=self.has_series
        )
        update = Update(batch, origins, sync=sync, again=again)
        receipt = update.run(together)
        self.called = update.called
        faulty = {problem.place for problem in receipt.rejected}
        for opened, edition in zip(files, editions, strict=True):
            sound = any(place not in faulty for place, _ in edition.entries)
            repeated = sound and not (edition.new or edition.withdrawn)
            self._report(opened, edition.added, repeated=repeated, withdrawn=edition.withdrawn)
        given = {edition.origin for edition in editions}
        for other in together:
            if other.origin not in given and (other.added or other.withdrawn):
                self._report(other, other.added, repeated=False, withdrawn=other.withdrawn)
        self.rejected += receipt.rejected
        self.canonicalized += receipt.canonicalized
        self.warnings += [*mixed_works(editions, origins), *receipt.warnings, *update.warnings]
        self.names = {"minted": batch.minted, "matched": batch.matched}
        if batch.at is not None and any(edition.new for edition in editions):
            self.write.log.set("cursor", batch.at.start)
