"""Stamping, spelling, corrections, ends, retractions and retry keys."""

from datetime import date
from decimal import Decimal
from itertools import permutations

import pytest

from fabulog import BadArgument, KeyConflict, Rejected, World
from support.shorthand import at, fact

CALM, SAD = "p:ada mood calm", "p:ada mood sad"


def world_of(*items, **options):
    world = World(**options)
    world.ingest_structured(items)
    return world


def mood(world, **perspective):
    return world.state("p:ada", "mood", **perspective).value


@pytest.mark.parametrize(
    ("item", "start"),
    [
        (fact(CALM), 7),
        (fact("p:ada kind cat"), None),
        (fact("p:ada kind cat", timeless=False), 7),
        (fact("x:a part_of x:b"), None),
        (fact("x:a leads_to x:b"), None),
        (fact("x:a aka x:b"), 7),
        (fact("event:e kind theft"), 7),
        (fact(CALM, timeless=True), None),
        (at(0, "p:ada kind cat"), 0),
    ],
)
def test_default_start(item, start):
    world = World()
    world.ingest_structured([], at=7)
    world.ingest_structured([item])
    assert world.state(item["entity"], item["attribute"]).fact.valid_from == start


def test_a_refused_batch_leaves_the_cursor():
    world = World()
    with pytest.raises(Rejected):
        world.ingest_structured([fact("x:a in x:a")], at=9)
    assert world.cursor == 0


@pytest.mark.parametrize(
    ("zone", "given", "seconds"),
    [
        (None, "1970-01-02", 86400),
        (None, date(1970, 1, 2), 86400),
        (None, "1969-12-31T23:59:59.5", -0.5),
        ("Asia/Tokyo", "1970-01-02", 54000),
        ("Asia/Tokyo", "1970-01-02T00:00Z", 86400),
        (None, "1970-01-02T01:00+01:00", 86400),
    ],
)
def test_dates(zone, given, seconds):
    world = world_of(at(given, CALM), timezone=zone)
    assert world.state("p:ada", "mood", as_of=given).fact.valid_from == seconds
    assert mood(world, as_of=seconds - 0.25) is None


def test_tracking_follows_the_wall_clock():
    now = [100]
    world = world_of(fact(CALM), at(150, SAD, valid_to=300), mode="tracking", clock=lambda: now[0])
    assert world.state("p:ada", "mood").fact.valid_from == 100
    for now[0], expected in [(149, "calm"), (150, "sad"), (300, "calm")]:
        assert mood(world) == expected


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        *[(name, ("x:a", "in", "x:b")) for name in ["inside", " Located In ", "location"]],
        ("connected_to", ("x:a", "connects_to", "x:b")),
        ("is_a", ("x:a", "kind", "x:b")),
        ("feature_of", ("x:a", "part_of", "x:b")),
        ("contains", ("x:b", "in", "x:a")),
        ("carries", ("x:b", "carried_by", "x:a")),
        ("wearing", ("x:b", "worn_by", "x:a")),
    ],
)
def test_other_spellings(written, stored):
    world = World()
    receipt = world.ingest_structured([{"entity": "X:A", "attribute": written, "value": "x:b"}])
    assert len(receipt.canonicalized) == 1
    assert world.query('fact("a:1", E, A, V)').rows == [stored]
    assert world.state("x:a", written).value == "x:b"


