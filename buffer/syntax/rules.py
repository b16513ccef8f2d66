"""Parses rule text into syntax trees."""

from __future__ import annotations

import contextlib
import json
import re
import unicodedata
from typing import Any, NoReturn

from lark import Token, Tree, UnexpectedInput

from ..common.values import FALSE, TRUE, list_of, plain_number, read_decimal
from ..errors import BadArgument, Diagnostic, RuleError, did_you_mean
from ..text import Source, Span
from . import tree
from .grammars import parser
from .mistakes import MISSING_FULL_STOP, explain

MAX_GOALS = 500
MAX_DEPTH = 100
MAX_SOURCE = 50_000_000
MAX_ERRORS = 20

_NOT_NAMES = tree.OPERATORS | {tree.LIST, tree.LIST_WITH_REST}
_STATEMENT_END = re.compile(r"\.[ \t]*(?:%[^\n]*)?\r?(?:\n|\Z)")
_NEXT_STATEMENT = re.compile(r"(?:[ \t]*(?:%[^\n]*)?\r?\n)+(?=[\w.]|:-)")


def parse_program(source: Source) -> list[tree.Statement]:
    """The statements of a program. Raises one RuleError for all its syntax errors."""
    check_size(source)
    statements: list[tree.Statement] = []
    problems: list[Diagnostic] = []
    offset = 0
    while len(problems) < MAX_ERRORS:
        try:
            parsed = _parse(source.text[offset:], "program")
        except UnexpectedInput as error:
            problem = explain(error, source, offset)
            problems += [*_problems_before(problem.span, offset), problem]
            # A statement that lacks only its end is over where the next one starts a line.
            cut_short = problem.message in (MISSING_FULL_STOP, "a `)` is missing")
            resume = _NEXT_STATEMENT.match(source.text, problem.span.start) if cut_short else None
            resume = resume or _STATEMENT_END.search(source.text, problem.span.start)
            if resume is None:
                break
            offset = resume.end()
            continue
        for node in parsed.children:
            try:
                statements.append(_Builder(source, offset).build(node))
            except RuleError as error:
                problems += error.problems
        break
    if problems:
        raise RuleError(*problems[:MAX_ERRORS])
    return statements


def _problems_before(error: Span, offset: int) -> list[Diagnostic]:
    """What is wrong with the whole statements that the parser passed on its way to an error."""
    source = error.source
    ends = [end.end() for end in _STATEMENT_END.finditer(source.text, offset, error.start)]
    problems: list[Diagnostic] = []
    with contextlib.suppress(UnexpectedInput):
        for node in _parse(source.text[offset : max(ends, default=offset)], "program").children:
            try:
                _Builder(source, offset).build(node)
            except RuleError as fault:
                problems += fault.problems
    return problems


def parse_query(source: Source) -> tuple[tree.Goal, ...]:
    return parse_ordered_query(source)[0]


def parse_ordered_query(source: Source) -> tuple[tuple[tree.Goal, ...], tree.Order]:
    """Goals, and then perhaps `order by` and `limit`. `?-` and a full stop are optional."""
    check_size(source)
    try:
        parsed = _parse(source.text, "query")
    except UnexpectedInput as error:
        raise RuleError(explain(error, source, 0, query=True)) from None
    goals, *parts = map(_Builder(source, 0).build, parsed.children)
    return goals, tree.Order(**dict(parts))


def _parse(text: str, start: str) -> Tree[Token]:
    return parser("rules", "program", "query").parse(text, start=start)


def check_size(source: Source) -> None:
    if not isinstance(source.text, str):
        raise BadArgument(f"Rules and goals are given as text, not {type(source.text).__name__}.")
    if len(source.text) > MAX_SOURCE:
        message = f"the text is longer than {MAX_SOURCE:,} characters"
        raise RuleError(Diagnostic("syntax", message, Span(source, 0, 1), "Load data as facts."))


def is_variable(word: str) -> bool:
    return word[0] == "_" or word[0].isupper() or word[0].istitle()


