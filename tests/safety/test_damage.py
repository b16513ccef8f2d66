"""Checksums, `verify`, and the migration that adds checksums to a format 1 file."""

import enum
import os
import random
import shutil
import signal
import sqlite3
import struct
import zlib
from contextlib import closing, suppress
from pathlib import Path

import numpy
import pytest

from fabulog import StorageError, World
from fabulog.cli import main
from fabulog.log import codec, migration, verification
from fabulog.log.record import Row
from fabulog.log.store import Log
from fabulog.verbs.verify import verify_file
from support.children import child, needs_fork, warm_up
from support.shorthand import fact

RELEASE = Path(__file__).parents[1] / "promises" / "1481a81"
CROWD = [fact(f"x:n{n} {said}") for n in range(60) for said in (f"in x:r{n % 3}", "mood calm")]
READS = [
    lambda world: [world.state(f"x:n{n}", "mood").value for n in range(0, 60, 3)],
    lambda world: list(world.contents("x:r1")),
    lambda world: world.query("state(E, mood, calm)").rows,
    lambda world: list(world.dump()),
]


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def path(tmp_path):
    with World(tmp_path / "w", clock=lambda: 1e9, world_id="w:w") as world:
        world.ingest_structured(CROWD, key="k")
    return tmp_path / "w"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(RELEASE / "every_row.world", tmp_path))


def answers(path):
    """The answer to each read that is not refused."""
    found = {}
    with suppress(StorageError), World(path, read_only=True) as world:
        for read in READS:
            with suppress(StorageError):
                found[read] = read(world)
    return found


def test_no_flipped_bit_changes_an_answer_or_gets_past_verify(path):
    sound, expected, chance, refused = path.read_bytes(), answers(path), random.Random(1), 0
    used = [at for at, byte in enumerate(sound) if byte]
    for at in chance.sample(used, 80):
        damaged = bytearray(sound)
        damaged[at] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        found = answers(path)
        assert found == {read: expected[read] for read in found}, at
        if found != expected:
            refused += 1
            assert not verify_file(path), at
    assert refused > 40


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE rows SET value = 'sad' WHERE seq = 2", "row a:2: it does not match its checksum"),
        ("UPDATE rows SET valid_from = 7 WHERE seq = 2", "row a:2: it does not match"),
        ("UPDATE rows SET value = CAST(x'ff' AS TEXT) WHERE seq = 2", "row a:2: "),
        ("DELETE FROM rows WHERE seq = 1", "row a:1 is missing"),
        ("DELETE FROM rows WHERE seq IN (7, 8)", "rows a:7 to a:8 are missing"),
        ("DELETE FROM rows WHERE seq > 117", "rows a:118 to a:120 are missing"),
        ("UPDATE settings SET value = 9 WHERE name = 'cursor'", "'cursor' in settings"),
        ("DELETE FROM settings WHERE name = 'last_row'", "last_row is missing"),
        ("UPDATE batches SET digest = 'x'", "'k' in batches"),
        ("DROP TABLE rows", "no such table"),
    ],
)
def test_damage_is_named_and_stops_a_dump(damage, problem, path):
    run_sql(path, damage)
    assert problem in verify_file(path).problems[0]
    assert READS[-1] not in answers(path)


def test_a_changed_row_stops_only_the_reads_that_touch_it(path):
    run_sql(path, "UPDATE rows SET value = 'sad' WHERE seq = 2")
    with World(path) as world:
        assert world.state("x:n1", "mood").value == "calm"
        with pytest.raises(StorageError, match="row a:2"):
            world.state("x:n0", "mood")


def test_no_write_takes_the_place_of_a_lost_last_row(path, monkeypatch):
    monkeypatch.setattr(verification, "SMALL_FILE", 0)
    run_sql(path, "DELETE FROM rows WHERE seq = 120")
    with World(path) as world:
        for use in (world.ingest_structured, world.suppose):
            with pytest.raises(StorageError, match="a:120 is missing"), use(fact("x:a in x:b")):
                pass
        assert world.verify().problems == ["row a:120 is missing"]


def test_an_open_world_verifies_the_disk_and_not_its_caches(path):
    with World(path) as world:
        assert world.verify().to_dict() == {"problems": [], "rows": 120, "format": 2}
        with world.suppose(fact("x:a in x:b")) as supposed:
            assert supposed.verify().rows == 121 and supposed.verify()
        path.write_bytes(path.read_bytes().replace(b"x:n42mood", b"x:n42food"))
        assert "a:86" in str(world.verify())


