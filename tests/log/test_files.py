"""World files: what is refused untouched, and what lasts."""

import sqlite3
from contextlib import closing

import pytest

from fabulog import BadArgument, RuleError, StorageError, World
from support.shorthand import at, fact


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def newer_world(path):
    World(path).close()
    run_sql(path, "PRAGMA user_version = 999")


STRANGERS = {
    "text": (lambda path: path.write_text("Call me Ishmael.\n" * 99), "not a fabulog world"),
    "one byte": (lambda path: path.write_bytes(b"\n"), "not a fabulog world"),
    "a database": (lambda path: run_sql(path, "CREATE TABLE rows (x)"), "not a fabulog world"),
    "a database in WAL mode": (
        lambda path: run_sql(path, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"),
        "not a fabulog world",
    ),
    "a newer world": (newer_world, "format 999"),
}


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("name", STRANGERS)
def test_a_stranger_is_refused_untouched(name, read_only, tmp_path):
    make, message = STRANGERS[name]
    path = tmp_path / "odd ?#%.world"
    make(path)
    before = path.read_bytes(), path.stat().st_mtime_ns
    with pytest.raises(StorageError, match=message):
        World(path, read_only=read_only)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_paths_that_cannot_hold_a_world(tmp_path):
    for path, read_only in [(tmp_path, False), (tmp_path / "no/w", False), (tmp_path / "w", True)]:
        with pytest.raises(StorageError):
            World(path, read_only=read_only)
    assert list(tmp_path.iterdir()) == []


def test_a_cut_off_file_is_called_damaged(tmp_path):
    path = tmp_path / "w"
    with World(path) as world:
        world.ingest_structured([fact(f"x:n{n} in x:hall") for n in range(500)])
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(StorageError, match="damaged"), World(path) as world:
        world.contents("x:hall")


def test_settings_last_and_cannot_change(tmp_path):
    with World(tmp_path / "w", mode="tracking", timezone="Europe/Oslo", world_id="w:one") as world:
        world.ingest_structured([], at=4)
    with World(tmp_path / "w", read_only=True) as world:
        found = world.mode, world.timezone, world.world_id, world.cursor
        assert found == ("tracking", "Europe/Oslo", "w:one", 4)
        with pytest.raises(StorageError, match="read-only"):
            world.ingest_structured([fact("x:a in x:b")])
    with pytest.raises(BadArgument, match="cannot change"):
        World(tmp_path / "w", mode="fiction")
    with pytest.raises(StorageError, match="closed"):
        world.locate("x:a")


def test_saved_rules_last_until_retracted(tmp_path):
    with World(tmp_path / "w") as world, World(tmp_path / "w") as other:
        world.ingest_structured([fact("x:a in x:b")])
        world.add_rules("mine(X) :- inside(X, _).")
        with pytest.raises(RuleError):
            world.add_rules("leaning(X) :- mine(X).", save=True)
        for _ in range(2):
            world.add_rules("kept(X) :- inside(X, x:b).", save=True)
        assert (other.head, other.query("kept(X)").rows) == (2, [("x:a",)])
        with pytest.raises(RuleError):
            other.query("mine(X)")
        other.retract("a:2", "unwanted")
        with pytest.raises(RuleError):
            world.query("kept(X)")
        assert world.query("kept(X)", asserted_as_of=2).rows == [("x:a",)]


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_fork_and_its_world_go_their_own_ways(on_disk, tmp_path):
    with World(tmp_path / "w" if on_disk else None, rules="top(X) :- inside(_, X).") as world:
        world.ingest_structured([at(1, "x:a in x:b")])
        with world._fork() as fork:
            world.ingest_structured([at(2, "x:b in x:real")], key="k")
            assert not fork.ingest_structured([fact("x:b in x:dream")], at=2, key="k").replayed
            with fork._fork() as deeper:
                deeper.retract("a:1", "what if")
                assert deeper.query("top(X)").rows == [("x:dream",)]
            assert fork.locate("x:a") == ["x:b", "x:dream"]
        assert (world.locate("x:a"), world.head, world.cursor) == (["x:b", "x:real"], 2, 0)
