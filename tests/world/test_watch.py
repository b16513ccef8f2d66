"""Set FABULOG_SEEDS to run more of the random stories."""

import os
import random

import pytest

from fabulog import BadArgument, BadGoal, BudgetExceeded, World
from fabulog.world import watching
from support.random_worlds import Story

SEEDS = range(int(os.environ.get("FABULOG_SEEDS", "12")))
GOALS = [
    "inside(X, x:a)", "inside(x:b, Y)", "state(E, A, V)", "state(x:a, A, V)", "state(E, {}, V)",
    "state(x:b, {}, V)", "state(E, {}, x:c)", "conflicted(E, {})", "fact(Id, x:a, {}, V)",
    "reachable(x:a, B)", "same(x:a, Y)", "moment(T)", "changed(x:a, {}, T)", "frame(F)",
    "observer(W, F), state(x:a, {}, V) @(frame=F)", "frame_diff(knows:x:a, E, A, V, Gap)",
    "N = count {{ state(_, {}, _) }}", "not state(x:a, {}, _)", "status(a:9, S)",
    "state(x:a, {}, V) @(as_of=1)", "T = @as_of",
]  # fmt: skip


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


@pytest.fixture
def world():
    with World() as world:
        world.ingest_structured([fact("obj:gem", "in", "place:hall")], at=1)
        yield world


@pytest.mark.parametrize("seed", SEEDS)
def test_changes_add_up_to_what_a_fresh_query_gives(seed):
    rng, now = random.Random(seed), [0]
    story = Story(rng)
    world = World(mode="tracking" if seed % 3 == 2 else "fiction", clock=lambda: now[0])
    watched = []
    for goal in rng.sample(GOALS, 10):
        goal, seen = goal.format(rng.choice(story.attributes)), story.perspective()
        seen.pop("asserted_as_of", None)
        held = set(map(repr, world.query(goal, **seen)))

        def apply(added, removed, held=held):
            added, removed = set(map(repr, added)), set(map(repr, removed))
            assert (added or removed) and removed <= held and not added & held
            held ^= added | removed

        watched.append((world.watch(goal, apply, **seen), seen, held))
    for _ in range(30):
        now[0] += rng.choice([0, 0, 0.25, 0.5])
        story.write(world)
        world.poll()
        for watch, seen, held in watched:
            assert watch.error is None
            assert held == set(map(repr, world.query(watch.goal, **seen))), (watch, seen)
    assert sum(watch.runs for watch, _, _ in watched) < 10 * 30


def test_a_change_names_its_rows_and_unpacks(world):
    heard = []
    with world.watch("inside(X, place:hall)", heard.append) as watch:
        world.ingest_structured(
            [fact("obj:gem", "in", "place:yard"), fact("obj:cat", "in", "place:hall")], at=2
        )
        world.ingest_structured(fact("obj:cat", "in", "place:hall"), at=3)
    world.ingest_structured(fact("obj:dog", "in", "place:hall"))
    (change,) = heard
    assert tuple(change) == (change.added, change.removed) == ([("obj:cat",)], [("obj:gem",)])
    assert (change.columns, change.head, watch.active) == (["X"], 3, False)


def test_one_and_true_are_different_rows(world):
    heard = []
    world.ingest_structured(fact("obj:gem", "cut", 1), at=1)
    world.watch("state(obj:gem, cut, V)", lambda added, removed: heard.append((added, removed)))
    world.ingest_structured(fact("obj:gem", "cut", True), at=2)
    assert repr(heard) == "[([(True,)], [(1,)])]"


@pytest.mark.parametrize("mode", ["fiction", "tracking"])
def test_writes_that_cannot_matter_run_nothing(mode):
    world = World(mode=mode)
    world.ingest_structured(fact("obj:gem", "in", "place:hall"))
    watch = world.watch("inside(X, place:hall)", print)
    world.ingest_structured(fact("obj:gem", "color", "blue"))
    world.ingest_structured(fact("obj:cat", "in", "place:hall"), frame="knows:person:ada")
    world.retract(world.ingest_structured(fact("obj:cat", "in", "place:yard")).ids[0])
    assert watch.runs == 1


