"""`undo` leaves a world that reads as one which never had the write."""

import json
import os
import random

import pytest

from fabulog import World
from fabulog.errors import BadArgument, KeyConflict, Rejected
from fabulog.formats import import_files
from support import every_output, twin_worlds


def fact(entity, attribute, value, **fields):
    return {"entity": entity, "attribute": attribute, "value": value, **fields}


def mood(world, value, **options):
    return world.ingest_structured([fact("person:ada", "mood", value)], **options)


THINGS = [f"obj:{name}" for name in "abcd"]


def random_write(rng):
    """A write that can be made in any world, since it names no row."""
    one, other = rng.sample(THINGS, 2)
    at, told = rng.choice([None, *range(1, 6)]), rng.choice([None, 1, 2, 3])

    def item():
        thing, value = rng.choice(THINGS), rng.choice(["red", "blue", "green"])
        return rng.choice(
            [
                fact(thing, "color", value, told_at=told),
                fact(thing, "color", value, correction=True),
                fact(thing, "color", value, frame="knows:person:ada"),
                fact(thing, "tag", value, arity="set_valued"),
                fact(thing, "name", value, aliases=[f"the {value}"]),
                fact(thing, "in", rng.choice(THINGS)),
                fact(thing, "coins", 2, value_type="delta", fold_policy="accrue"),
            ]
        )

    items = [item() for _ in range(rng.randrange(5))]
    arity = rng.choice(["set_valued", "functional"])
    return rng.choice(
        [
            *[lambda w: w.ingest_structured(items, at=at, on_error="skip")] * 4,
            lambda w: w.retract(w.facts(entity=one)[:2], told_at=told),
            lambda w: w.end(one, "color", at=at),
            lambda w: w.merge(one, other),
            lambda w: w.declare("color", arity=arity),
            lambda w: w.perceive("person:ada", one, "color"),
        ]
    )


def reads(world):
    found = [world.cursor]
    for view in ({}, {"as_of": 2}, {"told_as_of": 1}, {"frame": "knows:person:ada"}):
        found += [world.entities(**view), [str(f).split(" ", 1)[1] for f in world.facts(**view)]]
        for thing in THINGS:
            states = [world.state(thing, a, **view) for a in ("color", "tag", "in", "coins")]
            found += [(state.status, state.values) for state in states]
            found.append(list(world.identity(thing, **view)))
    return found


@pytest.mark.parametrize("seed", range(12))
def test_a_world_reads_as_if_it_never_had_what_is_undone(seed):
    rng, world = random.Random(seed), World(clock=lambda: 1)
    done, undone, heads = [], [], {}
    for _ in range(25):
        move = rng.random()
        if move < 0.3 and done:
            write, receipt = done.pop()
            undone.append((write, world.undo(receipt)))
        elif move < 0.45 and undone:
            write, receipt = undone.pop()
            done.append((write, world.undo(receipt)))
        else:
            write, undone = random_write(rng), []
            try:
                done.append((write, write(world)))
            except Rejected:
                continue
        heads[world.head] = [write for write, _ in done]
    copy = World()
    copy.restore(world.dump())
    assert list(copy.dump()) == list(world.dump())
    for head in [world.head, *rng.sample(sorted(heads), 2)]:
        plain = World()
        for write in heads[head]:
            write(plain)
        assert reads(world if head == world.head else copy.branch(None, head)) == reads(plain)


def test_a_fact_comes_back_with_its_id_and_history_stays():
    world = World()
    first = mood(world, "calm", at=1)
    mended = world.ingest_structured([fact("person:ada", "mood", "sad", correction=True)], at=2)
    back = world.undo(mended)
    assert (world.state("person:ada", "mood").fact.id, world.cursor) == (first.ids[0], 1)
    assert world.state("person:ada", "mood", asserted_as_of=mended.head).value == "sad"
    with pytest.raises(BadArgument, match="undone already"):
        world.undo(mended)
    world.undo(back)
    assert (world.state("person:ada", "mood").fact.id, world.cursor) == (mended.ids[0], 2)
    world.undo(mended)
    assert (world.state("person:ada", "mood").value, world.cursor) == ("calm", 1)


