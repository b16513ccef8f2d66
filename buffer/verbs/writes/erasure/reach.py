"""Works out which rows an erasure takes: its targets, and the rows that copy them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ....common.ids import MIND, is_id, row_id, slug
from ....log.record import (
    ASSERT,
    CLAIM,
    DECISION,
    END,
    ERASED,
    ERASURE,
    RETRACT,
    RULES,
    Row,
    details,
    written_value,
)
from ....world.directory import ids_in, is_minted_name
from .words import Words, contents

EVIDENCE = "evidence"
FACTS = (ASSERT, CLAIM, END)
_SHORTEST = 4  # a shorter value, such as 3 or "no", would be found everywhere


def fields(row: Row) -> list[Any]:
    """Return all that a row says, its details aside."""
    value = "" if row.op == EVIDENCE and "encoding" in details(row) else written_value(row)
    return [row.entity, row.attribute, value, row.frame, row.source, row.caused_by]


def triple(row: Row) -> tuple[Any, ...]:
    return row.entity, row.attribute, row.value


def _values(rows: Iterable[Row]) -> set[str]:
    found = (text for row in rows for text in contents(written_value(row)))
    return {text for text in found if len(text.strip()) >= _SHORTEST}


class Reach:
    """`gone` are the rows that become tombstones. `stripped` are retractions and decisions that
    were targets: they lose their words, and go on withdrawing or auditing."""

    def __init__(self, log: Sequence[Row], seqs: Iterable[int], ids: set[str]) -> None:
        self.rows = {row.seq: row for row in log if row.op not in (ERASED, ERASURE)}
        self.ids = ids
        self.targets = [self.rows[seq] for seq in seqs if seq in self.rows]
        self.gone: dict[int, Row] = {}
        self.stripped = {row.seq for row in self.targets if row.op in (RETRACT, DECISION)}
        self.evidence: dict[str, list[Row]] = defaultdict(list)
        for row in self._with_op(EVIDENCE):
            self.evidence[row.entity].append(row)
        self.names, self.own_names = self._names()
        naming = Words([*ids, *self.own_names], any_case=False)
        self._take(row for row in self.targets if row.seq not in self.stripped)
        self._take(row for row in self._kept() if ids and naming.are_in(fields(row)))
        self._take(self._copies())
        self._take(self._unused_names())
        held = {text for row in self._with_op(*FACTS) for text in contents(fields(row))}
        said = [row for row in self.targets if row.op in (*FACTS, EVIDENCE)]
        # What the user asked to have forgotten. What other facts say as well has to stay.
        self.sought = _values(said) | ids | self.names
        self.quotes = self._quotes(Words(self.sought - held))
        self._take(self._quoted(Words(self.sought)))
        whole = {row.entity for row in self.gone.values() if row.attribute == "payload"}
        self.gone_evidence = {id: self.evidence[id] for id in whole if id in self.evidence}
        self._take(row for rows in self.gone_evidence.values() for row in rows)
        self.words = Words((self.sought | self._all_words()) - held)
        self._take(row for row in self._kept() if self._is_aside_about(row))
        self._take(r for r in self.rows.values() if r.target in self.gone)  # retractions, notes
        self._take(r for r in self.rows.values() if r.target in self.gone)  # retracted notes

    def _take(self, rows: Iterable[Row]) -> None:
        self.gone |= {row.seq: row for row in rows}

    def _with_op(self, *ops: str) -> list[Row]:
        return [row for row in self.rows.values() if row.op in ops and row.seq not in self.gone]

    def _kept(self) -> Iterator[Row]:
        """A retraction goes only with its target, which it would otherwise bring back."""
        staying = (row for row in self.rows.values() if row.seq not in self.gone)
        return (row for row in staying if row.op not in (RETRACT, DECISION))

    def _names(self) -> tuple[set[str], set[str]]:
        """Return all that the ids are called, and the proper names that fit nothing else."""
        ours: set[str] = set()
        others: set[str] = set()
        for row in self._with_op(ASSERT) if self.ids else ():
            if row.attribute in ("name", "alias") and isinstance(row.value, str):
                (ours if row.entity in self.ids else others).add(row.value.strip())
        proper = {name for name in ours - others if len(name) > 1 and not name[0].islower()}
        own = {name for name in proper if " " in name or not Words([name]).are_in([*others])}
        parts = {id.partition(":")[2] for id in self.ids}
        return proper | {name for name in ours | parts if len(name) >= _SHORTEST}, own

    def _copies(self) -> list[Row]:
        """Return the beliefs and ends that repeat an erased fact, unless its like stays."""
        erased = [row for row in self.gone.values() if row.op in (ASSERT, CLAIM)]
        said = set(map(triple, erased))
        alike = [row for row in self._with_op(*FACTS) if triple(row) in said]
        facts = [row for row in alike if row.op != END]
        copied = {triple(row) for row in erased if not row.frame.startswith(MIND)}
        copied -= {triple(row) for row in facts if not row.frame.startswith(MIND)}
        staying = {(triple(row), row.frame) for row in facts if triple(row) not in copied}
        return [
            row
            for row in alike
            if (triple(row), row.frame) not in staying and (row.op != END or row.value_type)
        ]

    def _unused_names(self) -> list[Row]:
        """Return the names that an import made up rows for, whose bearers are now in no fact."""
        unused = set[str]().union(*map(ids_in, self.gone.values()))
        names = []
        for row in self._with_op(*FACTS):
            if is_minted_name(row):
                names.append(row)
            else:
                unused -= ids_in(row)
        return [row for row in names if row.entity in unused]

    def _quotes(self, sought: Words) -> set[str]:
        """Return the quotations of erased rows, and those that hold the words or erased text."""
        payloads = [row.value for row in self.gone.values() if row.op == EVIDENCE]
        quoted = ((row, details(row).get("quote")) for row in self.rows.values() if row.details)
        return {
            quote
            for row, quote in quoted
            if isinstance(quote, str)
            if row.seq in self.gone or sought.are_in(quote) or any(quote in p for p in payloads)
        }

    def _quoted(self, sought: Words) -> list[Row]:
        """Return the evidence that is such a quotation, or that is cited for the erased words."""
        cited = {id for row in self.gone.values() for id in contents(details(row).get("evidence"))}
        return [
            row
            for row in self._with_op(EVIDENCE)
            if row.value in self.quotes or (row.entity in cited and sought.are_in(row.value))
        ]

    def _all_words(self) -> set[str]:
        facts = [row for row in self.gone.values() if row.op in FACTS]
        ids = {id for row in facts for id in ids_in(row) if len(id) >= _SHORTEST}
        short = {f"{row.attribute} {row.value}" for row in facts if not _values([row])}
        said = _values(row for row in self.gone.values() if row.op != RULES)
        return said | ids | short | self.quotes | set(self.gone_evidence)

    def _is_aside_about(self, row: Row) -> bool:
        """Whether it is a refusal, a note or the like that holds the words."""
        is_aside = row.op not in (*FACTS, EVIDENCE, RULES)
        return is_aside and self.words.are_in([fields(row), details(row)])

    def remaining(self) -> list[str]:
        """Return the facts, rules and evidence that stay, and hold words of the targets."""
        sought = Words(word for word in self.sought if not is_id(word) or word in self.ids)
        said = {triple(row) for row in self.targets if row.seq in self.gone}
        payloads = "\n".join(row.value for row in self.targets if row.op == EVIDENCE).casefold()

        def holds_words(row: Row) -> bool:
            values = _values([row]) if payloads and row.op in FACTS else ()
            is_excerpt = any(value.casefold() in payloads for value in values)
            return is_excerpt or triple(row) in said or sought.are_in(fields(row))

        rows = filter(holds_words, self._kept())
        return list({r.entity if r.op == EVIDENCE else row_id(r.seq): None for r in rows})

    def minted_ids(self) -> set[str]:
        """Return the ids, and those that an import would make of their names."""
        spaces = {id.partition(":")[0] for id in self.ids}
        return self.ids | {f"{space}:{slug(name)}" for space in spaces for name in self.own_names}
