"""Breaks one statement into lines. Parts of it are ranges of positions in its list of pieces."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from itertools import accumulate, pairwise

from .pieces import CLOSING, OPENING, Piece

WIDTH = 100
_STEP = 4
_TRAILING = (",", ".", ":-", "=>", *CLOSING)


@dataclasses.dataclass(slots=True)
class Line:
    code: str
    comment: str = ""


def lay_out(statement: list[Piece], *, wrap: bool = True) -> list[Line]:
    layout = _Layout(statement, WIDTH if wrap else float("inf"))
    layout.statement()
    return layout.lines


class _Layout:
    def __init__(self, pieces: list[Piece], width: float) -> None:
        self.pieces = pieces
        self.width = width
        self.lines = [Line("")]
        self.offsets = [0, *accumulate(piece.spaced + len(piece.text) for piece in pieces)]
        # A comment or a new row before a piece forces it to start a line.
        self.forced = [False] + [
            bool(before.beside or any(piece.above) or piece.starts_row)
            for before, piece in pairwise(pieces)
        ]
        self.breaks = list(accumulate(self.forced))
        self.settled = 0  # the last piece whose comments are written
        self.alone: set[int] = set()  # closing braces that start a line
        self.mates: dict[int, int] = {}
        opened: list[int] = []
        for at, piece in enumerate(pieces):
            if piece.text in OPENING and piece.kind != "ITEM":
                opened.append(at)
            elif piece.text in CLOSING and opened:
                self.mates[opened.pop()] = at

    def statement(self) -> None:
        pieces, stop = self.pieces, len(self.pieces) - 1
        kind = pieces[0].kind
        neck = next((at for at, piece in enumerate(pieces) if piece.text in (":-", "=>")), stop)
        if kind == "ITEM":
            self.write(0, min(2, stop), _STEP)
            self.fill([(at, at + 1) for at in range(2, stop)], _STEP, 0, goals=False)
        elif self.fits(0, stop):
            self.write(0, stop, _STEP)
        elif kind == "CHECK" or neck == 0:
            self.write(0, 1, 0)
            self.sequence(1, neck or stop, _STEP, _STEP, goals=True)
            if 0 < neck < stop:
                self.rows(neck, stop)
        elif neck < stop:
            self.sequence(0, neck, 2 * _STEP, _STEP, goals=False)
            self.write(neck, neck + 1, _STEP)
            self.new_line(_STEP)
            self.sequence(neck + 1, stop, _STEP, _STEP, goals=True)
        else:
            self.sequence(0, stop, _STEP, 0, goals=False)
        self.write(stop, stop + 1, _STEP)

    def rows(self, arrow: int, stop: int) -> None:
        self.write(arrow, arrow + 1, _STEP)
        if not self.fits(arrow + 1, stop):
            self.new_line(_STEP)
        pieces = self.pieces
        rows = self.split(
            arrow + 1, stop, lambda at: pieces[at].starts_row or pieces[at - 1].text == ";"
        )
        for start, end in rows:
            if not self.fits(start, end):
                self.new_line(_STEP)
            self.settle(start, _STEP)
            self.sequence(start, end, 2 * _STEP, _STEP, goals=False)

    def sequence(self, start: int, end: int, indent: int, base: int, *, goals: bool) -> None:
        """Write goals or values. Further lines start at `indent`; their goal starts at `base`."""
        pieces = self.pieces
        self.settle(start, indent)
        if self.fits(start, end) and not (
            goals and pieces[end].kind == "DOT" and pieces[end].beside
        ):
            self.write(start, end, indent)
        elif goals and len(parts := self.split(start, end, lambda at: pieces[at].text == ";")) > 1:
            self.alternatives(parts, indent)
        elif len(parts := self.split(start, end, lambda at: pieces[at - 1].text == ",")) > 1:
            self.fill(parts, indent, base, goals=goals)
        elif len(parts := self.split(start, end, lambda at: pieces[at].is_operator)) > 1:
            self.fill(parts, base + _STEP if goals else indent, base, goals=False)
        else:
            while start < end:
                close = self.mates.get(start, start)
                if close > start and not self.fits(start, close + 1):
                    self.brackets(start, close, indent, base)
                else:
                    self.write(start, close + 1, indent)
                start = close + 1

    def alternatives(self, parts: list[tuple[int, int]], indent: int) -> None:
        was_broken = False
        for start, end in parts:
            if start > parts[0][0]:
                if was_broken or self.forced[start] or not self.fits(start, end):
                    self.new_line(indent - 2)
                self.write(start, start + 1, indent - 2)
                start += 1
            was_broken = not self.fits(start, end)
            self.sequence(start, end, indent, indent, goals=True)

    def fill(self, parts: list[tuple[int, int]], indent: int, base: int, *, goals: bool) -> None:
        """Put as many parts on each line as fit."""
        was_broken = False
        for start, end in parts:
            if goals:
                # A goal has its line to itself if that ends in a comment, which is about it.
                has_comment = self.pieces[self.reach(end) - 1].beside
                moves = was_broken or bool(has_comment) or not self.fits(start, end)
            else:
                moves = not self.fits(start, end) and not self.opens_here(start, end, indent)
            if moves and len(self.lines[-1].code) > indent:
                self.new_line(indent)
            self.settle(start, indent)
            was_broken = not self.fits(start, end)
            self.sequence(start, end, indent, base, goals=goals)

    def opens_here(self, start: int, end: int, indent: int) -> bool:
        """Whether a value is better broken inside its brackets than moved to the next line."""
        opening = next((at for at in range(start, end) if at in self.mates), None)
        if opening is None:
            return self.pieces[start].is_operator and not self.fits(start, end, indent)
        first = opening
        while first in self.mates:
            first += 1
        if self.pieces[start].kind in ("EQUALS", "COMPARATOR"):
            return self.fits(start, opening + 1)
        return self.fits(start, first + 1) and not self.fits(start, end, indent)

    def brackets(self, start: int, close: int, indent: int, base: int) -> None:
        opening, before = self.pieces[start], self.pieces[start - 1]
        self.write(start, start + 1, indent)
        code = self.lines[-1].code
        margin = len(code) - len(code.lstrip())
        is_value = opening.kind == "CELL" or opening.text == "[" or before.text == "@"
        if is_value or (opening.text == "(" and before.kind == "WORD"):
            indent = max(margin, base) + _STEP
            self.sequence(start + 1, close, indent, base, goals=False)
        elif opening.text == "(" or before.kind == "NOT":
            indent = len(code) + 1
            self.sequence(start + 1, close, indent, indent, goals=True)
        else:
            indent = max(margin, base)
            self.alone.add(close)
            self.new_line(indent + _STEP)
            self.sequence(start + 1, close, indent + _STEP, indent + _STEP, goals=True)
            self.settle(close, indent + _STEP)
            self.new_line(indent)
        self.write(close, close + 1, indent)

    def split(self, start: int, end: int, begins: Callable[[int], bool]) -> list[tuple[int, int]]:
        """Cut a range, outside its brackets, before each piece that `begins` a part."""
        cuts, at = [start], start
        while (at := self.mates.get(at, at) + 1) < end:
            if begins(at):
                cuts.append(at)
        return list(pairwise([*cuts, end]))

    def reach(self, end: int) -> int:
        """The end of the punctuation that must stay on the line of the piece before `end`."""
        while end < len(self.pieces) and not self.forced[end] and end not in self.alone:
            piece = self.pieces[end]
            if piece.text == "{" and self.pieces[end - 1].text == ")":
                return end + 1
            if piece.text not in _TRAILING and (piece.kind, piece.text) != ("CELL", ";"):
                break
            end += 1
        return end

    def fits(self, start: int, end: int, column: int | None = None) -> bool:
        """Whether a range goes unbroken on this line, or on a new one from `column`."""
        if start >= end:
            return True
        end = self.reach(end)
        code, spaced = self.lines[-1].code, self.pieces[start].spaced
        if column is None:
            column = len(code) + (spaced and bool(code.strip()))
        length = self.offsets[end] - self.offsets[start] - spaced
        return self.breaks[start] == self.breaks[end - 1] and column + length <= self.width

    def new_line(self, indent: int) -> None:
        if not self.lines[-1].code.strip():
            self.lines.pop()
        self.lines.append(Line(" " * indent))

    def settle(self, at: int, indent: int) -> None:
        """Write the comments above a piece, and start its line if it must have a new one."""
        if self.forced[at] and at > self.settled:
            self.settled = at
            for comment in filter(None, self.pieces[at].above):
                self.new_line(indent)
                self.lines[-1].code += comment
            self.new_line(indent)

    def write(self, start: int, end: int, indent: int) -> None:
        for at in range(start, end):
            self.settle(at, indent)
            piece, line = self.pieces[at], self.lines[-1]
            line.code += " " * (piece.spaced and bool(line.code.strip())) + piece.text
            line.comment = piece.beside
