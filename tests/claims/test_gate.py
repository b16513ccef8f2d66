"""A claim passes the same gate as a fact, whatever its mode, stance and contexts."""

import pytest

from fabulog import Rejected, World
from support.shorthand import fact


@pytest.fixture
def world():
    world = World()
    world.ingest_structured(
        [fact("person:bo kind person"), fact("person:bo distinct_from person:cy")]
    )
    return world


def claim(world, triple, fields='mode: "stated", contexts: "dream"'):
    return world.execute(f"ASSERT ({triple}) {{by: person:bo, {fields}}}")


def refusal(world, *said):
    head = world.head
    with pytest.raises(Rejected) as error:
        claim(world, *said)
    assert world.head == head
    (problem,) = error.value.problems
    return f"{problem.place} {problem.field}: {problem.reason}"


@pytest.mark.parametrize(
    "manner", ['mode: "predicted"', 'mode: "hypothetical"', 'mode: "stated", stance: "reject"']
)
def test_a_claim_outside_the_fold_names_a_value_that_could_be_held(world, manner):
    for triple, more in [
        ('obj:key, "in", "the hall"', ""),
        ('obj:key, "n", 1', ', value_type: "delta"'),
    ]:
        as_stated = refusal(world, triple, 'mode: "stated"' + more)
        assert refusal(world, triple, manner + more) == as_stated
    assert claim(world, 'obj:key, "in", place:hall', manner).ids == ["a:3"]


def test_a_ballot_for_an_impossible_value_abstains(world):
    verdict = world.convene(("obj:key", "in"), {"person:bo": lambda briefing: "the hall"}, rounds=1)
    assert "must be an id" in verdict.abstained["person:bo"]


def test_a_cycle_is_refused_within_its_contexts(world):
    claim(world, 'obj:box, "in", obj:bag')
    assert refusal(world, 'obj:bag, "in", obj:box') == (
        "<claims>:1:1 value: obj:box is itself inside obj:bag at 0; move it out first"
    )
    claim(world, 'obj:bag, "in", obj:box', 'mode: "stated", contexts: "waking"')
    assert world.locate("obj:bag", contexts=["waking"]) == ["obj:box"]


def test_a_context_excuses_no_merge_of_distinct_things(world):
    assert "are distinct_from each other" in refusal(world, 'person:bo, "same_as", person:cy')


@pytest.mark.parametrize("declared", ['"arity", "set_valued"', '"decay_halflife_seconds", 5'])
def test_a_declaration_cannot_be_kept_to_a_context(world, declared):
    assert refusal(world, f"attr:mood, {declared}") == (
        "<claims>:1:1 contexts: a declaration holds in every read; leave the contexts out"
    )
