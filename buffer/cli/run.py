import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..authoring.functions import load_functions
from ..authoring.hints import outside_a_world
from ..common.progress import shown_progress
from ..common.rows import Rows
from ..engine.program import Program
from ..errors import BadArgument, Diagnostic, FabulogError, RuleError
from ..sources.tables.relations import read_relations
from ..syntax.constraints import is_constraint
from ..world import standard
from ..world.constraints import CHECK
from .options import AsCsv, FactsFolder, HasHeader, Limit, OrderBy, ReadOptions, text_option
from .outline import Outline
from .terminal import complain, say, show_result, warn, warn_all


def command(
    file: Annotated[Path, Argument(metavar="FILE.dl", help="The rules.")],
    reading: ReadOptions,
    facts: FactsFolder = None,
    query: Annotated[str | None, text_option("GOAL", "Print only these goals' answers.")] = None,
    world: Annotated[
        str | None, text_option("WORLD", "Run against this world or file of facts.", "--world")
    ] = None,
    header: HasHeader = None,
    syntax: Annotated[
        str | None, text_option("NAME", "datalog, or pydatalog: the default for FILE.py.")
    ] = None,
    order_by: OrderBy = None,
    limit: Limit = None,
    as_csv: AsCsv = False,
    profile: Annotated[
        bool, Option("--profile", help="Show the time and rows of the slowest rules, on stderr.")
    ] = False,
) -> None:
    outline = Outline([file], syntax, None if world is None else standard.hooks())
    if query is None and (order_by or limit is not None):
        raise BadArgument("--order-by and --limit are for one table. Choose it with --query.")
    if world is not None:
        if facts is not None:
            raise BadArgument("Give --facts or --world, not both. Import the facts to join them.")
        with reading.open(world) as opened:
            with shown_progress("Applying rules"):
                warn_all(warned := opened.add_rules(file, syntax=syntax))
            if any(map(is_constraint, outline.rules)):
                found = opened.check(**reading.perspective)
                if broken := [str(each) for each in found if str(each.check).startswith(CHECK)]:
                    raise FabulogError("\n\n".join(broken))
            solve = partial(opened.query, order_by=order_by, limit=limit, **reading.perspective)
            with _profiling() if profile else nullcontext():
                _print(_warning(solve, warned), outline, query, reading, as_csv)
        return
    for name in [*reading.perspective, *(["rules"] if reading.rules else [])]:
        raise BadArgument(f"--{name.replace('_', '-')} needs a world; add --world WORLD.")
    with outside_a_world("add `--world WORLD`."):
        program = Program(
            file, syntax=syntax, functions=load_functions(reading.functions or ()), **reading.limits
        )
    wanted = outline.mentioned(query)
    with shown_progress("Reading"):
        read = partial(read_relations, types=program.column_types, header=header, warn=warn)
        tables = read(facts, wanted) if facts else {}
    warn_all(warned := program.warnings_given(tables))
    with outside_a_world("add `--world WORLD`."):
        solve = partial(program.solve(tables).query, order_by=order_by, limit=limit)
        with _profiling() if profile else nullcontext():
            _print(_warning(solve, warned), outline, query, reading, as_csv)


@contextmanager
def _profiling() -> Iterator[None]:
    """The profile is also shown of a run that is interrupted, or runs out of budget."""
    from ..verbs.profiles import profiling

    profile = None
    try:
        with profiling() as profile:
            yield
    finally:
        if profile is not None and (profile.rules or not sys.exception()):
            profile.stopped = ""  # the error is about to be shown
            complain(profile)


def _warning(solve: Callable[[str], Rows], warned: list[Diagnostic]) -> Callable[[str], Rows]:
    """Wrap `solve` so that it prints each query's warnings, once."""
    said = {warning.message for warning in warned}

    def solve_and_warn(goals: str) -> Rows:
        rows = solve(goals)
        warn_all([warning for warning in rows.warnings if warning.message not in said])
        said.update(warning.message for warning in rows.warnings)
        return rows

    return solve_and_warn


def _print(
    solve: Callable[[str], Rows],
    outline: Outline,
    query: str | None,
    reading: ReadOptions,
    as_csv: bool,
) -> None:
    solve = shown_progress("Running")(solve)
    if query is not None:
        show_result(solve(query), as_json=reading.as_json, as_csv=as_csv)
        return
    results = _asked(solve, outline) if outline.questions else _derived(solve, outline)
    if as_csv:
        if len(results) != 1:
            names = ", ".join(results) or "none"
            raise BadArgument(f"A CSV holds one table. Choose with --query; there are: {names}.")
        show_result(*results.values(), as_json=reading.as_json, as_csv=True)
    elif reading.as_json:
        show_result(results, as_json=True)
    elif results:
        say("\n\n".join(f"{name}:\n{rows}" for name, rows in results.items()))
    else:
        warn("these rules derive nothing that can be listed; ask for something with --query")


def _asked(solve: Callable[[str], Rows], outline: Outline) -> dict[str, Rows]:
    """Answer the file's questions. A repeated one has its line number in its title."""
    results = {}
    for asked in outline.questions:
        title = f"{asked} (line {asked.span.line})" if asked in results else str(asked)
        results[title] = solve(asked)
    return results


def _derived(solve: Callable[[str], Rows], outline: Outline) -> dict[str, Rows]:
    results = {}
    for name, columns in outline.derived().items():
        variables = ", ".join(f"X{number}" for number in range(len(columns)))
        try:
            found = solve(outline.goal(name.partition("/")[0], variables))
        except RuleError as error:
            if error.kind != "unsafe_variable":  # a helper cannot be listed
                raise
        else:
            results[name] = found.like(found.rows, columns)
    return results
