"""The lines of each corrections.txt that a world was read with.

They assert nothing, and move when the file is edited. So they are kept among the world's retry
keys; the newest list for a file holds.
"""

from __future__ import annotations

import re

from .store import Log

PREFIX = "corrections:"
_KEY = re.compile(rf"{PREFIX}(\d{{9}}):(.+)", re.S)


def kept_corrections(log: Log) -> dict[str, str]:
    """Return each file's text."""
    found = ((_KEY.fullmatch(key), text) for key, text, _ in log.batches(f"{PREFIX}*:*"))
    return {key[2]: text for key, text in found if key}


def next_key(log: Log, origin: str) -> str:
    keys = filter(None, map(_KEY.fullmatch, log.batch_keys(f"{PREFIX}*:*")))
    return f"{PREFIX}{max((int(key[1]) for key in keys), default=0) + 1:09}:{origin}"
