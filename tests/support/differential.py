"""Compares an engine with the naive evaluator, and the naive evaluator with clingo."""

import itertools
from collections import defaultdict
from decimal import Context
from random import Random

from fabulog import Program
from support import naive
from support.printers import spell, to_fabulog


def expected_model(case):
    names = {*case.given, *case.written}
    facts = {name: case.given.get(name, []) + case.written.get(name, []) for name in names}
    return naive.evaluate(case.strata, facts)


def clingo_model(text):
    import clingo

    control = clingo.Control(["--warn=none", "0"])
    control.add("base", [], text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        (symbols,) = [model.symbols(atoms=True) for model in models]
    found = defaultdict(set)
    for symbol in symbols:
        found[symbol.name].add(naive.tag_row(arg.number for arg in symbol.arguments))
    return found


def _plain(tagged):
    kind, value = tagged
    if kind != "number":
        return value
    return Context(prec=99).divide(value.numerator, value.denominator)


def _probes(case, expected, random):
    """For each derived predicate and pattern of bound arguments, likely hits and misses."""
    for name in sorted({rule.head.name for rules in case.strata for rule in rules}):
        arity, rows = case.arities[name], sorted(expected[name])
        for pattern in itertools.product([False, True], repeat=arity):
            samples = [[random.choice(case.values) for _ in pattern]]
            samples += [list(map(_plain, random.choice(rows)))] if rows and any(pattern) else []
            for sample in samples:
                args = [sample[i] if pattern[i] else naive.Var(f"Q{i}") for i in range(arity)]
                yield naive.Atom(name, tuple(args))
        if arity > 1:
            yield naive.Atom(name, (naive.Var("Q"),) * arity)


def _check_probe(model, atom, expected, text):
    free = list(dict.fromkeys(arg for arg in atom.args if isinstance(arg, naive.Var)))
    wanted = sorted(tuple(env[var] for var in free) for env in naive.step(atom, {}, expected))
    if not free:
        assert (atom.args in model[atom.name]) == bool(wanted), f"{spell(atom)} in\n{text}"
    found = sorted(map(naive.tag_row, model.query(spell(atom)).rows))
    assert found == wanted, f"?- {spell(atom)}.\n{text}"


def check_engine(case, expected, seed, **options):
    """Ask everything of fresh models, then again of one model. `options` go to Program."""
    random = Random(seed)
    rules = to_fabulog(case, random)
    text = f"{rules}\n% given {case.given}"
    program = Program(rules, **options)
    probes = list(_probes(case, expected, random))
    for atom in probes:
        _check_probe(program.solve(case.given), atom, expected, text)
    model = program.solve(case.given)
    for atom in random.sample(probes, len(probes)):
        _check_probe(model, atom, expected, text)
    reshuffled = Program(to_fabulog(case, random), **options).solve(case.given)
    for whole, name in itertools.product([model, reshuffled], case.arities):
        assert sorted(map(naive.tag_row, whole[name])) == sorted(expected[name]), f"{name}\n{text}"
