import sys
from collections.abc import Iterable
from typing import Annotated

from ..common.files import ending_of, write_file
from ..common.spreadsheet import csv_bytes
from ..errors import BadArgument, choose
from ..show.fact_table import facts_csv
from ..show.graphs import gexf_bytes
from .options import ReadOptions, WorldPaths, text_option
from .output import Force, check_destination
from .terminal import show_csv

FORMATS = ("jsonl", "csv", "gexf")


def command(
    world: WorldPaths,
    output: Annotated[
        str, text_option("FILE", "Write here, not to standard output.", "-o", "--output")
    ] = "-",
    form: Annotated[
        str | None, text_option("NAME", "jsonl, csv or gexf; else by FILE's ending.", "--format")
    ] = None,
    kind: Annotated[
        str | None,
        text_option("GRAPH", "For gexf: characters, speakers, containment, map, relations."),
    ] = None,
    frame: Annotated[str | None, text_option("FRAME", "For gexf: whose truth.", "--frame")] = None,
    as_of: Annotated[str | None, text_option("TIME", "For gexf: story time.")] = None,
    told_as_of: Annotated[str | None, text_option("N", "For gexf: only what is told.")] = None,
    force: Force = False,
) -> None:
    ending = ending_of(output).lstrip(".")
    form = choose("--format", form or (ending if ending in FORMATS else "jsonl"), FORMATS)
    reading = ReadOptions(frame=frame, as_of=as_of, told_as_of=told_as_of)
    for name in [*(["kind"] if kind else []), *reading.perspective] if form != "gexf" else ():
        raise BadArgument(f"--{name.replace('_', '-')} shapes a graph; add --format gexf.")
    check_destination(output, f".{form}", world, reading, force=force)
    with reading.open(world) as opened:
        chunks: Iterable[bytes]
        if form == "gexf":
            chunks = [gexf_bytes(opened.to_networkx(kind or "characters", **reading.perspective))]
        elif form == "jsonl":
            chunks = (line.encode() for line in opened.dump())
        elif output == "-":
            return show_csv(facts_csv(opened))
        else:
            chunks = [csv_bytes(facts_csv(opened))]
        if output == "-":
            sys.stdout.buffer.writelines(chunks)
        else:
            write_file(output, chunks, f".{form}", force=force)
