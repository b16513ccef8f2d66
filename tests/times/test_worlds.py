import csv
import shutil
import sqlite3
from pathlib import Path

import pytest

from fabulog import BadArgument, QueryError, Rejected, World
from fabulog.formats import import_files, open_world
from fabulog.mcp.service import Service
from support.commands import fabulog

CHAPTERS = "Who,Property,Value,From,Chapter"
REALM = {"months": {"Frostfall": 40, "Thaw": 20}}


def fact(attribute, value, at=None, **more):
    return {"entity": "person:bo", "attribute": attribute, "value": value, "valid_from": at, **more}


@pytest.mark.parametrize("order", [1, -1])
def test_an_undated_row_holds_from_the_start_in_either_order(world, order):
    other = World("story.world")
    for item in [fact("alive", True), fact("alive", False, "1811-05-01")][::order]:
        world.ingest_structured(item)
        other.state("person:bo", "alive")
    copy = World()
    copy.restore(world.dump())
    for each in (world, other, World("story.world"), copy):
        assert [stay.value for stay in each.history("person:bo", "alive")] == [True, False]
    assert (world.head, world.cursor) == (2, 0)


def test_a_cursor_still_dates_rows(world):
    world.ingest_structured(fact("mood", "calm"), at="1811-05-01")
    world.ingest_structured(fact("job", "clerk"))
    assert "from 1811-05-01" in str(world.state("person:bo", "job"))


def test_with_no_cursor_an_end_is_at_the_latest_date(world):
    world.ingest_structured(
        [fact("job", "clerk", "2031-01-01"), fact("mood", "calm", "2032-01-01")]
    )
    world.end("person:bo", "job")
    assert str(world.history("person:bo", "job")) == "from 2031-01-01 until 2032-01-01: clerk"


@pytest.mark.parametrize("times", [(3, "1811-05-01"), ("1811-05-01", 1885)])
def test_python_is_warned_of_a_mix(world, times):
    assert world.ingest_structured(fact("mood", "calm", times[0])).warnings == []
    (warning,) = world.ingest_structured(fact("mood", "cross", times[1])).warnings
    assert "number" in warning and "date" in warning


@pytest.mark.parametrize(
    "times", [(3, "1811-05-01"), ("1811-05-01", 3), ("1811-05-01", "Day 3"), ("2031-05-01", 45000)]
)
def test_a_mix_of_files_is_refused(load, times):
    load(f"Bo,mood,calm,{times[0]}")
    with pytest.raises(Rejected, match=r"more.csv:2.*number"):
        load(f"Bo,mood,cross,{times[1]}", "more.csv")


def test_a_sync_changes_numbers_to_dates_and_back(load, world):
    for time in ("3", "1811-05-01", "4"):
        load(f"Bo,mood,calm,{time}\nBo,mood,new,", sync=True)
        assert f"from {time}: calm" in world.ask("history of bo's mood").text


def test_a_date_is_no_answer_in_a_world_of_numbers(load, world):
    load("Bo,location,Mill,3")
    with pytest.raises(QueryError, match="numbers"):
        world.ask("where was bo at 1811-05-01")


def test_a_year_over_mcp(load, world):
    load("Bo,location,York,1880-01-01\nBo,location,Bath,1890-01-01")
    assert "York" in Service(world).call("ask", {"question": "where is bo", "as_of": 1885}).text


def test_a_time_prints_as_it_was_meant_everywhere(load, world):
    load("Bo,alive,no,March 1970\nFeast,agent,Bo,1971\nFeast,location,Mill,1971")
    world.add_rules('late(Ev, T) :- event(Ev, _, T), T > "2 May 1970".')
    results = [world.check(), world.query("late(E, T)"), world.why("late(E, T)"), world.events()]
    results += [world.why_not('state(E, in, P) @(as_of="1970-06-01")'), world.report()]
    for text in map(str, results):
        assert "1971" in text and "31536000" not in text and "1971-01-01" not in text
    assert world.query("late(E, T)").rows == [("event:feast", 31536000)]


def test_an_exact_time_is_never_printed_as_a_vague_one(world):
    world.ingest_structured(fact("mood", "calm", "1887-01-01"))
    world.ingest_structured(fact("job", "clerk", "1887"))
    assert "1887-01-01" in str(world.state("person:bo", "mood"))


def test_days(load, world):
    load("Bo,mood,b,Day 3 morning\nBo,mood,a,Day 2 23:00\nBo,mood,c,4")
    assert world.ask("history of bo's mood").text.splitlines() == [
        "from Day 2 23:00 until Day 3 morning: a",
        "from Day 3 morning until Day 4: b",
        "from Day 4: c",
    ]


@pytest.mark.parametrize("name", ["aeon-date-limits.csv", "aeon-timeline.csv"])
def test_aeons_spellings(shared, load, world, name):
    with open(shared / "data" / name, encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["Start Date"] < "~" and row["End Date"]]
    rows = [row for row in rows if row["Start Date"] not in ("", row["End Date"])]
    lines = (f"obj:e{n},mood,x,{r['Start Date']},{r['End Date']},{r['Narrative Position']}"
             for n, r in enumerate(rows))  # fmt: skip
    load("\n".join(lines), header="Who,Property,Value,From,To,Chapter")
    starts = [world.history(f"obj:e{n}", "mood")[0].valid_from for n in range(6)]
    if name == "aeon-date-limits.csv":
        assert starts == sorted(starts) and world.show_time(starts[3]) == "0099-10-18"
    else:
        assert world.show_time(starts[0]) == "1933-02-07 01:17"


