"""A full disk, a read-only place and a damaged file."""

import os
import random
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from fabulog import StorageError, World
from fabulog.common.files import scratch_beside
from fabulog.log import opening
from fabulog.log.codec import COLUMNS
from fabulog.log.failures import storage_error
from fabulog.log.identity import uri_of
from support.children import in_child, needs_fork, warm_up
from support.shorthand import at, fact

NOBODY = 65534
CROWD = [fact(f"x:n{n} in x:hall") for n in range(300)]
USES = [
    lambda world: world.locate("x:n7"),
    lambda world: world.contents("x:hall"),
    lambda world: world.query("state(E, A, V)").rows,
    lambda world: world.ask("where is n7").values,
    lambda world: world.ingest_structured(CROWD, key="k").replayed,
    lambda world: world.ingest_structured(fact("x:n7 in x:yard")).ids,
    lambda world: world.retract("a:8").ids,
    lambda world: len(list(world.dump())),
]


def make(path):
    with World(path) as world:
        world.ingest_structured(CROWD, key="k")
    return path


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def check_refusal_and_recovery(world, mend, message):
    more = [fact(f"x:m{n} note {'long' * 500}") for n in range(100)]
    for on_error in ("raise", "skip"):
        with pytest.raises(StorageError, match=message):
            world.ingest_structured(more, at=5, key="more", on_error=on_error)
        assert (world.head, world.cursor, world.state("x:m0", "note").value) == (300, 0, None)
        assert world.locate("x:n7") == ["x:hall"]
    mend()
    assert world.ingest_structured(more, at=5, key="more").ids[0] == "a:301"
    assert world.state("x:m0", "note").status == "known"


def test_a_database_that_cannot_grow(tmp_path):
    with World(make(tmp_path / "w")) as world:
        run = world._reasoner.log.run
        run("PRAGMA max_page_count = 1")
        check_refusal_and_recovery(world, lambda: run("PRAGMA max_page_count = 9999"), "is full")


@needs_fork
def test_a_disk_that_takes_no_more(tmp_path):
    import resource

    def work():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)

        def limit(size):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, most))

        for size in (0, 100, 5000, 20_000):
            limit(size)
            with pytest.raises(StorageError, match="full"):
                World(tmp_path / f"new{size}")
            limit(most)
            make(tmp_path / f"new{size}")
        with World(make(tmp_path / "w")) as world:
            limit(50_000)
            check_refusal_and_recovery(world, lambda: limit(most), "full")

    warm_up()
    in_child(work)


def as_ordinary_user(work):
    """Root may write anywhere, so its child gives that up. `work` gets a folder of its own."""

    def start():
        if os.getuid() == 0:
            try:
                os.setuid(NOBODY)
            except OSError:
                return False
        with tempfile.TemporaryDirectory() as folder:
            work(Path(folder))
        return True

    warm_up()
    if not in_child(start):
        pytest.skip("this root cannot become another user")


@needs_fork
@pytest.mark.parametrize("locked", ["folder", "file"])
def test_a_read_only_world_is_read_until_it_may_be_written(locked):
    def work(folder):
        path = make(folder / "w")
        place = folder if locked == "folder" else path
        place.chmod(0o555)
        with World(path) as world:
            check_refusal_and_recovery(world, lambda: place.chmod(0o755), "read-only")

    as_ordinary_user(work)


@needs_fork
def test_a_read_only_folder_takes_no_new_world_and_shows_its_owners_writes():
    def work(folder):
        path = make(folder / "w")
        folder.chmod(0o555)
        with pytest.raises(StorageError, match="may read and write"):
            World(folder / "new")
        with World(path, read_only=True) as reader:
            assert reader.locate("x:n7") == ["x:hall"]
            folder.chmod(0o755)
            with World(path) as owner:
                owner.ingest_structured(at(1, "x:n7 in x:yard"))
            folder.chmod(0o555)
            assert reader.locate("x:n7") == ["x:yard"]

    as_ordinary_user(work)


def failures(path):
    """Try every use. Any error but StorageError escapes."""
    found = []
    for use in USES:
        try:
            with World(path) as world:
                use(world)
        except StorageError as error:
            found.append(str(error))
    return found


