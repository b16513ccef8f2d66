"""The text as a book, with its scenes, its speakers, and findings in the margin."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ....errors import BudgetExceeded
from ....verbs.reads.manuscript import paragraphs_in
from ...findings.ends import Ends
from ..prose import Prose, Voice
from ..study import Study

TITLE = "The manuscript"
NEEDS = "Give a story in prose, such as a .docx, .md or .txt file."
MOST_FINDINGS, MOST_NAMED = 500, 12


def _values(study: Study, event: str, attribute: str) -> list[str]:
    return sorted(map(str, study.rule("event_value", event, attribute)))


def _add_speeches(study: Study, prose: Prose) -> None:
    guesses = set(study.rule("guessed_speech"))
    last = 0
    for event, seq in sorted(study.rule("prose_event", "speech"), key=lambda row: row[1]):
        who, words = _values(study, event, "agent"), "".join(_values(study, event, "text")[:1])
        if (number := prose.paragraph_of(seq)) is None:
            number = prose.next_saying(seq, words, last)
        if number is not None:
            name, last = " and ".join(map(study.name, who)), number
            prose.add_speech(number, words, Voice(event, who, name, event in guesses))


def _scenes(study: Study, prose: Prose) -> dict[int, dict[str, list[str]]]:
    """The places and the people of the scenes that open in each paragraph."""
    found: dict[int, dict[str, list[str]]] = {}
    for event, seq in sorted(study.rule("prose_event", "scene"), key=lambda row: row[1]):
        if (number := prose.paragraph_of(seq)) is None:
            continue
        scene = found.setdefault(number, {"where": [], "who": []})
        for key, attribute in (("where", "in"), ("who", "witness")):
            ids = _values(study, event, attribute)
            scene[key] = list(dict.fromkeys([*scene[key], *map(study.name, ids)]))
    return found


def _notes(study: Study, prose: Prose) -> dict[int, list[dict[str, Any]]]:
    """A finding has a note in each paragraph that it quotes, which cites its other ends."""
    notes: dict[int, list[dict[str, Any]]] = defaultdict(list)
    try:
        findings = study.first(study.findings, MOST_FINDINGS, "findings in the margin")
    except BudgetExceeded:
        study.notes.append("The margin is empty, since the checks ran past their limit.")
        return notes
    ends = Ends(study.view())
    for count, finding in enumerate(findings, 1):
        cited = {}
        for fact in finding.facts:
            end = ends.end(fact)
            cited[end] = number = prose.paragraph_of(fact.seq) if end.is_quoted else None
            if number is not None:
                prose.mark(number, end.words)
        note = {"count": count, "finding": finding, "remarks": ends.remarks(finding)}
        for number in {n for n in cited.values() if n is not None}:
            others = [(end, n) for end, n in cited.items() if n != number]
            notes[number].append(note | {"others": others})
    return notes


def build(study: Study) -> dict[str, Any] | None:
    paragraphs = paragraphs_in(study.view())
    if not paragraphs:
        return None
    prose = Prose(study.view(), paragraphs)
    _add_speeches(study, prose)
    scenes, notes = _scenes(study, prose), _notes(study, prose)
    labels = study.view().chronology.chapters.labels
    is_divided = len({each.told_at for each in paragraphs}) > 1
    chapters: dict[int, str] = {}
    breaks: dict[int, str] = {}  # the author's own, each with its title if it has one
    for number, each in enumerate(paragraphs):
        last = paragraphs[number - 1]
        if not number or each.told_at != last.told_at:
            title = study.chapter(each.told_at) if is_divided or each.told_at in labels else ""
            own = "" if each.heading.casefold() in title.casefold() else each.heading
            chapters[number] = ": ".join(filter(None, [title, own]))
        elif (each.scene, each.file) != (last.scene, last.file):
            breaks[number] = each.heading
    count = 0
    for number in sorted({*chapters, *breaks, *scenes}):
        count = 1 if number in chapters else count + 1
        scenes.setdefault(number, {"where": [], "who": []})["name"] = [f"Scene {count}"]
    return {
        "headline": (sum(len(text.split()) for text in prose.texts), "word"),
        "prose": prose,
        "by_model": bool(study.rule("has_model_speeches")),
        "chapters": {number: title for number, title in chapters.items() if title},
        "breaks": breaks,
        "scenes": scenes,
        "notes": notes,
        "names": study.names_of(sorted(study.characters)),
        "most_named": MOST_NAMED,
    }
