"""Snapshots, neighbourhoods and the scores that rank them."""

from math import log

import pytest

from support.inn import ADA, BO, inn, say, thunk, world_of
from support.shorthand import at, fact

W = inn()


def triples(snapshot):
    return {f"{f.entity} {f.attribute} {f.value}" for f in snapshot.facts}


@pytest.mark.parametrize(
    ("lens", "held", "left_out", "events"),
    [
        ("current_state", "obj:gem in person:bo", "obj:box in place:hall", []),
        ("character_sheet", "person:bo in place:yard", "obj:gem in person:bo", []),
        ("establishing_set", "obj:gem in obj:box", "obj:gem in person:bo", []),
        ("what_happened", "event:theft kind theft", "obj:gem in person:bo", ["quarrel", "theft"]),
        ("situation", "obj:gem in person:bo", "event:quarrel kind quarrel", ["theft"]),
    ],
)
def test_lenses(lens, held, left_out, events):
    snapshot = W.snapshot(["person:robert", "obj:gem"], lens)
    assert held in triples(snapshot) and left_out not in triples(snapshot)
    assert [event.id for event in snapshot.events] == [f"event:{name}" for name in events]


def test_a_snapshot_marks_what_is_not_plain_fact():
    world = inn()
    world.declare("gold", fold_policy="accrue")
    world.ingest_structured([say("person:bo", "gold", n, n, value_type="delta") for n in (2, 3)])
    ids = ["obj:hat", "obj:chest", "person:bo"]
    snapshot = world.materialize(ids)
    assert snapshot.quantities == [("person:bo", "gold", 5)]
    assert snapshot.defaults == [("person:bo", "mood", "calm")]
    assert snapshot.render().splitlines() == [
        "obj:chest: contents=UNRESOLVED; maker=UNKNOWABLE",
        "obj:gem: kind=jewel; alias=the blue stone; color=Blue; held_by=person:bo",
        "obj:hat: in=CONFLICTED (place:well or place:yard)",
        "person:bo: kind=person; gold=5; in=place:yard; mood=UNKNOWN (by default calm)",
        "person:robert: same_as=person:bo",
    ]
    assert world.snapshot(ids, "establishing_set").quantities == [("person:bo", "gold", 2)]
    assert world.state("person:bo", "mood").status == "unknown"


def test_a_budget_drops_the_least_salient_but_never_kinds_or_containment():
    whole = W.snapshot("place:hall")
    for budget in range(len(whole.facts) + 1):
        cut = W.snapshot("place:hall", budget=budget)
        dropped = [f for f in whole.facts if f not in cut.facts]
        optional = [f for f in cut.facts if f.attribute not in ("kind", "in")]
        assert cut.truncated == len(dropped)
        assert not {f.attribute for f in dropped} & {"kind", "in"}
        assert len(cut.facts) == budget or not optional
        scores = whole.salience
        assert all(scores[a.entity] <= scores[b.entity] for a in dropped for b in optional)


def test_text_fits_its_size_and_says_what_it_left_out():
    snapshot = W.snapshot("place:hall")
    for size in range(len(snapshot.render())):
        text = snapshot.render(size)
        assert len(text) <= size and (size < 20 or text.endswith("more left out)"))


@pytest.mark.parametrize("value", ["a\nx:b: kind=king", "a; b=c", "UNRESOLVED", "this or that"])
def test_a_value_cannot_pass_for_the_layout(value):
    (line,) = world_of(say("x:a", "note", value)).snapshot("x:a").render().splitlines()
    assert line.startswith('x:a: note="') and line.endswith('"')


@pytest.mark.parametrize(
    ("centre", "asked", "found", "truncated"),
    [
        ("person:bo", {}, "event:quarrel event:theft obj:gem person:stranger place:yard", 0),
        ("person:robert", {"edge_kinds": "containment"}, "obj:gem place:yard", 0),
        ("person:bo", {"edge_kinds": ["relations"]}, "person:stranger", 0),
        ("event:theft", {"edge_kinds": "events"}, "event:quarrel obj:gem person:bo", 0),
        ("place:vault", {"edge_kinds": "lateral", "depth": 2}, "place:hall place:yard", 0),
        ("obj:sack", {"max_fanout": 1}, "obj:tin", 3),
        ("obj:sack", {"budget": 2}, "obj:tin place:hall", 2),
        ("obj:sack", {"depth": 0}, "", 0),
    ],
)
def test_neighborhood(centre, asked, found, truncated):
    near = W.neighborhood(centre, **asked)
    assert (sorted(n.entity for n in near.neighbors), near.truncated) == (found.split(), truncated)
    scores = [W.salience(n.entity) for n in near.neighbors]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("as_of", [None, 10])
@pytest.mark.parametrize("more", [at(9, "x:c mood a"), at(1, "x:z in x:c"), at(1, "x:c age b")])
def test_salience_grows_with_mentions(more, as_of):
    world = world_of(at(1, "x:c mood a"))
    before = world.salience("x:c", as_of=as_of)
    world.ingest_structured([more])
    assert 0 < before < world.salience("x:c", as_of=as_of) <= 1


@pytest.mark.parametrize(
    ("rows", "score"),
    [
        ([{}], 0.75),
        ([{"status": "inferred"}], 0.57),
        ([{"status": "assumed", "confidence": 0.9}], 0.435),
        ([{"confidence": 0.2}], 0.39),
        ([{"confidence": 0}], 0.3),
        ([{}, {"source": "a"}, {"source": "a"}], 0.75 + 0.25 * log(2) / log(5)),
        ([{"source": name} for name in "abcdefg"], 1),
        ([{}, {"value": "sad"}], 0.375),
        ([{"attribute": "name"}], None),
        ([thunk("x:a", "mood")], None),
    ],
)
def test_confidence(rows, score):
    world = world_of(*(at(1, "x:a mood calm") | row for row in rows))
    found = world.confidence("x:a", rows[0].get("attribute", "mood")).score
    assert found == (score and pytest.approx(score))


def test_confidence_reads_a_list_of_frames_as_their_union():
    world = world_of(
        at(1, "x:a mood calm", frame=ADA, source="x:p"),
        at(1, "x:a mood calm", frame=BO, source="x:q"),
        at(1, "x:a mood sad", frame="public", source="x:r"),
    )

    def read(*frames):
        found = world.confidence("x:a", "mood", frame=list(frames))
        return found.corroboration, found.conflicted

    assert [read(ADA, ADA), read(BO, ADA), read(ADA, "public")] == [(0, 0), (1, 0), (0, 1)]
    world.end("x:a", "mood", at=2, frame=BO)
    assert read(ADA, BO) == (0, False)


def test_confidence_fades_by_the_wall_clock():
    now = [1000]
    world = world_of(fact("x:van in x:lot"), mode="tracking", clock=lambda: now[0])

    def read():
        found = world.confidence("x:van", "location")
        return found.recency, pytest.approx(found.score), found.last_confirmed_at_wallclock

    now[0] = 1200
    assert read() == (None, 0.45 / 0.7, 1000)
    world.declare("__world__", decay_halflife_seconds=200)
    assert read() == (0.5, 0.6, 1000)
    world.declare("in", decay_halflife_seconds=100)
    world.ingest_structured([fact("x:van in x:lot", status="inferred")])
    assert read() == (0.25, 0.525, 1000)
    world.ingest_structured([at(900, "x:van in x:lot", status="observed")])
    assert read() == (1, 0.75, 1200)
    now[0] = 10**12
    assert read() == (0, 0.45, 1200)
