import copy
import json
import pickle
from datetime import timedelta

import pytest

from fabulog import BadArgument, QueryError, World
from support.testimony import ADA, BO, predict, put, say


@pytest.fixture
def world():
    world = World()
    for time, right, confidence in [(0, True, 0.9), (90, False, 0.8), (180, True, 0.6)]:
        say(world, "blue", time, confidence=confidence)
        put(world, "blue" if right else "red", time)
    return world


@pytest.mark.parametrize(("as_of", "score"), [(180, 0.5684), (360, 0.5249), (None, 0.5684)])
def test_the_formula(world, as_of, score):
    assert round(world.reputation(ADA, as_of=as_of, half_life=90).score, 4) == score


def test_a_distant_forecast_ages_nobody(world):
    predict(world, "red", 10_000)
    assert round(world.reputation(ADA, half_life=timedelta(seconds=90)).score, 4) == 0.5684


def test_only_stated_confidence_is_penalised(world):
    put(world, 12, attribute="size")
    say(world, {"gte": 10}, attribute="size")
    found = world.reputation(ADA)
    assert found.skill == pytest.approx(3.5 / 6)
    assert found.penalty == pytest.approx((0.01 + 0.64 + 0.16) / 4)
    assert (found.correct, found.partial, found.incorrect, found.pending) == (2, 1, 1, 0)


def test_a_stranger_and_an_ancient_record_score_a_half(world):
    assert world.reputation(BO).score == 0.5
    assert world.reputation(ADA, as_of=1e18, half_life=1e-9).score == 0.5


def test_a_proof_is_of_the_log_as_it_stood(world):
    found = world.reputation(ADA, half_life=90)
    say(world, "green", 180)
    assert {fact.id for fact in found.why().facts} == {f"a:{n}" for n in range(1, 7)}
    assert str(found.score) in found.why().goal


def test_results_are_plain_values(world):
    found = world.reputation(ADA)
    assert found == world.reputation(ADA) == copy.deepcopy(found)
    assert json.loads(found.to_json())["skill"] == 0.6
    parted = pickle.loads(pickle.dumps(found))
    assert parted == found
    with pytest.raises(QueryError, match="parted from its world"):
        parted.why()


def test_users_rules_neither_change_nor_clash_with_the_verbs(world):
    world.add_rules("worth(incorrect, 1). skill(1). witnessed(a). claim_field(x).")
    assert world.reputation(ADA).skill == 0.6


def test_the_packs_are_ordinary_rules(world):
    assert world.add_rules(".use briefing.") == []
    goal = "claimant(Who), reputation(Who, canon, 90, Score)"
    assert world.query(goal).rows == [(ADA, world.reputation(ADA, half_life=90).score)]
    assert "packs/outcomes.dl" in str(world.why(goal))


def test_an_actors_name_is_data(world):
    name = 'the "times"), x('
    say(world, "blue", 0, by=name)
    assert [found.correct for found in world.reputations()] == [1, 2]
    assert world.reputation(name).why().facts


@pytest.mark.parametrize("half_life", [0, -1, "90", True, float("nan"), timedelta(0)])
def test_a_half_life_is_above_zero(world, half_life):
    with pytest.raises(BadArgument, match="half_life must be"):
        world.reputation(ADA, half_life=half_life)


def test_a_judge_is_a_frame(world):
    put(world, "red", frame=f"knows:{BO}")
    with pytest.raises(BadArgument, match='Write "knows:person:bo"'):
        world.reputation(ADA, judge=BO)


def test_a_claimants_bare_name_is_not_taken_for_a_stranger(world):
    for verb in (world.reputation, world.outcomes):
        with pytest.raises(BadArgument, match=r"'Ada' has made no claim\. Give the id: person:ada"):
            verb("Ada")
    assert world.reputation("Cy").score == 0.5
    say(world, "blue", 0, by="Ada")
    assert world.reputation("Ada").correct == 1
