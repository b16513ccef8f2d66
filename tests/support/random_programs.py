"""Seeded random programs that are safe, stratified and finite."""

import itertools
import random
from collections import namedtuple
from decimal import Decimal

from support.naive import Aggregate, Atom, Compare, Not, Op, Rule, Var

INTEGERS = [0, 1, 2, 3, 4]
MIXED = [0, False, 1, 1.0, "1", True, 2, 0.5, Decimal("0.50"), "a", 2**53 + 1, 2**70, -1]
COMPARATORS = ["=", "!=", "!=", "<", "<=", ">", ">="]

# `given` facts are passed to `solve`; `written` ones are in the text.
Case = namedtuple("Case", "strata arities given written values")


def random_case(seed, values=INTEGERS):
    return Generator(seed, values).case()


class Generator:
    def __init__(self, seed, values):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.values = self.random.sample(values, min(len(values), 6))
        self.serial = itertools.count()
        self.arities = {"e": 2, "f": 2, "u": 1, "t": 3, "z": 0, "next": 2}

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, prefix="V"):
        return Var(f"{prefix}{next(self.serial)}")

    def rows(self, arity, most):
        count = self.random.randint(0, most)
        return [tuple(self.pick(self.values) for _ in range(arity)) for _ in range(count)]

    def case(self):
        facts = {name: self.rows(arity, 1 + 4 * arity) for name, arity in self.arities.items()}
        # Few ways on from each value, so that a long chain of `next` has few solutions.
        distinct = dict.fromkeys(self.values)
        facts["next"] = [(value, self.pick(self.values)) for value in distinct]
        strata = []
        for level in range(self.random.randint(1, 3)):
            lower = list(self.arities)
            own = [f"p{level}{letter}" for letter in "abc"[: self.random.randint(1, 3)]]
            self.arities |= {name: self.pick([0, 1, 1, 2, 2, 2, 2, 3]) for name in own}
            facts |= {name: self.rows(self.arities[name], 3) for name in own if self.chance(0.3)}
            strata.append([rule for name in own for rule in self.rules(name, own, lower)])
        given, written = {}, {}
        for name, rows in facts.items():
            cut = self.pick([0, len(rows), len(rows) // 2])
            written[name] = rows[cut:]
            if cut or self.chance(0.5):
                given[name] = rows[:cut]
        return Case(strata, self.arities, given, written, self.values)

    def rules(self, name, own, lower):
        rules = [self.rule(name, lower, lower)]
        if self.arities[name] == 2 and self.chance(0.6):
            return rules + self.closure(name, own, lower)
        return rules + [
            self.rule(name, own * 4 + lower, lower) for _ in range(self.pick([0, 1, 2]))
        ]

    def closure(self, name, own, lower):
        x, y, z = Var("X"), Var("Y"), Var("Z")
        edge = self.pick([other for other in lower if self.arities[other] == 2])
        peer = self.pick([other for other in own if self.arities[other] == 2])
        shapes = [
            (name, edge),
            (edge, name),
            (name, name),
            (edge, peer),
            (peer, edge),
            (peer, name),
        ]
        rules = [Rule(Atom(name, (x, y)), [Atom(edge, (x, y))])]
        for first, second in self.random.sample(shapes, self.pick([1, 1, 1, 2])):
            body = [Atom(first, (x, y)), Atom(second, (y, z))]
            if self.chance(0.25):
                body.append(self.test([self.pick([x, y, z])], lower))
            head = (x, z) if self.chance(0.85) else self.pick([(z, x), (x, x), (y, z)])
            rules.append(Rule(Atom(name, head), body))
        return rules

    def rule(self, name, callable_, lower):
        bound, body = [], []
        if self.chance(0.08):
            bound = [self.fresh() for _ in range(self.random.randint(26, 40))]
            body = [Atom("next", pair) for pair in itertools.pairwise(bound)]
        for _ in range(self.pick([1, 1, 2, 2, 3])):
            body.append(self.atom(self.pick(callable_), bound))
        for _ in range(self.pick([0, 0, 1, 1, 2, 3])):
            body += self.pick(self.extras())(bound, lower)
        head = [self.known(bound) for _ in range(self.arities[name])]
        if head and self.chance(0.1):
            head[0] = Op("mod", self.expression(bound), 4)
        return Rule(Atom(name, tuple(head)), body)

    def extras(self):
        return [self.computation, self.aggregate, self.tests]

    def known(self, bound):
        return self.pick(bound if bound and self.chance(0.88) else self.values)

    def atom(self, name, bound):
        """A positive goal; its new variables are added to `bound`."""
        args, earlier = [], list(bound)
        for _ in range(self.arities[name]):
            if self.chance(0.45 if earlier else 0.12):
                args.append(self.expression(earlier) if self.chance(0.08) else self.known(bound))
            elif self.chance(0.15):
                args.append(self.fresh("_"))
            else:
                args.append(self.fresh())
                bound.append(args[-1])
        return Atom(name, tuple(args))

    def expression(self, bound):
        op = self.pick(["+", "-", "*", "//", "mod"])
        right = self.known(bound) if op in "+-" else self.pick([1, 2, 3])
        return Op(op, self.expression(bound) if self.chance(0.2) else self.known(bound), right)

    def test(self, bound, lower):
        if self.chance(0.4):
            right = self.expression(bound) if self.chance(0.3) else self.known(bound)
            return Compare(self.pick(COMPARATORS), self.known(bound), right)
        name = self.pick(lower)
        args = [
            self.fresh("_") if self.chance(0.2) else self.known(bound)
            for _ in range(self.arities[name])
        ]
        return Not(Atom(name, tuple(args)))

    def tests(self, bound, lower):
        return [self.test(bound, lower)]

    def computation(self, bound, _lower):
        result = self.fresh()
        if self.chance(0.3):
            goals = [Compare("=", result, self.known(bound))]
        else:
            goals = [Compare("=", result, self.expression(bound))]
            goals += [Compare(">", result, -2), Compare("<", result, 6)]
        bound.append(result)
        return goals

    def aggregate(self, bound, lower, depth=0):
        inner = list(bound)
        body = [self.atom(self.pick(lower), inner) for _ in range(self.pick([1, 1, 2]))]
        if self.chance(0.3):
            body.append(self.test(inner, lower))
        if depth == 0 and self.chance(0.1):
            body += self.aggregate(inner, lower, depth + 1)
        name, arg = self.pick(["count", "sum", "min", "max"]), self.known(inner[-3:])
        if self.chance(0.15):
            return [Aggregate(self.known(bound), name, arg, body)]
        bound.append(self.fresh())
        # The limits keep a recursion through `sum` finite.
        limits = [Compare("<", bound[-1], 9), Compare(">", bound[-1], -3)] * (name == "sum")
        return [Aggregate(bound[-1], name, arg, body), *limits]
