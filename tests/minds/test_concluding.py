"""What a concluding rule concludes, and who sees it."""

import pytest

from fabulog import BudgetExceeded, QueryError, Rejected, RuleError, World
from fabulog.show.fact_table import facts_csv
from support.commands import fabulog
from support.shorthand import at, fact

DOG = "state(obj:dog, in, P) @(frame=canon) :- state(person:ada, in, P)."
WALK = at(1, "person:ada in place:hall"), at(3, "person:ada in place:yard")
ADA = "knows:person:ada"


def world_of(rules, *items, **options):
    world = World(rules=rules, **options)
    world.ingest_structured(items)
    return world


def stays(world, thing="obj:dog", key="in", **perspective):
    rows = world.query(f"during({thing}, {key}, V, From, To)", **perspective).rows
    return sorted((start, value, end if end < 1e18 else None) for value, start, end in rows)


@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
def test_a_conclusion_is_a_row_that_is_never_written(engine):
    world = world_of(DOG, *WALK, engine=engine)
    assert stays(world) == [(1, "place:hall", 3), (3, "place:yard", None)]
    held = world.state("obj:dog", "in").fact
    assert (held.concluded, held.status, held.source) == (True, "observed", None)
    assert world.query("fact(Id, E, _, _)", {"Id": held.id}).rows == [("obj:dog",)]
    assert world.head == 2 and "dog" not in "".join(map(str, world.dump())) + facts_csv(world)


def test_a_belief_freezes_and_a_stored_row_of_the_same_moment_wins():
    rule = "state(obj:dog, in, place:hall) @(frame=canon) :- state(person:ada, in, place:hall)."
    assert stays(world_of(rule, *WALK)) == [(1, "place:hall", None)]
    world = world_of(DOG, *WALK, at(3, "obj:dog in place:well"), at(5, "obj:cat in place:well"))
    assert stays(world) == [(1, "place:hall", 3), (3, "place:well", 5), (5, "place:yard", None)]


def test_a_negated_head_ends_stored_rows_too_and_no_older_value_returns():
    rule = "not state(obj:dog, in, place:well) @(frame=canon) :- state(person:ada, in, place:yard)."
    world = world_of(rule, *WALK, at(0, "obj:dog in place:hall"), at(2, "obj:dog in place:well"))
    assert stays(world) == [(0, "place:hall", 2), (2, "place:well", 3)]


def test_a_set_gains_and_loses_one_value_at_a_time():
    rules = """state(person:ada, alias, P) @(frame=canon) :- state(person:ada, in, P).
    not state(person:ada, alias, "Miss") @(frame=canon) :- state(person:ada, in, place:yard)."""
    world = world_of(rules, *WALK, at(0, "person:ada alias Miss"), at(0, "person:ada alias A"))
    assert world.state("person:ada", "alias").values == ["A", "place:hall", "place:yard"]


def test_two_values_at_once_are_one_lasting_dispute():
    rules = "twin(a). twin(b). state(obj:dog, mood, M) @(frame=canon) :- twin(M)."
    world = world_of(rules, *WALK)
    assert world.state("obj:dog", "mood").conflicted and len(world.facts(entity="obj:dog")) == 2


def test_canon_does_not_see_its_own_moment_but_a_mind_does():
    rules = f"""{DOG} state(obj:flea, in, P) @(frame=canon) :- state(obj:dog, in, P).
    state(obj:dog, in, P) @(frame={ADA}) :- state(obj:dog, in, P)."""
    world = world_of(rules, *WALK)
    assert stays(world, "obj:flea") == [(3, "place:hall", None)]
    assert stays(world, frame=ADA) == stays(world)


def test_timeless_facts_give_timeless_conclusions():
    rule = "state(X, legs, 4) @(frame=canon) :- state(X, kind, dog)."
    assert world_of(rule, fact("obj:rex kind dog")).state("obj:rex", "legs").fact.timeless


def test_a_merge_can_be_concluded():
    rule = f"state(person:beggar, same_as, person:king) @(frame={ADA}) :- now(3)."
    world = world_of(rule, *WALK, at(1, "person:beggar in place:inn", frame=ADA))
    places = [world.locate("person:king", frame=ADA, as_of=t) for t in (2, 3)]
    assert places == [[], ["place:inn"]]


def test_a_named_nested_frame_is_listed():
    nested = f"{ADA}/knows:person:bo"
    world = world_of(f"state(obj:dog, in, place:hall) @(frame={nested}) :- now(1).", *WALK)
    assert world.query("frame(F)").rows == [("canon",), (nested,)]
    assert world.locate("obj:dog", frame=nested) == ["place:hall"]


