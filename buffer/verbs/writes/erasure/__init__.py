"""Erasure: the one exception to append-only."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ....common.ids import entity_id, row_id, row_seq
from ....common.results import Result
from ....common.values import to_engine
from ....errors import BadArgument, Problem, Rejected, RuleError, StorageError
from ....log import erasing
from ....log.record import END, ERASED, ERASURE, RETRACT, RULES, Row, details
from ....log.store import Batch
from ....text import brief
from ....world import standard
from ....world.access import Writable, locked, reading, reasoner_of, writing
from ....world.gate import Write
from ....world.models import Fact
from ....world.reasoner import Reasoner, View
from ..facts import listed_ids
from .marks import Marks
from .reach import EVIDENCE, Reach, fields
from .redaction import kept_labels, redacted_batches, redacted_rows
from .sentences import TextRedaction
from .words import Words

BEYOND_REACH = (
    "Source files, older dumps, reports, backups and other copies of this world are beyond the "
    "reach of an erasure."
)
_MOST_SHOWN = 20


class Erasure(Result):
    """What an erasure removed or, in a dry run, would remove. It repeats none of the words.

    `erased` are the rows that became tombstones, and `kinds` counts them by op. `redacted` rows
    stay, less a quotation, a reason or an audited value. `receipts` counts the stored receipts and
    model replies that changed. `remaining` are other facts and evidence that hold the same words.
    `scrubbed` is true once the old bytes have left the file.
    """

    erased: list[str]
    kinds: dict[str, int]
    redacted: list[str]
    receipts: int
    remaining: list[str]
    head: int
    dry_run: bool
    scrubbed: bool
    warnings: list[str]
    beyond_reach: str

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {op}" for op, count in self.kinds.items())
        erase, redact = ("Would erase", "Would redact") if self.dry_run else ("Erased", "Redacted")
        lines = [f"{erase} {_some(self.erased)} ({kinds})." if kinds else f"{erase} no rows."]
        lines += [f"{redact} {_some(self.redacted)}."] if self.redacted else []
        lines += [f"{redact} stored receipts and replies: {self.receipts:,}."] * bool(self.receipts)
        lines += [f"warning: {warning}" for warning in self.warnings]
        return "\n".join([*lines, self.beyond_reach])


def _some(ids: Sequence[str]) -> str:
    more = len(ids) - _MOST_SHOWN
    return ", ".join(ids[:_MOST_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def erase(
    world: Writable, target: str | Fact | Iterable[str | Fact], *, dry_run: bool = False
) -> Erasure:
    """Remove words from the world for good, with their copies. It cannot be undone.

    The target is a row's id, an evidence id, an entity id (every row that names it), or a list of
    these. Each erased row leaves a tombstone. `dry_run` says what would go, and changes nothing.
    """
    reasoner, targets = reasoner_of(world), listed_ids(target)
    if not isinstance(dry_run, bool):
        raise BadArgument(f"dry_run is True or False; got {brief(dry_run)}.")
    if reasoner.forked_at is not None:
        raise BadArgument("This is a copy that keeps nothing. Erase in the world itself.")
    if dry_run:
        with locked(world), reasoner.log.snapshot(), reading(world) as view:
            return _Plan(view, targets).receipt(world.head, dry_run=True)
    with locked(world):
        with writing(world) as write:
            plan = _Plan(write.view(concluded=True), targets)
            plan.carry_out(write)
        _erase_in_forks(reasoner, plan.rows, plan.batches, reasoner.index.head)
        reasoner.vector_file.drop_earlier()
        reasoner.saves.file.drop_earlier()
        obstacle = erasing.scrub(reasoner.log, erasing.WAIT_SECONDS)
        return plan.receipt(world.head, dry_run=False, obstacle=obstacle)


def _erase_in_forks(
    base: Reasoner, rows: Sequence[Row], batches: Mapping[str, Batch], until: int
) -> None:
    """A fork of a world in memory has its own copy of the rows. One of a file reads the file's."""
    for fork in list(base.forks) if base.log.path is None else ():
        shared = min(until, fork.forked_at or 0)
        with fork.lock, contextlib.suppress(StorageError):  # it may have been closed
            known = {key: batch for key, batch in batches.items() if fork.log.batch(key)}
            with fork.log.transaction():
                erasing.overwrite(fork.log, [row for row in rows if row.seq <= shared], known)
            fork.start_afresh()
        _erase_in_forks(fork, rows, batches, shared)


