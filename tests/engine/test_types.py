"""Column types, and constants that can never match."""

import os
from random import Random

import pytest

from fabulog import BadArgument, Program, RuleError, World
from fabulog.common.values import to_engine
from fabulog.errors import BadFile
from fabulog.sources.tables.relations import read_relations
from support import rich_programs
from support.naive import Atom
from support.printers import spell, to_fabulog
from support.random_programs import MIXED, random_case

WORDS = "word(son, child). word(wife, spouse). size(box, 1). "
TYPES = ".decl age(who: id, years: number). .decl light(colour: [red, green], note: text). "


def marked(diagnostics):
    return [(each.span.text, each.hint) for each in diagnostics]


@pytest.mark.parametrize(
    ("rules", "constant", "meant"),
    [
        ("r(W) :- word(W, chlid).", "chlid", "child"),
        ("k(K) :- word(_, K). j(K) :- k(K). j(K) :- j(K), k(K). r :- j(chlid).", "chlid", "child"),
        ("r(W) :- word(W, _), not word(W, chlid).", "chlid", "child"),
        ("r(W) :- K = chlid, word(W, K).", "chlid", "child"),
        ("r(W) :- word(W, K), chlid != K.", "chlid", "child"),
        ("r(W) :- word(W, K), (K = spouse ; K = chlid).", "chlid", "child"),
        ("r(N) :- N = count { word(_, chlid) }.", "chlid", "child"),
        ('r(W) :- word(W, "CHILD").', '"CHILD"', "child"),
        ('r(X) :- size(X, "1").', '"1"', "1"),
        ('r(X) :- size(X, N), N + 1 > "5".', '"5"', "5"),
        ('code("1"). r :- code(1).', "1", '"1"'),
        ('town("New York"). r :- town("New Yrok").', '"New Yrok"', '"New York"'),
    ],
)
def test_a_constant_that_cannot_match_is_mended(rules, constant, meant):
    expected = [(constant, f"Did you mean `{meant}`?")]
    assert marked(Program(WORDS + rules).warnings) == expected
    assert marked(World().add_rules(WORDS + rules)) == expected


@pytest.mark.parametrize(
    "rules",
    [
        "r(W) :- given(W, chlid).",
        "word(W, K) :- given(W, K). r(W) :- word(W, chlid).",
        "k(upper(K)) :- word(_, K). r :- k(chlid).",
        "n(0). n(N + 1) :- n(N), N < 9. r :- n(7).",
        "k(K) :- (word(_, K) ; K = chlid). r :- k(chlid).",
        "same(X, X) :- is_text(X). r :- same(chlid, chlid).",
        "r(X) :- size(X, N), N != 0, N > 7.",
        "debug(false). r :- debug(true).",
        ".decl mode(m: [easy, hard]). mode(easy). r :- mode(hard).",
        "r(W) :- _R = rank(W, K) { word(W, K), W != son }, W = wife.",
        "p0(a). p0(X) :- p39(X). p20(b). r :- p19(b). "
        + " ".join(f"p{n + 1}(X) :- p{n}(X)." for n in range(39)),
    ],
)
def test_what_may_match_is_left_alone(rules):
    assert Program(WORDS + rules).warnings == []


def test_facts_given_later_open_a_column():
    program = Program(WORDS + "r(W) :- word(W, chlid).")
    assert program.warnings_given(["word"]) == []
    assert program.warnings_given(["size"]) == program.warnings
    assert program.solve({"word": [("a", "b")]}).query("word(W, chlid)").warnings == []


def test_a_query_hears_only_of_slips():
    for subject in Program(WORDS).solve(), World(rules=WORDS):
        assert marked(subject.query("word(W, chlid)").warnings) == [
            ("chlid", "Did you mean `child`?")
        ]
        assert subject.query("word(W, uncle)").warnings == []


def test_a_world_may_merge_ids_and_has_any_values():
    rules = "vip(person:ada). r :- vip(person:adam). k(V) :- state(_, kind, V). s :- k(chlid)."
    assert World().add_rules(rules) == []


