"""A world read under a limit says the same as one that never held the rows beyond it.

Set SPOILER_SEEDS to try more than one world of each kind.
"""

import os
import random
from pathlib import Path

import pytest

from fabulog import Reader, World
from fabulog.formats import open_world
from fabulog.mcp import Service
from support import every_output, twin_worlds
from support.every_output import CONFINED_OUTPUTS, OUTPUTS, differences
from support.inn import world_of
from support.shorthand import at

ROOT = Path(__file__).parents[2]
SEEDS = range(int(os.environ.get("SPOILER_SEEDS", "1")))
AXES = ("told_as_of", "as_of", "asserted_as_of")
# Every other public name of a world, and why it is not in `every_output.VERBS`.
NOT_LIMITED = {
    "compared by the files that they write, in OUTPUTS": "write_findings",
    "it writes": """add_evidence add_rules convene decide declare end erase execute ingest
        ingest_structured mark_deliberate merge perceive pre_act pre_validate resolve restore
        retract set_calendar suppose undo withdraw_policy""",
    "it takes no limit": """calendar close cursor decisions dump evidence head lookup mode payload
        policies poll primer receipt refusals search show_time timezone verify world_id""",
    "it passes on what another verb says": "frame reader to_gexf watch",
    "it gives a world, which tests/verbs/test_branch.py searches for later words": "branch",
    "it needs a model, and tests/prose gives it one": "audit",
    "it measures work, such as passing over later rows, so a reader lacks it": "profile",
}


def assert_alike(twins, seed, outputs):
    assert twins.full.head > twins.plain.head
    for asked, plain, full in differences(twins, seed, outputs):
        assert full == plain, asked


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("source", twin_worlds.SOURCES)
def test_nothing_beyond_a_limit_changes_any_output(source, axis, seed, tmp_path):
    twins = twin_worlds.SOURCES[source](random.Random(seed), axis, tmp_path)
    # A world's own outputs are tried every time, and the others take turns.
    turn = list(twin_worlds.SOURCES).index(source) + AXES.index(axis) + seed
    assert_alike(twins, seed, [OUTPUTS[0], *OUTPUTS[1:][turn % 3 :: 3]])


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_hidden_changes_what_a_character_is_told(seed):
    rules = ["", ".use witnessing."][seed % 2]
    assert_alike(twin_worlds.with_a_spy(random.Random(seed), rules), seed, CONFINED_OUTPUTS)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cast_sheet_gives_nothing_away_early(seed, tmp_path):
    assert_alike(twin_worlds.cast_sheet(random.Random(seed), tmp_path), seed, OUTPUTS)


def test_the_property_sees_a_leak():
    twins = twin_worlds.facts(random.Random(0), "told_as_of", None)
    assert next(differences(twins._replace(limit={"told_as_of": 3}), 0, OUTPUTS))


def test_every_public_read_is_in_a_table():
    public = {name for name in {*dir(World), *dir(Reader)} if name[0] != "_"}
    excused = set(" ".join(NOT_LIMITED.values()).split())
    assert public - excused == every_output.VERBS.keys()
    assert Service(World(), as_of=1).tools.keys() == every_output.MCP_TOOLS.keys()


def test_an_identity_that_is_told_later_makes_nobody_a_character():
    with open_world(ROOT / "examples/blue_carbuncle/facts.jsonl") as world:
        whole, early = str(world.entities()), world.report(told_as_of=3).lower()
    for name in ("ryder", "robinson"):
        assert name in whole
        assert name not in early


def test_a_page_names_no_later_source_and_no_later_mind():
    world = world_of(
        at(1, "person:ada in place:hall"),
        at(9, "obj:gem in place:hall", source="person:vexmoor"),
        at(9, "obj:gem in place:yard", frame="knows:person:quill"),
    )
    for name in ("vexmoor", "quill"):
        assert name in world.report().lower()
        assert name not in world.report(as_of=2, instruments=True).lower()


def test_a_spy_can_be_named_once_they_come_out():
    world = world_of(
        at(1, "person:ada in place:hall"),
        at(1, "person:vexmoor in place:hall"),
        {"entity": "person:vexmoor", "attribute": "hidden", "value": True, "valid_from": 1},
        {"entity": "person:vexmoor", "attribute": "hidden", "value": False, "valid_from": 5},
    )
    ada = world.reader(frame="knows:person:ada")
    assert ada.refer("vexmor", as_of=2).suggestions == []
    assert ada.refer("vexmor", as_of=5).suggestions == ["person:vexmoor"]


def test_a_question_is_not_bent_towards_a_later_attribute():
    world = world_of(at(1, "person:cy same_as person:bo"), at(9, "person:bo mood grim"))
    assert "moods" in world.ask("what is bo's moods", as_of=2).text


def test_a_question_may_still_name_a_later_time():
    world = world_of(at(1, "obj:gem in place:hall"), at(9, "obj:gem in place:yard"))
    assert world.ask("where is the gem at 9", as_of=2).values == ["place:yard"]
    assert "Yard" in world.ask("where has the gem been at 9", as_of=2).text.title()
