"""The report as a file, a command and a string; no browser is needed."""

import itertools
import os
import random
import re
from pathlib import Path

import pytest

from fabulog import BadArgument, BudgetExceeded, StorageError, World
from fabulog.cli import main
from fabulog.formats import export_file, import_files
from fabulog.show.report import graphs
from fabulog.show.report.axis import text_width
from fabulog.show.report.sections import findings, irony, storyline, tree
from support.random_worlds import Story
from support.shorthand import at


def section(report, name):
    return re.search(f'<section id="{name}".*?</section>', report, re.DOTALL)[0]


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


def test_a_report_is_repeatable_and_writes_nothing_to_the_world(manor, tmp_path):
    head = manor.head
    report = manor.report(tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == report == manor.report()
    assert manor.head == head
    assert "<html" not in report._repr_html_() and len(repr(report)) < 60


@pytest.mark.parametrize("limit", [{"as_of": 4}, {"told_as_of": 2}, {"asserted_as_of": 10}])
def test_a_perspective_keeps_later_facts_off_the_page(manor, limit):
    manor.ingest_structured([at(6, "obj:dagger in place:crypt", told_at=4)])
    manor.ingest_structured([at(6, "obj:dagger in place:hall", told_at=4, frame="knows:person:bo")])
    assert "dagger" in manor.report()
    assert not re.search("dagger|crypt", manor.report(**limit), re.IGNORECASE)


def test_a_frame_draws_what_its_owner_believes(manor):
    drawn = section(manor.report(frame="knows:person:ada"), "storyline")
    assert "key: box, from 1 to the end" in drawn and "Cellar" not in drawn


def test_an_agent_that_is_plain_text_gets_a_row(manor):
    manor.ingest_structured([at(2, "event:knock agent Somebody")])
    assert ">Somebody</text>" in section(manor.report(), "storyline")


def test_a_tracking_world_shows_dates_in_its_zone_up_to_now():
    world = World(mode="tracking", timezone="+09:00", clock=lambda: 1_750_000_000)
    world.ingest_structured([at("2024-05-01T08:30", "obj:keys in place:hall")])
    world.ingest_structured([at("2031-01-01", "obj:keys in place:moon")])
    report = world.report()
    assert "keys: Hall, from 2024-05-01 08:30" in report and "Moon" not in report


def test_what_is_left_out_is_said(manor, monkeypatch):
    assert 'class="left-out"' not in manor.report()
    monkeypatch.setattr(storyline, "MOST_CHARACTERS", 1)
    monkeypatch.setattr(tree, "MOST_THINGS", 3)
    monkeypatch.setattr(irony, "MOST_POINTS", 2)
    monkeypatch.setattr(findings, "MOST_LISTED", 2)
    manor.add_rules('violation(adrift, X, 0, "Flood.") :- state(X, in, _).')
    report = manor.report()
    assert "Showing 1 of 2 characters" in section(report, "storyline")
    assert "Showing 3 of 4 things" in section(report, "tree")
    assert "Showing 2 of 6 points" in section(report, "irony")
    assert "Showing 2 of 5 findings" in section(report, "findings")
    assert '"check">conflict' in report  # the flood does not hide it


def test_a_section_over_budget_says_so_and_spares_the_rest(manor, monkeypatch):
    def runaway(*_, **__):
        raise BudgetExceeded("Too many rows.")

    monkeypatch.setattr("fabulog.show.report.study.check", runaway)
    report = manor.report()
    assert report.warnings == ["Findings: Too many rows.", "Plan against draft: Too many rows."]
    assert "Too many rows." in section(report, "findings") and "<svg" in section(report, "map")


@pytest.mark.parametrize("links", ["star", "none", "all"])
def test_no_two_names_of_a_graph_overlap(links):
    nodes = [graphs.Node(f"x:{n}", f"a rather long name {n}", 6) for n in range(40)]
    pairs = list(itertools.combinations([node.id for node in nodes], 2))
    kept = {"star": pairs[:39], "none": [], "all": pairs}[links]
    placed, height = graphs.place(nodes, dict.fromkeys(kept, 1.0))
    for a, b in itertools.combinations(placed.values(), 2):
        assert abs(a.y - b.y) > 24 or abs(a.x - b.x) > text_width(a.label)
    assert all(0 < node.y < height and 0 < node.x < graphs.WIDTH for node in placed.values())


def test_a_world_is_never_overwritten_and_a_failed_write_keeps_the_old_page(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    page = tmp_path / "old.html"
    page.write_text("old")
    with World(tmp_path / "story.world") as world:
        with pytest.raises(BadArgument, match="destroy a world"):
            world.report(tmp_path / "story.world")
        monkeypatch.setattr(os, "fsync", full)
        with pytest.raises(StorageError, match="No space"):
            world.report(page, force=True)
    assert page.read_text() == "old" and not list(tmp_path.glob("*.part"))


def test_the_command(manor, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    export_file(manor, "manor.jsonl")
    facts = Path("manor.jsonl").read_bytes()
    assert run("report", "manor.jsonl", "--as-of", 2) == 0
    assert capfd.readouterr().out == "Wrote manor.html.\n"
    assert Path("manor.html").read_text("utf-8") == manor.report(title="Manor", as_of=2)
    assert run("report", "manor.jsonl", "-o", "-", "--title", "Keys") == 0
    assert "<h1>Keys</h1>" in capfd.readouterr().out
    assert run("report", "manor.jsonl", "-o", "./manor.jsonl") == 2
    assert "would overwrite" in capfd.readouterr().err
    assert Path("manor.jsonl").read_bytes() == facts


@pytest.mark.parametrize(
    ("files", "name", "expected"),
    [
        (["hamlet.xml"], "storyline", "Ophelia: Act 4, Scene 5"),
        (["158_emma.entities", "158_emma.quotes"], "network", "Emma and Mr. Knightley"),
        (["anchor_dump.jsonl"], "findings", "location of memory core"),
    ],
)
def test_outside_data(shared, files, name, expected):
    with World() as world:
        import_files(world, [shared / "data" / file for file in files])
        assert expected in section(world.report(), name)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FABULOG_SEEDS", "12"))))
def test_any_world_is_drawn_from_any_perspective(seed):
    story = Story(random.Random(seed))
    with World(mode="tracking" if seed % 4 == 0 else "fiction", clock=lambda: 3.5) as world:
        for _ in range(40):
            story.write(world)
        for perspective in ({}, story.perspective(), story.perspective()):
            report = world.report(**perspective)
            assert all("spoilers" in warning for warning in report.warnings)
            assert not re.search(r"\b(nan|inf|None|\d{18,})\b", report[report.index("<main>") :])
