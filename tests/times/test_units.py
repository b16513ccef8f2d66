"""A timestamp in a unit finer than seconds is never taken in silence."""

import pytest

from fabulog import Rejected, World
from fabulog.formats import import_files

JUNE = 1_717_200_000


def moved(**times):
    return {"entity": "person:ines", "attribute": "city", "value": "Ghent", **times}


@pytest.fixture
def world():
    world = World()
    world.ingest_structured(moved(valid_from="2024-05-01", value="Porto"))
    return world


@pytest.mark.parametrize(("unit", "scale"), [("milliseconds", 10**3), ("microseconds", 10**6)])
@pytest.mark.parametrize(
    "write",
    [
        lambda world, time: world.ingest_structured(moved(valid_from=time)),
        lambda world, time: world.ingest_structured(moved(valid_from=JUNE, valid_to=time)),
        lambda world, time: world.ingest_structured(moved(), at=time),
        lambda world, time: world.ingest_structured([], at=time),
        lambda world, time: world.end("person:ines", "city", at=time),
        lambda _, time: World().ingest_structured(moved(valid_from=time)),
        lambda _, time: World(mode="tracking", clock=lambda: time).ingest_structured(moved()),
    ],
)
def test_the_warning_names_the_date_that_was_meant(world, write, unit, scale):
    [warning] = write(world, JUNE * scale).warnings
    assert f"2024-06-01 in {unit}" in warning


def test_a_table_names_the_line(world, tmp_path):
    file = tmp_path / "moves.csv"
    file.write_text(f"entity,attribute,value,valid_from\nperson:ines,city,Ghent,{JUNE}000\n")
    [warning] = import_files(world, file).warnings
    assert "moves.csv:2" in warning and "milliseconds" in warning


def test_nanoseconds_are_refused(world):
    with pytest.raises(Rejected, match="not nanoseconds"):
        world.ingest_structured(moved(valid_from=JUNE * 10**9))


def test_seconds_and_the_far_future_are_not_doubted(world):
    assert not world.ingest_structured(moved(valid_from=JUNE)).warnings
    assert not world.ingest_structured(moved(valid_from="11500-01-01", value="Mars")).warnings
    assert not world.end("person:ines", "city", at="11600-01-01").warnings
