"""`ingest` with no model: the reader's facts, written in one transaction."""

from __future__ import annotations

import hashlib
import itertools
import json
import math
from pathlib import Path

from ....common.chronology.steps import SUBSTEP
from ....common.ids import CANON, row_seq
from ....common.progress import report_stage
from ....common.times import Time, is_real
from ....world.access import Writable, item_reader, reading, reasoner_of, writing
from ....world.models import Fact
from ..documents.model import Book
from ..documents.outline import book_of
from ..documents.plain import blocks_of
from ..options import Options
from ..recording import keep, recall
from ..results import Ingested, Progress
from .keeping import keep_text
from .parsing import parse
from .story import Story, known_to
from .timing import details_of, timed


def _places(book: Book, latest: Time) -> dict[Time, int]:
    """Count on from what has been told, unless the text's own chapters come after it already."""
    places = [chapter.told_at for chapter in book.chapters()]
    if not latest or min(places, default=latest) > latest:
        return {}
    return {place: n for n, place in enumerate(places, max(0, math.floor(latest)) + 1)}


def _write(world: Writable, text: str, options: Options, key: str) -> dict[str, object]:
    def report(_stage: str, done: int, total: int | None) -> None:
        if options.progress:
            options.progress(Progress("parsing", done, total or 0))

    book = book_of(blocks_of(text))
    parsed, given = parse(book, options.pipeline, report), options.fields
    with writing(world) as write:
        if (earlier := recall(write.log, key)) is not None:
            return earlier
        view, reasoner = write.view(), reasoner_of(world)
        story = Story(parsed, known_to(view), options.reader_rules, report_stage)
        readings = story.readings()
        moments = [time for time in view.call("moment") if is_real(time)]
        start = max([write.cursor(None), *moments]) if options.at is None else options.at - 1
        told = _places(book, view.one("latest_telling") or 0)
        items = timed(readings, Path(options.title).stem or key[-6:], start)
        last = max((item.get("valid_from", start) for item in items), default=start)
        spacing = min(SUBSTEP, 1 / (last - start + 1))
        reader, drafts = item_reader(world, frame=given.get("frame")), []
        for number, (item, read) in enumerate(zip(items, readings, strict=True)):
            item["told_at"] = given.get("told_at", told.get(read.chapter.place, read.chapter))
            if "valid_from" in item and (options.at is not None or reasoner.tracking):
                # The text's present is its end, so that a read at that time sees all of it.
                item["step"] = round(1 - (last - item["valid_from"]) * spacing, 9)
                item["valid_from"] = write.now if options.at is None else options.at
            if draft := reader.read(number, item):
                draft.source = draft.source or given.get("source", "")
                draft.details = (draft.details or {}) | details_of(read)
                drafts.append(draft)
        receipt = write.admit(drafts, problems=reader.problems, skip=True)
        paragraphs = [
            each._replace(told_at=given.get("told_at", told.get(each.told_at, each.told_at)))
            for each in story.text()
        ]
        placed = [(("", readings[draft.number].line), draft) for draft in drafts]
        keep_text(write, key, given.get("frame", CANON), paragraphs, placed)
        if not reasoner.tracking and (options.at is not None or last > start):
            write.log.set("cursor", last if options.at is None else options.at)
        warnings = [
            f"line {readings[problem.item].line}: not kept: {problem.reason}"
            for problem in receipt.rejected
        ]
        return keep(write, key, {"ids": receipt.ids, "warnings": warnings})


def ingest_by_rules(world: Writable, text: str, options: Options) -> Ingested:
    """A text that was read with the same arguments is passed over, unless `again` is set."""
    log, fields = reasoner_of(world).log, {"frame": CANON} | options.fields
    for run in itertools.count():
        identity = json.dumps([text, run, options.at, fields], sort_keys=True)
        key = f"manuscript:{hashlib.sha256(identity.encode()).hexdigest()[:32]}"
        with reading(world):
            earlier = recall(log, key)
        if earlier is None or not options.again:
            break
    kept = earlier or (_write(world, text, options, key) if text.strip() else {})
    ids, warnings = kept.get("ids", []), kept.get("warnings", [])
    assert isinstance(ids, list)
    with reading(world) as view:
        rows = (view.reasoner.index.record(row_seq(id) or 0) for id in ids)
        facts = [Fact.of(row, view.chronology) for row in rows if row]
    receipt = {"ids": ids, "head": log.last_change(), "rejected": [], "canonicalized": []}
    counts = {"repeated": 0, "chunks": int(bool(kept)), "resumed": int(earlier is not None)}
    rest = {"warnings": warnings, "replayed": earlier is not None, "facts": facts, "refusals": []}
    return Ingested.of_fields(receipt | counts | rest | {"dry_run": options.dry_run})
