"""From a text to a world: the registry chunk by chunk, then the facts, recorded in order."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...common.chronology.axis import DATES
from ...common.chronology.chapters import Label
from ...common.ids import CANON, row_seq
from ...common.times import Time
from ...errors import BadAnswer, BadArgument, ModelError, Problem
from ...log import record
from ...log.texts import Paragraph
from ...text import clipped, counted, printable
from ...world.access import Model, Writable, locked, reading, reasoner_of, view_of, writing
from ...world.items import ItemReader
from ...world.models import Fact
from . import placing, prompts, recording
from .chunks import by_chapter
from .consulting import Reply, as_finished, consult, proposed
from .descriptions import Describer
from .documents.outline import book_of
from .documents.plain import blocks_of
from .options import Options
from .quotes import Chunk
from .reader.keeping import in_sentences, keep_text, with_names
from .reader.parsing import paragraphs
from .recording import keep, recall
from .registry import Registry, ids_in, listed
from .results import Estimate, Ingested, Progress
from .screening import Screen, attribute_is, texts, time_given
from .survey import register

_RECENT_ROWS = 20
_SHORTEST_CLAUSE = 10  # characters
# For the estimate: bytes in a token, a usual list of known things, and replies against their text.
_TOKEN, _KNOWN, _REGISTRY_REPLY, _FACTS_REPLY = 4, 1500, 0.6, 4


@dataclass
class Part:
    """A chunk on its way. It has a `receipt` once it is recorded."""

    chunk: Chunk
    chapter: Label
    key: str
    receipt: dict[str, Any] | None
    plan: Reply | None  # the registry's reply, and what was settled with it
    screen: Screen | None = None
    prompt: str = ""
    now: Time = 0
    end: Time = 0
    cast: list[str] = field(default_factory=list)
    reply: Reply | None = None
    declined: str = ""  # the reason, if the model would not or could not read it
    text: list[Paragraph] = field(default_factory=list)


class Ingestion:
    """No lock is held while the model thinks, and only the caller's thread touches the world."""

    def __init__(
        self, world: Writable, model: Model, text: str, size: int, options: Options
    ) -> None:
        chunks = list(by_chapter(text, size))
        self.world, self.model, self.options = world, model, options
        self.reasoner, self.log = reasoner_of(world), reasoner_of(world).log
        self.frame = options.fields.get("frame", CANON)
        with locked(world):
            for run in itertools.count():
                self.parts = self._parts(chunks, run)
                if not (options.again and chunks and all(part.receipt for part in self.parts)):
                    break
            view, lists = view_of(world), ("dimension", "condition", "lasting")
            self.words = {name: sorted(view.call("offered_word", name)) for name in lists}
        lines = [part.chunk.line for part in self.parts]
        for each in in_sentences(list(paragraphs(book_of(blocks_of(text))))) if lines else ():
            self.parts[max(0, bisect_right(lines, each.line) - 1)].text.append(each)
        self.schema = prompts.story_schema(self.words)
        self.resumed = sum(part.receipt is not None for part in self.parts)
        self.convention = options.convention
        self.has_answered = self.resumed > 0

    def _parts(self, chunks: list[tuple[Label, Chunk]], run: int) -> list[Part]:
        parts, seen = [], Counter[str]()
        for chapter, chunk in chunks:
            text = chunk.text
            seen[text] += 1
            fields = {"frame": CANON} | self.options.fields
            identity = json.dumps([text, seen[text], run, self.options.at, fields], sort_keys=True)
            key = f"prose:{hashlib.sha256(identity.encode()).hexdigest()[:32]}"
            kept = recall(self.log, key), recall(self.log, f"{key}:registry")
            parts.append(Part(chunk, chapter, key, *kept))
        return parts

    def _estimate(self) -> Estimate:
        waiting, sent, back = [part for part in self.parts if part.receipt is None], [], 0.0
        registry = prompts.for_registry("", "", "", 0) + json.dumps(prompts.REGISTRY)
        facts = prompts.for_facts("", "", "", 0, self.words) + json.dumps(self.schema)
        for part in waiting:
            with locked(self.world):
                answered = recall(self.log, f"{part.key}:facts")
            size = len(part.chunk.text.encode())
            for kept, task, share in (
                (part.plan, registry, _REGISTRY_REPLY),
                (answered, facts, _FACTS_REPLY),
            ):
                if kept is None:
                    sent.append(len(task) + _KNOWN + size)
                    back += size * share
        return Estimate(len(waiting), len(sent), sum(sent) // _TOKEN, int(back) // _TOKEN)

    def run(self) -> Ingested:
        if self.options.estimate:
            self.options.estimate(self._estimate())
        try:
            if self.resumed < len(self.parts):
                self._survey()
                self._extract()
        except ModelError as error:
            done = sum(part.receipt is not None for part in self.parts)
            kept = f"{done} of {counted(len(self.parts), 'chunk')} recorded"
            note = "Nothing was written" if self.options.dry_run else f"{kept}; run again to go on"
            if getattr(error, "cut_off", False):
                note += ". If the model repeats itself, set max_items (--max-items)"
            error.args = (f"{error}\n{note}.",)
            raise
        return self._result()

    def _schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return prompts.limited(schema, self.options.max_items)

    def _asked(self, part: Part, ask: Callable[..., Reply], prompt: str, schema: Reply) -> Reply:
        """A chunk that the model declines costs only itself. A model that has never yet given a
        usable answer, or that needs more room, is the user's to mend."""
        try:
            reply = ask(self.model, prompt, self._schema(schema))
        except BadAnswer as error:
            if error.cut_off or (error.malformed and not self.has_answered):
                raise
            part.declined = str(error)
            return {}
        self.has_answered = True
        return reply

    def _report(self, stage: Any, done: int) -> None:
        if self.options.progress:
            self.options.progress(Progress(stage, done, len(self.parts)))

    def _survey(self) -> None:
        """In order, since each chunk must be told the ids that the ones before it chose.

        A resumed reading starts from the world as it first found it, and so sends the same prompts.
        """
        with locked(self.world):
            begun = (
                part.plan.get("head_before")
                for part in self.parts
                if part.plan and not part.receipt
            )
            head = next((each for each in begun if each is not None), self.world.head)
            frames = dict.fromkeys([CANON, self.frame])
            views = [view_of(self.world, {"frame": f, "asserted_as_of": head}) for f in frames]
            registry, cast = Registry(*views), self._recent(head)
            self.convention = self.convention or recording.time_convention(views[0])
            now = self.reasoner.now() if self.reasoner.tracking else self.world.cursor
            told = self._tellings(max(view.one("latest_telling") or 0 for view in views))
        now = now if self.options.at is None else self.options.at
        for part in self.parts:
            plan = part.plan
            if plan is None:
                known = listed(registry.relevant(part.chunk, cast))
                prompt = prompts.for_registry(
                    part.chunk.text, known, self.convention, self._clock(now)
                )
                reply = self._asked(part, consult, prompt, prompts.REGISTRY)
                plan = {"reply": reply, "now": self._present(reply, now, part.chunk.number)}
                plan |= {"declined": part.declined} if part.declined else {}
                plan |= {"told_at": told[part.chapter].place, "head_before": head}
                with writing(self.world) as write:
                    plan = keep(write, f"{part.key}:registry", plan)
            part.now = plan["now"]
            now = part.end = self._later(plan["reply"].get("ends"), part.now) or part.now
            self.convention = self.convention or _convention_in(plan["reply"])
            if part.receipt is None or plan.get("head_before") == head:
                self._prepare(part, plan, told[part.chapter], registry, cast)
                cast = part.cast
            self._report("registry", part.chunk.number)

    def _clock(self, now: Time) -> Time | None:
        """The time to tell a model. Where it only counts chunks, it means nothing to one."""
        is_set = self.options.at is not None or self.reasoner.tracking or self.convention
        return now if is_set or self.reasoner.chronology.kind == DATES else None

    def _tellings(self, latest: Time) -> dict[Label, Label]:
        chapters = [part.chapter for part in self.parts]
        if "told_at" in self.options.fields:
            return dict.fromkeys(chapters, Label(self.options.fields["told_at"]))
        earlier = {part.chapter: part.plan["told_at"] for part in self.parts if part.plan}
        return placing.tellings(chapters, earlier, latest)

    def _recent(self, head: int) -> list[str]:
        """What the last turn was about."""
        index = self.reasoner.index
        quoted = sorted(seq for seq in index.detailed("quote") if seq <= head)
        rows = filter(None, map(index.record, quoted[-_RECENT_ROWS:]))
        return [e for row in rows for e in ids_in(row[record.ENTITY], row[record.VALUE])]

    def _later(self, given: object, before: Time) -> Time | None:
        """A time that the model gave, if it is one and moves the clock on."""
        with contextlib.suppress(BadArgument):
            said = self.reasoner.chronology.period(time_given(given))
            if said.start > before or (said.kind == DATES and not before):
                return None if self.reasoner.tracking else said.start
        return None

    def _present(self, reply: Reply, before: Time, number: int) -> Time:
        """The time of a chunk's undated facts. It never runs backwards."""
        fixed = self.options.at is not None or self.reasoner.tracking
        if self.reasoner.tracking or (fixed and number == 1):
            return before
        if (said := self._later(reply.get("now"), before)) is not None:
            return said
        is_dated = self.reasoner.chronology.kind == DATES
        has_clock = fixed or is_dated or self.convention or _convention_in(reply)
        return before if has_clock or number == 1 else before + 1

    def _prepare(
        self, part: Part, plan: Reply, told: Label, registry: Registry, recent: list[str]
    ) -> None:
        fields = self.options.fields | {"told_at": told}
        reader = ItemReader(self.reasoner.settings["world_id"], self.reasoner.chronology, fields)
        part.screen = Screen(part.chunk, registry, reader, partial(attribute_is, self.world))
        part.cast = register(part.screen, plan["reply"])
        known = listed(registry.relevant(part.chunk, [*part.cast, *recent]))
        names = registry.sole_names(each.id for each in registry.relevant(part.chunk, part.cast))
        part.text = [with_names(each, names)._replace(told_at=told.place) for each in part.text]
        part.prompt = prompts.for_facts(
            part.chunk.text, known, self.convention, self._clock(part.now), self.words
        )
        with locked(self.world):
            kept = recall(self.log, f"{part.key}:facts") or {}
        part.declined = plan.get("declined") or kept.get("declined", "")
        reply = {} if part.declined else kept.get("reply")
        part.reply = reply if isinstance(reply, dict) else None

    def _extract(self) -> None:
        jobs = {
            place: partial(self._asked, part, proposed, part.prompt, self.schema)
            for place, part in enumerate(self.parts)
            if part.receipt is None and part.reply is None
        }
        self._record_ready()
        for place, reply in as_finished(jobs, self.options.parallel):
            part = self.parts[place]
            part.reply = reply
            self._record_ready()
            if part.receipt is None:  # it must wait its turn, and should survive a crash meanwhile
                with writing(self.world) as write:
                    keep(write, f"{part.key}:facts", {"reply": reply, "declined": part.declined})

    def _record_ready(self) -> None:
        for part in (part for part in self.parts if part.receipt is None):
            if part.reply is None or part.screen is None:
                return
            if part.declined:
                part.screen.refuse(clipped(part.chunk.text, 200), "chunk", part.declined)
            part.receipt = self._record(part, part.screen, part.reply)
            self._report("facts", part.chunk.number)

    def _record(self, part: Part, screen: Screen, reply: Reply) -> dict[str, Any]:
        with writing(self.world) as write:
            if (earlier := recall(self.log, part.key)) is not None:
                return earlier
            view = write.view(frame=self.frame)
            describer = Describer(screen, write.index.head, view.one("last_scene"))
            admissions = describer.propose(reply)
            slot, later = self._slot(part)
            end = part.now if self.reasoner.tracking else placing.reached(screen, part.end)
            present = placing.undated(screen, view, part.now)
            placing.put_in_order(screen, present, describer.placed, slot, later)
            axis = self.reasoner.chronology
            now = part.now if slot[1] == 1 else axis.position(axis.period(slot[0]), slot[1])
            fields = recording.record_chunk(write, screen, now, self.options.title, admissions)
            if end > slot[0] or slot[1] > 1:
                fields["next_slot"] = max((end, 2), (slot[0], slot[1] + 1))
            if part.declined:
                fields["warnings"].append(f"chunk {part.chunk.number}: not read. {part.declined}")
            if self.options.max_items in [len(v) for v in reply.values() if isinstance(v, list)]:
                full = "the model reached max_items, so facts may be missing"
                fields["warnings"].append(f"chunk {part.chunk.number}: {full}")
            if self.convention not in ("", recording.time_convention(write.view())):
                recording.set_aside(write, recording.CONVENTION, "time", self.convention)
            now = max(now, end)
            keep_text(write, part.key, self.frame, [p._replace(time=now) for p in part.text])
            moved = not self.reasoner.tracking and bool(now) and now > write.cursor(None)
            if moved or self.options.at is not None:
                write.log.set("cursor", now)
            return keep(write, part.key, fields)

    def _slot(self, part: Part) -> tuple[placing.Slot, int]:
        """Where a chunk's undated facts end, and how many later ones may end there too.

        They follow the last time that the chunk before it reached.
        """
        place = part.chunk.number - 1
        before = (self.parts[place - 1].receipt or {}) if place else {}
        moment, step = max((part.now, 1), tuple(before.get("next_slot", (part.now, 1))))
        sharing = itertools.takewhile(lambda p: p.now == part.now, self.parts[place + 1 :])
        later = (
            sum(len(other.chunk.text) // _SHORTEST_CLAUSE + 1 for other in sharing)
            if step == 1
            else 0
        )
        return (moment, step), later

    def _result(self) -> Ingested:
        def every(name: str) -> list[Any]:
            return [entry for part in self.parts for entry in (part.receipt or {})[name]]

        with reading(self.world) as view:
            rows = [self.reasoner.index.record(row_seq(id) or 0) for id in every("ids")]
            fields = {
                "ids": every("ids"),
                "head": self.reasoner.log.last_change(),
                "rejected": [Problem(**problem) for problem in every("rejected")],
                "canonicalized": every("canonicalized"),
                "warnings": every("warnings"),
                "replayed": 0 < self.resumed == len(self.parts),
                "facts": [Fact.of(row, view.chronology) for row in rows if row],
                "refusals": recording.read_refusals(view, every("refusals")),
                "repeated": sum((part.receipt or {})["repeated"] for part in self.parts),
                "chunks": len(self.parts),
                "resumed": self.resumed,
                "dry_run": self.options.dry_run,
            }
        return Ingested.of_fields(fields)


def _convention_in(reply: Reply) -> str:
    words = " ".join(texts(reply.get("time_convention"))).split()
    return printable(clipped(" ".join(words))) if len(words) > 1 else ""
