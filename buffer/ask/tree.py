# ruff: noqa: E501
"""What a question says: the tree that `parser.readings` gives and the compiler takes.

Word order is undone. A passive is made active, what is asked for stands in its own role, and
"gave Bo the gem" is "gave the gem to Bo". Verbs and nouns are lemmas. `str` of any node is short:

    who stole the gem                  steal(subject: who?, object: the gem)
    was Cy arrested                    arrest(object: Cy)
    where is the killer                be(subject: the killer, where: where?)
    who is not in the mill             not be(subject: who?, in: the mill)
    is Ada alive                       be(subject: Ada, quality: alive)
    who is Bo's sister                 be(subject: who?, object: sister[of: Bo])
    what is the colour of the wall     be(subject: what?, object: the colour[of: the wall])
    what colour is the gem             be(subject: which? colour, object: the gem)
    how old is Ada                     be(subject: Ada, quality: how? old)
    how is Ada related to Bo           relate(object: Ada, to: Bo, how: how?)
    how many people died               die(subject: how many? person)
    are there any plot holes           be(subject: any plot hole)
    whose hat did Bo take              take(subject: Bo, object: hat[of: who?])
    what did Ada do                    do(subject: Ada, object: what?)
    who is older than Bo               be(subject: who?, quality: more old than Bo)
    who speaks most                    speak(subject: who?, manner: most)
    who has the most lines             have(subject: who?, object: most line)
    is the man who took it dead        be(subject: the man[take(subject: *, object: it)], quality: dead)
    where was Ada when Bo died         be(subject: Ada, where: where?) @during die(subject: Bo)
    who had the gem before Bo          have(subject: who?, object: the gem) @before Bo
    who died in chapter 3              die(subject: who?) @during <chapter 3>
    where does Ada think the gem is    think(subject: Ada, that: be(subject: the gem, where: where?))
    does Ada know who lied             know(subject: Ada, wh: lie(subject: who?))
    what does Ada want to buy          want(subject: Ada, to do: buy(object: what?))
    what does Ada know that Bo doesn't know(subject: Ada, object: what?[not know(subject: Bo, object: *)])
    list the people in the inn         list(object: the person[in: the inn])
    tell me about Ada                  describe(object: Ada)
    path from the hall to the vault    list(object: path[from: the hall, to: the vault])
    which things have weight > 3       have(subject: which? thing, object: weight[> 3])
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Name:
    """An id, words in quotes, words in capitals, or words that the world knows as a name."""

    text: str
    quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.quoted else self.text


@dataclass(frozen=True)
class Pronoun:
    """In the subject's form: "her" is "she". Also someone, something, everyone, nobody, there."""

    word: str

    def __str__(self) -> str:
        return self.word


@dataclass(frozen=True)
class Number:
    value: int | float

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Time:
    """Words for `windows_named`: "2 June", "chapter 3", "4", "the start"."""

    text: str

    def __str__(self) -> str:
        return f"<{self.text}>"


@dataclass(frozen=True)
class Gap:
    """In a relative clause, the thing that the clause describes."""

    def __str__(self) -> str:
        return "*"


@dataclass(frozen=True)
class Wh:
    """What is asked for. "Which NOUN" and "how many NOUN" are a `Noun`'s determiner instead."""

    word: Literal["who", "what", "where", "when", "why", "how"]
    clauses: tuple[Clause, ...] = ()
    is_second: bool = False  # as in "who killed whom"

    def __str__(self) -> str:
        return f"{self.word}?" + _listed(self.clauses)


@dataclass(frozen=True)
class Comparison:
    """Such as "> 3", "more than two", or the "than Bo" of "older than Bo"."""

    operator: Literal["=", "!=", "<", "<=", ">", ">="]
    other: Phrase

    def __str__(self) -> str:
        return f"{self.operator} {self.other}"


@dataclass(frozen=True)
class Quality:
    """An adjective or adverb. "Older" and "oldest" are "old" with a degree; "how" asks for it."""

    word: str
    degree: Literal["", "how", "more", "less", "as", "most", "least"] = ""
    than: Phrase | None = None

    def __str__(self) -> str:
        degree = "how?" if self.degree == "how" else self.degree
        return f"{degree} {self.word}{f' than {self.than}' if self.than else ''}".strip()


@dataclass(frozen=True)
class Noun:
    """A description. `text` is as typed, less the owner, determiner and what follows the noun."""

    text: str  # "old wooden boxes"
    lemma: str  # "box"
    qualities: tuple[Quality, ...] = ()  # every word before the noun, nouns too: "plot" hole
    # "", the, a, any, all, no, most, fewest; or one that asks: which, how many, how much
    determiner: str = ""
    is_plural: bool = False
    roles: tuple[Role, ...] = ()  # "Bo's" and "of Bo" are both the role "of"
    clauses: tuple[Clause, ...] = ()  # each has a Gap
    comparison: Comparison | None = None  # of its value ("weight > 3") or count ("two hats")
    typed: str = field(default="", compare=False)  # the whole phrase: "Bo's box of tricks"

    def __str__(self) -> str:
        words = [self.determiner + "?" * is_asked(self), *map(str, self.qualities), self.lemma]
        compared = [self.comparison] if self.comparison else []
        return " ".join(words).strip() + _listed((*self.roles, *self.clauses, *compared))


