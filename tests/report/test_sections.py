"""Sections that take short cuts must show what the verbs give."""

import random
from collections import Counter

import pytest

from fabulog import World
from fabulog.show.report.sections import irony, knowledge
from fabulog.show.report.study import Study
from support.random_worlds import Story
from support.shorthand import at


def mostly_in_order(rng):
    """Eight chapters, with a few flashbacks and retractions."""
    world, written = World(), []
    for chapter in range(1, 9):
        for frame in ("canon", "canon", "knows:person:ada", "knows:person:bo"):
            time = 10 * chapter + rng.randrange(3) - 25 * (rng.random() < 0.06)
            statement = f"obj:{rng.choice('abc')} color {rng.choice(['red', 'blue'])}"
            item = at(time, statement, frame=frame, told_at=chapter)
            written += world.ingest_structured([item]).ids
        if rng.random() < 0.2:
            world.retract(written.pop(rng.randrange(len(written))), "a lie", told_at=chapter)
    return world


@pytest.mark.parametrize("seed", range(10))
def test_irony_is_drawn_as_told_by_each_chapter(seed):
    with mostly_in_order(random.Random(seed)) as world:
        for chart in irony.build(Study(world, {}))["charts"]:
            expected = world.irony(chart["who"], follow_story=True)
            drawn = [(point.absent, point.divergent) for point in chart["points"]]
            assert drawn == [(point.absent, point.divergent) for point in expected]


def test_a_telling_is_swept_again_only_before_a_flashback():
    with World() as world:
        moments = [(1, 10), (2, 20), (3, 30), (4, 15), (5, 40)]
        world.ingest_structured([at(t, f"obj:clock hour h{t}", told_at=n) for n, t in moments])
        stretches = irony._stretches(Study(world, {}).view(), moments)
        assert [times for _, times in stretches] == [[10, 20, 30], [15, 40]]


@pytest.mark.parametrize("seed", range(10))
def test_topics_are_the_most_mistaken_and_then_the_most_widely_held(seed):
    story = Story(random.Random(seed))
    with World() as world:
        for _ in range(60):
            story.write(world)
        study, held, mistaken = Study(world, {}), Counter(), Counter()
        labels = set(study.rule("label"))
        for _, mind in study.observers:
            keys = {row[:2] for row in world.query("state(E, A, V)", frame=mind).rows}
            held.update((study.representative(e), a) for e, a in keys if a not in labels)
            gaps = world.frame_diff(mind, "canon")
            mistaken.update((gap.entity, gap.attribute) for gap in gaps if gap.gap == "divergent")
        expected = sorted(held, key=lambda key: (-mistaken[key], -held[key], key))
        assert knowledge._topics(study, study.observers) == expected


NAME_READERS = {
    "nobody": ("", 1),
    "a step": ('state(X, tag, N) @(frame="knows:person:ada") :- state(X, name, N).', 3),
    "the first moment": (
        'state(obj:clock, hour, N) @(frame="knows:person:ada") :-'
        " changes(X, name), state(X, name, N).",
        3,
    ),
}


@pytest.mark.parametrize(("rule", "stretches"), NAME_READERS.values(), ids=NAME_READERS)
def test_a_name_that_is_told_later_parts_the_telling_only_if_it_is_read(rule, stretches):
    moments = [(1, 10), (2, 20), (3, 30)]
    with World(rules=f".use witnessing. {rule}") as world:
        for n, time in moments:
            name = {"entity": f"obj:o{n}", "attribute": "name", "value": f"O{n}", "timeless": True}
            facts = ["person:ada in place:inn", f"obj:o{n} in place:inn", f"obj:clock hour h{n}"]
            world.ingest_structured([name, *(at(time, fact) for fact in facts)], told_at=n)
        assert len(irony._stretches(Study(world, {}).view(), moments)) == stretches
        (chart,) = irony.build(Study(world, {}))["charts"]
        expected = world.irony("person:ada", follow_story=True)
        drawn = [(point.absent, point.divergent) for point in chart["points"]]
        assert drawn == [(point.absent, point.divergent) for point in expected]
