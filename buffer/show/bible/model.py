"""What a story bible holds. Everything is in words: it has no ids."""

from __future__ import annotations

from ...common.results import Grid, Result
from .layout import blocks_of
from .markdown import markdown


class Citation(Result):
    """A chapter, a place such as `line 9` or `cast.csv, row 3`, and the words. Any may be empty."""

    chapter: str
    place: str
    quote: str


class Detail(Result):
    """One thing that is said, and everywhere that says it.

    It is plain fact only if it has no `marks`, such as `guess`, `dreamt` or `says Ada`. `conflicts`
    are the findings that it is part of.
    """

    label: str
    value: str
    marks: list[str]
    conflicts: list[str]
    citations: list[Citation]


class Appearance(Result):
    """The most that someone does in a chapter: `speaks`, `present`, `planned` or `mentioned`."""

    how: str
    guessed: bool
    citation: Citation


class Name(Result):
    """A spelling, how often the text has it, and its first use. `variants` may be the same word.

    It is `guessed` if the reader is never sure whose name it is.
    """

    text: str
    uses: int
    guessed: bool
    variants: list[str]
    citation: Citation


class Entry(Result):
    """A person, a place or a thing. `chapters` has an item, or None, for each of the bible's."""

    name: str
    in_passing: bool
    mentions: int
    names: list[Name]
    details: list[Detail]
    ties: list[Detail]
    first_mention: Appearance | None
    first: Appearance | None
    last: Appearance | None
    chapters: list[Appearance | None]


class Moment(Result):
    """An event with a time. `told` numbers it in the order of telling.

    Moments of one `run` can be put in order, and `order` is this one's place among them. Both are
    None, and `falls` is empty, where the text does not say when it is.
    """

    told: int
    phrases: list[str]
    what: str
    falls: str
    run: int | None
    order: int | None
    marks: list[str]
    conflicts: list[str]
    citations: list[Citation]


class Chapter(Result):
    """`short` heads its column in the grid."""

    title: str
    short: str


class Bible(Result):
    """A story's people, places, things and times, the main ones first. It prints as Markdown.

    `spellings` are the common words that the text spells in two ways. `caution` says so if a
    model chose the speakers.
    """

    title: str
    limits: str
    caution: str = ""
    chapters: list[Chapter]
    people: list[Entry]
    places: list[Entry]
    things: list[Entry]
    timeline: list[Moment]
    spellings: list[Name]
    warnings: list[str]

    def __str__(self) -> str:
        return markdown(self.title, blocks_of(self))

    def __repr__(self) -> str:
        return f"<Bible: {len(self.entries):,} entries>"

    @property
    def entries(self) -> list[Entry]:
        """The people, the places and the things."""
        return [*self.people, *self.places, *self.things]

    def grid(self) -> Grid:
        rows = [
            [e.name, *(seen and seen.how + "?" * seen.guessed for seen in e.chapters)]
            for e in self.entries
        ]
        return ["name", *(chapter.title for chapter in self.chapters)], rows
