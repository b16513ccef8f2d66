from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..engine.program import Program
from ..errors import BadArgument
from ..formats.relations import read_relations
from ..rows import Rows
from .options import Reading, text_option
from .outline import Outline
from .terminal import say, show_result, warn, warn_all


def command(
    file: Annotated[Path, Argument(metavar="FILE.dl", help="The rules.")],
    reading: Reading,
    facts: Annotated[
        Path | None, text_option("DIR", "A folder of NAME.csv, .tsv, .facts or .json files.")
    ] = None,
    query: Annotated[str | None, text_option("GOAL", "Print only these goals' answers.")] = None,
    world: Annotated[
        str | None, text_option("WORLD", "Run against this world or file of facts.", "--world")
    ] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether CSV and TSV files start with column names."),
    ] = None,
) -> None:
    """Run a Datalog program, on its own or against a world."""
    outline = Outline([file])
    if world is not None:
        if facts is not None:
            raise BadArgument("Give --facts or --world, not both. Import the facts to join them.")
        with reading.open(world) as opened:
            warn_all(opened.add_rules(file))
            _print(lambda goal: opened.query(goal, **reading.perspective), outline, query, reading)
        return
    for name in [*reading.perspective, *["rules"] * bool(reading.rules)]:
        raise BadArgument(f"--{name.replace('_', '-')} needs a world; add --world WORLD.")
    program = Program(file, **reading.limits)
    warn_all(program.warnings)
    wanted = outline.mentioned(query)
    tables = read_relations(facts, wanted, header=header, warn=warn) if facts else {}
    _print(program.solve(tables).query, outline, query, reading)


def _print(
    solve: Callable[[str], Rows], outline: Outline, query: str | None, reading: Reading
) -> None:
    if query is not None:
        show_result(solve(query), as_json=reading.as_json)
        return
    results = {}
    for name, columns in outline.derived().items():
        variables = ", ".join(f"X{number}" for number in range(len(columns)))
        rows = solve(f"{name}({variables})").rows
        results[name] = Rows.of_fields({"columns": columns, "rows": rows})
    if reading.as_json:
        show_result(results, as_json=True)
    elif results:
        say("\n\n".join(f"{name}:\n{rows}" for name, rows in results.items()))
    else:
        warn("these rules derive nothing that can be listed; ask for something with --query")
