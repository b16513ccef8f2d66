"""Whole scripts, in each style that pyDatalog teaches, print what pyDatalog prints."""

import random
import textwrap

import pytest

from fabulog import BudgetExceeded, Program, RuleError, World
from support.paths import forced
from support.pydatalog_scripts import answers, peers_answers

CREW = """
    +pay('ann', 'deck', 30); +pay('bob', 'deck', 20); +pay('cy', 'deck', 45)
    +pay('di', 'galley', 10); +pay('ed', 'galley', 12)
"""
RING = """
    +lane(1, 2); +lane(2, 3); +lane(3, 4); +lane(4, 5); +lane(5, 1); +lane(3, 6)
    lane(X, Y) <= lane(Y, X)
"""
SCRIPTS = {
    "expressions": """
        print((X == 7) & (Y == X / 2))
        print((X == True) & (X == False))
        print((X == 'harbour') & (Y == X[0] + X[-3:]) & (Z == X[::-2]))
        print((X == (1, 2) + (3, 4)) & (Y == X[1:3]) & (Z == X[:-1]))
        print((X == 3) & (Y == format_('{} of {:>4}', X, 'ten')))
        print((X == (1, 2)) & (Y == (1, 3)) & (X < Y))
        print(X.in_(range_(4)) & Y.in_((1, 2)) & (X + Y < 3) & X.not_in_([1]))
    """,
    "none": """
        +(rate[None] == 0.25); +slot(None); +slot(3); +pair((None, 1))
        price['tea'] = 8
        print(Y == price[X] * (1 - rate[None]))
        print(slot(X) & (X != None))
        print(slot(X))
        print(pair(X))
    """,
    "changes between queries": """
        wage['ann'] = 60; wage['bob'] = 110
        net[X] = wage[X] - 10
        print(net[X] == Y)
        wage['ann'] = 70
        print(net[X] == Y)
        del net[X]
        net[X] = wage[X] // 2
        print(net[X] < 50)
        +crew('ann'); +crew('bob')
        aboard(X) <= crew(X)
        aboard(X) <= (X == 'cat')
        print(aboard(X))
        -crew('ann')
        -(aboard(X) <= (X == 'cat'))
        print(aboard(X))
        -(wage['bob'] == 110)
        print(wage[X] == Y)
        aboard(X) <= None
        print(aboard(X))
    """,
    "the last clause wins": """
        f[N] = 0
        f[N] = N * f[N - 1]
        f[1] = 1
        print(f[3] == X)
        print(f[6] == 0)
        (band[X] == 'low') <= (0 <= X)
        (band[X] == 'high') <= (100 <= X)
        print(X.in_((-1, 5, 150)) & (band[X] == Y))
        steps[N] = 1 + steps[3 * N + 1]
        (steps[N] == S) <= (R == N % 2) & (R == 0) & (S == 1 + steps[N // 2])
        steps[1] = 0
        print(N.in_((6, 7, 27)) & (steps[N] == X))
    """,
    "a default under recursion": """
        +under('a', 'b'); +under('b', 'c'); +under('c', 'd'); +under('e', 'c')
        depth[X] = 0
        (depth[X] == N) <= under(X, Y) & (N == depth[Y] + 1)
        print(X.in_(('a', 'b', 'c', 'd', 'e')) & (depth[X] == N))
    """,
    "one route for each pair": RING
    + """
    (way[X, Y] == P) <= (way[X, Z] == Q) & lane(Z, Y) & (X != Y) & (P == Q + [Z])
    (way[X, Y] == P) <= lane(X, Y) & (P == [])
    print(way[1, 3] == P)
    print(way[1, 6] == P)
    (reached[X] == len_(Y)) <= (way[X, Y] == P)
    print(reached[X] == N)
    """,
    "every route, and the best": RING
    + """
    walk(X, Y, P, C) <= lane(X, Y) & (P == []) & (C == 1)
    walk(X, Y, P, C) <= (walk(X, Z, Q, D) & lane(Z, Y) & (X != Y) & X._not_in(Q) & Y._not_in(Q)
        & (P == Q + [Z]) & (C == D + 1))
    (best[X, Y] == min_(P, order_by=C)) <= walk(X, Y, P, C)
    print(walk(1, 4, P, C))
    print(best[1, Y] == P)
    """,
    "helpers": """
        lt(A, B) <= (A < B)
        apart(A, N, B) <= (A != B) & (A != B + N) & (A != B - N)
        halves(L, A, B) <= (A == L[0]) & (B == L[1:])
        print(lt(1, 2))
        print(lt(2, 1))
        print(X.in_(range_(4)) & apart(X, 1, 2))
        print(halves((1, 2, 3), A, B))
    """,
    "one name at several arities": """
        rooks(A) <= A.in_(range_(3))
        rooks(A, B) <= rooks(A) & rooks(B) & (A != B)
        rooks(A, B, C) <= rooks(A, B) & rooks(A, C) & rooks(B, C)
        print(rooks(A, B, C))
        print(rooks(0, B))
    """,
    "tuples taken apart": """
        +box((1, (2, 3))); +box((4, 5))
        deep(A, B, C) <= box((A, (B, C)))
        print(deep(A, B, C))
    """,
    "ranks and running sums": CREW
    + """
    (place[P] == rank_(order_by=-N)) <= pay(P, G, N)
    (local[P] == rank_(group_by=G, order_by=N)) <= pay(P, G, N)
    (keyed[G, P] == rank_(group_by=G, order_by=(N, P))) <= pay(P, G, N)
    (sofar[P] == running_sum_(N, group_by=G, order_by=P)) <= pay(P, G, N)
    (staff[None] == len_(P)) <= pay(P, G, N)
    print(place[P] == R)
    print(place['bob'] == R)
    print(local[P] == R)
    print(local[P] == 0)
    print(keyed[G, P] == R)
    print(sofar[P] == R)
    print(staff[None] == N)
    """,
    "a line of best fit": """
        +point(1, 3); +point(2, 5); +point(4, 9)
        (line[None] == linear_regression_(Y, for_each=X)) <= point(X, Y)
        print(line[None] == L)
    """,
}


