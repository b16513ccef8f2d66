"""Rewrites rule text in one style. docs/use/formatting.md describes it."""

from __future__ import annotations

from ...errors import BadArgument, Diagnostic, RuleError
from ...text import Source, Span
from .layout import WIDTH, Line, lay_out
from .pieces import Piece, read_statements

_COMMENT_GAP = 3
_MOST_BLANK_LINES = 2


def format_source(source: Source) -> str:
    """The text in the standard style, with its own line ends. Raises RuleError for bad syntax."""
    if source.syntax != "datalog":
        raise BadArgument(f"{source.name} is in pyDatalog's syntax. Use a formatter for Python.")
    statements = read_statements(source)
    line_end = "\r\n" if source.text.partition("\n")[0].endswith("\r") else "\n"
    whole = Span(source, 0, 0)
    try:
        text = "".join(line + line_end for line in _with_comments(_lines(statements)))
    except RecursionError:
        raise RuleError(Diagnostic("syntax", "a value is nested too deep", whole)) from None
    if text != source.text and not _reads_the_same(source._replace(text=text), statements):
        message = "formatting would change what this file says, so it is left alone"
        raise RuleError(Diagnostic("syntax", message, whole, "Please report this, with the file."))
    return text


def _reads_the_same(formatted: Source, statements: list[list[Piece]]) -> bool:
    try:
        return _content(read_statements(formatted)) == _content(statements)
    except RuleError:
        return False


def _content(statements: list[list[Piece]]) -> list[object]:
    return [
        (piece.kind, piece.text, piece.starts_row, piece.beside, list(filter(None, piece.above)))
        for statement in statements
        for piece in statement
    ]


def _lines(statements: list[list[Piece]]) -> list[Line]:
    lines: list[Line] = []
    follows_fact = under_doc = False
    for statement in statements:
        first = statement[0]
        for comment in first.above:
            if comment or any(line.code for line in lines[-_MOST_BLANK_LINES:]):
                lines.append(Line(comment))
            under_doc = comment.startswith("%%")
        # A `%%` comment reaches its predicate only across directives of one line.
        under_doc &= first.kind == "DIRECTIVE"
        laid = lay_out(statement, wrap=not under_doc)
        is_fact = len(laid) == 1 and first.kind in ("WORD", "NOT")
        is_fact &= all(piece.text != ":-" for piece in statement)
        shares_line = is_fact and follows_fact and not first.starts_line
        if shares_line and len(joined := f"{lines[-1].code}  {laid[0].code}") <= WIDTH:
            lines[-1] = Line(joined, laid[0].comment)
        else:
            lines += laid
        follows_fact = is_fact
    while lines and not lines[-1].code:
        lines.pop()
    return lines


def _with_comments(lines: list[Line]) -> list[str]:
    """Line up the trailing comments of a paragraph of statements, as far as they fit."""
    runs: list[list[Line]] = [[]]
    code = comment = 0
    for line in lines:
        if line.comment:
            code, comment = max(code, len(line.code)), max(comment, len(line.comment))
            if code + _COMMENT_GAP + comment > WIDTH:
                runs.append([])
                code, comment = len(line.code), len(line.comment)
            runs[-1].append(line)
        elif not line.code[:1].strip():
            runs.append([])
            code = comment = 0
    for run in filter(None, runs):
        column = max(len(line.code) for line in run) + _COMMENT_GAP
        for line in run:
            line.code = line.code.ljust(column) + line.comment
    return [line.code for line in lines]