def test_a_later_write_keeps_the_cursor_until_it_is_undone_too():
    world = World()
    _, second, third = (mood(world, "calm", at=at) for at in (1, 2, 3))
    world.undo(second)
    assert world.cursor == 3
    world.undo(third)
    assert world.cursor == 1


def test_a_write_of_no_rows_does_not_undo_the_one_before():
    world = World()
    mood(world, "calm", at=1)
    nothing, wait = world.ingest_structured([]), world.ingest_structured([], at=7)
    world.undo(nothing)
    assert world.cursor == 7
    world.undo(wait)
    assert (world.cursor, world.state("person:ada", "mood").value) == (1, "calm")


def test_a_receipt_outlives_its_process_and_its_key_is_freed(tmp_path):
    with World(tmp_path / "a.world") as world:
        mood(world, "calm", at=1)
        kept = json.dumps(mood(world, "sad", at=2, key="turn").to_dict())
        shorter = World()
        shorter.restore(world.dump())
    with World(tmp_path / "a.world") as world:
        with world.suppose() as other:
            other.undo(other.lookup("turn"))
            assert (other.cursor, other.lookup("turn"), world.cursor) == (1, None, 2)
        back = world.undo(json.loads(kept))
        assert (world.cursor, world.lookup("turn")) == (1, None)
        again = mood(world, "glad", at=2, key="turn")
        shorter.restore(world.dump())
        assert shorter.lookup("turn").ids == again.ids
        with pytest.raises(BadArgument, match="used for another"):
            world.undo(back)
        world.undo(mood(world, "glad", at=2, key="turn"))  # a replay stands for the first write
        world.undo(back)
        assert world.state("person:ada", "mood").value == "sad"
        with pytest.raises(KeyConflict):
            mood(world, "glad", at=2, key="turn")
        assert not world.verify().problems


def test_only_this_worlds_receipts_are_taken():
    world = World(clock=lambda: 1)
    shared = mood(world, "calm", at=1)
    other = world.branch()
    theirs, ours = mood(other, "sad", at=2), mood(world, "glad", at=2)
    for given in (theirs, "a:1", None, {"ids": ["a:9"], "head": 9}, {"ids": ["a:1"], "head": 2}):
        with pytest.raises(BadArgument):
            world.undo(given)
    assert world.head == ours.head
    other.undo(shared)
    assert other.state("person:ada", "mood", as_of=1).status == "unknown"


def test_the_gate_refuses_an_undo_that_breaks_a_later_row():
    world = World()
    declared = world.declare("coins", fold_policy="accrue")
    world.ingest_structured([fact("obj:bag", "in", "obj:box")], at=1)
    out = world.ingest_structured([fact("obj:bag", "in", "place:hall")], at=2)
    later = [fact("obj:box", "in", "obj:bag"), fact("obj:bag", "coins", 1, value_type="delta")]
    last = world.ingest_structured(later, at=3)
    for receipt, reason in ((declared, "accrues"), (out, "inside")):
        with pytest.raises(Rejected, match=reason):
            world.undo(receipt)
    assert (world.head, world.cursor) == (last.head, 3)


def test_a_policy_judges_what_comes_back():
    world = World()
    gone = world.retract(mood(world, "sad").ids)
    world.add_rules(
        'ruling(pre_commit, _, open, allow, "").\n'
        'ruling(pre_commit, R, cheer, deny, "no") :- '
        "proposed(R, _, mood, sad)."
    )
    with pytest.raises(Rejected, match="cheer"):
        world.undo(gone)
    assert world.state("person:ada", "mood").status == "unknown"


