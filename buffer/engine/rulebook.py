"""Checked, desugared rules. A rulebook never changes; `extend` makes a new one on top of it."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from ..errors import Diagnostic, RuleError, did_you_mean
from ..syntax import tree
from ..text import NOWHERE, Span
from . import check, core
from .check import Signature
from .doubts import doubts
from .flatten import flatten
from .functions import BUILT_IN, Function
from .graphs import components
from .perspective import thread
from .table import Row, Table

LIBRARY = "std."  # no user can type a name with this prefix
QUERY = "?"
_MARKS = ("export", "offer", "extensible", "inline", "unfold", "lasting", "hint")


class Dialect(Protocol):
    """How a host reads its users' rules."""

    def rule(self, rule: tree.Rule) -> tree.Rule: ...

    def facts(self, reader: tree.Rule, facts: Sequence[tree.Atom]) -> tuple[tree.Rule, list[Row]]:
        """The rows to store for some facts, and the rule that reads them back."""
        ...

    def spelt_out(self, goals: Iterable[tree.Goal]) -> set[str]:
        """The variables that stand where a constant's spelling shapes the goal."""
        ...


@dataclasses.dataclass(eq=False)
class Rulebook:
    """`public` maps the names that users write to `predicates`; `own` are this layer's."""

    axes: tuple[str, ...] = ()
    functions: Mapping[str, Function] = dataclasses.field(default_factory=lambda: BUILT_IN)
    predicates: dict[str, core.Predicate] = dataclasses.field(default_factory=dict)
    public: dict[str, str] = dataclasses.field(default_factory=dict)
    own: frozenset[str] = frozenset()
    parent: Rulebook | None = None
    warnings: tuple[Diagnostic, ...] = ()

    def extend(
        self,
        statements: Iterable[tree.Statement],
        *,
        given: Mapping[str, int | None] | None = None,
        functions: Mapping[str, Function] | None = None,
        dialect: Dialect | None = None,
        lenient: bool = False,
    ) -> Rulebook:
        """Add a user's rules. `given` are the arities of tables that will be supplied."""
        layer = _Layer(self, "", {**self.functions, **(functions or {})}, dialect)
        return layer.build(statements, given or {}, lenient)

    def extend_library(
        self, statements: Iterable[tree.Statement], externals: Iterable[core.Predicate] = ()
    ) -> Rulebook:
        """Add library rules: they see each other, and users see only what they `.export`.

        `.offer` exports a name too, but gives it up to a user who defines it.
        """
        layer = _Layer(self, LIBRARY, self.functions, None)
        for predicate in externals:
            name = LIBRARY + predicate.name
            layer.new[name] = dataclasses.replace(predicate, name=name)
        return layer.build(statements, {}, lenient=False)

    def with_query(
        self, goals: tuple[tree.Goal, ...], dialect: Dialect | None = None
    ) -> tuple[Rulebook, list[str]]:
        """A rulebook in which the predicate QUERY holds the goals' answers, and its columns."""
        columns = tree.named_variables(goals)
        span = goals[0].span.through(goals[-1].span)
        rule = tree.Rule(tree.Atom(QUERY, tuple(columns), span), goals, span)
        return self.extend([rule], dialect=dialect), [var.name for var in columns]


