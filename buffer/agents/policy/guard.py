"""Checks every write against the `pre_commit` policies."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...common.ids import row_id, row_seq
from ...common.results import show
from ...common.times import LIMIT
from ...common.values import TRUE, Value, to_python
from ...errors import Problem, Rejected
from ...log.record import (
    ASSERT,
    DECISION,
    OP,
    RETRACT,
    RULES,
    SEQ,
    TARGET,
    Record,
    Row,
    details,
    written_value,
)
from ...text import clipped
from ...verbs.writes.erasure.words import Words, contents
from ...world.gate import Gate, Write
from ...world.rulings import PRE_COMMIT
from .audit import MOST_RULINGS, Decision, Refused, decision_of, keep
from .evaluation import Finding, evaluate, objections
from .in_force import TextInForce, digest, guards, in_force

_ALWAYS_GIVEN = ("op", "entity", "attribute", "value", "value_type", "frame", "status")
_ROWS_KEPT = 20  # of a refused write, in its audit row
_WITHHELD = "[withheld: it quotes the refused value]"
_SHORTEST_WITHHELD = 3


class Guard:
    """A write is judged by the rules that were in force before it."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self._evaluated: tuple[Write, list[int], Finding] | None = None

    def advise(self, write: Write, seqs: Collection[int]) -> list[tuple[int, str]]:
        """Return the `flag` rulings now, since the receipt is made before the commit."""
        texts_in_force = in_force(write.reasoner, write.start)
        if not (
            texts_in_force and guards(texts_in_force, PRE_COMMIT) and (rows := _rows(write, seqs))
        ):
            return []
        finding = _evaluate(write, texts_in_force, rows)
        self._evaluated = write, [row[SEQ] for row in rows], finding
        flags = (ruling for ruling in finding.rulings if ruling.level == "flag")
        return [(row_seq(r.subject) or 0, f"flagged by {r.policy}: {r.reason}") for r in flags]

    def check(self, write: Write) -> None:
        heard, self._evaluated = self._evaluated, None
        texts_in_force = in_force(write.reasoner, write.start)
        if not texts_in_force or not any(each.heads for each in texts_in_force):
            return
        head = write.index.head
        if guards(texts_in_force, PRE_COMMIT):
            rows = _rows(write, range(write.start + 1, head + 1))
        else:  # only a change to the other hooks' rules is of note
            rows = [row for row in _rows(write, [head]) if _changes_rules(write, row)]
        if head == write.start or not rows:
            return
        same = heard is not None and heard[:2] == (write, [row[SEQ] for row in rows])
        finding = heard[2] if heard and same else _evaluate(write, texts_in_force, rows)
        shown = [] if finding.allowed else [_key_of(row) for row in rows[:_ROWS_KEPT]]
        fields = {"first": row_id(rows[0][SEQ]), "count": len(rows), "rows": shown}
        stamp = {"id": None, "digest": digest(texts_in_force), "recorded_at": float(write.now)}
        audited = finding if finding.allowed else _without_values(finding, rows)
        decision = decision_of(PRE_COMMIT, "write", fields, audited, seq=head, **stamp)
        if not finding.allowed:
            raise Refused(_problems(write, finding), decision)
        # A dump that ends in a decision brings its own audit, and the copy must stay in step.
        if rows[-1][SEQ] == head:
            keep(write, decision)

    def refused(self, error: Rejected) -> None:
        """Audit a refusal in a new write, since the refused one was rolled back."""
        if isinstance(error, Refused) and error.decision.id is None:
            with self.gate.writing() as write:
                undone = Decision.of_fields(vars(error.decision) | {"seq": write.log.last_change()})
                error.decision = keep(write, undone)


def _rows(write: Write, seqs: Collection[int]) -> list[Record]:
    found = (write.index.record(seq) for seq in sorted(seqs))
    rows = [row for row in found if row is not None and row[OP] != DECISION]
    # A row that an undo brings back is judged as if it were written again.
    lifted = [old for row in rows if (old := _target(write, row))[OP] == RETRACT]
    return [*(_target(write, old) for old in lifted), *rows]


def _target(write: Write, row: Record) -> Record:
    return (write.index.record(row[TARGET]) if row[OP] == RETRACT else None) or row


def _changes_rules(write: Write, row: Record) -> bool:
    return bool(_target(write, _target(write, row))[OP] == RULES)


def _evaluate(
    write: Write, texts_in_force: Sequence[TextInForce], rows: Sequence[Record]
) -> Finding:
    view = write.view(concluded=True)
    undated = {seq for seqs in view.session.source.arrivals.stamped.values() for seq in seqs}
    changes = {row_id(row[SEQ]) for row in rows if _changes_rules(write, row)}
    subjects = {
        row_id(row[SEQ]): _fields(Row(*row), undated=row[SEQ] in undated)
        for row in rows
        if row_id(row[SEQ]) not in changes
    }
    return evaluate(view, texts_in_force, PRE_COMMIT, subjects, rule_changes=sorted(changes))


def _fields(row: Row, *, undated: bool) -> dict[str, Value]:
    fields = dict(row.details.parts) if row.details else {}
    fields |= {name: getattr(row, name) for name in _ALWAYS_GIVEN}
    for name in ("source", "confidence", "caused_by"):
        if getattr(row, name) != "":
            fields[name] = getattr(row, name)
    for name in ("valid_from", "valid_to", "told_at"):
        if abs(getattr(row, name)) <= LIMIT:
            fields[name] = getattr(row, name)
    if row.target:
        fields["target"] = row_id(row.target)
    return fields | ({"undated": TRUE} if undated else {})


def _key_of(record: Record) -> str:
    row = Row(*record)
    return " ".join(([row.op] if row.op != ASSERT else []) + [row.entity, row.attribute])


def _described(record: Record) -> str:
    return clipped(f"{_key_of(record)} {show(to_python(Row(*record).value))}", 200)


def _without_values(finding: Finding, rows: Sequence[Record]) -> Finding:
    """Blank out of the reasons any refused value, so that the audit does not keep it."""
    ruled = {ruling.subject for ruling in finding.rulings[:MOST_RULINGS]}
    said = [[written_value(r), details(r).get("quote")] for r in rows if row_id(r[SEQ]) in ruled]
    words = Words(text for text in contents(said) if len(text) >= _SHORTEST_WITHHELD)
    rulings = [r._replace(reason=words.blanked(r.reason, _WITHHELD)) for r in finding.rulings]
    return finding._replace(rulings=rulings)


def _problems(write: Write, finding: Finding) -> list[Problem]:
    problems = []
    for ruling in objections(finding.rulings):
        row = write.index.record(row_seq(ruling.subject) or 0)
        assert row is not None
        problems.append(write.problem(row[SEQ], "policy", f"{ruling} ({_described(row)})"))
    return sorted(problems, key=lambda problem: problem.item)
