"""Builds noun phrases, qualities and times. Each function is named for a rule of the grammar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.wordnet import sense_topic, senses
from .chart import Choices
from .lexicon import Word, lemma
from .tree import (
    EXCEPTING,
    Clause,
    Comparison,
    Gap,
    Joined,
    Limit,
    Name,
    Noun,
    Number,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Wh,
)  # fmt: skip

_SUBJECT_FORM = {
    form: forms.split()[0]
    for forms in (
        "i me my myself", "you your yourself", "he him his himself", "she her herself",
        "it its itself this that", "we us our ourselves", "they them their themselves these those",
        "someone somebody anyone anybody", "something anything", "everyone everybody",
        "nobody noone",
    )
    for form in forms.split()
}  # fmt: skip
_AS_NOUN = {
    "someone": ("any", "person"), "everyone": ("all", "person"), "nobody": ("no", "person"),
    "something": ("any", "thing"), "everything": ("all", "thing"), "nothing": ("no", "thing"),
}  # fmt: skip
_SAME = {
    "inside": "in", "within": "in", "upon": "on", "toward": "towards", "till": "until",
    "an": "a", "another": "a", "this": "the", "that": "the", "these": "the", "those": "the",
    "every": "all", "each": "all", "both": "all", "some": "any", "many": "any", "much": "any",
    "several": "any", "none": "no", "whom": "who", "which": "what", "==": "=", "but": "and",
    "fewer": "less", "fewest": "least", "except for": "except", "apart from": "except",
    "aside from": "except", "other than": "except",
}  # fmt: skip
NONE = Choices()


def usual(word: Word) -> Any:
    """The one word that the tree has for several."""
    return _SAME.get(word.lemma, word.lemma)


def joined(*parts: Any) -> Choices:
    words = {usual(part) for part in parts if isinstance(part, Word)}
    if len(words) > 1:
        return NONE
    word, own = words.pop(), [part for part in parts if not isinstance(part, Word)]
    flat = [e for p in own for e in (p.parts if isinstance(p, Joined) and p.word == word else [p])]
    return Choices([(0.5 * (len(set(map(type, flat))) > 1), Joined(word, tuple(flat)))])


def pronoun(word: Word) -> Choices:
    cost = 2 * (word.lemma in ("that", "this", "these", "those"))
    return Choices([(cost, Pronoun(_SUBJECT_FORM.get(word.lemma, word.lemma)))])


def adjective(*words: Word) -> Quality:
    word = words[-1]
    degree: Any = next((usual(each) for each in words if each.kind == "DEGREE"), "")
    if word.kind != "NOUN" and word.lemma != (typed := word.text.lower()):
        degree = "most" if typed.endswith("st") else "more"
    is_adjective = word.kind in ("ADJECTIVE", "SUPERLATIVE")
    return Quality(word.lemma, degree) if is_adjective else Quality(word.text.lower())


def compared(*parts: Any) -> Quality:
    quality = adjective(*parts[:-1])
    return Quality(quality.word, quality.degree or "more", parts[-1])


def nominal(*words: Word) -> Noun:
    head = words[-1]
    text, is_plural = " ".join(word.text for word in words), head.lemma != head.text.lower()
    return Noun(text, head.lemma, tuple(map(adjective, words[:-1])), is_plural=is_plural)


def _with(phrase: Any, part: Any) -> Noun | None:
    """The phrase with a determiner, role, clause or comparison, or as the owner of a noun."""
    if isinstance(part, Noun):
        return replace(part, roles=(Role("of", phrase), *part.roles))
    if isinstance(phrase, Pronoun) and phrase.word in _AS_NOUN:
        determiner, noun = _AS_NOUN[phrase.word]
        phrase = Noun(noun, noun, determiner=determiner)
    if not isinstance(phrase, Noun):
        return None
    if isinstance(part, Role):
        if part.name in EXCEPTING and phrase.determiner in ("", "the", "a"):
            return None  # in "who is in the inn except Bo", it goes with "who"
        return replace(phrase, roles=(*phrase.roles, part))
    if isinstance(part, Comparison):
        return replace(phrase, comparison=part)
    if isinstance(part, Clause | Joined):
        return replace(phrase, clauses=(*phrase.clauses, *relative_clauses(part)))
    return replace(phrase, determiner=usual(part) if isinstance(part, Word) else part)


def relative_clauses(part: Any) -> tuple[Any, ...]:
    return part.parts if isinstance(part, Joined) and part.word == "and" else (part,)


def described(*parts: Any) -> Any:
    if isinstance(parts[0], Word | str | Comparison):
        parts = parts[1], parts[0], *parts[2:]
    phrase = parts[0]
    names = [part.name for part in parts if isinstance(part, Role)]
    for part in parts[1:]:
        is_mark = isinstance(part, Word) and part.kind == "POSSESSIVE"
        if not is_mark and (phrase := _with(phrase, part)) is None:
            return NONE
    # In "the colour of the coat of Bo", the coat is Bo's.
    return Choices([(len(names) - len(set(names)), phrase)])


def undetermined(noun: Noun) -> Choices:
    """A singular seldom stands alone: "to rest" is first of all a verb."""
    return Choices([(0 if noun.is_plural else 0.75, noun)])


def outnumbering(degree: Word, noun: Noun, other: Phrase) -> Noun:
    """Such as "more coins than Bo"."""
    return replace(noun, comparison=Comparison("<" if usual(degree) == "less" else ">", other))


def event(phrase: Phrase) -> Choices:
    """A time is meant by "between the theft and the ball", but not by "between Ada and Bo"."""
    words = getattr(phrase, "text", "").split() or [""]
    topics = map(sense_topic, senses(lemma(words[-1], "NOUN"), "n")[:2])
    return Choices([(-0.25 if {"noun.act", "noun.event"} & set(topics) else 2, phrase)])


def partitive(determiner: Word | str, whole: Phrase) -> Any:
    """Such as "which of the men", or "which of Ada and Bo"."""
    if not isinstance(whole, Noun):
        among = replace(whole, word="or") if isinstance(whole, Joined) else whole
        whole = Noun("thing", "thing", clauses=(apposition(among),))
    return _with(whole, determiner)


def role(preposition: Word, value: Phrase) -> Choices:
    cost = {"of": 1.5, "as": 1.5, "up": 0.5, "down": 0.5}.get(preposition.lemma, 0)
    cost += 2 * (preposition.lemma == "between" and isinstance(value, Name | Noun))
    return Choices([(cost + isinstance(value, Number), Role(usual(preposition), value))])


def wh_described(word: Word, part: Role) -> Noun:
    noun = "person" if usual(word) == "who" else "thing"
    return Noun(noun, noun, determiner="which", roles=(part,))


def whose(*owned: Noun | Word) -> Any:
    return described(Wh("who"), *(owned or [Noun("thing", "thing")]))


def measured(word: Word, noun: Noun) -> Noun:
    """Such as "how long a sentence"."""
    return replace(noun, determiner="a", qualities=(Quality(word.lemma, "how"), *noun.qualities))


def comparison(operator: Word | str, other: Phrase) -> Comparison:
    return Comparison(usual(operator) if isinstance(operator, Word) else operator, other)  # type: ignore[arg-type]


def apposition(name: Phrase) -> Clause:
    return Clause("be", (Role("subject", Gap()), Role("object", name)))


def offset(*parts: Any, determiner: str = "") -> Any:
    """Such as "two days before Bo died", or "the day after the ball"."""
    *number, unit, start = parts
    if start.relation not in ("before", "after"):
        return NONE
    count = None if determiner else Comparison("=", number[0] if number else Number(1))
    noun = Noun(unit.text, unit.lemma.removesuffix("s"), determiner=determiner, comparison=count)
    return Limit("during", replace(noun, roles=(Role(start.relation, start.value),)))


def _constant(value: object) -> Callable[..., object]:
    return lambda *_: value


BUILDERS: dict[str, Callable[..., Any]] = {
    **{
        build.__name__: build
        for build in (
            joined, pronoun, adjective, compared, nominal, described, undetermined,
            outnumbering, event, partitive, role, wh_described, whose, measured, comparison,
            apposition, offset,
        )
    },
    **{
        name: _constant(value)
        for name, value in {
            "which": "which", "how_many": "how many", "how_much": "how much", "above": ">",
            "below": "<", "at_least": ">=", "at_most": "<=", "equal": "=",
            "there": Pronoun("there"), "how_often": Quality("often", "how"),
            "how_much_thing": Noun("thing", "thing", determiner="how much"),
            "much": Role("manner", Quality("much")), "ever": Limit("ever"), "now": Limit("now"),
        }.items()
    },
    "wh": lambda word: Wh(usual(word)),
    "second_wh": lambda word: Wh(usual(word), is_second=True),
    "asked_offset": partial(offset, determiner="how many"),
    "wh_adverb": lambda word: Role(word.lemma, Wh(word.lemma)),
    "how": lambda word=None: Quality(word.lemma if word else "much", "how"),
    "pronoun_owned": lambda word, noun: _with(Pronoun(_SUBJECT_FORM[word.lemma]), noun),
    "most_of": lambda word: {"most": "most", "least": "fewest"}.get(usual(word), "any"),
    "exactly": partial(Comparison, "="),
    "as_much": lambda word, other: Quality(word.lemma, "as", other),
    "of": partial(Role, "of"),
    "excepted": partial(Role, "except"),
    "same_as": partial(Role, "as"),
    "asked_time": partial(Limit, "during"),
    "by": partial(Limit, "by"),
    "between": lambda start, end: (Limit("since", start), Limit("until", end)),
}  # fmt: skip
