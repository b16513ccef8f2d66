"""Where in its file each imported row stands now, such as `plot.csv:16`.

Lines move when a file is edited, and rows never change. So this is kept beside the log, among the
world's retry keys; the newest list for a file holds.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from .store import Log

_KEY = re.compile(r"places:(\d+):(.+)", re.S)


class Places:
    def __init__(self, log: Log) -> None:
        found = ((_KEY.fullmatch(key), text) for key, text, _ in log.batches("places:*:*"))
        lists = sorted((int(key[1]), key[2], text) for key, text in found if key)
        self._count = lists[-1][0] if lists else 0
        self._lists = {origin: text for _, origin, text in lists}

    def of_rows(self) -> dict[int, str]:
        places: dict[int, str] = {}
        for origin in sorted(self._lists, reverse=True):
            stem = origin.rpartition(".")[0]  # a part such as `.quotes:3` is in a file beside it
            for seq, part in self.within(origin).items():
                places[seq] = (stem if part.startswith(".") else origin) + part
        return places

    def within(self, origin: str) -> dict[int, str]:
        """Each row's place, less the file's name."""
        try:
            listed = json.loads(self._lists.get(origin, "{}"))
            return {int(seq): str(part) for part, seqs in listed.items() for seq in seqs}
        except (ValueError, TypeError, AttributeError):  # a user's own key may look like ours
            return {}

    def entry_for(self, origin: str, places: Mapping[int, str]) -> tuple[str, str] | None:
        """The key and the text to keep, unless nothing has moved."""
        if places == self.within(origin):
            return None
        listed: dict[str, list[int]] = {}
        for seq, part in sorted(places.items()):
            listed.setdefault(part, []).append(seq)
        self._count += 1
        self._lists[origin] = json.dumps(listed, separators=(",", ":"))
        return f"places:{self._count}:{origin}", self._lists[origin]
