"""Full-text search over the rows of one `op`, by SQLite's FTS5.

The index is built in memory on the first search and then kept up, so that searching never writes
to a world, and a world file holds nothing that could be derived.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator

from ..errors import StorageError
from ..text import UNSPACED
from .record import DETAILS, ENTITY, SEQ, VALUE, details
from .schema import UNUSUAL
from .store import Log

_MOST_WORDS = 100
_UNSPACED = re.compile(f"[{UNSPACED}]")  # each such letter is indexed as a word
_GAP = "\N{INVISIBLE SEPARATOR}"


def _spaced(text: str) -> str:
    return _UNSPACED.sub(f"{_GAP}\\g<0>{_GAP}", text)


class FullText:
    def __init__(self, log: Log, op: str) -> None:
        self._log = log
        self._op = op
        self._words: sqlite3.Connection | None = None
        self._head = 0

    def forget(self) -> None:
        self._words, self._head = None, 0

    def _catch_up(self, head: int) -> sqlite3.Connection:
        words, self._words = self._words, None  # so that an interruption starts it afresh
        if words is None:
            words, self._head = sqlite3.connect(":memory:", check_same_thread=False), 0
            words.execute(
                "CREATE VIRTUAL TABLE texts USING fts5(entity UNINDEXED, body, "
                "tokenize = 'porter unicode61 remove_diacritics 2')"
            )
        condition = f"op = ? AND {UNUSUAL} AND +seq > ? AND +seq <= ?"
        for row in (
            self._log.select(condition, (self._op, self._head, head)) if head > self._head else []
        ):
            if not (row[DETAILS] and "encoding" in details(row)):
                entry = row[SEQ], row[ENTITY], _spaced(str(row[VALUE]).replace("\0", " "))
                words.execute("INSERT INTO texts (rowid, entity, body) VALUES (?, ?, ?)", entry)
        self._words, self._head = words, head
        return words

    def search(self, text: str, head: int) -> Iterator[tuple[str, str, float]]:
        """The entity, an excerpt and the score of each row with all the words, best first."""
        # Each word is quoted, so that nothing typed is read as FTS5's own syntax.
        words = [
            word for word in re.split(r'[\s"\0\ud800-\udfff]+', text) if re.search(r"\w", word)
        ]
        if not words:
            return
        try:
            for entity, excerpt, score in self._catch_up(head).execute(
                "SELECT entity, snippet(texts, 1, '', '', '…', 24), -bm25(texts) FROM texts "
                "WHERE texts MATCH ? ORDER BY rank, rowid",
                (" ".join(f'"{_spaced(word)}"' for word in words[:_MOST_WORDS]),),
            ):
                yield entity, excerpt.replace(_GAP, ""), score
        except sqlite3.Error as error:
            raise StorageError(f"Cannot search ({error}). It needs SQLite with FTS5.") from error
