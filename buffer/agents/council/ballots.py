"""The briefing that a council's member gets, and the ballot that it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...common.results import Result, show
from ...common.times import Time
from ...errors import BadArgument
from ...text import brief, printable
from ...verbs.arguments import one_or_several
from ...world.items import checked_text

_BOUND = {"gt", "gte", "lt", "lte", "approx", "$decimal"}


class Ballot(NamedTuple):
    """A member's answer. `evidence` is the ids of rows or of evidence, or text to store as such."""

    value: Any
    confidence: float | None = None
    evidence: Any = ()
    reason: str = ""


class Vote(Result):
    """A ballot as it was recorded, in the row `claim`.

    `weight` is its member's reputation; `counted` is less if others share its evidence.
    """

    member: str
    round: int
    value: Any
    confidence: float | None
    evidence: list[str]
    reason: str
    claim: str
    weight: float
    counted: float

    def __str__(self) -> str:
        because = f" ({self.reason})" if self.reason else ""
        return printable(f"{self.member}: {show(self.value)}{because}").replace("\n", "\\n")


class Briefing(str):
    """The prompt that a council's member is given. Its parts are also its fields.

    `ballots` are those of the round before, and `feedback` says why that round gave no verdict.
    """

    question: str
    entity: str
    attribute: str
    about: Time
    member: str
    round: int
    ballots: Sequence[Vote]
    feedback: str

    @classmethod
    def of(cls, background: str, **fields: Any) -> Briefing:
        lines = [background.strip(), ""] if background.strip() else []
        lines += [f"Question: {fields['question']}", f"Round: {fields['round']}"]
        if fields["feedback"]:
            lines.append(f"The last round gave no verdict: {fields['feedback']}")
        lines += [f"- {vote}" for vote in fields["ballots"]]
        briefing = cls("\n".join(lines))
        vars(briefing).update(fields)
        return briefing


def read_ballot(given: Any) -> Ballot:
    """Make a Ballot from a Ballot, a tuple, a mapping, an object with its fields or a value."""
    if isinstance(given, Mapping) and "value" in given:
        given = Ballot._make(map(given.get, Ballot._fields))
    elif isinstance(given, Mapping) and not (given and given.keys() <= _BOUND):
        raise BadArgument(f'{brief(given)} has no "value"')
    elif hasattr(given, "value"):
        given = Ballot._make(getattr(given, name, None) for name in Ballot._fields)
    elif isinstance(given, tuple):
        if not 0 < len(given) <= len(Ballot._fields):
            raise BadArgument(f"{brief(given)} is not ({', '.join(Ballot._fields)})")
        given = Ballot(*given)
    else:
        given = Ballot(given)
    cited = [] if given.evidence is None else [given.evidence]
    if cited and not hasattr(given.evidence, "id") and not isinstance(given.evidence, Mapping):
        cited = one_or_several(given.evidence)
    evidence = [getattr(one, "id", one) for one in cited]
    reason = checked_text("" if given.reason is None else given.reason, "the reason")
    return Ballot(given.value, given.confidence, [one for one in evidence if one != ""], reason)
