"""A whole world as JSON Lines, and back."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from ...common.ids import row_id
from ...common.interrupts import uninterrupted
from ...common.values import from_json, to_json
from ...errors import BadArgument, StorageError
from ...log import journal
from ...log.erasing import last_erasure
from ...log.verification import check_end
from ...text import escaped
from ...world.access import Writable, locked, reasoner_of, writing
from ...world.gate import Write
from ...world.models import Receipt
from ..files import Entry
from .restore import DUMP_VERSION, MARK, PAGE, Restoration
from .rows import fields_of


def receipt_for(seqs: Iterable[int], head: int, **fields: Any) -> Receipt:
    blank = {"rejected": [], "canonicalized": [], "warnings": [], "replayed": False}
    return Receipt.of_fields({"ids": list(map(row_id, seqs)), "head": head, **blank, **fields})


def dump(world: Writable) -> Iterator[str]:
    """The world as it is now, a line of JSON at a time: `file.writelines(world.dump())`."""
    log = reasoner_of(world).log
    with locked(world), log.snapshot():
        check_end(log)
        head, settings, batches = log.head(), log.settings(), log.batches()
        erasure, writes = last_erasure(log), journal.entries(log)

    def texts() -> Iterator[str]:
        yield to_json({MARK: DUMP_VERSION, "settings": settings})
        checksum = hashlib.sha256()
        for start in range(0, head, PAGE):
            with locked(world):
                page = list(log.scan(start, min(start + PAGE, head)))
                if last_erasure(log) != erasure:
                    raise StorageError("Rows were erased while this dump was made. Dump again.")
            for row in page:
                text = to_json(fields_of(row))
                checksum.update(text.encode())
                yield text
        for key, digest, receipt in batches:
            yield to_json({"retry_key": key, "digest": digest, "receipt": receipt})
        end = {"rows": head, "retry_keys": len(batches), "sha256": checksum.hexdigest()}
        end |= {"writes": json.dumps(writes, separators=(",", ":"))} if writes else {}
        yield to_json({"end_of_dump": end})

    return (f"{escaped(text)}\n" for text in texts())


def restore(world: Writable, lines: Iterable[str] | str) -> Receipt:
    """Load a dump, all or nothing: into an empty world, or one that the dump extends.

    An empty world takes on the dump's id, mode and time zone.
    """
    if not isinstance(lines, Iterable) or isinstance(lines, bytes):
        raise BadArgument("restore takes the lines of a dump, such as an open text file.")
    with loading(world) as write:
        added = Restoration(write, "<dump>").run(_entries(lines))
        warnings = [f"{row_id(seq)}: {text}" for seq, text in write.advice(added)]
        return receipt_for(added, write.head, warnings=warnings)


@uninterrupted
def loading(world: Writable) -> Generator[Write, None, None]:
    """A write that may change the world's settings."""
    with locked(world):
        try:
            with writing(world) as write:
                yield write
        except BaseException:
            with contextlib.suppress(StorageError):
                reasoner_of(world).read_settings()
            raise


def _entries(lines: Iterable[str] | str) -> Iterator[Entry]:
    for number, line in enumerate(lines.split("\n") if isinstance(lines, str) else lines, 1):
        try:
            if not isinstance(line, str | bytes) or line.strip():
                yield Entry(f"<dump>:{number}", from_json(line))
        except (ValueError, TypeError, RecursionError) as error:
            yield Entry(f"<dump>:{number}", BadArgument(f"this is not a line of JSON ({error})"))
