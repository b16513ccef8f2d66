"""A naive bottom-up evaluator that shares no code with fabulog.

A program is a list of strata, each a list of rules whose goals are in an order that is safe to
run from left to right. Values are tagged, so that 1 and 1.0 are equal, and 1 and true are not.
"""

import math
import operator
import re
from collections import defaultdict, namedtuple
from fractions import Fraction

Var = namedtuple("Var", "name")  # a name that starts with `_` is a wildcard, used once
Op = namedtuple("Op", "op left right")
Atom = namedtuple("Atom", "name args")
Not = namedtuple("Not", "atom")
Compare = namedtuple("Compare", "op left right")
Aggregate = namedtuple("Aggregate", "result name arg body")
Either = namedtuple("Either", "branches")
Call = namedtuple("Call", "name args")  # a function; `range` and `each` have several values
List = namedtuple("List", "items rest")  # on the left of `=` it is a pattern
Grouped = namedtuple("Grouped", "key aggregate")  # nothing else gives the key a value
Sorted = namedtuple("Sorted", "result name item key descending body")
Helper = namedtuple("Helper", "test")  # written as a call of a rule that only compares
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
    if isinstance(value, list):
        return "list", tuple(map(tag, value))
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
    if isinstance(term, List):
        items = tuple(value_of(item, env) for item in term.items)
        rest = value_of(term.rest, env) if term.rest else ("list", ())
        return ("list", items + rest[1]) if all(items) and rest and rest[0] == "list" else None
    if isinstance(term, Call):
        return next(iter(results_of(term, env)), None)
    if not isinstance(term, Op):
        return tag(term)
    left, right = value_of(term.left, env), value_of(term.right, env)
    if left and right and left[0] == right[0] == "number":
        return "number", ARITHMETIC[term.op](left[1], right[1])
    return None


def results_of(call, env):
    args = [value_of(arg, env) for arg in call.args]
    match call.name, *args:
        case "range", ("number", start), ("number", stop):
            return [("number", start + n) for n in range(math.ceil(stop - start))]
        case "each", ("list", items):
            return items
        case "concat", ("number", int(whole)), ("str", text):
            return [("str", f"{whole}{text}")]
        case "concat", ("str", first), ("str", text):
            return [("str", first + text)]
        case "substring", ("str", text), ("number", start), ("number", length):
            return [("str", text[start : start + length])]
        case "replace", ("str", text), ("str", old), ("str", new):
            return [("str", new.join(text.split(old)))]
        case "split", ("str", text), ("str", mark):
            return [tag(text.split(mark))]
        case "number", ("str", text):
            return [tag(int(text))] if re.fullmatch(r"-?\d+", text) else []
        case "matches", ("str", text), ("str", pattern):
            return [tag(bool(re.search(pattern, text)))]
    return []


def in_order(value):
    kind, plain = value
    return ["number", "str", "bool", "list"].index(kind), plain


def sorted_step(goal, env, db):
    rows = [(found[goal.item], found[goal.key]) for found in solutions(goal.body, env, db)]

    def precedes(key, other):
        return key != other and (in_order(key) < in_order(other)) != goal.descending

    def ahead(key):
        return [row for row in set(rows) if precedes(row[1], key)]

    ordered = sorted(set(rows), key=lambda row: (len(ahead(row[1])), in_order(row[0])))
    if goal.name == "list":
        return unify([goal.result], [("list", tuple(item for item, _ in ordered))], env)
    if goal.name == "top":
        best = list(dict.fromkeys(item for item, _ in ordered))[:2]
        return [found for item in best for found in unify([goal.result], [item], env)]

    def result(key):
        if goal.name == "rank":
            return "number", len(ahead(key)) + 1
        return fold("sum", [item for item, other in rows if not precedes(key, other)])

    return [env | {goal.result: result(k), goal.item: item, goal.key: k} for item, k in ordered]


def unify(terms, row, env):
    env = dict(env)
    for term, value in zip(terms, row, strict=True):
        if isinstance(term, List):
            size, (kind, parts) = len(term.items), value or (None, None)
            if kind != "list" or len(parts) < size or (len(parts) > size and not term.rest):
                return []
            rest = [("list", parts[size:])] * bool(term.rest)
            found = unify([*term.items, term.rest][: size + len(rest)], [*parts[:size], *rest], env)
            if not found:
                return []
            (env,) = found
            continue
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
    if isinstance(goal, Helper):
        return step(goal.test, env, db)
    if isinstance(goal, Atom):
        return [found for row in db[goal.name] for found in unify(goal.args, row, env)]
    if isinstance(goal, Not):
        return [] if step(goal.atom, env, db) else [env]
    if isinstance(goal, Either):
        found = (each for branch in goal.branches for each in solutions(branch, env, db))
        return list({frozenset(each.items()): each for each in found}.values())
    if isinstance(goal, Sorted):
        return sorted_step(goal, env, db)
    if isinstance(goal, Grouped):
        keys = {found[goal.key] for found in solutions(goal.aggregate.body, env, db)}
        return [each for key in keys for each in step(goal.aggregate, env | {goal.key: key}, db)]
    if isinstance(goal, Compare) and isinstance(goal.right, Call):
        values = set(results_of(goal.right, env))
        return [found for value in values for found in unify([goal.left], [value], env)]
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
