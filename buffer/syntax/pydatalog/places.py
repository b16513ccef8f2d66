"""Parses Python text, and finds where its nodes stand in the source."""

from __future__ import annotations

import ast
import re
import warnings

from ...errors import Diagnostic, RuleError
from ...text import Source, Span

_INDENTED = re.compile(r"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))*+[ \t]+\S")


class Places:
    """Python counts in lines and UTF-8 bytes, and spans in characters."""

    def __init__(self, source: Source, start: int = 0, end: int | None = None) -> None:
        self.source = source
        start += source.text.startswith("\ufeff", start)
        self.text = source.text[start:end]
        ends = (start + found.end() for found in re.finditer(r"\r\n|\r|\n", self.text))
        self.starts = [start, *ends, start + len(self.text)]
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
            start, message = self.starts[0], "an expression is too long or too deeply nested"
        except ValueError:
            start, message = self.starts[0], "the text holds a character that Python does not allow"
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

    def inside(self, literal: ast.Constant) -> Places:
        """The text within a string's quotes, as in `load("…")`."""
        span = self.span(literal)
        written, value = re.sub(r"\r\n?", "\n", span.text), str(literal.value)
        found = re.fullmatch(r"""[rRuU]?(\"{3}|'{3}|"|')(.*)\1""", span.text, re.DOTALL)
        if found and value in written:
            return Places(self.source, span.start + found.start(2), span.start + found.end(2))
        return Places(Source(f"the text at {span.place}", value, self.source.syntax))
