"""Gives BookNLP's numbered characters ids and names that a reader would know."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ....common.ids import slug
from ....world.standard import table
from .spacing import without_italics
from .tables import Book, Mention

_PRONOUN = re.compile(
    r"i|me|we|us|you|ye|thou|thee|s?he|him|it|they|them|one|who|none"
    r"|mine|his|(my|our|your|thy|her|him|it|their|them)(s|self|selves)?",
    re.I,
)
_NAME = re.compile(r"\w[\w.'’-]*( [\w.'’-]+){0,4}")
_TRIMMINGS = re.compile(r"^CHAPTER \w+|\s?['’]s$")
_ARTICLE = re.compile(r"^(the|an?)_")


class Character(NamedTuple):
    """`names` has the first mention of each name, with the chief name first."""

    id: str
    first: Mention
    names: dict[str, Mention]


def _name(mention: Mention) -> str:
    """Nothing for a pronoun, a whole clause, or a slip of the tokeniser such as `Emma!--what`."""
    text = " ".join(_TRIMMINGS.sub(" ", without_italics(mention.text)).split())
    useless = "--" in text or _PRONOUN.fullmatch(text) or (slug(text),) in table("honorific")
    return text if mention.form != "PRON" and not useless and _NAME.fullmatch(text) else ""


def _key(name: str) -> str:
    return _ARTICLE.sub("", slug(name))


def _people(book: Book) -> dict[int, list[Mention]]:
    """The mentions of each speaker, and of each person with a proper name, commonest first."""
    found: dict[int, list[Mention]] = defaultdict(list)
    for mention in book.mentions:
        found[mention.character].append(mention)
    listed, speakers = set(found), set()
    for place, who, start, _, phrase, _ in book.quotes:
        if who is not None:
            speakers.add(who)
            if who not in listed:
                form = "PROP" if phrase[:1].isupper() else "NOM"
                found[who].append(Mention(place, who, start, start, form, "PER", phrase))

    def is_named_person(mentions: list[Mention]) -> bool:
        proper = [m for m in mentions if m.form == "PROP" and _name(m)]
        return 2 * sum(m.category == "PER" for m in proper) > len(proper)

    kept = [who for who in found if who in speakers or is_named_person(found[who])]
    kept.sort(key=lambda who: (-len(found[who]), who))
    return {who: sorted(found[who], key=lambda mention: mention.token) for who in kept}


def characters(book: Book) -> dict[int, Character]:
    """A name goes to the character most often called by it, so that it finds one person."""
    people = _people(book)
    uses = Counter((_key(_name(m)), who) for who, mentions in people.items() for m in mentions)
    owners: dict[str, int] = {}
    for (key, who), _ in uses.most_common():
        owners.setdefault(key, who)
    speakers = {quote.character for quote in book.quotes}
    found: dict[int, Character] = {}
    nameless: dict[int, str] = {}  # each with another's name that they go by, if any
    for who, mentions in people.items():
        named = [(name, m) for m in mentions if (name := _name(m)) and _key(name)]
        own = [(name, m) for name, m in named if owners[_key(name)] == who]
        proper = Counter(name for name, m in own if m.form == "PROP")
        if not proper and who not in speakers:
            continue
        common = Counter(name for name, m in own if m.form == "NOM")
        ranked = [name for name, _ in (*proper.most_common(), *common.most_common())]
        ranked = ranked[:1] + [name for name in ranked if proper[name] or common[name] > 1]
        firsts = dict(reversed(own))
        names: dict[str, tuple[str, Mention]] = {}
        for name in ranked:
            names.setdefault(slug(name), (name, firsts[name]))
        chosen = dict(names.values())
        borrowed = Counter(name for name, _ in named).most_common(1)
        if not chosen:
            nameless[who] = borrowed[0][0] if borrowed else ""
        chief = next(iter(chosen), f"{nameless.get(who) or 'speaker'} {who}")
        found[who] = Character(f"person:{slug(chief)}", mentions[0], chosen)
    # BookNLP's numbers mean nothing to a reader, so these are counted in the order of the book.
    counts = Counter[str]()
    for who in sorted(nameless, key=lambda who: (found[who].first.token, who)):
        counts[name := nameless[who]] += 1
        shown = f"{name} ({counts[name] + 1})" if name else f"Unnamed speaker {counts[name]}"
        found[who].names[shown] = found[who].first
    return found
