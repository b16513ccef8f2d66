"""A seeded world of any size: towns of 20,000 facts each, alike in the size of every closure."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

FACTS_PER_TOWN = 20_000
CHAPTERS = 50
ROOMS, BOXES, PEOPLE, THINGS, MINDS = 100, 200, 100, 1_500, 10
WARDS = ROOMS // 10
COLORS = ("red", "green", "blue", "grey", "gold")

Item = dict[str, Any]


def room(town: int, number: int) -> str:
    return f"place:t{town}_room{number}"


def ward(town: int, number: int) -> str:
    return f"place:t{town}_ward{number}"


def box(town: int, number: int) -> str:
    return f"obj:t{town}_box{number}"


def person(town: int, number: int) -> str:
    return f"person:t{town}_p{number}"


def thing(town: int, number: int) -> str:
    return f"obj:t{town}_thing{number}"


def _item(entity: str, attribute: str, value: Any, time: int | None, frame: str = "canon") -> Item:
    when = {"timeless": True} if time is None else {"valid_from": time}
    return {"entity": entity, "attribute": attribute, "value": value, "frame": frame, **when}


def _setting(town: int) -> Iterator[Item]:
    kinds = (room, "room", ROOMS), (box, "box", BOXES), (person, "person", PEOPLE)
    for make, kind, count in (*kinds, (thing, "thing", THINGS)):
        for number in range(count):
            yield _item(make(town, number), "kind", kind, None)
            yield _item(make(town, number), "name", f"{kind} {number} of town {town}", None)
    for number in range(ROOMS):  # a grid, ten rooms wide
        yield _item(room(town, number), "in", ward(town, number // 10), 0)
        for other in (number + 1 if number % 10 < 9 else ROOMS, number + 10):
            if other < ROOMS:
                yield _item(room(town, number), "connects_to", room(town, other), None)


def _changes(town: int, chance: random.Random, moments: int) -> Iterator[Item]:
    def times(count: int) -> list[int]:
        return [0, *chance.sample(range(1, moments), count - 1)]

    def anywhere() -> str:
        make, count = chance.choice(((room, ROOMS), (box, BOXES), (person, PEOPLE)))
        return make(town, chance.randrange(count))

    for make, count, moves in ((box, BOXES, 3), (person, PEOPLE, 10)):
        for number in range(count):
            for time in times(moves):
                yield _item(make(town, number), "in", room(town, chance.randrange(ROOMS)), time)
    for number in range(THINGS):
        for time in times(5):
            yield _item(thing(town, number), "in", anywhere(), time)
        for time in times(3):
            yield _item(thing(town, number), "color", chance.choice(COLORS), time)
    for number in range(WARDS):
        for time in range(CHAPTERS):
            yield _item(ward(town, number), "flag", chance.choice(COLORS), time)
    for belief in range(FACTS_PER_TOWN):
        mind, subject = f"knows:{person(town, belief % MINDS)}", thing(town, belief // MINDS)
        attribute, value = chance.choice((("in", anywhere()), ("color", chance.choice(COLORS))))
        yield _item(subject, attribute, value, chance.randrange(moments), mind)


def town_facts(town: int, moments: int = CHAPTERS) -> list[Item]:
    """One town in the order of its story, so that a thing's rows lie far apart in the log."""
    chance = random.Random(town)
    setting, changes = list(_setting(town)), _changes(town, chance, moments)
    story = [next(changes) for _ in range(FACTS_PER_TOWN - len(setting))]
    chance.shuffle(story)
    return setting + sorted(story, key=lambda item: item["valid_from"])
