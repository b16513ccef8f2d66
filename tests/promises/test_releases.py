"""World files and dumps made with an earlier release still open. Each has a folder here."""

import json
import shutil
from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import import_files
from support import every_row

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def pinned(release, name):
    return json.loads((release / name).read_text(encoding="utf-8"))


@each_release
def test_its_world_opens_whole_and_takes_writes(release, tmp_path):
    with World(shutil.copy(release / "every_row.world", tmp_path)) as world:
        assert every_row.answers(world) == pinned(release, "answers.json")
        assert "".join(world.dump()) == (release / "every_row.jsonl").read_text(encoding="utf-8")
        odd = [every_row.fact("obj:odd", f"v{n}", v) for n, v in enumerate(every_row.VALUES)]
        assert world.ingest_structured(odd, key="odd").replayed
        world.ingest_structured([every_row.fact("person:bob", "gold", 2, value_type="delta")])
        assert world.state("person:bo", "gold").value == 7


@each_release
def test_its_dump_imports_whole(release):
    with World() as world:
        import_files(world, release / "every_row.jsonl")
        assert every_row.answers(world) == pinned(release, "answers.json")
        assert "".join(world.dump()) == (release / "every_row.jsonl").read_text(encoding="utf-8")
