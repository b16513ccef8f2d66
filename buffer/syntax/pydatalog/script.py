"""Follows a pyDatalog script from top to bottom: what it asserts, retracts and asks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from typing import NoReturn

from ...errors import Diagnostic, RuleError
from ...text import Source
from .. import maths, tree
from ..rules import MAX_ERRORS, check_size, is_variable
from .clauses import Clauses
from .database import Database, Name
from .goals import OWN_CODE, Context, called, several
from .places import Places

_SET_UP = {"create_terms", "create_atoms", "create_symbols"}
_MAKES_VARIABLES = {"Variable", "variables"}
_RESETS = {"clear", "Logic"}
_SHOWING = {"print", "str", "len", "list", "set", "sorted"}  # each is given a query's result
_RESULTS = {"data", "answers", "ask", "v"}
_FORMS = "Write a rule, `p(X) <= q(X) & r(X)`, or a fact, `+q('a')`. The text is never executed."
_REFUSED: dict[type, tuple[str, str]] = {
    ast.ClassDef: ("a `class`", "Give its objects' attributes as facts: `+(age['ada'] == 36)`."),
    ast.FunctionDef: ("a `def`", OWN_CODE),
    ast.For: ("a `for` loop", "Write a rule with `X.in_(…)`, or give the rows to `solve`."),
    ast.While: ("a `while` loop", _FORMS),
    ast.If: ("an `if`", _FORMS),
    ast.Try: ("a `try`", _FORMS),
    ast.With: ("a `with`", _FORMS),
    ast.Assign: ("an assignment to a Python name", "Make it a function: `size[None] = 8`."),
}


def parse_pydatalog(source: Source) -> tuple[list[tree.Statement], list[tree.Question]]:
    """A program's statements and queries. Raises one RuleError for all that is refused."""
    check_size(source)
    database = _followed(source, set())
    if two_faced := database.two_faced():
        database = _followed(source, two_faced)
        for name in sorted(two_faced):
            database.unite(name)
    return database.finished()


def _followed(source: Source, two_faced: set[Name]) -> Database:
    database, problems = Database(), list[Diagnostic]()
    context = Context({}, two_faced, _may_hold_tuples(source.text), is_quoted=False)
    _Script(Places(source), database, problems, context).follow()
    if problems:
        raise RuleError(*problems[:MAX_ERRORS])
    return database


