from typing import Annotated

from typer import Argument, Option

from ..common.progress import shown_progress
from .model_options import ModelOptions
from .options import AsCsv, ReadOptions, paths_and_rest
from .terminal import say, show_result, warn_all


def command(
    world: Annotated[
        str, Argument(metavar="WORLD...", help="A world file; or files or a folder, to load.")
    ],
    question: Annotated[
        list[str], Argument(metavar="QUESTION", help='Such as "where is the gem at 4".')
    ],
    reading: ReadOptions,
    models: ModelOptions,
    goal: Annotated[bool, Option("--goal", help="Show it in the rule language too.")] = False,
    as_csv: AsCsv = False,
) -> None:
    model = models.build()
    paths, question = paths_and_rest([world, *question], at_least=1)
    with reading.open(paths) as opened:
        opened.model = model
        with shown_progress("Answering"):
            answer = opened.ask(" ".join(question), **reading.perspective)
        warn_all(answer.warnings)
        show_result(answer, as_json=reading.as_json, as_csv=as_csv)
        if goal and answer.goal and not (reading.as_json or as_csv):
            say(f"?- {answer.goal}")
