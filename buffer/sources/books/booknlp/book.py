"""Reads BookNLP's `.entities` and `.quotes` as one book. A model made them: all is `inferred`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ....common.ids import slug
from ...files import Entry, FactsFile
from .cast import characters
from .tables import Book, read_book

STEPS_OF_TELLING = 40
LONGEST_PAUSE = 100  # tokens of narration between a speech and its answer


def read(file: FactsFile) -> Iterator[Entry]:
    book = read_book(file)
    yield from (Entry(place, fault) for place, fault in book.faults)
    yield from _facts(book, slug(Path(file.path).stem) or "book")


def _facts(book: Book, title: str) -> Iterator[Entry]:
    length = 1 + max([0, *(m.token for m in book.mentions), *(q.start for q in book.quotes)])

    def fact(place: str, token: int, entity: str, attribute: str, value: str) -> Entry:
        when = {"valid_from": token} if entity.startswith("event:") else {}
        return Entry(
            place,
            {
                "entity": entity,
                "attribute": attribute,
                "value": value,
                "value_type": "entity" if attribute in ("agent", "patient") else "literal",
                "status": "inferred",
                "told_at": 1 + token * STEPS_OF_TELLING // length,
                **when,
            },
        )

    cast = characters(book)
    quotes = sorted(book.quotes, key=lambda quote: quote.start)
    first_words = {quote.character: quote.start for quote in reversed(quotes)}
    for who, (id_, first, names) in cast.items():
        met = min(first.token, first_words.get(who, first.token))
        name, *aliases = names
        yield fact(first.place, met, id_, "kind", "person")
        yield fact(first.place, met, id_, "name", name)
        for alias in aliases:
            yield fact(names[alias].place, names[alias].token, id_, "alias", alias)
    for number, quote in enumerate(quotes):
        parts = [("kind", "speech"), ("text", quote.text)]
        if quote.character is not None:
            parts.append(("agent", cast[quote.character].id))
            before = quotes[max(number - 1, 0)]
            answers = quote.start - before.end <= LONGEST_PAUSE
            if answers and before.character is not None and before.character != quote.character:
                parts.append(("patient", cast[before.character].id))
        event = f"event:{title}_speech_{number + 1:04}"
        yield from (fact(quote.place, quote.start, event, *part) for part in parts if part[1])
