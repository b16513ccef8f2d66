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