@pytest.mark.parametrize(
    ("rules", "place", "said"),
    [
        ('age(person:ada, "7").', '"7"', "Did you mean `7`?"),
        ("age(ada, 7).", "ada", "column `who` of `age` takes an id, not `ada`"),
        ("light(gren, N) :- light(red, N).", "gren", "Did you mean `green`?"),
        ("r :- light(red, _), not light(blue, _).", "blue", "takes `green` or `red`"),
        ("r :- light(C, _), C != gren.", "gren", "Did you mean `green`?"),
        ("c(C) :- light(C, _). r :- c(gren).", "gren", "Did you mean `green`?"),
        ("r(X) :- age(_, X), light(_, X).", "X", "`X` is a number, but column `note`"),
        ("n(X) :- age(_, X). light(red, Y) :- n(Y).", "Y", "`concat(Y)`"),
        ("light(red, N + 1) :- age(_, N).", "N + 1", "`N + 1` is a number"),
        ("r(T * 2) :- light(_, T).", "T", "arithmetic takes a number"),
        ("r :- age(_, N), light(_, T), N < T.", "T", "`T` is text, but `N` is a number"),
        ("name(ada). age(W, 1) :- name(W).", "W", "`W` is `ada`"),
        (".decl age(+who: text, years).", "text", "disagree"),
    ],
)
def test_types_are_checked_before_running(rules, place, said):
    for load in Program, World().add_rules:
        with pytest.raises(RuleError) as caught:
            load(TYPES + rules)
        assert [(p.kind, p.span.text) for p in caught.value.problems] == [("type", place)]
        assert said in str(caught.value)


def test_well_typed_rules_run():
    rules = "age(person:ada, 7). light(red, W) :- age(W, N), N + 1 > 2, W = person:ada."
    for subject in Program(TYPES + rules).solve(), World(rules=TYPES + rules):
        assert subject.query("light(C, W)").rows == [("red", "person:ada")]
        with pytest.raises(RuleError, match="Did you mean `green`"):
            subject.query("light(gren, _)")


def test_copying_a_wider_column_is_doubted():
    wider = TYPES + ".decl paint(c: [red, blue]). "
    (warning,) = Program(wider + "light(C, x) :- paint(C).").warnings
    assert warning.message.startswith("`C` may be `blue`")
    assert Program(wider + "light(C, x) :- paint(C), C != blue.").warnings == []


def test_given_facts_are_checked():
    with pytest.raises(BadArgument, match="Row 1 of `age`: column `years` of `age` takes a number"):
        Program(TYPES).solve({"age": [("person:ada", 7), ("person:bo", True)]})


def test_a_data_frame_is_read_by_its_column_names():
    frame = pytest.importorskip("pandas").DataFrame({"years": [7], "who": ["person:ada"]})
    assert set(Program(TYPES).solve({"age": frame})["age"]) == {("person:ada", 7)}
    with pytest.raises(BadArgument, match="Row 0 of `age`: column `years`"):
        Program(TYPES).solve({"age": frame.astype(str)})


@pytest.mark.parametrize("text", ["007,1.50,1\n", "grade,code,n\n1,1.50,007\n"])
def test_a_type_settles_how_a_cell_is_read(tmp_path, text):
    types = Program('.decl t(n: number, code: text, grade: ["1", x]).').column_types
    wanted = {"t": ["n", "code", "grade"]}
    (tmp_path / "t.csv").write_text(text)
    assert read_relations(tmp_path, wanted, types=types) == {"t": [(7, "1.50", "1")]}
    (tmp_path / "t.csv").write_text("1,a,x\nten,b,x\n")
    with pytest.raises(BadFile, match=r"t\.csv:2: column `n` of `t` takes a number, not `ten`"):
        read_relations(tmp_path, wanted, types=types)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FABULOG_SEEDS", "20"))))
def test_every_derived_value_was_foreseen(seed):
    case = (
        rich_programs.rich_case(seed, rich_programs.WORDS) if seed % 2 else random_case(seed, MIXED)
    )
    facts = [f"{spell(Atom(name, row))}." for name, rows in case.given.items() for row in rows]
    empty = {name: [] for name, rows in case.given.items() if not rows}
    model = Program("\n".join([*facts, to_fabulog(case, Random(seed))])).solve(empty)
    column = model._compiler.rulebook.inference.column
    cells = [(n, at, v) for n in case.arities for row in model[n] for at, v in enumerate(row)]
    assert [(n, at, v) for n, at, v in cells if to_engine(v) not in column(n, at)] == []
