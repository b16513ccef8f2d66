import json
from pathlib import Path

import pytest

from fabulog import run_rule_tests
from support.commands import fabulog, write

CHAIN = "e(a, b). e(b, c)."
LONG = " ".join(f"e({n}, {(n * 7 + k) % 400})." for n in range(400) for k in (1, 2))
IN_HALL = ".add obj:key in place:hall at=1."

# Each has rules, in which `% never` marks those that must be listed, and their tests.
CASES = {
    "not asked": ("p(X) :- e(X, _).\nq(X) :- e(X, _). % never", f"{CHAIN} ?- p(a)."),
    "no row": ("p(X) :- e(X, X). % never", f"{CHAIN} ?- not p(_)."),
    "first solution": (
        "p(X) :- e(X, _).\np(X) :- e(_, X).\np(X) :- e(X, X). % never",
        f"{CHAIN} ?- p(b).",
    ),
    "inside a negation": (
        ".decl p(+x).\np(X) :- X = a.\np(X) :- X = b.\np(X) :- X = z. % never\n"
        "none :- not { e(X, _), p(X) }. % never",
        f"{CHAIN} ?- not none.",
    ),
    "one branch": (
        "p(X) :- e(X, Y), (Y = b ; Y = z).\nq(X) :- e(X, Y), (Y = b ; Y = z), e(Y, X). % never",
        f"{CHAIN} ?- p(a). ?- not q(_).",
    ),
    "tail call": ("p(X, Y) :- e(X, Y).\np(X, Z) :- e(X, Y), p(Y, Z).", f"{CHAIN} ?- p(a, _Y)."),
    "tail call to nothing": (
        "p(X, Y) :- e(X, Y).\np(X, Z) :- e(X, Y), p(Y, Z). % never",
        f"{CHAIN} ?- p(b, Y) => c.",
    ),
    "closure": ("p(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), p(Y, Z).", f"{CHAIN} ?- p(a, c)."),
    "closure of one step": (
        "p(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), p(Y, Z). % never",
        "e(a, b). ?- p(X, Y) => a, b.",
    ),
    "as wide as columns take": (
        "p(X, Y) :- e(X, Y).\np(X, Z) :- p(X, Y), e(Y, Z).\np(X, X) :- p(X, -1). % never",
        f"{LONG} ?- count {{ p(_, _) }} > 800.",
    ),
    "a constraint": ("p(X) :- e(X, _).\n:- p(z).", f"{CHAIN} ?- p(a)."),
    "beside facts": ("p(z).\np(X) :- e(X, X). % never", f"{CHAIN} ?- p(z)."),
    "concluding": (
        "state(X, seen, true) @(frame=canon) :- state(X, in, place:hall).\n"
        "state(X, lost, true) @(frame=canon) :- state(X, in, place:attic). % never",
        f"{IN_HALL} ?- state(obj:key, seen, true).",
    ),
    "a standard hook": (
        "outward(A) :- A = mood.\noutward(A) :- A = mood, 1 > 2. % never",
        f"{IN_HALL} ?- outward(mood).",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_rules_that_gave_no_row_are_listed(case):
    rules, tests = CASES[case]
    write({"r.dl": rules, "r.test.dl": tests})
    expected = [n for n, line in enumerate(rules.split("\n"), 1) if line.endswith("% never")]
    for _ in range(2 if ".add" in tests else 1):  # worlds share compiled rules
        report = run_rule_tests("r.dl", coverage=True)
        assert report, report
        assert [rule.line for rule in report.coverage.never_fired] == expected
        assert report.coverage.unfinished == []


def test_files_are_summed_by_whatever_path_they_are_included():
    shared = "p(X) :- e(X), X < 2.\np(X) :- e(X), X > 2.\np(X) :- e(X), X = 2.\n"
    write({"lib.dl": shared, "a.test.dl": '.include "lib.dl". e(1). ?- p(1).'})
    write({"sub/b.test.dl": '.include "../lib.dl". e(3). ?- p(3).'})
    done = fabulog("test", ".", "--coverage")
    lines = "never fired: lib.dl:3 p(X)\n2 of 3 rules fired, 1 never did\n2 passed, 0 failed\n"
    assert done == (0, lines, "")
    found = json.loads(fabulog("test", ".", "--coverage", "--json").out)["coverage"]
    assert found["never_fired"] == [{"file": "lib.dl", "line": 3, "text": "p(X)"}]
    assert found["files"] == [{"file": "lib.dl", "rules": 3, "fired": 2}]


def test_an_own_pack_and_a_namespace_are_counted_in_their_files():
    rules = "big(X) :- number(X), X > 1.\nsmall(X) :- number(X), X < 0.\nnumber(2).\n"
    tests = '.use "mine.dl".\n.include "geo.dl" as geo.\n?- big(2), geo::big(2).'
    write({"mine.dl": f"{rules}.export big.", "geo.dl": rules, "r.test.dl": tests})
    report = run_rule_tests("r.test.dl", coverage=True)
    assert report, report
    unfired = [(rule.file, rule.line) for rule in report.coverage.never_fired]
    assert (unfired, report.coverage.fired) == ([("geo.dl", 2), ("mine.dl", 2)], 2)


def test_explaining_a_failure_fires_nothing():
    write({"r.test.dl": "e(1).\nq(X) :- e(X).\np(X) :- e(X), X > 1, q(X).\n?- p(2)."})
    report = run_rule_tests("r.test.dl", coverage=True)
    assert (report.failed, report.coverage.fired) == (1, 0)


def test_a_search_that_is_cut_short_is_named_and_fails_no_test():
    write({"r.test.dl": "e(1).\np(X) :- e(X).\np(X) :- e(X), boom(X).\n?- p(1)."})
    report = run_rule_tests("r.test.dl", coverage=True, functions={"boom": lambda x: x / 0})
    assert report
    assert report.coverage.unfinished == ["r.test.dl:4"]


@pytest.mark.parametrize("settings", ["pre_act=pay", "pre_act={} pre_commit={}"])
def test_a_hook_takes_one_object(settings):
    write({"r.test.dl": f'.test "t" {settings}.\n?- 1 = 1.'})
    assert "one object of fields before one hook" in run_rule_tests("r.test.dl").errors[0]


def test_every_pack_has_tests():
    root = Path(__file__).parents[2]
    packs = sorted((root / "rules" / "packs").glob("*.dl"))
    assert packs
    for pack in packs:
        tests = root / "tests" / "rules" / "packs" / f"{pack.stem}.test.dl"
        assert f".use {pack.stem}." in tests.read_text(encoding="utf-8")