class _Plan:
    """All that one erasure changes."""

    def __init__(self, view: View, targets: Sequence[object]) -> None:
        self.log = view.reasoner.log
        self.marks = Marks(self.log)
        rows = [Row(*row) for row in self.log.scan(0, view.reasoner.index.head)]
        seqs, ids = _resolved(view, rows, targets, self.marks)
        self.reach = reach = Reach(rows, seqs, ids)
        self.redacted = redacted_rows(reach)
        self.rows = [*map(erasing.tombstone, reach.gone.values()), *self.redacted]
        batches = self.log.batches()
        self.text = TextRedaction(reach, batches)
        self.batches = redacted_batches(reach, batches, self.text.digests)
        self.labels = kept_labels(reach, view.chronology.chapters.labels)

    def carry_out(self, write: Write) -> None:
        if not (self.rows or self.batches):
            return
        labels = write.reasoner.chronology.chapters.labels
        of_facts = self.marks.for_erasure(self.reach, self.redacted, labels.values())
        marks = sorted({*of_facts, *map(self.marks.for_sentence, self.text.untraced)})
        kept = {"redacted": [r.seq for r in self.redacted], "salt": self.marks.salt, "marks": marks}
        # This row moves the head, which is how other readers learn to drop what they hold.
        seq = write.index.head + 1
        row = Row(seq, ERASURE, "__erased__", "rows", len(self.reach.gone), "literal", ERASED)
        write.append([row._replace(recorded_at=float(write.now), details=to_engine(kept))])
        erasing.overwrite(self.log, self.rows, self.batches)
        if self.labels != labels:
            write.timekeeper.replace_labels(self.labels)
        self.log.forget_changes()  # or the record of this write would keep the erased labels
        erasing.call_for_scrub(self.log)
        write.reasoner.read_settings()
        if any(row.op == RULES for row in self.reach.gone.values()):
            _check_rules(write)

    def receipt(self, head: int, *, dry_run: bool, obstacle: str = "") -> Erasure:
        gone, remaining = self.reach.gone, self.reach.remaining()
        warnings = list(self._warnings())
        if remaining:
            warnings.append(f"the same words stay in {_some(remaining)}; erase them if need be")
        if obstacle:
            warnings.append(
                f"no read gives the words now, but their bytes are still in the file: {obstacle}. "
                "Erase again, or open the world for writing, to finish"
            )
        return Erasure.of_fields(
            {
                "erased": list(map(row_id, sorted(gone))),
                "kinds": dict(Counter(gone[seq].op for seq in sorted(gone))),
                "redacted": [row_id(row.seq) for row in self.redacted],
                "receipts": len(self.batches),
                "remaining": remaining,
                "head": head,
                "dry_run": dry_run,
                "scrubbed": not (dry_run or obstacle),
                "warnings": warnings,
                "beyond_reach": BEYOND_REACH,
            }
        )

    def _warnings(self) -> Iterator[str]:
        for row in self.reach.targets:
            if row.op == RETRACT and row.target not in self.reach.gone:
                yield (
                    f"{row_id(row.seq)} loses only its reason, and still withdraws "
                    f"{row_id(row.target)}; to remove the value, erase that row"
                )
            elif row.op == END:
                yield f"{row_id(row.seq)} is an end, so what it ended goes on"
        for row in self.reach.gone.values():
            if row.op == RULES:
                yield f"{row_id(row.seq)} is a text of rules, all of which go out of force"


def _check_rules(write: Write) -> None:
    try:
        write.view().queries()
    except RuleError as error:
        raise BadArgument(
            "Nothing was erased: it would take saved rules that others depend on. Retract those "
            f"others first.\n{error}"
        ) from None


def _resolved(
    view: View, rows: Sequence[Row], targets: Sequence[object], marks: Marks
) -> tuple[list[int], set[str]]:
    """Return the rows that the targets are, and the entities, with those merged into them."""
    seqs: list[int] = []
    ids: set[str] = set()
    for number, given in enumerate(targets):
        try:
            id = _target_id(given)
            if seq := row_seq(id):
                if seq > len(rows):
                    raise BadArgument(f"there is no row {id}")
                if rows[seq - 1].op == ERASURE:
                    raise BadArgument(f"{id} records an erasure, and holds no words")
                seqs.append(seq)
            elif parts := [row.seq for row in rows if row.op == EVIDENCE and row.entity == id]:
                seqs += parts
            elif _is_named(id, rows) or marks.has_name(id):
                ids.add(id)
            else:
                raise BadArgument(f"no row names {id}; check the id with refer() or search()")
        except BadArgument as error:
            raise Rejected([Problem(number, "target", str(error))]) from None
    merges = (row for row in rows if (row.attribute,) in standard.table("merging"))
    merged = {end for row in merges for end in (row.entity, row.value) if isinstance(end, str)}
    chosen = {view.one("rep", id) for id in ids}
    return seqs, ids | {id for id in merged if ids and view.one("rep", id) in chosen}


def _is_named(id: str, rows: Sequence[Row]) -> bool:
    words = Words([id], any_case=False)
    return any(words.are_in([fields(row), details(row)]) for row in rows)


def _target_id(given: object) -> str:
    id = entity_id(given)
    if id.startswith("c:") and len(id) == len("c:") + 12:
        raise BadArgument(f"{id} is concluded by a rule; erase the rows that why() gives for it")
    return id