def test_checks_watches_suppositions_and_policies_see_conclusions():
    rules = f"""{DOG} violation(muddy, obj:dog, 0, "Mud.") :- state(obj:dog, in, place:bog).
    ruling(pre_commit, _, usual, allow, "Fine.").
    ruling(pre_commit, S, dry, deny, "Wet.") :- state(obj:dog, in, place:sea)."""
    world, changes = world_of(rules, *WALK), []
    world.watch("state(obj:dog, in, P)", lambda added, _: changes.extend(added))
    with world.suppose([at(4, "person:ada in place:bog")]) as supposed:
        assert [found.check for found in supposed.check()] == ["muddy"]
    with pytest.raises(Rejected, match="Wet"):
        world.ingest_structured(at(4, "person:ada in place:sea"))
    assert world.locate("obj:dog") == ["place:yard"]
    world.ingest_structured(at(4, "person:ada in place:inn"))
    assert changes == [("place:inn",)]


def test_saved_rules_conclude_for_every_opener_until_withdrawn(tmp_path):
    with World(tmp_path / "w") as world, World(tmp_path / "w") as other:
        world.ingest_structured(WALK)
        assert other.locate("obj:dog") == []
        world.add_rules(DOG, save=True)
        assert other.locate("obj:dog") == ["place:yard"]
        assert other.locate("obj:dog", asserted_as_of=2) == []
        world.retract("a:3")
        assert other.locate("obj:dog") == []


def test_an_end_closes_a_conclusion_without_a_warning():
    rule = "state(obj:dog, in, place:hall) @(frame=canon) :- now(1)."
    world = world_of(rule, *WALK)
    assert world.end("obj:dog", "in", at=2).warnings == []
    assert stays(world) == [(1, "place:hall", 2)]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("state(obj:dog, in, P) :- state(person:ada, in, P).", "name its frame"),
        ("state(obj:dog, in, place:hall) @(as_of=3).", "only its frame"),
        ("state(dog, in, place:hall) @(frame=canon).", "not a thing's id"),
        ("state(obj:dog, in) @(frame=canon).", "3 arguments"),
        ("state(obj:dog, in, P) @(frame=canon) :- now(1).", "`P`"),
        ("near(X) @(frame=canon) :- state(X, in, _).", "cannot have `@`"),
    ],
)
def test_a_faulty_head_says_how_to_mend_it(rule, said):
    with pytest.raises(RuleError, match=said):
        World(rules=rule)


def test_a_body_cannot_look_ahead_or_run_for_ever():
    ahead = "state(obj:dog, in, P) @(frame=canon) :- now(T), state(person:ada, in, P) @(as_of=T+9)."
    with pytest.raises(QueryError, match="looked ahead"):
        world_of(ahead, *WALK).locate("obj:dog")
    endless = "up(0). up(N + 1) :- up(N). state(obj:dog, age, N) @(frame=canon) :- up(N)."
    with pytest.raises(BudgetExceeded):
        world_of(endless, *WALK, max_rows=1000).locate("obj:dog")


HALL = [at(1, f"{thing} in place:hall") for thing in ("person:ada", "person:bo", "obj:lamp")]


@pytest.mark.parametrize(
    ("more", "knowers"),
    [
        ([], "ada bo"),
        ([at(2, "event:e patient person:cy")], "ada bo"),
        (
            [at(2, "event:e patient person:cy"), at(2, "event:e private x") | {"value": True}],
            "bo cy",
        ),
        ([at(1, "person:ada alive x") | {"value": False}], "bo"),
        ([at(2, "event:e in place:yard")], "bo cy"),
    ],
)
def test_who_learns_of_an_event(more, knowers):
    items = [*HALL, at(1, "person:cy in place:yard"), at(2, "event:e agent person:bo"), *more]
    found = world_of(".use witnessing.", *items).who_knows("event:e", "agent")
    assert found == [f"person:{who}" for who in knowers.split()]


def test_only_what_shows_is_seen_and_users_can_add_to_it():
    rules = ".use witnessing. unseen(hair). senseless(W) :- state(W, asleep, yes). sees(1, 2, 3)."
    seen = ["person:bo hair red", "person:bo loves person:cy", "obj:lamp flame blue"]
    asleep = at(0, "person:ada asleep yes", valid_to=3)
    world = world_of(rules, *HALL, asleep, *(at(2, each) for each in seen))
    assert world.query("state(E, A, V)", frame=ADA, as_of=2).rows == []
    keys = world.query("state(_, A, _)", frame=ADA).rows
    assert keys == [("flame",), ("in",)]
    world.end("obj:lamp", "flame", at=5)
    assert stays(world, "obj:lamp", "flame", frame=ADA) == [(3, "blue", 5)]


def test_the_flag_turns_witnessing_on(tmp_path):
    sheet, path = tmp_path / "a.csv", tmp_path / "w.world"
    sheet.write_text(
        "entity,attribute,value,time\nperson:ada,in,place:hall,1\nobj:key,in,place:hall,1\n"
    )
    question = "where is the key according to ada"
    assert "hall" in fabulog("ask", sheet, question, "--witnessing").out
    assert "hall" not in fabulog("ask", sheet, question).out
    assert fabulog("import", path, sheet, "--witnessing").status == 0
    assert "hall" in fabulog("ask", path, question).out
