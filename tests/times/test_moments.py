"""A vague time lasts its whole length, and the order within a moment is no time."""

import re

import pytest

from fabulog import Rejected, World
from fabulog.formats import import_files
from fabulog.show.fact_table import facts_csv

FRACTION = re.compile(r"\d\d:\d\d:\d\d|\d\.\d{3}")


@pytest.mark.parametrize(
    ("dies", "acts", "is_fault"),
    [
        ("2031-03-10 night", "2031-03-10 23:00", False),
        ("March 2031", "2031-03-10", False),
        ("March 2031", "2031-04-01", True),
        ("2031-03-10", "2031-03-10 18:00", False),
        ("2031-03-10 morning", "2031-03-10 evening", True),
        ("2031-03-10 22:00", "2031-03-10 23:00", True),
        ("2031-03-10 23:00", "2031-03-10 night", False),
        ("Day 3 night", "Day 3 23:00", False),
        ("Day 3 night", "Day 4", True),
    ],
)
def test_an_act_within_a_vague_death(world, load, dies, acts, is_fault):
    load(f"Bo,alive,no,{dies}\nTea,agent,Bo,{acts}")
    assert [fault.check for fault in world.check()] == ["acts_after_death"] * is_fault


def test_a_month_stays_vague_beside_its_first_day(world, load):
    load("Ada,mood,calm,2031-03-01\nBo,alive,no,March 2031\nTea,agent,Bo,2031-03-10")
    assert list(world.check()) == []


def steps(world, moment):
    world.ingest_structured(
        [
            {"entity": "person:bo", "attribute": "in", "value": f"place:{place}"}
            | {"valid_from": moment, "step": step}
            for step, place in enumerate(("mill", "inn", "ford"), 1)
        ]
    )


@pytest.mark.parametrize("moment", ["2031-03-10", "2031-03-10 night", "March 2031", "Day 3", 3])
def test_steps_order_a_moment_and_are_not_shown(world, moment):
    steps(world, moment)
    assert (
        world.state("person:bo", "in", as_of=str(moment) if moment != 3 else 4).value
        == "place:ford"
    )
    shown = [
        world.ask("history of bo's location"),
        world.ask(f"where was bo at {moment}"),
        world.query("during(person:bo, in, P, From, To)"),
        *world.facts(),
    ]
    assert "Ford" in str(shown[1])
    assert not FRACTION.search("\n".join(map(str, shown)))


def test_a_step_needs_a_time():
    with pytest.raises(Rejected, match="give valid_from too"):
        World().ingest_structured({"entity": "obj:a", "attribute": "b", "value": 1, "step": 2})


def test_scenes_of_one_day_are_in_turn(world, load):
    header = "Scene,Date,Place,Characters"
    load('1,2031-03-01,Mill,"Ada, Bo"\n2,2031-03-01,Inn,"Ada, Cy"', "scenes.csv", header)
    assert list(world.check()) == []
    history = str(world.ask("history of ada's location"))
    assert history.index("Mill") < history.index("Inn") and not FRACTION.search(history)


@pytest.mark.parametrize("moment", ["2031-03-10", "2031-03-10 night", "March 2031", "Day 3", 3])
def test_a_table_of_facts_keeps_moments_and_steps(world, tmp_path, moment):
    steps(world, moment)
    (tmp_path / "out.csv").write_text(table := facts_csv(world))
    assert not FRACTION.search(table)
    import_files(again := World(), tmp_path / "out.csv")
    before, after = ([(f.valid_from, f.moment) for f in each.facts()] for each in (world, again))
    assert before == after
