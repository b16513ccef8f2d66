import pytest

from fabulog import World
from fabulog.examples import irony_study
from support.shorthand import at

ADA, BO = "knows:person:ada", "knows:person:bo"


@pytest.fixture
def world():
    world = World()
    world.ingest_structured(
        [
            at(1, "obj:key in place:hall", told_at=1),
            at(1, "obj:key in place:hall", told_at=1, frame=ADA),
            at(5, "obj:key in place:well", told_at=2),
            at(5, "obj:key in place:well", told_at=2, frame=BO),
            at(9, "obj:key in place:well", told_at=4, frame=ADA),
            at(2, "event:theft agent person:bo", told_at=3),
            at(2, "event:theft patient person:ada", told_at=3),
        ]
    )
    return world


def test_irony_follows_the_telling(world):
    curve = [(point.told_at, point.absent, point.divergent) for point in world.irony("person:ada")]
    assert curve == [(1, 0, 0), (2, 0, 1), (3, 2, 1), (4, 2, 0)]
    (point,) = world.irony("person:ada", points=[2.5])
    assert [(gap.value, gap.b_value) for gap in point.gaps] == [("place:well", "place:hall")]
    assert len(world.irony("person:ada", told_as_of=2)) == 2


def test_irony_takes_an_observers_frame_for_the_observer(world):
    assert [(point.absent, point.divergent) for point in world.irony(ADA)][:2] == [(0, 0), (0, 1)]


def test_irony_without_a_telling_has_one_point():
    world = World()
    world.ingest_structured([at(1, "obj:key in place:hall")])
    assert [(point.told_at, point.absent) for point in world.irony("person:ada")] == [(None, 1)]


def test_a_secret_lasts_until_it_is_learned_or_lapses(world):
    world.ingest_structured([at(t, "obj:key in place:well") for t in (5, 7)])  # said again
    assert [
        (s.value, s.kept_from, s.since, s.until, s.duration, s.learned, s.told_duration)
        for s in world.secrets()
    ] == [
        ("place:hall", "person:bo", 1, 5, 4, False, None),
        ("place:well", "person:ada", 5, 9, 4, True, 2),
    ]
    assert world.secrets(as_of=7)[1].until is None


def test_a_flashback_reaches_behind_what_was_told(world):
    beats = [(b.told_at, b.t, b.flashback, b.reach, b.events) for b in world.telling_order()]
    assert beats == [(1, 1, False, 0, []), (2, 5, False, 0, []), (3, 2, True, 3, ["event:theft"])]


def test_company_counts_meetings_and_shared_events(world):
    world.ingest_structured(
        [at(1, "person:ada in place:hall"), at(1, "person:cy in place:yard")]
        + [at(t, f"person:bo in place:{p}") for t, p in enumerate(["hall", "hall", "yard", "hall"])]
    )
    assert [(c.a, c.b, c.meetings, c.events, c.weight) for c in world.company()] == [
        ("person:ada", "person:bo", 2, 1, 3),
        ("person:bo", "person:cy", 1, 0, 1),
    ]


def test_the_example_study_runs(capsys):
    irony_study.main([])
    printed = capsys.readouterr().out
    assert "obj:gem stolen_by person:ryder, from person:watson" in printed
    assert "event:theft" in printed.partition("Flashbacks")[2]
