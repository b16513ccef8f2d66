"""Tables of calls and answers, over the inn."""

import json
from decimal import Decimal
from itertools import pairwise, product

import pytest

from fabulog import BadArgument, Truth, World
from support.every_read import LENSES, public_reads
from support.inn import ADA, BO, inn, say, thunk, world_of
from support.shorthand import at, fact

W = inn()
T, F, I = Truth.TRUE, Truth.FALSE, Truth.INDETERMINATE  # noqa: E741


def spans(intervals):
    return [(i.valid_from, i.valid_to, i.status, i.value) for i in intervals]


def test_history_shows_disputes_gaps_and_older_rows_again():
    world = world_of(
        at(1, "x:a mood calm"),
        at(2, "x:a mood calm"),
        at(3, "x:a mood wild", valid_to=4),
        at(5, "x:a mood sad", source="x:b"),
        thunk("x:a", "mood", 9),
    )
    world.end("x:a", "mood", at=7)
    assert spans(world.history("x:a", "Mood")) == [
        (1, 3, "known", "calm"),
        (3, 4, "known", "wild"),
        (4, 5, "known", "calm"),
        (5, 7, "conflicted", "calm"),
        (9, None, "unresolved", None),
    ]
    assert spans(world.history("x:a", "mood", as_of=2)) == [(1, None, "known", "calm")]


def test_history_turns_when_two_sources_become_one():
    said = at(1, "x:a mood calm", source="x:b"), at(2, "x:a mood sad", source="x:c")
    history = world_of(*said, at(5, "x:b same_as x:c")).history("x:a", "mood")
    assert spans(history)[1:] == [(2, 5, "conflicted", "sad"), (5, None, "known", "sad")]


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ({}, ["quarrel", "theft"]),
        ({"participants": "person:robert"}, ["quarrel", "theft"]),
        ({"participants": ["person:bo", "person:ada"]}, ["quarrel"]),
        ({"participants": ["person:ada", "obj:gem"]}, []),
        ({"kind": "theft"}, ["theft"]),
        ({"kind": "theft", "participants": ["person:ada"]}, []),
        ({"since": 4}, ["theft"]),
        ({"since": 3, "until": 3}, ["quarrel"]),
        ({"as_of": 3.5}, ["quarrel"]),
        ({"told_as_of": 2}, ["quarrel"]),
        ({"frame": ADA}, []),
    ],
)
def test_events(asked, found):
    assert [event.id for event in W.events(**asked)] == [f"event:{name}" for name in found]


def test_an_event_is_whole_and_has_its_causes():
    (theft,) = W.events("obj:gem")
    assert (theft.t, theft.agents, theft.caused_by) == (4, ["person:bo"], ["event:quarrel"])
    row = W.state("obj:gem", "in").fact
    assert W.causes(row) == W.causes(row.id) == ["event:theft", "event:quarrel"]
    assert W.causes(row, told_as_of=2) == []
    loop = world_of(at(1, "event:a caused_by event:b"), at(1, "event:b caused_by event:a"))
    assert loop.causes("event:a") == ["event:b"]


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        (("obj:gem", "location", "person:robert"), T),
        (("obj:gem", "in", "Person:Bo"), T),
        (("person:bo", "holds", "obj:gem"), T),
        (("obj:gem", "in", "obj:box"), F),
        (("obj:hat", "in", "place:well"), I),
        (("obj:flour", "weight", 4.0), T),
        (("obj:flour", "weight", "4"), F),
        (("obj:flour", "weight", {"gt": 3}), T),
        (("obj:flour", "weight", {"lt": 3}), F),
        (("person:ada", "name", "Someone"), I),
        (("place:yard", "connects_to", "place:hall"), T),
        (("place:vault", "leads_to", "place:hall"), I),
        (("obj:chest", "maker", "anyone"), I),
    ],
)
def test_holds(claim, truth):
    assert W.holds(*claim) is truth


def test_truth_is_kleenes():
    for (m, a), (n, b) in product(enumerate([F, I, T]), repeat=2):
        assert (a & b, a | b, ~a) == tuple([F, I, T][k] for k in (min(m, n), max(m, n), 2 - m))
    assert [bool(T), bool(I), True & I, I | True] == [True, False, I, T]


def test_who_knows():
    assert W.who_knows("obj:gem", "in") == ["person:bo"]
    assert W.who_knows("obj:gem", "in", as_of=2) == ["person:ada"]
    assert W.who_knows("obj:gem", "in", "obj:box") == ["person:ada"]
    assert W.who_knows("obj:gem", "in", "place:well") == []  # only a nested frame holds that


@pytest.mark.parametrize(
    ("op", "value", "found"),
    [
        ("==", 4.0, ["flour"]), ("==", "4", []), ("!=", 4, ["nail", "tin"]), ("<", 0.2, ["tin"]),
        ("<=", Decimal("0.2"), ["nail", "tin"]), (">", 4, []), (">=", 4, ["flour"]),
    ],
)  # fmt: skip
def test_where(op, value, found):
    assert W.where("weight", op, value) == [f"obj:{name}" for name in found]


