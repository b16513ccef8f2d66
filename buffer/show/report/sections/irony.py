"""The moments of dramatic irony, and counts of what each character lacks through the telling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from ....common.times import ALWAYS, NEVER, Time
from ....common.values import Compound
from ....engine.compiler import Lasting
from ....log.record import ASSERT, ATTRIBUTE, OP, TOLD_AT, VALID_FROM, VALID_TO, Record
from ....verbs.reads.knowledge import gap_of, gap_order
from ....world.reasoner import View
from ..moments import Teller, ranked
from ..script import speeches
from ..study import Study

TITLE = "Dramatic irony"
NEEDS = (
    "Give characters beliefs in frames such as `knows:person:ada`, and facts a `told_at` (a "
    "chapter or scene number)."
)
MOST_MOMENTS, MOMENTS_OPEN = 40, 10
MOST_OBSERVERS, MOST_POINTS, MOST_MISTAKES = 12, 100, 3
# Each observer is compared with the whole world, so a large world gets fewer of them.
FEWEST_OBSERVERS, ROWS_COMPARED = 3, 60_000
LEFT, RIGHT = 34, 256
PLOTS = {"absent": (44, 30), "topical": (100, 42), "divergent": (138, 24)}  # baseline and height


class Point(NamedTuple):
    label: str
    absent: int
    topical: int  # those of the absent on which some character has a view
    divergent: int


Moment = tuple[Time | None, Time]  # a place in the telling, if the story has any, and a story time


def _spread(study: Study, moments: list[Moment], most: int) -> list[Moment]:
    if len(moments) <= most:
        return moments
    study.notes.append(f"Showing {most} of {len(moments):,} points, evenly spread.")
    return [moments[n * (len(moments) - 1) // (most - 1)] for n in range(most)]


def _label(study: Study, place: Time | None, time: Time) -> str:
    when, where = study.time(time), None if place is None else study.chapter(place)
    return when if where in (None, when) else f"{when} (told at {where})"


def _is_timeless_name(row: Record) -> bool:
    """A scene list gives one to each newcomer. It is no gap, so only a rule can miss it."""
    is_timeless = (row[VALID_FROM], row[VALID_TO]) == (ALWAYS, NEVER)
    return is_timeless and (row[OP], row[ATTRIBUTE]) == (ASSERT, "name")


def _first_missed(names: list[Record], fuller: View, own: View, until: Time) -> Time:
    story = own.reasoner.story
    if story is None:
        return NEVER
    limits = ((v.axes.asserted_as_of, v.axes.told_as_of, v.axes.contexts) for v in (fuller, own))
    theirs, ours = (story.edition(*each) for each in limits)
    return story.first_missed(names, theirs, ours, until, own.session)


def _stretches(view: View, moments: list[Moment]) -> list[tuple[View, list[Time]]]:
    """The moments' times, each under a view that reads there as its own place in the telling does.

    Places share a view while the telling only moves on: what is told later starts later.
    """
    agenda, told = view.reasoner.agenda, defaultdict(list)
    for row in agenda.rows_after(0)[: min(view.axes.asserted_as_of, agenda.head)]:
        told[row[TOLD_AT]].append(row)
    later = sorted(told)
    stretches: list[tuple[View, list[Time]]] = []
    unchanged_until: Time = ALWAYS
    for place, group in groupby(reversed(moments), lambda moment: moment[0]):
        times = [time for _, time in group][::-1]
        own = view if place is None else view.at(told_as_of=place)
        untold: list[Record] = []
        while later and later[-1] > own.axes.told_as_of:
            untold += told[later.pop()]
        others = (row for row in untold if not _is_timeless_name(row))
        unchanged_until = min(unchanged_until, agenda.first_affected(others))
        if times[-1] < unchanged_until and (names := list(filter(_is_timeless_name, untold))):
            missed = _first_missed(names, stretches[-1][0], own, times[-1])
            unchanged_until = min(unchanged_until, missed)
        if times[-1] < unchanged_until and own.queries() is stretches[-1][0].queries():
            stretches[-1][1][:0] = times
            unchanged_until = min(unchanged_until, times[0])
        else:
            stretches.append((own, times))
            unchanged_until = times[0]
    return stretches[::-1]


def _gaps(study: Study, people: list[str], moments: list[Moment]) -> Iterator[Lasting]:
    """What is told by each place is compared at each story time that it passes through."""
    first = 0
    for view, times in _stretches(study.view(), moments):
        view.session.start(view.reasoner.budget)
        for row, start, stop in view.sweep("as_of", times, "unknown_to", Compound((*people,))):
            yield row, first + start, first + stop
        first += len(times)


def _curves(study: Study, people: list[str], moments: list[Moment]) -> Iterator[dict[str, Any]]:
    """Each character's points, and each thing that they have wrong with where it first shows."""
    view, topics = study.view(), set(study.rule("on_a_mind"))
    labels = [_label(study, *moment) for moment in moments]
    steps = {(who, plot): [0] * (len(moments) + 1) for who in people for plot in PLOTS}
    wrong = defaultdict(list)
    for (who, *row), start, stop in _gaps(study, people, moments):
        entity, key, _, _, kind, *_ = row
        for plot in [kind, *(["topical"] if kind == "absent" and (entity, key) in topics else [])]:
            steps[who, plot][start] += 1
            steps[who, plot][stop] -= 1
        if kind == "divergent":
            wrong[who].append((start, gap_order(row), gap_of(view, row)))
    for who in people:
        mistakes: dict[tuple[str, ...], str] = {}
        for start, _, gap in sorted(wrong[who], key=lambda entry: entry[:2]):
            claim = study.claim(gap.entity, gap.attribute, gap.b_value)
            mistakes.setdefault((*claim, study.say(gap.value)), labels[start])
        points = list(map(Point, labels, *(accumulate(steps[who, plot]) for plot in PLOTS)))
        yield {"who": who, "points": points, "mistakes": [(*m, at) for m, at in mistakes.items()]}


