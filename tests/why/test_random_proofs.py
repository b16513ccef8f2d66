"""Proofs of random programs, checked step by step by the naive evaluator."""

import itertools
import json
from collections import defaultdict
from graphlib import TopologicalSorter
from random import Random

import pytest

from fabulog import Program
from support import naive
from support.differential import _plain, expected_model
from support.printers import spell
from support.random_programs import INTEGERS, MIXED, random_case


class Case:
    """A random program with one statement on each line, so that a line names its rule."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.case = case = random_case(seed, MIXED if seed % 3 == 0 else INTEGERS)
        facts = [
            naive.Rule(naive.Atom(n, row), []) for n in case.written for row in case.written[n]
        ]
        self.rules = facts + [rule for stratum in case.strata for rule in stratum]
        self.lines = [spell(rule, self.random) for rule in self.rules]
        columns = {n: f"({', '.join('abc'[:k])})" * bool(k) for n, k in case.arities.items()}
        declarations = [f".decl {name}{columns[name]}." for name in columns]
        self.model = Program("\n".join(self.lines + declarations)).solve(case.given)
        self.expected = expected_model(case)

    def atom(self, step):
        name, _, args = step.goal.rstrip(")").partition("(")
        words = args.split(", ") if args else []
        return name, naive.tag_row(word if word == "a" else json.loads(word) for word in words)

    def check(self, step):
        if step.kind not in ("rule", "fact"):
            assert self.model.query(step.goal), step.goal
            return
        name, row = self.atom(step)
        assert row in self.expected[name]
        if step.rule is None:
            assert row in map(naive.tag_row, self.case.given[name])
            return
        assert step.rule.text == self.lines[step.rule.line - 1]
        head, body = self.rules[step.rule.line - 1]
        premises = defaultdict(set)
        for child in step.children:
            if child.kind in ("rule", "fact"):
                premises[self.atom(child)[0]].add(self.atom(child)[1])
        bindings = [{}]
        for goal in body:  # a positive goal may use only the step's own children
            rows = premises if isinstance(goal, naive.Atom) else self.expected
            bindings = [after for before in bindings for after in naive.step(goal, before, rows)]
        assert head.name == name
        assert row in {tuple(naive.value_of(arg, each) for arg in head.args) for each in bindings}


@pytest.mark.parametrize("seed", range(24))
def test_every_answer_has_a_proof_that_checks(seed):
    case, checked = Case(seed), set()
    for name in case.case.arities:
        for row in sorted(case.expected[name]):
            proof = case.model.why(spell(naive.Atom(name, tuple(map(_plain, row)))))
            assert case.atom(proof) == (name, row)
            atoms = [step for step in proof.steps() if step.kind == "rule"]
            below = {s.goal: [c.goal for c in s.children if c.kind == "rule"] for s in atoms}
            TopologicalSorter(below).prepare()  # raises on a circle
            for step in proof.steps():
                key = step.goal, *(child.goal for child in step.children)
                if key not in checked:
                    checked.add(key)
                    case.check(step)


@pytest.mark.parametrize("seed", range(10))
def test_what_why_not_says_fails_does_fail_and_what_held_holds(seed):
    case = Case(seed)
    for name, arity in case.case.arities.items():
        rows = itertools.product(case.case.values, repeat=arity)
        missing = [row for row in rows if naive.tag_row(row) not in case.expected[name]]
        for row in case.random.sample(missing, min(len(missing), 1)):
            goal = spell(naive.Atom(name, row))
            assert case.model.why(goal) is None
            found = case.model.why_not(goal)
            written = [n for n, r in enumerate(case.rules, 1) if r.head.name == name and r.body]
            assert [child.rule.line for child in found.children] == written
            for step in itertools.islice(found.steps(), 12):
                assert all(case.model.query(held) for held in step.held), str(found)
                if not any(word in step.note for word in ("head", "fit", "no value")):
                    assert not case.model.query(step.goal), str(found)
