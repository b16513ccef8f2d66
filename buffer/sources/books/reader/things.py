"""Gives each thing and place an id that spells the words by which it is first mentioned."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from ....common.ids import slug


class Things:
    """`wordings` are the rows of `thing_wording`. A second torch is `obj:torch_2`."""

    def __init__(
        self, wordings: Iterable[tuple[Any, ...]], kinds: Mapping[Any, str], known: Collection[str]
    ) -> None:
        self.ids: dict[str, str] = {}
        self._first_uses: dict[str, dict[str, int]] = defaultdict(dict)
        taken = set(known)
        for token, key, words in sorted(wordings):
            self._first_uses[key].setdefault(words, token)
            if key not in self.ids:
                plain = f"{'place' if kinds[key] == 'place' else 'obj'}:{slug(words)}"
                choices = (plain if n == 1 else f"{plain}_{n}" for n in count(1))
                self.ids[key] = next(id for id in choices if id not in taken)
                taken.add(self.ids[key])

    def names(self, wanted: Collection[Any]) -> Iterator[tuple[int, str, str, str]]:
        """Yield the token, id, attribute and words of each name that a wanted id does not spell."""
        for key, id in self.ids.items():
            if id in wanted:
                (first, token), *others = self._first_uses[key].items()
                if not id.endswith(f":{slug(first)}"):
                    yield token, id, "name", first
                for words, token in others:
                    if not first.endswith(f" {words}"):
                        yield token, id, "alias", words
