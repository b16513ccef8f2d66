import random
from datetime import timedelta

import pytest

from fabulog import BadArgument, World
from support.testimony import ADA, BO, GEM, assert_, grades, predict, put, say

HOLMES, MIND = "knows:person:holmes", f"knows:{ADA}"


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize(
    ("said", "found", "supported", "rejected"),
    [
        ("blue", "blue", "correct", "incorrect"),
        (1, 1.0, "correct", "incorrect"),
        (1, True, "incorrect", "correct"),
        ("red", "blue", "incorrect", "correct"),
        ({"gte": 10}, 12, "partial", "incorrect"),
        ({"gte": 10}, 9, "incorrect", "correct"),
        (12, {"gte": 10}, "partial", "partial"),
        ({"lt": 20}, {"gte": 10}, "partial", "partial"),
        ({"lt": 10}, {"gte": 10}, "incorrect", "correct"),
    ],
)
def test_values_and_stances(world, said, found, supported, rejected):
    assert_(world, said)
    assert_(world, said, by=BO, stance="reject")
    put(world, found)
    assert grades(world) == [supported, rejected]


def test_containers(world):
    put(world, "obj:box", attribute="in")
    put(world, "place:hall", entity="obj:box", attribute="in")
    put(world, "obj:box", entity="obj:pouch", attribute="in")
    for place in ("obj:box", "place:hall", "obj:pouch", "place:attic"):
        say(world, place, attribute="held_by")
    say(world, "place:attic", entity="obj:box", attribute="in", by=BO)  # hearsay moves no box
    assert grades(world, ADA) == ["correct", "partial", "partial", "incorrect"]


def test_sets_passages_and_totals(world):
    world.declare("gold", fold_policy="accrue")
    put(world, "Star", attribute="name")
    put(world, "place:a", entity="place:b", attribute="connects_to")
    put(world, 10, attribute="gold")
    put(world, 5, 2, attribute="gold", value_type="delta")
    say(world, "Star", attribute="name")
    say(world, "Moon", attribute="name")
    say(world, "place:b", entity="place:a", attribute="connects_to")
    say(world, 15, 3, attribute="gold")
    say(world, 100, 2, attribute="gold", value_type="delta")
    say(world, 115, 4, attribute="gold")
    assert grades(world) == ["correct", "pending", "correct", "correct", "incorrect"]


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [{"source": BO}],
        [{"source": ADA, "status": "observed", "valid_from": 0}],
        [{"status": "inferred"}],
        [{"status": "assumed"}],
        [{"frame": HOLMES}],
        [{"valid_from": 6}],
        [{"valid_to": 5}],
        [{}, {"value": "green"}],
        [{}, {"value": {"policy": "deny"}, "value_type": "unresolved", "valid_from": 2}],
    ],
)
def test_what_is_no_outcome(world, rows):
    say(world, "red", 5)
    for row in rows:
        fact = {"entity": GEM, "attribute": "color", "value": "blue", "valid_from": 1}
        world.ingest_structured([fact | row])
    assert grades(world)[0] == "pending"


def test_a_claim_is_graded_at_its_own_time(world):
    put(world, "blue", 0)
    put(world, "red", 10)
    say(world, "blue", 5)
    say(world, "blue", 10)
    assert_(world, "red", {"from": {"earliest": 3, "latest": 12}})
    assert grades(world) == ["correct", "incorrect", "correct"]
    assert grades(world, as_of=7) == ["correct", "pending", "pending"]


def test_a_timeless_claim_has_no_age_and_no_review(world):
    say(world, "stone", None, attribute="kind")
    assert world.due(as_of=1000) == []
    put(world, "stone", None, attribute="kind")
    assert world.reputation(ADA, as_of=1000, half_life=1).skill == pytest.approx(2 / 3)


def test_suppositions_are_not_graded(world):
    put(world, "blue")
    assert_(world, "red", mode="hypothetical")
    assert_(world, "red", stance="uncertain")
    assert grades(world) == []


def test_nobody_judges_their_own_case(world):
    say(world, "red", by="person:alias")
    put(world, ADA, None, entity="person:alias", attribute="same_as")
    judges = [MIND, "knows:person:alias", f"{MIND}/knows:{BO}", "knows:person:adam"]
    for frame in judges:
        put(world, "red", frame=frame)
    assert [grades(world, judge=frame)[0] for frame in judges] == ["pending"] * 3 + ["correct"]


def test_a_claim_counts_once_across_merged_ids(world):
    put(world, "blue")
    first = say(world, "blue", confidence=0.5)
    say(world, "blue", confidence=1)
    say(world, "blue", by="person:alias")
    put(world, ADA, None, entity="person:alias", attribute="same_as")
    assert [(o.claim, o.actor) for o in world.outcomes("person:alias")] == [(first, ADA)]


def test_a_judge_has_their_own_idea_of_who_is_who(world):
    say(world, "red")
    put(world, "red", entity="obj:stone", frame=HOLMES)
    assert grades(world, judge=HOLMES) == ["pending"]
    put(world, "obj:stone", None, attribute="same_as", frame=HOLMES)
    assert grades(world, judge=HOLMES) == ["correct"]


def test_withdrawal_before_and_after_the_outcome(world):
    early = predict(world, "red", 5)
    late = predict(world, "green", 5, superseding=early)
    outcome = put(world, "blue", 5)
    world.retract(late, "sorry")
    assert [(o.claim, o.grade) for o in world.outcomes()] == [(late, "incorrect")]
    world.retract(outcome, "restated below")
    put(world, "blue", 5)
    assert grades(world) == ["incorrect"]


