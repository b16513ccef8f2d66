"""From a text to a world: the registry chunk by chunk, then the facts, recorded in order."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...common.chronology.axis import DATES
from ...common.ids import CANON, row_seq
from ...common.times import Time
from ...errors import BadAnswer, BadArgument, ModelError, Problem
from ...log import record
from ...text import clipped, counted, printable
from ...world.access import Model, Writable, locked, reading, reasoner_of, view_of, writing
from ...world.items import ItemReader
from ...world.models import Fact
from . import prompts, recording
from .consulting import Reply, as_finished, consult, proposed_facts
from .options import Options
from .quotes import Chunk
from .reader.briefing import briefs
from .reader.story import known_to
from .recording import keep, recall
from .registry import Registry, ids_in, listed
from .results import Ingested, Progress
from .screening import Screen, attribute_is, texts, time_given
from .survey import register

_RECENT_ROWS = 20


@dataclass
class Part:
    """A chunk on its way. It has a `receipt` once it is recorded."""

    chunk: Chunk
    key: str
    receipt: dict[str, Any] | None = None
    screen: Screen | None = None
    prompt: str = ""
    now: Time = 0
    cast: list[str] = field(default_factory=list)
    facts: list[Any] | None = None
    brief: str = ""  # what the built-in reader found in it
    declined: str = ""  # the reason, if the model would not or could not read it


class Ingestion:
    """No lock is held while the model thinks, and only the caller's thread touches the world."""

    def __init__(self, world: Writable, model: Model, chunks: list[str], options: Options) -> None:
        self.world, self.model, self.options = world, model, options
        self.reasoner, self.log = reasoner_of(world), reasoner_of(world).log
        self.frame = options.fields.get("frame", CANON)
        with locked(world):
            for run in itertools.count():
                self.parts = self._parts(chunks, run)
                if not (options.again and chunks and all(part.receipt for part in self.parts)):
                    break
        self.resumed = sum(part.receipt is not None for part in self.parts)
        self.convention = options.convention
        self.has_answered = self.resumed > 0

    def _parts(self, chunks: list[str], run: int) -> list[Part]:
        parts, seen = [], Counter[str]()
        for number, text in enumerate(chunks, 1):
            seen[text] += 1
            fields = {"frame": CANON} | self.options.fields
            identity = json.dumps([text, seen[text], run, self.options.at, fields], sort_keys=True)
            key = f"prose:{hashlib.sha256(identity.encode()).hexdigest()[:32]}"
            parts.append(Part(Chunk(text, number), key, recall(self.log, key)))
        return parts

    def run(self) -> Ingested:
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

    def _asked(self, part: Part, ask: Callable[..., Any], prompt: str, schema: Reply) -> Any:
        """A chunk that the model declines costs only itself. A model that has never yet given a
        usable answer, or that needs more room, is the user's to mend."""
        try:
            reply = ask(self.model, prompt, self._schema(schema))
        except BadAnswer as error:
            if error.cut_off or (error.malformed and not self.has_answered):
                raise
            part.declined = str(error)
            return []
        self.has_answered = True
        return reply

    def _report(self, stage: Any, done: int) -> None:
        if self.options.progress:
            self.options.progress(Progress(stage, done, len(self.parts)))

    def _survey(self) -> None:
        """In order, since each chunk must be told the ids that the ones before it chose."""
        with locked(self.world):
            views = [view_of(self.world, {"frame": f}) for f in dict.fromkeys([CANON, self.frame])]
            registry, cast = Registry(*views), self._recent()
            self.convention = self.convention or recording.time_convention(views[0])
            now = self.reasoner.now() if self.reasoner.tracking else self.world.cursor
            told = self.options.fields.get("told_at")
            latest = max(v.one("latest_telling") or 0 for v in views) if told is None else told
            cast_so_far = known_to(views[-1])
        texts_read = [part.chunk.text for part in self.parts]
        found = briefs(texts_read, cast_so_far, self.options.pipeline, self.options.reader_rules)
        for part, brief in zip(self.parts, found, strict=True):
            part.brief = brief
        now = now if self.options.at is None else self.options.at
        for part in self.parts:
            with locked(self.world):
                plan = recall(self.log, f"{part.key}:registry")
            if plan is None:
                known = listed(registry.relevant(part.chunk, cast))
                prompt = prompts.for_registry(
                    part.chunk.text, known, self.convention, now, part.brief
                )
                reply = self._asked(part, consult, prompt, prompts.REGISTRY) or {}
                plan = {"reply": reply, "now": self._present(reply, now, part.chunk.number)}
                plan |= {"declined": part.declined} if part.declined else {}
                plan["told_at"] = math.floor(latest) + 1 if told is None else told
                with writing(self.world) as write:
                    plan = keep(write, f"{part.key}:registry", plan)
            now, latest = plan["now"], max(latest, plan["told_at"])
            self.convention = self.convention or _convention_in(plan["reply"])
            if part.receipt is None:
                self._prepare(part, plan, registry, cast)
                cast = part.cast
            self._report("registry", part.chunk.number)

    def _recent(self) -> list[str]:
        """What the last turn was about."""
        index = self.reasoner.index
        rows = filter(None, map(index.record, sorted(index.detailed("quote"))[-_RECENT_ROWS:]))
        return [e for row in rows for e in ids_in(row[record.ENTITY], row[record.VALUE])]

    def _present(self, reply: Reply, before: Time, number: int) -> Time:
        """The time of a chunk's undated facts. It never runs backwards."""
        fixed = self.options.at is not None or self.reasoner.tracking
        if self.reasoner.tracking or (fixed and number == 1):
            return before
        with contextlib.suppress(BadArgument):
            said = self.reasoner.chronology.period(time_given(reply.get("now")))
            if said.start > before or (said.kind == DATES and not before):
                return said.start
        is_dated = self.reasoner.chronology.kind == DATES
        has_clock = fixed or is_dated or self.convention or _convention_in(reply)
        return before if has_clock or number == 1 else before + 1

    def _prepare(self, part: Part, plan: Reply, registry: Registry, recent: list[str]) -> None:
        fields = self.options.fields | {"told_at": plan["told_at"]}
        reader = ItemReader(self.reasoner.settings["world_id"], self.reasoner.chronology, fields)
        part.screen = Screen(part.chunk, registry, reader, partial(attribute_is, self.world))
        part.now, part.cast = plan["now"], register(part.screen, plan["reply"])
        known = listed(registry.relevant(part.chunk, [*part.cast, *recent]))
        part.prompt = prompts.for_facts(
            part.chunk.text, known, self.convention, part.now, part.brief
        )
        with locked(self.world):
            kept = recall(self.log, f"{part.key}:facts") or {}
        part.declined = plan.get("declined") or kept.get("declined", "")
        part.facts = [] if part.declined else kept.get("reply")

    def _extract(self) -> None:
        jobs = {
            place: partial(self._asked, part, proposed_facts, part.prompt, prompts.FACTS)
            for place, part in enumerate(self.parts)
            if part.receipt is None and part.facts is None
        }
        self._record_ready()
        for place, facts in as_finished(jobs, self.options.parallel):
            part = self.parts[place]
            part.facts = facts
            self._record_ready()
            if part.receipt is None:  # it must wait its turn, and should survive a crash meanwhile
                with writing(self.world) as write:
                    keep(write, f"{part.key}:facts", {"reply": facts, "declined": part.declined})

    def _record_ready(self) -> None:
        for part in (part for part in self.parts if part.receipt is None):
            if part.facts is None or part.screen is None:
                return
            if part.declined:
                part.screen.refuse(clipped(part.chunk.text, 200), "chunk", part.declined)
            for item in part.facts:
                part.screen.propose(item)
            part.receipt = self._record(part, part.screen)
            self._report("facts", part.chunk.number)

    def _record(self, part: Part, screen: Screen) -> dict[str, Any]:
        with writing(self.world) as write:
            if (earlier := recall(self.log, part.key)) is not None:
                return earlier
            fields = recording.record_chunk(write, screen, part.now, self.options.title)
            if part.declined:
                fields["warnings"].append(f"chunk {part.chunk.number}: not read. {part.declined}")
            if len(part.facts or ()) == self.options.max_items:
                full = "the model reached max_items, so facts may be missing"
                fields["warnings"].append(f"chunk {part.chunk.number}: {full}")
            if self.convention not in ("", recording.time_convention(write.view())):
                recording.set_aside(write, recording.CONVENTION, "time", self.convention)
            moved = not self.reasoner.tracking and bool(part.now) and part.now > write.cursor(None)
            if moved or self.options.at is not None:
                write.log.set("cursor", part.now)
            return keep(write, part.key, fields)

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