def is_predicate_name(name: str) -> bool:
    return all(part.isidentifier() for part in name.split("::"))


class _Builder:
    """Turns one statement's lark tree into ours. Each method is named for a grammar rule."""

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset
        self.size = 0

    def build(self, node: Any, depth: int = 0) -> Any:
        if isinstance(node, Token):
            return node
        if depth > MAX_DEPTH:
            token = next(
                part for sub in node.iter_subtrees() for part in sub.children if type(part) is Token
            )
            self.fail(token, f"this is nested more than {MAX_DEPTH} deep", "Split it into rules.")
        return getattr(self, node.data)(*[self.build(part, depth + 1) for part in node.children])

    def span(self, first: Any, last: Any = None) -> Span:
        if last is not None:
            return self.span(first).through(self.span(last))
        if isinstance(first, Token):
            start = self.offset + (first.start_pos or 0)
            return Span(self.source, start, start + len(first))
        span: Span = first.span
        return span

    def fail(self, where: Any, message: str, hint: str = "") -> NoReturn:
        raise RuleError(Diagnostic("syntax", message, self.span(where), hint))

    def name(self, token: Token) -> str:
        if not token.isascii():
            for char in token:
                if char not in "_:/" and unicodedata.category(char)[0] not in "LMN":
                    hint = 'Put text in plain double quotes: "like this".'
                    self.fail(token, f"`{char}` cannot be part of a name", hint)
        return str(token)

    def rule(self, head: tree.Term | tree.Atom, *rest: Any) -> tree.Rule:
        body = rest[0] if len(rest) == 2 else ()
        atom = head if isinstance(head, tree.Atom) else self.atom(head)
        return tree.Rule(atom, body, self.span(head, rest[-1]))

    def constraint(self, sign: Token, body: tuple[tree.Goal, ...], stop: Token) -> tree.Rule:
        head = tree.Atom(tree.CONSTRAINT, (), self.span(sign))
        return tree.Rule(head, body, self.span(sign, stop))

    def ending(self, keyword: Token, head: tree.Term, *rest: Any) -> tree.Rule:
        return self.rule(head, *rest)._replace(span=self.span(keyword, rest[-1]), negated=True)

    def declaration(self, keyword: Token, name: Token, *rest: Any) -> tree.Declaration:
        columns = tuple(part for part in rest if isinstance(part, tree.Column))
        predicate = self.atom(self.word(name)).name
        declaration = tree.Declaration(predicate, columns, self.span(keyword, rest[-1]))
        if sum(column.order is not None for column in columns) > 1:
            hint = "Keep one. Find the other in a second predicate, from the rows of this one."
            self.fail(declaration, "only one column can be `min` or `max`", hint)
        return declaration

    def column(self, *parts: Any) -> tree.Column:
        kind = None
        if isinstance(parts[-1], tree.ColumnType):
            parts, kind = parts[:-1], parts[-1]
        *before, name = (self.name(part) for part in parts if part not in ("+", "-"))
        signs = [part for part in parts if part in ("+", "-")]
        if ":" in name:
            name, _, written = name.partition(":")
            span = self.span(parts[-1])
            kind = _named_type(written, span._replace(start=span.end - len(written)))
        if not before:
            return tree.Column(name, "".join(signs), type=kind)
        whole = self.span(parts[0], parts[-1])
        if before[0] not in ("min", "max"):
            message = "a column's name is one word, and only `min` or `max` may come before it"
            raise RuleError(Diagnostic("syntax", message, whole, _column_hint(before[0], name)))
        if "+" in signs:
            message = f"a `{before[0]}` column is computed, so a caller cannot be made to bind it"
            raise RuleError(Diagnostic("syntax", message, whole, "Leave out the `+`."))
        return tree.Column(name, "-", "min" if before[0] == "min" else "max", kind)

    def column_type(self, first: Token, *rest: Any) -> tree.ColumnType:
        if not rest:
            return _named_type(str(first), self.span(first))
        for term in rest[:-1]:
            if not isinstance(term, tree.Const):
                self.fail(term, "a column's type lists only constants", "Write `[red, green]`.")
        return tree.ColumnType("", self.span(first, rest[-1]), rest[:-1])

    def directive(self, keyword: Token, *rest: Any) -> tree.Directive:
        given, alias = [part for part in rest if not isinstance(part, Token)], ""
        if len(rest) > len(given) + 1:
            alias = self.name(rest[-2])
            if keyword != ".include" or len(given) > 1:
                hint = 'Write `.include "file.dl" as name.`'
                self.fail(rest[-3], "`as` names one included file", hint)
            if is_variable(alias) or ":" in alias:
                self.fail(rest[-2], "a namespace is one word that starts with a lower-case letter")
        args = tuple(
            arg.value if isinstance(arg, tree.Const) and arg.quoted else arg.span.text
            for arg in given
        )
        return tree.Directive(keyword[1:], args, self.span(keyword, rest[-1]), alias)

    def order(self, _keyword: Token, *keys: tree.SortKey) -> tuple[str, Any]:
        return "keys", keys

    def sort_key(self, column: tree.Term, direction: str = "") -> tree.SortKey:
        return tree.SortKey(column.span.text, direction.lower() == "desc")

    def limit(self, _keyword: Token, most: Token) -> tuple[str, Any]:
        if not most.isdigit() or len(most) > 18:
            self.fail(most, "a limit is a whole number of rows", "Write `limit 10`.")
        return "limit", int(most)

    def body(self, *branches: tuple[tree.Goal, ...]) -> tuple[tree.Goal, ...]:
        if len(branches) == 1:
            return branches[0]
        return (tree.Either(branches, self.span(branches[0][0], branches[-1][-1])),)

    def goals(self, *parts: Any) -> tuple[tree.Goal, ...]:
        goals = tuple(goal for part in parts for goal in (part if type(part) is tuple else [part]))
        self.size += len(parts)
        if self.size > MAX_GOALS:
            self.fail(goals[-1], f"a rule may have at most {MAX_GOALS} goals", "Split it in two.")
        return goals

    def bracketed(self, opening: Token, body: Any, closing: Token) -> Any:
        is_either = len(body) == 1 and isinstance(body[0], tree.Either)
        return body[0]._replace(span=self.span(opening, closing)) if is_either else body

    def bracketed_negation(self, keyword: Token, _: Token, body: Any, closing: Token) -> tree.Not:
        return self.negation(keyword, body, closing)

    def atom(self, term: tree.Term, shift: Any = None) -> tree.Atom:
        args: tuple[tree.Term, ...] = ()
        if isinstance(term, tree.Call) and term.name not in _NOT_NAMES:
            name, args = term.name, term.args
        elif (
            isinstance(term, tree.Const)
            and term.value == term.span.text
            and ":" not in term.value.replace("::", "")
        ):
            name = term.value
        elif isinstance(term, tree.Var):
            self.fail(term, f"`{term.name}` is a variable, not a goal", _LOWER_CASE)
        else:
            self.fail(term, "this is a value, not a goal", "Compare it, as in `X = …` or `… > 0`.")
        if shift is None:
            return tree.Atom(name, args, term.span)
        settings, closing = shift
        return tree.Atom(name, args, self.span(term, closing), settings)

    def shift(self, _opening: Token, *rest: Any) -> tuple[tuple[tree.Setting, ...], Token]:
        *settings, closing = rest
        for position, setting in enumerate(settings):
            if any(setting.axis == earlier.axis for earlier in settings[:position]):
                self.fail(setting, f"`{setting.axis}` is set twice", "Keep one of them.")
        return tuple(settings), closing

    def setting(self, axis: Token, _equals: Token, value: tree.Term) -> tree.Setting:
        return tree.Setting(str(axis), value, self.span(axis, value))

    def comparison(self, left: tree.Term, op: Token, right: tree.Term) -> tree.Compare:
        return tree.Compare(str(op), left, right, self.span(left, right))

    def negation(self, keyword: Token, inner: Any, closing: Token | None = None) -> tree.Not:
        span = self.span(keyword, closing or inner)
        return tree.Not(inner, span, scoped=True) if closing else tree.Not((inner,), span)

    def operation(self, left: tree.Term, op: Token, right: tree.Term) -> tree.Call:
        return tree.Call("%" if op == "mod" else str(op), (left, right), self.span(left, right))

    def negative(self, sign: Token, operand: tree.Term) -> tree.Term:
        span = self.span(sign, operand)
        if isinstance(operand, tree.Const) and type(operand.value) in (int, float):
            return tree.Const(-operand.value, span)
        return tree.Call("-", (operand,), span)

    def group(self, opening: Token, inner: tree.Term, closing: Token) -> tree.Term:
        return inner._replace(span=self.span(opening, closing))

    def listed(self, opening: Token, *rest: Any) -> tree.Term:
        *parts, closing = rest
        span = self.span(opening, closing)
        terms = tuple(part for part in parts if not isinstance(part, Token))
        if len(terms) == len(parts):
            made = tree.listed(terms, span)
            try:
                return (
                    made._replace(value=list_of(made.value.parts))
                    if isinstance(made, tree.Const)
                    else made
                )
            except BadArgument as error:
                self.fail(made, str(error))
        first = tree.listed(terms[:-1], span)
        items = first.args if isinstance(first, tree.Call) else terms[:-1]
        return tree.Call(tree.LIST_WITH_REST, (*items, terms[-1]), span)

    def call(self, name: Token, _opening: Token, *rest: Any) -> tree.Call:
        if is_variable(name):
            self.fail(name, f"`{name}` is a variable, so it cannot take arguments", _LOWER_CASE)
        return tree.Call(self.name(name), rest[:-1], self.span(name, rest[-1]))

    def aggregate(self, head: tree.Term, body: Any, closing: Token) -> tree.Aggregate:
        named = self.atom(head)
        return tree.Aggregate(named.name, named.args, body, self.span(head, closing))

    def word(self, token: Token) -> tree.Term:
        name = self.name(token)
        if is_variable(name):
            return tree.Var(name, self.span(token))
        return tree.Const({"true": TRUE, "false": FALSE}.get(name, name), self.span(token))

    def id(self, token: Token) -> tree.Const:
        if is_variable(token):
            self.fail(token, "an id cannot start with a capital", f"Write `{token.lower()}`.")
        return tree.Const(self.name(token), self.span(token))

    def text(self, token: Token) -> tree.Const:
        try:
            return tree.Const(json.loads(token, strict=False), self.span(token), quoted=True)
        except ValueError:
            self.fail(token, "this text has an unknown escape", "Write a backslash as `\\\\`.")

    def number(self, token: Token) -> tree.Const:
        try:
            return tree.Const(plain_number(read_decimal(str(token))), self.span(token))
        except BadArgument:
            self.fail(token, "this number has too many digits")

    def date(self, token: Token) -> NoReturn:
        self.fail(token, "a date must be quoted", f'Write "{token}", or put spaces round each `-`.')

    def axis(self, token: Token) -> tree.Axis:
        return tree.Axis(token[1:], self.span(token))


def _named_type(name: str, span: Span) -> tree.ColumnType:
    if name not in tree.COLUMN_TYPES:
        hint = did_you_mean(name.lower(), tree.COLUMN_TYPES)
        hint += " A type is `number`, `text`, `id` or a list of constants, such as `[red, green]`."
        raise RuleError(Diagnostic("syntax", f"there is no type `{name}`", span, hint.strip()))
    return tree.ColumnType(name, span)


def _column_hint(first: str, second: str) -> str:
    if second in ("min", "max"):
        return f"Write `{second} {first}`."
    if first.lower() in ("min", "minimum", "least", "lowest", "smallest"):
        return f"Write `min {second}`."
    if first.lower() in ("max", "maximum", "greatest", "highest", "largest"):
        return f"Write `max {second}`."
    return f"Put `,` between columns, or write `{first}_{second}`."


_LOWER_CASE = "A predicate's name starts with a lower-case letter."
