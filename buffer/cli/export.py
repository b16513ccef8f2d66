import os
import sys
from typing import Annotated

from ..errors import BadArgument
from ..formats import export_file
from .options import Reading, WorldPath, text_option


def _is_same_file(path: str, other: str | int) -> bool:
    try:
        return os.path.isfile(path) and os.path.samestat(os.stat(path), os.stat(other))
    except OSError:
        return False


def command(
    world: WorldPath,
    output: Annotated[
        str, text_option("FILE", "Write here, not to standard output.", "-o", "--output")
    ] = "-",
) -> None:
    """Write a world as JSON Lines that import into an identical world."""
    if _is_same_file(world, 1 if output == "-" else output):
        raise BadArgument(f"The dump would overwrite {world} itself. Name another file with -o.")
    with Reading().open(world) as opened:
        if output == "-":
            sys.stdout.buffer.writelines(line.encode() for line in opened.dump())
        else:
            export_file(opened, output)
