"""The programs that `shapes.py` times. Each has seeded facts of whole numbers, and gives `out`."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import NamedTuple

Rows = list[tuple[int, ...]]
Facts = dict[str, Rows]
Maker = Callable[[Random, int], Facts]


class Shape(NamedTuple):
    title: str
    facts: Maker
    size: int
    rules: str
    clingo_rules: str  # the same, but for the spelling of aggregates


SHAPES: dict[str, Shape] = {}


def shape(
    title: str, size: int, rules: str, in_clingo: str = "", among: dict[str, Shape] = SHAPES
) -> Callable[[Maker], Maker]:
    def register(facts: Maker) -> Maker:
        among[facts.__name__] = Shape(title, facts, size, rules, in_clingo or rules)
        return facts

    return register


def drawn(random: Random, count: int, *limits: int) -> Rows:
    return sorted({tuple(map(random.randrange, limits)) for _ in range(count)})


def tree(random: Random, nodes: int) -> Rows:
    """Pairs of a child and its parent, which is any earlier node."""
    return [(child, random.randrange(child)) for child in range(1, nodes)]


@shape(
    "points-to with fields",
    8000,
    """out(V, H) :- new(V, H).
    out(V, H) :- move(V, W), out(W, H).
    heap(B, F, H) :- store(V, F, W), out(V, B), out(W, H).
    out(V, H) :- load(V, W, F), out(W, B), heap(B, F, H).""",
)
def pointers(random: Random, size: int) -> Facts:
    def pairs(count: int) -> Rows:
        return [(v, v - v % 100 + w) for v, w in drawn(random, count, size, 100)]

    return {
        "new": [(v, v) for v in range(0, size, 3)],
        "move": pairs(size * 9 // 10),
        "store": [(v, v // 100 * 8 + random.randrange(8), w) for v, w in pairs(size // 3)],
        "load": [(v, w, v // 100 * 8 + random.randrange(8)) for v, w in pairs(size // 3)],
    }


@shape(
    "reaching definitions",
    500,
    """reaches(F, P, V, P) :- writes(F, P, V).
    arrives(F, Q, V, D) :- reaches(F, P, V, D), flows(F, P, Q).
    reaches(F, Q, V, D) :- arrives(F, Q, V, D), not writes(F, Q, V).
    out(F, D, Q) :- arrives(F, Q, V, D), reads(F, Q, V).""",
)
def definitions(random: Random, size: int) -> Facts:
    steps = [(f, p, p + 1) for f in range(size) for p in range(30)]
    return {
        "flows": steps + drawn(random, 3 * size, size, 30, 30),
        "writes": drawn(random, 15 * size, size, 30, 6),
        "reads": drawn(random, 20 * size, size, 30, 6),
    }


@shape(
    "CYK parsing",
    70,
    """span(S, A, I, J) :- word(S, I, W), tag(W, A), J = I + 1.
    span(S, A, I, K) :- span(S, B, I, J), span(S, C, J, K), rule(A, B, C).
    out(S, A) :- span(S, A, 0, N), words(S, N).""",
)
def parsing(random: Random, size: int) -> Facts:
    lengths = [(s, random.randrange(8, 28)) for s in range(size)]
    return {
        "word": [(s, i, random.randrange(200)) for s, n in lengths for i in range(n)],
        "tag": [(w, a) for w in range(200) for a in random.sample(range(16), 2)],
        "rule": drawn(random, 72, 16, 16, 16),
        "words": lengths,
    }


@shape(
    "permissions, with groups and denials",
    700,
    """within(U, G) :- member(U, G).
    within(U, H) :- within(U, G), subgroup(G, H).
    allowed(G, R, A) :- grant(G, R, A).
    allowed(G, R, A) :- allowed(G, F, A), filed(R, F).
    allowed(G, R, B) :- allowed(G, R, A), implies(A, B).
    barred(G, R) :- deny(G, R).
    barred(G, R) :- barred(G, F), filed(R, F).
    denied(U, R) :- within(U, G), barred(G, R).
    out(U, R, A) :- within(U, G), allowed(G, R, A), not denied(U, R).""",
)
def permissions(random: Random, size: int) -> Facts:
    groups, files = size // 10, 2 * size
    return {
        "member": drawn(random, 2 * size, size, groups),
        "subgroup": tree(random, groups),
        "filed": [(r, (r - 1) // 5) for r in range(1, files)],
        "grant": drawn(random, 3 * groups, groups, files // 2, 3),
        "deny": drawn(random, groups, groups, files // 8),
        "implies": [(2, 1), (1, 0)],
    }


@shape(
    "RDFS in one table of triples",
    6000,
    # Properties 0 to 4 are type, subClassOf, subPropertyOf, domain and range.
    """out(S, P, O) :- triple(S, P, O).
    out(S, 0, C) :- out(P, 3, C), out(S, P, _).
    out(O, 0, C) :- out(P, 4, C), out(_, P, O).
    out(P, 2, R) :- out(P, 2, Q), out(Q, 2, R).
    out(S, Q, O) :- out(P, 2, Q), out(S, P, O).
    out(S, 0, D) :- out(C, 1, D), out(S, 0, C).
    out(C, 1, E) :- out(C, 1, D), out(D, 1, E).""",
)
def schema(random: Random, size: int) -> Facts:
    things = size // 4
    triples = [(100 + c, 1, 100 + d) for c, d in tree(random, 200)]
    triples += [(10 + p, 2, 10 + q) for p, q in tree(random, 40)]
    triples += [(10 + p, 3 + end, 100 + c) for p, end, c in drawn(random, 30, 40, 2, 200)]
    triples += [(1000 + s, 0, 100 + c) for s, c in drawn(random, things, things, 200)]
    triples += [(1000 + s, 10 + p, 1000 + o) for s, p, o in drawn(random, size, things, 40, things)]
    return {"triple": triples}


@shape(
    "search over states, with arithmetic",
    90,
    """out(0, 0, 0).
    out(X, Y, F) :- out(A, B, E), step(DX, DY, Cost), X = A + DX, Y = B + DY, F = E + Cost,
        X >= 0, Y >= 0, limits(Side, Fuel), X < Side, Y < Side, F <= Fuel, not wall(X, Y).""",
)
def states(random: Random, size: int) -> Facts:
    return {
        "step": [(1, 0, 1), (0, 1, 1), (-1, 0, 2), (0, -1, 2), (2, 1, 4)],
        "wall": [cell for cell in drawn(random, 700, 60, 60) if sum(cell) > 3],
        "limits": [(60, size)],
    }


@shape(
    "same generation, for a few",
    1500,
    """level(X, Y) :- flat(X, Y).
    level(X, Y) :- up(X, A), level(A, B), down(B, Y).
    out(X, Y) :- asked(X), level(X, Y).""",
)
def generation(random: Random, size: int) -> Facts:
    def layers() -> Rows:
        links = drawn(random, 9 * size, 7, size, size)
        return [((n + 1) * size + low, n * size + high) for n, low, high in links]

    return {
        "up": layers(),
        "down": [(high, low) for low, high in layers()],
        "flat": drawn(random, 2 * size, size, size),
        "asked": [(7 * size + n,) for n in range(0, size, 10)],
    }


@shape(
    "kinship in many small families",
    1000,
    """sibling(X, Y) :- parent(X, P), parent(Y, P), X != Y.
    forebear(X, P) :- parent(X, P).
    forebear(X, G) :- parent(X, P), forebear(P, G).
    out(X, 0, Y) :- sibling(X, Y), female(Y).
    out(X, 1, Y) :- parent(X, P), sibling(P, Y), not female(Y).
    out(X, 2, Y) :- parent(X, P), sibling(P, Q), parent(Y, Q).
    out(X, 3, Y) :- wed(X, S), forebear(S, Y).
    out(X, 4, Y) :- forebear(X, G), forebear(Y, G), X < Y, not sibling(X, Y).""",
)
def kinship(random: Random, size: int) -> Facts:
    firsts = range(0, 12 * size, 12)
    return {
        "parent": [(f + c, f + p) for f in firsts for c, p in tree(random, 12)],
        "female": [(n,) for n in range(12 * size) if random.random() < 0.5],
        "wed": drawn(random, 3 * size, 12 * size, 12 * size),
    }


@shape(
    "sums and counts up a hierarchy",
    20_000,
    """under(D, D) :- unit(D).
    under(D, A) :- under(D, B), part(B, A).
    total(A, N) :- unit(A), N = sum(V) { under(D, A), sale(I, D, C, V) }.
    largest(C, M) :- client(C), M = max(V) { sale(I, D, C, V) }, M > 900.
    big(A, K) :- unit(A), K = count { under(D, A), sale(I, D, C, V), largest(C, V) }.
    out(A, N, K) :- total(A, N), big(A, K).""",
    """under(D, D) :- unit(D).
    under(D, A) :- under(D, B), part(B, A).
    total(A, N) :- unit(A), N = #sum { V, I : under(D, A), sale(I, D, C, V) }.
    largest(C, M) :- client(C), M = #max { V : sale(I, D, C, V) }, M > 900.
    big(A, K) :- unit(A), K = #count { I : under(D, A), sale(I, D, C, V), largest(C, V) }.
    out(A, N, K) :- total(A, N), big(A, K).""",
)
def totals(random: Random, size: int) -> Facts:
    units, clients = size // 20, size // 8
    sales = drawn(random, size, units, clients, 1000)
    return {
        "unit": [(d,) for d in range(units)],
        "part": tree(random, units),
        "client": [(c,) for c in range(clients)],
        "sale": [(n, *sale) for n, sale in enumerate(sales)],
    }


@shape(
    "packages, by layers of negation",
    900,
    """needs(P, Q) :- depends(P, Q).
    needs(P, R) :- needs(P, Q), depends(Q, R).
    indirect(P, R) :- depends(P, Q), needs(Q, R).
    broken(P) :- needs(P, A), clash(A, B), needs(P, B).
    kept(Q) :- wanted(P), not broken(P), needs(P, Q).
    out(P, Q) :- depends(P, Q), not indirect(P, Q), not kept(Q), not broken(P).""",
)
def packages(random: Random, size: int) -> Facts:
    return {
        "depends": sorted({(p, random.randrange(p)) for p in range(1, size) for _ in range(3)}),
        "clash": drawn(random, size // 10, size, size // 4),
        "wanted": drawn(random, size // 20, size),
    }


@shape(
    "journeys, in wide relations",
    7200,
    """trip(Day, Line, Class, A, B, Left, Came) :- leg(Day, Line, Class, A, B, Left, Came, _).
    trip(Day, Line, Class, A, C, Left, Came) :- trip(Day, Line, Class, A, B, Left, T),
        leg(Day, Line, Class, B, C, U, Came, Seats), T < U, Seats > 0, A != C.
    out(Day, A, B, Left, Came) :- trip(Day, Line, Class, A, B, Left, Came), sold(Line, Class).""",
)
def journeys(random: Random, size: int) -> Facts:
    legs = drawn(random, size, max(1, size // 1200), 4, 2, 25, 25, 1000, 9)
    return {
        "leg": [(*key, t, t + random.randrange(20, 90), seats) for *key, t, seats in legs],
        "sold": [(line, kind) for line in range(4) for kind in range(2) if line + kind],
    }


@shape(
    "an automaton over one long text",
    30_000,
    """at(0, 0).
    at(J, R) :- at(I, Q), letter(I, C), move(Q, C, R), J = I + 1.
    out(I) :- at(I, Q), final(Q).""",
)
def automaton(random: Random, size: int) -> Facts:
    moves = [(0, c, 0) for c in range(4)] + [(0, 0, 1)]
    moves += [(q, c, q + 1) for q in range(1, 8) for c in random.sample(range(4), 3)]
    return {
        "letter": [(i, random.randrange(4)) for i in range(size)],
        "move": moves,
        "final": [(8,)],
    }
