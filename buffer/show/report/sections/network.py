"""Who keeps company with whom."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from ....text import counted
from ....verbs.measures import company
from ..graphs import Node, place
from ..study import Study

TITLE = "Who is with whom"
NEEDS = "Put two characters `in` one place at one time, or in one event as `agent` and `patient`."
MOST_CHARACTERS, MOST_TIES, LISTED_TIES = 42, 120, 8
MOST_FOLLOWED, MOST_COMPANIONS = 300, 40


class Tie(NamedTuple):
    a: str
    b: str
    weight: int
    often: str


def _ties(study: Study) -> list[Tie]:
    """The closest first: in a play by the scenes that they share, and then by their meetings."""
    pairs = {(pair.a, pair.b): pair for pair in company(study.world, **study.perspective)}
    scenes = {(a, b): count for a, b, count in study.rule("scenes_shared")}
    ranked = []
    for ends in dict.fromkeys([*pairs, *sorted(scenes)]):
        pair, shared = pairs.get(ends), scenes.get(ends, 0)
        meetings, events, weight = (pair.meetings, pair.events, pair.weight) if pair else (0, 0, 0)
        counts = [(meetings, "meeting"), (events, "shared event")]
        counts = [(shared, "scene")] if shared else counts
        often = " and ".join(counted(number, noun) for number, noun in counts if number)
        ranked.append((-shared, -weight, Tie(*ends, max(shared, 1) if scenes else weight, often)))
    return [tie for *_, tie in sorted(ranked)]


def build(study: Study) -> dict[str, Any] | None:
    pairs = _ties(study)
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
    edges = [(nodes[tie.a], nodes[tie.b], tie.often, strengths[tie.a, tie.b]) for tie in ties]
    followed = study.first(ranked, MOST_FOLLOWED, "characters to follow")
    companions: dict[str, list[tuple[str, str, int, str]]] = {who: [] for who in followed}
    for pair in pairs:
        for who, other in ((pair.a, pair.b), (pair.b, pair.a)):
            if who in companions and len(companions[who]) < MOST_COMPANIONS:
                companions[who].append((other, study.name(other), pair.weight, pair.often))
    return {
        "by_scenes": bool(study.rule("scenes_shared")),
        "nodes": nodes.values(),
        "edges": edges,
        "height": height,
        "ties": [(tie, tie.often) for tie in ties[:LISTED_TIES]],
        "companions": companions,
    }
