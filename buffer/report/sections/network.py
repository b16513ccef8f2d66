"""Who keeps company with whom."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ...analysis.measures import company
from ..graphs import Node, place
from ..study import Study

TITLE = "Who is with whom"
NEEDS = "Put two characters `in` one place at one time, or in one event as `agent` and `patient`."
MOST_CHARACTERS, MOST_TIES, LISTED_TIES = 42, 120, 8


def build(study: Study) -> dict[str, Any] | None:
    pairs = sorted(company(study.world, **study.perspective), key=lambda pair: -pair.weight)
    if not pairs:
        return None
    totals: Counter[str] = Counter()
    for pair in pairs:
        totals.update({pair.a: pair.weight, pair.b: pair.weight})
    ranked = [who for who, _ in totals.most_common()]
    cast = study.first(ranked, MOST_CHARACTERS, "characters: those most in company")
    among = [pair for pair in pairs if pair.a in cast and pair.b in cast]
    # Everyone keeps their strongest tie, or a minor character would seem to be alone.
    closest = {who: n for n, pair in reversed(list(enumerate(among))) for who in (pair.a, pair.b)}
    order = sorted(range(len(among)), key=lambda n: n not in closest.values())
    what = "ties between them: each one's closest, then the strongest"
    ties = [among[n] for n in sorted(study.first(order, MOST_TIES, what))]
    strengths = {(tie.a, tie.b): (tie.weight / (pairs[0].weight or 1)) ** 0.5 for tie in ties}
    largest = totals[cast[0]] or 1
    nodes, height = place(
        [Node(who, study.name(who), 4 + 15 * (totals[who] / largest) ** 0.5) for who in cast],
        {pair: 1.6 - strength for pair, strength in strengths.items()},
    )
    edges = [(nodes[tie.a], nodes[tie.b], tie.weight, strengths[tie.a, tie.b]) for tie in ties]
    return {"nodes": nodes.values(), "edges": edges, "height": height, "ties": ties[:LISTED_TIES]}
