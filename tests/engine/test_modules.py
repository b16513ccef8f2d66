"""Constraints, an author's own packs, and namespaces."""

import sys

import pytest

from fabulog import BrokenConstraint, Program, RuleError, World, run_rule_tests
from fabulog.text import Source
from fabulog.world.ruletext import RuleText, loaded

PATHS = ".decl edge(a, b).\npath(X, Y) :- edge(X, Y).\npath(X, Z) :- edge(X, Y), path(Y, Z).\n"
PACK = ".export big.\n.decl size(x, n).\nlimit(5).\nbig(X) :- size(X, N), limit(L), N > L.\n"
AGED = {"entity": "person:bo", "attribute": "coins", "value": -2, "valid_from": 3}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.dl").write_text(text)

    return write


def test_every_broken_constraint_is_reported_with_its_bindings():
    program = Program(":- age(Who, N), N < 0.\n:- age(_, 7).\n:- not age(ada, _).")
    assert not program.warnings
    assert list(program.solve({"age": [("ada", 1)]})) == ["age"]
    with pytest.raises(BrokenConstraint) as caught:
        program.solve({"age": [("bo", -2), ("Cy", -1)]})
    found = [(each.span.line, each.notes) for each in caught.value.problems]
    assert found == [(1, ('Who = "Cy", N = -1', "Who = bo, N = -2")), (3, ())]


def test_a_constraint_shows_what_each_alternative_binds():
    text = "a(1). b(2, 3). :- a(X) ; b(_, Y). :- a(X), (b(Z, _), Z > X ; X > 5)."
    broken = Program(text).solve(check=False).broken()
    assert [each.notes for each in broken] == [("X = 1",), ("Y = 3",), ("X = 1",)]


@pytest.mark.parametrize("text", [":- X > 3.", "a(1). :- not a(X), X > 1."])
def test_an_unsafe_constraint_is_refused(text):
    with pytest.raises(RuleError, match="unsafe_variable"):
        Program(text).solve()


def test_a_world_finds_each_constraint_apart():
    world = World(
        rules=":- state(Who, coins, N), N < 0.\n:- state(Who, coins, -2).\n"
        ":- moment(T), state(Who, coins, _) @(as_of=T)."
    )
    world.ingest_structured(AGED)
    found = sorted(world.check(), key=lambda each: each.message)
    assert found[0].message.endswith("is broken by Who = person:bo, N = -2")
    assert [(f.subject, f.t) for f in found] == [("person:bo", t) for t in (None, None, 3)]
    assert [fact.value for fact in found[0].facts] == [-2]
    world.mark_deliberate(found[0])
    assert len(world.check()) == 2


def test_one_file_under_two_names_and_nested(write):
    write(paths=PATHS, outer='.include "paths.dl" as p. far(X) :- p::path(1, X), wanted(X).')
    model = Program(
        '.include "paths.dl" as a. .include "paths.dl" as b. .include "outer.dl" as o.'
        "a::edge(1, 2). a::edge(2, 3). o::p::edge(X, Y) :- a::edge(X, Y). wanted(3). path(x)."
    ).solve({"b::edge": [(7, 8)]})
    assert model.query("a::path(1, X)").rows == [(2,), (3,)]
    assert (set(model["b::path"]), set(model["o::far"])) == ({(7, 8)}, {(3,)})
    assert model.why("a::path(1, 3)").facts == ["a::edge(1, 2)", "a::edge(2, 3)"]


def test_a_full_stop_still_ends_a_statement():
    assert list(Program("a.b.c(1).").solve()) == ["a", "b", "c"]


def test_a_pack_keeps_its_helpers(write):
    write(mine=PACK, other='.use "mine.dl". .export huge. limit(0). huge(X) :- big(X), limit(_).')
    model = Program('.use "mine.dl", "other.dl". limit(100). size(a, 9). size(b, 1).').solve()
    assert set(model["big"]) == set(model["huge"]) == {("a",)}
    assert list(model) == ["big", "huge", "limit", "size"]


def test_an_installed_pack_is_not_imported(tmp_path, monkeypatch):
    (folder := tmp_path / "sizes_pack").mkdir()
    (folder / "__init__.py").write_text("raise SystemExit")
    (folder / "pack.dl").write_text(PACK)
    (folder / "maps.dl").write_text(".export path.\n" + PATHS)
    monkeypatch.syspath_prepend(tmp_path)
    model = Program(".use sizes_pack, sizes_pack::maps. edge(1, 2).").solve({"size": [("a", 6)]})
    assert (set(model["big"]), set(model["path"])) == ({("a",)}, {(1, 2)})
    assert "sizes_pack" not in sys.modules


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('.use "mine.dl". p(X) :- limit(X).', "private to the pack `mine`"),
        ('.use "a.dl".', "a.dl → b.dl → a.dl"),
        ('.include "loop.dl".', "loop.dl → loop.dl"),
        ('.use "gone.dl".', "Cannot read gone.dl"),
        (".use json.", "pack.dl"),
        ('.use "typo.dl".', "Did you mean `big`"),
        ('.include "mine.dl" as m. p(X) :- m.big(X).', "Write `m::`"),
        ('.include "mine.dl" as m. p(X) :- m.big(X), q(X).', "written with `::`"),
        ('.include "mine.dl" as m. p(X) :- m::bug(X).', "Did you mean `m::big`"),
    ],
)
def test_mistakes(write, text, said):
    write(mine=PACK, a='.use "b.dl".', b='.use "a.dl".', loop='.include "loop.dl" as x.')
    write(typo=".export bigg. big(1).")
    with pytest.raises(RuleError, match=said):
        Program(text).solve()


def test_saved_rules_need_no_files(write, tmp_path):
    write(
        mine=PACK + 'violation(too_big, X, always, "Big.") :- big(X).',
        debts="owes(X) :- state(X, coins, N), N < 0.\n:- owes(Who).\n"
        "state(X, mood, low) @(frame=canon) :- owes(X).",
    )
    with World("w.world") as world:
        world.ingest_structured(AGED)
        rules = '.use "mine.dl". .include "debts.dl" as d. size(obj:a, 9). .decl limit(n).'
        assert world.add_rules(rules, save=True) == []
    for file in tmp_path.glob("*.dl"):
        file.unlink()
    with World("w.world") as world:
        assert world.query("d::owes(X), state(X, mood, M)").rows == [("person:bo", "low")]
        found = {each.subject: each.message for each in world.check()}
    assert found["obj:a"] == "Big." and "debts.dl>:2: `:- owes(Who).`" in found["person:bo"]


def test_a_broken_constraint_fails_its_own_test(write, tmp_path):
    write(t=":- n(X), X < 0.\n.test bad.\nn(-1).\n?- n(_).\n.test good.\nn(1).\n?- n(_).\n")
    (failed,) = [each for each in run_rule_tests(tmp_path / "t.dl").checks if not each.passed]
    assert failed.test == "bad" and failed.place.endswith("t.dl:1") and "X = -1" in failed.error


def test_a_saved_text_cannot_name_a_file(write):
    write(mine=PACK)
    for text in ('.use "mine.dl".', '.include "mine.dl" as m.'):
        with pytest.raises(RuleError):
            loaded([RuleText((Source("<saved>", text),))])
