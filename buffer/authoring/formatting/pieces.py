"""Reads rule text as statements of tokens, each with its comments and the space before it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ...syntax.grammars import parser
from ...syntax.rules import parse_program
from ...text import Source, Span
from ..testfile import SUFFIX, RuleTests, fail, has_tests
from ..words import masked

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
_OPERANDS = ("WORD", "ID", "TEXT", "NUMBER", "AXIS", "RPAR", "RSQB", "RBRACE")
_OPERATORS = ("PLUS", "MINUS", "TIMES", "MOD", "POWER", "EQUALS", "COMPARATOR", "BAR")
_IN_ROW = re.compile(r'"_*"|(?<=")\s*:|[][(){},;]|[^][(){},;"\s]+|"')


@dataclasses.dataclass(slots=True)
class Piece:
    """`kind` is the grammar's terminal, or CHECK, ARROW, CELL or ITEM in a file of tests."""

    kind: str
    text: str
    start: int
    above: list[str] = dataclasses.field(default_factory=list)  # comments; "" is a blank line
    beside: str = ""  # the comment that ends its line
    spaced: bool = False
    is_operator: bool = False
    starts_line: bool = False
    starts_row: bool = False  # only a new line parts it from the expected row before


def read_statements(source: Source) -> list[list[Piece]]:
    """The last statement is one empty piece, which holds the comments that end the file."""
    pieces: list[Piece] = []
    rules = source.text
    if source.name.endswith(SUFFIX) or has_tests(source):
        rules, pieces = _take_tests(source)
    parse_program(source._replace(text=rules))
    pieces += _tokens(rules, "program")
    pieces.sort(key=lambda piece: piece.start)
    pieces.append(Piece("DOT", "", len(source.text)))
    _attach_comments(source.text, pieces)
    statements: list[list[Piece]] = [[]]
    for piece in pieces:
        statements[-1].append(piece)
        if piece.kind == "DOT":
            _set_spaces(statements[-1])
            statements.append([])
    return statements[:-1]


def _tokens(text: str, start: str, offset: int = 0) -> Iterator[Piece]:
    declares = in_list = False
    for token in parser("rules", "program", "query").parse_interactive(text, start).iter_parse():
        at = offset + (token.start_pos or 0)
        declares = token.type == "DECL" or (declares and token.type != "DOT")
        in_list = token == "[" or (in_list and token != "]")
        if token.type == "ID" and declares and not in_list:  # `who:id` is a column and its type
            name, _, kind = token.partition(":")
            yield Piece("WORD", name, at)
            yield Piece("COLON", ":", at + len(name))
            yield Piece("WORD", kind, at + len(name) + 1)
        else:
            yield Piece(token.type, str(token), at)


def _take_tests(source: Source) -> tuple[str, list[Piece]]:
    """The text with all but its rules blanked, and the pieces of what was blanked."""
    cases = RuleTests(Path(source.name), source).cases
    text, code = source.text, masked(source.text)
    rules: list[str] = []
    pieces: list[Piece] = []
    position = 0
    for start, end in sorted(stretch for case in cases for stretch in case.stretches):
        if position < start:
            pieces += _test_statement(source, code, position, start - 1)
            pieces.append(Piece("DOT", ".", start - 1))
        rules += [re.sub(r"[^\n]", " ", text[position:start]), text[start:end]]
        position = end
    return "".join(rules), pieces


def _test_statement(source: Source, code: str, start: int, end: int) -> Iterator[Piece]:
    text = source.text
    if not code.startswith("?-", start):
        # Here a `%` within a word is part of it.
        for word in re.compile(r'%.*|(?:"(?:[^"\\\n]|\\.)*"|\S)+').finditer(text, start, end):
            if word[0][0] != "%":
                yield Piece("ITEM", word[0], word.start())
        return
    yield Piece("CHECK", "?-", start)
    arrow = code.find("=>", start, end)
    yield from _tokens(text[start + 2 : end if arrow < 0 else arrow], "query", start + 2)
    if arrow < 0:
        return
    yield Piece("ARROW", "=>", arrow)
    depth, in_cell, position = 0, False, arrow
    for found in _IN_ROW.finditer(code, arrow + 2, end):
        at = found.end() - len(found[0].lstrip())
        piece = Piece("CELL", text[at : found.end()], at)
        if piece.text == '"':
            fail(Span(source, at, at + 1), "this text is never closed", 'End it with `"`.')
        piece.starts_row = in_cell and not depth and "\n" in code[position:at] and found[0] != ";"
        yield piece
        depth += (piece.text in OPENING) - (piece.text in CLOSING)
        in_cell, position = piece.text not in (",", ";"), found.end()


def _attach_comments(text: str, pieces: list[Piece]) -> None:
    before: Piece | None = None
    for piece in pieces:
        gap = text[before.start + len(before.text) if before else 0 : piece.start]
        lines = [line.strip() for line in gap.split("\n")]
        piece.starts_line = len(lines) > 1
        if before:
            before.beside = lines.pop(0)
        piece.above = lines[:-1] if piece.text else lines
        before = piece


def _set_spaces(statement: list[Piece]) -> None:
    declares = statement[0].kind == "DECL"
    shifts = [False]  # for each open bracket, whether it is the `@(` of a perspective
    clings = False  # whether the piece before takes no space after it
    for before, piece in pairwise(statement):
        text, in_row = piece.text, piece.kind == "CELL"
        if piece.kind == "ORDER_BY":
            piece.text = " ".join(text.split())
        if piece.kind == "ITEM":
            piece.spaced = True
            continue
        is_sign = piece.kind in ("PLUS", "MINUS") and (declares or before.kind not in _OPERANDS)
        sets_axis = piece.kind == "EQUALS" and shifts[-1]
        is_call = text == "(" and (before.kind == "WORD" or (in_row and before.text[-1].isalnum()))
        closes = text in (",", ")", "]", ":") or piece.kind == "DOT"
        closes |= in_row and text in (";", "}")
        piece.spaced = not (clings or closes or is_call or sets_axis)
        piece.is_operator = text == "@" or (piece.kind in _OPERATORS and not (is_sign or sets_axis))
        clings = is_sign or sets_axis or text in ("(", "[", "@") or (in_row and text == "{")
        if text in OPENING:
            shifts.append(before.text == "@")
        elif text in CLOSING and len(shifts) > 1:
            shifts.pop()