@pytest.mark.parametrize(
    "damage",
    [
        *(f"DROP TABLE {table}" for table in ("rows", "settings", "batches")),
        *(f"DELETE FROM settings WHERE name = '{name}'" for name in ("zone", "mode", "cursor")),
        *(
            f"UPDATE settings SET value = 'odd' WHERE name = '{n}'"
            for n in ("zone", "mode", "cursor")
        ),
        *(f"UPDATE rows SET {name} = NULL WHERE seq = 8" for name in COLUMNS.split(", ")[1:]),
        *(
            f"UPDATE rows SET {name} = x'00ff' WHERE seq = 8"
            for name in ("entity", "frame", "value")
        ),
        *(f"UPDATE rows SET {name} = '[' WHERE seq = 8" for name in ("valid_from", "more")),
        *(
            f"UPDATE rows SET more = json_object({field}) WHERE seq = 8"
            for field in ("'details', 1", "'confidence', 'high'", "'exact', '['", "'status', NULL")
        ),
        "UPDATE rows SET value = CAST(x'ff' AS TEXT) WHERE seq = 8",
        "DELETE FROM rows WHERE seq = 9",
        "ALTER TABLE rows DROP COLUMN more",
        "UPDATE batches SET receipt = '{}'",
        "UPDATE batches SET receipt = NULL",
    ],
)
def test_damaged_tables(damage, tmp_path, sound):
    (tmp_path / "w").write_bytes(sound)
    run_sql(tmp_path / "w", damage)
    found = failures(tmp_path / "w")
    assert found and all("damaged" in message and str(tmp_path) in message for message in found)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return make(tmp_path_factory.mktemp("sound") / "w").read_bytes()


def test_pages_cut_off_or_overwritten(tmp_path, sound):
    chance = random.Random(3)
    for start in [100, *range(4096, len(sound), 2 * 4096)]:
        for damaged in (
            sound[:start],
            sound[:start] + chance.randbytes(4096) + sound[start + 4096 :],
        ):
            path = tmp_path / f"w{start}_{len(damaged)}"
            path.write_bytes(damaged)
            found = failures(path)
            assert found or len(damaged) == len(sound)  # a page may be one that no use reads
            assert all("damaged" in message for message in found)


def test_an_open_world_recovers_when_its_rows_are_mended(tmp_path):
    with World(make(tmp_path / "w")) as world:
        run_sql(tmp_path / "w", "UPDATE rows SET op = NULL WHERE seq = 8")
        with pytest.raises(StorageError, match="row a:8"):
            world.contents("x:hall")
        run_sql(tmp_path / "w", "UPDATE rows SET op = 'assert' WHERE seq = 8")
        assert len(world.contents("x:hall")) == 300


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file in place")
def test_no_write_goes_to_a_file_that_is_gone(tmp_path):
    with World(make(tmp_path / "w")) as world:
        (tmp_path / "w").rename(tmp_path / "moved")
        check_refusal_and_recovery(
            world, lambda: (tmp_path / "moved").rename(tmp_path / "w"), "moved"
        )


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_closed_world_says_so(on_disk, tmp_path):
    with World(tmp_path / "w" if on_disk else None) as world:
        reader = world.reader()
        world.ingest_structured(CROWD, key="k")
        assert world.locate("x:n7") == ["x:hall"]
    world.close()
    for use in [*USES, lambda _: reader.locate("x:n7"), lambda _: world.head]:
        with pytest.raises(StorageError, match="is closed"):
            use(world)


@needs_fork
def test_a_reader_who_may_not_write_sees_the_newest_rows_through_a_link():
    def work(folder):
        (folder / "real").mkdir()
        path = make(folder / "real" / "w")
        (folder / "link").symlink_to(path)
        with World(path) as owner:
            owner.ingest_structured(at(1, "x:n7 in x:yard"))
            path.chmod(0o444)
            with World(folder / "link", read_only=True) as reader:
                assert reader.locate("x:n7") == ["x:yard"]

    as_ordinary_user(work)


def test_the_write_ahead_log_stays_short(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "WAL_BYTES", 100_000)
    with World(tmp_path / "w") as world:
        for n in range(200):
            world.ingest_structured(fact(f"x:n{n} note {'long' * 500}"))
        assert (tmp_path / "w-wal").stat().st_size < 300_000


@pytest.mark.parametrize(
    ("said", "is_damage"), [("no such table: rows", True), ("too many SQL variables", False)]
)
def test_only_damage_is_called_damage(said, is_damage):
    assert ("damaged" in str(storage_error("w", sqlite3.OperationalError(said)))) == is_damage


def test_a_windows_share_names_no_host_in_its_uri():
    assert uri_of(PureWindowsPath(r"\\nas\tales\a b.world")) == "file:////nas/tales/a%20b.world"
    assert uri_of(PureWindowsPath(r"C:\a.world")) == "file:///C:/a.world"


@needs_fork
def test_what_a_killed_process_was_building_is_swept_and_a_living_ones_is_not(tmp_path):
    (tmp_path / ".old.0123abcd.part").touch()
    (tmp_path / ".old.0123abcd.part-lock").touch()
    (tmp_path / "mine.part").touch()
    with scratch_beside(tmp_path / "a") as living, scratch_beside(tmp_path / "b"):
        assert living.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["mine.part"]
