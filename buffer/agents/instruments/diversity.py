"""How alike the facts are: to each other, and to a seed."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .models import Cluster, Diversity, SeedSupply, Singleton, Spread
from .vectors import DIGITS, Matrix, Space, cosines, shuffled

MOST_MEASURED, MOST_CLUSTERED = 3000, 500
Texts = Mapping[str, str]  # of facts, by id, in the order of the log
_BLOCK = 256  # rows compared at a time, which bounds memory


def stride_for(facts: int) -> int:
    return max(1, math.ceil(facts / MOST_MEASURED))


def sample(texts: Texts) -> Texts:
    return dict(list(texts.items())[:: stride_for(len(texts))])


def _number(value: Any) -> float:
    return round(float(value), DIGITS)


def seed_supply(space: Space, texts: Texts, seed: str, threshold: float) -> SeedSupply:
    ids = [id for id, text in texts.items() if text in space]
    figures: dict[str, Any] = dict.fromkeys(("passed", "pass_rate", "p50", "p90", "max", "best"))
    if ids and seed in space:
        scores = cosines(space.of(texts[id] for id in ids), space.of([seed]))[:, 0]
        passed = int((scores >= threshold).sum())
        p50, p90, most = map(_number, np.percentile(scores, [50, 90, 100]))
        figures = {"passed": passed, "pass_rate": passed / len(ids), "p50": p50, "p90": p90}
        figures |= {"max": most, "best": ids[scores.argmax()] if most > 0 else None}
    return SeedSupply(text=seed, threshold=threshold, **figures)


def _pairs(rows: Matrix) -> Any:
    """The cosine of each row with each later one."""
    blocks = (
        cosines(rows[top : top + _BLOCK], rows[top:]) for top in range(0, rows.shape[0], _BLOCK)
    )
    return np.concatenate([block[np.triu(np.ones(block.shape, bool), 1)] for block in blocks])


def _spread(rows: Matrix | None) -> Spread:
    if rows is None:
        return Spread(mean=None, p50=None, p90=None)
    pairs = _pairs(rows)
    p50, p90 = map(_number, np.percentile(pairs, [50, 90]))
    return Spread(mean=_number(pairs.mean()), p50=p50, p90=p90)


def diversity(
    space: Space, texts: Texts, views: Sequence[tuple[str, Matrix]], threshold: float
) -> Diversity:
    """`views` has a name and a vector for each view that a singleton may be near."""
    sampled, stride = sample(texts), stride_for(len(texts))
    sound = {id: text for id, text in sampled.items() if text in space}
    rows = space.of(sound.values()) if len(sound) > 1 else None
    notes, clusters, singletons = [], None, None
    if stride > 1:
        notes.append(f"A sample of one fact in {stride:,}: {len(sampled):,} of {len(texts):,}.")
    if len(texts) > MOST_CLUSTERED:
        notes.append(f"Clusters were skipped: there are more than {MOST_CLUSTERED} facts.")
    else:
        groups = [{id: sound[id] for id in ids} for ids in _groups(list(sound), rows, threshold)]
        clusters = [_cluster(space, group) for group in groups if len(group) > 1]
        alone = (item for group in groups if len(group) == 1 for item in group.items())
        singletons = [_singleton(space, id, text, views) for id, text in alone]
    return Diversity(
        **vars(_spread(rows)),
        baseline=_spread(None if rows is None else shuffled(rows)),
        vectors=space.kind,
        measured=len(sound),
        skipped=len(sampled) - len(sound),
        stride=stride,
        clusters=clusters,
        singletons=singletons,
        notes=notes,
    )


def _groups(ids: list[str], rows: Matrix | None, threshold: float) -> list[list[str]]:
    """Largest first. Two groups join while the mean cosine between them reaches the threshold."""
    if rows is None:
        return [[id] for id in ids]
    groups, means = [[number] for number in range(len(ids))], cosines(rows, rows)
    np.fill_diagonal(means, -np.inf)
    while means.max() >= threshold - 1e-9:
        kept, gone = sorted(divmod(int(means.argmax()), len(ids)))
        sizes = [len(groups[kept]), len(groups[gone])]
        means[kept] = means[:, kept] = np.average(means[[kept, gone]], axis=0, weights=sizes)
        means[gone] = means[:, gone] = -np.inf
        groups[kept], groups[gone] = sorted(groups[kept] + groups[gone]), []
    largest_first = sorted(filter(None, groups), key=len, reverse=True)
    return [[ids[number] for number in group] for group in largest_first]


def _cluster(space: Space, members: Texts) -> Cluster:
    rows, ids = space.of(members.values()), list(members)
    central = ids[cosines(rows, rows).sum(axis=1).round(9).argmax()]
    mean = _number(_pairs(rows).mean())
    return Cluster(size=len(ids), mean=mean, example=members[central], ids=ids)


def _singleton(space: Space, id: str, text: str, views: Sequence[tuple[str, Matrix]]) -> Singleton:
    row = space.of([text])
    scores = ((name, _number(cosines(row, vector)[0, 0])) for name, vector in views)
    near = max((pair for pair in scores if pair[1] > 0), key=lambda pair: pair[1], default=None)
    name, cosine = near or (None, None)
    return Singleton(id=id, text=text, nearest_view=name, cosine=cosine)