def test_events_and_new_rules_are_heard(world):
    heard = []
    world.watch("event(E, _, _)", heard.append)
    world.watch("blocked(P, Why)", heard.append)
    world.ingest_structured(fact("event:fall", "agent", "obj:gem"))
    world.add_rules("blocked(P, full) :- inside(_, P).")
    world.add_rules("blocked(place:x, f(1)).", save=True, functions={"f": lambda n: n + 1})
    world.retract(f"a:{world.head}")
    assert [tuple(change) for change in heard] == [
        ([("event:fall",)], []),
        ([("place:hall", "full")], []),
        ([("place:x", 2)], []),
        ([], [("place:x", 2)]),
    ]


def test_a_function_may_read_anything(world):
    heard = []
    world.add_rules("", functions={"color": lambda e: world.state(e, "color").value})
    world.watch("C = color(obj:gem)", heard.append)
    world.ingest_structured(fact("obj:gem", "color", "blue"))
    assert [change.added for change in heard] == [[("blue",)]]


def test_a_callback_may_write_and_is_never_entered_twice(world):
    trail = []

    def count(change):
        ((n,),) = change.added
        if n < 3:
            world.ingest_structured(fact("obj:gem", "n", n + 1), at=n + 1)
        trail.append(n)

    world.watch("state(obj:gem, n, N)", count)
    assert world.ingest_structured(fact("obj:gem", "n", 1)).head == 2
    assert (trail, world.head) == ([1, 2, 3], 4)


def test_an_endless_chain_of_writes_is_stopped(world, monkeypatch):
    monkeypatch.setattr(watching, "MOST_ROUNDS", 5)
    write = lambda _: world.ingest_structured(fact("obj:gem", "n", world.head), at=world.head)  # noqa: E731
    watch = world.watch("state(obj:gem, n, N)", write)
    write(None)
    assert (type(watch.error), world.head) == (BudgetExceeded, 7)


def test_a_failing_callback_hides_nothing(world, caplog):
    heard = []
    failing = world.watch("inside(X, _)", lambda change: 1 / 0)
    world.watch("inside(X, _)", heard.append)
    assert world.ingest_structured(fact("obj:cat", "in", "place:hall")).ids == ["a:2"]
    assert [change.added for change in heard] == [[("obj:cat",)]]
    assert type(failing.error) is ZeroDivisionError and "inside(X, _)" in caplog.text


def test_a_change_outlasts_a_failing_query(world):
    heard, broken = [], []
    world.add_rules("", functions={"f": lambda x: 1 / 0 if broken else x})
    world.watch("inside(X, _), f(X) = X", heard.append)
    broken.append(True)
    world.ingest_structured(fact("obj:cat", "in", "place:hall"))
    broken.clear()
    world.poll()
    assert [change.added for change in heard] == [[("obj:cat",)]]


def test_other_writers_are_heard_at_a_poll_or_the_next_write(tmp_path):
    heard = []
    with World(tmp_path / "w.world") as world, World(tmp_path / "w.world") as elsewhere:
        world.watch("inside(X, _)", heard.append)
        elsewhere.ingest_structured(fact("obj:cat", "in", "place:hall"))
        world.poll()
        elsewhere.ingest_structured(fact("obj:dog", "in", "place:hall"))
        world.locate("obj:dog")
        world.ingest_structured(fact("obj:gem", "color", "blue"))
    assert [change.added for change in heard] == [[("obj:cat",)], [("obj:dog",)]]


def test_bad_arguments_are_refused_at_once(world):
    with pytest.raises(BadGoal):
        world.watch("insde(X, Y)", print)
    for callback in (None, lambda: 0, lambda a, b, c: 0):
        with pytest.raises(BadArgument, match="added, removed"):
            world.watch("inside(X, Y)", callback)
    with pytest.raises(BadArgument, match="as_of"):
        world.watch("inside(X, Y)", print, asof=1)
