"""Scores a world that was read from "The Blue Carbuncle" against the example world.

    python -m benchmarks.prose WORLD --scenes 1

The example's facts are model-labelled, and hold only what matters to the plot, so a true fact
that they lack counts against precision. Times are not compared: each reading has its own clock.
"""

from __future__ import annotations

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from fabulog import World
from fabulog.formats import open_world
from fabulog.sources.books.quotes import telling_words
from fabulog.sources.books.registry import name_part

GOLD = Path(__file__).parent.parent / "examples" / "blue_carbuncle" / "facts.jsonl"
CONTAINMENT = {"in", "within", "held_by", "worn_by", "carried_by"}
TWO_WAY = {"connects_to", "adjacent_to"}
LABELS = {"name", "alias", "kind"}
LEAST_LIKENESS = 0.5

Triple = tuple[str, str, Any]


class Score(NamedTuple):
    right: int
    read: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / self.read if self.read else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.wanted if self.wanted else 0.0

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.2f} ({self.right}/{self.read}), "
            f"recall {self.recall:.2f} ({self.right}/{self.wanted})"
        )


def triples(world: World, told_as_of: float | None = None) -> set[Triple]:
    """All that canon says of any time."""
    times = [t for (t,) in world.query("moment(T)").rows]
    return {
        (entity, attribute, json.dumps(value) if not isinstance(value, str) else value)
        for time in [*times, None]
        for _, entity, attribute, value in world.query(
            "fact(Id, E, A, V)", as_of=time, told_as_of=told_as_of
        ).rows
    }


def _is_thing(attribute: str, value: str) -> bool:
    return attribute not in LABELS and ":" in value and " " not in value


def names_of(facts: Iterable[Triple]) -> dict[str, list[set[str]]]:
    """The words of each name of each thing. An event is also known by its kind."""
    names: dict[str, list[set[str]]] = defaultdict(list)
    for entity, attribute, value in facts:
        for thing in [entity, *[value] * _is_thing(attribute, value)]:
            names[thing] = names[thing] or [telling_words(name_part(thing))]
        if attribute in LABELS and (attribute != "kind" or entity.startswith("event:")):
            names[entity].append(telling_words(value))
    return names


def align(read: Iterable[Triple], gold: Iterable[Triple]) -> dict[str, str]:
    """Pair ids one to one, most alike first, by the words that their names share."""
    ours, theirs, pairs = names_of(read), names_of(gold), []
    for one, names in ours.items():
        for other, others in theirs.items():
            shares = (len(a & b) / len(a | b) for a in names for b in others if a)
            likeness = max(shares, default=0)
            if likeness >= LEAST_LIKENESS and one.startswith("event:") == other.startswith(
                "event:"
            ):
                pairs.append((-likeness, one != other, one, other))
    aligned: dict[str, str] = {}
    for *_, one, other in sorted(pairs):
        if one not in aligned and other not in aligned.values():
            aligned[one] = other
    return aligned


def _comparable(facts: Iterable[Triple], ids: dict[str, str]) -> set[Triple]:
    found = set()
    for entity, attribute, value in facts:
        entity = ids.get(entity, f"unaligned {entity}")
        value = (
            ids.get(value, f"unaligned {value}") if _is_thing(attribute, value) else value.lower()
        )
        if attribute in TWO_WAY:
            attribute, (entity, value) = "connects_to", sorted([entity, value])
        if attribute not in LABELS:
            found.add((entity, "in" if attribute in CONTAINMENT else attribute, value))
    return found


def score(world: World, scenes: float = math.inf) -> dict[str, Score]:
    """Things, and then canon's facts other than labels, against the example's first scenes."""
    with open_world(GOLD) as example:
        gold = triples(example, None if scenes == math.inf else scenes)
    read = triples(world)
    ids, things = align(read, gold), names_of(gold)
    ours, theirs = _comparable(read, ids), _comparable(gold, {thing: thing for thing in things})
    return {
        "things": Score(len(ids), len(names_of(read)), len(things)),
        "facts": Score(len(ours & theirs), len(ours), len(theirs)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Score a reading of The Blue Carbuncle.")
    parser.add_argument("world")
    parser.add_argument("--scenes", type=float, default=math.inf, help="how many scenes were read")
    given = parser.parse_args()
    with open_world(given.world) as world:
        for name, result in score(world, given.scenes).items():
            print(f"{name}: {result}")
        print(f"refused: {len(world.refusals())}")


if __name__ == "__main__":
    main()
