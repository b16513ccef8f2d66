"""Translates the goals and expressions of one pyDatalog statement.

Functions and aggregates whose names start with `$` are pyDatalog's own. Nobody can type them.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, NoReturn

from ...common.values import NULL, NUMBER_TYPES, list_of, with_nulls
from ...errors import BadArgument, Diagnostic, RuleError, did_you_mean
from ...text import Span
from .. import maths, tree
from ..rules import MAX_DEPTH, MAX_GOALS, is_variable

_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Pow: "**",
    ast.Mod: "%",
}  # fmt: skip
_COMPARISONS: dict[type, str] = {
    ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_MEMBERSHIP = {"in_": True, "_in": True, "not_in_": False, "_not_in": False}
_FUNCTIONS = {
    "len_": "length", "len": "length", "range_": "$range", "range": "$range",
    "format_": "$format",
}  # fmt: skip
_OF_A_TUPLE = {"min": "$least", "max": "$greatest"}
PERSPECTIVE = {"frame", "as_of", "told_as_of", "asserted_as_of", "correlated", "contexts"}
KEYWORDS = {
    "len": (), "sum": ("for_each",), "mean": ("for_each",), "min": ("order_by",),
    "max": ("order_by",), "tuple": ("order_by",), "concat": ("order_by", "sep"),
    "rank": ("group_by", "order_by"), "running_sum": ("group_by", "order_by"),
    "linear_regression": ("for_each",),
}  # fmt: skip
AGGREGATES = {f"{name}_" for name in KEYWORDS} | {
    spelling for name in ("len", "sum", "min", "max") for spelling in (name, f"_{name}")
} | {"concat", "rank", "running_sum"}  # fmt: skip
_REFUSED: dict[type, str] = {
    ast.Lambda: "this `lambda`", ast.Attribute: "an attribute", ast.Dict: "a dictionary",
    ast.IfExp: "an `if`", ast.JoinedStr: "an f-string", ast.ListComp: "a comprehension",
    ast.GeneratorExp: "a comprehension", ast.Call: "a method or a call with keywords",
}  # fmt: skip
OWN_CODE = 'The text is never executed. Pass Python code as functions={"f": …}, and call f(X).'
Goals = list[tree.Goal]
Placed = ast.expr | ast.stmt | ast.keyword


def called(node: ast.expr) -> str:
    """The name of the function or method that a node calls, if it is a call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


def operands(node: ast.AST) -> set[str]:
    """The names that stand alone, and are not called, indexed or asked for an attribute."""
    applied = {
        each.func if isinstance(each, ast.Call) else each.value
        for each in ast.walk(node)
        if isinstance(each, ast.Call | ast.Subscript)
        or (isinstance(each, ast.Attribute) and each.attr not in _MEMBERSHIP)
    }
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n not in applied}


class Context(NamedTuple):
    """What a statement needs to know of the rest of its text."""

    imports: dict[str, str]  # such as `cos` for `math.cos`
    two_faced: Collection[tuple[str, int]]  # defined both as `f[X]` and as `f(X, Y)`
    orders_tuples: bool
    is_quoted: bool  # within `load("…")`, where a bare name is text whatever was imported


