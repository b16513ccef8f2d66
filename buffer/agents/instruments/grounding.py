"""Counts the sources of facts, and the independent evidence behind claims."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from ...common.ids import seq_of
from ...log.record import FRAME, SOURCE, STATUS, VALID_FROM, Record
from ...world.models import id_of
from ...world.reasoner import View
from .models import Grounding, Root
from .population import Population, text_of


def _tally(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])))


def _source(view: View, row: Record) -> str:
    """Return a row's source, counting merged ids as one."""
    return str(view.at(frame=row[FRAME]).one("rep", row[SOURCE]))


def grounding(view: View, population: Population) -> Grounding:
    facts = population.facts
    by_source = _tally(_source(view, row) for row in facts if row[SOURCE])
    roots = _roots(view, population)
    return Grounding(
        by_status=_tally(row[STATUS] for row in facts),
        by_source=by_source,
        direct=len(facts) - sum(by_source.values()),
        claims=len({id for root in roots for id in root.ids}),
        claims_per_root=sum(root.claims for root in roots) / len(roots) if roots else None,
        roots=roots,
    )


def _roots(view: View, population: Population) -> list[Root]:
    added = population.added
    frames = {view.axes.frame} if added is None else {view.records[seq][FRAME] for seq in added}
    resting: dict[str, list[Record]] = defaultdict(list)
    for frame in frames:
        there = view.at(frame=frame)
        standing = {id for id, *_ in there.call("claim")}
        for id, root in there.call("evidence_root") if standing else ():
            row = view.records[seq_of(id)]
            wanted = row[VALID_FROM] <= view.axes.as_of if added is None else seq_of(id) in added
            if wanted and id in standing:
                resting[root].append(row)
    roots = [_root(view, id, sorted(rows)) for id, rows in resting.items()]
    return sorted(roots, key=lambda r: (-len(r.sources), -r.claims, seq_of(r.ids[0]), r.id))


def _root(view: View, id: str, claims: list[Record]) -> Root:
    return Root(
        id=id,
        claims=len(claims),
        sources=sorted({_source(view, row) for row in claims}),
        example=Counter(map(text_of, claims)).most_common(1)[0][0],
        ids=list(map(id_of, claims)),
    )
