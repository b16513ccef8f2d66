"""Questions of a book that is already read: `python -m benchmarks.passages BOOK.world QUESTION...`.

The peer is a search that keeps no index: it scores every sentence by the words that it shares.
Times are of the CPU. The first question is timed from the opening of the file.
"""

from __future__ import annotations

import argparse
import re
import statistics
import time
from collections.abc import Callable
from functools import partial

from fabulog import World
from fabulog.verbs.reads.manuscript import paragraphs_in
from fabulog.world.access import reading


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _scan(sentences: list[str], question: str) -> str:
    words = set(re.findall(r"\w+", question.lower()))
    return max(
        sentences, key=lambda text: len(words.intersection(re.findall(r"\w+", text.lower())))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("questions", nargs="+")
    asked = parser.parse_args()
    start = time.process_time()
    with World(asked.world, read_only=True) as world:
        world.ask(asked.questions[0])
        print(f"opening, and the first question: {time.process_time() - start:.2f} s")
        later = asked.questions[1:] or asked.questions
        times = [_seconds(partial(world.ask, question)) for question in later]
        with reading(world) as view:
            sentences = [each.text for own in paragraphs_in(view) for each in own.sentences]
    peer = statistics.median(_seconds(partial(_scan, sentences, question)) for question in later)
    for question, seconds in zip(later, times, strict=True):
        print(f"{seconds:.3f} s  {question}")
    median, words = statistics.median(times), sum(len(text.split()) for text in sentences)
    print(f"{words:,} words: a median of {median:.3f} s, or {median / peer:.1f} times a plain scan")


if __name__ == "__main__":
    main()
