"""Runs rule tests, and explains each failure."""

from __future__ import annotations

import contextlib
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..agents.policy.evaluation import judging
from ..api import World
from ..common.results import Result
from ..common.values import to_engine
from ..engine.model import Model
from ..engine.program import Program
from ..engine.proofs.spelling import literal
from ..errors import BadFile, BudgetExceeded, FabulogError, FunctionError, Rejected, did_you_mean
from ..formats import open_world
from ..syntax import tree
from ..syntax.loading import read_source
from ..syntax.rules import parse_program, parse_query
from ..text import Source, Span, printable
from ..verbs.rules import use_rules
from ..world.access import fork, view_of
from ..world.ruletext import RuleText
from .hints import outside_a_world
from .testfile import SUFFIX, Case, Check, RuleTests, blamed_on, fail, has_tests
from .words import read_value

_MOST_EXPLAINED = 20

Row = tuple[Any, ...]
T = TypeVar("T")


class Explained(Result):
    """A row that is missing or extra, as it would be typed, and its why-not or its why."""

    row: str
    explanation: str


class Outcome(Result):
    """One `?-` line. `error` is what stopped it, such as a budget."""

    place: str
    test: str
    check: str
    passed: bool
    missing: list[Explained] = []  # noqa: RUF012
    extra: list[Explained] = []  # noqa: RUF012
    error: str = ""

    def __str__(self) -> str:
        title = f"{'ok' if self.passed else 'FAILED'} {self.place} {self.test}".rstrip()
        lines = [title, f"  {self.check}", *([f"  {self.error}"] if self.error else [])]
        sides = (("- missing", "why not", self.missing), ("+ extra  ", "why", self.extra))
        lines += [f"  {sign}  {each.row}" for sign, _, rows in sides for each in rows]
        for _, question, rows in sides:
            for each in (each for each in rows if each.explanation):
                lines += [
                    "",
                    f"  {question} {each.row}:",
                    textwrap.indent(each.explanation, "    "),
                ]
        return printable("\n".join(lines))


def find_tests(path: Path) -> list[Path]:
    """A folder's test files; or the file if it holds tests, and the NAME.test.dl beside it."""
    if path.is_dir():
        found = sorted(path.rglob(f"*{SUFFIX}"))
    else:
        beside = path.with_name(path.stem + SUFFIX)
        found = ([path] if has_tests(read_source(path)) else []) + (
            [beside] if beside.is_file() else []
        )
    if not found:
        where = "it" if path.name.endswith(SUFFIX) else f"{path.stem}{SUFFIX}, beside the rules"
        where = f"a file named NAME{SUFFIX}" if path.is_dir() else where
        raise BadFile(f"No test was found for {path}. Write lines such as `?- goal.` in {where}.")
    return found


def each_trial(
    tests: RuleTests, run: Callable[[Trial], T], warnings: list[object], **options: Any
) -> Iterator[T | Outcome]:
    """Run one file. `options` are `functions`, `max_rows` and `max_seconds`."""
    path = tests.path
    cases = [case for case in tests.cases if case.checks]
    if not cases:
        raise BadFile(f"No test was found in {path}. Write lines such as `?- goal.` in it.")
    with contextlib.ExitStack() as stack:
        base = stack.enter_context(_open(tests, warnings, options)) if tests.in_world else None
        for case in cases:
            with _subject(tests, case, base, warnings, options) as subject:
                yield from _broken_constraints(subject, case)
                for check in case.checks:
                    yield run(Trial(subject, case, check))


def _broken_constraints(subject: World | Model, case: Case) -> Iterator[Outcome]:
    """In a world they are findings, which a test may well expect."""
    for problem in subject.broken() if isinstance(subject, Model) else ():
        span = problem.span
        yield Outcome(
            place=f"{span.source.name}:{span.line}",
            test=case.name,
            check=" ".join(span.text.split()),
            passed=False,
            error="\n    ".join([problem.message, *problem.notes]),
        )


def _open(tests: RuleTests, warnings: list[object], options: Mapping[str, Any]) -> World:
    for span, file in tests.worlds:
        if not file.exists():
            hint = did_you_mean(file.name, (each.name for each in tests.path.parent.iterdir()))
            fail(span, f"there is no file {file}", hint or "The path is relative to this file.")
        return open_world(file, warn=warnings.append, **options)
    return World(**options)


