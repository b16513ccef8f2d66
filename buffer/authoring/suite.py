"""Runs many files of rule tests, and sums them up."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..common.progress import shown_progress
from ..common.results import Result
from ..errors import BadArgument, FabulogError
from .coverage import Coverage, Tally
from .testfile import RuleTests
from .testing import Outcome, Trial, each_trial, find_tests


class RuleTestReport(Result):
    """What rule tests found. It is true if every check ran and passed.

    `errors` tell of the files that could not run. `coverage` is None unless it was asked for.
    """

    passed: int
    failed: int
    errors: list[str]
    checks: list[Outcome]
    warnings: list[str]
    coverage: Coverage | None = None

    def __bool__(self) -> bool:
        return not (self.failed or self.errors)

    def summary(self) -> str:
        """Return the coverage, if any, and the counts."""
        unfinished = f", {len(self.errors)} could not run" if self.errors else ""
        counts = f"{self.passed} passed, {self.failed} failed{unfinished}"
        return counts if self.coverage is None else f"{self.coverage}\n{counts}"

    def __str__(self) -> str:
        failures = (f"{check}\n" for check in self.checks if not check.passed)
        return "\n".join([*failures, *(f"error: {e}" for e in self.errors), self.summary()])


def run_rule_tests(
    *paths: str | os.PathLike[str],
    coverage: bool = False,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    max_rows: float | None = None,
    max_seconds: float | None = None,
) -> RuleTestReport:
    """Run the tests of some rule files, test files or folders, as `fabulog test` does.

    `coverage=True` also finds the rules that never fired in any of them.
    """
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise BadArgument('Give one or more paths, as in run_rule_tests("family.dl", "tests").')
    options = {"functions": functions, "max_rows": max_rows, "max_seconds": max_seconds}
    checks: list[Outcome] = []
    warnings: list[object] = []
    errors: list[str] = []
    found: dict[Path, Path] = {}
    tally = Tally()
    for path in paths:
        try:
            found |= {file.resolve(): file for file in find_tests(Path(path))}
        except FabulogError as error:
            errors.append(str(error))
    for file in found.values():
        try:
            with shown_progress(f"Testing {file}"):
                tests = RuleTests(file)
                checks.extend(each_trial(tests, Trial.outcome, warnings, **options))
                if coverage:
                    tally.add(tests, **options)
        except FabulogError as error:
            errors.append(str(error))
    passed = sum(check.passed for check in checks)
    return RuleTestReport(
        passed=passed,
        failed=len(checks) - passed,
        errors=errors,
        checks=checks,
        warnings=list(dict.fromkeys(map(str, warnings))),
        coverage=tally.coverage() if coverage else None,
    )
