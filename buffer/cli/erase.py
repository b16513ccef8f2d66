from typing import Annotated

from typer import Argument, Option

from ..api import World
from ..errors import BadArgument
from ..log.identity import is_world
from .options import AsJson
from .terminal import show_result


def command(
    world: Annotated[str, Argument(metavar="WORLD", help="A world file.")],
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET...", help="A row such as a:12, an evidence id or an entity id."),
    ],
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be erased.")] = False,
    as_json: AsJson = False,
) -> None:
    if not is_world(world):
        raise BadArgument(
            f"{world} is not a world file. To take words out of a source file, edit that file."
        )
    with World(world, read_only=dry_run) as opened:
        erasure = opened.erase(targets, dry_run=dry_run)
    show_result(erasure, as_json=as_json)
    if not (dry_run or erasure.scrubbed):
        raise SystemExit(1)
