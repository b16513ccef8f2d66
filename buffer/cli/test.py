from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..authoring.functions import load_functions
from ..authoring.suite import run_rule_tests
from .options import AsJson, FunctionFiles, MaxRows, MaxSeconds
from .terminal import BAD_INPUT, FOUND_SOMETHING, complain, say, show_result, warn_all


def command(
    files: Annotated[
        list[Path], Argument(metavar="FILE.dl...", help="Rules, their tests, or a folder.")
    ],
    coverage: Annotated[
        bool, Option("--coverage", help="List the rules that never fired.")
    ] = False,
    functions: FunctionFiles = None,
    max_rows: MaxRows = None,
    max_seconds: MaxSeconds = None,
    as_json: AsJson = False,
) -> None:
    given = load_functions(functions or ())
    report = run_rule_tests(
        *files, coverage=coverage, functions=given, max_rows=max_rows, max_seconds=max_seconds
    )
    warn_all(report.warnings)
    for check in report.checks:
        if not (check.passed or as_json):
            say(f"{check}\n")
    for message in report.errors:
        complain(f"error: {message}")
    if as_json:
        fields = ["passed", "failed", "errors", "checks", *(["coverage"] if coverage else [])]
        show_result({name: getattr(report, name) for name in fields}, as_json=True)
    elif report.checks:
        say(report.summary())
    if not report:
        raise Exit(BAD_INPUT if report.errors else FOUND_SOMETHING)
