"""The story's own words: each event in order, with who was there and who missed it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from ....text import clipped
from ....verbs.reads.manuscript import paragraphs_in
from ..script import Speech, speeches
from ..study import Study

TITLE = "The story"
NEEDS = "Give a play, or record events with their `text` or `summary`."
MOST_EVENTS, LONGEST_TEXT, MOST_NAMED = 6_000, 8_000, 40
LEADS = {
    "on_stage": "There",
    "hidden": "Hidden",
    "body": "Dead",
    "off_stage": "Off stage",
    "telephone": "By telephone",
}


def _by_event(pairs: Iterable[tuple[str, Any]]) -> dict[str, set[Any]]:
    found = defaultdict(set)
    for event, who in pairs:
        found[event].add(who)
    return found


def build(study: Study) -> dict[str, Any] | None:
    accounts = sorted(study.rule("account"), key=lambda row: (row[2], row[0]))
    if paragraphs_in(study.view()):  # the manuscript shows these
        kinds = {kind for _, kind, *_ in accounts}
        read = {ev for kind in kinds for ev, _ in study.rule("prose_event", kind)}
        accounts = [row for row in accounts if row[0] not in read]
    if not accounts:
        return None
    ways = _by_event((event, (who, how)) for event, who, how in study.rule("there_for"))
    caught = _by_event(study.rule("caught"))
    agents = _by_event((event, who) for event, *_, who in study.deeds)
    places = dict(study.rows("event(Ev, _, _), state(Ev, in, Place)"))
    followed, minds = set(study.rule("kept_in_minds")), {who for who, _ in study.observers}
    guesses = {
        event: " (a model's guess)" if study.rule("model_speech", event) else " (a guess)"
        for event in study.rule("guessed_speech")
    }
    activity = Counter(who for *_, who in study.deeds)

    def listed(lead: str, people: set[str]) -> list[str]:
        ranked = sorted(people, key=lambda who: (-activity[who], who))
        more = f" and {len(ranked) - MOST_NAMED:,} more" if ranked[MOST_NAMED:] else ""
        names = ", ".join(map(study.name, ranked[:MOST_NAMED]))
        return [f"{lead}: {names}{more}."] if people else []

    def there(event: str, *hows: str) -> set[str]:
        return {who for who, how in ways[event] if how in hows}

    def audience(event: str) -> tuple[str, ...]:
        named = [line for how, lead in LEADS.items() for line in listed(lead, there(event, how))]
        accounted = there(event, *LEADS) | caught[event]
        if event not in followed:
            absent = study.characters - accounted if event in places else set()
            return (*named, *listed("Not known to be there", absent))
        inattentive = there(event, "on_stage", "hidden") & minds - caught[event]
        return (
            *named,
            *listed("There, but missed some or all of it", inattentive),
            *listed("Missed it", minds - accounted),
        )

    script = speeches(study)
    endings = dict(study.rows("state(Scene, last_direction, Text)")) if script else {}
    listeners = sorted(minds, key=lambda who: (-activity[who], who)) if followed else []
    numbers = {who: str(number) for number, who in enumerate(listeners)}

    def hearers(event: str) -> str | None:
        """Their numbers among the listeners. Where minds keep no track, nobody missed it."""
        is_tracked = event in followed
        return " ".join(sorted(numbers[who] for who in caught[event])) if is_tracked else None

    audiences: dict[tuple[str, ...], int] = {}
    lines = []
    for event, kind, time, words in study.first(accounts, MOST_EVENTS, "events: the earliest"):
        who = sorted(agents[event])
        is_speech = kind == "speech" and bool(words.parts)
        people = ", ".join(map(study.name, who[:6])) + guesses.get(event, "")
        where = study.name(places[event]) if isinstance(places.get(event), str) else ""
        text = "\n".join(words.parts) or people
        lines.append(
            {
                "event": event,
                "when": study.time(time),
                "where": "" if where == study.time(time) else where,
                "who": "\t".join(who if is_speech else sorted({*who, *there(event, *LEADS)})),
                "label": (people or "A voice") if is_speech else study.name(event),
                "text": clipped(text, LONGEST_TEXT),
                "speech": script.get(event, Speech()),
                "hidden": sorted(map(study.name, there(event, "hidden"))),
                "dead": sorted(map(study.name, there(event, "body"))),
                "place": places.get(event),
                "audience": audiences.setdefault(audience(event), len(audiences)),
            }
        )
    cast = sorted(study.characters, key=lambda who: (-activity[who], who))
    for last in {line["place"]: line for line in lines if line["place"] in endings}.values():
        last["after"] = endings[last["place"]]
    return {
        "lines": lines,
        "audiences": list(audiences),
        "names": study.names_of(cast[:MOST_EVENTS]),
        "listeners": listeners,
        "hearers": hearers,
    }
