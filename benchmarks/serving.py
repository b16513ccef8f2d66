"""How soon the live page has a saved edit, in CPU time. FABULOG_NOVEL names a plain-text novel."""

from __future__ import annotations

import os
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fabulog.cli.options import ReadOptions
from fabulog.cli.serve import book_of
from fabulog.live.desk import Desk

from .harness import Measurement, in_fresh_process, main


def after_a_save(book: Path) -> list[float]:
    """The seconds for the first page; then until an edit's words, its findings and all the rest."""
    desk = Desk(book_of([str(book)], ReadOptions()))
    threading.Thread(target=desk.run, daemon=True).start()

    def when(is_shown: Callable[[dict[str, Any]], object]) -> float:
        while not is_shown(pieces := desk.pieces.since(0)["pieces"]):
            assert not pieces["error"], pieces["error"]
            time.sleep(0.02)
        return time.process_time()

    first, text = when(lambda page: not page["stale"]), book.read_text("utf-8")
    time.sleep(2)  # a writer does not save at once
    added, half = f"She took {random.randrange(10**6)} steps.", len(text) // 2
    book.write_text(text[:half] + text[half:].replace("\n\n", f"\n\n{added}\n\n", 1), "utf-8")
    saved = time.process_time()
    moments = [
        when(lambda page: added in str(page["edits"])),
        when(lambda page: not page["reading"] and "findings" not in page["stale"]),
        when(lambda page: not page["stale"]),
    ]
    desk.close()
    return [first, *(moment - saved for moment in moments)]


def run(quick: bool) -> Iterator[Measurement]:
    if novel := os.environ.get("FABULOG_NOVEL"):
        with tempfile.TemporaryDirectory() as folder:
            (book := Path(folder, "novel.txt")).write_bytes(Path(novel).read_bytes())
            (first, *times), _, _ = in_fresh_process(after_a_save, book)
        for what, seconds in zip(("words", "findings", "whole page"), times, strict=True):
            yield Measurement(f"`serve`, an edit's {what}", seconds, "the first page", first)


if __name__ == "__main__":
    main(run)