def test_watches_and_conclusions_follow():
    world, seen = World(rules=".use witnessing."), []
    world.ingest_structured([fact("person:ada", "in", "place:hall")], at=1)
    world.watch("inside(X, place:hall)", lambda added, removed: seen.append((added, removed)))

    def believed():
        return world.state("obj:gem", "in", frame="knows:person:ada").value

    put = world.ingest_structured([fact("obj:gem", "in", "place:hall")], at=2)
    assert believed() == "place:hall"
    back = world.undo(put)
    assert believed() is None
    world.undo(back)
    assert believed() == "place:hall"
    gem = [("obj:gem",)]
    assert seen == [(gem, []), ([], gem), (gem, [])]


def test_what_was_erased_stays_erased():
    world = World()
    gone = world.retract(mood(world, "sad").ids)
    with pytest.raises(BadArgument, match="erasure"):
        world.undo(world.erase("a:1"))
    assert "erased" in world.undo(gone).warnings[0]
    assert "sad" not in "".join(world.dump())


def test_dates_and_labels_are_forgotten_and_learnt_again():
    world = World()
    back = world.undo(mood(world, "calm", at="March 1887", told_at="Prologue"))
    assert (world.cursor, world.show_time(5)) == (0, "5")
    world.undo(back)
    assert world.show_time(world.cursor) == "March 1887"
    assert "Prologue" in str(world.facts()[0])
    world.undo(mood(world, "sad", at="May 1888"))
    mood(world, "glad", at="May 1888")
    assert world.show_time(world.cursor) == "May 1888"


def test_an_import_and_a_sync_are_undone_and_can_be_made_again(tmp_path):
    file, world = tmp_path / "plot.csv", World()

    def load(value):
        file.write_text(f"entity,attribute,value,valid_from\nAda,mood,{value},1\n")
        return import_files(world, file, sync=True)

    def moods():
        return [each.value for each in world.facts(attribute="mood")]

    first, repeat, second = load("calm"), load("calm"), load("sad")
    world.undo(repeat)
    with pytest.raises(BadArgument, match="later import"):
        world.undo(first)
    world.undo(second)
    assert moods() == ["calm"]
    assert load("calm").files[0].repeated
    world.undo(load("sad"))
    world.undo(first)
    assert world.facts() == []
    load("calm")
    assert moods() == ["calm"]
    assert world.refer("Ada").status == "resolved"


def test_no_output_shows_what_was_undone(monkeypatch):
    receipts, write = {}, twin_worlds._write

    def keeping(world, *step):
        receipts.setdefault(world, []).append(receipt := write(world, *step))
        return receipt

    monkeypatch.setattr(twin_worlds, "_write", keeping)
    rng = random.Random(seed := int(os.environ.get("UNDO_SEED", "0")))
    plain, full, *_ = twin_worlds.facts(rng, "asserted_as_of", None)
    for receipt in reversed(receipts[full][len(receipts[plain]) :]):
        full.undo(receipt)
    twins = twin_worlds.Twins(plain, full, {})
    for asked, one, other in every_output.differences(twins, seed, [every_output.of_the_world]):
        assert other == one, asked


def test_an_undone_claim_was_never_made():
    world = World()
    world.ingest_structured([fact("person:bo", "kind", "person")])
    claim = 'ASSERT (:who, "mood", "calm") {by: :actor, mode: "stated"}'
    world.undo(world.execute(claim, {"who": "person:ada", "actor": "person:bo"}, key="k"))
    assert (list(world.claims()), list(world.reputations()), world.lookup("k")) == ([], [], None)


def test_a_tracking_world_trusts_what_comes_back_no_more_than_before():
    now = 0
    world = World(mode="tracking", clock=lambda: now)
    world.declare("mood", decay_halflife_seconds=10)
    gone = world.retract(mood(world, "calm").ids)
    now = 20
    world.undo(gone)
    assert world.confidence("person:ada", "mood").recency == 0.25


def test_an_imported_dump_is_not_passed_over_in_silence(tmp_path):
    world, copy = World(), World()
    mood(world, "calm")
    (tmp_path / "dump.jsonl").write_text("".join(world.dump()))
    with pytest.raises(BadArgument, match="branch"):
        copy.undo(import_files(copy, tmp_path / "dump.jsonl"))
