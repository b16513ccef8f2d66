"""A dump imports into an identical world, and one that is not whole is refused."""

import json
from decimal import Decimal

import pytest

from fabulog import BadArgument, BadFile, FabulogError, KeyConflict, World
from fabulog.formats import export_file, import_files
from fabulog.log.record import Row, with_details

ODD_VALUES = [
    Decimal("19.90"),
    1.0,
    1,
    "1",
    True,
    10**30,
    [1, {"a": Decimal("0.1")}],
    "a\u2028\x1b",
    "",
]
MOVE = {"entity": "obj:key", "attribute": "location", "value": "place:hall", "source": "doc:a"}


@pytest.fixture
def world():
    world = World(mode="tracking", timezone="Asia/Tokyo", clock=lambda: 1000.5)
    odd = [{"entity": "obj:o", "attribute": f"v{n}", "value": v} for n, v in enumerate(ODD_VALUES)]
    world.ingest_structured(MOVE | {"confidence": 0.5, "told_at": 2}, at=3, key="move")
    world.retract(world.ingest_structured(odd).ids[-2], "typo")
    world.end("obj:key", "in", at=9)
    world.add_rules("found(X) :- inside(X, place:hall).", save=True)
    with world._gate.writing() as write:
        row = Row(write.start + 1, "hunch", "?", "", 5, "", "other", status="new")
        write.append([with_details(row, odds=[Decimal("0.1234567890123456789012"), True])])
    return world


def stored(world):
    tables = ("rows", "settings", "batches")
    return repr([world._reasoner.log.run(f"SELECT * FROM {table}") for table in tables])


def test_the_copy_is_identical(world, tmp_path):
    export_file(world, tmp_path / "dump.jsonl")
    with World(tmp_path / "copy.world") as copy:
        import_files(copy, tmp_path / "dump.jsonl")
        assert stored(copy) == stored(world)
        assert copy.query("found(X)", as_of=4).rows == [("obj:key",)]
        assert copy.locate("obj:key", as_of=9) == []
        assert str(copy.state("obj:o", "v0").value) == "19.90"
        again = copy.ingest_structured(MOVE | {"confidence": 0.5, "told_at": 2}, at=3, key="move")
        assert again.replayed
        with pytest.raises(KeyConflict):
            copy.ingest_structured(MOVE, key="move")


def test_a_longer_dump_adds_only_its_extension(world):
    short, copy = list(world.dump()), World()
    copy.restore(short)
    added = world.ingest_structured(MOVE, at=20).ids
    assert copy.restore("".join(world.dump())).ids == added
    assert copy.restore(short).ids == []
    assert stored(copy) == stored(world)


def test_a_dump_is_of_the_moment_it_was_asked_for(world):
    lines, head = world.dump(), world.head
    world.ingest_structured(MOVE, key="later")
    assert World().restore(lines).head == head


def test_another_world_and_a_fork_are_refused(world):
    other, fork = World(), World()
    other.ingest_structured(MOVE)
    with pytest.raises(BadFile, match="another world"):
        other.restore(world.dump())
    fork.restore(world.dump())
    fork.ingest_structured(MOVE, at=30)
    world.ingest_structured(MOVE, at=31)
    with pytest.raises(BadFile, match="different ways"):
        fork.restore(world.dump())


def test_a_dump_that_lacks_any_line_is_refused(world):
    lines, copy = list(world.dump()), World()
    before = stored(copy)
    for n in range(len(lines)):
        for damaged in (lines[:n], [*lines[:n], lines[n][:-9]], lines[:n] + lines[n + 1 :]):
            with pytest.raises(BadFile):
                copy.restore(damaged)
    assert stored(copy) == before


@pytest.mark.parametrize(
    ("line", "edit", "complaint"),
    [
        (0, {"fabulog_dump": 2}, "upgrade"),
        (1, {"entity": "Not an id"}, "not an id"),
        (1, {"valid_to": 1}, "valid_to"),
        (1, {"value": None}, "null"),
        (1, {"status": "default"}, "status"),
        (1, {"colour": 1}, "no such field"),
        (1, {"value": "obj:key"}, "inside itself"),
        (3, {"value_type": "delta"}, "accrues"),
        (11, {"target": "a:1"}, "must repeat"),
        (13, {"value": "found("}, "syntax"),
        (15, {"receipt": "[]"}, "receipt"),
    ],
)
def test_an_invalid_edit_is_refused(world, line, edit, complaint):
    lines, copy = list(world.dump()), World()
    lines[line] = json.dumps(json.loads(lines[line]) | edit)
    with pytest.raises(FabulogError, match=complaint):
        copy.restore(lines)
    assert (copy.head, copy.mode, copy._reasoner.tracking) == (0, "fiction", False)


def test_a_valid_edit_is_taken(world):
    copy = World()
    copy.restore("".join(world.dump()).replace('"value": "place:hall"', '"value": "place:attic"'))
    assert copy.locate("obj:key", as_of=4) == ["place:attic"]


def test_an_export_never_replaces_a_world(tmp_path):
    with World(tmp_path / "a.world") as world:
        (tmp_path / "link").symlink_to("a.world")
        for name in ("a.world", "a.world-wal", "link"):
            with pytest.raises(BadArgument, match="destroy"):
                export_file(world, tmp_path / name)
