"""The text that a world was read from, and where it refers to each entity.

A text asserts nothing, and every edit moves its lines. So, like `places.py`, it is kept among the
world's retry keys and not in rows. Each reading that changes a text adds an edition, and the newest
holds. An edition is a JSON object with its `frame`, its `paragraphs`, and the `sentences` that no
earlier edition of that text has. A paragraph lists its sentences by their numbers among all those.
"""

from __future__ import annotations

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..common.times import ALWAYS, NEVER, Time
from .store import Batch, Log

PREFIX = "text:"
_KEY = re.compile(rf"{PREFIX}(\d+):(.+)", re.S)


class Span(NamedTuple):
    """A mention. It counts characters from the start of its sentence."""

    entity: str
    start: int
    end: int
    guessed: bool = False


class Sentence(NamedTuple):
    """`text` includes the space after it. `start` is where it stands in its paragraph."""

    text: str
    mentions: Sequence[Span] = ()
    parse: Sequence[Any] = ()
    start: int = 0


class Paragraph(NamedTuple):
    """`file` is within the text's origin, if that is a project. `scene` counts within a chapter.

    Each of `anchors` pairs an index of the paragraph with that of the text as it was given.
    """

    file: str
    line: int
    told_at: Time
    time: Time = ALWAYS
    scene: int = 1
    heading: str = ""
    anchors: Sequence[Sequence[int]] = ()
    sentences: Sequence[Sentence] = ()

    @property
    def text(self) -> str:
        return "".join(sentence.text for sentence in self.sentences)


class Edition(NamedTuple):
    """`head` was the log's last row when it was read."""

    key: str
    origin: str
    head: int
    fields: dict[str, Any]
    paragraphs: list[Paragraph]


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def editions_in(batches: Iterable[Batch]) -> Iterator[Edition]:
    """Yield the editions among some retry keys, oldest first."""
    found = ((_KEY.fullmatch(batch.key), batch) for batch in batches)
    pools: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for _, origin, batch in sorted((int(key[1]), key[2], batch) for key, batch in found if key):
        with contextlib.suppress(ValueError, TypeError, LookupError):  # a user's key may look so
            fields, pool = json.loads(batch.digest), pools[origin]
            pool += [
                (text, [Span(*each) for each in mentions], parse)
                for text, mentions, parse in fields["sentences"]
            ]
            paragraphs = [
                Paragraph._make([*where, [Sentence._make((*pool[n], at)) for n, at in own]])
                for *where, own in fields["paragraphs"]
            ]
            yield Edition(batch.key, origin, json.loads(batch.receipt)["head"], fields, paragraphs)


class Texts:
    """A log's editions, which are unpacked once. `derived` is for what is built from them."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self.forget()

    def forget(self) -> None:
        self._keys: list[str] = []
        self._editions: list[Edition] = []
        self.derived: dict[Any, Any] = {}

    def editions(self) -> list[Edition]:
        if (keys := self._log.batch_keys(f"{PREFIX}*:*")) != self._keys:
            self._editions = list(editions_in(self._log.batches(f"{PREFIX}*:*")))
            self._keys, self.derived = keys, {}
        return self._editions

    def newest(self, head: int = NEVER) -> list[Edition]:
        """Return each text as it stood when the log's last row was `head`."""
        return list({each.origin: each for each in self.editions() if each.head <= head}.values())


def packed(
    log: Log, origin: str, frame: str, paragraphs: Sequence[Paragraph]
) -> tuple[str, str] | None:
    """Return the key and the digest of a text's next edition, unless nothing has changed."""
    keys = [key for each in log.batch_keys(f"{PREFIX}*:*") if (key := _KEY.fullmatch(each))]
    own = filter(None, (log.batch(key[0]) for key in keys if key[2] == origin))
    earlier = [each.fields for each in editions_in(own)]
    pool = [_compact(sentence) for fields in earlier for sentence in fields["sentences"]]
    numbers, fresh = {said: n for n, said in enumerate(pool)}, list[Any]()

    def number(sentence: Sentence) -> int:
        if (said := _compact(sentence[:-1])) not in numbers:
            numbers[said] = len(pool) + len(fresh)
            fresh.append(sentence[:-1])
        return numbers[said]

    listed = [[*each[:-1], [(number(s), s.start) for s in each.sentences]] for each in paragraphs]
    if _compact(listed) == _compact(earlier[-1]["paragraphs"] if earlier else []):
        return None
    count = max((int(key[1]) for key in keys), default=0)
    fields = {"frame": frame, "sentences": fresh, "paragraphs": listed}
    return f"{PREFIX}{count + 1}:{origin}", _compact(fields)
