"""Writes a random case in fabulog's syntax and in clingo's."""

import json

from support.naive import (
    Aggregate,
    Atom,
    Call,
    Compare,
    Either,
    Grouped,
    Helper,
    List,
    Not,
    Op,
    Rule,
    Sorted,
    Var,
)

HELPERS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def _call(name, args):
    return f"{name}({', '.join(args)})" if args else name


def _rules(case, *tables):
    facts = [Rule(Atom(name, row), []) for table in tables for name in table for row in table[name]]
    return facts + [rule for rules in case.strata for rule in rules]


def spell(node, random=None):
    """In fabulog's syntax, with each body's goals shuffled."""
    match node:
        case Var(name):
            return "_" if name[0] == "_" else name
        case Op(op, left, right):
            return f"({spell(left)} {op} {spell(right)})"
        case Compare(op, left, right):
            if op in ("=", "!=") and random.random() < 0.5:
                left, right = right, left
            return f"{spell(left)} {op} {spell(right)}"
        case Atom(name, args):
            return _call(name, [spell(arg) for arg in args])
        case Not(atom):
            return f"not {spell(atom)}"
        case Aggregate(result, name, arg, body):
            head = _call(name, [spell(arg)] * (name != "count"))
            return f"{spell(result)} = {head} {{ {spell(body, random)} }}"
        case Either(branches):
            return f"({' ; '.join(spell(branch, random) for branch in branches)})"
        case Call(name, args):
            return _call(name, [spell(arg) for arg in args])
        case List(items, rest):
            return f"[{', '.join(map(spell, items))}{f' | {spell(rest)}' if rest else ''}]"
        case Helper(Compare(op, left, right)):
            return _call(HELPERS[op], [spell(left), spell(right)])
        case Grouped(_, aggregate):
            return spell(aggregate, random)
        case Sorted(result, name, item, key, descending, body):
            args = ["2"] * (name == "top") + [spell(item)]
            args.append(f"{'desc' if descending else 'asc'}({spell(key)})")
            return f"{spell(result)} = {_call(name, args)} {{ {spell(body, random)} }}"
        case Rule(head, body):
            return f"{spell(head)} :- {spell(body, random)}." if body else f"{spell(head)}."
        case list():
            return ", ".join(spell(goal, random) for goal in random.sample(node, len(node)))
    return json.dumps(node) if isinstance(node, str | bool) else str(node)


def to_fabulog(case, random):
    lines = [spell(rule, random) for rule in _rules(case, case.written)]
    lines += [f".decl {_call(name, 'abc'[:arity])}." for name, arity in case.arities.items()]
    lines += [f"{name}(A, B) :- A {op} B." for op, name in HELPERS.items()]
    return "\n".join(random.sample(lines, len(lines)))


def _clingo(node):
    match node:
        case Var(name):
            return name.replace("_", "W")
        case Op("mod", left, right):  # clingo rounds towards zero
            return f"((({_clingo(left)} \\ {right}) + {right}) \\ {right})"
        case Op("//", left, right):
            return f"({_clingo(Op('-', left, Op('mod', left, right)))} / {right})"
        case Op(op, left, right):
            return f"({_clingo(left)} {op} {_clingo(right)})"
        case Compare(op, left, right):
            return f"{_clingo(left)} {op} {_clingo(right)}"
        case Atom(name, args):
            return _call(name, [_clingo(arg) for arg in args])
        case Not(atom):
            return f"not {spell(atom)}"
        case Aggregate(result, name, arg, body):
            binding = [
                term.name.replace("_", "W")
                for goal in body
                if isinstance(goal, Atom)
                for term in goal.args
                if isinstance(term, Var)
            ]
            terms, value = ", ".join([_clingo(arg), *binding]), _clingo(result)
            return f"{value} = #{name} {{ {terms} : {_clingo(body)} }}, #inf < {value} < #sup"
        case Rule(head, body):
            return f"{_clingo(head)} :- {_clingo(body)}." if body else f"{_clingo(head)}."
        case list():
            return ", ".join(map(_clingo, node))
    return str(node)


def to_clingo(case):
    """None if the case nests aggregates, which clingo cannot."""
    rules = _rules(case, case.written, case.given)
    bodies = [goal.body for rule in rules for goal in rule.body if isinstance(goal, Aggregate)]
    if any(isinstance(goal, Aggregate) for body in bodies for goal in body):
        return None
    return "\n".join(map(_clingo, rules))
