"""Which rows each imported file stands behind.

A row's `details` name the file that brought it. Several files may say the same, so each file's rows
are also kept as a list, among the world's retry keys; the newest list for a file holds.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from ...common.times import ALWAYS
from ...log import record
from ...log.erasing import erased_seqs
from ...log.places import Places
from ...log.record import Record
from ...log.searches import rows_with_op
from ...world.gate import Write
from ..dumps.dump import receipt_for
from ..files import STANDARD_INPUT, Entry, FactsFile

_KEY = re.compile(r"import:(\d+):(.+)", re.S)
_SPAN = re.compile(r"(\d{1,18})-(\d{1,18})")


def is_stream(file: FactsFile) -> bool:
    path = Path(file.path).expanduser()
    return file.path == STANDARD_INPUT or not (path.is_file() or path.is_dir())


def _spans(seqs: Iterable[int]) -> list[tuple[int, int]]:
    runs = itertools.groupby(enumerate(sorted(seqs)), key=lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs)]


class Origins:
    def __init__(self, write: Write) -> None:
        self.write, self.log = write, write.log
        self.folder = self.log.path.resolve().parent if self.log.path else Path.cwd()
        stored = [(key, text) for key, text, _ in self.log.batches("import:*:*")]
        found = [(_KEY.fullmatch(str(key)), str(spans)) for key, spans in stored]
        lists = sorted((int(key[1]), key[2], spans) for key, spans in found if key)
        self.count = lists[-1][0] if lists else 0
        self.places = Places(self.log)
        prints = [(key.split(":", 2), text) for key, text, _ in self.log.batches("read:*:*")]
        self._prints = len(prints)
        # What each file said when the world last agreed with it, as a digest.
        self.fingerprints = {key[2]: text for key, text in sorted(prints)}
        self.held: dict[str, set[int]] = {}
        erased = erased_seqs(self.log)
        for name, spans in {name: spans for _, name, spans in lists}.items():
            ends = ((int(a), min(int(b), write.index.head)) for a, b in _SPAN.findall(spans))
            self.held[name] = {seq for first, last in ends for seq in range(first, last + 1)}
            self.held[name] -= erased
        self._kept = {name: set(seqs) for name, seqs in self.held.items()}

    def name_for(self, file: FactsFile, entries: list[Entry]) -> str:
        """The path from the world's folder, which stays the same when that folder is moved."""
        if is_stream(file):
            content = ascii([item for _, item in entries]).encode()
            return f"<stdin {hashlib.sha256(content).hexdigest()[:8]}>"
        path = Path(file.path).expanduser()
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        with contextlib.suppress(ValueError):  # on another drive
            path = Path(os.path.relpath(path, self.folder))
        return path.as_posix().encode(errors="backslashreplace").decode()

    def vanished_namesakes(self, name: str) -> list[str]:
        """Files of this name that are no longer where they were."""
        alike = (old for old in self.held if PurePosixPath(old).name == PurePosixPath(name).name)
        return [old for old in alike if not os.path.exists(self.folder / old)]

    def rows(self, seqs: Iterable[int]) -> list[Record]:
        return [row for first, last in _spans(seqs) for row in self.log.scan(first - 1, last)]

    def retracted(self) -> set[int]:
        """The rows that are withdrawn from the start of the telling."""
        rows = rows_with_op(self.log, record.RETRACT)
        self.write.index.adopt(rows)
        view = self.write.view(told_as_of=ALWAYS)
        return {row[record.TARGET] for row in rows if view.call("withdrawn", row[record.TARGET])}

    def keep(self, name: str, seqs: set[int]) -> None:
        if seqs != self._kept.get(name):
            self.held[name], self._kept[name] = seqs, set(seqs)
            self.count += 1
            spans = ",".join(f"{first}-{last}" for first, last in _spans(seqs))
            receipt = receipt_for((), self.write.head)
            self.write.remember(f"import:{self.count}:{name}", spans, receipt)

    def keep_fingerprint(self, name: str, fingerprint: str) -> None:
        if fingerprint != self.fingerprints.get(name, ""):
            self.fingerprints[name] = fingerprint
            self._prints += 1
            receipt = receipt_for((), self.write.head)
            self.write.remember(f"read:{self._prints:09}:{name}", fingerprint, receipt)

    def keep_places(self, name: str, places: Mapping[int, str]) -> None:
        if entry := self.places.entry_for(name, places):
            self.write.remember(*entry, receipt_for((), self.write.head))
