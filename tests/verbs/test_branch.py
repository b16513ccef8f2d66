"""`branch` gives the world as it stood, and nothing from later."""

import pytest

from fabulog import World
from fabulog.errors import BadArgument
from fabulog.formats import import_files


def mood(value, **fields):
    return {"entity": "person:ada", "attribute": "mood", "value": value, **fields}


def said(world):
    return "".join(world.dump()).replace(world.world_id, "")


@pytest.mark.parametrize("name", [None, "b.world"])
def test_a_branch_is_the_world_as_it_stood(name, tmp_path):
    world = World(tmp_path / "a.world", functions={"loud": lambda text: text.upper()})
    world.add_rules("shout(loud(M)) :- state(person:ada, mood, M).")
    first = world.ingest_structured([mood("calm")], at="March 1887", key="one", told_at="Prologue")
    point, then = world.head, said(world)
    world.ingest_structured([mood("vexed")], at="May 1888", key="two", told_at="Epilogue")
    world.add_evidence("a vexing letter")
    world.add_rules("vexing(1).", save=True)
    world.undo(first)
    now = said(world)
    other = world.branch(name and tmp_path / name, point)
    assert (said(other), said(world)) == (then, now)
    assert other.world_id != world.world_id
    world.close()
    assert other.query("shout(M)").rows == [("CALM",)]
    assert not other.ingest_structured([mood("glad")], at="May 1889", key="two").replayed
    assert not other.verify().problems
    other.close()
    if name:
        assert b"vex" not in (tmp_path / name).read_bytes()
        with World(tmp_path / name) as reopened:
            assert reopened.state("person:ada", "mood").value == "glad"


def test_any_row_is_a_point():
    world = World()
    world.ingest_structured([mood("calm")], at=1)
    batch = [mood("sad", told_at="Prologue"), mood("glad", told_at="Epilogue")]
    world.ingest_structured(batch, at=2, key="k")
    for point, cursor in enumerate([0, 1, 1, 2, 2]):
        other = world.branch(asserted_as_of=point)
        assert other.facts() == world.facts(asserted_as_of=point)
        assert (other.cursor, bool(other.lookup("k"))) == (cursor, point > 2)
        assert ["Prologue" in said(other), "Epilogue" in said(other)] == [point > 1, point > 2]


def test_no_file_is_replaced_or_left_behind(tmp_path):
    world, taken = World(), tmp_path / "notes.txt"
    taken.write_text("mine")
    for arguments in ([taken], [tmp_path], [3], [""], [tmp_path / "new.world", "soon"]):
        with pytest.raises(BadArgument):
            world.branch(*arguments)
    assert (list(tmp_path.iterdir()), taken.read_text()) == ([taken], "mine")


def test_an_erasure_holds_in_a_branch_from_before_it(tmp_path):
    file, world = tmp_path / "plot.csv", World()
    file.write_text("entity,attribute,value,valid_from\nperson:ada,mood,vexed,1\n")
    point = import_files(world, file).head
    world.erase("a:1")
    other = world.branch(asserted_as_of=point)
    import_files(other, file)
    assert "vexed" not in said(other)
    assert not other.verify().problems


def test_a_supposition_can_be_kept(tmp_path):
    with World(tmp_path / "a.world") as world:
        world.ingest_structured([mood("calm")], at=1)
        with world.suppose([mood("sad")], at=2) as supposed:
            other = supposed.branch()
    other.undo(supposed.receipt)
    assert (other.state("person:ada", "mood").value, other.cursor) == ("calm", 1)


def test_a_log_with_no_record_of_its_writes_gives_no_later_time():
    world, old = World(), World()
    world.ingest_structured([mood("calm")], at=1)
    last = world.ingest_structured([mood("sad")], at=9, told_at="Epilogue")
    *lines, end = world.dump()
    old.restore([*lines, end.partition(', "writes"')[0] + "}}"])
    other = old.branch(asserted_as_of=1)
    assert (other.cursor, "Epilogue" in said(other)) == (1, False)
    with pytest.raises(BadArgument, match="older release"):
        old.undo(last.to_dict())
