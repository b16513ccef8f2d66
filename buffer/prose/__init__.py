"""The verbs that use a model on prose. A model proposes, the gate admits, and rules answer."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Self, Unpack

from ..errors import BadArgument, StorageError
from ..text import brief, printable
from ..times import When
from ..world.ask import Asking
from ..world.ask.answer import Answer
from ..world.ask.parsing import Unparsed, parse
from ..world.base import count_argument
from ..world.core import Core, Model
from ..world.items import checked_text
from ..world.perspective import Perspective
from ..world.writes import Writes
from .chunks import CHUNK_SIZE, checked_prose, cut
from .results import Ingested, Progress, Refusals


def checked_parallel(model: Model, given: int | None) -> int:
    """A plain function may not be safe in threads, so it is called in turn unless it says so."""
    return count_argument("parallel", getattr(model, "parallel", 1) if given is None else given, 1)


def _note(name: str, given: str | None) -> str:
    try:
        return "" if given is None else printable(checked_text(given, name).strip())
    except BadArgument as error:
        raise BadArgument(f"{error}.") from None


class FreeAsking(Asking):
    def _current_model(self) -> Model | None:
        raise NotImplementedError

    def ask(self, question: str, **perspective: Unpack[Perspective]) -> Answer:
        """Answer a question such as "where was the gem at 4 according to ryder".

        Asked in a frame other than canon, it cannot read outside that frame. If the world has a
        model, a question that does not parse is translated: see the answer's `translation`.
        """
        try:
            parsed = parse(question)
        except Unparsed as error:
            model, unparsed = self._current_model(), error
            if model is None:
                raise
        else:
            return self._answer(parsed, perspective)
        from .translating import answer_freely

        return answer_freely(self, model, question, perspective, unparsed)


class ProseVerbs(Core, Writes, FreeAsking):
    def _current_model(self) -> Model | None:
        return self.model

    def ingest(
        self,
        text: str,
        source: str | None = None,
        at: When | None = None,
        told_at: float | None = None,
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
        examine: Callable[[Self, int], object] | None = None,
    ) -> Ingested:
        """Have the model read prose, and write the facts that it can quote and the gate admits.

        `source` is a speaker or document in the world. Narration has none: name it by `title`.
        `at` is the text's present. Without `told_at`, each chunk is the next place in the telling.
        A chunk that was read with the same arguments is passed over, unless `again` is set.
        `examine(world, head_before)` is called at the end, while a dry run's world is still open.
        """
        from .consulting import required
        from .reading import Options, Reading

        chunks = cut(checked_prose(text), count_argument("chunk_size", chunk_size, 100))
        fields = self._item_reader(frame=frame, source=source, told_at=told_at).defaults
        for name, given in (("progress", progress), ("examine", examine)):
            if given is not None and not callable(given):
                raise BadArgument(f"{name} must be a function; got {brief(given)}.")
        model = required(self.model, "Reading prose")
        options = Options(
            fields, self._time("at", at), _note("title", title),
            _note("time_convention", time_convention),
            None if max_items is None else count_argument("max_items", max_items, 1),
            checked_parallel(model, parallel), progress, bool(again), bool(dry_run),
        )  # fmt: skip
        if self._reasoner.log.read_only and not dry_run:
            raise StorageError(
                f"{self._reasoner.log.name} was opened read-only. Open it without read_only, or "
                "make a dry run."
            )
        with self._fork() if dry_run else contextlib.nullcontext(self) as world:
            before = world.head
            ingested = Reading(world, model, chunks, options).run()
            if examine:
                examine(world, before)
            return ingested

    def refusals(self) -> Refusals:
        """What a model proposed and `ingest` refused, oldest first. `retract` dismisses one."""
        from .recording import read_refusals

        with self._lock:
            return Refusals(read_refusals(self._view({})))
