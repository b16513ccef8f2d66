"""The verbs that read prose: `ingest`, `refusals` and `audit`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Unpack

from ...common.times import When
from ...errors import BadArgument, StorageError
from ...text import brief, printable
from ...verbs.arguments import count_argument
from ...world.access import (
    Model,
    Readable,
    W,
    Writable,
    fork,
    item_reader,
    model_of,
    reading,
    reasoner_of,
    time_argument,
)
from ...world.items import checked_text
from ...world.perspective import Perspective
from .chunks import CHUNK_SIZE, checked_prose
from .results import Audit, Estimate, Ingested, Progress, Refusals


def checked_parallel(model: Model | None, given: int | None) -> int:
    """A plain function may not be safe in threads, so it is called in turn unless it says so."""
    return count_argument("parallel", getattr(model, "parallel", 1) if given is None else given, 1)


def _note(name: str, given: str | None) -> str:
    try:
        return "" if given is None else printable(checked_text(given, name).strip())
    except BadArgument as error:
        raise BadArgument(f"{error}.") from None


def ingest(
    world: W,
    text: str,
    source: str | None = None,
    at: When | None = None,
    told_at: float | str | None = None,
    frame: str | None = None,
    *,
    title: str | None = None,
    time_convention: str | None = None,
    dry_run: bool = False,
    again: bool = False,
    chunk_size: int = CHUNK_SIZE,
    max_items: int | None = None,
    parallel: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    estimate: Callable[[Estimate], object] | None = None,
    examine: Callable[[W, int], object] | None = None,
    pipeline: str | None = None,
    reader_rules: str = "",
) -> Ingested:
    """Read prose, and write the facts that can be quoted from it and that the gate admits.

    With no model, rules read it: `pipeline` names spaCy's, and `reader_rules` add to the reader's.
    `source` is a speaker or document in the world. Narration has none: name it by `title`.
    `at` is the text's present. Without `told_at`, each chapter is its own place in the telling.
    A chunk that was read with the same arguments is passed over, unless `again` is set.
    `estimate` is given the calls and tokens that a model will need, before the first call.
    `examine(world, head_before)` is called at the end, while a dry run's world is still open.
    """
    from .options import Options
    from .reader.ingesting import ingest_by_rules
    from .reading import Ingestion

    prose, size = checked_prose(text), count_argument("chunk_size", chunk_size, 100)
    fields = item_reader(world, frame=frame, source=source, told_at=told_at).defaults
    for name, given in (("progress", progress), ("estimate", estimate), ("examine", examine)):
        if given is not None and not callable(given):
            raise BadArgument(f"{name} must be a function; got {brief(given)}.")
    for name, words in (("pipeline", pipeline or ""), ("reader_rules", reader_rules)):
        if not isinstance(words, str):
            raise BadArgument(f"{name} must be text; got {brief(words)}.")
    model = world.model
    options = Options(
        fields, time_argument(world, "at", at), _note("title", title),
        _note("time_convention", time_convention),
        None if max_items is None else count_argument("max_items", max_items, 1),
        checked_parallel(model, parallel), progress, bool(again), bool(dry_run),
        pipeline, reader_rules, estimate,
    )  # fmt: skip
    if reasoner_of(world).log.read_only and not dry_run:
        raise StorageError(
            f"{reasoner_of(world).log.name} was opened read-only. Open it without read_only, or "
            "make a dry run."
        )
    with fork(world) if dry_run else contextlib.nullcontext(world) as world:
        before = world.head
        ingested = (
            ingest_by_rules(world, text, options)
            if model is None
            else Ingestion(world, model, prose, size, options).run()
        )
        if examine:
            examine(world, before)
        return ingested


def refusals(world: Writable) -> Refusals:
    """What a model proposed and `ingest` refused, oldest first. `retract` dismisses one."""
    from .recording import read_refusals

    with reading(world) as view:
        return Refusals(read_refusals(view))


def audit(world: Readable, prose: str, **perspective: Unpack[Perspective]) -> Audit:
    """The facts in a narrator's prose that this frame does not license. Nothing is written."""
    from .auditing import unlicensed
    from .consulting import required

    text, model = checked_prose(prose), required(model_of(world), "An audit")
    return unlicensed(world, model, text, perspective, checked_parallel(model, None))
