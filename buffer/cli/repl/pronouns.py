"""Lets "she", "he", "they", "it" and "there" stand for what the last answers were about."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...ask.answer import Answer
from ...ask.lexicon import tokens_of
from ...ask.parser import Unparsed, readings
from ...ask.tree import Clause, Name, Node, Noun, Pronoun, Role, Wh, walk
from ...common.values import to_python
from ...errors import BadArgument
from ...verbs.reads.reference import read_reference
from ...world.reasoner import View

_FORMS = {
    "she": "she", "her": "she", "he": "he", "him": "he", "his": "he", "it": "it", "its": "it",
    "they": "they", "them": "they", "their": "they", "there": "there",
}  # fmt: skip
_OTHER_SEX = {"she": {"male", "m", "man", "boy"}, "he": {"female", "f", "woman", "girl"}}
_REMEMBERED = 20  # questions


class Turn(NamedTuple):
    """The things that a question named, and those that answered it."""

    named: list[str]
    answered: list[str]
    asked_where: bool


def _nodes(text: str) -> list[Node]:
    try:
        return list(walk(readings(text)[0]))
    except Unparsed:
        return []


def _named(view: View, nodes: list[Node]) -> list[str]:
    words = [
        n.text if isinstance(n, Name) else n.typed for n in nodes if isinstance(n, Name | Noun)
    ]
    found = (read_reference(view, each).entity_id for each in words if each)
    return list(dict.fromkeys(filter(None, found)))


def _is_id(view: View, text: str) -> bool:
    return ":" in text and read_reference(view, text).entity_id == text


def _fits(view: View, pronoun: str, thing: str) -> bool:
    is_person = bool(view.call("is_person", thing))
    if pronoun in _OTHER_SEX:
        said = [
            row[0] for key in ("sex", "gender", "kind") for row in view.call("holding", thing, key)
        ]
        sexes = {str(to_python(sex)).lower() for sex in [*said, *view.call("kin_sex", thing)]}
        return is_person and not sexes & _OTHER_SEX[pronoun]
    if pronoun == "there":
        return bool(view.call("is_place", thing))
    return pronoun == "they" or not is_person


def _is_empty_it(clause: Clause) -> bool:
    """As in "whose hat is it", "how far is it" and "how long does it take"."""
    if clause.verb == "be":
        is_far = getattr(clause.role("quality"), "word", "") == "far" and clause.role("to")
        return bool(is_far) or (
            clause.role("object") == Pronoun("it") and Role("of", Wh("who")) in walk(clause)
            and getattr(clause.role("subject"), "lemma", "") != "thing"
        )  # fmt: skip
    return clause.verb == "take" and clause.role("subject") == Pronoun("it")


class Antecedents:
    def __init__(self) -> None:
        self._turns: list[Turn] = []  # the latest first

    def note(self, view: View, question: str, answer: Answer) -> None:
        nodes = _nodes(question)
        values = [
            v.get("id") if isinstance(v, dict) else getattr(v, "id", v) for v in answer.values
        ]
        ids = [value for value in values if isinstance(value, str) and _is_id(view, value)]
        turn = Turn(_named(view, nodes), list(dict.fromkeys(ids)), Wh("where") in nodes)
        self._turns = [turn, *self._turns[:_REMEMBERED]]

    def _groups(self, view: View, pronoun: str) -> Iterator[list[str]]:
        for named, answered, asked_where in self._turns:
            if asked_where:  # the answer is a thing's containers, nearest first
                places = [thing for thing in answered if _fits(view, pronoun, thing)]
                yield from (places[:1], named) if pronoun == "there" else (named, places[:1])
            else:
                yield from (answered, named)

    def _meant(self, view: View, pronoun: str, others: list[str]) -> list[str]:
        for group in self._groups(view, pronoun):
            found = [e for e in group if e not in others and _fits(view, pronoun, e)]
            if len(found) > 1 and pronoun != "they":
                raise BadArgument(f'"{pronoun}" could be {" or ".join(found[:8])}. Name one.')
            if found:
                return found
        return []

    def resolved(self, view: View, question: str) -> str:
        """The question with ids for its pronouns, but for those that it explains itself."""
        tokens = tokens_of(question)
        if not self._turns or not any(token.word in _FORMS for token in tokens):
            return question
        nodes = _nodes(question)
        named = _named(view, nodes)
        for pronoun in dict.fromkeys(
            n.word for n in nodes if isinstance(n, Pronoun) and n.word in _FORMS
        ):
            earlier = _named(view, nodes[: nodes.index(Pronoun(pronoun))])
            main = next(node for node in nodes if isinstance(node, Clause))
            # In "did Bo kill him" he cannot be Bo, but in "did Bo lose his hat" he is.
            is_main = any(role.value == Pronoun(pronoun) for role in main.roles)
            if not is_main and any(_fits(view, pronoun, thing) for thing in earlier):
                continue
            is_empty = pronoun == "it" and _is_empty_it(main)
            if meant := [] if is_empty else self._meant(view, pronoun, named):
                question = _with_ids(question, pronoun, meant, nodes)
        return question


def _with_ids(question: str, pronoun: str, ids: list[str], nodes: list[Node]) -> str:
    owned = [n.typed.lower() for n in nodes if isinstance(n, Noun) and n.typed]
    for token in reversed(tokens_of(question)):
        if _FORMS.get(token.word) == pronoun:
            rest = question[token.start :].lower()
            mark = "'s" if any(rest.startswith(phrase) for phrase in owned) else ""
            if mark and ids[1:]:
                raise BadArgument(f'"{token.word}" could be {" or ".join(ids[:8])}. Name one.')
            words = "in " * (pronoun == "there") + " and ".join(ids) + mark
            if question[token.end :].startswith(("'s", "’s")):  # "it's" is not a possessive
                words, token = f"{words} is", token._replace(end=token.end + 2)
            question = f"{question[: token.start]}{words}{question[token.end :]}"
    return question
