"""A short name is taken for a full one, unless its bearer dies before the full name appears."""

from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import import_files

FACTS = "entity,attribute,value,from"
SCENES = "Scene,Date,Place,Characters,Deaths"
LATER = "Fight,agent,Tom Reed,6"


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with World() as world:
        yield world


def load(world, *lines, name="plot.csv", **options):
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return import_files(world, name, **options)


def toms(world):
    return [id for id in world.entities() if id.startswith("person:tom")]


@pytest.mark.parametrize(
    "lines",
    [
        [FACTS, "Tom,alive,false,2", LATER],
        [FACTS, LATER, "Tom,alive,false,2"],
        [FACTS, "Brawl,agent,Tom,1", "Tom,status,Deceased,2", LATER],
        [FACTS, "Brawl,agent,Tom,1890-01-01", "Tom,died,1891,", "Fight,agent,Tom Reed,1900-01-01"],
        ["entity,attribute,value,chapter", "Tom,alive,false,2", LATER],
        [SCENES, "1,2031-03-01,Mill,Tom,Tom", "2,2031-09-05,Inn,Tom Reed,"],
        [SCENES, "1,2031-03-01,Mill,Tom,Tom", "2,2031-03-01,Inn,Tom Reed,"],
    ],
)
def test_a_full_name_that_follows_the_death_is_someone_else(world, lines):
    imported = load(world, *lines)
    assert toms(world) == ["person:tom", "person:tom_reed"]
    assert any("'Tom' dies before Tom Reed" in warning for warning in imported.warnings)
    findings = world.check()
    assert findings == []
    assert [hint.message[:22] for hint in findings.hints] == ["Tom dies, and Tom Reed"]


def test_a_full_name_that_comes_first_is_the_same_man(world):
    imported = load(world, FACTS, "Brawl,agent,Tom Reed,1", "Tom,alive,false,2", LATER)
    assert toms(world) == ["person:tom_reed"]
    assert imported.matched == {"Tom": "person:tom_reed"}
    assert [finding.check for finding in world.check()] == ["acts_after_death"]


def test_a_full_name_with_no_date_is_the_same_man(world):
    load(world, FACTS, "Tom Reed,kind,person,", "Tom,alive,false,2")
    assert toms(world) == ["person:tom_reed"]


@pytest.mark.parametrize(("death", "people"), [(2, 2), (9, 1)])
def test_an_earlier_import_counts(world, death, people):
    load(world, FACTS, LATER)
    load(world, FACTS, f"Tom,alive,false,{death}", name="more.csv")
    assert len(toms(world)) == people


def test_a_sync_follows_the_file(world):
    load(world, FACTS, "Tom,alive,false,9", LATER)
    load(world, FACTS, "Tom,alive,false,2", LATER, sync=True)
    assert len(toms(world)) == 2
    load(world, FACTS, "Tom,alive,false,9", LATER, sync=True)
    assert toms(world) == ["person:tom_reed"]


def test_the_hint_waits_for_the_full_name_and_can_be_answered(world):
    load(world, "entity,attribute,value,chapter", "Tom,alive,false,2", LATER)
    assert world.check(told_as_of=3).hints == []
    apart = {"entity": "person:tom", "attribute": "distinct_from", "value": "person:tom_reed"}
    world.ingest_structured([apart])
    assert world.check().hints == []


@pytest.mark.parametrize(("full", "short"), [("Don Reed", "Don"), ("Judge Ann Reed", "Ann")])
def test_a_title_is_no_part_of_a_name_unless_it_can_be_one(world, full, short):
    load(world, FACTS, f"Fight,agent,{full},1", f"Chase,agent,{short},2")
    assert len(world.entities(prefix="person:")) == 1