@pytest.mark.parametrize(
    ("op", "shallow", "deep", "empty"),
    [("sum", 4.1, 4.3, 0), ("count", 2, 3, 0), ("min", 0.1, 0.1, None), ("max", 4, 4, None),
     ("avg", 2.05, pytest.approx(4.3 / 3), None)],
)  # fmt: skip
def test_aggregate(op, shallow, deep, empty):
    found = W.aggregate("obj:sack", "weight", op)
    assert (found.value, found.members) == (shallow, ["obj:flour", "obj:tin"])
    assert found.missing == ["obj:feather"]
    assert W.aggregate("obj:sack", "weight", op, recursive=True).value == deep
    assert W.aggregate("obj:box", "weight", op).value == empty


def test_equal_prices_all_count_and_stay_exact():
    items = [at(1, f"x:{n} in x:cart") for n in "abc"]
    items += [say(f"x:{n}", "price", {"$decimal": "19.99"}, 1) for n in "abc"]
    assert world_of(*items).aggregate("x:cart", "price").value == Decimal("59.97")


@pytest.mark.parametrize(
    ("text", "asked", "found"),
    [
        ("OBJ:GEM", {}, ["obj:gem"]),
        ("her Blue_Stone", {}, ["obj:gem"]),
        ("Ádá Lovel’s", {}, ["person:ada"]),
        ("robert", {}, ["person:bo"]),
        ("a person", {}, ["person:ada", "person:bo"]),
        ("a person", {"scope": "place:yard"}, ["person:bo"]),
        ("gem", {"scope": ["place:hall"]}, []),
        ("gem", {"scope": ["place:hall"], "as_of": 2}, ["obj:gem"]),
        ("gemm", {}, []),
        ("", {}, []),
        ("the", {}, []),
        ("sack", {"frame": ADA}, ["obj:sack"]),
        ("flour", {"frame": ADA}, []),
        ("blue stone", {"frame": ADA}, []),
        ("sack", {"frame": BO}, []),
    ],
)
def test_refer(text, asked, found):
    result = W.refer(text, **asked)
    assert result.status == ["underdetermined", "resolved", "candidates"][len(found)]
    assert ([result.entity_id] if result.entity_id else result.candidates) == found


def test_the_first_step_of_refer_that_matches_decides():
    world = world_of(fact("x:tom kind cat"), fact("x:tom kind dog", status="assumed"))
    assert (world.refer("cat").entity_id, world.refer("dog").entity_id) == ("x:tom", None)
    world.ingest_structured([fact("x:cat kind toy")])
    assert world.refer("cat").entity_id == "x:cat"
    world.ingest_structured([fact("x:kate name Cat"), say("x:other", "name", "Cat A")])
    assert (world.refer("the cat").entity_id, world.refer("cat a").entity_id) == (
        "x:kate",
        "x:other",
    )


def test_route_goes_round_what_is_blocked_or_says_why_not():
    world = inn()
    stuck = world.route("place:hall", "place:vault", as_of=2)
    assert (stuck, stuck.blocked) == (["place:hall", "place:vault"], [("place:vault", "locked")])
    more = "hall connects_to place:zoo", "zoo connects_to place:well"
    world.ingest_structured(
        [*(fact(f"place:{m}") for m in more), say("place:yard", "locked", True)]
    )
    assert world.path("place:hall", "place:well")[1] == "place:yard"
    assert world.route("place:hall", "place:well") == ["place:hall", "place:zoo", "place:well"]


ABOUT = {
    "state": ["in"], "history": ["in"], "confidence": ["in"], "who_knows": ["in"], "identity": [],
    "holds": ["in", "x:b"], "locate": [], "contents": [], "path": ["x:b"], "route": ["x:b"],
    "events": [], "causes": [], "aggregate": ["age"], "snapshot": [], "materialize": [],
    "neighborhood": [], "salience": [], "refer": [],
}  # fmt: skip
OTHERS = {
    "where": ["in", "==", "x:b"],
    "frame_diff": ["canon", ADA],
    "entities": ["canon"],
    "facts": ["canon"],
    "query": ["state(E, K, V)"],
    "ask": ["tell me about x:a"],
    "why": ["state(x:a, name, N)"],
    "why_not": ["state(x:a, name, nobody)"],
    "to_pydatalog": [["state"]],
}


def test_unknown_ids_give_empty_answers():
    found = {verb: getattr(W, verb)("x:none", *more) for verb, more in ABOUT.items()}
    assert not any(found[v] for v in ("history", "who_knows", "locate", "contents", "events"))
    assert [found[v] for v in ("path", "route", "causes", "salience")] == [None, None, [], 0]
    assert (found["holds"], found["confidence"].score, found["aggregate"].members) == (I, None, [])
    assert found["snapshot"].facts == found["neighborhood"].neighbors == []
    assert [W.snapshot([], lens).render() for lens in LENSES] == [""] * len(LENSES)


