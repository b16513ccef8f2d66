"""One sitting of a council: its rounds of voting. rules/packs/council.dl does the counting."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...common.results import show
from ...common.times import Time
from ...common.values import Compound, Value
from ...errors import BadArgument, Rejected
from ...verbs.packs import Pack
from ...world.access import Writable, item_reader, locked, view_of, writing
from ...world.models import Fact
from ...world.rulings import PRE_VALIDATE
from ..policy.audit import Decision, Refused
from ..policy.verbs import has_policies, pre_validate
from .ballots import Ballot, Briefing, Vote
from .members import Member, poll
from .recording import PACK, Question, record_prediction
from .verdicts import Round, Support, Verdict


@dataclass
class Sitting:
    """Runs the rounds of one vote. Each ballot keeps the `terms`, to derive its weight again."""

    world: Writable
    question: Question
    members: Mapping[str, Member]
    actor: str
    quorum: int
    timeout: float
    terms: dict[str, Value]
    made_at: Time | None
    weights: dict[str, float]
    background: str

    def run(self, rounds: int) -> Verdict:
        history: list[Round] = []
        claim = None
        while claim is None and len(history) < rounds:
            answers = poll(self._briefed(history), self.timeout)  # no lock is held meanwhile
            with locked(self.world):
                held = self._count(len(history) + 1, answers)
                if held.result == "converged":
                    held, claim = self._conclude(held)
            history.append(held)
        last = history[-1]
        text, entity, attribute, about = self.question
        shared = ("ballots", "abstained", "tally", "dissent", "decision")
        return Verdict.of(
            vars(last)["_grounds"],
            status="converged" if claim else "contested",
            question=text,
            entity=entity,
            attribute=attribute,
            about=about,
            value=claim.value if claim else None,
            confidence=claim.confidence if claim else None,
            claim=claim.id if claim else None,
            reasons=claim.details["verdict"]["reasons"] if claim else [],
            weights=self.weights,
            rounds=len(history),
            **{name: getattr(last, name) for name in shared},
            history=history,
        )

    def _briefed(self, history: list[Round]) -> dict[str, tuple[Member, Briefing]]:
        text, entity, attribute, about = self.question
        fields = {"question": text, "entity": entity, "attribute": attribute, "about": about}
        fields |= {"round": len(history) + 1, "feedback": history[-1].feedback if history else ""}
        earlier = tuple(history[-1].ballots) if history else ()
        return {
            name: (member, Briefing.of(self.background, member=name, ballots=earlier, **fields))
            for name, member in self.members.items()
        }

    def _record(self, actor: str, ballot: Ballot, /, **details: Any) -> Fact:
        reader = item_reader(self.world)
        with writing(self.world) as write:
            return record_prediction(
                write, reader, self.question, actor, ballot, details, self.made_at
            )

    def _cast(
        self, number: int, answers: Mapping[str, Ballot]
    ) -> tuple[dict[str, Fact], dict[str, str]]:
        """Each ballot is a write of its own, so that a bad one costs only its member's vote."""
        cast, abstained = {}, {}
        for member, ballot in answers.items():
            if ballot.value is None:
                abstained[member] = ballot.reason or "abstained"
                continue
            details = {"question": self.question.text, "round": number, "reason": ballot.reason}
            try:
                cast[member] = self._record(
                    member, ballot, ballot=details | {"sitting": self.terms}
                )
            except Refused as refusal:
                abstained[member] = f"refused: {refusal.decision.rulings[0]}"
            except Rejected as error:
                faults = "; ".join(f"{fault.field}: {fault.reason}" for fault in error.problems)
                abstained[member] = f"malformed ballot: {faults}"
            except BadArgument as error:
                abstained[member] = f"malformed ballot: {error}"
        return cast, abstained

    def _count(self, number: int, answers: Mapping[str, Ballot]) -> Round:
        cast, abstained = self._cast(number, answers)
        pack = Pack(view_of(self.world), PACK)
        ids = Compound(tuple(fact.id for fact in cast.values()))
        counted = dict(pack.call("counted_weight", ids))
        votes = [
            Vote(
                member=member,
                round=number,
                value=fact.value,
                confidence=fact.confidence,
                evidence=fact.details.get("evidence", []),
                reason=fact.details["ballot"]["reason"],
                claim=fact.id,
                weight=float(pack.one("ballot_weight", fact.id)),
                counted=float(counted[fact.id]),
            )
            for member, fact in cast.items()
        ]
        tally = _tally(pack, ids, votes)
        result, outvoted = pack.one("round_ends", ids, self.quorum), pack.call("outvoted", ids)
        feedback = ""
        if result == "no_quorum":
            feedback = f"{len(votes)} of {len(answers)} voted, and the quorum is {self.quorum}"
        elif result == "split":
            shares = ", ".join(f"{show(one.value)} {one.share:.0%}" for one in tally)
            feedback = f"no value has two-thirds of the weight ({shares})"
        return Round.of(
            pack.later("round_ends", ids, self.quorum, result),
            number=number,
            result=result,
            ballots=votes,
            abstained=abstained,
            tally=tally,
            dissent=[vote for vote in votes if vote.claim in outvoted],
            decision=None,
            feedback=feedback,
        )

    def _conclude(self, held: Round) -> tuple[Round, Fact | None]:
        """Put the verdict before `pre_validate`, and then write it."""
        carried, (text, entity, attribute, about) = held.tally[0], self.question
        majority = [vote for vote in held.ballots if vote.member in carried.members]
        evidence = sorted({cited for vote in majority for cited in vote.evidence})
        verdict = {
            "question": text,
            "reasons": list(dict.fromkeys(vote.reason for vote in majority if vote.reason)),
            "dissent": [
                {"member": v.member, "value": v.value, "reason": v.reason, "ballot": v.claim}
                for v in held.dissent
            ],
            "ballots": [vote.claim for vote in held.ballots],
            "abstained": held.abstained,
            "round": held.number,
        }
        decision: Decision | None = None
        if has_policies(self.world, PRE_VALIDATE):
            fields = {"kind": "verdict", "mode": "predicted", "source": self.actor}
            claimed = {"entity": entity, "attribute": attribute, "value": carried.value}
            grounds = {"valid_from": about, "confidence": carried.share, "evidence": evidence}
            decision = pre_validate(
                self.world, "verdict", **fields, **claimed, **grounds, **verdict
            )
        if decision is None or decision:
            try:
                ballot = Ballot(carried.value, carried.share, evidence)
                claim = self._record(self.actor, ballot, verdict=verdict)
                return Round.of_fields(vars(held) | {"decision": decision}), claim
            except Refused as refusal:
                decision = refusal.decision
        feedback = f"the verdict {show(carried.value)} was refused ({decision.rulings[0]})"
        refused = {"result": "refused", "decision": decision, "feedback": feedback}
        return Round.of_fields(vars(held) | refused), None


def _tally(pack: Pack, ids: Compound, votes: list[Vote]) -> list[Support]:
    """Return the support for each value, heaviest first, spelt as its first voter wrote it."""
    behind: dict[Value, list[Vote]] = {}
    for vote in votes:
        behind.setdefault(pack.one("ballot", vote.claim)[1], []).append(vote)
    tally = [
        Support(
            value=behind[value][0].value,
            weight=float(weight),
            share=min(float(share), 1.0),
            members=[vote.member for vote in behind[value]],
        )
        for value, weight, share in pack.call("tally", ids)
    ]
    return sorted(tally, key=lambda one: (-one.weight, one.members))