def _steps(counts: list[int], most: int, base: int, height: int) -> str:
    step = (RIGHT - LEFT) / len(counts)
    steps = (
        f"V{base - height * count / most:.1f}H{LEFT + step * number:.1f}"
        for number, count in enumerate(counts, 1)
    )
    return f"M{LEFT} {base}{''.join(steps)}V{base}"


def build(study: Study) -> dict[str, Any] | None:
    moments = study.first(ranked(study), MOST_MOMENTS, "moments: the strongest")
    counts = _counts(study)
    if not (moments or counts):
        return None
    told = list(map(Teller(study, speeches(study)).told, moments))
    return {"moments": told, "open": MOMENTS_OPEN, "charts": [], **(counts or {})}


def _counts(study: Study) -> dict[str, Any] | None:
    if not study.observers:
        return None
    told: list[Moment] = sorted(study.rule("reached"))
    frames = [study.frame, *(mind for _, mind in study.observers[:MOST_OBSERVERS])]
    told = told or [(place, study.until) for place in sorted(study.rule("telling_point"))]
    times = {t for frame in frames if not told for (t,) in study.rows("moment(T)", frame=frame)}
    places = told or [(None, time) for time in sorted(times) if time <= study.until]
    if not places:
        return None
    most_observers = min(MOST_OBSERVERS, max(FEWEST_OBSERVERS, ROWS_COMPARED // study.head))
    observers = study.first(study.observers, most_observers, "observers: those who hold the most")
    places = _spread(study, places, MOST_POINTS)
    charts = list(_curves(study, [who for who, _ in observers], places))
    everyone = [point for chart in charts for point in chart["points"]]
    most = {plot: max(1, *(getattr(point, plot) for point in everyone)) for plot in PLOTS}
    for chart in charts:
        chart["paths"] = {
            plot: _steps([getattr(point, plot) for point in chart["points"]], most[plot], *size)
            for plot, size in PLOTS.items()
        }
    layout = {"left": LEFT, "right": RIGHT, "step": (RIGHT - LEFT) / len(places), "plots": PLOTS}
    layout["ends"] = [
        study.time(time) if place is None else study.chapter(place)
        for place, time in (places[0], places[-1])
    ]
    return {"charts": charts, "most": most, "told": told, "most_mistakes": MOST_MISTAKES, **layout}
