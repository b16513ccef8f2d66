"""Rewrites users' rules so that merges, other spellings and shifts cannot depend on goal order.

    p(X) :- state(X, location, place:hall).
becomes
    p(X) :- rep(place:hall, $1), key_of(in, $2), state(X, $2, $1).
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence

from ..common.chronology import Chronology
from ..common.ids import attribute_name, is_id, spelt_as_id
from ..common.results import PLACE, TIME
from ..common.values import Value, to_python
from ..engine.parameters import is_parameter
from ..engine.rulebook import LIBRARY
from ..engine.table import Row
from ..errors import BadArgument, Diagnostic, RuleError
from ..syntax import tree
from ..syntax.scopes import arity
from . import standard
from .perspective import READERS
from .time_columns import Sorts, TimeColumns, sort_of

# Where each standard predicate has its attribute. The entity comes before it, the value after.
_ATTRIBUTE_AT = {
    "state": 1, "conflicted": 1, "unresolved": 1, "changed": 1, "default": 1, "during": 1,
    "fact": 2, "frame_diff": 2, "leading": 1, "outranked": 1, "who_knows": 1, "confidence": 1,
    "heard_from": 1,
}  # fmt: skip
_WITHOUT_VALUE = ("conflicted", "unresolved", "changed", "who_knows", "confidence")
_MEANT = {TIME: "time_meant", PLACE: "place_meant"}
AS_WRITTEN = "fact"
Shift = tuple[tree.Setting, ...]


def _written_id(term: tree.Term) -> str | None:
    if not isinstance(term, tree.Const) or type(term.value) is not str:
        return None
    if term.quoted:
        return term.value if is_id(term.value) else None
    return spelt_as_id(term.value) if ":" in term.value else None


class WorldDialect:
    def __init__(
        self, statements: Sequence[tree.Statement], axis: Callable[[], Chronology]
    ) -> None:
        self.times, self.axis = TimeColumns(statements), axis
        own = {
            tree.defined_by(each).partition("$")[0]
            for each in statements
            if (tree.defined_by(each), arity(each)) != ("default", 3)  # that adds to the hook
        }
        self.attribute_at = {name: at for name, at in _ATTRIBUTE_AT.items() if name not in own}
        # A pack calls a standard predicate by its full name where a user has taken the plain one.
        self.attribute_at |= {LIBRARY + name: at for name, at in _ATTRIBUTE_AT.items()}
        self.as_written = {LIBRARY + AS_WRITTEN, AS_WRITTEN} - own

    def respelt(self, atom: tree.Atom) -> list[tree.Term]:
        return respelt(atom) if atom.name in self.attribute_at else list(atom.args)

    def rule(self, rule: tree.Rule) -> tree.Rule:
        rewriter = _Rewriter(self, self.times.variables(rule.body))
        body = rewriter.goals(rule.body)
        head = rule.head._replace(args=rewriter.arguments(rule.head, (), body))
        return rule._replace(head=head, body=(*rewriter.constants, *body))

    def facts(self, reader: tree.Rule, facts: Sequence[tree.Atom]) -> tuple[tree.Rule, list[Row]]:
        """Facts are stored as written, and the columns that hold ids are read through identity."""
        rows = [tuple(map(_constant, self.respelt(fact))) for fact in facts]
        (table,) = reader.body
        assert isinstance(table, tree.Atom)
        stored, body = list(table.args), []
        for column, arg in enumerate(table.args):
            if column == self.attribute_at.get(reader.head.name):
                stored[column] = tree.Var(f"$written{column}", arg.span)
                body.append(_implicit("key_of", stored[column], arg))
            elif any(_written_id(fact.args[column]) for fact in facts):
                stored[column] = tree.Var(f"$written{column}", arg.span)
                body.append(_implicit("represents", arg, stored[column]))
        return reader._replace(body=(*body, table._replace(args=tuple(stored)))), rows

    def spelt_out(self, goals: Iterable[tree.Goal]) -> set[str]:
        """An attribute may be another's spelling, and may swap the entity and the value."""
        return {
            arg.name
            for atom in tree.walk(goals)
            if isinstance(atom, tree.Atom)
            for position, arg in enumerate(atom.args)
            if position == self.attribute_at.get(atom.name) and isinstance(arg, tree.Var)
        }


def _constant(term: tree.Term) -> Value:
    assert isinstance(term, tree.Const)
    return _written_id(term) or term.value


def _implicit(name: str, *args: tree.Term, shift: Shift = ()) -> tree.Atom:
    return tree.Atom(LIBRARY + name, args, args[0].span, shift, implicit=True)


def respelt(atom: tree.Atom) -> list[tree.Term]:
    """The arguments, with an attribute spelt as the gate would spell it."""
    args, at = list(atom.args), _ATTRIBUTE_AT.get(atom.name)
    written = args[at] if at is not None and at < len(args) else None
    if at is not None and isinstance(written, tree.Const):
        try:
            attribute, swapped = standard.spelling(attribute_name(written.value))
        except BadArgument:
            return args
        args[at] = written._replace(value=attribute)
        if swapped and at + 1 < len(args) and atom.name not in _WITHOUT_VALUE:
            args[at - 1], args[at + 1] = args[at + 1], args[at - 1]
    return args


