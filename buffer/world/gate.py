"""Every write passes through here, in one transaction: stamp, append, judge, then keep or undo."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
import json
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from typing import Any

from ..common.chronology import Period
from ..common.ids import CANON, DECLARATION, row_id
from ..common.interrupts import stop_if_cancelled, uninterrupted
from ..common.times import ALWAYS, Time
from ..common.values import to_engine, to_json, to_python
from ..errors import BadArgument, KeyConflict, Problem, Rejected
from ..log import journal, record
from ..log.record import ASSERT, RETRACT, Record, is_native
from ..log.searches import latest_start
from ..log.store import Batch
from ..text import brief
from .items import Draft, checked_text
from .lookups import Arrivals
from .models import Receipt, Ticket
from .perspective import OPEN, STORED
from .reasoner import UNLIMITED, Reasoner, View
from .timekeeping import Timekeeper

Adviser = Callable[["Write", Collection[int]], Iterable[tuple[int, str]]]

_ROWS_ON_TICKET = 32


class _Undo(Exception):
    """Leaves an inner transaction, so that its rows are taken back."""


def withdrawal(number: int, target: Record, reason: str, told_at: Time = ALWAYS) -> Draft:
    value = target[record.VALUE]
    return Draft(
        number,
        target[record.ENTITY],
        target[record.ATTRIBUTE],
        value if is_native(value) else "",
        frame=target[record.FRAME],
        valid_from=ALWAYS,
        told_at=told_at,
        op=RETRACT,
        target=target[record.SEQ],
        details={"reason": reason} if reason else None,
    )


def digest(drafts: Iterable[Draft], *more: Any) -> str:
    """The same for batches that say the same, however they are spelt."""
    unsaid = ("exact", "spelt", "riders", "step")
    names = [field.name for field in dataclasses.fields(Draft) if field.name not in unsaid]
    parts = [[*(to_python(getattr(d, name)) for name in names), *d.riders] for d in drafts]
    return hashlib.sha256(
        to_json([parts, more], sort_keys=True).encode(errors="replace")
    ).hexdigest()


class Write:
    """An open transaction. Nothing that it appends is kept unless the `with` block ends well."""

    def __init__(self, reasoner: Reasoner, advisers: Sequence[Adviser] = ()) -> None:
        self.reasoner = reasoner
        self._advisers = advisers
        self.log = reasoner.log
        self.index = reasoner.index
        self.timekeeper = Timekeeper(self.log, tracking=reasoner.tracking)
        self.start = self.index.head
        self.now = reasoner.now()
        self.ticket = Ticket()
        self.undoes: list[str] = []  # the names of earlier writes
        self.own_after = self.start  # a dump brings the record of its own writes
        self.log.forget_changes()
        self._items: dict[int, int] = {}  # seq -> the number of the item that made the row
        self._ids: dict[int, str] = {}
        self._places: list[tuple[dict[int, int], Sequence[str]]] = []
        self._arrivals = Arrivals()

    @property
    def head(self) -> int:
        """For a receipt: the world's head, if this write were to end now."""
        last = self.index.records.get(self.index.head)
        is_change = last is not None and last[record.OP] != record.DECISION
        return self.index.head if is_change else self.log.last_change()

    def view(self, *, concluded: bool = False, **axes: Any) -> View:
        """The world with what has been appended so far. Rows are judged against stored rows."""
        home = self.reasoner.default_axes()
        confinement = STORED if self.reasoner.story and not concluded else OPEN
        view = View(self.reasoner, home._replace(**axes) if axes else home, confinement)
        view.session.start(UNLIMITED)
        view.session.source.arrivals = self._arrivals
        return view

    def cursor(self, at: Time | None) -> Time:
        if at is not None:
            return at
        return self.now if self.reasoner.tracking else self.log.settings()["cursor"]

    def present(self, at: Time | None) -> Time:
        """When something is done that cannot be timeless. With no cursor, it is the latest date."""
        cursor = self.cursor(at)
        return latest_start(self.log) if cursor == ALWAYS else cursor

    def replay(self, key: str, content: str) -> Receipt | None:
        """The first receipt for a retry key, if it has been used."""
        try:
            earlier = self.log.batch(checked_text(key, "key"))
        except BadArgument as error:
            raise BadArgument(f"{error}.") from None
        if earlier is None:
            return None
        if earlier.digest not in (content, record.ERASED):
            raise KeyConflict(
                f"The key {brief(key)} was used for a write with other content. Nothing was "
                "written; use a new key for a new write."
            )
        return stored_receipt(earlier)

    def remember(self, key: str, content: str, receipt: Receipt) -> None:
        self.log.remember(Batch(key, content, json.dumps(receipt.to_dict())))

    def append(self, rows: Sequence[Record]) -> None:
        """Add finished rows, numbered from the head on, without judging them."""
        self.log.append(rows)
        self.reasoner.forget()
        self.index.absorb(rows)

    def finish(self) -> None:
        head = self.index.head
        self.ticket.entry = journal.record(self.log, self.own_after, head, self.undoes)
        self.ticket.has_dump = self.own_after > self.start
        last = range(max(self.own_after, head - _ROWS_ON_TICKET) + 1, head + 1)
        self.ticket.rows = tuple(filter(None, map(self.index.records.get, last)))

    def advice(self, seqs: Collection[int]) -> list[tuple[int, str]]:
        """What the gate's advisers say of some appended rows: a seq and a warning."""
        return [remark for advise in self._advisers for remark in advise(self, seqs)]

    def name_places(self, places: Sequence[str]) -> None:
        """Say where in a file each item of the last batch stood."""
        self._places.append((self._items, places))

    def problem(self, seq: int, field: str, reason: str) -> Problem:
        """A fault of an appended row, as one of the item that made it."""
        for items, places in self._places:
            if seq in items:
                return Problem(items[seq], field, reason, places[items[seq]])
        return Problem(self._items.get(seq, seq - self.start - 1), field, reason)

    def refusals(self, seqs: Iterable[int]) -> list[tuple[int, str, str]]:
        """Judge rows that were appended as one batch: the seq, field and reason of each fault."""
        rows = [row for seq in seqs if (row := self.index.record(seq))]
        view, self._arrivals = self.view(), Arrivals()
        self._arrivals.add([row for row in rows if not view.call("withdrawn", row[record.SEQ])])
        self.reasoner.forget()
        return sorted(set(self._judge("refused")))

    def admit(
        self,
        drafts: Sequence[Draft],
        *,
        at: Time | Period | None = None,
        problems: Sequence[Problem] = (),
        skip: bool = False,
        notes: Iterable[tuple[int, str]] = (),
    ) -> Receipt:
        """Append the drafts if the rules allow. `problems` are those that were found before."""
        when = None if at is None else self.reasoner.chronology.period(at)
        clashes = self.timekeeper.learn(drafts, when, self.now)
        self.reasoner.read_settings()
        found = list(problems)
        cursor = self.now if self.reasoner.tracking else self.reasoner.settings["cursor"]
        cursor = when.start if when else cursor
        grain = when.grain if when and when.is_vague else ""
        timeless = self._timeless_attributes(drafts)
        while True:
            with self._attempt() if skip else contextlib.nullcontext():
                refused = self._place(drafts, cursor, timeless, grain)
                refused += [Problem(self._items[seq], *why) for seq, *why in self._judge("refused")]
                if not (skip and refused):
                    found += refused
                    break
                raise _Undo
            # What is left is judged again, since a row that was refused may have excused another.
            found += refused
            out = {problem.item for problem in refused}
            drafts = [draft for draft in drafts if draft.number not in out]
        found = sorted(set(found))
        if found and not skip:
            raise Rejected(found)
        remarks = [*self._judge("warning"), *self.advice(self._items)]
        warnings = sorted({(self._items[seq], text) for seq, text in remarks} | set(clashes))
        return Receipt.of_fields(
            {
                "ids": [self._ids[number] for number in sorted(self._ids)],
                "head": self.head,
                "rejected": found,
                "canonicalized": [f"item {n}: {note}" for n, note in notes if n in self._ids],
                "warnings": [f"item {number}: {text}" for number, text in warnings],
                "replayed": False,
            }
        ).bearing(self.ticket)

    @contextlib.contextmanager
    def _attempt(self) -> Iterator[None]:
        try:
            with self.log.transaction():
                yield
        except _Undo:
            self.reasoner.rewind()

    def _judge(self, predicate: str) -> list[Any]:
        frames = self._arrivals.by_frame
        # An end may be meant for a concluded row.
        views = (
            self.view(frame=f, concluded=predicate == "warning" and "" in frames[f]) for f in frames
        )
        return [found for view in views for found in view.call(predicate)]

    def _timeless_attributes(self, drafts: Sequence[Draft]) -> set[str]:
        """A declaration counts for its whole batch, so any are tried out first."""
        undated = {draft.attribute for draft in drafts if draft.valid_from is None}
        declarations = [d for d in drafts if d.entity.startswith(DECLARATION)] if undated else []
        with self._attempt() if declarations else contextlib.nullcontext():
            self._add([(draft, ALWAYS) for draft in declarations])
            view = self.view()
            timeless = {name for name in undated if view.call("timeless_by_default", name)}
            if declarations:
                raise _Undo
        return timeless

    def _place(
        self, drafts: Sequence[Draft], cursor: Time, timeless: set[str], grain: str
    ) -> list[Problem]:
        """Append the drafts. Corrections go last, so that they can mend their own batch."""
        self._items, self._ids, self._arrivals = {}, {}, Arrivals()
        problems: list[Problem] = []
        stamped, view = set(), self.view()

        def start(draft: Draft) -> Time:
            if draft.valid_from is not None:
                return draft.valid_from
            lasting = draft.attribute in timeless and draft.timeless is None
            if lasting and view.call("may_be_timeless", draft.entity):
                return ALWAYS
            stamped.add(draft.number)
            if grain:
                draft.details = (draft.details or {}) | {"grain": grain}
            return cursor

        problems += self._add([(draft, start(draft)) for draft in drafts if not draft.correction])
        corrections = sorted((d for d in drafts if d.correction), key=lambda d: d.told_at)
        for _, told_together in itertools.groupby(corrections, key=lambda d: d.told_at):
            # All are aimed before any is written, so that their order does not matter.
            for draft, wrong in [(d, self._corrected(d)) for d in told_together]:
                problems += self._correct(draft, wrong)
        for number in stamped & self._ids.keys():
            seq = int(self._ids[number][2:])
            self._arrivals.stamped.setdefault(self.index.records[seq][record.FRAME], []).append(seq)
        return problems

    def _corrected(self, draft: Draft) -> list[Record]:
        when: dict[str, Any] = {} if draft.valid_from is None else {"as_of": draft.valid_from}
        view = self.view(frame=draft.frame, **when)
        seqs = sorted(view.call("corrected", draft.entity, draft.attribute, draft.source))
        return [view.records[seq] for seq in seqs]

    def _correct(self, draft: Draft, wrong: Sequence[Record]) -> list[Problem]:
        if not wrong:
            who = f"from {draft.source}" if draft.source else "without a source"
            reason = f"no row {who} leads {draft.entity} {draft.attribute} then; write it as a fact"
            return [Problem(draft.number, "correction", reason)]
        inherited = min(row[record.VALID_FROM] for row in wrong)
        self._add(
            [(withdrawal(draft.number, row, "corrected", draft.told_at), ALWAYS) for row in wrong]
        )
        return self._add([(draft, inherited if draft.valid_from is None else draft.valid_from)])

    def _add(self, placed: Sequence[tuple[Draft, Time]]) -> list[Problem]:
        rows: list[Record] = []
        problems, ridden = [], set()
        seq, now = self.index.head, float(self.now)
        for d, start in placed:
            if d.valid_to <= start:
                show = self.reasoner.chronology.show
                reason = f"{show(d.valid_to)} must be after the fact's start, {show(start)}"
                problems.append(Problem(d.number, "valid_to", reason))
                continue
            seq += 1
            self._items[seq], self._ids[d.number] = d.number, row_id(seq)
            extra = to_engine(d.details) if d.details else ""
            rows.append(
                (seq, d.op, d.entity, d.attribute, d.value, d.value_type, d.frame, start,
                 d.valid_to, d.told_at, d.status, d.source, d.confidence, d.caused_by, now,
                 d.target, d.exact, extra)
            )  # fmt: skip
            for entity, alias in d.aliases:
                origin = (d.details or {}).get("origin")
                seq += 1
                self._items[seq] = d.number
                since = ALWAYS if self.view().call("may_be_timeless", entity) else start
                rows.append(
                    record.Row(
                        seq, ASSERT, entity, "alias", alias, "literal", d.frame, since,
                        told_at=d.told_at, status=d.status, source=d.source, recorded_at=now,
                        details=to_engine({"origin": origin}) if origin else "",
                    )
                )  # fmt: skip
            for rider in d.riders:
                if rider not in ridden and (row := self._rider(seq + 1, d, *rider)):
                    seq += 1
                    self._items[seq] = d.number
                    rows.append(row)
                ridden.add(rider)
        if rows:
            self.append(rows)
            self._arrivals.add(rows)
        return problems

    def _rider(self, seq: int, host: Draft, entity: str, name: str, value: str) -> Record | None:
        """None for a declaration that is in force already."""
        row = record.Row(
            seq, ASSERT, entity, name, value, "literal", CANON, recorded_at=float(self.now)
        )
        if not entity.startswith(DECLARATION):
            return row._replace(value_type="entity", frame=host.frame, told_at=host.told_at)
        declared = self.view().call("declared", entity, name)
        return None if any(held == value for held, _ in declared) else row