class _Script:
    def __init__(
        self, places: Places, database: Database, problems: list[Diagnostic], context: Context
    ) -> None:
        self.places = places
        self.database = database
        self.problems = problems
        self.context = context

    def follow(self, nodes: Iterable[ast.stmt] | None = None) -> None:
        for node in self.places.parse() if nodes is None else nodes:
            try:
                self.statement(node)
            except RuleError as error:
                self.problems += error.problems

    def clauses(self, whole: ast.AST) -> Clauses:
        return Clauses(self.places.span, whole, self.context)

    def quoted(self, text: ast.Constant) -> _Script:
        context = self.context._replace(is_quoted=True)
        return _Script(self.places.inside(text), self.database, self.problems, context)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                return self.context.imports.update(_imports(node))
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                return
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), body, []):
                return self.follow(body)
            case ast.FunctionDef(decorator_list=[mark]) if called(mark) == "program":
                return self.follow(node.body)
        self.clauses(node).check_depth(node)
        match node:
            case ast.Expr(value) | ast.Assign(_, value) if called(value) in _SET_UP:
                pass
            case ast.Assign([names], value) if called(value) in _MAKES_VARIABLES and all(
                map(_is_variable, several(names))
            ):
                pass
            case ast.Expr(ast.Call(_, []) as call) if called(call) in _RESETS:
                self.database.clear()
            case ast.Assign([ast.Subscript() as function], value):
                self.database.add(self.clauses(node).function(function, value, None, node))
            case ast.Delete(targets) if all(isinstance(each, ast.Subscript) for each in targets):
                for target in targets:
                    self.database.delete(self.clauses(node).key(target))
            case ast.Expr(value):
                self.expression(value, node)
            case _:
                self.refuse(node)

    def expression(self, value: ast.expr, node: ast.stmt) -> None:
        clauses, database = self.clauses(node), self.database
        match value:
            case ast.Compare(ast.UnaryOp(ast.USub(), head), [ast.LtE()], [body]) | ast.UnaryOp(
                ast.USub(), ast.Compare(head, [ast.LtE()], [body])
            ):
                database.retract(clauses.clause(head, body, node))
            case ast.Compare(head, [ast.LtE()], [ast.Constant(None)]):
                database.empty(clauses.clause(head, None, node))
            case ast.Compare(head, [ast.LtE()], [body]):
                database.add(clauses.clause(head, body, node))
            case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, head):
                change = database.add if isinstance(sign, ast.UAdd) else database.retract
                change(clauses.clause(head, None, node))
            case ast.Compare(_, [_, _, *_]):
                clauses.unbracketed(node)
            case ast.Compare(ast.UnaryOp(ast.UAdd() | ast.USub())):
                clauses.fail(node, "this fact needs brackets", "Write `+(f['a'] == 1)`.")
            case ast.Call(_, [ast.Constant(str(name)) as first, *args]) if called(value) in (
                "assert_fact",
                "retract_fact",
            ):
                head = ast.Call(ast.copy_location(ast.Name(name), first), args, [])
                change = database.add if called(value) == "assert_fact" else database.retract
                change(clauses.clause(ast.copy_location(head, value), None, node))
            case ast.Call(_, [ast.Constant(str()) as text]) if called(value) == "load":
                self.quoted(text).follow()
            case _ if called(value) in ("print", "ask") or any(map(_is_variable, ast.walk(value))):
                self.show(value)
            case _:
                self.refuse(node)

    def show(self, node: ast.expr) -> None:
        """Find the queries in what is printed. A variable only shows the last query again."""
        match node:
            case ast.Constant() | ast.Name():
                pass
            case ast.Call(_, [ast.Constant(str()) as text]) if called(node) == "ask":
                inner = self.quoted(text)
                for statement in inner.places.parse():
                    inner.clauses(statement).check_depth(statement)
                    if not isinstance(statement, ast.Expr):
                        inner.refuse(statement)
                    inner.ask(statement.value)
            case ast.Call(_, [query], []) if called(node) == "ask":
                self.ask(query)
            case ast.Call(ast.Name(name), args) if name in _SHOWING:
                for arg in args:
                    self.show(arg)
            case ast.Attribute(result, name) | ast.Call(ast.Attribute(result, name), []) if (
                name in _RESULTS
            ):
                self.show(result)
            case ast.Compare(
                ast.Call() | ast.Compare() | ast.BinOp(_, ast.BitAnd()) as query,
                [ast.GtE()],
                [ast.Name()],
            ):
                self.ask(query)
            case _:
                self.ask(node)

    def ask(self, query: ast.expr) -> None:
        self.database.ask(tuple(self.clauses(query).goals(query)), self.places.span(query))

    def refuse(self, node: ast.stmt) -> NoReturn:
        span = self.places.span(node)
        span = span._replace(end=span.start + len(span.text.splitlines()[0]))
        message, hint = "this is neither a rule nor a fact", _FORMS
        if type(node) in _REFUSED or isinstance(node, ast.Assert):
            what, hint = _REFUSED.get(type(node), ("an `assert`", "Print the query instead."))
            message = f"{what} is not supported"
        raise RuleError(Diagnostic("syntax", message, span, hint))


def _imports(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    module = f"{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
    if module == "math." and node.names[0].name == "*":
        return {name: module + name for name in (*maths.FUNCTIONS, *maths.CONSTANTS, "inf", "nan")}
    return {
        alias.asname or alias.name: module + alias.name
        for alias in node.names
        if module or alias.asname
    }


def _is_variable(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and is_variable(node.id)


def _may_hold_tuples(text: str) -> bool:
    """`<` is quickest if it need not order tuples, and few programs write one."""
    return bool(re.search(r"[=<>+,(]\s*(\[|\([^()]*,)|tuple_|range_", text))
