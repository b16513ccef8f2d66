"""The built-in reader on a novel: `python -m benchmarks.reader NOVEL.txt NAME NAME NAME...`.

It reads the novel untouched, against spaCy's parse alone, and then with a contradiction planted
for each named character, far apart and in varied wording.
"""

from __future__ import annotations

import itertools
import resource
import sys
import time
from pathlib import Path

from fabulog import World
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import PIPELINE, load

EYES = [
    ("{0} raised a pair of green eyes.", "{0}'s eyes, brown and steady, never moved."),
    ("The light fell upon {0}'s hazel eyes.", "{0} had blue eyes, and a quick way with them."),
    ("{0}'s eyes were a clear grey.", "Tears stood in the brown eyes of {0}."),
    ("Green-eyed {0} waited by the door.", "{0}, whose eyes were blue, turned away."),
]
BIRTHS = [
    ("{0} was born in 1801.", "Born in 1809, {0} remembered little of the war."),
    ("{0} had been born in the winter of 1822.", "{0} came into the world in 1830."),
    ("The year of {0}'s birth was 1811.", "{0}, who was born in 1815, knew better."),
]
DEATHS = ["{0} died that night.", "By morning {0} was dead.", "They buried {0} on the Friday."]
SPEECH = '"I have been waiting for you," said {0}.'


def planted(text: str, names: list[str]) -> tuple[str, list[tuple[str, str]]]:
    """The text, and each pair of passages that should meet in a finding."""
    parts, pairs = text.split("\n\n"), []
    wordings = zip(names, *map(itertools.cycle, (EYES, BIRTHS, DEATHS)), strict=False)
    for name, eyes, births, death in wordings:
        for early, late in (eyes, births, (death, SPEECH)):
            pairs.append((early.format(name), late.format(name)))
    for number, (early, late) in enumerate(pairs):
        parts.insert(len(parts) // 5 + 7 * number, early)
        parts.insert(len(parts) * 4 // 5 + 7 * number, late)
    return "\n\n".join(parts), pairs


def main(path: str, *names: str) -> None:
    text, parser = Path(path).read_text("utf-8"), load(PIPELINE)
    start = time.process_time()
    paragraphs = book_of(blocks_of(text)).paragraphs()
    sum(map(len, parser.pipe((each.text for each in paragraphs), batch_size=128)))
    alone, start = time.process_time() - start, time.process_time()
    world = World()
    world.ingest(text)
    ratio = (time.process_time() - start) / alone
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    findings = world.check()
    print(f"{ratio:.2f} times spaCy alone ({alone:.0f} s); {peak} MB; {len(findings)} findings")
    print(*(f"  {finding.message}" for finding in findings), sep="\n")
    if names:
        changed, pairs = planted(text, list(names))
        world = World()
        world.ingest(changed)
        cited = "\n".join(line for finding in world.check() for line in finding.sources)
        missed = [early for early, _ in pairs if early not in cited]
        print(f"{len(pairs) - len(missed)} of {len(pairs)} planted faults found; missed: {missed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
