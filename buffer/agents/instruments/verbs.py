"""`World.instruments`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from ...errors import BadArgument
from ...text import brief
from ...verbs.arguments import count_argument, one_or_several
from ...world.access import Writable
from ...world.perspective import Perspective

if TYPE_CHECKING:
    from .models import Readings

THRESHOLD, CLUSTER_THRESHOLD, MAX_STEPS = 0.3, 0.5, 100_000


class Request(NamedTuple):
    seeds: dict[str, float]
    queries: list[str]
    cluster_threshold: float
    embed: Callable[[str], Any] | None
    since: int | None
    max_steps: int


def _cosine(name: str, given: Any) -> float:
    number: Any = given if isinstance(given, Real) and not isinstance(given, bool) else None
    if number is None or not -1 <= number <= 1:
        raise BadArgument(f"{name} is a cosine, a number from -1 to 1; got {brief(given)}.")
    return float(number)


def _texts(name: str, given: Any) -> list[str]:
    texts = [] if given is None else one_or_several(given)
    if not all(isinstance(text, str) for text in texts):
        raise BadArgument(f"{name} must be a text, or a list of texts; got {brief(given)}.")
    return list(dict.fromkeys(texts))


def instruments(
    world: Writable,
    *,
    seeds: str | Iterable[str] | Mapping[str, float] | None = None,
    queries: str | Iterable[str] | None = None,
    threshold: float = THRESHOLD,
    cluster_threshold: float = CLUSTER_THRESHOLD,
    embed: Callable[[str], Any] | None = None,
    since: int | None = None,
    max_steps: int = MAX_STEPS,
    **perspective: Unpack[Perspective],
) -> Readings:
    """The supply, diversity and grounding of the visible facts. Nothing is written.

    `seeds` are texts to look for, each at `threshold` or at its own in a mapping. `queries` are
    goals to measure beside the rules and watches. `embed(text)` gives a vector to use in place
    of token counts. `since`, a seq, reads what was added after it instead, less duplicates.
    `max_steps` bounds the goals that are followed in the proofs of each view.
    """
    from .reading import take_readings  # imports NumPy

    if embed is not None and not callable(embed):
        raise BadArgument(f"embed must be a function from a text to a vector; got {brief(embed)}.")
    if isinstance(queries, Mapping):
        raise BadArgument(f"queries must be a goal, or a list of goals; got {brief(queries)}.")
    thresholds = dict.fromkeys(_texts("seeds", seeds), _cosine("threshold", threshold))
    for seed, own in seeds.items() if isinstance(seeds, Mapping) else ():
        thresholds[seed] = _cosine(f"The threshold of {brief(seed)}", own)
    request = Request(
        thresholds,
        _texts("queries", queries),
        _cosine("cluster_threshold", cluster_threshold),
        embed,
        None if since is None else count_argument("since", since),
        count_argument("max_steps", max_steps, 1),
    )
    return take_readings(world, request, perspective)
