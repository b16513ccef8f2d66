"""From entries, which may use plain names, to rows of the log."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ...common.chronology import Period
from ...common.chronology.axis import TELLING
from ...common.chronology.calendars import Calendar
from ...common.ids import DECLARATION
from ...common.progress import Progress, no_progress
from ...common.times import ALWAYS, Time, When
from ...errors import BadArgument, Problem, Rejected
from ...log import record
from ...log.record import Record
from ...log.searches import rows_of
from ...text import brief
from ...world.access import Writable, item_reader, period_argument
from ...world.directory import MINTED, Directory, Remainder, ids_in, standing
from ...world.gate import Write, withdrawal
from ...world.items import Draft
from ...world.models import Receipt
from ..files import Entry, origin_of
from .cells import BadCell
from .columns import BadHeader
from .identifying import Names, Usage, attribute_of, minds
from .several import one_for_each_name
from .slips import slips
from .timing import Timing

_ITEM_NUMBER = re.compile(r"^item (\d+)")
_ID = re.compile(r"(?<![\w(:])\w+(?::\w+)+")


class _Undo(Exception):
    pass


def first_mentions(rows: Iterable[Record]) -> dict[str, Record]:
    """Return, for each id, the row that speaks of it earliest in the telling."""
    first: dict[str, Record] = {}
    for row in rows:
        for id in ids_in(row) if row[record.OP] != record.RETRACT else ():
            if id not in first or row[record.TOLD_AT] < first[id][record.TOLD_AT]:
                first[id] = row
    return first


def minted_name(number: int, id: str, name: str, first: Record) -> Draft:
    return Draft(
        number, id, "name", name, "literal", valid_from=ALWAYS,
        told_at=first[record.TOLD_AT], details=origin_of(first) | {MINTED: True},
    )  # fmt: skip


class Batch:
    """A draft's number is its entry's position in `places`."""

    def __init__(
        self,
        world: Writable,
        write: Write,
        defaults: Mapping[str, Any],
        at: When | Period | None,
        *,
        skip: bool,
        progress: Progress = no_progress,
    ) -> None:
        self.world, self.write, self.skip = world, write, skip
        self.given_at, self.warnings = at, dict[str, None]()
        self.progress = progress
        self.defaults = {name: given for name, given in defaults.items() if given is not None}
        self.calendars: list[Calendar] = []
        self.chapters: dict[Time, str] = {}  # the labels of a manuscript that comes with it
        self.places: list[str] = []
        self.cautions: dict[int, str] = {}  # these entries may repeat a row, but not add one
        self.minted: dict[str, str] = {}  # id -> name
        self.matched: dict[str, str] = {}  # name -> id

    def read(
        self,
        entries: Sequence[Entry],
        *,
        in_ids: Collection[int] = (),
        own: Iterable[Record] = (),
        remainder: Remainder | None = None,
    ) -> list[Draft]:
        """The entries numbered `in_ids` come from readers that give ids: their text is text."""
        own = list(own)
        replaced = remainder.replaced if remainder else set()
        timing = Timing(self.write, replaced, self.warn)
        timing.keep_labels(self.chapters)
        for calendar in self.calendars:
            timing.use(calendar)
        entries = timing.settled(entries, self.given_at)
        self.at = period_argument(self.world, "at", self.given_at)
        frame = self.defaults.get("frame")
        self.reader = item_reader(
            self.world, **self.defaults | {"frame": None if minds(frame) else frame}
        )
        items = [self._with_defaults(item) for _, item in entries]
        plain = {n: item for n, item in enumerate(items) if type(item) is dict and n not in in_ids}
        directory = Directory(self.write, own, remainder)
        old = [row for row in own if row[record.SEQ] in replaced]
        self.usages = self._usages([item for item in items if type(item) is dict], old)
        self.names = names = Names(directory, self.usages, frame)
        several = one_for_each_name(plain, names)
        self.entry_of = [n for n in range(len(items)) for _ in several.get(n, [None])]
        items = [one for n, item in enumerate(items) for one in several.get(n, [item])]
        self.places = [entries[n].place for n in self.entry_of]
        plain = {n: item for n, item in enumerate(items) if self.entry_of[n] in plain}
        self._notice_slips(plain)
        names.survey(plain.values())
        drafts = []
        for number, item in enumerate(items):
            self.progress("Checking", number, len(items))
            if number in plain:
                item = names.resolve(item)
                if names.doubt:
                    self.cautions[number] = names.doubt
            elif type(item) is dict and minds(item.get("frame")):
                with contextlib.suppress(BadArgument):
                    item["frame"] = names.frame(item["frame"], in_ids=True)
            if isinstance(item, BadCell):
                for field, reason in item.reasons.items():
                    self.reader.refuse(number, field, reason)
            elif isinstance(item, Exception):
                self.skip = self.skip and not isinstance(item, BadHeader)
                self.reader.refuse(number, "header" if type(item) is BadHeader else "line", item)
            elif draft := self.reader.read(number, item):
                drafts.append(draft)
        return [self._lasting(draft) for draft in drafts]

    def _lasting(self, draft: Draft) -> Draft:
        """A name or a passage does not begin with the chapter that tells it."""
        is_told = any(getattr(each, "kind", "") == TELLING for each in draft.spelt)
        if is_told and self.is_timeless(draft.entity, draft.attribute):
            draft.valid_from = None
        return draft

    def is_timeless(self, entity: str, attribute: str) -> bool:
        """Whether such a fact holds from the start, if it is given no time."""
        usage = self.usages.get(attribute)
        return bool(
            usage and usage.is_timeless and self.write.view().call("may_be_timeless", entity)
        )

    def warn(self, text: str) -> None:
        self.warnings[text] = None

    def _notice_slips(self, items: dict[int, dict[str, Any]]) -> None:
        first = {attribute_of(item)[0]: number for number, item in reversed(items.items())}
        written = itertools.chain(*self.write.index.catalogue().values())
        for name, meant in slips(first, written):
            self.warn(
                f"{self.places[first[name]]}: the property {brief(name)} is not {brief(meant)}, "
                "and is kept apart from it; mend it if that was meant"
            )

    def _with_defaults(self, item: Any) -> Any:
        """A default may be a name too."""
        if type(item) is not dict:
            return item
        if self.given_at is not None and getattr(item.get("valid_from"), "kind", "") == TELLING:
            item = item | {"valid_from": None, "step": None}
        if item.get("frame") is None and "frame" in self.defaults:
            item = item | {"frame": self.defaults["frame"]}
        if item.get("source") is item.get("source_doc") is None and "source" in self.defaults:
            item = item | {"source": self.defaults["source"]}
        return item

    def _usages(self, items: Collection[dict[str, Any]], old: list[Record]) -> dict[str, Usage]:
        """A declaration counts for its whole batch, so any are tried out, in place of the `old`."""
        reader, usages = item_reader(self.world), {}
        about = (item for item in items if str(item.get("entity")).lower().startswith(DECLARATION))
        bare = ({k: item.get(k) for k in ("entity", "attribute", "value")} for item in about)
        declarations = [draft for n, item in enumerate(bare) if (draft := reader.read(n, item))]
        declared = {row[record.ENTITY] for row in old if row[record.ENTITY].startswith(DECLARATION)}
        found = [row for id in sorted(declared) for row in rows_of(self.write.log, id)]
        old = [row for row in standing(self.write, found) if row in old]
        changes = [[withdrawal(n, row, "") for n, row in enumerate(old)], declarations]
        with contextlib.suppress(_Undo), self.write.log.transaction():
            for drafts in filter(None, changes):
                self.write.admit(drafts, skip=True)
            call = self.write.view().call
            for name in {"alias", *(attribute_of(item)[0] for item in items)}:
                hints = {
                    side: set(call("namespace_hint", name, side)) for side in ("entity", "value")
                }
                rules = ("names_thing", "names_nothing", "set_valued", "timeless_by_default")
                thing, nothing, several, timeless = (bool(call(rule, name)) for rule in rules)
                usages[name] = Usage(thing, nothing, hints, several, timeless)
            raise _Undo
        if any(changes):
            self.write.reasoner.rewind()
            self.write.reasoner.read_settings()
        return usages

    def another_number(self, beside: int) -> int:
        if beside in self.cautions:
            self.cautions[len(self.places)] = self.cautions[beside]
        self.places.append(self.places[beside])
        return len(self.places) - 1

    def admit(self, drafts: Sequence[Draft], *, naming: bool = True) -> Receipt:
        """Write the drafts and, with `naming`, the names of what they bring into being."""
        self.progress(f"Writing {len(drafts):,} facts", 0, None)
        write, before = self.write, self.write.index.head
        for number in self.cautions.keys() & {draft.number for draft in drafts}:
            self.reader.refuse(number, "name", self.cautions[number])
        drafts = [draft for draft in drafts if draft.number not in self.cautions]
        try:
            receipt = write.admit(
                drafts, at=self.at, problems=self.reader.problems, skip=self.skip,
                notes=self.reader.notes,
            )  # fmt: skip
        except Rejected as error:
            raise Rejected(self._placed(error.problems)) from None
        write.name_places(self.places)
        self._name_new_things(before, naming)
        cautions = [
            f'the frame {brief(frame)} is nobody\'s mind; for beliefs write "knows: {frame}"'
            for frame in sorted(self.names.loose_frames)
        ]
        fields = {
            "head": write.head,
            "rejected": self._placed(receipt.rejected),
            "canonicalized": self._with_places(receipt.canonicalized),
            "warnings": self._with_places(receipt.warnings)
            + cautions
            + [*self.warnings, *self.names.warnings],
        }
        return Receipt.of_fields(dict(receipt) | fields)

    def _name_new_things(self, before: int, naming: bool) -> None:
        """A name is told with the first fact that speaks of its bearer."""
        names, index = self.names, self.write.index
        seqs = range(before + 1, index.head + 1) if names.linked else ()
        rows = [row for seq in seqs if (row := index.record(seq))]
        first = first_mentions(rows)
        named = names.directory.named | {
            row[record.ENTITY] for row in rows if row[record.ATTRIBUTE] == "name"
        }
        new = (names.new.keys() - names.directory.used) & first.keys()
        self.minted = {id: names.spelling(id) for id in sorted(new)}
        self.matched = {
            name: id for name, id in sorted(names.linked.items())
            if id in first and (id not in new or names.key(name) in names.shortened)
        }  # fmt: skip
        drafts = [
            minted_name(number, id, name, first[id])
            for number, (id, name) in enumerate(self.minted.items())
            if id not in named
        ]
        if drafts and naming:
            self.write.admit(drafts)

    def _placed(self, problems: Iterable[Problem]) -> list[Problem]:
        return [
            problem._replace(place=self.places[problem.item], reason=self._named(problem.reason))
            for problem in problems
        ]

    def _named(self, text: str) -> str:
        """The gate speaks of ids, which the file may never have used."""
        linked = set(self.names.linked.values())
        return _ID.sub(lambda id: self.names.called(id[0]) if id[0] in linked else id[0], text)

    def _with_places(self, notes: Iterable[str]) -> list[str]:
        return [
            _ITEM_NUMBER.sub(lambda n: self.places[int(n[1])], note)
            for note in map(self._named, notes)
        ]
