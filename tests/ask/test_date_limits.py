import pytest

from fabulog import World

TIMES = {
    "fair": "2026-03-31 23:00", "audit": "2026-04-01 00:00", "party": "2026-04-30 16:00",
    "trip": "2026-05-01 00:00",
}  # fmt: skip


@pytest.fixture(scope="module")
def world():
    with World() as world:
        world.ingest_structured(
            [
                {"entity": f"event:{kind}", "attribute": "kind", "value": kind, "valid_from": time}
                for kind, time in TIMES.items()
            ]
        )
        yield world


@pytest.mark.parametrize(
    ("limit", "events"),
    [
        ("until 2026-04-30", "fair audit party"),
        ("until April 2026", "fair audit party"),
        ("by 30 April 2026", "fair audit party"),
        ("after April 2026", "trip"),
        ("after 2026-04-30", "trip"),
        ("after 31 March", "audit party trip"),
        ("before April 2026", "fair"),
        ("since April 2026", "audit party trip"),
        ("in April 2026", "audit party"),
        ("on 2026-04-30", "party"),
        ("between 2026-04-01 and 2026-04-30", "audit party"),
        ("since 2026-04-01 until 2026-04-30", "audit party"),
        ("after 2026-04-30 16:00", "trip"),
        ("until 2026-04-30 15:59", "fair audit"),
    ],
)
def test_a_date_as_a_limit_covers_its_whole_length(world, limit, events):
    found = world.ask(f"what happened {limit}").values
    assert [event.id for event in found] == [f"event:{kind}" for kind in events.split()]
