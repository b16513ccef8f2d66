"""The readings. A statistic that is not defined is None."""

from __future__ import annotations

from ...common.results import Grid, Result
from .wording import describe, lines

NOTE = "Low supply may mean missing facts, or a stale view. These figures cannot tell which."


class ViewSupply(Result):
    """`fed_by` counts the facts that a view's answers rest on, and `share` is their part of all.

    `elsewhere` counts its rows outside those facts, such as in another frame. If `bounded`, not
    every answer was followed, and all three are lower limits.
    """

    name: str
    kind: str  # rule, query or watch
    answers: int | None
    fed_by: int | None
    share: float | None
    elsewhere: int | None
    bounded: bool


class SeedSupply(Result):
    """How many facts have a cosine with the seed of `threshold` or more. `best` is the nearest."""

    text: str
    threshold: float
    passed: int | None
    pass_rate: float | None
    p50: float | None
    p90: float | None
    max: float | None
    best: str | None


class Unwritten(Result):
    """An attribute that views read and no row has. `similar` is a near spelling that rows have."""

    attribute: str
    read_by: list[str]
    similar: str | None


class Supply(Result):
    views: list[ViewSupply]
    seeds: list[SeedSupply]
    unwritten: list[Unwritten]
    note: str

    def __bool__(self) -> bool:
        return bool(self.views or self.seeds)


class Spread(Result):
    """Summary statistics of the cosines between all pairs of facts."""

    mean: float | None
    p50: float | None
    p90: float | None


class Cluster(Result):
    """`example` is the text of its most central fact."""

    size: int
    mean: float
    example: str
    ids: list[str]


class Singleton(Result):
    """A fact in no cluster, and the view or seed that it is most like."""

    id: str
    text: str
    nearest_view: str | None
    cosine: float | None


class Diversity(Spread):
    """Over `measured` facts: every `stride`th, less those `skipped` for want of a sound vector."""

    baseline: Spread
    vectors: str  # tokens or embedding
    measured: int
    skipped: int
    stride: int
    clusters: list[Cluster] | None
    singletons: list[Singleton] | None
    notes: list[str]


class Root(Result):
    """Evidence, or a row that cites nothing, and the claims that rest on it.

    `example` is what most of them say.
    """

    id: str
    claims: int
    sources: list[str]
    example: str
    ids: list[str]


class Grounding(Result):
    """`direct` counts the facts with no source. The roots that most sources share come first."""

    by_status: dict[str, int]
    by_source: dict[str, int]
    direct: int
    claims: int
    claims_per_root: float | None
    roots: list[Root]

    @property
    def echoes(self) -> list[Root]:
        """The roots on which several sources rest: they agree, but not independently."""
        return [root for root in self.roots if len(root.sources) > 1]


class Readings(Result):
    """What the instruments measured: supply, diversity and grounding.

    `facts` counts what was read; with `since`, `duplicates` counts what was left out.
    """

    facts: int
    duplicates: int
    supply: Supply
    diversity: Diversity
    grounding: Grounding
    warnings: list[str]

    def grid(self) -> Grid:
        return ["instrument", "of", "reading"], [line[:3] for line in lines(self)]

    def __str__(self) -> str:
        return describe(self)
