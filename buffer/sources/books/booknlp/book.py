"""Reads BookNLP's tables as one book. A model made them: all is `inferred`, and who speaks to
whom is `guessed`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ....common.chronology.chapters import Label
from ....common.ids import slug
from ....text import clipped
from ...files import Entry, FactsFile
from .cast import Character, characters
from .narration import Narration, step_of
from .spacing import detokenised, spoken
from .tables import Book, read_book

LONGEST_PAUSE = 100  # tokens of narration between a speech and its answer
_QUOTED = 200  # characters of a speech that cite it


def read(file: FactsFile) -> Iterator[Entry]:
    book = read_book(file)
    yield from (Entry(place, fault) for place, fault in book.faults)
    narration = Narration(book.tokens)
    spelt = narration.words if narration else None
    book = book._replace(
        mentions=[
            m._replace(text=spelt(m.token, m.last) if spelt else detokenised(m.text))
            if " " in m.text
            else m
            for m in book.mentions
        ],
        quotes=[
            q._replace(
                mention=detokenised(q.mention),
                text=spoken(spelt(q.start, q.end) if spelt else detokenised(q.text)),
            )
            for q in book.quotes
        ],
    )
    cast = characters(book)
    yield from _facts(book, cast, narration, slug(Path(file.path).stem) or "book")
    if narration:
        ids = {who: each.id for who, each in cast.items()}
        yield from (Entry(file.name, each) for each in narration.paragraphs(book.mentions, ids))


def _facts(
    book: Book, cast: dict[int, Character], narration: Narration, title: str
) -> Iterator[Entry]:
    length = 1 + max([0, *(m.token for m in book.mentions), *(q.start for q in book.quotes)])

    def told(token: int) -> Label:
        return narration.chapter(token) if narration else step_of(token, length)

    def fact(place: str, at: Label, entity: str, name: str, value: str, **more: object) -> Entry:
        is_role = name in ("agent", "patient")
        item = {"entity": entity, "attribute": name, "value": value, "status": "inferred"}
        more |= {"value_type": "entity", "guessed": True} if is_role else {"value_type": "literal"}
        return Entry(place, item | {"told_at": at if at.text else at.place} | more)

    quotes = sorted(book.quotes, key=lambda quote: quote.start)
    first_words = {quote.character: quote.start for quote in reversed(quotes)}
    for who, (id_, first, names) in cast.items():
        met = told(min(first.token, first_words.get(who, first.token)))
        name, *aliases = names
        yield fact(first.place, met, id_, "kind", "person")
        yield fact(first.place, met, id_, "name", name)
        for alias in aliases:
            yield fact(names[alias].place, told(names[alias].token), id_, "alias", alias)
    for number, quote in enumerate(quotes):
        parts = [("kind", "speech"), ("text", quote.text)]
        if quote.character is not None:
            parts.append(("agent", cast[quote.character].id))
            before = quotes[max(number - 1, 0)]
            answers = quote.start - before.end <= LONGEST_PAUSE
            if answers and before.character is not None and before.character != quote.character:
                parts.append(("patient", cast[before.character].id))
        event = f"event:{title}_speech_{number + 1:04}"
        at = told(quote.end if narration else quote.start)
        for name, value in parts:
            # `quote` ties a speech to the kept text, so that it is found and erased there.
            cited = {"quote": clipped(value, _QUOTED)} if narration and name == "text" else {}
            if value:
                yield fact(quote.place, at, event, name, value, valid_from=quote.start, **cited)
