from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..agents.instruments.verbs import CLUSTER_THRESHOLD, MAX_STEPS, THRESHOLD
from ..authoring.functions import load_functions
from ..common.progress import shown_progress
from ..errors import BadFile
from .options import ReadOptions, WorldPaths, text_option
from .readings import show_readings
from .terminal import show_result


def command(
    world: WorldPaths,
    reading: ReadOptions,
    seed: Annotated[
        list[str] | None, text_option("TEXT", "A subject to look for; may be repeated.")
    ] = None,
    query: Annotated[
        list[str] | None, text_option("GOAL", "A view to measure; may be repeated.")
    ] = None,
    threshold: Annotated[
        float, Option(metavar="COSINE", help="At which a fact passes a seed.")
    ] = THRESHOLD,
    cluster_threshold: Annotated[
        float, Option(metavar="COSINE", help="At which facts join a cluster.")
    ] = CLUSTER_THRESHOLD,
    embed: Annotated[
        Path | None, text_option("FILE.py", "Run it, and use its embed(text) for vectors.")
    ] = None,
    since: Annotated[int | None, text_option("SEQ", "Read only what was added after it.")] = None,
    max_steps: Annotated[int, Option(metavar="N", help="Of proofs, for each view.")] = MAX_STEPS,
) -> None:
    with reading.open(world) as opened, shown_progress("Measuring"):
        readings = opened.instruments(
            seeds=seed,
            queries=query,
            threshold=threshold,
            cluster_threshold=cluster_threshold,
            embed=_embedding(embed) if embed else None,
            since=since,
            max_steps=max_steps,
            **reading.perspective,
        )
    if reading.as_json:
        show_result(readings, as_json=True)
    else:
        show_readings(readings)


def _embedding(file: Path) -> Callable[[str], Any]:
    functions = load_functions([file])
    if "embed" not in functions:
        raise BadFile(f"{file} defines no `embed`. Add `def embed(text):`, returning a vector.")
    return functions["embed"]
