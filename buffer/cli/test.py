from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from ..authoring.functions import load_functions
from ..authoring.testing import Outcome, find_tests, run_tests
from ..common.progress import shown_progress
from ..errors import FabulogError
from .options import AsJson, FunctionFiles, MaxRows, MaxSeconds
from .terminal import BAD_INPUT, FOUND_SOMETHING, complain, say, show_result, warn_all


def command(
    files: Annotated[
        list[Path], Argument(metavar="FILE.dl...", help="Rules, their tests, or a folder.")
    ],
    functions: FunctionFiles = None,
    max_rows: MaxRows = None,
    max_seconds: MaxSeconds = None,
    as_json: AsJson = False,
) -> None:
    options = {"max_rows": max_rows, "max_seconds": max_seconds}
    given = load_functions(functions or ())
    outcomes: list[Outcome] = []
    warnings: list[object] = []
    errors: list[str] = []
    found: dict[Path, Path] = {}
    for path in files:
        try:
            found |= {file.resolve(): file for file in find_tests(path)}
        except FabulogError as error:
            errors.append(str(error))
    for file in found.values():
        try:
            with shown_progress(f"Testing {file}"):
                outcomes.extend(run_tests(file, warnings, functions=given, **options))
        except FabulogError as error:
            errors.append(str(error))
    warn_all(list({str(warning): warning for warning in warnings}.values()))
    failures = [outcome for outcome in outcomes if not outcome.passed]
    for failure in () if as_json else failures:
        say(f"{failure}\n")
    for message in errors:
        complain(f"error: {message}")
    passed = len(outcomes) - len(failures)
    if as_json:
        counts = {"passed": passed, "failed": len(failures)}
        show_result({**counts, "errors": errors, "checks": outcomes}, as_json=True)
    elif outcomes:
        unfinished = f", {len(errors)} could not run" if errors else ""
        say(f"{passed} passed, {len(failures)} failed{unfinished}")
    if errors or failures:
        raise Exit(BAD_INPUT if errors else FOUND_SOMETHING)
