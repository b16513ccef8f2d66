"""Finds the names in a file, a statement at a time, so that one mistake hides no other name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from ...errors import RuleError
from ...syntax import tree
from ...syntax.rules import is_variable, parse_program, parse_query
from ...text import Source, Span
from ..words import masked

NAME = r"[^\s\x00-\x40\x5b-\x5e\x60\x7b-\x7f][^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]*"
WORD = re.compile(rf"(?<![\w:@])(?<!\s\.){NAME}(?:::{NAME})*|(?<=:-){NAME}(?:::{NAME})*")
_STATEMENT = re.compile(r"\S.*?(?:\.(?=\s|\Z)|\Z)", re.DOTALL)
_UNINDENTED = re.compile(r"\S.*?(?=\n[^\s)}\]]|\Z)", re.DOTALL)
_TEST_LINE = re.compile(r"\?-|\.(?:test|world|add)\b")
_ARGUMENT = re.compile(r'"[^"]*"|[^\s,.]+')

Kind = Literal["predicate", "function", "aggregate", "variable", "include", "use"]


class Mention(NamedTuple):
    kind: Kind
    name: str
    span: Span
    statement: Span
    role: Literal["declares", "defines", "uses"] = "uses"


class Outline(NamedTuple):
    """`sound` is the file with its tests and `broken` statements blanked, so it always parses."""

    mentions: list[Mention]
    broken: list[Span]
    sound: Source
    is_pack: bool

    def at(self, offset: int) -> Mention | None:
        near = [each for each in self.mentions if each.span.start <= offset <= each.span.end]
        return max(near, key=lambda each: each.span.start, default=None)


def blanked(source: Source, spans: Iterable[Span]) -> Source:
    text = list(source.text)
    for span in spans:
        text[span.start : span.end] = re.sub(r"[^\r\n]", " ", source.text[span.start : span.end])
    return source._replace(text="".join(text))


@lru_cache(maxsize=256)
def outline(source: Source) -> Outline:
    code = masked(source.text)
    mentions: list[Mention] = []
    broken: list[Span] = []
    tests: list[Span] = []
    for whole in _STATEMENT.finditer(code):
        parts = [whole]
        if _parsed(source.text[whole.start() : whole.end()]) is None:
            # A statement that lacks its full stop has run on into the next.
            parts = list(_UNINDENTED.finditer(code, *whole.span()))
        for part in parts:
            span = Span(source, *part.span())
            found = _parsed(span.text)
            if found is None:
                broken.append(span)
                found = tuple(_guessed(span.text))
            elif _TEST_LINE.match(span.text):
                tests.append(span)
            mentions += [
                each._replace(span=_moved(each.span, span), statement=_moved(each.statement, span))
                for each in found
            ]
    is_pack = re.search(r"(?<!\S)\.(export|extensible)\b", code) is not None
    return Outline(mentions, broken, blanked(source, broken + tests), is_pack)


def _moved(inner: Span, outer: Span) -> Span:
    return Span(outer.source, outer.start + inner.start, outer.start + inner.end)


@lru_cache(maxsize=20_000)
def _parsed(text: str) -> tuple[Mention, ...] | None:
    try:
        if text.startswith("?-"):
            goals = Source("", text[: len(masked(text).partition("=>")[0])])
            return tuple(_in_goals(parse_query(goals), Span(goals, 0, len(text))))
        statements = [] if _TEST_LINE.match(text) else parse_program(Source("", text))
    except RuleError:
        return None
    return tuple(mention for statement in statements for mention in _in_statement(statement))


def _guessed(text: str) -> Iterator[Mention]:
    """In a broken statement, a word before a bracket is taken for a predicate."""
    whole, code = Span(Source("", text), 0, len(text)), masked(text)
    for word in WORD.finditer(code):
        span = Span(whole.source, *word.span())
        if is_variable(word[0]):
            yield Mention("variable", word[0], span, whole)
        elif code.startswith("(", word.end()):
            yield Mention("predicate", word[0], span, whole, "uses" if word.start() else "defines")


def name_span(node: tree.Node | tree.Declaration) -> Span | None:
    """Where a node's name is written: after any brackets that group it, or after `.decl`."""
    text = node.span.source.text
    start = node.span.start + (len(".decl") if isinstance(node, tree.Declaration) else 0)
    found = re.compile(rf"(?:[\s(]|%.*)*+({NAME}(?:::{NAME})*)").match(text, start, node.span.end)
    return Span(node.span.source, *found.span(1)) if found else None


def _in_statement(statement: tree.Statement) -> Iterator[Mention]:
    whole = statement.span
    if isinstance(statement, tree.Rule):
        for each in _in_goals([statement.head, *statement.body], whole):
            is_head = each.span.start == statement.head.span.start and not statement.head.shift
            yield each._replace(role="defines") if is_head else each
    elif isinstance(statement, tree.Declaration):
        yield Mention("predicate", statement.name, name_span(statement) or whole, whole, "declares")
    else:
        kinds: dict[str, Kind] = {"include": "include", "use": "use"}
        written = _ARGUMENT.finditer(masked(whole.text), len(statement.name) + 1)
        for name, place in zip(statement.args, written, strict=False):
            span = Span(whole.source, whole.start + place.start(), whole.start + place.end())
            yield Mention(kinds.get(statement.name, "predicate"), name, span, whole)


def _in_goals(goals: Iterable[tree.Node], whole: Span) -> Iterator[Mention]:
    kinds: dict[type, Kind] = {
        tree.Atom: "predicate",
        tree.Call: "function",
        tree.Aggregate: "aggregate",
        tree.Var: "variable",
    }
    for node in tree.walk(goals):
        span = name_span(node) if type(node) in kinds else None
        if span and span.text == getattr(node, "name", None):
            yield Mention(kinds[type(node)], span.text, span, whole)
