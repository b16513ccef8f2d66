"""A corpus, on a scheduler with two worker processes on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import namedtuple
from pathlib import Path

import pytest
from distributed import LocalCluster
from pyarrow import parquet

from fabulog import BadArgument, BadFile, ClusterError, Corpus, RuleError, World
from fabulog.corpus import cluster, results
from fabulog.formats import import_into, open_world
from support.commands import fabulog

WORKS = ["night-watch", "the-ferry", "the-will"]
ALONE = [("the-ferry", "person:berit"), ("the-will", "person:dario")]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def address():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
        yield running.scheduler_address


@pytest.fixture
def corpus(address):
    opened = []

    def make(source="plays", **options):
        opened.append(Corpus(source, address, **{"cache": "cache"} | options))
        return opened[-1]

    yield make
    for each in opened:
        each.close()


def test_the_rows_are_those_of_each_world_alone(corpus):
    goal = "heard(Who, _S), state(_S, text, Text)"
    found = corpus().query(goal)
    expected = [(w, *row) for w in WORKS for row in open_world(f"plays/{w}.xml").query(goal)]
    assert (found.columns, found.rows) == (["work", "Who", "Text"], expected)
    assert found.to_pandas().shape == (len(found), 3) and not found.failures


def test_rules_parameters_functions_and_perspective(corpus):
    Path("inner.dl").write_text("loud(Who, shout(Who)) :- soliloquy(_, Who).")
    Path("mine.dl").write_text('.include "inner.dl".')
    plays = corpus(functions={"shout": lambda text: text.upper()})
    found = plays.query("loud(Who, Name)", {"Who": "person:berit"}, rules="mine.dl")
    assert found.rows == [("the-ferry", "PERSON:BERIT")]
    assert plays.query("soliloquy(_, Who)", told_as_of=0).columns == ["work", "Who"]
    assert plays.query("word_count(_, N)", order_by="-N", limit=1).rows[0] == ("night-watch", 16)


def test_a_mistake_is_raised_before_any_work_is_read(corpus):
    for goal, rules in (("soliloqy(S, W)", None), ("p(X)", "p(X) :- ."), ("heard(X)", None)):
        with pytest.raises(RuleError):
            corpus().query(goal, rules=rules)
    with pytest.raises(BadArgument, match="cannot be sent"), open("plays/study.dl") as held:
        corpus().map(lambda world, lock=held.buffer.raw: lock)
    assert not list(Path("cache").rglob("*.world"))
    (warning,) = corpus().query("state(X, agnet, Y)").warnings
    assert warning.startswith("night-watch and 2 more") and "`agent`" in warning


def test_works_are_found_and_named():
    for name in ("b/the-will.xml", "b/emma.entities", "b/emma.quotes", "b/cover.png", "LICENSE.md"):
        Path("plays", name).parent.mkdir(exist_ok=True)
        Path("plays", name).touch()
    names = ["b/the-will.xml", "emma", "night-watch", "the-ferry", "the-will.xml"]
    assert list(Corpus("plays").works) == names
    assert list(Corpus("plays/**/the-*.xml").works) == [
        "b/the-will.xml",
        "the-ferry",
        "the-will.xml",
    ]
    assert list(Corpus([Path("plays/the-will.xml"), "plays/the-*"]).works) == WORKS[1:]
    for source in ("plais", "plays/*.tei", []):
        with pytest.raises(BadFile, match="no file"):
            Corpus(source)


def test_any_kind_of_file_is_a_work(corpus):
    Path("mixed").mkdir()
    Path("mixed/sheet.csv").write_text("entity,attribute,value\nobj:key,in,place:hall\n")
    fact = {"entity": "obj:key", "attribute": "in", "value": "place:den"}
    Path("mixed/facts.jsonl").write_text(json.dumps(fact))
    with World("mixed/saved.world") as world:
        world.ingest_structured(fact)
        world.add_rules("mine(1).", save=True)
    found = corpus("mixed").query("inside(obj:key, P)")
    assert found.rows == [("facts", "place:den"), ("saved", "place:den"), ("sheet", "place:hall")]
    own = corpus("mixed").query("mine(N)")
    assert (own.columns, own.rows, len(own.failures)) == (["work", "N"], [("saved", 1)], 2)


def test_only_new_content_is_read(corpus):
    assert corpus().query("soliloquy(_, Who)").read == 3
    os.rename("plays/the-ferry.xml", "plays/the-ferry-2.xml")
    will = Path("plays/the-will.xml")
    will.write_text(will.read_text().replace("ario", "arko"))
    found = corpus().query("soliloquy(_, Who)")
    assert found.rows == [("the-ferry-2", "person:berit"), ("the-will", "person:darko")]
    assert found.read == 1


def test_a_damaged_cache_is_read_again(corpus):
    corpus().query("soliloquy(_, Who)")
    kept = sorted(Path("cache").rglob("*.world"))
    for file in kept:
        file.chmod(0o644)
    kept[0].write_bytes(b"not a world")
    kept[1].write_bytes(kept[1].read_bytes()[:9000])
    kept[2].with_suffix(".json").unlink()
    found = corpus().query("soliloquy(_, Who)")
    assert (found.rows, found.read) == (ALONE, 3)


def test_a_stopped_run_resumes(corpus):
    def stop(_stage, done, _total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        corpus(progress=stop).query("soliloquy(_, Who)")
    found = corpus().query("soliloquy(_, Who)")
    assert found.rows == ALONE and found.read <= 1


def test_a_bad_file_or_a_work_over_budget_costs_only_itself(corpus):
    Path("plays/torn.xml").write_text("<TEI><text>")
    Path("plays/scan.pdf").write_text("%PDF")
    goal = "soliloquy(_, Who), count { Who = person:dario, _N = range(10 ** 6) } >= 0"
    found = corpus(["plays", "gone.xml"], max_rows=50_000).query(goal)
    assert found.rows == ALONE[:1]
    kinds = {failure.work: failure.kind for failure in found.failures}
    assert kinds == dict.fromkeys(["gone", "scan", "torn"], "BadFile") | {
        "the-will": "BudgetExceeded"
    }
    assert "torn.xml:1" in found.failures[-1].cause


def test_checks_name_the_file_and_line(corpus):
    rule = 'violation(alone, Who, T, "talks alone") :- soliloquy(S, Who), event(S, _, T).'
    found = corpus().check(rules=rule)
    assert {row[:3] for row in found} == {(work, "alone", who) for work, who in ALONE}
    assert "the-ferry.xml:" in found.dicts()[0]["sources"]
    assert corpus().check().columns == found.columns


def test_times_print_as_each_work_writes_them(corpus):
    Path("dated.csv").write_text("entity,attribute,value,valid_from\nobj:key,in,place:a,1911-03-05")
    found = corpus(["dated.csv", "plays/the-will.xml"]).query("moment(T) limit 1")
    assert " ".join(str(found).split()[4:]) == "dated 1911-03-05 the-will 1"
    assert found.rows[0][1:] == open_world("dated.csv").query("moment(T)").rows[0]


def test_measures_and_any_function(corpus):
    plays, Pair = corpus(), namedtuple("Pair", "left right")
    assert plays.measure("network").rows[0] == ("night-watch", 4, 0.5, 1.5, 2)
    berit = ("the-ferry", "person:berit", "Berit", "female", 2, 3, 32, 2, 2)
    assert berit in plays.measure("characters").rows
    assert plays.measure("company").columns == plays.map(World.company).columns
    for returned, columns, row in (
        (7, ["value"], (7,)),
        ([Pair(1, "a")], ["left", "right"], (1, "a")),
        ({"work": None, "b": [1]}, ["work_", "b"], (None, [1])),
    ):
        found = plays.map(lambda _, given: given, returned)
        assert (found.columns[1:], found.rows) == (columns, [(work, *row) for work in WORKS])
    writing = plays.map(lambda world: world.merge("person:antonio", "person:x").ids and None)
    assert not writing.failures and len(plays.query("speaker(_, person:x)")) == 0
    assert {f.cause for f in plays.map(lambda _: 1 / 0).failures} == {
        "ZeroDivisionError: division by zero"
    }


def test_results_are_written_from_disk(corpus, monkeypatch):
    monkeypatch.setattr(results, "_MOST_BYTES_IN_MEMORY", 10)

    def row(world):
        alone = len(world.query("soliloquy(S, _)"))
        return {"n": alone or 0.5, "text": "=é", "mixed": alone or "none", "big": 2**60} | (
            {"extra": True} if alone == 2 else {}
        )

    found = corpus().map(row)
    found.to_parquet("out.parquet")
    found.to_csv("out.csv")
    assert parquet.read_table("out.parquet").to_pydict() == {
        "work": WORKS,
        "n": [0.5, 1, 2],
        "text": ["=é"] * 3,
        "mixed": ["none", "1", "2"],
        "big": [2**60] * 3,
        "extra": [None, None, True],
    }
    assert Path("out.csv").read_text("utf-8") == "\ufeff" + found.to_csv()
    assert found.to_csv().splitlines()[1] == f"night-watch,0.5,'=é,none,{2**60},"
    assert "rows" not in vars(found)


def test_a_second_set_of_rules(corpus):
    rules = "works(Who, N) :- N = count { row(_, Who) }."
    found = corpus().query("speaker(_, Who)").then("works(Who, N), N > 1", rules)
    assert found.rows == [("person:antonio", 2)]
    assert corpus().query("aside(_, Who)").then("N = count { row(_, _) }").rows == [(0,)]


def test_a_worker_that_is_killed_once_costs_nothing(corpus, tmp_path):
    def fragile(world):
        if world.query("speaker(_, person:berit)") and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return world.query("soliloquy(_, Who)")

    found = corpus().map(fragile)
    assert (tmp_path / "killed").exists() and (found.rows, found.failures) == (ALONE, [])


def test_a_work_that_kills_every_worker_costs_only_itself(monkeypatch):
    # Each death costs a new process. With no retry by Dask, the innocent are suspects too.
    monkeypatch.setitem(cluster._LOCAL, "distributed.scheduler.allowed-failures", 0)

    def deadly(world):
        if world.query("speaker(_, person:frode)"):
            os.kill(os.getpid(), signal.SIGKILL)
        return world.query("soliloquy(_, Who)")

    with Corpus("plays", workers=1) as plays:
        found = plays.map(deadly)
    assert found.rows == ALONE
    assert [failure[:2] for failure in found.failures] == [("night-watch", "KilledWorker")]


def test_a_function_that_hangs_costs_only_its_work(corpus, tmp_path):
    def stuck(_world):
        try:
            (tmp_path / "first").touch(exist_ok=False)
        except FileExistsError:
            return 1
        return re.match("(a+)+b", "a" * 99)  # holds the interpreter's lock

    for name in "abc":
        Path(f"{name}.csv").write_text("entity,attribute,value\nobj:key,in,place:a")
    found = corpus("*.csv", timeout=2).map(stuck)
    (failure,) = found.failures
    assert failure.kind == "TimedOut" and "--timeout" in failure.cause
    assert found.rows == [(name, 1) for name in "abc" if name != failure.work]


def test_a_function_is_never_run_where_it_could_not_be_stopped(corpus):
    here = Path("here").absolute()
    plays = corpus(
        "plays/the-will.xml",
        functions={"pid": lambda mine: here.touch() if mine == os.getpid() else 1},
    )
    found = plays.query("N = pid(Mine)", {"Mine": os.getpid()})
    assert (found.columns, found.rows) == (["work", "N"], [("the-will", 1)]) and not here.exists()
    with pytest.raises(RuleError):
        plays.query("N = pid(1, 2)")


def test_a_hang_in_a_worker_with_no_nanny_ends_the_work(tmp_path):
    def stuck(_world):
        while not (tmp_path / "over").exists():
            time.sleep(0.05)

    Path("a.csv").write_text("entity,attribute,value\nobj:key,in,place:a")
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as threads:
        with Corpus("a.csv", threads, timeout=0.1) as works:
            found = works.map(stuck)
        (tmp_path / "over").touch()
    assert [failure.kind for failure in found.failures] == ["TimedOut"]


def test_the_cache_keeps_to_its_limit(corpus):
    def read(*names, **options):
        found = [corpus(f"{name}.csv", **options).query("inside(obj:key, P)") for name in names]
        assert [each.rows for each in found] == [[(name, f"place:{name}")] for name in names]
        return [each.read for each in found]

    for name in "abc":
        Path(f"{name}.csv").write_text(f"entity,attribute,value\nobj:key,in,place:{name}")
    assert read("a", "b", "a") == [1, 1, 0]
    two = sum(file.stat().st_size for file in Path("cache").rglob("*.world")) / 1e6 * 1.2
    mine = next(Path("cache").rglob("*.world")).with_name("mine.world")
    mine.write_bytes(bytes(10**6))
    assert read("c", "a", "c", "b", max_cache_mb=two) == [1, 0, 0, 1]
    assert len(list(Path("cache").rglob("*.world"))) == 3 and mine.exists()
    assert read("a", "a", max_cache_mb=0.001) == [1, 1]
    assert list(Path("cache").rglob("*.world")) == [mine]


@pytest.mark.parametrize("name", ["timeout", "max_cache_mb"])
@pytest.mark.parametrize("limit", [0, -1, "5", float("nan")])
def test_a_bad_limit_is_refused(name, limit):
    with pytest.raises(BadArgument, match=name):
        Corpus("plays", **{name: limit})


def test_a_partial_answer_warns_of_a_disputed_key(corpus):
    Path("a.csv").write_text("entity,attribute,value\nobj:key,colour,red\nobj:key,colour,blue")
    goal = "state(obj:key, colour, C)"
    found, (own,) = corpus("a.csv").query(goal), open_world("a.csv").query(goal).warnings
    assert len(found) == 1 and "disputed" in own.message
    assert f"a: {own.span.place}: {own.message}. {own.hint}" in found.warnings


def test_a_cluster_that_is_not_there_or_has_no_workers(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.5)
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    with socket.socket() as deaf, pytest.raises(ClusterError, match="Cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        Corpus("plays", f"tcp://127.0.0.1:{deaf.getsockname()[1]}").query("1 = 1")
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 10)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, Corpus("plays", empty) as plays:
        assert [failure.kind for failure in plays.query("1 = 1").failures] == ["ClusterError"] * 3


def test_a_plain_script_needs_no_guard_and_ends_cleanly():
    Path("study.py").write_text(
        "from fabulog import Corpus\n"
        "def alone(world): return len(world.query('soliloquy(S, _)'))\n"
        "print(Corpus('plays', workers=1).map(alone).rows)\n"
        "plays = Corpus('plays', workers=1)\n"
        "print(plays.map(alone).read)\n"
    )
    done = subprocess.run([sys.executable, "study.py"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == (f"{list(zip(WORKS, range(3), strict=True))}\n0\n", "")


def test_the_command(address):
    run = ["corpus", "plays", "--scheduler", address, "--cache", "cache"]
    asked = [*run, "--rules", "plays/study.dl", "--query", "part(W, Sex, N, Alone)"]
    assert fabulog(*asked, "-o", "out.parquet").status == 0
    assert parquet.read_table("out.parquet").column_names == ["work", "W", "Sex", "N", "Alone"]
    then = fabulog(*asked, "--then", "alone(Sex, _)", "--then-rules", "plays/totals.dl", "--csv")
    assert then.out.split() == ["Sex", "female", "male"] and "0 had to be read" in then.err
    Path("mine.py").write_text("def size(world):\n    return {'full': world.head > 0}")
    Path("plays/torn.xml").write_text("<")
    called = fabulog(*run, "--functions", "mine.py", "--call", "size", "--json")
    data = json.loads(called.out)
    assert (
        data["rows"] == [[work, True] for work in WORKS] and data["failures"][0]["work"] == "torn"
    )
    assert called.status == 1 and "failed: torn: " in called.err
    for bad in (
        run,
        [*asked, "-o", "out.xlsx"],
        [*asked, "-o", "no/out.csv"],
        [*asked, "--then", "("],
    ):
        assert fabulog(*bad).status == 2


def test_two_plays_in_one_world_are_warned_of():
    assert import_into("one.world", "plays/the-ferry.xml").warnings == []
    (warning,) = import_into("one.world", "plays/the-will.xml").warnings
    assert "person:antonio of each are now one person" in warning
    assert import_into("one.world", "plays/the-will.xml").warnings == []
    assert "times overlap" in fabulog("ask", "plays", "?- 1 = 1").err
