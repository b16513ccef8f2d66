"""How long each secret is kept, and from whom."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from typing import Any

from ....common.times import ALWAYS, NEVER
from ....verbs.measures import secrets
from ..axis import WIDTH, Axis, fitted, fitted_apart
from ..study import Study

TITLE = "Secrets"
NEEDS = "A secret is a fact that one character's `knows:` frame holds and another's lacks."
MOST_SECRETS = 22
LEFT, RIGHT, TOP, ROW = 400, WIDTH - 70, 24, 18


def _subject(secret: Any) -> tuple[str, str, str]:
    return secret.entity, secret.attribute, repr(secret.value)


def _span(secret: Any) -> tuple[float, float]:
    return (
        ALWAYS if secret.since is None else secret.since,
        NEVER if secret.until is None else secret.until,
    )


def build(study: Study) -> dict[str, Any] | None:
    found = secrets(study.world, **study.perspective)
    # Two rows that say the same make one bar.
    kept_secrets = list({(_subject(s), s.kept_from, _span(s)): s for s in found}.values())
    if not kept_secrets:
        return None
    times = sorted({time for secret in kept_secrets for time in _span(secret)})

    prominence = {who: rank for rank, (who, _) in enumerate(study.observers)}

    def interest(secret: Any) -> tuple[float, ...]:
        start, end = _span(secret)
        views = study.rule("believed", secret.entity, secret.attribute)
        if secret.attribute == "text":  # much said, to few
            return 1, -len(str(secret.value)) / max(1, len(views)), prominence[secret.kept_from]
        is_staging = secret.attribute == "in" and secret.value in scenes
        bystander = all(who != secret.kept_from for who, _ in views)
        length = bisect_left(times, end) - bisect_left(times, start)
        return 3 if is_staging else 2 * bystander, not secret.learned, -length

    scenes = {scene for (scene,) in study.rows("state(Scene, kind, scene)")}
    ranked, uses = [], Counter[tuple[str, str, str]]()
    for secret in sorted(kept_secrets, key=interest):
        uses[_subject(secret)] += 1
        ranked.append((secret.attribute == "text" and uses[_subject(secret)] > 2, secret))
    ranked.sort(key=lambda entry: entry[0])  # one speech must not fill the chart
    what = "secrets: the longest kept from those they concern. `world.secrets()` has them all"
    shown = study.first([secret for _, secret in ranked], MOST_SECRETS, what)
    shown.sort(key=lambda secret: (_span(secret)[0], _subject(secret), _span(secret)[1]))
    axis = Axis((time for secret in shown for time in _span(secret)), LEFT, RIGHT)
    rows, names = [], fitted_apart((study.name(secret.kept_from) for secret in shown), 110)
    for number, secret in enumerate(shown):
        start, end = _span(secret)
        claim = "{}: {} {}".format(*study.claim(secret.entity, secret.attribute, secret.value))
        if said := secret.attribute == "text" and study.view().one("utterance", secret.entity):
            speakers = ", ".join(map(study.say, said[1].parts)) or "A voice"
            claim = f"{speakers}: “{study.say(secret.value)}”"
        repeat = number and _subject(shown[number - 1]) == _subject(secret)
        who = study.name(secret.kept_from)
        ending = "still kept" if end == NEVER else "learned" if secret.learned else "lapsed"
        rows.append(
            {
                "secret": secret,
                "y": TOP + ROW * number,
                "claim": "" if repeat else fitted(claim, LEFT - 130),
                "who": names[who],
                "from": axis.x(start),
                "to": axis.x(end),
                "ending": ending,
                "text": f"{claim}: kept from {who}, {study.time(start)} to {study.time(end)}",
            }
        )
    height = TOP + ROW * len(rows) + 4
    return {"rows": rows, "axis": axis, "ticks": axis.ticks(study.time), "height": height}