class _Layer:
    """Builds one rulebook from statements."""

    def __init__(
        self,
        parent: Rulebook,
        prefix: str,
        functions: Mapping[str, Function],
        dialect: Dialect | None,
    ) -> None:
        self.parent = parent
        self.prefix = prefix
        self.functions = functions
        self.dialect = dialect
        self.new: dict[str, core.Predicate] = {}
        self.problems: list[Diagnostic] = []
        self.rules: dict[str, list[tree.Rule]] = defaultdict(list)
        self.declarations: dict[str, list[tree.Declaration]] = defaultdict(list)
        self.marks: dict[str, set[str]] = {mark: set() for mark in _MARKS}
        self.full_names: dict[str, str] = {}
        self.signatures: dict[str, Signature] = {}

    def build(
        self, statements: Iterable[tree.Statement], given: Mapping[str, int | None], lenient: bool
    ) -> Rulebook:
        self.inherit()
        for statement in statements:
            self.collect(statement)
        written = [rule for rules in self.rules.values() for rule in rules if not _is_fact(rule)]
        self.admit(given, written)
        vocabulary = check.Vocabulary(self.signatures, self.functions, self.parent.axes, lenient)
        for rule in written:
            self.problems += check.names_in(rule, vocabulary)
            if len(self.problems) > 100:  # each costs a search for near names
                raise RuleError(*sorted(self.problems, key=_position))
        if self.problems:
            self.stand_in_for_unknown_names(written)
        defined = {*self.rules, *self.declarations, *given}
        fresh = [name for name in self.signatures if name in defined or name not in self.full_names]
        for name in fresh:
            self.full_names.setdefault(name, self.prefix + name)
        sources = {name: self.define(name, name in given) for name in fresh}
        known = self.link(sources)
        if self.problems:
            raise RuleError(*sorted(self.problems, key=_position))
        public = dict(self.parent.public)
        for name in self.marks["export"] | self.marks["offer"] if self.prefix else fresh:
            public[name] = self.full_names[name]
        warnings = tuple(found for rule in written for found in doubts(rule))
        own = _with_dependants(self.new, known) if self.extends_a_hook() else frozenset(self.new)
        return Rulebook(self.parent.axes, self.functions, known, public, own, self.parent, warnings)

    def inherit(self) -> None:
        known = {**self.parent.predicates, **self.new}
        self.full_names = dict(self.parent.public)
        if self.prefix:
            self.full_names = {name.removeprefix(self.prefix): name for name in known}
        for name, full_name in self.full_names.items():
            predicate = known[full_name]
            self.signatures[name] = Signature(predicate.arity, predicate.span, predicate.columns)

    def collect(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Rule):
            head = statement.head
            if self.may_define(head.name, Signature(len(head.args), head.span), extending=True):
                self.rules[head.name].append(statement)
        elif isinstance(statement, tree.Declaration):
            columns = tuple(column.name for column in statement.columns)
            signature = Signature(len(columns), statement.span, columns)
            if self.may_define(statement.name, signature, extending=False):
                self.signatures[statement.name] = signature
                self.declarations[statement.name].append(statement)
        elif self.prefix and statement.name in _MARKS:
            self.marks[statement.name].update(statement.args)
        else:
            hint = did_you_mean(f".{statement.name}", [".decl", ".include", ".use"])
            hint = hint or "The directives are .decl, .include and .use."
            message = f"there is no directive `.{statement.name}`"
            self.problems.append(Diagnostic("syntax", message, statement.span, hint))

    def may_define(self, name: str, signature: Signature, *, extending: bool) -> bool:
        inherited = self.parent.predicates.get(self.full_names.get(name, ""))
        if inherited and inherited.yielding and not self.prefix:
            del self.full_names[name], self.signatures[name]
        elif inherited and not (inherited.extensible and extending):
            message = f"`{name}` is a standard predicate, and cannot be redefined"
            hint = f"Give yours another name, such as `my_{name}`."
            self.problems.append(Diagnostic("redefinition", message, signature.span, hint))
            return False
        known = self.signatures.setdefault(name, signature)
        if known.arity != signature.arity:
            self.problems.append(check.wrong_arity(name, signature.arity, signature.span, known))
        return known.arity == signature.arity

    def admit(self, given: Mapping[str, int | None], rules: list[tree.Rule]) -> None:
        """A table with no rows takes its arity from its first use."""
        if not given:
            return
        atoms = [n for rule in rules for n in tree.walk(rule.body) if isinstance(n, tree.Atom)]
        uses = {atom.name: Signature(len(atom.args), atom.span) for atom in reversed(atoms)}
        for name, arity in given.items():
            table = uses.get(name, Signature(0)) if arity is None else Signature(arity)
            known = self.signatures.setdefault(name, table)
            if arity is not None and known.arity != arity:
                self.problems.append(check.wrong_arity(name, known.arity, known.span, table))

    def stand_in_for_unknown_names(self, written: list[tree.Rule]) -> None:
        """Set the faulty rules aside, so that the later checks can still report on the rest."""
        faults = [problem.span for problem in self.problems]
        for rule in written:
            if any(_within(fault, rule.span) for fault in faults):
                self.rules[rule.head.name].remove(rule)

    def define(self, name: str, given: bool) -> list[tree.Rule]:
        """Make a predicate; returns the rule behind each of its new clauses."""
        full_name, signature = self.full_names[name], self.signatures[name]
        modes = [
            "".join(column.mode or "?" for column in declaration.columns)
            for declaration in self.declarations.get(name, ())
        ]
        predicate = self.new[full_name] = core.Predicate(
            full_name,
            tuple(modes) or ("?" * signature.arity,),
            columns=signature.columns,
            span=signature.span,
            trusted=bool(self.prefix),
            inline=name in self.marks["inline"],
            unfolded=name in self.marks["unfold"],
            lasting=name in self.marks["lasting"],
            hint=name in self.marks["hint"],
            yielding=name in self.marks["offer"],
            extensible=name in self.marks["extensible"] or full_name in self.parent.predicates,
        )
        facts = [rule for rule in self.rules.get(name, ()) if _is_fact(rule)]
        rules = [rule for rule in self.rules.get(name, ()) if not _is_fact(rule)]
        sole = not rules and not predicate.extensible and not self.dialect and given != bool(facts)
        readers = []
        for suffix in ["given"] * given + ["facts"] * bool(facts):
            reader = _reader(name, f"{full_name}${suffix}", signature)
            table = None
            if suffix == "facts":
                reader, table = self.tabulate(reader, facts)
            if sole:
                predicate.external = core.Stored(table)
            else:
                stored = core.Predicate(
                    f"{full_name}${suffix}", ("?" * signature.arity,), external=core.Stored(table)
                )
                self.new[stored.name] = stored
                readers.append(reader)
        rewritten = [self.dialect.rule(rule) if self.dialect else rule for rule in rules]
        predicate.clauses = tuple(flatten(rule, self.resolve) for rule in [*readers, *rewritten])
        return [*readers, *rules]

    def tabulate(self, reader: tree.Rule, facts: list[tree.Rule]) -> tuple[tree.Rule, Table]:
        heads = [fact.head for fact in facts]
        if self.dialect:
            reader, rows = self.dialect.facts(reader, heads)
        else:
            rows = [tuple(a.value for a in h.args if isinstance(a, tree.Const)) for h in heads]
        spans = {row: fact.span for row, fact in zip(rows, facts, strict=True)}
        return reader, Table(rows, len(reader.head.args), spans)

    def resolve(self, name: str) -> str | None:
        return name if "$" in name or name.startswith(LIBRARY) else self.full_names.get(name)

    def link(self, sources: Mapping[str, list[tree.Rule]]) -> dict[str, core.Predicate]:
        """Find the recursion, pass the perspective down, and check what needs the whole graph."""
        known = {**self.parent.predicates, **self.new}
        calls = {
            name: [callee for callee in core.callees(predicate) if callee in self.new]
            for name, predicate in self.new.items()
        }
        groups = [[self.new[n] for n in names] for names in components(calls, calls.__getitem__)]
        for group in groups:
            if len(group) > 1 or group[0].name in calls[group[0].name]:
                cycle = frozenset(predicate.name for predicate in group)
                for predicate in group:
                    predicate.cycle = cycle
                self.problems += check.stratification(group, known)
        thread(groups, known, self.parent.axes)
        for name, rules in sources.items():
            predicate = self.new[self.full_names[name]]
            for rule, clause in zip(rules, predicate.clauses, strict=True):
                if not predicate.inline:
                    self.problems += check.safety(rule, clause, predicate, known)
            if inherited := self.parent.predicates.get(predicate.name):
                predicate.clauses += inherited.clauses
        return known

    def extends_a_hook(self) -> bool:
        return any(name in self.parent.predicates for name in self.new)


def _is_fact(rule: tree.Rule) -> bool:
    return not rule.body and all(isinstance(arg, tree.Const) for arg in rule.head.args)


def _reader(name: str, table: str, signature: Signature) -> tree.Rule:
    """`p(A, B) :- p$facts(A, B).`"""
    args = tuple(tree.Var(f"${column}", NOWHERE) for column in range(signature.arity))
    body = (tree.Atom(table, args, signature.span),)
    return tree.Rule(tree.Atom(name, args, signature.span), body, signature.span)


def _within(inner: Span, outer: Span) -> bool:
    return inner.source is outer.source and outer.start <= inner.start < outer.end


def _position(problem: Diagnostic) -> tuple[str, int]:
    return problem.span.source.name, problem.span.start


def _with_dependants(names: Iterable[str], known: core.Predicates) -> frozenset[str]:
    """Rules added to a hook change every library predicate that leads to it."""
    callers = defaultdict(list)
    for predicate in known.values():
        for callee in core.callees(predicate):
            callers[callee].append(predicate.name)
    return frozenset(name for group in components(names, callers.__getitem__) for name in group)