@dataclass(frozen=True)
class Joined:
    """Noun phrases, qualities or clauses."""

    word: Literal["and", "or"]
    parts: tuple[Phrase, ...]

    def __str__(self) -> str:
        return "(" + f" {self.word} ".join(map(str, self.parts)) + ")"


@dataclass(frozen=True)
class Role:
    """`name` is a preposition ("inside" and "within" are "in"), or one of these:

    subject, object; quality (an adjective after the verb); manner (an adverb);
    where, when, why, how (a Wh or Gap; "there"; a clause after "because");
    that (a clause that is held or said); wh (an inner question, which owns the Wh in it, if any);
    to do (a clause with no subject of its own, or with one: "saw Bo run", "told Bo to go").
    """

    name: str
    value: Phrase

    def __str__(self) -> str:
        return f"{self.name}: {self.value}"


@dataclass(frozen=True)
class Limit:
    """A time that a clause is put under: a Time, an event, a clause, or "before Bo".

    "On", "in", "when" and "while" are `during`; "between 1 and 4" is `since` and `until`.
    `ever` and `now` have no value. "In which chapter" is `during` a Noun that asks.
    "Two days before Bo died" is `during` the Noun day[before: die(subject: Bo), = 2].
    """

    relation: Literal["at", "during", "before", "after", "since", "until", "by", "ever", "now"]
    value: Phrase | None = None

    def __str__(self) -> str:
        return f"@{self.relation} {self.value or ''}".strip()


@dataclass(frozen=True)
class Clause:
    verb: str  # the lemma, with its particle: "find out"
    roles: tuple[Role, ...] = ()
    limits: tuple[Limit, ...] = ()
    is_negated: bool = False
    tense: Literal["present", "past", "perfect"] = "present"
    is_passive: bool = False  # as it was typed: its roles are the active's all the same
    is_progressive: bool = False
    modal: str = ""  # can, will, must, should, may
    ordinal: Literal["", "first", "last"] = ""

    def role(self, name: str) -> Phrase | None:
        return next((role.value for role in self.roles if role.name == name), None)

    def __str__(self) -> str:
        words = ["not" * self.is_negated, self.modal, self.ordinal, self.verb]
        said = f"{' '.join(filter(None, words))}({', '.join(map(str, self.roles))})"
        return " ".join([said, *map(str, self.limits)])


@dataclass(frozen=True)
class Goals:
    """The text of goals in the rule language, with its `?-` if it had one."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Question:
    """One reading. It is a yes-or-no question if it asks for nothing and is no command."""

    body: Clause | Joined | Goals
    text: str
    is_command: bool = False  # the verb is list, describe or count
    why: Literal["", "why", "why not"] = ""  # the prefix that asks for a proof
    according_to: tuple[Phrase, ...] = ()  # outermost first
    is_thought: bool = False  # those were typed as "does Ada think"
    as_told_by: str | None = None
    as_recorded_at: str | None = None
    at: str | None = None  # only for Goals: a clause has its limits

    def __str__(self) -> str:
        minds = [f"according to {mind}" for mind in self.according_to]
        axes = {"at": self.at, "as told by": self.as_told_by, "as recorded at": self.as_recorded_at}
        ends = [f"{words} {value}" for words, value in axes.items() if value]
        return " ".join([self.why, str(self.body), *minds, *ends]).strip()


EXCEPTING = ("except", "besides")  # roles
Phrase: TypeAlias = Name | Pronoun | Number | Time | Gap | Wh | Quality | Noun | Joined | Clause
Node: TypeAlias = Phrase | Role | Limit | Comparison | Goals | Question


def _listed(parts: tuple[object, ...]) -> str:
    return f"[{', '.join(map(str, parts))}]" if parts else ""


def is_asked(node: Node) -> bool:
    if isinstance(node, Noun):
        return node.determiner in ("which", "how many", "how much")
    return isinstance(node, Wh) or (isinstance(node, Quality) and node.degree == "how")


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is under it."""
    yield node
    for part in _parts(node):
        yield from walk(part)


def asked_in(node: Node) -> Phrase | None:
    """The part that is asked for. What an inner question asks is its own affair."""
    if isinstance(node, Wh | Noun | Quality) and is_asked(node):
        return node
    if isinstance(node, Role) and node.name == "wh":
        return None
    return next(filter(None, map(asked_in, _parts(node))), None)


def second_wh(node: Node) -> Wh | None:
    return next((each for each in walk(node) if isinstance(each, Wh) and each.is_second), None)


def _parts(node: Node) -> Iterator[Node]:
    for each in fields(node):
        value = getattr(node, each.name)
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, Node):
                yield part
