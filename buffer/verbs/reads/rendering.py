"""A snapshot as compact text, within a size."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

from ...common.results import show
from ...common.values import to_json
from ...text import printable
from ...world import standard

if TYPE_CHECKING:
    from .snapshot import Snapshot

_BARE = re.compile(r"(?!CONFLICTED|UNRESOLVED|UNKNOW|UNCERTAIN)(?!.* or )[\w:.'-]+( [\w:.'-]+)*")
_LINE_BREAKS = {0x2028: "\\u2028", 0x2029: "\\u2029"}


class _Phrase(NamedTuple):
    entity: str
    key: str
    text: str
    rank: int  # higher is kept longer


def _word(value: Any) -> str:
    """Text that could be mistaken for the layout is quoted, so that it stays a value."""
    quoted = isinstance(value, list) or (isinstance(value, str) and not _BARE.fullmatch(value))
    return printable(to_json(value) if quoted else show(value)).translate(_LINE_BREAKS)


def _phrases(snapshot: Snapshot) -> list[_Phrase]:
    held, rivals, labels = defaultdict(list), defaultdict(list), {}
    for fact in snapshot.facts:
        key = fact.entity, fact.attribute
        held[key].append(
            _word(fact.value)
            + " (a guess)" * fact.guessed
            + (f" ({fact.status})" if fact.status in ("inferred", "assumed") else "")
        )
        if fact.attribute == "in":
            written = fact.details.get("written_as", "in")
            labels[key] = standard.spelling(written).attribute
    for fact in snapshot.disputed:
        rivals[fact.entity, fact.attribute].append(_word(fact.value))
    for entity, attribute, value in snapshot.quantities:
        held[entity, attribute].append(_word(value))
    texts = {key: (", ".join(words), 0) for key, words in held.items()}
    texts |= {
        key: (f"CONFLICTED ({' or '.join(dict.fromkeys(w))})", 1) for key, w in rivals.items()
    }
    texts |= dict.fromkeys(snapshot.unresolved, ("UNRESOLVED", 1))
    texts |= dict.fromkeys(snapshot.unknowable, ("UNKNOWABLE", 1))
    for doubted in snapshot.uncertain:
        texts[doubted] = ", ".join([*held.get(doubted, ()), "UNCERTAIN"]), 1
    for entity, attribute, value in snapshot.defaults:
        texts[entity, attribute] = f"UNKNOWN (by default {_word(value)})", -1
    for event in snapshot.events:
        if event.t is not None:
            texts.setdefault((event.id, "at"), (event.chronology.show(event.t), 1))
    essential = standard.table("essential")
    return [
        _Phrase(
            *key,
            f"{_word(labels.get(key, key[1]))}={text}",
            rank + (2 if (key[1],) in essential else 0),
        )
        for key, (text, rank) in texts.items()
    ]


def _layout(phrases: list[_Phrase], left_out: int) -> str:
    lines = defaultdict(list)
    for phrase in sorted(phrases, key=lambda p: (p.entity, p.key not in ("name", "kind"), p.key)):
        lines[phrase.entity].append(phrase.text)
    text = [f"{entity}: {'; '.join(parts)}" for entity, parts in lines.items()]
    return "\n".join([*text, *([f"({left_out} more left out)"] if left_out else [])])


def render(snapshot: Snapshot, max_chars: int | None) -> str:
    phrases = _phrases(snapshot)
    phrases.sort(key=lambda p: (p.rank, snapshot.salience.get(p.entity, 0), p.entity, p.key))

    def without(count: int) -> str:
        return _layout(phrases[count:], count + snapshot.truncated)

    if max_chars is None or len(without(0)) <= max_chars:
        return without(0)
    fewest = bisect_left(range(len(phrases)), True, 1, key=lambda n: len(without(n)) <= max_chars)
    return without(min(fewest, len(phrases)))[:max_chars]
