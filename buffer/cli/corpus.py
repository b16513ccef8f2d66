import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ..authoring.functions import load_functions
from ..common.extras import optional
from ..common.results import text_table
from ..common.rows import Rows
from ..corpus.corpus import Corpus
from ..corpus.results import CorpusRows
from ..engine.program import Program
from ..errors import BadArgument, choose
from ..syntax.rules import parse_query
from ..text import Source
from .options import WITNESSING, AsCsv, ReadOptions, calendar_from, text_option
from .output import Force, check_destination
from .terminal import FOUND_SOMETHING, complain, say, show_csv, show_result, warn_all

_MOST_FAILURES, _LINES_OF_A_FAILURE = 100, 4
_ENDINGS = (".csv", ".parquet")


def command(
    works: Annotated[list[str], Argument(metavar="WORKS...", help="Folders, globs or files.")],
    reading: ReadOptions,
    query: Annotated[str | None, text_option("GOAL", "Ask these goals of each work.")] = None,
    check: Annotated[bool, Option("--check", help="Look for plot holes in each.")] = False,
    measure: Annotated[
        str | None, text_option("NAME", "network, characters, company, secrets, telling_order.")
    ] = None,
    call: Annotated[
        str | None, text_option("NAME", "Give each world to this of --functions.")
    ] = None,
    then: Annotated[str | None, text_option("GOAL", "Ask this of all the rows, as `row`.")] = None,
    then_rules: Annotated[Path | None, text_option("FILE", "Rules for --then.")] = None,
    output: Annotated[
        Path | None, text_option("FILE", "Write a .csv or .parquet file.", "-o", "--output")
    ] = None,
    workers: Annotated[int | None, text_option("N", "Local processes; one for each core.")] = None,
    scheduler: Annotated[str | None, text_option("ADDRESS", "A Dask cluster to run on.")] = None,
    cache: Annotated[Path | None, text_option("DIR", "Where imported works are kept.")] = None,
    max_cache_mb: Annotated[float | None, text_option("MB", "The cache's size; 5000.")] = None,
    timeout: Annotated[
        float | None, text_option("SECONDS", "For your functions, on each work; 600.")
    ] = None,
    as_csv: AsCsv = False,
    force: Force = False,
) -> None:
    if [query is not None, check, measure is not None, call is not None].count(True) != 1:
        raise BadArgument("Give one of --query GOAL, --check, --measure NAME and --call NAME.")
    if then_rules and then is None:
        raise BadArgument("--then-rules needs a goal to answer. Add --then GOAL.")
    if [output is not None, as_csv, reading.as_json].count(True) > 1:
        raise BadArgument("Give only one of -o, --csv and --json.")
    functions = _sendable(reading.functions or [])
    if then is not None:  # a slip shows now, and not after the long run
        Program(then_rules or "", functions=functions)
        parse_query(Source("<query>", then))
    rules: list[Any] = [*(reading.rules or ()), *[WITNESSING] * reading.witnessing]
    how = {**reading.for_readers(), "calendar": calendar_from(reading.calendar), **reading.limits}
    how |= {"max_cache_mb": max_cache_mb, "timeout": timeout}
    with Corpus(works, scheduler, workers, cache=cache, functions=functions, **how) as corpus:
        if output is not None:
            _check_output(output, corpus, reading, force=force)
        if query is not None:
            found = corpus.query(query, rules=rules, **reading.perspective)
        elif measure is not None:
            found = corpus.measure(measure, rules=rules, **reading.perspective)
        elif call is not None:
            function = functions[choose("--call", call, functions)]
            found = corpus.map(function, rules=rules, **reading.perspective)
        else:
            found = corpus.check(rules=rules, **reading.perspective)
    warn_all(found.warnings)
    for failure in found.failures[:_MOST_FAILURES]:
        lines = f"failed: {failure}".splitlines()
        complain(
            "\n".join(lines[:_LINES_OF_A_FAILURE] + ["  …"] * bool(lines[_LINES_OF_A_FAILURE:]))
        )
    if more := found.failures[_MOST_FAILURES:]:
        complain(f"failed: {len(more):,} more; --json lists all")
    shown: CorpusRows | Rows = found
    if then is not None:
        shown = found.then(then, then_rules or "", functions=functions)
    if output is None:
        _show(shown, as_json=reading.as_json, as_csv=as_csv)
    else:
        write = shown.to_csv if output.suffix.lower() == ".csv" else shown.to_parquet
        write(output, force=force)
    answered = len(corpus) - len(found.failures)
    complain(f"{answered:,} of {len(corpus):,} works answered; {found.read:,} had to be read.")
    if found.failures or (check and found):
        raise Exit(FOUND_SOMETHING)


def _sendable(files: list[Path]) -> dict[str, Callable[..., Any]]:
    """Load functions so that they are pickled by value: workers cannot import the files."""
    functions = load_functions(files)
    for name in {getattr(function, "__module__", "") or "" for function in functions.values()}:
        if name.startswith("fabulog_functions_"):
            optional("cloudpickle", "corpus").register_pickle_by_value(sys.modules[name])
    return functions


def _check_output(output: Path, corpus: Corpus, reading: ReadOptions, *, force: bool) -> None:
    suffix = choose("The ending of -o", output.suffix.lower(), _ENDINGS)
    check_destination(str(output), suffix, corpus.works.values(), reading, force=force)
    if suffix == ".parquet":
        optional("pyarrow", "corpus")


def _show(found: CorpusRows | Rows, *, as_json: bool, as_csv: bool) -> None:
    if as_csv and isinstance(found, CorpusRows):
        for part in found.csv_parts():
            show_csv(part)
    elif as_csv or as_json or not found or isinstance(found, Rows):
        show_result(found, as_json=as_json, as_csv=as_csv)
    else:
        say(text_table(*found.shown_grid()))
