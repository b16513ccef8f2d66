"""What the built-in reader can tell a language model, so that it has less to invent."""

from __future__ import annotations

from collections.abc import Sequence

from ....errors import BadArgument, ModelError
from ....text import clipped
from ..documents.outline import book_of
from ..documents.plain import blocks_of
from .deriving import Known
from .parsing import parse
from .story import Story

_MOST_LINES = 30
_SHOWN = 40  # characters of a speech


def briefs(chunks: Sequence[str], known: Known, pipeline: str | None, own_rules: str) -> list[str]:
    """For each chunk, the people that it names and who speaks in it."""
    try:
        story = Story(parse(book_of(blocks_of("\n\n".join(chunks))), pipeline), known, own_rules)
    except (BadArgument, ModelError):  # the model can do without spaCy, and in any language
        if pipeline:
            raise
        return [""] * len(chunks)
    speeches = [
        (passage.text[:_SHOWN], who + " (a guess)" * ((speech,) in story.rows["guessed_speaker"]))
        for speech, passage, who in story.speeches()
        if who
    ]
    found = []
    for chunk in (" ".join(chunk.split()) for chunk in chunks):
        people = [
            f"{story.person(who)}: {clipped(', '.join(names))}"
            for who, spellings in story.spellings.items()
            if (names := [name for name in spellings if name in chunk])
        ]
        said = [
            f"{who} says “{words}”" for words, who in speeches if len(words) > 12 and words in chunk
        ]
        lines = [*people[:_MOST_LINES], *said[:_MOST_LINES]]
        found.append(
            "\n".join(["A parser found these people and speakers:", *lines]) if lines else ""
        )
    return found