def test_a_table_of_facts_keeps_dates_and_chapters(load, world):
    load(
        "Bo,mood,a,44 BC,1.9\nBo,mood,b,1970-01-01 00:10,1.10\nBo,job,c,,Epilogue", header=CHAPTERS
    )
    fabulog("export", "story.world", "-o", "out.csv")
    for key in ("mood", "job"):
        ours, theirs = (w.history("thing:bo", key) for w in (world, open_world("out.csv")))
        assert [(i.valid_from, i.facts[0].told_at) for i in ours] == [
            (i.valid_from, i.facts[0].told_at) for i in theirs
        ]


def test_a_calendar_is_kept_and_cannot_move_dates(world):
    world.set_calendar(REALM)
    world.ingest_structured(fact("mood", "calm", "35 Frostfall 2"))
    assert World("story.world").calendar == REALM
    assert world.query('moment(_T), D = days_between("1 Thaw 1", _T)').rows == [(54,)]
    with pytest.raises(BadArgument, match="--sync"):
        world.set_calendar({"months": {"Frostfall": 41}})


@pytest.mark.parametrize(
    ("goal", "rows"),
    [
        ('moment(_T), "1923-10-05" = _T', [()]),
        ('moment("5 October 1923")', [()]),
        ('moment(_T), _T != "1923-10-05"', []),
        ("moment(_T), state(_, born, _B), _T > _B", [()]),
        ('M = month("March 1887"), not { _ = day("March 1887") }', [(3,)]),
        ('A = years_between("2000-02-29", "2001-02-28"), B = year("44 BC")', [(0, -43)]),
        ('not { _ = year("soon") }', [()]),
    ],
)
def test_dates_in_rules(world, goal, rows):
    world.ingest_structured([fact("mood", "calm", "1923-10-05"), fact("born", "2 May 1900")])
    assert world.query(goal).rows == rows


def test_a_users_own_names_win(world):
    world.add_rules("day(3). late(D) :- day(D), year(D) > 5.", functions={"year": lambda n: 2 * n})
    assert world.query("late(D)").rows == [(3,)]


def test_a_chapter_is_inserted_and_the_others_stay(load, world):
    rows = ["Bo,location,Hall,1,Prologue", "Bo,location,Mill,2,1.9", "Bo,location,Inn,4,2.1"]
    load("\n".join(rows), header=CHAPTERS)
    done = load("\n".join([*rows, "Bo,location,Yard,3,1.10"]), header=CHAPTERS, sync=True)
    assert (done.files[0].added, done.files[0].withdrawn) == (1, 0)
    limits = {"prologue": "hall", 1.9: "mill", "1.10": "yard", 1: "yard", "Chapter 2": "inn"}
    for limit, place in limits.items():
        assert world.locate("thing:bo", told_as_of=limit) == [f"place:{place}"]
    assert "told at 1.10" in str(world.state("thing:bo", "in", as_of=3))


def test_decimals_between_chapters_stay_decimals(load, world):
    load("Bo,a,1,1,1\nBo,b,1,1,1.25\nBo,c,1,1,1.5", header=CHAPTERS)
    assert world.query("told_at(_, N)").rows == [(1,), (1.25,), (1.5,)]


def test_titles_are_told_in_order_and_one_can_be_inserted(load, world):
    header, rows = "Who,Property,Value,Chapter", ["Bo,mood,a,The Storm", "Bo,mood,c,Aftermath"]
    load("\n".join(rows), header=header)
    load("\n".join([rows[0], "Bo,mood,b,Wreck", rows[1]]), header=header, sync=True)
    assert [stay.value for stay in world.history("thing:bo", "mood")] == ["a", "b", "c"]
    assert world.ask("what is bo's mood as told by Wreck").values == ["b"]


def test_yaml_keeps_a_chapters_zero_and_reads_exponents(load, world):
    item = "- {who: Bo, property: gold, value: %s, from: %s, chapter: %s}\n"
    load(item % ("+1", 1, "1.9") + item % ("1e3", 2, "1.10"), "plot.yaml")
    assert [world.state("thing:bo", "gold", told_as_of=n).value for n in ("1.9", "1.10")] == [
        1,
        1000,
    ]


def test_rows_that_landed_on_1970_are_kept_and_moved_by_a_sync(load, world):
    rows = "Bo,alive,yes,\nBo,alive,no,1811-05-01"
    load(rows)
    world.close()
    with sqlite3.connect("story.world") as file:  # as format 1 first had it
        for table in ("rows", "settings", "batches"):
            file.execute(f"ALTER TABLE {table} DROP COLUMN checksum")
        file.execute("PRAGMA user_version = 1")
        file.execute("DELETE FROM settings WHERE name IN ('times', 'undated_until', 'last_row')")
        file.execute("DELETE FROM batches WHERE key LIKE 'read:%'")
        file.execute("UPDATE settings SET value = 0 WHERE name = 'cursor'")
        file.execute("UPDATE rows SET valid_from = 0 WHERE seq = 1")
    file.close()
    shutil.copy("story.world", "old.world")
    with World("old.world") as old:
        assert old.state("person:bo", "alive").value is True
        import_files(old, Path("plot.csv"), sync=True)
        assert (old.state("person:bo", "alive").value, old.check().hints) == (False, [])
