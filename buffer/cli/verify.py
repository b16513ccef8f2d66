from typing import Annotated

from typer import Argument, Exit

from ..common.progress import shown_progress
from ..verbs.verify import verify_file
from .options import AsJson
from .terminal import FOUND_SOMETHING, show_result


def command(
    world: Annotated[str, Argument(metavar="WORLD", help="A world file.")],
    as_json: AsJson = False,
) -> None:
    with shown_progress("Verifying"):
        result = verify_file(world)
    show_result(result, as_json=as_json)
    if not result:
        raise Exit(FOUND_SOMETHING)