@pytest.mark.parametrize(
    "verb", sorted(public_reads() - {"audit", "holds", "salience", "to_pydatalog"})
)
def test_results_turn_into_json_text_and_html(verb):
    odd = "<script>\x1b[2J"
    rows = [at(1, "x:a in x:b"), fact("x:a connects_to x:b"), at(1, "x:c in x:a")]
    rows += [say("x:a", "name", odd), say("x:c", "age", {"$decimal": "1.5"}), at(1, "x:a aka x:d")]
    rows += [at(1, "event:e agent x:a"), say("event:e", "kind", odd), say("x:a", odd[:8], odd)]
    world = world_of(*(row | {"source": odd} for row in rows))
    result = getattr(world, verb)(*(OTHERS.get(verb) or ["x:a", *ABOUT[verb]]))
    assert json.loads(result.to_json()) == result.to_dict()
    assert "\x1b" not in str(result)
    assert (
        result._repr_html_().startswith(("<table>", "<div"))
        and "<script" not in result._repr_html_()
    )


@pytest.mark.parametrize("verb", sorted(public_reads() - {"audit"}))
def test_every_read_names_the_keywords_that_it_takes(verb):
    with pytest.raises(BadArgument, match="as_of, asserted_as_of, told_as_of"):
        getattr(W, verb)(*(OTHERS.get(verb) or ["x:a", *ABOUT.get(verb, ())]), asof=1)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: W.where("weight", "~", 1), "<="),
        (lambda: W.where("weight", "<", "heavy"), "use == or !="),
        (lambda: W.where("weight", "<", True), "use == or !="),
        (lambda: W.aggregate("obj:sack", "weight", "mean"), "avg"),
        (lambda: W.aggregate("obj:sack", "weight", ["sum"]), "avg"),
        (lambda: W.snapshot("obj:sack", "now"), "establishing_set"),
        (lambda: W.snapshot("obj:sack", budget=-1), "0 or more"),
        (lambda: W.snapshot(None), "refer"),
        (lambda: W.snapshot("obj:sack").render("ten"), "max_chars"),
        (lambda: W.neighborhood("obj:sack", edge_kinds=["up"]), "lateral"),
        (lambda: W.neighborhood("obj:sack", depth=1.5), "depth"),
        (lambda: W.history("the gem", "in"), "refer"),
        (lambda: W.history("person:bo", "holds"), "held_by"),
        (lambda: W.events(since="soon"), "since"),
        (lambda: W.events(kind=["theft"]), "one text"),
        (lambda: W.holds("obj:gem", "in", None), "value"),
        (lambda: W.confidence("obj:gem", "in", frame=[]), "at least one"),
        (lambda: W.refer(3), "takes words"),
        (lambda: W.ask(None), "is text"),
        (lambda: W.perceive([], "obj:gem", "in"), "observer"),
        (lambda: W.resolve("obj:chest", "contents", told_at="soon"), "told_at"),
        (lambda: W.reader(frame="knows:a da"), "knows:person:ada"),
    ],
)
def test_bad_arguments_name_the_way_out(call, complaint):
    with pytest.raises(BadArgument, match=complaint):
        call()


def test_long_chains():
    boxes, events = ([f"{space}:n{n}" for n in range(3001)] for space in ("obj", "event"))
    world = world_of(
        *(say(inner, "in", outer, 1) for inner, outer in pairwise(boxes)),
        *(say(effect, "caused_by", cause, 1) for effect, cause in pairwise(events)),
        say(boxes[0], "weight", 2, 1),
    )
    assert world.locate(boxes[0]) == boxes[1:]
    assert world.causes(events[0]) == events[1:]
    assert world.aggregate(boxes[-1], "weight", recursive=True).value == 2
    assert world.ask(f"is {boxes[0]} in {boxes[-1]}").values == [True]
    assert world.ask(f"can {boxes[0]} reach {boxes[1]}").values == [boxes[-1]]
    assert len(world.snapshot(boxes[-1]).facts) == 3001
    assert len(world.neighborhood(boxes[0], depth=5000).neighbors) == 3000


def test_money_keeps_its_places():
    world = world_of(say("attr:cash", "fold_policy", "accrue"), at(0, "x:a in x:b"))
    for amount in ("19.95", "0.05"):
        world.ingest_structured(
            [say("x:a", "cash", {"$decimal": amount}) | {"value_type": "delta"}]
        )
    totals = world.state("x:a", "cash").value, world.aggregate("x:b", "cash").value
    assert list(map(str, totals)) == ["20.00", "20.00"]


def test_a_reader_takes_its_frame_and_time_by_position():
    world = World()
    for time, place in enumerate(["place:hall", "place:vault"]):
        item = {"entity": "obj:key", "attribute": "in", "value": place}
        world.ingest_structured([item], frame="public", at=time)
    assert world.reader("public", 0).locate("obj:key") == ["place:hall"]
    assert world.reader("public").locate("obj:key") == ["place:vault"]
