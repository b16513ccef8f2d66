"""Reads rules written in pyDatalog's Python syntax. The text is parsed, and never executed.

near(A, B) <= at(A, P) & at(B, P) & (A != B)    becomes    near(A, B) :- at(A, P), at(B, P), A != B.
(age[X] == N) <= born(X, Y) & (N == 1890 - Y)   becomes    age(X, N) :- born(X, Y), N = 1890 - Y.
"""

from __future__ import annotations

import ast
import re
import warnings

from ..errors import Diagnostic, RuleError
from ..text import Source, Span
from . import tree
from .pydatalog_functions import as_functions
from .pydatalog_goals import AGGREGATES, Translator, called
from .rules import MAX_ERRORS, check_size

_SET_UP = {"create_terms", "create_atoms", "create_symbols"}
_RESETS = {"clear", "Logic"}
_FORMS = "Write a rule, `p(X) <= q(X) & r(X)`, or a fact, `+q('a')`. The text is never executed."
_INDENTED = re.compile(r"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))*+[ \t]+\S")


def parse_pydatalog(source: Source) -> list[tree.Statement]:
    """The statements of a program. Raises one RuleError for all that cannot be translated."""
    check_size(source)
    places = _Places(source)
    rules: list[tree.Rule] = []
    functions: list[tree.Rule] = []
    problems: list[Diagnostic] = []
    for node in places.parse():
        if _is_set_up(node, _SET_UP if rules else _SET_UP | _RESETS):
            continue
        try:
            rule, is_function = _Statement(places.span).rule(node)
        except RuleError as error:
            problems += error.problems
        else:
            rules.append(rule)
            functions += [rule] if is_function else []
    if problems:
        raise RuleError(*problems[:MAX_ERRORS])
    return as_functions(rules, functions)


def _is_set_up(node: ast.stmt, calls: set[str]) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return isinstance(node.value.value, str)
    if isinstance(node, ast.Expr | ast.Assign):
        return called(node.value) in calls
    return isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)


class _Places:
    """Python counts in lines and UTF-8 bytes, and spans in characters."""

    def __init__(self, source: Source) -> None:
        self.source = source
        first = int(source.text.startswith("\ufeff"))
        self.text = source.text[first:]
        ends = (found.end() for found in re.finditer(r"\r\n|\r|\n", source.text))
        self.starts = [first, *ends, len(source.text)]
        # Text that is indented as a whole is read as a block, so that its columns stay right.
        self.added_lines = int(bool(_INDENTED.match(self.text)))
        self.is_ascii = self.text.isascii()

    def parse(self) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings(action="ignore"):
                body = ast.parse(("if 1:\n" if self.added_lines else "") + self.text).body
        except SyntaxError as error:
            line = min(max((error.lineno or 1) - self.added_lines, 1), len(self.starts) - 1)
            start = min(self.starts[line - 1] + max(error.offset or 1, 1) - 1, self.starts[line])
            message = error.msg
            if self.added_lines:
                message = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) - 1), message)
        except (RecursionError, MemoryError):
            start, message = 0, "an expression is too long or too deeply nested"
        except ValueError:
            start, message = 0, "the text holds a character that Python does not allow"
        else:
            return [*body[0].body, *body[1:]] if self.added_lines else body  # type: ignore[attr-defined]
        hint = 'For rules written with `:-`, leave syntax="pydatalog" out.'
        span = Span(self.source, start, start + 1)
        raise RuleError(Diagnostic("syntax", message, span, hint if ":-" in self.text else ""))

    def offset(self, line: int, column: int) -> int:
        start, end = self.starts[line - 1 - self.added_lines : line + 1 - self.added_lines]
        if self.is_ascii:
            return start + column
        return start + len(self.source.text[start:end].encode()[:column].decode())

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> Span:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self.source, self.offset(node.lineno, node.col_offset), end)


class _Statement(Translator):
    def rule(self, node: ast.stmt) -> tuple[tree.Rule, bool]:
        """The rule, and whether it is written in function notation."""
        self.check_depth(node)
        match node:
            case ast.Expr(ast.Compare(head, [ast.LtE()], [body])):
                return self.clause(head, body, node)
            case ast.Expr(ast.UnaryOp(ast.UAdd(), head)):
                return self.clause(head, None, node)
            case ast.Assign([ast.Subscript() as function], value):
                return self.function(function, value, None, node), True
            case ast.Expr(ast.Compare(_, [_, _, *_])):
                self.unbracketed(node)
            case ast.Expr(ast.Compare(ast.UnaryOp(ast.UAdd() | ast.USub()))):
                self.fail(node, "this fact needs brackets", "Write `+(f['a'] == 1)`.")
            case ast.Expr(ast.UnaryOp(ast.USub())):
                self.fail(node, "rule text cannot retract", "Delete the fact or the rule instead.")
            case ast.Expr(ast.Call(ast.Name("print"))):
                self.fail(node, "rule text cannot print", "Remove this, and ask with `query`.")
        self.fail(node, "this is neither a rule nor a fact", _FORMS)

    def clause(
        self, head: ast.expr, body: ast.expr | None, whole: ast.stmt
    ) -> tuple[tree.Rule, bool]:
        match head:
            case ast.Compare(ast.Subscript() as function, [ast.Eq()], [value]):
                return self.function(function, value, body, whole), True
            case ast.Call(ast.Name(), _, []):
                goals = self.goals(body)
                atom = self.atom(head, goals)
                return tree.Rule(atom, tuple(goals), self.span(whole)), False
        self.fail(head, "this cannot be a head", "Write `p(X, Y)`, or `(f[X] == Y)`.")

    def function(
        self, function: ast.Subscript, value: ast.expr, body: ast.expr | None, whole: ast.stmt
    ) -> tree.Rule:
        if body is not None and isinstance(value, ast.Call) and called(value) in AGGREGATES:
            return self.aggregate(function, value, body, whole)
        goals = self.goals(body)
        head = self.entry(function, self.term(value, goals), goals)
        return tree.Rule(head, tuple(goals), self.span(whole))

    def aggregate(
        self, function: ast.Subscript, call: ast.Call, body: ast.expr, whole: ast.stmt
    ) -> tree.Rule:
        """The body comes twice: once to find the groups, and once inside the aggregate."""
        result, inner = self.fresh(call), self.goals(body)
        name, args = self.aggregated(call)
        extra: list[tree.Goal] = []
        head = self.entry(function, result, extra)
        self.shared = {var.name for var in tree.variables([head, *extra])}
        groups = self.goals(body) if self.shared - {result.name} else []
        gathered = tree.Aggregate(name, args, tuple(inner), self.span(call))
        goals = (*groups, tree.Compare("=", result, gathered, self.span(call)), *extra)
        return tree.Rule(head, goals, self.span(whole))
