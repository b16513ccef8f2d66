"""Who holds what, and what one frame holds that another does not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Unpack

from ...common.ids import frame_name
from ...common.results import Listing, Result, show
from ...common.values import FALSE, TRUE, Compound, Value, sort_key
from ...errors import BadArgument
from ...text import printable
from ...world.access import Readable, reading
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import one_or_several, scope_argument


class Gap(Result):
    """A value that one frame holds and another lacks, or contradicts with `b_value`."""

    entity: str
    attribute: str
    value: Any
    gap: Literal["absent", "divergent"]
    b_value: Any
    fact: Fact

    def __str__(self) -> str:
        instead = f" (not {show(self.b_value)})" if self.gap == "divergent" else ""
        return printable(f"{self.entity} {self.attribute} {show(self.value)}{instead}")


def frame_list(given: object) -> list[str]:
    frames = list(map(frame_name, one_or_several(given)))
    if not frames:
        raise BadArgument("A list of frames needs at least one, such as knows:person:ada.")
    return frames


def read_gaps(
    view: View, others: Sequence[str], scope: Value = "all", *, labels: bool = False
) -> Listing[Gap]:
    for frame in others:
        view.confinement.check("frame", frame)
    found = view.call("gap", Compound(tuple(others)), scope, TRUE if labels else FALSE)
    return Listing(gap_of(view, row) for row in sorted(found, key=gap_order))


def gap_order(row: Sequence[Any]) -> Any:
    return row[0], row[1], sort_key(row[2])


def gap_of(view: View, row: Sequence[Any]) -> Gap:
    entity, key, value, seq, gap, instead, theirs = row
    return Gap.of_fields(
        {
            "entity": entity,
            "attribute": key,
            "value": view.value(value, seq),
            "gap": gap,
            "b_value": view.value(instead, theirs) if theirs else None,
            "fact": view.fact(seq),
        }
    )


def frame_diff(
    world: Readable,
    a: str,
    b: str | Iterable[str],
    scope: str | Iterable[str] | None = None,
    *,
    labels: bool = False,
    **perspective: Unpack[Perspective],
) -> Listing[Gap]:
    """What frame `a` holds that `b`, a frame or a list of them, does not.

    `scope` limits it to some ids and all that is inside them. `labels` counts names and kinds.
    """
    if perspective.get("frame") is not None:
        raise BadArgument("frame_diff names its frames itself, as `a` and `b`; drop `frame`.")
    with reading(world, {**perspective, "frame": frame_name(a)}) as view:
        return read_gaps(view, frame_list(b), scope_argument(scope), labels=labels)