def test_aliases_take_the_frame_and_the_telling():
    world = World()
    item = at(5, "p:ada holds x:key", aliases=["the clerk"], frame="public", told_at=2)
    assert world.ingest_structured([item, fact(CALM)]).ids == ["a:1", "a:3"]
    assert world.state("p:ada", "alias", frame="public", as_of=0).values == ["the clerk"]
    assert world.state("p:ada", "alias", frame="public", told_as_of=1).values == []
    assert world.state("p:ada", "alias").values == []


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [
        (1, 1.0, "known"),
        (19.99, {"$decimal": "19.990"}, "known"),
        (10**22, 1e22, "known"),
        (10**23, 1e23, "known"),
        ({"a": 1, "b": [2]}, {"b": [2.0], "a": 1}, "known"),
        (1.1, {"approx": 1}, "known"),
        (0.27, {"approx": 0.3}, "known"),
        (-11, {"approx": -10}, "known"),
        ({"lte": 2}, {"gte": 2}, "known"),
        ({"lt": 2}, {"gte": 2}, "conflicted"),
        ({"gt": 5, "lt": 1}, {"gte": 0}, "conflicted"),
        (1, True, "conflicted"),
        (1, "1", "conflicted"),
        ([1], [True], "conflicted"),
        (True, {"gt": 0}, "conflicted"),
        (2**70, 2**70 + 1, "conflicted"),
        (0.1, {"$decimal": "0.10000000000000000001"}, "conflicted"),
    ],
)
def test_one_equality(a, b, status, tmp_path):
    world_of(fact(CALM, value=a), fact(CALM, value=b), path=tmp_path / "w").close()
    with World(tmp_path / "w") as world:
        assert world.state("p:ada", "mood").status == status


def test_totals_are_exact():
    world = World()
    world.declare("mood", fold_policy="accrue")
    world.ingest_structured([fact(CALM, value=n, value_type="delta") for n in (0.1, 0.2)])
    assert mood(world) == 0.3
    world.ingest_structured([fact(CALM, value={"$decimal": "1" + "0" * 40}, value_type="delta")])
    assert mood(world) == Decimal("1" + "0" * 40 + ".3")


def test_a_correction_replaces_its_sources_leaders():
    world = world_of(at(1, CALM), at(3, "p:ada mood cross"), at(3, CALM, source="doc:diary"))
    world.ingest_structured([fact(SAD, correction=True, told_at=4)], at=9)
    state = world.state("p:ada", "mood")
    assert (state.value, state.fact.valid_from) == ("sad", 3)
    assert [f.value for f in state.conflicting] == ["calm", "sad"]
    assert mood(world, as_of=2) == "calm"
    assert mood(world, told_as_of=3) == mood(world, asserted_as_of=3) == "cross"


def test_a_dated_correction_mends_that_time():
    world = world_of(at(1, CALM), at(5, "p:ada mood cross"))
    world.ingest_structured([at(2, SAD, correction=True)])
    assert [mood(world, as_of=t) for t in (1, 2, 5)] == [None, "sad", "cross"]


def test_a_correction_needs_a_row_of_its_own_source_and_frame():
    world = world_of(at(1, CALM))
    for elsewhere in [{"source": "doc:diary"}, {"frame": "public"}, {"valid_from": 0}]:
        with pytest.raises(Rejected, match="correction"):
            world.ingest_structured([fact(SAD, correction=True, **elsewhere)])


def test_a_refused_correction_withdraws_nothing():
    world = world_of(at(3, "x:a in x:b"), at(1, "x:c in x:a"))
    for item in [fact("x:a in x:c"), fact("x:a in x:d", valid_to=2)]:
        receipt = world.ingest_structured([item | {"correction": True}], on_error="skip")
        assert (receipt.ids, world.head, world.locate("x:a")) == ([], 2, ["x:b"])


@pytest.mark.parametrize(
    ("corrections", "held"),
    [
        ([fact(SAD), fact("p:ada mood cross")], {"sad", "cross"}),
        ([fact(SAD, told_at=2), fact("p:ada mood cross", told_at=3)], {"cross"}),
        ([at(1, SAD), at(2, "p:ada mood cross")], {"cross"}),
    ],
)
def test_corrections_in_one_batch_do_not_depend_on_order(corrections, held):
    for batch in permutations([at(1, CALM), *(c | {"correction": True} for c in corrections)]):
        state = world_of(*batch).state("p:ada", "mood")
        assert {f.value for f in state.conflicting or state.facts} == held


