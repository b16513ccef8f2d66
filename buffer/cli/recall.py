from typing import Annotated

from typer import Argument, Option

from ..common.ids import CANON
from ..common.progress import shown_progress
from ..common.results import text_table
from ..errors import BadArgument
from .judging import Judge
from .options import AsCsv, ReadOptions, paths_and_rest
from .terminal import say, show_result

_FIELDS = ("claim", "actor", "entity", "attribute", "value", "stance", "validity")


def command(
    world: Annotated[
        list[str], Argument(metavar="WORLD... TEXT", help="The files, then what to look for.")
    ],
    reading: ReadOptions,
    limit: Annotated[int, Option(metavar="N", help="The most to list.")] = 10,
    judge: Judge = CANON,
    as_csv: AsCsv = False,
) -> None:
    paths, words = paths_and_rest(world, at_least=1)
    if not words:
        raise BadArgument('After the files, say what to look for, such as "food allergies".')
    with reading.open(paths) as opened, shown_progress("Searching"):
        found = opened.recall(" ".join(words), limit, judge=judge, **reading.perspective)
    if reading.as_json or as_csv:
        show_result(found, as_json=reading.as_json, as_csv=as_csv)
    elif found:
        rows = ([f"{one.score:.2f}", *(getattr(one, name) for name in _FIELDS)] for one in found)
        say(text_table(["score", "id", *_FIELDS[1:]], rows))
    else:
        say("Nothing on record is like that.")
