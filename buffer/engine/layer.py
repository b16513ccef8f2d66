"""One layer of rules while it is being compiled, and how its statements become predicates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol

from ..errors import Diagnostic, did_you_mean
from ..syntax import tree
from ..text import NOWHERE, Span
from . import check, core
from .check import Signature
from .flatten import flatten
from .functions import Function
from .table import Row, Table

if TYPE_CHECKING:
    from .inference import Inference
    from .rulebook import Rulebook

LIBRARY = core.LIBRARY
QUERY = "?"
_MARKS = (
    "export",
    "extensible",
    "inline",
    "unfold",
    "background",
    "kept",
    "hint",
    "sweeping",
    "entry",
)


class Dialect(Protocol):
    """How a host reads its users' rules."""

    def rule(self, rule: tree.Rule) -> tree.Rule: ...

    def facts(self, reader: tree.Rule, facts: Sequence[tree.Atom]) -> tuple[tree.Rule, list[Row]]:
        """The rows to store for some facts, and the rule that reads them back."""
        ...

    def spelt_out(self, goals: Iterable[tree.Goal]) -> set[str]:
        """The variables that stand where a constant's spelling shapes the goal."""
        ...


class Layer:
    """What the passes share. `given` are the arities of tables that will be supplied."""

    def __init__(
        self,
        parent: Rulebook,
        statements: Iterable[tree.Statement],
        functions: Mapping[str, Function],
        *,
        prefix: str = "",
        given: Mapping[str, int | None] | None = None,
        dialect: Dialect | None = None,
        lenient: bool = False,
    ) -> None:
        self.parent = parent
        self.statements = statements
        self.functions = functions
        self.prefix = prefix
        self.given = given or {}
        self.dialect = dialect
        self.lenient = lenient
        self.problems: list[Diagnostic] = []
        self.rules: dict[str, list[tree.Rule]] = defaultdict(list)
        self.declarations: dict[str, list[tree.Declaration]] = defaultdict(list)
        self.marks: dict[str, set[str]] = {mark: set() for mark in _MARKS}
        self.full_names: dict[str, str] = {}
        self.signatures: dict[str, Signature] = {}
        self.written: list[tree.Rule] = []  # the rules that are not plain facts
        self.sources: dict[str, list[tree.Rule]] = {}  # the rule behind each new clause
        self.facts: dict[str, list[tree.Rule]] = {}
        self.meant: dict[str, list[tree.Rule]] = {}  # the other rules, as the dialect reads them
        self.inference: Inference | None = None
        self.new: dict[str, core.Predicate] = {}
        self.known: dict[str, core.Predicate] = {}  # the new and the inherited
        self.groups: list[list[core.Predicate]] = []  # the new ones' components, callees first
        self.own: frozenset[str] = frozenset()
        self.rewritten: dict[str, core.Predicate] = {}  # quicker forms, which mean the same

    @cached_property
    def called(self) -> set[str]:
        """The predicates that another's rules call. It is right once their recursion is known."""
        return {
            callee
            for predicate in self.new.values()
            for callee in core.callees(predicate)
            if callee not in predicate.cycle
        }

    def collect(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Rule):
            head = statement.head
            if head.shift or statement.negated:
                message = f"this head cannot have `{'@' if head.shift else 'not'}`"
                hint = (
                    "`not` and `@` belong after `:-`, except that in a world "
                    "`state(…) @(frame=…)` concludes a fact and its `not` ends one."
                )
                self.problems.append(Diagnostic("syntax", message, head.span, hint))
            elif self.may_define(head.name, Signature(len(head.args), head.span)):
                self.rules[head.name].append(statement)
        elif isinstance(statement, tree.Declaration):
            columns = tuple(column.name for column in statement.columns)
            signature = Signature(len(columns), statement.span, columns)
            if self.may_define(statement.name, signature):
                self.signatures[statement.name] = signature
                self.declarations[statement.name].append(statement)
        elif self.prefix and statement.name in _MARKS:
            self.marks[statement.name].update(statement.args)
        else:
            hint = did_you_mean(f".{statement.name}", [".decl", ".include", ".use"])
            hint = hint or "The directives are .decl, .include and .use."
            message = f"there is no directive `.{statement.name}`"
            self.problems.append(Diagnostic("syntax", message, statement.span, hint))

    def may_define(self, name: str, signature: Signature) -> bool:
        """A user's definition hides an inherited one, unless it adds to a hook."""
        inherited = self.parent.predicates.get(self.full_names.get(name, ""))
        if inherited and not (inherited.extensible and inherited.arity == signature.arity):
            del self.full_names[name], self.signatures[name]
        known = self.signatures.setdefault(name, signature)
        if known.arity != signature.arity:
            self.problems.append(check.wrong_arity(name, signature.arity, signature.span, known))
        return known.arity == signature.arity

    def define(self, name: str) -> list[tree.Rule]:
        """Make a predicate; returns the rule behind each of its new clauses."""
        full_name, signature = self.full_names[name], self.signatures[name]
        given = self.is_given(name)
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
            background=name in self.marks["background"],
            kept=name in self.marks["kept"],
            hint=name in self.marks["hint"],
            entry=name in self.marks["entry"],
            sweeping=name in self.marks["sweeping"],
            extensible=name in self.marks["extensible"] or full_name in self.parent.predicates,
            best=next(map(check.best_of, self.declarations.get(name, ())), None),
        )
        facts = [rule for rule in self.rules.get(name, ()) if is_fact(rule)]
        rules = [rule for rule in self.rules.get(name, ()) if not is_fact(rule)]
        self.problems += check.agreement(self.declarations.get(name, []))
        derived = rules or predicate.extensible or predicate.best or self.dialect
        sole = not derived and given != bool(facts)
        readers = []
        for suffix in (["given"] if given else []) + (["facts"] if facts else []):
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
        if predicate.is_function:
            rules.reverse()
        if name != QUERY:
            rules = [each for rule in rules for each in tree.alternatives(rule)]
        rewritten = [self.dialect.rule(rule) if self.dialect else rule for rule in rules]
        self.facts[name], self.meant[name] = facts, rewritten
        define = partial(self.define_alternatives, predicate)
        predicate.clauses = tuple(flatten(rule, self, define) for rule in [*readers, *rewritten])
        return [*readers, *rules]

    def define_alternatives(
        self, owner: core.Predicate, clauses: Sequence[core.Clause], span: Span
    ) -> str:
        name, modes = f"{owner.name}$or{len(self.new)}", ("?" * len(clauses[0].head),)
        self.new[name] = core.Predicate(name, modes, tuple(clauses), span=span, alternatives=True)
        return name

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

    def is_given(self, name: str) -> bool:
        """`p$2`, one of several predicates that a text calls `p`, has the rows given for `p`."""
        plain = name.partition("$")[0]
        return plain in self.given and (
            plain == name or self.given[plain] == self.signatures[name].arity
        )

    def has_function(self, name: str) -> bool:
        return name in self.functions


def is_fact(rule: tree.Rule) -> bool:
    return not rule.body and all(isinstance(arg, tree.Const) for arg in rule.head.args)


def _reader(name: str, table: str, signature: Signature) -> tree.Rule:
    """`p(A, B) :- p$facts(A, B).`"""
    args = tuple(tree.Var(f"${column}", NOWHERE) for column in range(signature.arity))
    body = (tree.Atom(table, args, signature.span),)
    return tree.Rule(tree.Atom(name, args, signature.span), body, signature.span)