def stored_receipt(batch: Batch) -> Receipt:
    fields = json.loads(batch.receipt)
    rejected = [Problem(**problem) for problem in fields["rejected"]]
    return Receipt.of_fields(fields | {"rejected": rejected, "replayed": True})


class Gate:
    """`before_commit` may raise to undo a write, and `after_refusal` then hears of a `Rejected`.

    `advisers` add warnings to receipts. `after_commit` is told the head before the write.
    """

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.before_commit: list[Callable[[Write], None]] = []
        self.after_refusal: list[Callable[[Rejected], None]] = []
        self.advisers: list[Adviser] = []
        self.after_commit: list[Callable[[int], None]] = []

    @uninterrupted
    def writing(self) -> Generator[Write, None, None]:
        reasoner = self.reasoner
        with reasoner.lock:
            if reasoner.busy:
                raise BadArgument("A world cannot be written from inside a rule or another write.")
            try:
                reasoner.busy = True
                with reasoner.log.transaction():
                    reasoner.refresh()
                    write = Write(reasoner, self.advisers)
                    yield write
                    for check in self.before_commit:
                        check(write)
                    write.finish()
                    stop_if_cancelled()
            except BaseException as error:
                reasoner.stale, reasoner.busy = True, False
                if isinstance(error, Rejected):
                    for notify in self.after_refusal:
                        notify(error)
                raise
            finally:
                reasoner.busy = False
            for listener in list(self.after_commit) if reasoner.index.head > write.start else ():
                listener(write.start)
