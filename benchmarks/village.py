"""A game of gossip in a village, whose minds fill themselves: what a turn costs as it goes on."""

from __future__ import annotations

import math
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fabulog import World

from .harness import Measurement, agree, main

FOLK = [f"person:v{number}" for number in range(30)]
HOUSES = [f"place:h{number}" for number in range(40)]
WARES = [f"obj:w{number}" for number in range(100)]
EARLY, TURNS_TIMED, REPEATS = 100, 30, 5
Item = dict[str, Any]

RULES = """
.use witnessing.
thinks(Who, Ware, Where) :- observer(Who, Mind), state(Ware, in, Where) @(frame=Mind).
grudge(Who, Other) :-
    state(Ware, owner, Who), thinks(Who, Ware, Other), is_person(Other), Other != Who,
    not state(Who, trusts, Other).
has_own(Who) :- state(Ware, owner, Who), state(Ware, in, Who).
errand(Who, Where) :- state(Ware, owner, Who), thinks(Who, Ware, Where), not has_own(Who).
crowd(House, N) :- state(House, kind, house), N = count { state(_, in, House) }.
"""
WATCHED = [
    "grudge(Who, Other)",
    "errand(Who, Where)",
    "has_own(Who)",
    "crowd(House, N), N > 3",
    "state(A, in, House), state(B, in, House), state(A, trusts, B)",
    "state(Ware, owner, Who), state(Ware, in, Other), is_person(Other), Other != Who",
    "inside(obj:w0, Where)",
    "inside(Thing, place:h0)",
    "thinks(person:v0, Ware, Where)",
    "thinks(Who, obj:w1, Where), not state(obj:w1, in, Where)",
]


def _fact(entity: str, attribute: str, value: str, **fields: str) -> Item:
    return {"entity": entity, "attribute": attribute, "value": value, **fields}


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


class Game:
    """In a turn three people walk, a ware changes hands, someone speaks, and four people think."""

    def __init__(self, path: Path | None = None) -> None:
        self.path, self.turn, self.chance = path, 0, random.Random(0)
        self.world, pick = World(path, max_seconds=math.inf), self.chance.choice
        self.at = {who: pick(HOUSES) for who in FOLK} | {ware: pick(FOLK) for ware in WARES}
        facts = [_fact(thing, "in", where) for thing, where in self.at.items()]
        facts += [_fact(ware, "owner", pick(FOLK)) for ware in WARES]
        facts += [_fact(who, "trusts", pick(FOLK)) for who in FOLK]
        facts += [_fact(house, "kind", "house") for house in HOUSES]
        self.world.add_rules(RULES, save=True)
        self.world.ingest_structured(facts, at=0)

    def happenings(self) -> list[Item]:
        self.turn += 1
        chance, at = self.chance, self.at
        moved = {who: chance.choice(HOUSES) for who in chance.sample(FOLK, 3)}
        at |= moved
        ware = chance.choice(WARES)
        near = [who for who in FOLK if at[who] == at[at[ware]]]
        moved[ware] = at[ware] = chance.choice(near)
        ware, lies = chance.choice(WARES), chance.random() < 0.25
        said = _fact(ware, "in", chance.choice(FOLK) if lies else at[ware], source=near[0])
        facts = [*(_fact(thing, "in", where) for thing, where in moved.items()), said]
        return [fact | {"valid_from": self.turn} for fact in facts]

    def play(self) -> None:
        """Each read has an answer of much the same size at every turn."""
        world = self.world
        world.ingest_structured(self.happenings())
        for who in self.chance.sample(FOLK, 4):
            world.reader(frame=f"knows:{who}").locate(self.chance.choice(WARES))
            world.query("grudge(Who, Other)", {"Who": who})
            world.query("errand(Who, Where)", {"Who": who})
            world.contents(self.at[who])

    def seconds_at(self, turn: int) -> float:
        """The mean of some turns from this one on. As many are played first, to warm it."""
        skipped = range(self.turn, turn - TURNS_TIMED)
        self.world.ingest_structured([fact for _ in skipped for fact in self.happenings()])
        seconds = [_cpu(self.play) for _ in range(2 * TURNS_TIMED)]
        return statistics.mean(seconds[TURNS_TIMED:])

    def recall(self, world: World, house: str | None = None) -> None:
        who = FOLK[0]
        believed = world.state(who, "in", frame=f"knows:{who}").value
        agree("where a villager thinks they are", believed, house or self.at[who])

    def name_something(self) -> None:
        name = _fact(f"obj:new{self.turn}", "name", f"Trinket {self.turn}") | {"timeless": True}
        self.world.ingest_structured([name])
        self.recall(self.world)

    def think_ahead(self) -> None:
        with self.world.suppose([_fact(FOLK[0], "in", HOUSES[0])], at=self.turn + 1) as supposed:
            self.recall(supposed, HOUSES[0])

    def reopen(self) -> None:
        self.world = World(self.path, max_seconds=math.inf)
        self.recall(self.world)

    def seconds_of(self, act: Callable[[], None]) -> float:
        seconds = []
        for _ in range(REPEATS):
            self.play()
            if act == self.reopen:
                self.world.close()
            seconds.append(_cpu(act))
        return statistics.median(seconds)


def _watched_turn() -> float:
    game = Game()
    with game.world as world:
        watches = [world.watch(goal, lambda change: None) for goal in WATCHED]
        seconds = game.seconds_at(EARLY)
        with world.branch() as fresh:
            for watch in watches:
                agree(watch.goal, watch.rows.rows, fresh.query(watch.goal).rows)
    return seconds


def run(quick: bool) -> Iterator[Measurement]:
    length = 300 if quick else 2000
    with tempfile.TemporaryDirectory() as folder:
        game = Game(Path(folder) / "village.world")
        early, late = game.seconds_at(EARLY), game.seconds_at(length)
        title = f"village: turn {length:,}"
        yield Measurement(title, late, f"itself at turn {EARLY}", early).at_most(1.5)
        acts = {
            "after a new name": (game.name_something, 2),
            "in a `suppose`": (game.think_ahead, 5),
            "after reopening": (game.reopen, 50),
        }
        for name, (act, turns) in acts.items():
            title = f"village: a belief {name}, at turn {length:,}"
            yield Measurement(title, game.seconds_of(act), "a turn", late).at_most(turns)
        game.world.close()
    plain = Game()
    with plain.world:
        unwatched = plain.seconds_at(EARLY)
    title = "village: a turn with ten watches"
    yield Measurement(title, _watched_turn(), "one with none", unwatched).at_most(2)


if __name__ == "__main__":
    main(run)
