"""Translates one pyDatalog fact or rule."""

from __future__ import annotations

import ast
from typing import NamedTuple

from ...common.values import FALSE, TRUE, Compound
from .. import tree
from ..rules import is_variable
from .goals import AGGREGATES, KEYWORDS, Goals, Translator, called, several

_OPTIONAL = {"group_by"}
_PER_KEY = {"rank": "rank", "running_sum": "$running_sum_of_distinct"}


class Clause(NamedTuple):
    rule: tree.Rule
    is_function: bool = False  # written as `f[X]`
    is_single: bool = False  # it cannot give one key two values


class Clauses(Translator):
    def clause(self, head: ast.expr, body: ast.expr | None, whole: ast.stmt) -> Clause:
        match head:
            case ast.Compare(ast.Subscript() as function, [ast.Eq()], [value]):
                return self.function(function, value, body, whole)
            case ast.Call(ast.Name() | ast.Attribute()):
                goals = self.goals(body)
                atom = self.atom(head, goals)
                for setting in atom.shift:
                    message = f"`{setting.axis}=` shifts the perspective, which a head cannot do"
                    self.fail(head, message, "Choose another keyword, or leave it out.")
                return Clause(tree.Rule(atom, tuple(goals), self.span(whole)))
        self.fail(head, "this cannot be a head", "Write `p(X, Y)`, or `(f[X] == Y)`.")

    def key(self, function: ast.expr) -> tree.Atom:
        assert isinstance(function, ast.Subscript)
        return self.entry(function, self.fresh(function), [])

    def function(
        self, function: ast.Subscript, value: ast.expr, body: ast.expr | None, whole: ast.stmt
    ) -> Clause:
        if body is not None and isinstance(value, ast.Call) and called(value) in AGGREGATES:
            name = called(value).strip("_")
            build = self.per_key if name in _PER_KEY else self.aggregate
            head, goals = build(name, function, value, body)
            rule = tree.Rule(head, tuple(goals), self.span(whole))
            return Clause(rule, is_function=True, is_single=name not in _PER_KEY)
        goals = self.goals(body)
        head = self.entry(function, self.term(value, goals), goals)
        return Clause(tree.Rule(head, tuple(goals), self.span(whole)), is_function=True)

    def aggregate(
        self, name: str, function: ast.Subscript, call: ast.Call, body: ast.expr
    ) -> tuple[tree.Atom, Goals]:
        """The body comes twice, since a key may be among the aggregate's own arguments."""
        result, inner, span = self.fresh(call), self.goals(body), self.span(call)
        given = self.arguments(name, call)
        separator = given.get("sep", ast.Constant(""))
        if not (isinstance(separator, ast.Constant) and isinstance(separator.value, str)):
            self.fail(separator, "`sep` must be text in quotes")
        keys = self.keys(given.get("for_each") or given.get("order_by"))
        options = Compound((separator.value, *(TRUE if down else FALSE for _, down in keys)))
        args = self.variable(call.args[0]), tree.Const(options, span), *(key for key, _ in keys)
        extra: Goals = []
        head = self.entry(function, result, extra)
        self.shared = {var.name for var in tree.variables([head, *extra])}
        groups = self.goals(body) if self.shared - {result.name} else []
        gathered = tree.Aggregate(f"${name}", args, tuple(inner), span)
        return head, [*groups, tree.Compare("=", result, gathered, span), *extra]

    def per_key(
        self, name: str, function: ast.Subscript, call: ast.Call, body: ast.expr
    ) -> tuple[tree.Atom, Goals]:
        """Rows that tie go by the function's key, and ranks count from 0."""
        result, inner, span = self.fresh(call), self.goals(body), self.span(call)
        given, outer = self.arguments(name, call), list[tree.Goal]()
        for key, _ in self.keys(given.get("group_by")):
            group = self.fresh(call)  # named outside the aggregate too, so that it groups it
            inner.append(tree.Compare("=", group, key, span))
            outer.append(tree.Compare("=", tree.Var("_", span), group, span))
        from_zero = tree.Call("-", (result, tree.Const(1, span)), span)
        head = self.entry(function, from_zero if name == "rank" else result, outer)
        order = [
            tree.Call("desc", (key,), span) if down else key
            for key, down in self.keys(given["order_by"])
        ]
        item = self.variable(call.args[0]) if call.args else tree.Const(0, span)
        gathered = tree.Aggregate(_PER_KEY[name], (item, *order, *head.args[:-1]), (*inner,), span)
        return head, [tree.Compare("=", result, gathered, span), *outer]

    def arguments(self, name: str, call: ast.Call) -> dict[str | None, ast.expr]:
        wanted = KEYWORDS[name]
        given = {wanted[0] if k.arg == "key" and wanted else k.arg: k.value for k in call.keywords}
        if name == "rank":
            given.pop("for_each", None)  # an older spelling, which only repeats the key
        fits = set(wanted) - _OPTIONAL <= given.keys() <= set(wanted)
        if len(call.args) != (name != "rank") or not fits:
            usage = ["Y"] * (name != "rank") + [
                "sep=', '" if k == "sep" else f"{k}=Z" for k in wanted
            ]
            hint = f"Write `{name}_({', '.join(usage)})`."
            self.fail(call, f"`{called(call)}` has the wrong arguments", hint)
        return given

    def keys(self, node: ast.expr | None) -> list[tuple[tree.Term, bool]]:
        """Each variable, and whether it has a `-` before it."""
        return [
            (self.variable(key.operand), True)
            if isinstance(key, ast.UnaryOp) and isinstance(key.op, ast.USub)
            else (self.variable(key), False)
            for key in (several(node) if node else ())
        ]

    def variable(self, node: ast.expr) -> tree.Term:
        if not (isinstance(node, ast.Name) and is_variable(node.id)):
            hint = "Name it in the body, as in `… & (Z == X * 2)`."
            self.fail(node, "an aggregate takes only variables", hint)
        return self.term(node, [])
