"""The compiler's passes, in order. A predicate is planned and generated at its first call."""

from __future__ import annotations

from collections import defaultdict

from ..errors import Diagnostic, RuleError
from ..syntax import tree
from ..text import Span
from . import binding, check, core, rewrites, safety, typecheck
from .check import Signature
from .graphs import components
from .inference import Inference
from .layer import Layer, is_fact
from .perspective import thread

_MOST_PROBLEMS = 100  # each costs a search for near names


def inherit_names(layer: Layer) -> None:
    known = {**layer.parent.predicates, **layer.new}
    layer.full_names = {
        name: full_name
        for name, full_name in layer.parent.public.items()
        # A user's function hides a standard predicate of its name.
        if name not in layer.functions
        or known[full_name].extensible
        or not known[full_name].trusted
    }
    if layer.prefix:
        layer.full_names = {name.removeprefix(layer.prefix): name for name in known}
    for name, full_name in layer.full_names.items():
        predicate = known[full_name]
        layer.signatures[name] = Signature(predicate.arity, predicate.span, predicate.columns)


def collect_statements(layer: Layer) -> None:
    for statement in layer.statements:
        layer.collect(statement)


def choose_arities(layer: Layer) -> None:
    """pyDatalog's syntax lets one name have several arities, which it calls `p$1`, `p$2`, …"""

    def name_of(atom: tree.Atom) -> str:
        special = f"{atom.name}${len(atom.args)}"
        return special if special in layer.signatures else atom.name

    if any("$" in name for name in layer.signatures):
        for rules in layer.rules.values():
            rules[:] = [rule._replace(body=tree.renamed(rule.body, name_of)) for rule in rules]
    layer.written = [rule for rules in layer.rules.values() for rule in rules if not is_fact(rule)]


def admit_tables(layer: Layer) -> None:
    """A table with no rows takes its arity from its first use."""
    if not layer.given:
        return
    atoms = [n for rule in layer.written for n in tree.walk(rule.body) if isinstance(n, tree.Atom)]
    uses = {atom.name: Signature(len(atom.args), atom.span) for atom in reversed(atoms)}
    for name, arity in layer.given.items():
        table = uses.get(name, Signature(0)) if arity is None else Signature(arity)
        known = layer.signatures.setdefault(name, table)
        if arity is not None and known.arity != arity:
            layer.problems.append(check.wrong_arity(name, known.arity, known.span, table))


def check_names(layer: Layer) -> None:
    """Faulty rules are set aside, so that the later checks can still report on the rest."""
    hidden = () if layer.prefix else layer.parent.private_axes
    axes = tuple(axis for axis in layer.parent.axes if axis not in hidden)
    known = check.Vocabulary(layer.signatures, layer.functions, axes, layer.lenient)
    for rule in layer.written:
        layer.problems += check.names_in(rule, known)
        if len(layer.problems) > _MOST_PROBLEMS:
            report_problems(layer)
    for rule in layer.written if layer.problems else ():
        if any(_within(problem.span, rule.span) for problem in layer.problems):
            layer.rules[rule.head.name].remove(rule)


def define_predicates(layer: Layer) -> None:
    defined = {*layer.rules, *layer.declarations, *layer.given}
    fresh = [name for name in layer.signatures if name in defined or name not in layer.full_names]
    for name in fresh:
        layer.full_names.setdefault(name, layer.prefix + name)
    layer.sources = {name: layer.define(name) for name in fresh}
    layer.known = {**layer.parent.predicates, **layer.new}


def find_recursion(layer: Layer) -> None:
    calls = {
        name: [callee for callee in core.callees(predicate) if callee in layer.new]
        for name, predicate in layer.new.items()
    }
    for names in components(calls, calls.__getitem__):
        layer.groups.append([layer.new[name] for name in names])
        if len(names) > 1 or names[0] in calls[names[0]]:
            cycle = frozenset(names)
            for predicate in layer.groups[-1]:
                predicate.cycle = cycle


def check_strata(layer: Layer) -> None:
    for group in layer.groups:
        if group[0].cycle:
            layer.problems += check.stratification(group, layer.known)


def pass_perspective(layer: Layer) -> None:
    thread(layer.groups, layer.known, layer.parent.axes)


def bind_variables(layer: Layer) -> None:
    """Callees come first, since what they must be given decides what their callers can bind."""
    grouping = binding.Grouping(layer.known)
    for group in layer.groups:
        helpers = [predicate for predicate in group if predicate.alternatives]
        _infer(helpers, layer)
        if layer.prefix:
            continue
        for predicate in (each for each in group if not each.alternatives):
            for mode in predicate.modes:
                grouping.apply(predicate, core.required(mode))
            helpers += [predicate] if safety.may_be_helper(predicate, layer) else []
        _infer(helpers, layer)


def _infer(helpers: list[core.Predicate], layer: Layer) -> None:
    while sum(binding.infer_modes(each, layer.known) for each in helpers):
        pass


def check_safety(layer: Layer) -> None:
    layer.problems += dict.fromkeys(safety.problems(layer))


def check_types(layer: Layer) -> None:
    if not layer.prefix:
        layer.inference = Inference(layer)
        for declarations in layer.declarations.values():
            layer.problems += typecheck.disagreements(declarations)
        layer.problems += typecheck.type_errors(layer.inference)


def report_problems(layer: Layer) -> None:
    if layer.problems:
        raise RuleError(*sorted(layer.problems, key=_position))


def extend_hooks(layer: Layer) -> None:
    """Rules added to a hook change every library predicate that leads to it."""
    hooks = [name for name in layer.new if name in layer.parent.predicates]
    for name in hooks:
        layer.new[name].clauses += layer.parent.predicates[name].clauses
    callers = defaultdict(list)
    for predicate in layer.known.values() if hooks else ():
        for callee in core.callees(predicate):
            callers[callee].append(predicate.name)
    groups = list(components(layer.new, callers.__getitem__)) if hooks else [list(layer.new)]
    layer.own = frozenset(name for group in groups for name in group)
    for group in groups if hooks else ():
        library = [
            name for name in layer.parent.public.values() if name in group and name not in hooks
        ]
        for hook in (name for name in hooks if library and name in group):
            ours, theirs = core.shown_name(hook), core.shown_name(library[0])
            message = f"`{ours}` cannot use `{theirs}`, which is worked out from it"
            span = layer.new[hook].clauses[0].span
            raise RuleError(Diagnostic("cyclic_negation", message, span, "Break the cycle."))


def linearise_closures(layer: Layer) -> None:
    for name in layer.own:
        if layer.known[name].cycle:
            layer.rewritten |= {p.name: p for p in rewrites.linearise(layer.known[name])}


def separate_best(layer: Layer) -> None:
    for cycle in {layer.known[name].cycle for name in layer.own}:
        group = [layer.rewritten.get(name, layer.known[name]) for name in sorted(cycle)]
        if not any(predicate.is_function for predicate in group):
            layer.rewritten |= {p.name: p for p in rewrites.separate(group)}


PASSES = (
    inherit_names,
    collect_statements,
    choose_arities,
    admit_tables,
    check_names,
    define_predicates,
    find_recursion,
    check_strata,
    pass_perspective,
    bind_variables,
    check_safety,
    check_types,
    report_problems,
    extend_hooks,
    linearise_closures,
    separate_best,
)


def _within(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start < outer.end


def _position(problem: Diagnostic) -> tuple[str, int]:
    return problem.span.source.name, problem.span.start