class _Rewriter:
    def __init__(self, dialect: WorldDialect, sorts: Sorts) -> None:
        self.dialect, self.sorts = dialect, sorts
        self.constants: list[tree.Goal] = []  # goals for the top of the rule
        self._serial = itertools.count(1)

    def fresh(self, term: tree.Term) -> tree.Var:
        return tree.Var(f"$id{next(self._serial)}", term.span)

    def derive(
        self, name: str, term: tree.Term, out: list[tree.Goal], shift: Shift = ()
    ) -> tree.Var:
        result = self.fresh(term)
        out.append(_implicit(name, term, result, shift=shift))
        return result

    def goals(self, body: Iterable[tree.Goal]) -> list[tree.Goal]:
        out: list[tree.Goal] = []
        for goal in body:
            if isinstance(goal, tree.Atom):
                self.atom(goal, out)
            elif isinstance(goal, tree.Compare):
                left = self.compared(goal.left, goal.op, goal.right, out)
                right = self.compared(goal.right, goal.op, goal.left, out)
                out.append(goal._replace(left=left, right=right))
            elif isinstance(goal, tree.Either):
                branches = tuple(tuple(self.goals(branch)) for branch in goal.branches)
                out.append(goal._replace(branches=branches))
            else:
                out.append(goal._replace(body=tuple(self.goals(goal.body))))
        return out

    def compared(
        self, term: tree.Term, op: str, other: tree.Term, out: list[tree.Goal]
    ) -> tree.Term:
        """What is compared with a time may be a date."""
        sort = sort_of(other, self.sorts)
        is_open = isinstance(term, tree.Var) and op not in ("=", "!=") and sort == TIME
        if sort and not sort_of(term, self.sorts) and (is_open or self.may_be_written(term, sort)):
            return self.derive(_MEANT[sort], term, out)
        return self.term(term)

    def may_be_written(self, term: tree.Term, sort: str) -> bool:
        if isinstance(term, tree.Const) and type(term.value) is str and term.quoted:
            return sort == PLACE or any(map(str.isdigit, term.value))
        return is_parameter(term)

    def term(self, term: tree.Term, *, in_call: bool = False) -> tree.Term:
        if isinstance(term, tree.Call):
            return term._replace(args=tuple(self.term(arg, in_call=True) for arg in term.args))
        if isinstance(term, tree.Aggregate):
            args = tuple(map(self.term, term.args))
            return term._replace(args=args, body=tuple(self.goals(term.body)))
        if is_parameter(term):
            return self.derive("rep", term, self.constants)
        written = _written_id(term)
        if written is None or (in_call and isinstance(term, tree.Const) and term.quoted):
            return term
        return self.derive("rep", tree.Const(written, term.span), self.constants)

    def atom(self, atom: tree.Atom, out: list[tree.Goal]) -> None:
        shift = tuple(self.setting(setting, out) for setting in atom.shift)
        before: list[tree.Goal] = []
        args = tuple(
            self.derive(_MEANT[sort], given, before)
            if (sort := self.dialect.times.of(atom.name).get(position))
            and self.may_be_written(given, sort)
            else arg
            for position, (given, arg) in enumerate(
                zip(atom.args, self.arguments(atom, shift, before), strict=True)
            )
        )
        out += [*before, atom._replace(args=args, shift=shift)]

    def setting(self, setting: tree.Setting, out: list[tree.Goal]) -> tree.Setting:
        value = setting.value
        if isinstance(value, tree.Const):
            try:
                READERS[setting.axis](to_python(value.value), self.dialect.axis())
            except BadArgument as error:
                raise RuleError(Diagnostic("syntax", str(error), value.span)) from None
        elif not is_parameter(value):
            value = self.term(value)
        return setting._replace(value=self.derive(f"asked_{setting.axis}", value, out))

    def arguments(
        self, atom: tree.Atom, shift: Shift, out: list[tree.Goal]
    ) -> tuple[tree.Term, ...]:
        args = self.dialect.respelt(atom)
        for position, arg in enumerate(args):
            written = _written_id(arg)
            if is_parameter(arg):
                if atom.name not in self.dialect.as_written:
                    args[position] = self.derive(
                        "rep", arg, out if shift else self.constants, shift
                    )
            elif atom.name in self.dialect.as_written:
                args[position] = tree.Const(written, arg.span) if written else self.term(arg)
            elif position == self.dialect.attribute_at.get(atom.name) and isinstance(
                arg, tree.Const
            ):
                args[position] = self.derive("key_of", arg, out if shift else self.constants, shift)
            elif not shift:
                args[position] = self.term(arg)
            elif written:
                args[position] = self.derive("rep", tree.Const(written, arg.span), out, shift)
            elif not isinstance(arg, tree.Const) and not (
                isinstance(arg, tree.Var) and arg.name == "_"
            ):
                args[position] = self.translated(self.term(arg), shift, out)
        return tuple(args)

    def translated(self, ours: tree.Term, shift: Shift, out: list[tree.Goal]) -> tree.Var:
        """Theirs, in the shifted goal, has a member that `ours` represents."""
        member, theirs = self.fresh(ours), self.fresh(ours)
        out += [
            _implicit("represents", ours, member),
            _implicit("same_thing", member, theirs, shift=shift),
        ]
        return theirs