def test_the_command(path, capsys):
    def run(target):
        with pytest.raises(SystemExit) as ended:
            main(["verify", str(target)])
        return ended.value.code, capsys.readouterr().out

    assert run(path) == (0, "No damage found in 120 rows.\n")
    run_sql(path, "DROP INDEX by_value")
    status, said = run(path)
    assert status == 1 and "the index by_value is missing" in said
    path.write_bytes(path.read_bytes()[:5000])
    assert [run(each)[0] for each in (path, __file__, path.with_name("none"))] == [1, 2, 2]


def test_the_checksum_is_as_documented():
    wide = b"l" + struct.pack("<i3H", -3, 1, 0, 4)
    fields = b"i" + struct.pack("<i", 7), b"u\2\0\0\0\xc3\xa9", b"g" + struct.pack("<d", 0.5), wide
    expected = zlib.crc32(b"(\4\0\0\0" + b"".join(fields)) - 2**31
    assert codec.checksum((7, "é", 0.5, -(2**32) - 1)) == expected


def test_fields_that_sqlite_gives_back_in_another_type_are_no_damage():
    name = enum.StrEnum("Name", {"ada": "x:ada"}).ada
    row = Row(1, "assert", name, "a", "\0", "literal", "canon", numpy.float64(1.5), recorded_at=3)
    log = Log.open(None, {}, read_only=False)
    log.append([row, row._replace(seq=2, valid_from=True, recorded_at=-0.0)])
    assert [found[2] for found in log.scan(0, 2)] == ["x:ada", "x:ada"]


def test_a_format_1_file_is_read_and_supposed_on_without_a_change(old):
    before = old.read_bytes()
    with World(old, read_only=True) as world:
        assert "".join(world.dump()) == (RELEASE / "every_row.jsonl").read_text("utf-8")
        with world.suppose(fact("obj:key color green")) as supposed:
            assert supposed.state("person:bo", "gold").value == 5
            assert supposed.head > world.head
        assert world.verify() and "no checksums" in str(world.verify())
    assert old.read_bytes() == before and os.listdir(old.parent) == [old.name]


def test_a_reader_of_format_1_follows_a_migration(old):
    with World(old, read_only=True) as reader, reader.suppose(fact("x:c in x:d")) as supposed:
        with World(old) as writer:
            writer.ingest_structured(fact("x:a in x:b"))
            assert writer.verify() and writer.verify().format == 2
        assert reader.locate("x:a") == ["x:b"] and reader.verify()
        assert supposed.state("person:bo", "gold").value == 5


def test_the_last_releases_statements_cannot_add_a_row_without_a_checksum(old):
    with closing(sqlite3.connect(old)) as earlier:
        rows = earlier.execute(f"SELECT {codec.FIELDS} FROM rows").fetchall()
        World(old).close()
        assert earlier.execute(f"SELECT {codec.FIELDS} FROM rows").fetchall() == rows
        with pytest.raises(sqlite3.OperationalError):
            earlier.execute(f"INSERT INTO rows VALUES (NULL{', ?' * 8})", rows[0][1:])


def test_a_migration_does_not_vouch_for_a_broken_row(old):
    run_sql(old, "UPDATE rows SET frame = NULL WHERE seq = 3")
    with World(old) as world:
        assert world.verify().problems == ["row a:3: it does not match its checksum"]


@needs_fork
@pytest.mark.parametrize("steps", [1, 3, 7])
def test_a_migration_survives_a_kill(steps, old):
    def work():
        add, left = migration._add_checksums, iter(range(steps))

        def dying(connection, *more):
            connection.execute("PRAGMA cache_size = 1")  # so that pages reach the disk
            add(connection, *more)
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        migration._PAGE, migration._add_checksums = 5, dying
        World(old)

    warm_up()
    with child(work) as (process, _):
        process.join(30)
        assert process.exitcode == -signal.SIGKILL
    assert format_of(old) == 1
    with World(old) as world:
        assert "".join(world.dump()) == (RELEASE / "every_row.jsonl").read_text("utf-8")
        assert world.verify()
    assert format_of(old) == 2
