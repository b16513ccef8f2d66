"""Refuses lines that contradict each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations

from ...common.names import spelling_key
from ...errors import BadFile
from ...syntax.corrections import Correction, Phrase, spell


def key_of(phrase: Phrase) -> Phrase:
    return Phrase(*(spelling_key(part).removeprefix("the ") for part in phrase))


def groups(corrections: Iterable[Correction]) -> dict[Phrase, list[Correction]]:
    """Return, for each name that is said to be another, the lines that join all its names."""
    found: dict[Phrase, list[Correction]] = {}
    for each in (each for each in corrections if each.form == "same"):
        one, other = (found.get(key_of(name), []) for name in (each.subject, each.other))
        lines = list(dict.fromkeys([*one, *other, each]))
        found |= {key_of(name): lines for line in lines for name in (line.subject, line.other)}
    return found


def chosen_name(lines: Sequence[Correction]) -> Phrase:
    """The name to show is the last that stands only after "is", but never a mere description."""
    firsts = {key_of(line.subject) for line in lines}
    names = [
        name
        for line in sorted(lines, key=lambda each: each.line)
        for name in (line.subject, line.other)
    ]
    return max(
        reversed(names),
        key=lambda name: (not name.words.split()[-1].islower(), key_of(name) not in firsts),
    )


def contradiction(line: Correction, others: Sequence[Correction]) -> BadFile:
    against = " and ".join(f"`{spell(each)}` ({each.place})" for each in others)
    return BadFile(f"{line.place}: `{spell(line)}` contradicts {against}. Delete one of them.")


def check_agreement(corrections: Sequence[Correction]) -> None:
    """Two speakers for one speech may be one person, so only the reader can judge those."""
    joined = groups(corrections)
    for each in (each for each in corrections if each.form == "different"):
        one, other = key_of(each.subject), key_of(each.other)
        if one == other:
            raise BadFile(
                f"{each.place}: `{spell(each)}` does not say which is which. Add a word or a "
                "chapter to each, as in `the key in chapter 1 is not the key in chapter 3`."
            )
        if one in joined and joined[one] is joined.get(other):
            raise contradiction(each, joined[one])
    for first, second in combinations((each for each in corrections if each.form == "kind"), 2):
        one, other = key_of(first.subject), key_of(second.subject)
        links = joined[one] if one in joined and joined[one] is joined.get(other) else []
        if first.other != second.other and (one == other or links):
            raise contradiction(second, [first, *links * (one != other)])
