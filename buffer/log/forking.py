"""A log whose further writes are kept in memory and then forgotten."""

from __future__ import annotations

import sqlite3

from . import opening
from .codec import FIELDS
from .failures import storage_error
from .schema import JOURNAL, LAST_ROW, TABLES
from .store import Batch, Log


def fork(log: Log) -> Log:
    try:
        if log.path is not None:
            return _Draft(log)
        copy = opening.connect(":memory:")
        log.connection.backup(copy)
    except (sqlite3.Error, OSError) as error:
        raise storage_error(log.name, error) from error
    return Log(copy, None)


class _Draft(Log):
    """Temporary tables lie over a file's, so that forking a large world copies nothing."""

    is_draft = True

    def __init__(self, base: Log) -> None:
        assert base.path is not None
        super().__init__(opening.on_disk(base.path, {}, read_only=True), base.path)
        self._rows, self._batches = "new_rows", "new_batches"
        self._unwritable = None  # reopening would lose the temporary tables
        self._checkpointer = None
        self._floor: int = base._floor if isinstance(base, _Draft) else base.head()
        self.run("PRAGMA query_only = OFF")
        self.run("PRAGMA temp_store = MEMORY")
        for statement in TABLES:
            renamed = statement.replace(" rows ", " new_rows ").replace(
                " batches ", " new_batches "
            )
            self.run(renamed.replace("TABLE ", "TABLE temp.").replace("INDEX ", "INDEX temp.new_"))
        self.run(
            f"CREATE TEMP VIEW rows AS SELECT {FIELDS}, {self.checksum_column} AS checksum "
            f"FROM main.rows WHERE +seq <= {self._floor:d} UNION ALL SELECT * FROM new_rows"
        )
        self._journal = "journal"
        self.run(
            "CREATE TEMP VIEW journal AS SELECT * FROM temp.settings UNION ALL "
            f"SELECT name, value, {self.checksum_column} FROM main.settings "
            f"WHERE name < '{JOURNAL}{self._floor + 1:012}'"
        )
        self.run("CREATE TEMP TABLE dropped (key TEXT PRIMARY KEY)")
        self.run(
            "CREATE TEMP VIEW batches AS SELECT * FROM new_batches UNION ALL "
            f"SELECT key, digest, receipt, {self.checksum_column} FROM main.batches "
            f"WHERE json_extract(receipt, '$.head') <= {self._floor:d} AND key NOT IN dropped"
        )
        self.set(LAST_ROW, self._floor)
        for name, value in base.settings().items():
            self.set(name, value)
        if isinstance(base, _Draft):
            self.append(list(base.scan(self._floor, base.head())))
            for batch in base.run("SELECT key, digest, receipt FROM new_batches"):
                self.remember(Batch(*batch))
            for dropped in base.run("SELECT key FROM dropped"):
                self.run("INSERT INTO dropped VALUES (?)", dropped)
            for write in base.run("SELECT name, value FROM settings WHERE name > ?", (JOURNAL,)):
                self.set(*write)

    def drop_batch(self, key: str) -> None:
        super().drop_batch(key)
        self.run("REPLACE INTO dropped VALUES (?)", (key,))

    def head(self) -> int:
        return self.run("SELECT max(seq) FROM new_rows")[0][0] or self._floor

    def _upgrade(self) -> None:
        """The file is left in its format."""

    def _begin(self) -> None:
        self.run("BEGIN")  # IMMEDIATE would lock the file