def test_a_claim_taken_back_may_be_made_again(world):
    world.retract(say(world, "red"), "unsure")
    again = say(world, "red")
    put(world, "blue")
    assert [o.claim for o in world.outcomes()] == [again]


def test_an_old_open_row_grades_a_prediction_only_once_its_time_has_come(world):
    put(world, "blue", 0)
    predict(world, "red", 10)
    assert grades(world) == grades(world, as_of=9) == ["pending"]
    assert grades(world, as_of=20) == ["incorrect"]
    assert [review.days for review in world.due(as_of=20)] == [7]  # nobody has looked again
    put(world, "green", 20)  # so blue lasted until then
    assert grades(world) == ["incorrect"]
    assert world.due(as_of=20) == []


def test_news_grades_a_prediction_once_its_time_has_come(world):
    claim = predict(world, "red", 10, at=6)
    put(world, "red", 4)
    assert grades(world) == grades(world, as_of=9) == ["pending"]
    assert grades(world, as_of=10) == ["correct"]
    world.retract(claim, "in good time")
    put(world, "blue", 10)
    assert grades(world, as_of=20) == []


@pytest.mark.parametrize(
    ("believed", "kind"), [("blue", "lie"), ("green", "lie"), ("red", "mistake"), (None, None)]
)
def test_lies_and_mistakes(world, believed, kind):
    put(world, "blue")
    say(world, "red", 3)
    if believed:
        put(world, believed, 2, frame=MIND)
    put(world, "blue", 4, frame=MIND)
    assert world.outcomes()[0].falsehood == kind


def test_a_forecaster_who_learns_better_has_not_lied(world):
    put(world, "blue", 0, frame=MIND)
    put(world, "blue", 5, frame=f"knows:{BO}")
    predict(world, "red", 5)
    predict(world, "red", 5, by=BO)
    put(world, "blue", 5)
    world.perceive(ADA, GEM, "color", at=5)
    assert [o.falsehood for o in world.outcomes()] == [None, "lie"]


def test_the_telling_and_the_log_can_be_wound_back(world):
    say(world, "red")
    head = world.head
    put(world, "blue", told_at=3)
    assert grades(world, told_as_of=2) == grades(world, asserted_as_of=head) == ["pending"]
    assert grades(world, told_as_of=3) == ["incorrect"]


def test_reviews_are_never_lost(world):
    predict(world, "red", 10)
    head = world.head
    assert [[r.days for r in world.due(as_of=t)] for t in (16, 17, 999)] == [
        [],
        [7],
        [7, 30, 90, 180],
    ]
    assert [r.due_at for r in world.due(100, days=[2, 1], day=24)] == [34, 58]
    assert world.due() == []
    assert world.head == head
    put(world, "calm", 45, attribute="mood")
    assert [r.due_at for r in world.due()] == [17, 40]
    assert "review_due" in world.due()[0].why().goal
    put(world, "red", 10)
    assert world.due(as_of=999) == []


def test_days_are_days_where_times_are_dates():
    now = [1_900_000_000]
    tracked = World(mode="tracking", clock=lambda: now[0])
    say(tracked, "red", None)
    now[0] += 8 * 86_400
    assert [r.days for r in tracked.due()] == [7]
    story = World()
    say(story, "red", "1887-12-01")
    assert [r.days for r in story.due("1887-12-31")] == [7, 30]
    assert [r.days for r in story.due("1887-12-31", day=timedelta(weeks=1), days=4)] == [4]


@pytest.mark.parametrize("given", [{"days": [-1]}, {"days": "7"}, {"day": 0}, {"judge": 3}])
def test_bad_arguments(world, given):
    with pytest.raises(BadArgument, match=next(iter(given))):
        world.due(**given)


@pytest.mark.parametrize("seed", range(12))
def test_witnessed_is_the_fold_of_the_direct_rows(seed):
    pick, mixed, direct = random.Random(seed), World(), World()
    for world in (mixed, direct):
        world.declare("gold", fold_policy="accrue")
    keys = ["size", "kind", "name", "gold"]
    for _ in range(24):
        key, start = pick.choice(keys), pick.randrange(6)
        item = {"entity": GEM, "attribute": key, "valid_from": start, "value": pick.randrange(3)}
        item |= pick.choice([{}, {"valid_to": start + 2}, {"status": "observed"}])
        special = {"gold": {"value_type": "delta"}, "size": {"value": {"gte": 1}}}.get(key, {})
        thunk = {"value": {"policy": "deny"}, "value_type": "unresolved"}
        item |= pick.choice([{}, {}, special, special, thunk])
        noise = pick.choice([{}, {}, {}, {"source": ADA}, {"status": "inferred"}])
        mixed.ingest_structured([item | noise])
        if not noise:
            direct.ingest_structured([item])
    for time in range(8):
        for key in keys:
            held = direct.query(f"state({GEM}, {key}, V), not conflicted({GEM}, {key})", as_of=time)
            assert mixed.query(f"witnessed({GEM}, {key}, V, _)", as_of=time).rows == held.rows


def test_witnessed_on_a_long_key(world):
    ends = [{"valid_to": day + 0.25} if day % 7 == 3 else {} for day in range(50)]
    fact = {"entity": GEM, "attribute": "size"}
    world.ingest_structured([fact | {"value": n, "valid_from": n} | ends[n] for n in range(50)])
    for time in [day + 0.5 for day in range(-1, 51)]:
        held = world.query(f"state({GEM}, size, V)", as_of=time).rows
        assert world.query(f"witnessed({GEM}, size, V, _)", as_of=time).rows == held
