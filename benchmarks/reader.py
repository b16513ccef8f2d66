"""The built-in reader's time and memory: `python -m benchmarks.reader NOVEL.txt... [--add TEXT]`.

The novels are imported as one series, with an empty cache. One chapter then gains a sentence, and
the series is imported again with `--sync`. Each step is a process of its own, timed by its CPU.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_PARSE_ALONE = """
import sys, spacy
paragraphs = " ".join(sys.stdin.read().replace("\\n\\n", "\\0").split()).split("\\0")
sum(map(len, spacy.load("en_core_web_sm").pipe(paragraphs, batch_size=64)))
"""


def measured(folder: Path, *arguments: str, given: Path = Path(os.devnull)) -> tuple[float, int]:
    """Return the seconds and the peak megabytes of Python with these arguments."""
    environment = os.environ | {"FABULOG_CACHE": str(folder / "cache")}
    with given.open("rb") as text:
        child = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdin=text, stdout=sys.stderr
        )
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1 if "check" in arguments else 0):  # 1 means findings
        sys.exit(f"{' '.join(arguments)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", nargs="+", type=Path)
    parser.add_argument("--add", default="She shut the door, and said nothing more.")
    parser.add_argument("--peer", action="store_true", help="Time spaCy's parse alone too.")
    asked = parser.parse_args()
    texts = [path.read_text("utf-8") for path in asked.novels]
    print(f"{sum(len(text.split()) for text in texts):,} words")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books = [folder / "series" / f"Book {n}" / "text.txt" for n in range(1, len(texts) + 1)]
        for book, text in zip(books, texts, strict=True):
            book.parent.mkdir(parents=True)
            book.write_text(text, "utf-8")
        command = ("-m", "fabulog", "import", "series.world", "series", "--sync")
        first, peak = measured(folder, *command)
        print(f"first read: {first:.0f} s, {peak} MB", flush=True)
        middle = texts[0].index("\n\n", len(texts[0]) // 2)
        books[0].write_text(f"{texts[0][:middle]} {asked.add}{texts[0][middle:]}", "utf-8")
        steps = {
            "after an edit": command,
            "check": ("-m", "fabulog", "check", "series.world"),
            "report": ("-m", "fabulog", "report", "series.world", "-o", "series.html"),
        }
        for step, arguments in steps.items():
            seconds, peak = measured(folder, *arguments)
            print(f"{step}: {seconds / first:.2f} of the first read, {peak} MB", flush=True)
        if asked.peer:
            alone = sum(measured(folder, "-c", _PARSE_ALONE, given=book)[0] for book in books)
            print(f"the first read takes {first / alone:.1f} times as long as spaCy alone")


if __name__ == "__main__":
    main()
