"""Programs and files made with an earlier release keep working. Each has a folder here."""

import json
import shutil
from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import import_files
from support import every_row
from support.surface import surface

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
each_surface = pytest.mark.parametrize("release", [Path(__file__).parent / "eadf932"])


def pinned(release, name):
    return json.loads((release / name).read_text(encoding="utf-8"))


@each_surface
def test_every_name_parameter_flag_and_predicate_is_still_there(release):
    today = surface()
    lost = {
        name: sorted(set(parts) - set(today.get(name, ()))) or name not in today
        for name, parts in pinned(release, "surface.json").items()
    }
    assert {name: parts for name, parts in lost.items() if parts} == {}


@each_surface
def test_a_user_may_define_any_predicate_that_is_newer(release):
    for new in set(surface()["predicates"]) - set(pinned(release, "surface.json")["predicates"]):
        name = new.partition("/")[0]
        with World(rules=f"{name}(mine).") as world:
            assert world.query(f"{name}(X)").rows == [("mine",)]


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
