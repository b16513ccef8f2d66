"""Whatever goes in, only a FabulogError comes out."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabulog import FabulogError, Item, Program, World
from fabulog.ask.parser import ENDINGS, FORMS
from fabulog.world.perspective import AXES
from support.shorthand import at, fact

LOOP = []
LOOP.append(LOOP)
ODD = [
    *(None, True, 0, -1, 2**63, 10**5000, 1.5, 1e308, float("nan"), float("inf"), 1j),
    *(Decimal("sNaN"), Decimal("1e999999"), Decimal("0.1"), Fraction(1, 3), Fraction(10**400)),
    *("", " ", "\x00", "\ud800", "x:\ud800", "a:1", "attr:", "__world__", "knows:", "9999-12-31"),
    *(b"x:a", [], [None], [[]], ["\ud800"], {}, {1: 2}, {"gt": "a"}, {"$decimal": []}, {1}, LOOP),
    *(date.min, datetime.max.replace(tzinfo=UTC), timedelta(1), object(), len, int),
]
USUAL = {
    **dict.fromkeys(("entity", "a", "x", "ids", "observer", "text"), "x:a"),
    **dict.fromkeys(("container", "b", "value"), "x:b"),
    **dict.fromkeys(("attribute", "aspect"), "in"),
    "id": "a:1",
    "goals": "inside(X, Y)",
    "question": "where is a",
    "op": "==",
    "items": [fact("x:c in x:b")],
    "lines": [],
}
EXCEPT = {
    "aggregate": {"op": "sum"},
    "add_rules": {"text": "mine(1)."},
    "declare": {"attribute": "gold", "fold_policy": "accrue"},
    "frame_diff": {"a": "canon", "b": "knows:x:a"},
}
VERBS = [
    name
    for name, _ in inspect.getmembers(World, inspect.isfunction)
    if not name.startswith("_") and name != "close"
]

leaves = st.sampled_from([*ODD, "x:a", "x:b", "in", "canon"]) | st.text(max_size=8) | st.floats()
keys = st.sampled_from(["gt", "lt", "approx", "$decimal", "policy", "constraints", "\ud800", 1])
values = leaves | st.lists(leaves, max_size=3) | st.dictionaries(keys, leaves, max_size=2)


def small_world():
    world = World(max_rows=20_000)
    world.ingest_structured([at(1, "x:a in x:b"), fact("x:b connects_to x:c")])
    world.ingest_structured([fact("x:a in x:c", frame="knows:x:a"), fact("x:a name Ada")])
    return world


def attempt(function, *args, **keywords):
    try:
        result = function(*args, **keywords)
        if isinstance(result, Iterator):
            list(result)
    except FabulogError as error:
        assert 0 < len(str(error)) < 20_000
        return None
    str(result)
    return result


def arguments(function):
    """The usual values for what a function requires, and the names of all that it takes."""
    parameters = dict(inspect.signature(function).parameters)
    required = [p.name for p in parameters.values() if p.default is p.empty and p.kind < 2]
    names = [p.name for p in parameters.values() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    usual = {name: USUAL.get(name, "x:a") for name in required}
    return usual | EXCEPT.get(function.__name__, {}), names + [*AXES] * (
        "perspective" in parameters
    )


def check_arguments(function, usual, names):
    found = {}
    for name in names:
        for number, value in enumerate(ODD):
            try:
                attempt(function, **usual | {name: value})
            except Exception as error:
                found.setdefault((name, repr(error)[:100]), f"ODD[{number}]")
    assert not found, "".join(f"\nescaped: {where} {what}" for what, where in found.items())


@pytest.mark.parametrize("verb", VERBS)
def test_every_argument_of_every_verb(verb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with small_world() as world:
        usual, names = arguments(getattr(world, verb))
        callbacks = {"examine", "progress"} if verb == "ingest" else set()  # raise as they like
        check_arguments(getattr(world, verb), usual, {*usual, *names} - callbacks)
        # Some of the odd values are ids, and only an erasure changes the past.
        assert world.locate("x:a", asserted_as_of=1) == ([] if verb == "erase" else ["x:b"])


def test_every_argument_of_a_world_and_a_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def use(**keywords):
        with World(**keywords) as world:
            world.ingest_structured(fact("x:a in x:b"))
            return world.query("inside(X, Y)")

    def solve(text="p(X) :- e(X).", cell=1, row=(1,), rows=(), goals="p(X)", **keywords):
        model = Program(text).solve(**{"facts": {"e": [(cell,), row], "f": rows}} | keywords)
        return len(model.query(goals).rows)

    text = ".decl f(x). p(X) :- e(X), not f(X)."
    check_arguments(use, {}, arguments(World)[1])
    names = ["text", "cell", "row", "rows", "goals", *arguments(Program(text).solve)[1]]
    assert solve(text) == 1
    check_arguments(solve, {"text": text}, names)


@settings(max_examples=100)
@given(
    st.sampled_from(["in", "mood", "name", "kind", "same_as", "holds", "caused_by", "arity"]),
    values,
    st.dictionaries(st.sampled_from([*Item.model_fields, "source_doc", 7]), values, max_size=2),
    st.sampled_from([None, "literal", "unresolved", "delta"]),
)
def test_items(attribute, value, fields, value_type):
    item = {"entity": "x:a", "attribute": attribute, "value": value, "value_type": value_type}
    with World() as world, World() as copy:
        receipt = attempt(world.ingest_structured, [item | fields], key="k")
        assert (world.head > 0) == (receipt is not None)
        if receipt is not None:
            attempt(world.snapshot, "x:a"), attempt(world.resolve, "x:a", attribute)
            assert copy.restore(world.dump()).head == world.head


TERMS = ["X", "Y", "_", "x:a", "in", "0", "-1", "0.5", "1e308", "1e3999", '"\\ud800"', '""', "true"]
CALLS = ["abs", "ln", "exp", "sqrt", "floor", "min", "concat", "lower", "nowhere"]
SIGNS = [*'().,{}@"%\\\n', ":-", "not", "?-", ".decl", ".use", "é", "\u0301", "\x00", "\ud800"]


def spelt(template, *parts):
    return st.tuples(*parts).map(lambda chosen: template.format(*chosen))


pick = st.sampled_from
plain = pick(TERMS)
terms = st.one_of(
    plain,
    spelt("{} {} {}", plain, pick(["+", "-", "*", "/", "//", "**", "mod"]), plain),
    spelt("{}({})", pick(CALLS), plain | spelt("{}, {}", plain, plain)),
)
atoms = st.one_of(
    spelt("{}({}, {})", pick(["p", "inside", "same", "reachable"]), plain, terms),
    spelt("{}({}, {}, {})", pick(["state", "changed", "event"]), plain, plain, plain),
    spelt("inside(X, {}) @({}={})", plain, pick(AXES), terms),
    spelt("{} {} {}", plain, pick(["=", "=", "!=", "<"]), terms),
)
goals = st.one_of(
    atoms,
    spelt("not {}", atoms),
    spelt("Y = {} {{ {} }}", pick(["count", "sum(X)", "avg(X)", "min(X)", "max(1)"]), atoms),
)
bodies = st.lists(goals, min_size=1, max_size=3).map(", ".join)


@st.composite
def marred(draw, texts):
    text = draw(texts)
    if draw(st.booleans()):
        return text
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(pick(SIGNS) | st.text(max_size=2)) + text[start + 1 :]


@settings(max_examples=150)
@given(marred(bodies), terms)
def test_rules_and_goals(body, head):
    rules = f"p(1, 2). p(X, {head}) :- p(X, Y), {body}."
    with suppress(FabulogError):
        Program(rules).solve({}, max_rows=2000).query("p(X, Y)")
    with small_world() as world:
        attempt(world.query, body)
        attempt(world.add_rules, rules)
        attempt(world.query, "p(X, Y)", max_rows=2000)


@st.composite
def questions(draw):
    words = f"{draw(pick(FORMS))} {draw(pick(['', *ENDINGS]))}".replace("'s", " 's").split()
    fillers = pick(["a", "ada", "x:b", "in", "holds", "3", "1e999", "2031-13-01", '""', "a:0", "'"])
    filled = [draw(fillers) if word.isupper() else word.strip("[]") for word in words]
    return " ".join(filled).replace(" 's", "'s")


@settings(max_examples=200)
@given(marred(questions()) | spelt("{} {}", pick(["?-", "why", "why not"]), bodies), pick([0, 1]))
def test_questions(question, in_a_mind):
    with small_world() as world:
        attempt(world.ask, question, frame="knows:x:a" if in_a_mind else None)
        assert world.head == 4
