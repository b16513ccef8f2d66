"""Where a text names or refers to each entity.

A novel has more mentions than facts, and every edit moves them. So, like `places.py`, this is kept
among the world's retry keys, and the newest list for a text holds.

A list is a JSON object. The key "" has the frame, and for each paragraph its line, its place in the
telling, its story time and the offset that its mentions count from. Each other key is an entity,
a space and a file within the text. It has three numbers for each mention: the paragraphs since the
last, the start, and the length, which is negative for a guess. So erasing an entity drops a key.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..common.times import ALWAYS, NEVER, Time
from .store import Log

_KEY = re.compile(r"mentions:(\d+):(.+)", re.S)


class Mentioned(NamedTuple):
    entity: str
    start: int
    end: int
    guessed: bool
    file: str
    line: int
    told_at: Time
    time: Time = ALWAYS


def packed(frame: str, mentions: Iterable[Mentioned]) -> str:
    paragraphs: list[list[Any]] = []
    lists: dict[str, list[int]] = defaultdict(list)
    last: dict[str, int] = defaultdict(int)
    for each in mentions:
        where, key = [each.line, each.told_at, each.time], f"{each.entity} {each.file}"
        if not paragraphs or paragraphs[-1][:3] != where:
            paragraphs.append([*where, each.start])
        number, length = len(paragraphs) - 1, each.end - each.start
        start = each.start - paragraphs[-1][3]
        lists[key] += [number - last[key], start, -length if each.guessed else length]
        last[key] = number
    return json.dumps({"": [frame, paragraphs], **lists}, separators=(",", ":")) if lists else "{}"


def _unpacked(text: str, frame: str) -> Iterator[Mentioned]:
    lists = dict(json.loads(text))
    own_frame, paragraphs = lists.pop("", (None, []))
    for key, numbers in lists.items() if own_frame == frame else ():
        (entity, _, file), number = key.partition(" "), 0
        for step, start, length in zip(*[iter(numbers)] * 3, strict=True):
            number += step
            line, told_at, time, offset = paragraphs[number]
            span = offset + start, offset + start + abs(length)
            yield Mentioned(entity, *span, length < 0, file, line, told_at, time)


class Mentions:
    """The lists as they stood when the log's last row was `head`."""

    def __init__(self, log: Log, head: int = NEVER) -> None:
        found = ((_KEY.fullmatch(batch.key), batch) for batch in log.batches("mentions:*:*"))
        lists = sorted((int(key[1]), key[2], batch) for key, batch in found if key)
        self._count = lists[-1][0] if lists else 0
        self._lists = {
            origin: batch.digest
            for _, origin, batch in lists
            if json.loads(batch.receipt)["head"] <= head
        }

    def by_origin(self, frame: str) -> Iterator[tuple[str, list[Mentioned]]]:
        for origin, text in self._lists.items():
            # A user's own key may look like ours.
            with contextlib.suppress(ValueError, TypeError, LookupError):
                yield origin, list(_unpacked(text, frame))

    def key_for(self, origin: str, text: str) -> str | None:
        """Return the key to keep a list under, unless nothing has moved."""
        is_same = text == self._lists.get(origin, "{}")
        return None if is_same else f"mentions:{self._count + 1}:{origin}"
