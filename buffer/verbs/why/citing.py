"""A row as its author would know it: by its file and line, and in their own words."""

from __future__ import annotations

from functools import cached_property

from ...common.results import show
from ...log.places import Places
from ...log.record import ORIGIN
from ...text import clipped
from ...world import standard
from ...world.models import Fact
from ...world.reasoner import View
from .wording import Wording


class Citer:
    def __init__(self, view: View) -> None:
        self.view, self.wording = view, Wording(view)

    @cached_property
    def places(self) -> dict[int, str]:
        if not self.view.confinement.is_open:  # a file's name or length could be a secret
            return {}
        return Places(self.view.reasoner.log).of_rows()

    def line(self, fact: Fact) -> str:
        """The row, and the words of the text if it quotes any."""
        if "quote" not in fact.details or self.wording.passage(fact):
            return self._row(fact)
        quote = " ".join(show(fact.details["quote"]).split())
        return f"{self._row(fact)}: “{clipped(quote, 200)}”"

    def _row(self, fact: Fact) -> str:
        place = self.places.get(fact.seq)
        if place is None and self.wording.passage(fact) and ORIGIN not in fact.details:
            place = f"line {fact.details['line']}"  # of a text that was given to `ingest`
        if place is None:
            return " ".join(self.wording.row(fact.seq).split())
        attribute, ends = fact.details.get("written_as", fact.attribute), [fact.entity, fact.value]
        if standard.spelling(attribute).swapped:
            ends.reverse()
        entity, value = (
            ("no", "yes")[end] if type(end) is bool else self.wording.name(end) for end in ends
        )
        is_timed = fact.valid_from is not None and not fact.details.get("undated")
        notes = [f"takes {fact.details['takes']}"] if "takes" in fact.details else []
        notes += [f"at {fact.moment}"] if is_timed else []
        notes += [f"says {self.wording.name(fact.source)}"] if fact.source else []
        if passage := self.wording.passage(fact):
            notes = [] if fact.told_at is None else [self.wording.chapter(fact.told_at)]
            notes += [f"says {self.wording.name(fact.source)}"] if fact.source else []
            notes += [f"a guess: {self.wording.claim(fact, subject=True)}"] * fact.guessed
            aside = f" ({' '.join('; '.join(notes).split())})" if notes else ""
            return f"{place}{aside}{passage}"
        notes += ["a guess"] * fact.guessed
        words = f"{entity}, {attribute.replace('_', ' ')}, {value}"
        words += f" ({', '.join(notes)})" if notes else ""
        return f"{place}: {' '.join(words.split())}"
