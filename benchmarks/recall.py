"""Recall in other words, among 1,200 claims, beside the embedding model alone."""

from __future__ import annotations

import itertools
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from fabulog import Embedder, World
from fabulog.common import wordnet

from .harness import Measurement, main

CLAIMS, TOP, MOST_SECONDS = 1200, 5, 0.1
Claim = tuple[str, str, str]
Case = tuple[str, Claim]  # a query, and the claim that it seeks

SPEAKERS = ("agent:scribe", "agent:planner", "person:user")
PEOPLE = (
    "user amir bea carlos dana eli farah gus hana ivan jo kofi lena mei noor omar pia raj sam tess"
)
SERVICES = "billing gateway search mailer catalog reports login uploads checkout scheduler"
ABOUT_PEOPLE = {
    "lives_in": "Oslo, Porto, Denver, a flat by the river, the suburbs",
    "enjoys": "chess, baking bread, trail running, old films, gardening, pottery",
    "dislikes": "long meetings, cold coffee, crowded trains, spoilers",
    "is_reading": "a history of Rome, a crime novel, a book on statistics",
    "asked_for": "a summary of the report, a list of hotels, help with a spreadsheet",
    "works_on": "the mobile app, the data pipeline, hiring, the annual budget",
    "travelled_to": "Japan in spring, a conference in Berlin, the coast",
    "bought": "a standing desk, running shoes, a new phone, concert tickets",
    "meeting": "Monday at ten, lunch on Thursday, the quarterly review",
    "favourite_food": "ramen, lentil soup, tacos, apple pie",
}
ABOUT_SERVICES = {
    "written_in": "Go, Python, Java, TypeScript",
    "incident": "disk filled up, slow responses after release, queue backed up, bad config pushed",
    "depends_on": "Redis, the message broker, object storage, the user directory",
    "owner": "the platform team, the growth team, an outside contractor",
    "planned": "move to containers, add tracing, rewrite the tests, split the module",
}


def timed(search: Callable[[str], list[Claim]], query: str) -> tuple[list[Claim], float]:
    """In processor time, which counts all of the model's threads."""
    start = time.process_time()
    return search(query), time.process_time() - start


def background() -> list[Claim]:
    claims = [
        (f"{kind}:{name}", attribute, value)
        for kind, names, table in (
            ("person", PEOPLE, ABOUT_PEOPLE),
            ("service", SERVICES, ABOUT_SERVICES),
            ("job", SERVICES.replace(" ", "_backup ") + "_backup", ABOUT_SERVICES),
        )
        for name, (attribute, values) in itertools.product(names.split(), table.items())
        for value in values.split(", ")
    ]
    random.Random(0).shuffle(claims)
    return claims


def paraphrases(file: Path) -> tuple[list[Case], list[Claim]]:
    rows = [line.split("\t") for line in file.read_text("utf-8").splitlines()]
    cases = [(query, (entity, attribute, value)) for entity, attribute, value, query in rows]
    return cases, [claim for _, claim in cases] + background()[: CLAIMS - len(cases)]


def definitions() -> tuple[list[Case], list[Claim]]:
    """WordNet's definitions of artifacts, each sought by a name that it does not hold whole."""
    senses, named = ["artifact.n.1"], {}
    for sense in senses:
        senses += wordnet.linked_senses(sense, "narrower")
        word, gloss = wordnet.sense_words(sense)[0], wordnet.sense_gloss(sense)
        if word not in gloss.lower() and wordnet.senses(word, "n")[:1] == [sense]:
            named[word] = gloss
    words = random.Random(0).sample(sorted(named), CLAIMS)
    claims = [(f"note:n{number}", "says", named[word]) for number, word in enumerate(words)]
    return list(zip(words[:300], claims, strict=False)), claims


def remembered(claims: list[Claim], embed: Embedder) -> World:
    """Three speakers claim in turn. One has been right ten times, and one half as often."""
    world = World(embed=embed)
    items = [
        {"entity": entity, "attribute": attribute, "value": value, "source": speaker}
        for (entity, attribute, value), speaker in zip(claims, itertools.cycle(SPEAKERS))
    ]
    for number in range(10):
        key = {"entity": f"test:t{number}", "attribute": "score", "valid_from": 1}
        items += [key | {"value": 1}, key | {"value": 1, "source": SPEAKERS[0]}]
        items += [key | {"value": number % 2, "source": SPEAKERS[1]}]
    world.ingest_structured(items)
    return world


def compared(title: str, cases: list[Case], claims: list[Claim]) -> Iterator[Measurement]:
    model = Embedder()
    texts = [f"{e.partition(':')[2]} {a} {v}".replace("_", " ") for e, a, v in claims]
    matrix = np.array(model.many(texts))

    def alone(query: str) -> list[Claim]:
        return [claims[at] for at in np.argsort(-matrix @ model(query))[:TOP]]

    with remembered(claims, model) as world:

        def recall(query: str, embed: Embedder | bool = model) -> list[Claim]:
            found = world.recall(query, TOP, embed=embed)
            return [(one.entity, one.attribute, one.value) for one in found]

        def tried(search: Callable[[str], list[Claim]]) -> tuple[int, float]:
            runs = [(claim, *timed(search, query)) for query, claim in cases]
            hits = sum(claim in found for claim, found, _ in runs)
            return hits, statistics.median(seconds for *_, seconds in runs)

        (theirs, peer), (ours, seconds) = tried(alone), tried(recall)
        by_words, _ = tried(lambda query: recall(query, False))
        after_writes = []
        for number, (query, _) in enumerate(cases[:15]):
            item = {"entity": "log:turns", "attribute": f"n{number}", "value": number}
            world.ingest_structured(item | {"source": SPEAKERS[2]})
            after_writes.append(timed(recall, query)[1])
    title = f"recall of {title}: {ours} of {len(cases)} in the top five, {by_words} by words alone"
    met = ours >= theirs and seconds < MOST_SECONDS
    target = "finds as many, in under 100 ms"
    yield Measurement(title, seconds, f"MiniLM alone: {theirs}", peer, target, met)
    late = statistics.median(after_writes)
    title = "the same, straight after a write"
    yield Measurement(title, late, "with no write", seconds, "under 100 ms", late < MOST_SECONDS)


def run(quick: bool) -> Iterator[Measurement]:
    yield from compared("paraphrases", *paraphrases(Path(__file__).with_name("paraphrases.tsv")))
    if not quick:
        yield from compared("definitions", *definitions())


if __name__ == "__main__":
    main(run)
