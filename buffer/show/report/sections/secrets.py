"""How long each secret is kept, and from whom."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from ....common.times import ALWAYS, NEVER, Time, is_real
from ....verbs.measures import secret_of, secret_rows
from ..axis import WIDTH, Axis, fitted, fitted_apart
from ..study import Study

TITLE = "Secrets"
NEEDS = "A secret is a fact that one character's `knows:` frame holds and another's lacks."
MOST_SECRETS = 22
LEFT, RIGHT, TOP, ROW = 400, WIDTH - 70, 24, 18


class Kept(NamedTuple):
    """A secret in outline. A play has tens of thousands, and only a few are shown."""

    subject: tuple[str, str, str]
    value: Any
    kept_from: str
    span: tuple[Time, Time]
    learned: bool


def _all_kept(study: Study) -> list[Kept]:
    view, first, found = study.view(), {}, {}
    for seq, who, until, learned in secret_rows(view):
        if seq not in first:
            secret = secret_of(view, seq, who, until, learned)
            subject = secret.entity, secret.attribute, repr(secret.value)
            first[seq] = subject, secret.value, ALWAYS if secret.since is None else secret.since
        subject, value, since = first[seq]
        span = since, until if is_real(until) else NEVER
        # Two rows that say the same make one bar.
        found[subject, who, span] = Kept(subject, value, who, span, bool(learned))
    return list(found.values())


def _ranked(study: Study, secrets: list[Kept]) -> list[Kept]:
    times = sorted({time for secret in secrets for time in secret.span})
    prominence = {who: rank for rank, (who, _) in enumerate(study.observers)}
    scenes = {scene for (scene,) in study.rows("state(Scene, kind, scene)")}

    @cache
    def views_on(entity: str, attribute: str) -> Any:
        return study.rule("believed", entity, attribute)

    def interest(secret: Kept) -> tuple[float, ...]:
        (entity, attribute, _), (start, end) = secret.subject, secret.span
        views = views_on(entity, attribute)
        if attribute == "text":  # much said, to few
            return 1, -len(str(secret.value)) / max(1, len(views)), prominence[secret.kept_from]
        is_staging = attribute == "in" and secret.value in scenes
        bystander = all(who != secret.kept_from for who, _ in views)
        length = bisect_left(times, end) - bisect_left(times, start)
        return 3 if is_staging else 2 * bystander, not secret.learned, -length

    ranked: list[Kept] = []
    repeats: list[Kept] = []  # one speech must not fill the chart
    uses = Counter[tuple[str, str, str]]()
    for secret in sorted(secrets, key=interest):
        uses[secret.subject] += 1
        is_repeat = secret.subject[1] == "text" and uses[secret.subject] > 2
        (repeats if is_repeat else ranked).append(secret)
    return ranked + repeats


def build(study: Study) -> dict[str, Any] | None:
    secrets = _all_kept(study)
    if not secrets:
        return None
    what = "secrets: the longest kept from those they concern. `world.secrets()` has them all"
    shown = study.first(_ranked(study, secrets), MOST_SECRETS, what)
    shown.sort(key=lambda secret: (secret.span[0], secret.subject, secret.span[1]))
    axis = Axis((time for secret in shown for time in secret.span), LEFT, RIGHT)
    rows, names = [], fitted_apart((study.name(secret.kept_from) for secret in shown), 110)
    for number, secret in enumerate(shown):
        (entity, attribute, _), (start, end) = secret.subject, secret.span
        form = "{} {} {}" if type(secret.value) is bool else "{}: {} {}"
        claim = form.format(*study.claim(entity, attribute, secret.value))
        if said := attribute == "text" and study.view().one("utterance", entity):
            speakers = ", ".join(map(study.say, said[1].parts)) or "A voice"
            claim = f"{speakers}: “{study.say(secret.value)}”"
        repeat = number and shown[number - 1].subject == secret.subject
        who = study.name(secret.kept_from)
        ending = "still kept" if end == NEVER else "learned" if secret.learned else "lapsed"
        rows.append(
            {
                "secret": secret,
                "entity": entity,
                "y": TOP + ROW * number,
                "claim": "" if repeat else fitted(claim, LEFT - 130),
                "who": names[who],
                "from": axis.x(start),
                "to": axis.x(end),
                "ending": ending,
                "whole_claim": claim,
                "kept": f"kept from {who}, {study.span(start, end).removeprefix('from ')}",
            }
        )
    height = TOP + ROW * len(rows) + 4
    return {"rows": rows, "axis": axis, "ticks": axis.ticks(study.time), "height": height}
