"""What the gate refuses, what it lets through, and what it warns of."""

from itertools import permutations

import pytest

from fabulog import Rejected, World
from support.shorthand import at, fact


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


MOOD = fact("p:ada mood calm")
MIND = "knows:p:bo"

BAD_FIELDS = [
    ({"entity": bad}, "entity") for bad in ["ada", "p:", ":ada", "p:a b", "p:a-b", "", None, 3]
] + [
    ({"attribute": " "}, "attribute"),
    ({"attribute": None}, "attribute"),
    ({"value": None}, "value"),
    ({"value": float("nan")}, "value"),
    ({"value": [1, {"a": float("inf")}]}, "value"),
    ({"value": {"$decimal": "NaN"}}, "value"),
    ({"value": {"$decimal": "cheap"}}, "value"),
    ({"value": b"bytes"}, "value"),
    ({"value": "\ud800"}, "value"),
    ({"value": ["\ud800"]}, "value"),
    ({"value": "x" * 1_000_001}, "value"),
    ({"value": ["x" * 1_000_001]}, "value"),
    ({"value": nested(5000)}, "value"),
    ({"value_type": "entity"}, "value"),
    ({"value_type": "delta"}, "value"),
    ({"value_type": "delta", "value": True}, "value"),
    ({"value_type": "delta", "value": 1}, "value_type"),
    ({"value_type": "text"}, "value_type"),
    ({"value_type": "unresolved", "value": {"policy": "guess"}}, "value"),
    ({"value_type": "unresolved", "value": {"policy": ["deny"]}}, "value"),
    ({"valid_form": 1}, "valid_form"),
    ({"valid_from": "soon"}, "valid_from"),
    ({"valid_from": "2024-02-30"}, "valid_from"),
    ({"valid_from": True}, "valid_from"),
    ({"valid_from": float("nan")}, "valid_from"),
    ({"valid_from": 10**30}, "valid_from"),
    ({"valid_from": 2, "valid_to": 2}, "valid_to"),
    ({"valid_from": 2, "valid_to": 1}, "valid_to"),
    ({"valid_to": 0}, "valid_to"),
    ({"timeless": True, "valid_from": 1}, "timeless"),
    ({"timeless": "yes"}, "timeless"),
    ({"told_at": "late"}, "told_at"),
    ({"frame": ""}, "frame"),
    ({"status": "generated"}, "status"),
    ({"status": "default"}, "status"),
    ({"source": 3}, "source"),
    ({"source": "doc:a", "source_doc": "doc:b"}, "source_doc"),
    ({"confidence": 1.1}, "confidence"),
    ({"confidence": True}, "confidence"),
    ({"caused_by": "p:bo"}, "caused_by"),
    ({"aliases": "the clerk"}, "aliases"),
    ({"aliases": [""]}, "aliases"),
    ({"correction": True, "attribute": "age"}, "correction"),
    ({"world_id": "w:other"}, "world_id"),
    ({"attribute": "in"}, "value"),
    ({"attribute": "worn_by", "value": 3}, "value"),
    ({"attribute": "in", "value": "x:hall", "value_type": "literal"}, "value"),
    ({"attribute": "holds"}, "value"),
    ({"attribute": "connects_to"}, "value"),
    ({"attribute": "same_as"}, "value"),
    ({"attribute": "leads_to", "value": "p:ada"}, "value"),
    ({"attribute": "in", "value": "p:ada"}, "value"),
    ({"entity": "attr:in", "attribute": "arity", "value": "set_valued"}, "entity"),
    ({"entity": "attr:location", "attribute": "arity", "value": "set_valued"}, "entity"),
    ({"entity": "attr:mood", "attribute": "arity", "value": "many"}, "value"),
    ({"entity": "attr:mood", "attribute": "decay_halflife_seconds", "value": 0}, "value"),
    ({"entity": "attr:mood", "attribute": "arity", "value": "set_valued", "frame": MIND}, "frame"),
]