@pytest.mark.parametrize("way", ["python", "columns", "pydatalog"])
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_prints_what_pydatalog_does(name, way):
    script = textwrap.dedent(SCRIPTS[name])
    expected = list(peers_answers(script))
    with forced("automatic" if way == "pydatalog" else way):
        assert answers(script, **({"engine": way} if way == "pydatalog" else {})) == expected


@pytest.mark.parametrize("name", SCRIPTS)
def test_each_answer_has_a_proof(name):
    program = Program(textwrap.dedent(SCRIPTS[name]), syntax="pydatalog")
    model = program.solve()
    for query in program.queries:
        told = model.why_not(query)
        assert told.holds == bool(model.query(query))
        assert "$" not in str(told)


@pytest.mark.parametrize("seed", range(30))
def test_a_function_over_a_random_acyclic_graph_has_the_value_of_its_last_clause(seed):
    chance = random.Random(seed)
    nodes = chance.sample(range(12), 12)
    edges = {(a, b) for n, a in enumerate(nodes) for b in nodes[:n] if chance.random() < 0.25}
    expected = {}
    for node in nodes:
        below = [expected[b] for a, b in edges if a == node]
        strong = [value + 3 for value in below if value % 2]
        expected[node] = min(strong or [value + 1 for value in below if value < 6] or [node % 3])
    script = """
        (f[X] == X % 3) <= node(X)
        (f[X] == f[Y] + 1) <= edge(X, Y) & (f[Y] < 6)
        (f[X] == f[Y] + 3) <= edge(X, Y) & (f[Y] % 2 == 1)
    """
    program = Program(script, syntax="pydatalog", engine=chance.choice(["compiled", "pydatalog"]))
    facts = {"node": nodes, "edge": edges}
    assert dict(iter(program.solve(facts)["f"])) == expected
    for node, value in expected.items():
        model = program.solve(facts)
        assert model.query(f"f({node}, V)").rows == [(value,)]
        assert model.why(f"f({node}, {value})") is not None


def test_the_other_ways_to_write_a_script():
    script = '''
from pyDatalog import pyDatalog
import math

@pyDatalog.program()
def _():
    +parent(ann, bob)

if __name__ == "__main__":
    pyDatalog.assert_fact("parent", "bob", "cy")
    pyDatalog.load("""
        elder(X, Y) <= parent(X, Y)
        elder(X, Y) <= parent(X, Z) & elder(Z, Y)
    """)
    print("Elders:")
    print(pyDatalog.ask("elder(ann, X)").answers)
    pyDatalog.retract_fact("parent", "bob", "cy")
    elder(ann, X)
    print(X.data)
    print(len(((X == 9) & (Y == math.sqrt(X))).data))
    pyDatalog.clear()
    print(parent(X, Y) >= X)
'''
    assert answers(script) == [{("bob",), ("cy",)}, {("bob",)}, {(9, 3)}, set()]


def test_given_facts_reach_each_form_and_arity_of_a_predicate():
    program = Program("+p(1)\nprint(p(X))\n+p(2)\n+p(1, 1)", syntax="pydatalog")
    model = program.solve({"p": [None]})
    assert model.query(program.queries[0]).rows == [(1,), (None,)]
    assert set(model["p/1"]) == {(1,), (2,), (None,)} and (None,) in model["p/1"]
    assert model.query("p(A, B)").rows == [(1, 1)]
    with pytest.raises(RuleError, match="1 or 2 arguments"):
        Program("+p(1)\n+p(1, 1)", syntax="pydatalog").solve().query("p(A, B, C)")


def test_a_format_reaches_no_attribute_and_no_great_width():
    assert answers("print(X == format_('{0.__class__}', 1))") == [set()]
    with pytest.raises(BudgetExceeded):
        answers("print(X == format_('{:>99999999999}', 1))")


def test_a_world_takes_functions_and_arities():
    world = World()
    world.ingest_structured({"entity": "person:ada", "attribute": "age", "value": 36})
    world.add_rules(
        """
        (stage[P] == 'child') <= state(P, 'age', N)
        (stage[P] == 'adult') <= state(P, 'age', N) & (N > 17)
        known(P) <= state(P, 'age', _)
        known(P, S) <= known(P) & (stage[P] == S)
        print(known(P))
        """,
        syntax="pydatalog",
    )
    assert world.query("known(P), known(P, S)").rows == [("person:ada", "adult")]
    assert "age" in str(world.why("known(person:ada, adult)"))
