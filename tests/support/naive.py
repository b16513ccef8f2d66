"""A naive bottom-up evaluator that shares no code with fabulog.

A program is a list of strata, each a list of rules whose goals are in an order that is safe to
run from left to right. Values are tagged, so that 1 and 1.0 are equal, and 1 and true are not.
"""

import operator
from collections import defaultdict, namedtuple
from fractions import Fraction

Var = namedtuple("Var", "name")  # a name that starts with `_` is a wildcard, used once
Op = namedtuple("Op", "op left right")
Atom = namedtuple("Atom", "name args")
Not = namedtuple("Not", "atom")
Compare = namedtuple("Compare", "op left right")
Aggregate = namedtuple("Aggregate", "result name arg body")
Rule = namedtuple("Rule", "head body")

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "mod": operator.mod,
}
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def tag(value):
    if isinstance(value, bool | str):
        return type(value).__name__, value
    number = Fraction(str(value))
    return "number", int(number) if number.denominator == 1 else number


def tag_row(row):
    return tuple(map(tag, row))


def value_of(term, env):
    """None for an unbound variable, and for arithmetic on anything but numbers."""
    if isinstance(term, Var):
        return env.get(term)
    if not isinstance(term, Op):
        return tag(term)
    left, right = value_of(term.left, env), value_of(term.right, env)
    if left and right and left[0] == right[0] == "number":
        return "number", ARITHMETIC[term.op](left[1], right[1])
    return None


def unify(terms, row, env):
    env = dict(env)
    for term, value in zip(terms, row, strict=True):
        known = env.setdefault(term, value) if isinstance(term, Var) else value_of(term, env)
        if value is None or known != value:
            return []
    return [env]


def fold(name, values):
    numbers = [value for value in values if value and value[0] == "number"]
    if name == "count":
        return "number", len(values)
    if name == "sum":
        return "number", sum(number for _, number in numbers)
    texts = [value for value in values if value and value[0] == "str"]
    return {"min": min, "max": max}[name](numbers or texts, default=None)


def step(goal, env, db):
    if isinstance(goal, Atom):
        return [found for row in db[goal.name] for found in unify(goal.args, row, env)]
    if isinstance(goal, Not):
        return [] if step(goal.atom, env, db) else [env]
    if isinstance(goal, Aggregate):
        values = [value_of(goal.arg, inner) for inner in solutions(goal.body, env, db)]
        return unify([goal.result], [fold(goal.name, values)], env)
    left, right = value_of(goal.left, env), value_of(goal.right, env)
    if goal.op == "=":
        return unify([goal.left], [right], env)
    if left is None or right is None:
        return []
    if goal.op == "!=":
        return [env] * (left != right)
    return [env] * (left[0] == right[0] != "bool" and ORDER[goal.op](left, right))


def solutions(body, env, db):
    envs = [env]
    for goal in body:
        envs = [after for before in envs for after in step(goal, before, db)]
    return envs


def evaluate(strata, facts):
    """Every predicate's set of tagged rows."""
    db = defaultdict(set, {name: set(map(tag_row, rows)) for name, rows in facts.items()})
    for rules in strata:
        changed = True
        while changed:
            changed = False
            for head, body in rules:
                for env in solutions(body, {}, db):
                    row = tuple(value_of(arg, env) for arg in head.args)
                    if None not in row and row not in db[head.name]:
                        db[head.name].add(row)
                        changed = True
    return db
