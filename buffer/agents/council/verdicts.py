"""The results of a council: rounds, verdicts and dissent."""

from __future__ import annotations

from typing import Any, Literal

from ...common.results import Grid, Result, show
from ...common.times import Time
from ...text import counted, printable
from ...verbs.packs import Derived
from ..policy.audit import Decision
from .ballots import Vote


class Support(Result):
    """The total weight of the ballots for one value."""

    value: Any
    weight: float
    share: float
    members: list[str]


class Round(Derived):
    """One vote. `abstained` gives each reason, and `feedback` says why there was no verdict."""

    number: int
    result: Literal["converged", "split", "no_quorum", "refused"]
    ballots: list[Vote]
    abstained: dict[str, str]
    tally: list[Support]
    dissent: list[Vote]
    decision: Decision | None
    feedback: str


class Verdict(Derived):
    """What a council decided.

    True only if it `converged`: then `claim` is its prediction, and `confidence` its share. From
    `ballots` to `decision` the fields are those of the last round. `history` has every round.
    """

    status: Literal["converged", "contested"]
    question: str
    entity: str
    attribute: str
    about: Time
    value: Any
    confidence: float | None
    claim: str | None
    reasons: list[str]
    weights: dict[str, float]
    rounds: int
    ballots: list[Vote]
    abstained: dict[str, str]
    tally: list[Support]
    dissent: list[Vote]
    decision: Decision | None
    history: list[Round]

    def __bool__(self) -> bool:
        return self.status == "converged"

    def grid(self) -> Grid:
        columns = ["member", "value", "confidence", "weight", "counted", "reason"]
        rows = [[getattr(vote, name) for name in columns] for vote in self.ballots]
        return columns, rows + [
            [member, None, None, self.weights[member], 0, reason]
            for member, reason in self.abstained.items()
        ]

    def __str__(self) -> str:
        after = f"after {counted(self.rounds, 'round')}"
        lines = [f"contested {after}: {self.history[-1].feedback}"]
        if self:
            lines = [f"{show(self.value)}, with {self.confidence:.0%} of the weight {after}"]
        lines += [f"  dissent: {vote}" for vote in self.dissent]
        lines += [f"  abstained: {member}: {reason}" for member, reason in self.abstained.items()]
        return printable("\n".join(lines))


class Dissent(Derived):
    """A ballot against a verdict, and what became of it."""

    verdict: str
    question: str
    ballot: str
    member: str
    value: Any
    reason: str
    status: Literal["vindicated", "unvindicated", "pending"]

    @property
    def vindicated(self) -> bool:
        """Whether the dissenter has proved right."""
        return self.status == "vindicated"
