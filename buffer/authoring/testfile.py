"""Reads a file of rule tests. docs/use/rule-tests.md describes the format."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from ..errors import BadArgument, Diagnostic, Rejected, RuleError
from ..syntax import tree
from ..syntax.loading import read_source
from ..syntax.rules import parse_query
from ..text import Source, Span
from ..world.rulings import HOOKS
from .words import masked, read_item, read_words

SUFFIX = ".test.dl"
_START = re.compile(r"\?-|(?<!\S)\.(?:test|world|add)\b")
_FULL_STOP = re.compile(r"\.(?=\s|\Z)")


class Check(NamedTuple):
    """`rows` are the cells of every answer expected; None expects at least one answer."""

    span: Span
    goals: Span
    variables: list[tree.Var]  # every use of a column, placed within `goals`
    columns: list[str]
    rows: list[list[Span]] | None


@dataclasses.dataclass
class Case:
    name: str = ""
    span: Span | None = None
    perspective: dict[str, Any] = dataclasses.field(default_factory=dict)
    judged: dict[str, Any] = dataclasses.field(default_factory=dict)  # a hook, and some fields
    items: list[tuple[Span, dict[str, Any]]] = dataclasses.field(default_factory=list)
    checks: list[Check] = dataclasses.field(default_factory=list)
    stretches: list[tuple[int, int]] = dataclasses.field(default_factory=list)  # of plain rules


def fail(span: Span, message: str, hint: str = "") -> NoReturn:
    raise RuleError(Diagnostic("syntax", message, span, hint))


@contextlib.contextmanager
def blamed_on(span: Span) -> Iterator[None]:
    """Give an error in a part of the file its place there."""
    try:
        yield
    except (BadArgument, Rejected) as error:
        fail(span, str(error))
    except RuleError as error:
        raise RuleError(*(_moved(problem, span) for problem in error.problems)) from None


def _moved(problem: Diagnostic, to: Span) -> Diagnostic:
    at = problem.span
    if at.source.name != "<query>":
        return problem
    if at.source.text == to.text:
        to = Span(to.source, to.start + at.start, to.start + at.end)
    return problem._replace(span=to)


def has_tests(source: Source) -> bool:
    return "?-" in masked(source.text)


class RuleTests:
    """`cases[0]` is what stands before the first `.test`; its facts and rules are in every case."""

    def __init__(self, path: Path, source: Source | None = None) -> None:
        self.path = path
        self.source = source or read_source(path)
        self.cases = [Case()]
        self.in_world = False
        self.worlds: list[tuple[Span, Path]] = []
        self._code = masked(self.source.text)
        problems: list[Diagnostic] = []
        starts = list(_START.finditer(self._code))
        limits = [*(start.start() for start in starts), len(self._code)]
        self.cases[0].stretches.append((0, limits[0]))
        for start, limit in zip(starts, limits[1:], strict=True):
            stop = _FULL_STOP.search(self._code, start.end(), limit)
            whole = self._trimmed(start.start(), stop.end() if stop else limit)
            try:
                if stop is None:
                    fail(whole._replace(start=whole.end), "a full stop is missing")
                self._read(start[0], whole, self._trimmed(start.end(), stop.start()))
            except RuleError as error:
                problems += error.problems
            self.cases[-1].stretches.append((whole.end, limit))
        if problems:
            raise RuleError(*problems)
        for case in self.cases:
            if case.span and not case.checks:
                fail(case.span, "this test checks nothing", "Add a line such as `?- goal.`")

    def rules(self, case: Case) -> Source:
        """The case's facts and rules at their own lines, and those of NAME.dl if there is one."""
        blank = re.sub(r"[^\n]", " ", self.source.text)
        text, position = [], 0
        for start, end in sorted({*self.cases[0].stretches, *case.stretches}):
            text += [blank[position:start], self.source.text[start:end]]
            position = end
        text = ["".join(text).rstrip()]  # so that tests with the same rules compile them once
        tested = self.path.with_name(self.path.name.removesuffix(SUFFIX) + ".dl")
        if self.path.name.endswith(SUFFIX) and tested.is_file():
            text.append(f"\n.include {json.dumps(tested.name)}.")
        return Source(self.source.name, "".join(text))

    def _trimmed(self, start: int, end: int) -> Span:
        code = self._code[start:end]
        start += len(code) - len(code.lstrip())
        return Span(self.source, start, start + len(code.strip()))

    def _read(self, keyword: str, whole: Span, rest: Span) -> None:
        if keyword == "?-":
            self.cases[-1].checks.append(self._check(whole, rest))
            return
        with blamed_on(whole):
            if keyword == ".add":
                self.in_world = True
                self.cases[-1].items.append((whole, read_item(rest.text)))
                return
            words, settings = read_words(rest.text)
        if keyword == ".test":
            self.in_world |= bool(settings)
            judged = {hook: settings.pop(hook) for hook in HOOKS if hook in settings}
            if len(judged) > 1 or not all(isinstance(each, dict) for each in judged.values()):
                hint = 'Write, for example, `pre_act={"subject": "pay", "amount": 80}`.'
                fail(whole, "a test puts one object of fields before one hook", hint)
            self.cases.append(Case(" ".join(map(str, words)), whole, settings, judged))
        elif len(self.cases) > 1 or self.worlds or settings or len(words) > 1:
            hint = 'Write `.world "facts.jsonl".` once, before the first `.test`.'
            fail(whole, "a file of tests has one world", hint)
        else:
            self.in_world = True
            self.worlds = [(whole, self.path.parent / str(name)) for name in words]

    def _check(self, whole: Span, rest: Span) -> Check:
        arrow = self._code.find("=>", rest.start, rest.end)
        goals = rest if arrow < 0 else self._trimmed(rest.start, arrow)
        rows = None if arrow < 0 else self._rows(arrow + 2, rest.end)
        with blamed_on(goals):
            parsed = parse_query(Source("<query>", goals.text))
        if rows is None and len(parsed) == 1 and isinstance(denial := parsed[0], tree.Not):
            first, last = denial.body[0].span.start, denial.body[-1].span.end
            goals, rows = Span(self.source, goals.start + first, goals.start + last), []
            parsed = parse_query(Source("<query>", goals.text))
        columns = [var.name for var in tree.named_variables(parsed)]
        for row in rows or ():
            if len(row) != len(columns):
                hint = f"A row gives {', '.join(columns)}; put `;` or a new line between rows."
                hint = hint if columns else "These goals have no variables, so leave `=>` out."
                message = f"this row should have {len(columns)} values, not {len(row)}"
                fail(row[0].through(row[-1]), message.replace(" 1 values", " 1 value"), hint)
        uses = [var for var in tree.variables(parsed) if var.name in columns]
        return Check(whole, goals, uses, columns, rows)

    def _rows(self, start: int, end: int) -> list[list[Span]]:
        rows: list[list[Span]] = [[]]
        depth = 0
        for mark in re.compile(r"[(\[{}\]),;\n]|\Z").finditer(self._code, start, end):
            depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
            if mark[0] and (depth or mark[0] in ")]}"):
                continue
            cell, start = self._trimmed(start, mark.start()), mark.end()
            if cell.text:
                rows[-1].append(cell)
            if mark[0] == ";" or (mark[0] == "\n" and cell.text):
                rows.append([])
        return [row for row in rows if row]
