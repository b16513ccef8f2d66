from typing import Annotated

from typer import Argument, Option

from ..common.progress import shown_progress
from ..errors import BadArgument
from ..verbs.measures import IronyPoint
from ..verbs.why.wording import Wording
from ..world.access import limited, view_of
from .options import AsCsv, ReadOptions, paths_and_rest
from .terminal import say, show_result


def _mistakes(wording: Wording, points: list[IronyPoint]) -> list[str]:
    """Each false belief, where it first shows."""
    first: dict[str, str] = {}
    for point in points:
        for gap in (gap for gap in point.gaps if gap.gap == "divergent") if point.divergent else ():
            key = "location" if gap.attribute == "in" else gap.attribute.replace("_", " ")
            belief = f"{wording.name(gap.entity)}, {key}: thinks {wording.name(gap.b_value)}"
            when = "" if point.t is None else f" (from {wording.time(point.t)})"
            first.setdefault(f"  {belief}, not {wording.name(gap.value)}", when)
    return [belief + when for belief, when in first.items()]


def command(
    world: Annotated[
        list[str], Argument(metavar="WORLD... CHARACTER", help="The character by name or id.")
    ],
    reading: ReadOptions,
    at_end: Annotated[
        bool, Option("--at-end", help="Compare beliefs as they stand at the story's end.")
    ] = False,
    as_csv: AsCsv = False,
) -> None:
    paths, named = paths_and_rest(world, at_least=1)
    with reading.open(paths) as opened:
        wording = Wording(view_of(limited(opened, reading.perspective), reading.perspective))
        minds = sorted({who for who, _ in wording.view.call("observer")})
        name = " ".join(named)
        who = name if name in minds else opened.refer(name, **reading.perspective).entity_id
        if who is None or who not in minds:
            known = ", ".join(map(wording.name, minds[:40]))
            raise BadArgument(
                f'No beliefs are recorded for "{name}". '
                + (f"Name one of: {known}." if minds else "`.use witnessing.` works them out.")
            )
        with shown_progress("Comparing beliefs"):
            points = opened.irony(who, follow_story=not at_end, **reading.perspective)
        show_result(points, as_json=reading.as_json, as_csv=as_csv)
        if not (reading.as_json or as_csv) and (mistakes := _mistakes(wording, points)):
            say("\n".join([f"What {wording.name(who)} has wrong:", *mistakes]))