@contextlib.contextmanager
def _subject(
    tests: RuleTests,
    case: Case,
    base: World | None,
    warnings: list[object],
    options: Mapping[str, Any],
) -> Iterator[World | Model]:
    if base is None:
        with outside_a_world("start the tests with `.world.`"):
            program = Program(tests.rules(case), **options)
            warnings += program.warnings_given(_sampled(tests, case))
            yield program.solve(check=False)
        return
    with fork(base) as world, contextlib.ExitStack() as stack:
        warnings += use_rules(world, [RuleText.read(tests.rules(case))])
        added = tests.cases[0].items + (case.items if case.span else [])
        try:
            world.ingest_structured([item for _, item in added])
        except Rejected as error:
            problem = error.problems[0]
            fail(added[problem.item][0], f"{problem.field}: {problem.reason}")
        if case.span:
            with blamed_on(case.span):
                world.query("1 = 1", **case.perspective)
                for hook, given in case.judged.items():
                    fields = {name: to_engine(v) for name, v in given.items() if v is not None}
                    subjects = {fields.pop("subject", "it"): fields}
                    stack.enter_context(judging(view_of(world), hook, subjects))
        yield world


def _sampled(tests: RuleTests, case: Case) -> set[str]:
    """The predicates whose facts are a test's sample of the input, and not all that there are."""
    stretches = case.stretches if case.span else []
    is_apart = tests.path.name.endswith(SUFFIX)
    return {
        each.head.name
        for each in parse_program(tests.rules(case))
        if isinstance(each, tree.Rule) and not each.body
        if is_apart or any(start <= each.span.start < end for start, end in stretches)
    }


def _typed(value: Any) -> str:
    return literal(to_engine(value))


class Trial:
    def __init__(self, subject: Any, case: Case, check: Check) -> None:
        self.subject = subject
        self.case = case
        self.check = check

    def outcome(self) -> Outcome:
        span = self.check.span
        about: dict[str, Any] = {
            "place": f"{span.source.name}:{span.line}",
            "test": self.case.name,
            "check": " ".join(span.source.text[span.start : self.check.goals.end].split()),
        }
        try:
            missing, extra = self.differences()
        except (BudgetExceeded, FunctionError) as error:
            return Outcome(**about, passed=False, error=str(error))
        return Outcome(
            **about,
            passed=not missing and not extra,
            missing=self.explained("why_not", missing),
            extra=self.explained("why", extra),
        )

    def ask(self) -> Any:
        with blamed_on(self.check.goals):
            return self.subject.query(self.check.goals.text, **self.case.perspective)

    def differences(self) -> tuple[list[Row], list[Row]]:
        self.found = self.ask()
        rows = self.found.rows
        if self.check.rows is None:
            return [] if rows else [()], []
        # Python's own equality would take 1 for true.
        found = {tuple(map(to_engine, row)): row for row in rows}
        written = (self.found.meant(list(map(self.value, cells))) for cells in self.check.rows)
        expected = {tuple(map(to_engine, row)): row for row in written}
        missing = [row for key, row in expected.items() if key not in found]
        return missing, [row for key, row in found.items() if key not in expected]

    def value(self, cell: Span) -> Any:
        """Read an expected cell through the engine, so that merged ids compare equal."""
        hint = 'Write each value as in a rule, with text such as "Ada" or "ice-cream" in quotes.'
        with contextlib.suppress(FabulogError):
            if cell.text[0] in "[{":
                value, end = read_value(cell.text)
                if end == len(cell.text):
                    return value
            goal = f"V = {cell.text}"
            if len(tree.variables(parse_query(Source("<query>", goal)))) == 1:
                rows = self.subject.query(goal, **self.case.perspective).rows
                if len(rows) == 1:
                    return rows[0][0]
        fail(cell, "this is not a value", hint)

    def explained(self, question: str, rows: Sequence[Row]) -> list[Explained]:
        found = []
        for number, row in enumerate(rows):
            explanation = ""
            # A list has no spelling in a goal, and without it the goal might well hold.
            sayable = question == "why" or not any(isinstance(v, list | dict) for v in row)
            if number < _MOST_EXPLAINED and sayable:
                try:
                    answer = getattr(self.subject, question)(
                        self.goal(row), **self.case.perspective
                    )
                    explanation = str(answer)
                except FabulogError as error:
                    explanation = f"It cannot be explained: {error}"
            shown = ", ".join(map(_typed, self.shown(row))) or " ".join(
                self.check.goals.text.split()
            )
            found.append(Explained(row=shown, explanation=explanation))
        return found

    def shown(self, row: Row) -> list[Any]:
        """Return a row with its times as dates. Plain numbers stay numbers."""
        cells = self.found.like([row]).shown_grid()[1][0] if row else ()
        return [
            value if cell == str(value) else cell for value, cell in zip(row, cells, strict=True)
        ]

    def goal(self, row: Row) -> str:
        """The check's goals, with the row's values in place of their variables."""
        values = dict(zip(self.check.columns, row, strict=False))
        text = self.check.goals.text
        for var in sorted(self.check.variables, key=lambda var: -var.span.start):
            if var.name in values and not isinstance(values[var.name], list | dict):
                value = _typed(values[var.name])
                before_power = value[0] == "-" and text[var.span.end :].lstrip().startswith("**")
                value = f"({value})" if before_power else value
                text = text[: var.span.start] + value + text[var.span.end :]
        return text
