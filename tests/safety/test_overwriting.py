"""No writer replaces a file, unless it is an unchanged output or the user insists."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from fabulog import BadArgument, World
from fabulog.common.diskcache import state_folder
from fabulog.common.files import is_own_output, write_file
from fabulog.formats import export_file
from support.commands import fabulog, write

FACTS = "entity,attribute,value\nperson:ada,in,place:hall\n"
MINE = b"It was a dark and stormy night."
WRITERS = {
    ".html": lambda world, path, **how: world.report(path, **how),
    ".jsonl": export_file,
    ".gexf": lambda world, path, **how: world.to_gexf(path, "containment", **how),
    ".csv": lambda world, path, **how: world.query("state(E, A, V)").to_csv(path, **how),
    ".parquet": lambda world, path, **how: world.query("state(E, A, V)").to_parquet(path, **how),
}
COMMANDS = {
    ".html": ["report", "facts.csv"],
    ".jsonl": ["export", "facts.csv"],
    ".csv": ["corpus", "facts.csv", "--query", "state(E, A, V)", "--workers", "1"],
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    write({"facts.csv": FACTS})


@pytest.fixture
def world():
    with World() as world:
        world.ingest_structured({"entity": "person:ada", "attribute": "in", "value": "place:hall"})
        yield world


@pytest.mark.parametrize("suffix", WRITERS)
def test_only_an_unchanged_output_is_replaced(world, suffix):
    writer, path = WRITERS[suffix], Path(f"out{suffix}")
    writer(world, path)
    first = path.read_bytes()
    world.ingest_structured({"entity": "person:bo", "attribute": "in", "value": "place:hall"})
    writer(world, path)
    assert path.read_bytes() != first and is_own_output(path)
    edited = path.read_bytes()[:-1] + b"!"
    path.write_bytes(edited)
    with pytest.raises(BadArgument, match="force=True"):
        writer(world, path)
    assert path.read_bytes() == edited and not is_own_output(path)
    writer(world, path, force=True)
    assert is_own_output(path)


@pytest.mark.parametrize("suffix", WRITERS)
def test_force_spares_a_world_and_another_format(world, suffix):
    World(f"world{suffix}").close()
    Path("draft.docx").write_bytes(MINE)
    for name, reason in [(f"world{suffix}", "a world"), ("draft.docx", "ends in .docx")]:
        before = Path(name).read_bytes()
        with pytest.raises(BadArgument, match=reason):
            WRITERS[suffix](world, name, force=True)
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize("suffix", COMMANDS)
def test_a_command_refuses_before_it_reads_anything(suffix):
    path = Path(f"mine{suffix}")
    path.write_bytes(MINE)
    with (
        mock.patch("fabulog.cli.options.ReadOptions.open", side_effect=AssertionError),
        mock.patch("fabulog.corpus.corpus.Corpus.query", side_effect=AssertionError),
    ):
        for name, reason in [(path, "--force"), ("new.docx", ".docx"), ("no/x" + suffix, "folder")]:
            done = fabulog(*COMMANDS[suffix], "-o", name)
            assert done.status == 2 and reason in done.err
    assert path.read_bytes() == MINE
    assert fabulog(*COMMANDS[suffix], "-o", path, "--force").status == 0
    assert is_own_output(path)


def test_an_input_is_never_replaced():
    write({"book/cast.csv": FACTS})
    for source, output in [("facts.csv", "./facts.csv"), ("book", "book/cast.csv")]:
        done = fabulog("export", source, "-o", output, "--force")
        assert done.status == 2 and "being read" in done.err
        assert Path(output).read_text() == FACTS
    assert [fabulog("report", "book", "-o", "book/page.html").status for _ in "12"] == [0, 0]


def test_the_suffix_must_agree_with_the_format():
    assert fabulog("export", "facts.csv", "--format", "csv", "-o", "out.jsonl").status == 2
    for name in ("OUT.JSONL", "out.ndjson", "backup"):
        assert fabulog("export", "facts.csv", "-o", name).status == 0


def test_a_new_world_is_not_named_like_a_document():
    assert fabulog("import", "draft.docx", "facts.csv").status == 2
    assert not Path("draft.docx").exists()


def test_an_output_is_known_after_a_move_and_not_after_its_record_is_lost():
    write_file("a.csv", [b"1"], ".csv")
    Path("a.csv").rename("b.csv")
    assert is_own_output("b.csv")
    shutil.rmtree(state_folder())
    assert not any(map(is_own_output, ["b.csv", "a.csv", ".", "facts.csv"]))


def test_renewing_an_output_forgets_the_old_one_but_not_its_twin():
    write_file("twin.csv", [b"0"], ".csv")
    for n in range(5):
        write_file("a.csv", [b"%d" % n], ".csv")
    assert is_own_output("twin.csv")
    assert len(os.listdir(state_folder() / "outputs")) == 2


def test_a_file_that_is_saved_during_the_write_is_kept():
    def chunks():
        yield b"1"
        Path("out.csv").write_bytes(MINE)

    with pytest.raises(BadArgument, match="--force"):
        write_file("out.csv", chunks(), ".csv")
    assert Path("out.csv").read_bytes() == MINE


@posix
def test_a_link_is_judged_by_its_target():
    Path("draft.docx").write_bytes(MINE)
    for link, target in [("a.csv", "draft.docx"), ("b.csv", "facts.csv"), ("c.csv", "new.csv")]:
        Path(link).symlink_to(target)
    for link, force in [("a.csv", True), ("b.csv", False)]:
        with pytest.raises(BadArgument):
            write_file(link, [b"1"], ".csv", force=force)
    write_file("c.csv", [b"1"], ".csv")
    assert Path("c.csv").is_symlink() and Path("new.csv").read_bytes() == b"1"


@posix
def test_standard_output_is_added_to():
    Path("log.txt").write_bytes(MINE)
    with open("log.txt", "ab") as log:
        command = [sys.executable, "-m", "fabulog", "report", "facts.csv", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    text = Path("log.txt").read_bytes()
    assert text.startswith(MINE) and text.rstrip().endswith(b"</html>")
