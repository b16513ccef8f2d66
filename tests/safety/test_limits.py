"""The limits that docs/reference/safety.md states. Work that outgrew its input would hang here."""

import math
from functools import reduce

import pytest

from fabulog import (
    BadArgument,
    BudgetExceeded,
    FabulogError,
    Program,
    QueryError,
    Rejected,
    RuleError,
    World,
)
from support.shorthand import at, fact


def write(world, **fields):
    return world.ingest_structured(fact("x:a note hello") | fields)


def nested(depth, width=1):
    return reduce(lambda inner, _: [inner] * width, range(depth), 1)


LIMITS = {
    "text": (1_000_000, Rejected, lambda w, n: write(w, value="a" * n)),
    "nesting": (32, Rejected, lambda w, n: write(w, value=nested(n))),
    "digits": (4000, Rejected, lambda w, n: write(w, value=10 ** (n - 1))),
    "id": (500, Rejected, lambda w, n: write(w, entity="x:".ljust(n, "a"))),
    "attribute": (200, Rejected, lambda w, n: write(w, attribute="a" * n)),
    "frame": (2000, BadArgument, lambda w, n: w.locate("x:a", frame="a" * n)),
    "time": (10**18, Rejected, lambda w, n: write(w, valid_from=n)),
    "goals": (500, RuleError, lambda w, n: Program(f"q. p :- {', '.join('q' * n)}.")),
    "negations": (4, RuleError, lambda w, n: w.query(f"{'not { ' * n}inside(_, _){' }' * n}")),
    "question": (100_000, QueryError, lambda w, n: w.ask("where is ".ljust(n, "a"))),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_exact(name):
    limit, error, use = LIMITS[name]
    with World() as world:
        use(world, limit)
        head = world.head
        with pytest.raises(error):
            use(world, limit + 1)
        assert world.head == head


@pytest.mark.parametrize(("words", "said"), [(60, "too many ways"), (61, "at most 60 words")])
def test_a_tangled_or_long_question_is_refused(words, said):
    with pytest.raises(QueryError, match=said):
        World().ask("where is" + " zork" * (words - 2))


HUGE = "a b:" * 100_000
MARKS = "x:a" + "\u0301\u0316" * 200_000
MONSTERS = {
    "shared parts": lambda w: write(w, value=nested(30, width=2)),
    "shared parts as an id": lambda w: w.locate(nested(30, width=2)),
    "shared text": lambda w: write(w, value=["a" * 10**6] * 10**5),
    "a huge decimal": lambda w: write(w, value={"$decimal": 1 << 10**7}),
    "combining marks": lambda w: w.locate(MARKS),
    "a field": lambda w: write(w, **{HUGE: 1}),
    "a keyword": lambda w: w.locate("x:a", **{HUGE: 1}),
    "an operator": lambda w: w.where("a", HUGE, 1),
    "a path": lambda w: World(HUGE),
    "a rule file": lambda w: w.add_rules(f"{HUGE}.dl"),
    "rule text": lambda w: w.add_rules(" " * 50_000_001),
    "a predicate": lambda w: w.query("a" * 400_000 + "(X)"),
    "brackets": lambda w: w.query(f"X = {'(' * 5000}1{')' * 5000}"),
    "a long sum": lambda w: w.query(f"X = {'1 + ' * 5000}1"),
    "a tower of powers": lambda w: w.query("X = 9 ** 9 ** 9"),
    "comments": lambda w: w.add_rules("p(a)" + f"\n% {'comment ' * 20}" * 30_000),
    "unknown names": lambda w: w.add_rules("".join(f"p{n} :- q{n}.\n" for n in range(2000))),
    "open quotes in a rule": lambda w: w.query("p(" + '"\\' * 200_000),
    "open quotes in a question": lambda w: w.ask("?- p(" + '"\\' * 49_000),
    "apostrophes": lambda w: w.ask("where is " + "'a ‘a " * 8000),
    "joints": lambda w: w.ask("what is " + "a of " * 5000 + "a"),
}


@pytest.mark.parametrize("name", MONSTERS)
def test_a_monster_gets_a_short_refusal(name):
    with World() as world, pytest.raises(FabulogError) as refusal:
        MONSTERS[name](world)
    assert len(str(refusal.value)) < 20_000


@pytest.fixture(scope="module")
def chain():
    with World(rules="n(0). n(X + 1) :- n(X).") as world:
        links = [(n, f"x:n{n} {a} x:n{n + 1}") for n in range(1500) for a in ("in", "leads_to")]
        world.ingest_structured([at(*link) for link in links])
        yield world


def test_a_monstrous_name_names_nothing(chain):
    assert chain.refer(MARKS).status == "underdetermined"


@pytest.mark.parametrize(
    "budget", [{"max_rows": 1000}, {"max_seconds": 0.005, "max_rows": math.inf}]
)
@pytest.mark.parametrize(
    "goals",
    [
        "n(X)",
        "inside(X, Y)",
        "reachable(X, Y)",
        "state(A, in, _), state(B, in, _), state(C, in, _)",
        "moment(T), inside(x:n1400, Y) @(as_of=T)",
        "N = count { inside(_, _) }",
    ],
)
def test_a_runaway_is_stopped(chain, goals, budget):
    with pytest.raises(BudgetExceeded):
        chain.query(goals, **budget)
    assert chain.query("inside(x:n1498, Y)").rows == [("x:n1499",), ("x:n1500",)]
