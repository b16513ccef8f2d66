from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..agents.instruments.models import Readings
from ..agents.instruments.verbs import CLUSTER_THRESHOLD, MAX_STEPS, THRESHOLD
from ..agents.instruments.wording import describe
from ..authoring.functions import load_functions
from ..errors import BadFile
from .options import ReadOptions, WorldPaths, text_option
from .terminal import say, show_result, warn_all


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
    """Show what a world rests on: its supply, diversity and grounding."""
    with reading.open(world) as opened:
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


def show_readings(readings: Readings) -> None:
    say(describe(readings, warnings=False))
    warn_all(readings.warnings)


def _embedding(file: Path) -> Callable[[str], Any]:
    functions = load_functions([file])
    if "embed" not in functions:
        raise BadFile(f"{file} defines no `embed`. Add `def embed(text):`, returning a vector.")
    return functions["embed"]
