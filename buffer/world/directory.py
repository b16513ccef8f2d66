"""The things that a world already has, by what they are called."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..common.ids import CANON, DECLARATION, MIND, is_id, row_seq, slug
from ..common.names import name_key, plain_words
from ..log import record
from ..log.record import Record
from ..log.searches import rows_of, rows_pointing_at, rows_with_attribute
from .gate import Write

LONGEST_NAME = 200
MINTED = "minted"


def id_key(id: str) -> str:
    return name_key(id.partition(":")[2])


def standing(write: Write, rows: Sequence[Record]) -> list[Record]:
    """Of the rows that a search found, with their retractions, the facts that stand."""
    write.index.adopt(rows)
    view = write.view()
    return [row for row in rows if view.call("stands_when_told", row[record.SEQ])]


def ids_in(row: Record) -> set[str]:
    frame = row[record.FRAME]
    minds = [mind[len(MIND) :] for mind in frame.split("/")] if frame.startswith(MIND) else []
    value = row[record.VALUE] if row[record.VALUE_TYPE] == "entity" else ""
    return {row[record.ENTITY], value, row[record.SOURCE], row[record.CAUSED_BY], *minds} - {""}


def is_minted_name(row: Record) -> bool:
    return row[record.ATTRIBUTE] == "name" and MINTED in record.details(row)


class Remainder(NamedTuple):
    """What a world holds apart from the files that are being synced."""

    replaced: set[int]  # the rows that it lacks
    ids: set[str]  # the things that it speaks of


class Directory:
    """`own` are the rows of the files being imported. A sync sees only the `remainder`."""

    def __init__(self, write: Write, own: Iterable[Record], remainder: Remainder | None) -> None:
        self.write, self.remainder = write, remainder
        self.used = set[str]().union(*map(ids_in, own))
        self.named: set[str] = set()
        self.texts: dict[str, set[str]] = {}  # an id -> its names and aliases, as written
        self.labels: dict[str, set[str]] = {}
        self.lesser: dict[str, set[str]] = {}  # a character's own names, and ones to be replaced
        for row in standing(write, rows_with_attribute(write.log, "name", "alias")):
            entity, text = row[record.ENTITY], row[record.VALUE]
            if type(text) is not str or len(text) > LONGEST_NAME:
                continue
            if remainder and (row[record.SEQ] in remainder.replaced or entity not in remainder.ids):
                continue
            weak = remainder and entity in self.used and is_minted_name(row)
            table = self.lesser if weak or row[record.FRAME] != CANON else self.labels
            self.texts.setdefault(entity, set()).add(text)
            table.setdefault(name_key(text), set()).add(entity)
            if row[record.ATTRIBUTE] == "name":
                self.named.add(entity)
        self.minds: dict[str, set[str]] = {}
        for frame in write.index.catalogue():
            for mind in frame.split("/") if frame.startswith(MIND) else ():
                if not remainder or mind[len(MIND) :] in remainder.ids:
                    self.minds.setdefault(id_key(mind[len(MIND) :]), set()).add(mind[len(MIND) :])

    def refile(self, keys: Collection[str], key_of: Callable[[str], str]) -> None:
        """File the names that have these keys under more exact ones."""
        for table in (self.labels, self.lesser):
            for key in keys:
                for id in table.pop(key, ()):
                    for text in (text for text in self.texts[id] if name_key(text) == key):
                        table.setdefault(key_of(text), set()).add(id)

    def by_id(self, key: str) -> set[str]:
        """The ids whose name part is this, and that some row still speaks of."""
        near = self.write.reasoner.spellings.id_spelt_as(plain_words(slug(key)))
        alike = {id for id in near if is_id(id) and id_key(id) == key and not row_seq(id)}
        found = {id for id in alike if not id.startswith(DECLARATION) and self._is_in_use(id)}
        return found or self.minds.get(key) or self._used_by_key.get(key, set())

    @cached_property
    def _used_by_key(self) -> dict[str, set[str]]:
        """The index lacks an id that is only a source or a cause, but a file's own rows have it."""
        ids: dict[str, set[str]] = {}
        for id in self.used & self.remainder.ids if self.remainder else self.used:
            if is_id(id) and not (id.startswith(DECLARATION) or row_seq(id)):
                ids.setdefault(id_key(id), set()).add(id)
        return ids

    def _is_in_use(self, id: str) -> bool:
        if self.remainder:
            return id in self.remainder.ids
        return any(
            standing(self.write, rows(self.write.log, id)) for rows in (rows_of, rows_pointing_at)
        )

    def narrowed(self, ids: set[str]) -> set[str]:
        """Merged ids are one thing, which a file goes on calling by the id that it used."""
        if len(ids) < 2:
            return ids
        view = self.write.view()
        classes = {view.one("rep", id) for id in ids}
        return {min(ids & self.used or ids & classes or ids)} if len(classes) == 1 else ids