def test_a_correction_can_bring_two_values_to_a_set():
    world = world_of(fact("p:ada name Adda"))
    world.ingest_structured([fact(f"p:ada name {n}", correction=True) for n in ("Ada", "Byron")])
    assert world.state("p:ada", "name").values == ["Ada", "Byron"]


@pytest.mark.parametrize(
    ("limits", "left"),
    [
        ({}, []),
        ({"value": "calm"}, ["", "sad"]),
        ({"value": ""}, ["calm", "sad"]),
        ({"source": "doc:diary"}, ["", "calm"]),
        ({"frame": "public"}, ["", "calm", "sad"]),
    ],
)
def test_what_an_end_closes(limits, left):
    world = world_of(at(1, CALM), at(1, CALM, value=""), at(2, SAD, source="doc:diary"))
    world.declare("mood", arity="set_valued")
    receipt = world.end("p:ada", "mood", at=4, **limits)
    assert world.state("p:ada", "mood", as_of=4).values == left
    assert len(world.state("p:ada", "mood", as_of=3.9).values) == 3
    assert bool(receipt.warnings) == (len(left) == 3)


def test_ending_and_replacing_at_one_time():
    world = world_of(at(4, CALM))
    world.end("p:ada", "mood", at=4)
    world.ingest_structured([at(4, SAD)])
    assert (world.state("p:ada", "mood").status, mood(world)) == ("known", "sad")


def test_an_end_by_a_swapped_spelling():
    world = world_of(at(1, "p:ada holds x:key"), at(1, "p:ada holds x:pen"))
    world.end("p:ada", "holds", "x:key", at=2)
    assert world.contents("p:ada") == ["x:pen"]


def test_retraction():
    world = world_of(at(1, CALM), at(2, SAD))
    (retraction,) = world.retract("a:2", "misheard").ids
    assert (mood(world), mood(world, asserted_as_of=2)) == ("calm", "sad")
    for wrong in [retraction, "a:99", "a:0", "p:ada", "a:" + "9" * 30, None]:
        with pytest.raises(Rejected):
            world.retract(wrong, "no")
    assert world.head == 3


def test_retry_keys_outlast_a_restart(tmp_path):
    batch = [fact(CALM), fact("x:a in x:a")]
    with World(tmp_path / "w") as world:
        with pytest.raises(Rejected):
            world.ingest_structured(batch, at=1, key="k")
        first = world.ingest_structured(batch, at=1, key="k", on_error="skip")
        world.ingest_structured([fact(SAD)], at=2)
    with World(tmp_path / "w") as world:
        again = world.ingest_structured(batch, at=1, key="k", on_error="skip")
        assert again.to_dict() == first.to_dict() | {"replayed": True}
        for other in [{"at": 3}, {"at": 1, "frame": "public"}]:
            with pytest.raises(KeyConflict):
                world.ingest_structured(batch, key="k", on_error="skip", **other)
        assert (world.head, world.cursor) == (2, 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"value": 1}, {"value": True}),
        ({"value": 1}, {"value": "1"}),
        ({"value": [1]}, {"value": [2]}),
        ({"value": 0.1}, {"value": {"$decimal": "0.10000000000000000001"}}),
        ({}, {"aliases": ["Ada"]}),
    ],
)
def test_a_key_notices_small_differences(first, second):
    world = World()
    world.ingest_structured([fact(CALM) | first], key="k")
    with pytest.raises(KeyConflict):
        world.ingest_structured([fact(CALM) | second], key="k")


@pytest.mark.parametrize(
    "options", [{"at": "soon"}, {"frame": ""}, {"on_error": "ignore"}, {"key": 3}]
)
def test_bad_arguments(options):
    with pytest.raises(BadArgument, match=next(iter(options))):
        World().ingest_structured([fact(CALM)], **options)
