"""What the commands that grade claims share."""

import re
from datetime import timedelta
from typing import Annotated, Any

from typer import Option

from ..api import World
from ..common.ids import frame_name
from ..errors import did_you_mean
from .options import number_or_text
from .terminal import warn

Judge = Annotated[
    str, Option(metavar="FRAME", help="Whose facts grade the claims, such as knows:person:ada.")
]
_DAYS = re.compile(r"(\d{1,8}(?:\.\d+)?)d")


def span(given: str | None) -> Any:
    days = _DAYS.fullmatch(given or "")
    return timedelta(days=float(days[1])) if days else number_or_text(given)


def warn_if_silent(world: World, judge: str) -> None:
    """A judge with no facts leaves every claim pending, and may be a misspelling."""
    frames = [name for (name,) in world.query("frame(F)")]
    if (frame := frame_name(judge)) not in frames:
        warn(f"The judge {frame} holds no facts. {did_you_mean(frame, frames)}".strip())