class Translator:
    def __init__(
        self, span: Callable[[Placed], Span], statement: ast.AST, context: Context
    ) -> None:
        self.span = span
        self.statement = statement
        self.context = context
        self.shared: set[str] | None = None  # if set, all other variables are renamed apart
        self._count = 0

    def fail(self, node: Placed, message: str, hint: str = "") -> NoReturn:
        raise RuleError(Diagnostic("syntax", message, self.span(node), hint))

    def unbracketed(self, node: Placed) -> NoReturn:
        hint = "Write `p(X) <= q(X) & (X > 1) & (X < 9)`: Python binds `&` more tightly than `>`."
        self.fail(node, "each comparison needs brackets of its own", hint)

    def check_depth(self, statement: ast.stmt) -> None:
        pending: list[tuple[ast.AST, int]] = [(statement, 0)]
        goals = 1
        while pending:
            node, depth = pending.pop()
            joins = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd)
            goals += joins
            if depth > MAX_DEPTH or goals > MAX_GOALS:
                message = f"a rule may have {MAX_GOALS} goals, and be nested {MAX_DEPTH} deep"
                self.fail(statement, message, "Split it into rules.")
            pending += [(child, depth + (not joins)) for child in ast.iter_child_nodes(node)]

    def fresh(self, node: ast.expr) -> tree.Var:
        self._count += 1
        return tree.Var(f"_$v#{self._count}", self.span(node))

    def goals(self, body: ast.expr | None) -> Goals:
        out: Goals = []
        pending = [] if body is None else [body]
        while pending:
            match pending.pop():
                case ast.BinOp(left, ast.BitAnd(), right):
                    pending += [right, left]
                case node:
                    out.append(self.goal(node, out))
        return out

    def goal(self, node: ast.expr, out: Goals) -> tree.Goal:
        """Whatever must be looked up for the goal's arguments is added to `out`."""
        match node:
            case ast.UnaryOp(ast.Invert(), inner):
                return tree.Not(tuple(self.goals(inner)), self.span(node), scoped=True)
            case ast.Call(ast.Attribute(item, name), [among], []) if name in _MEMBERSHIP:
                return self.member(node, item, among, _MEMBERSHIP[name], out)
            case ast.Compare(item, [ast.In() | ast.NotIn() as op], [among]):
                return self.member(node, item, among, isinstance(op, ast.In), out)
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                for function, value in ((left, right), (right, left)):
                    if isinstance(op, ast.Eq) and self.is_entry(function):
                        assert isinstance(function, ast.Subscript)
                        atom = self.entry(function, self.term(value, out), out)
                        return atom._replace(span=self.span(node))
                sides = self.term(left, out), self.term(right, out)
                return self.comparison(_COMPARISONS[type(op)], sides, self.span(node))
            case ast.Compare(_, [_, _, *_]):
                self.unbracketed(node)
            case ast.Call(ast.Name() | ast.Attribute()):
                return self.atom(node, out)
            case ast.BinOp(_, ast.BitOr()) | ast.BoolOp(ast.Or()):
                self.fail(node, "a body cannot hold alternatives", "Write a rule for each.")
        self.fail(node, "this is not a goal", "Join goals with `&`, and negate one with `~`.")

    def comparison(self, op: str, sides: tuple[tree.Term, tree.Term], span: Span) -> tree.Goal:
        if op in ("=", "!=") or not self.context.orders_tuples or any(map(_is_number, sides)):
            return tree.Compare(op, *sides, span)
        return tree.Compare(op, tree.Call("$compare", sides, span), tree.Const(0, span), span)

    def member(
        self, node: ast.expr, item: ast.expr, among: ast.expr, wanted: bool, out: Goals
    ) -> tree.Goal:
        span = self.span(node)
        each = tree.Call("$each", (self.term(among, out),), span)
        goal = tree.Compare("=", self.term(item, out), each, span)
        return goal if wanted else tree.Not((goal,), span)

    def is_entry(self, node: ast.expr) -> bool:
        """`F[X]` is a function's value, unless the statement also has `F` as a variable."""
        match node:
            case ast.Subscript(ast.Name(name), key) if not isinstance(key, ast.Slice):
                return not is_variable(name) or name not in operands(self.statement)
        return False

    def face(self, name: str, arity: int, form: str) -> str:
        return f"{name}${form}" if (name, arity) in self.context.two_faced else name

    def predicate(self, node: ast.expr) -> str:
        if not isinstance(node, ast.Name):
            hint = "A predicate's name is one word, with no dot."
            self.fail(node, f"`{self.span(node).text}` cannot name a predicate", hint)
        return node.id

    def atom(self, call: ast.Call, out: Goals) -> tree.Atom:
        """`q(b=2, a=1)` is `q_a_b(1, 2)`, but a keyword such as `frame` shifts the perspective."""
        name, args = self.predicate(call.func), [self.term(arg, out) for arg in call.args]
        shift = []
        for keyword in sorted(call.keywords, key=lambda keyword: keyword.arg or ""):
            if keyword.arg is None or [k.arg for k in call.keywords].count(keyword.arg) > 1:
                self.fail(keyword, "each keyword must be written out, once")
            value = self.term(keyword.value, out)
            if keyword.arg in PERSPECTIVE:
                shift.append(tree.Setting(keyword.arg, value, self.span(keyword)))
            else:
                name += f"_{keyword.arg}"
                args.append(value)
        name = self.face(name, len(args), "plain")
        return tree.Atom(name, tuple(args), self.span(call), tuple(shift))

    def entry(self, function: ast.Subscript, value: tree.Term, out: Goals) -> tree.Atom:
        """`f[X, Y] == Z` is `f(X, Y, Z)`."""
        keys = [self.term(key, out) for key in several(function.slice)]
        name = self.face(self.predicate(function.value), len(keys) + 1, "function")
        return tree.Atom(name, (*keys, value), self.span(function))

    def imported(self, node: ast.expr) -> str:
        """The full name of what was imported, such as `math.cos`, or else nothing."""
        match node:
            case ast.Name(name):
                return self.context.imports.get(name, "")
            case ast.Attribute(ast.Name(module), name):
                return f"{self.context.imports.get(module, module)}.{name}"
        return ""

    def imported_value(self, node: ast.expr) -> tree.Const:
        module, _, name = self.imported(node).partition(".")
        if module != "math" or name not in maths.CONSTANTS:
            hint = (
                "The text is never executed. Write the value here, or quote the name if it is text."
            )
            self.fail(node, f"the value of `{self.imported(node)}` is not known", hint)
        return self.constant(node, getattr(math, name))

    def of_math(self, call: ast.Call, out: Goals) -> tree.Call:
        name = self.imported(call.func).removeprefix("math.")
        if name not in maths.FUNCTIONS:
            hint = did_you_mean(name, maths.FUNCTIONS) or OWN_CODE
            self.fail(
                call.func, f"`math.{name}` is not among the functions that are built in", hint
            )
        fewest, most = maths.FUNCTIONS[name]
        if call.keywords or not fewest <= len(call.args) <= most:
            takes = f"{fewest} to {most}" if fewest < most else most
            self.fail(
                call, f"`math.{name}` takes {takes} argument{'s' * (most > 1)}, and no keywords"
            )
        args = tuple(self.term(arg, out) for arg in call.args)
        return tree.Call(f"$math.{name}", args, self.span(call))

    def term(self, node: ast.expr, out: Goals) -> tree.Term:
        span = self.span(node)
        match node:
            case ast.Name(name) if self.imported(node) and not (
                self.context.is_quoted or is_variable(name)
            ):
                return self.imported_value(node)
            case ast.Attribute() if self.imported(node).startswith("math."):
                return self.imported_value(node)
            case ast.Lambda(ast.arguments([], args, None, [], [], None, []), body) if operands(
                body
            ) <= {arg.arg for arg in args if is_variable(arg.arg)} and not any(
                map(self.is_entry, _expressions(body))
            ):
                return self.term(body, out)
            case ast.Name(name) if is_variable(name):
                kept = self.shared is None or name in self.shared or name == "_"
                return tree.Var(name if kept else f"_${name}", span)
            case ast.Name(value) | ast.Constant(value):
                return self.constant(node, value)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.term(operand, out)
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.term(operand, out)
                if isinstance(inner, tree.Const) and type(inner.value) in NUMBER_TYPES:
                    return tree.Const(-inner.value, span)
                return tree.Call("-", (inner,), span)
            case ast.BinOp(ast.Constant(str()), ast.Mod()):
                self.fail(node, "text cannot be formatted", "Write `format_('room {}', N)`.")
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                name, sides = _OPERATORS[type(op)], (self.term(left, out), self.term(right, out))
                if name == "*" and not all(map(_is_number, sides)):
                    return tree.Call("$times", sides, span)
                may_join = name == "+" and not any(map(_is_number, sides))
                return tree.Call("$plus" if may_join else name, sides, span)
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return self.listed(node, [self.term(part, out) for part in parts])
            case ast.Subscript() if self.is_entry(node):
                result = self.fresh(node)
                out.append(self.entry(node, result, out))
                return result
            case ast.Subscript(whole, ast.Slice(start, stop, step)):
                limits = (
                    self.term(n, out) if n else tree.Const(NULL, span) for n in (start, stop, step)
                )
                return tree.Call("$slice", (self.term(whole, out), *limits), span)
            case ast.Subscript(whole, key):
                return tree.Call("$item", (self.term(whole, out), self.term(key, out)), span)
            case ast.Call(function) if self.imported(function).startswith("math."):
                return self.of_math(node, out)
            case ast.Call(ast.Name("str"), [value], []):
                return tree.Call("$format", (tree.Const("{}", span), self.term(value, out)), span)
            case ast.Call(ast.Name(name), [whole], []) if name in _OF_A_TUPLE:
                return tree.Call(_OF_A_TUPLE[name], (self.term(whole, out),), span)
            case ast.Call(ast.Name(name), _, [_, *_]) if name in AGGREGATES:
                hint = "Write `(total[X] == sum_(N, for_each=Y)) <= p(X, Y, N)`."
                self.fail(node, "an aggregate belongs in the head of a rule", hint)
            case ast.Call(ast.Name(name), args, []):
                terms = tuple(self.term(arg, out) for arg in args)
                return tree.Call(_FUNCTIONS.get(name, name), terms, span)
        what = _REFUSED.get(type(node), "this Python")
        self.fail(node, f"{what} cannot be part of a rule", OWN_CODE)

    def constant(self, node: ast.expr, value: Any) -> tree.Const:
        try:
            return tree.Const(with_nulls(value), self.span(node), quoted=isinstance(value, str))
        except BadArgument as error:
            self.fail(node, str(error))

    def listed(self, node: ast.expr, parts: list[tree.Term]) -> tree.Term:
        made = tree.listed(parts, self.span(node))
        if not isinstance(made, tree.Const):
            return made._replace(name=tree.TUPLE)
        try:
            return made._replace(value=list_of(made.value.parts, as_tuple=True))
        except BadArgument as error:
            self.fail(node, str(error))


def several(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


def _expressions(node: ast.expr) -> list[ast.expr]:
    return [each for each in ast.walk(node) if isinstance(each, ast.expr)]


def _is_number(term: tree.Term) -> bool:
    if isinstance(term, tree.Const):
        return type(term.value) in NUMBER_TYPES
    return isinstance(term, tree.Call) and term.name in tree.OPERATORS
