"""Policy decisions, and the audit rows that record them."""

from __future__ import annotations

from typing import Any

from ...common.ids import row_id
from ...common.results import Grid, Listing, Result, show
from ...common.values import to_engine
from ...engine.proofs.models import Proof
from ...errors import Problem, Rejected, StorageError
from ...log import record
from ...log.record import DECISION, Record, Row
from ...text import clipped, printable
from ...world.gate import Write
from .evaluation import Finding, Ruling, plain_proof

AUDIT = "audit"  # its frame, which keeps it out of every look-up in a frame of the story
MOST_RULINGS = 100
_LONGEST_REASON = 2000


class Decision(Result):
    """What the policies decided about an action, an output or a write.

    True only if it may go ahead. `policy` and `reason` are those of the deciding ruling. `seq` is
    the world's head once it was made, and `digest` the SHA-256 of the rules then in force. `id` is
    its row in the audit.
    """

    id: str | None
    hook: str
    subject: Any
    level: str
    allowed: bool
    policy: Any
    reason: Any
    seq: int
    digest: str
    recorded_at: float
    fields: dict[str, Any]
    rulings: list[Ruling]

    def why(self) -> Proof:
        """The deciding rulings. Fresh from a hook, each has its proof; the audit keeps none."""
        count = len(self.rulings)
        note = f"the most restrictive of {count:,} rulings" if count > 1 else "the only ruling"
        proofs = vars(self).get("_proofs") or [plain_proof(self.rulings[0])]
        return Proof.of("all", f"decided({self.level})", note=note, children=proofs)

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        return printable(f"{self.hook} {show(self.subject)}: {self.rulings[0]}")


class Decisions(Listing[Decision]):
    def grid(self) -> Grid:
        columns = ["id", "seq", "hook", "subject", "level", "policy", "reason"]
        return columns, [[getattr(decision, name) for name in columns] for decision in self]

    def table(self) -> Grid:
        columns, rows = self.grid()
        more = [[*row, d.digest, d.recorded_at] for row, d in zip(rows, self, strict=True)]
        return [*columns, "digest", "recorded_at"], more


class Refused(Rejected):
    """A policy at `pre_commit` refused a write. `decision` says which, and why."""

    def __init__(self, problems: list[Problem], decision: Decision) -> None:
        super().__init__(problems)
        self.decision = decision


def decision_of(
    hook: str, subject: Any, fields: dict[str, Any], finding: Finding, **stamp: Any
) -> Decision:
    """`stamp` gives `id`, `seq`, `digest` and `recorded_at`."""
    first = finding.rulings[0]
    return Decision.of_fields(
        {
            "id": stamp["id"],
            "hook": hook,
            "subject": subject,
            "level": finding.level,
            "allowed": finding.allowed,
            "policy": first.policy,
            "reason": first.reason,
            **{name: stamp[name] for name in ("seq", "digest", "recorded_at")},
            "fields": fields,
            "rulings": finding.rulings,
            "_proofs": finding.proofs,
        }
    )


def keep(write: Write, decision: Decision) -> Decision:
    """Append a decision to the audit, and return it with its id."""
    rulings = [
        r._replace(reason=clipped(r.reason, _LONGEST_REASON)) if isinstance(r.reason, str) else r
        for r in decision.rulings[:MOST_RULINGS]
    ]
    names = ("subject", "allowed", "seq", "digest", "fields")
    kept = {name: getattr(decision, name) for name in names} | {"rulings": list(map(list, rulings))}
    seq = write.index.head + 1
    row = Row(seq, DECISION, "__audit__", decision.hook, decision.level, "literal", AUDIT)
    write.append([row._replace(recorded_at=decision.recorded_at, details=to_engine(kept))])
    return Decision.of_fields(vars(decision) | {"id": row_id(seq)})


def kept_in(row: Record) -> Decision:
    kept = record.details(row)
    try:
        rulings = [Ruling(*parts) for parts in kept["rulings"]]
        finding = Finding(row[record.VALUE], kept["allowed"] is True, rulings, [])
        about = row[record.ATTRIBUTE], kept["subject"], kept["fields"]
        stamp = {"seq": kept["seq"], "digest": kept["digest"]}
        stamp |= {"id": row_id(row[record.SEQ]), "recorded_at": row[record.RECORDED_AT]}
        return decision_of(*about, finding, **stamp)
    except (KeyError, TypeError, IndexError):
        raise StorageError(
            f"The audit row {row_id(row[record.SEQ])} is damaged. Restore the world from a dump "
            "that has not been edited."
        ) from None
