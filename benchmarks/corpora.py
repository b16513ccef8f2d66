"""A corpus of plays: a second worker, a second question, and ten times as many works."""

from __future__ import annotations

import itertools
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from fabulog import Corpus

from .harness import Measurement, agree, in_fresh_process, linux_peak_mb, main, timed

SOLILOQUIES, WORDS = "soliloquy(S, Who)", "word_count(Who, N)"
EVERY_SPEECH = "speaker(S, Who), state(S, text, Text)"


def invented_play(seed: int) -> bytes:
    """About the size of one of Shakespeare's: 25 scenes, 900 speeches and 22,000 words."""
    chance, cast = random.Random(seed), [f"p{number}" for number in range(24)]
    parts = [f"<TEI><teiHeader><titleStmt><title>Play {seed}</title></titleStmt><listPerson>"]
    parts += [f'<person xml:id="{who}"><persName>{who.upper()}</persName></person>' for who in cast]
    parts.append("</listPerson></teiHeader><text><body>")
    for _ in range(25):
        present = chance.sample(cast, chance.randint(2, 6))
        parts.append(f'<div type="scene"><stage type="entrance" who="#{" #".join(present)}"/>')
        for _ in range(36):
            words = " ".join(f"w{chance.randrange(5000)}" for _ in range(chance.randint(3, 46)))
            parts.append(f'<sp who="#{chance.choice(present)}"><p>{words}</p></sp>')
            if len(present) > 1 and chance.random() < 0.04:
                parts.append(f'<stage type="exit" who="#{present.pop()}"/>')
        parts.append("</div>")
    return "\n".join([*parts, "</body></text></TEI>"]).encode()


def write_plays(folder: Path, count: int) -> list[Path]:
    """Each of FABULOG_PLAYS is used again and again, but no two files have the same content."""
    real = sorted(Path(given).glob("*.xml")) if (given := os.environ.get("FABULOG_PLAYS")) else []
    files = [folder / f"play{number:03}.xml" for number in range(count)]
    for number, (file, source) in enumerate(zip(files, itertools.cycle(real or [None]))):
        text = source.read_bytes() if source else invented_play(number)
        file.write_bytes(text + f"<!-- {number} -->".encode())
    return files


def questions(files: list[Path], workers: int, *goals: str) -> tuple[list[object], list[float]]:
    """The first goal's rows, and the time of each. The first starts the workers and imports."""
    with tempfile.TemporaryDirectory() as cache, Corpus(files, None, workers, cache=cache) as plays:
        (first, *later), seconds = zip(*(timed(plays.query, goal) for goal in goals), strict=True)
        agree("works read", (first.read, first.failures), (len(files), []))
        agree("works read again", sum(found.read for found in later), 0)
        return first.rows, list(seconds)


def exported(files: list[Path]) -> float:
    """The sum of the peaks of this process and of its workers, in MB."""
    with tempfile.TemporaryDirectory() as cache, Corpus(files, None, 2, cache=cache) as plays:
        plays.query(EVERY_SPEECH).to_parquet(Path(cache, "speeches.parquet"))
        return sum(map(_peak_mb, [psutil.Process(), *psutil.Process().children()]))


def _peak_mb(process: psutil.Process) -> float:
    return linux_peak_mb(process.pid) or process.memory_info().rss / 2**20


def run(quick: bool) -> Iterator[Measurement]:
    count = 4 if quick else 40
    with tempfile.TemporaryDirectory() as folder:
        files = write_plays(Path(folder), 10 * count)
        rows, (alone,) = in_fresh_process(questions, files[:count], 1, SOLILOQUIES).result
        goals = SOLILOQUIES, WORDS, SOLILOQUIES
        same, (first, *later) = in_fresh_process(questions, files[:count], 2, *goals).result
        agree("a corpus", rows, same)
        plays = f"{count} {'real' if os.environ.get('FABULOG_PLAYS') else 'invented'} plays"
        yield Measurement(f"soliloquies of {plays}, two workers", first, "one", alone).at_least(1.6)
        for asked, seconds in zip(("word counts", "soliloquies again"), later, strict=True):
            yield Measurement(f"then {asked}", seconds, "the first question", first).at_least(5)
        few, many = (in_fresh_process(exported, some) for some in (files[:count], files))
        growth = many.result / few.result
        yield Measurement(
            f"every speech of {len(files)} plays, to Parquet",
            many.seconds,
            f"itself on {count}",
            few.seconds,
            f"at most 1.25× the memory ({growth:.2f}×)",
            growth <= 1.25,
            many.result,
        )


if __name__ == "__main__":
    main(run)
