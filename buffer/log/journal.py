"""Where each write began and ended, and what it changed besides rows. `undo` and `branch` need it.

Each write is one setting, named by its last seq. One that added no row has a count after that.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .failures import storage_error
from .schema import JOURNAL
from .store import Batch, Log

TABLES = ("chapters", "grains", "steps")  # lists that grow, so only their changes are kept
_SINGLE = ("cursor", "times", "calendar", "undated_until")
_NAME = re.compile(rf"{JOURNAL}\d{{12}}(\.\d{{9}})?")
_UNDONE = re.compile(rf"undone:({_NAME.pattern}):")
_PAGE = 64


class Entry(NamedTuple):
    """A write of the rows after `start`.

    `settings` has each old and new value. For a table, those are the lines that it lost and the
    first cells of those that it gained. `keys` are hashes of the retry keys that it used.
    """

    name: str
    start: int
    settings: dict[str, list[Any]]
    keys: list[str]
    undoes: list[str]

    @property
    def end(self) -> int:
        return int(self.name[1:13])

    @property
    def seqs(self) -> range:
        return range(self.start + 1, self.end + 1)


def name_at(seq: int) -> str:
    return f"{JOURNAL}{seq:012}"


def is_reserved(setting: str) -> bool:
    return setting >= JOURNAL


def key_hash(key: str) -> str:
    return hashlib.blake2s(key.encode(), digest_size=8).hexdigest()


def set_aside(key: str, by: Entry) -> str:
    """The name that a retry key takes while its write is undone, which leaves it free."""
    return f"undone:{by.name}:{key}"


def as_given(key: str) -> tuple[str, str]:
    """A retry key's own name, and that of its write if it is set aside."""
    found = _UNDONE.match(key)
    return (key[found.end() :], found[1]) if found else (key, "")


def checked(fields: Any) -> Entry:
    """Raises ValueError if these are not the fields of an entry."""
    kinds = [str, int, dict, list, list]
    if type(fields) is list and list(map(type, fields)) == kinds and _NAME.fullmatch(fields[0]):
        entry = Entry(*fields)
        if (
            0 <= entry.start <= entry.end
            and all(type(text) is str for text in entry.keys + entry.undoes)
            and all(_is_change(*pair) for pair in entry.settings.items())
        ):
            return entry
    raise ValueError("the record of a write is unreadable")


def _is_change(name: str, change: Any) -> bool:
    if type(change) is not list or len(change) != 2:
        return False
    if name in TABLES:
        is_lists = list(map(type, change)) == [list, list]
        return is_lists and all(type(line) is list and line for line in change[0])
    return name in _SINGLE and all(isinstance(each, str | int | float | None) for each in change)


def entries(log: Log, condition: str = "ORDER BY name", *parameters: str) -> list[Entry]:
    try:
        found = log.journal(condition, *parameters)
        return [checked([name, *json.loads(text)]) for name, text in found]
    except (ValueError, TypeError) as error:
        raise storage_error(log.name, ValueError("the record of a write is unreadable")) from error


def first_from(log: Log, name: str) -> Entry | None:
    """The write of that name, or else the next."""
    return next(iter(entries(log, "AND name >= ? ORDER BY name LIMIT 1", name)), None)


def newest_first(log: Log, undone: Iterable[str] = ()) -> Iterator[tuple[Entry, bool]]:
    """Each write, and whether it stands: no undo that itself stands has taken it back."""

    def paged() -> Iterator[Entry]:
        before = f"{JOURNAL}:"
        while page := entries(log, f"AND name < ? ORDER BY name DESC LIMIT {_PAGE}", before):
            yield from page
            before = page[-1].name

    return with_standing(paged(), undone)


def with_standing(
    backwards: Iterable[Entry], undone: Iterable[str] = ()
) -> Iterator[tuple[Entry, bool]]:
    undone = set(undone)
    for entry in backwards:
        if stands := entry.name not in undone:
            undone.update(entry.undoes)
        yield entry, stands


def keep(log: Log, entry: Entry) -> None:
    log.set(entry.name, json.dumps(entry[1:], separators=(",", ":")))


def record(log: Log, start: int, end: int, undoes: list[str]) -> Entry | None:
    """Keep what has been done since `log.forget_changes()`, unless that is nothing."""
    settings = {}
    for name, old in log.former.items():
        new = log.setting(name)
        if name in TABLES and old != new:
            before, after = table(old), table(new)
            lost = [line for first, line in before.items() if after.get(first) != line]
            settings[name] = [lost, [at for at, line in after.items() if before.get(at) != line]]
        elif name == "cursor" or (name in _SINGLE and (old or "") != (new or "")):
            settings[name] = [old, new]
    keys = [key_hash(key) for key in log.new_keys]
    name = name_at(end)
    if start == end:
        if not (settings or keys or undoes):
            return None
        name += f".{len(log.journal('AND name > ?', name)):09}"
    keep(log, entry := Entry(name, start, settings, keys, undoes))
    return entry


def table(text: str | None) -> dict[Any, list[Any]]:
    return {line[0]: line for line in json.loads(text or "[]")}


def reverted(text: str | None, change: list[Any], in_use: Collection[Any] = ()) -> str:
    """A table as it was before a change, except for the lines that are `in_use`."""
    (lost, gained), lines = change, table(text)
    for first in gained:
        if first not in in_use:
            lines.pop(first, None)
    lines = {line[0]: line for line in lost} | lines
    return json.dumps(sorted(lines.values()), ensure_ascii=False)


def redact(log: Log, renamed: Mapping[str, Batch]) -> None:
    """For an erasure: drop former chapter labels, and follow the retry keys that it renames."""
    hashes = {
        key_hash(as_given(key)[0]): key_hash(as_given(batch.key)[0])
        for key, batch in renamed.items()
    }
    for entry in entries(log):
        settings = dict(entry.settings)
        if "chapters" in settings:
            lost, gained = settings["chapters"]
            relabelled = {line[0] for line in lost}
            settings["chapters"] = [[], [at for at in gained if at not in relabelled]]
        new = entry._replace(settings=settings, keys=[hashes.get(key, key) for key in entry.keys])
        if new != entry:
            keep(log, new)
