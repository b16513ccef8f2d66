from typing import Annotated

from ..agents.council.grading import DAYS
from ..common.ids import CANON
from ..common.results import text_table
from .judging import Judge, span, warn_if_silent
from .options import AsCsv, ReadOptions, WorldPaths, number_or_text, text_option
from .terminal import say, show_result

_FIELDS = ("due_at", "days", "claim", "actor", "entity", "attribute", "value", "stance", "about")


def command(
    world: WorldPaths,
    reading: ReadOptions,
    days: Annotated[
        str | None, text_option("N,N", "When to review a claim. By default 7,30,90,180.")
    ] = None,
    day: Annotated[
        str | None, text_option("SPAN", "A day in story time. By default 86400 for dates, else 1.")
    ] = None,
    judge: Judge = CANON,
    as_csv: AsCsv = False,
) -> None:
    after = DAYS if days is None else [number_or_text(each) for each in days.split(",")]
    with reading.open(world) as opened:
        reviews = opened.due(days=after, day=span(day), judge=judge, **reading.perspective)
        warn_if_silent(opened, judge)
    if reading.as_json or as_csv:
        show_result(reviews, as_json=reading.as_json, as_csv=as_csv)
    elif reviews:
        rows = ([getattr(review, name) for name in _FIELDS] for review in reviews)
        shown = (reviews.time_columns().shown(_FIELDS, row) for row in rows)
        say(text_table(["due", *_FIELDS[1:]], shown))
    else:
        say("No review is due.")