@pytest.mark.parametrize(("change", "field"), BAD_FIELDS, ids=[f for _, f in BAD_FIELDS])
def test_a_bad_field_is_refused_or_skipped(change, field):
    world, batch = World(), [MOOD, MOOD | change, fact("p:bo mood sad")]
    with pytest.raises(Rejected) as caught:
        world.ingest_structured(batch, at=0)
    assert {(p.item, p.field) for p in caught.value.problems} == {(1, field)}
    assert (world.head, world.state("p:ada", "mood").status) == (0, "unknown")
    receipt = world.ingest_structured(batch, on_error="skip")
    assert (receipt.ids, receipt.rejected) == (["a:1", "a:2"], caught.value.problems)


def test_every_problem_is_listed_and_a_near_field_suggested():
    with pytest.raises(Rejected, match="Did you mean `valid_from`") as caught:
        World().ingest_structured([MOOD | {"valid_form": 1, "status": "x"}, 7, fact("x:a in x:a")])
    found = [(p.item, p.field) for p in caught.value.problems]
    assert found == [(0, "status"), (0, "valid_form"), (1, "item"), (2, "value")]


AB, BA, APART = "x:a in x:b", "x:b in x:a", "x:a distinct_from x:b"
ABOARD = fact("attr:aboard relation_family containment")

# What is there already, the batch, and the items of it that are refused.
BATCHES = {
    "a cycle": ([at(1, AB)], [at(2, BA)], [0]),
    "a cycle in one batch": ([], [at(1, AB), at(1, "x:b in x:c"), at(1, "x:c in x:a")], [0, 1, 2]),
    "a cycle at a later time": ([at(5, AB)], [at(1, BA)], [0]),
    "a cycle with a timeless row": ([at(5, AB)], [fact(BA, timeless=True)], [0]),
    "a timeless cycle": ([fact(AB, timeless=True)], [fact(BA, timeless=True)], [0]),
    "a cycle far up and later": ([at(1, "x:b in x:c"), at(7, "x:c held_by x:a")], [at(2, AB)], [0]),
    "a cycle once a bounded row ends": (
        [at(1, AB), at(2, "x:a in x:c", valid_to=5)], [at(3, BA)], [0],
    ),
    "a cycle once the row shows again": (
        [at(2, "x:b in x:c", valid_to=9), at(3, AB)], [at(1, BA)], [0],
    ),
    "a cycle through a merge": ([at(1, AB), fact("x:c same_as x:a")], [at(2, "x:b in x:c")], [0]),
    "a cycle through a later merge": (
        [at(1, AB), at(8, "x:c same_as x:a")], [at(2, "x:b in x:c")], [0],
    ),
    "inside its own duplicate": ([fact("x:a same_as x:b")], [at(1, AB)], [0]),
    "a cycle in a mind": ([at(1, AB, frame=MIND)], [at(2, BA, frame=MIND)], [0]),
    "a cycle in a mind, by canon's merge": (
        [at(1, AB, frame=MIND), fact("x:c same_as x:a")], [at(2, "x:b in x:c", frame=MIND)], [0],
    ),
    "a cycle by a swapped spelling": ([at(1, AB)], [at(2, "x:a holds x:b")], [0]),
    "a cycle by the batch's declaration": ([at(1, AB)], [ABOARD, at(2, "x:b aboard x:a")], [1]),
    "a cycle beside good rows": ([at(1, AB)], [at(2, BA), at(2, "x:c in x:a")], [0]),
    "frames do not mix": ([at(1, AB)], [at(2, BA, frame=MIND)], []),
    "moved out first": ([at(1, AB)], [at(3, BA), at(2, "x:a in x:c")], []),
    "swapped at one time": ([at(1, AB)], [at(2, BA), at(2, "x:a in x:c")], []),
    "over before the other starts": ([at(5, AB)], [at(1, BA, valid_to=5)], []),
    "superseded before the other starts": ([at(5, AB), at(3, "x:b in x:c")], [at(1, BA)], []),
    "a merge across distinct_from": ([fact(APART)], [fact("x:b same_as x:a")], [0]),
    "a merge across it in one batch": ([], [fact(APART), fact("x:a same_as x:b")], [1]),
    "a merge across it by a third id": (
        [fact(APART)], [fact("x:c same_as x:a"), fact("x:c same_as x:b")], [0, 1],
    ),
    "a merge across it later": ([at(5, APART)], [fact("x:a same_as x:b")], [0]),
    "a merge that meets a later merge": (
        [fact(APART), at(5, "x:c same_as x:a")], [fact("x:c same_as x:b")], [0],
    ),
    "a merge across it beside a harmless one": (
        [fact(APART)], [fact("x:a same_as x:b"), fact("x:c same_as x:a")], [0],
    ),
    "a merge after it is over": ([at(1, APART, valid_to=2)], [at(2, "x:a same_as x:b")], []),
    "a mistaken belief": ([fact(APART)], [fact("x:a same_as x:b", frame=MIND)], []),
    "a passage to a duplicate": ([fact("x:a same_as x:b")], [fact("x:a leads_to x:b")], [0]),
    "a delta declared in its batch": (
        [], [fact("x:a n 0", value=1, value_type="delta"), fact("attr:n fold_policy accrue")], [],
    ),
    "text for a declared container": ([], [fact("x:a aboard ship"), ABOARD], [0]),
    "a contradiction": ([at(1, AB)], [at(1, "x:a in x:c")], []),
}  # fmt: skip


