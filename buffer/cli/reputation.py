from typing import Annotated, Any

from typer import Argument, Option

from ..api import World
from ..common.ids import CANON
from ..common.results import Listing, text_table
from ..errors import BadArgument, did_you_mean
from .judging import Judge, span, warn_if_silent
from .options import AsCsv, ReadOptions, paths_and_rest, text_option
from .terminal import say, show_result, warn


def _warn_if_stranger(world: World, actor: str, asked: dict[str, Any]) -> None:
    if not world.outcomes(actor, **asked):
        hint = did_you_mean(actor, {one.actor for one in world.reputations(**asked)} - {actor})
        warn(f"{actor} has made no claim that counts. {hint}".strip())


def command(
    world: Annotated[
        list[str],
        Argument(metavar="WORLD... [ACTOR]", help="With no ACTOR, everyone who has made a claim."),
    ],
    reading: ReadOptions,
    judge: Judge = CANON,
    half_life: Annotated[
        str | None, text_option("SPAN", "The age at which a claim counts half: 90, or 90d in days.")
    ] = None,
    claims: Annotated[bool, Option("--claims", help="List each claim and its grade.")] = False,
    why: Annotated[bool, Option("--why", help="Prove the ACTOR's score.")] = False,
    as_csv: AsCsv = False,
) -> None:
    paths, named = paths_and_rest(world)
    if named[1:]:
        raise BadArgument(f"There is no file {named[0]}. Name the files, and then one ACTOR.")
    actor = next(iter(named), None)
    if why and (actor is None or claims or as_csv):
        raise BadArgument("--why proves one score: name an ACTOR, without --claims or --csv.")
    with reading.open(paths) as opened:
        asked = {"judge": judge, **reading.perspective}
        found: Any
        if claims:
            found = opened.outcomes(actor, **asked)
        elif actor is None:
            found = opened.reputations(half_life=span(half_life), **asked)
        else:
            found = opened.reputation(actor, half_life=span(half_life), **asked)
        warn_if_silent(opened, judge)
        if actor is not None:
            _warn_if_stranger(opened, actor, asked)
        if why or reading.as_json or as_csv:
            show_result(found.why() if why else found, as_json=reading.as_json, as_csv=as_csv)
        elif found == []:
            say("No claim to grade. A claim is a fact with a `source`; --frame says where to look.")
        elif claims:
            say(found)
        else:
            columns, rows = (found if actor is None else Listing([found])).grid()
            say(text_table(columns, ([_rounded(cell) for cell in row] for row in rows)))


def _rounded(cell: Any) -> Any:
    return f"{cell:.4f}" if isinstance(cell, float) else cell
