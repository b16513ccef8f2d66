from typing import Annotated

from typer import Argument

from .options import AsCsv, Reading, WorldPath
from .terminal import show_result


def command(
    world: WorldPath,
    question: Annotated[
        list[str], Argument(metavar="QUESTION", help='Such as "where is the gem at 4".')
    ],
    reading: Reading,
    as_csv: AsCsv = False,
) -> None:
    """Ask a world a question, or a `?-` goal."""
    with reading.open(world) as opened:
        answer = opened.ask(" ".join(question), **reading.perspective)
        show_result(answer, as_json=reading.as_json, as_csv=as_csv)
