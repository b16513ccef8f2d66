"""Rows of the log, as phrases that a novelist can read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...common.ids import is_id
from ...common.results import show
from ...common.times import Time, is_real
from ...engine.proofs.spelling import listed
from ...log.record import ASSERT, CLAIM, END, FRAME, OP, TOLD_AT, VALID_FROM
from ...text import clipped
from ...world.models import Fact, id_of
from ...world.reasoner import View

CONDITIONS = ("alive", "dead", "conscious", "hidden", "locked", "open", "destroyed", "broken")
_STANCES: dict[Any, str] = {"reject": "denies that", "uncertain": "is unsure whether"}
_MODES: dict[Any, str] = {"predicted": "predicts that", "hypothetical": "supposes that"}
_AROUND = {
    "replaced": "which replaced",
    "example": "known from rows such as",
    "outranks": "which outranks",
    "disputed": "disputed by",
    "corroborated": "confirmed by",
}


class Wording:
    def __init__(self, view: View) -> None:
        self.view = view

    def may_cite(self, seq: int) -> bool:
        """Whether a row lies within the limits of a confined read."""
        record, confinement = self.view.records[seq], self.view.confinement
        return bool(
            confinement.frame in (None, record[FRAME])
            and record[VALID_FROM] <= confinement.as_of
            and record[TOLD_AT] <= confinement.told_as_of
            and seq <= confinement.asserted_as_of
        )

    def row_ids(self, seqs: Iterable[int]) -> str:
        return listed([id_of(self.view.records[seq]) for seq in sorted(seqs)])

    def time(self, time: Time) -> str:
        return self.view.chronology.show(time)

    def name(self, value: Any) -> str:
        if not (isinstance(value, str) and is_id(value)):
            return clipped(show(value), 80)
        return clipped(show(self.view.one("spoken", value)), 80)

    def claim(self, fact: Fact, *, subject: bool) -> str:
        """What a row says: "in the box", or with its subject, "the gem is in the box"."""
        attribute, value = fact.attribute.replace("_", " "), self.name(fact.value)
        who = self.name(fact.entity)
        placing = self.view.one("key_of", fact.attribute) == "in"
        if fact.value_type == "unresolved":
            attribute, value, placing = "location" if placing else attribute, "left open", False
        if placing or attribute.endswith((" to", " of", " as", " by", " from")):
            verb = "" if attribute.endswith("s to") else "is "
            return f"{who} {verb}{attribute} {value}" if subject else f"{attribute} {value}"
        if type(fact.value) is bool and attribute in CONDITIONS:
            return f"{who} is " * subject + "not " * (not fact.value) + attribute
        verb = "changes by" if fact.value_type == "delta" else "is"
        return (f"{who}'s " if subject else "") + f"{attribute} {verb} {value}"

    def row(self, seq: int, *, subject: bool = True, since: str = "since") -> str:
        fact, op = self.view.fact(seq), self.view.records[seq][OP]
        if op not in (ASSERT, CLAIM):
            when = "" if fact.valid_from is None else f" at {self.time(fact.valid_from)}"
            return f"{'ended' if op == END else op}{when}, row {fact.id}"
        text = self.claim(fact, subject=subject or op == CLAIM)
        if op == CLAIM:
            verb = _STANCES.get(fact.details.get("stance")) or _MODES.get(fact.details.get("mode"))
            text = f"{self.name(fact.source)} {verb or 'claims that'} {text}"
        if fact.valid_from is not None:
            text += f" {since if fact.valid_to is None else 'from'} {self.time(fact.valid_from)}"
        text += "" if fact.valid_to is None else f" until {self.time(fact.valid_to)}"
        notes = [f"in the frame {fact.frame}"] if fact.frame != self.view.axes.frame else []
        status = "concluded" if fact.concluded else fact.status
        notes += [status] if status != "stated" else []
        notes += ["a guess"] * fact.guessed
        notes += [f"says {self.name(fact.source)}"] if fact.source and op == ASSERT else []
        notes += [f"heard from {self.name(fact.heard_from)}"] if fact.heard_from else []
        notes += (
            []
            if fact.told_at is None
            else [f"told at {fact.chronology.chapters.show(fact.told_at)}"]
        )
        return ", ".join([text, *notes, f"row {fact.id}"]) + self.passage(fact)

    def passage(self, fact: Fact) -> str:
        """Of a fact that the built-in reader found: its words, and its reasons."""
        if "line" not in fact.details or "quote" not in fact.details:
            return ""
        because = f", because {fact.details['because']}" if "because" in fact.details else ""
        return f": “{clipped(show(fact.details['quote']), 200)}”{because}"

    def chapter(self, place: Time) -> str:
        return self.view.chronology.chapters.in_words(place)

    def sentence(self, told_at: Any, line: Any, words: Any, *, is_guess: bool) -> str:
        """Of a manuscript's own words."""
        chapter = f"{self.chapter(told_at)}, " if is_real(told_at) else ""
        guess = ", with a guess at who or what is meant" * is_guess
        return f"{chapter}line {line}: “{clipped(words, 200)}”{guess}"

    def ground(self, parts: Mapping[str, Sequence[int]], *, subject: bool) -> str:
        """Rows by the part that each plays, as rules/proofs/explain.dl names them."""
        phrases = [self.row(seq, subject=subject) for seq in parts.get("held", ())]
        if cited := parts.get("cited"):
            phrases.append(listed([self.row(seq, since="from") for seq in cited], "; "))
        if counted := parts.get("counted"):
            terms = [f"{show(fact.value)} (row {fact.id})" for fact in self.view.facts(counted)]
            phrases.append(f"the total of {listed(terms)}")
        if rivals := parts.get("rival"):
            phrases.append(listed([self.row(seq, subject=subject) for seq in rivals], "; but "))
        phrases += [
            f"{word} {self.row_ids(parts[p])}" for p, word in _AROUND.items() if parts.get(p)
        ]
        if "merged" in parts:
            phrases.append(f"through {self.merge(parts['merged'])}")
        return ", ".join(phrases)

    def merge(self, seqs: Sequence[int]) -> str:
        merges = [f"{f.entity} with {f.value} (row {f.id})" for f in self.view.facts(seqs)]
        return f"the merge of {listed(merges)}" if merges else "a merge of ids"