@pytest.mark.parametrize("name", BATCHES)
def test_a_batch_is_judged_whole_in_any_order(name):
    before, batch, refused = BATCHES[name]
    for order in permutations(range(len(batch))):
        world, items = World(), [batch[n] for n in order]
        world.ingest_structured(before)
        if refused:
            with pytest.raises(Rejected):
                world.ingest_structured(items)
            assert world.head == len(before)
        receipt = world.ingest_structured(items, on_error="skip")
        assert sorted({order[problem.item] for problem in receipt.rejected}) == refused
        assert world.head == len(before) + len(batch) - len(refused)


def test_a_skipped_row_excuses_nothing():
    world = World()
    world.ingest_structured([at(1, AB)])
    moved = at(2, "x:a in x:c", status="default")
    assert world.ingest_structured([moved, at(3, BA)], on_error="skip").ids == []


def test_a_withdrawn_or_ended_row_is_no_obstacle():
    world = World()
    apart, _ = world.ingest_structured([fact("x:c distinct_from x:d"), at(1, AB)]).ids
    world.retract(apart, "one after all")
    world.end("x:a", "in", at=2)
    assert len(world.ingest_structured([fact("x:c same_as x:d"), at(2, BA)]).ids) == 2


@pytest.mark.parametrize(
    ("before", "item", "warning"),
    [
        (MOOD, fact("p:ada mood sad"), "at="),
        (fact(AB), fact("x:a held_by x:c"), "at="),
        (fact(APART, frame=MIND), fact("x:a same_as x:b"), "aka"),
        (MOOD, MOOD, None),
        (at(-1, "p:ada mood sad", source="doc:diary"), MOOD, None),
        (MOOD, at(0, "p:ada mood sad"), None),
        (MOOD, fact("p:ada mood sad", frame=MIND), None),
        (fact("x:a agent x:b"), fact("x:a agent x:c"), None),
        (fact(APART, frame=MIND), fact("x:a aka x:b"), None),
        (fact(APART, frame="plot:twist"), fact("x:a same_as x:b"), None),
    ],
)
def test_warnings(before, item, warning):
    world = World()
    world.ingest_structured([before])
    found = world.ingest_structured([item]).warnings
    assert [warning in text for text in found] == [True] * bool(warning)
