"""Keeps the page's pieces in step with the files.

One thread watches the files and shows an edit's words at once. Another owns the world. It rereads
first, then answers questions, and then draws sections, and drops a task when a prior one comes.
"""

from __future__ import annotations

import gc
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import Any

from ..api import World
from ..common.interrupts import CANCELLATION
from ..errors import BadFile, Cancelled
from ..formats.following import SECONDS_BETWEEN_LOOKS, FollowedFiles
from ..show.report.page import Part, frame_of, part_of, section_named
from ..show.report.sections import SECTIONS
from ..show.report.study import Study
from ..verbs.reads.manuscript import paragraphs_in
from .correcting import Text
from .pieces import Pieces, drawn
from .preview import Draft, Shown, draft_of
from .questions import answered

_TEXT = "manuscript"
_FIRST = (_TEXT, "findings", "bible")
_MOST_OLD_WORLDS = 3
_NAMES = [name for name in SECTIONS if name != "instruments"] + ["bible"]


@dataclass
class Book:
    """`open` reads the files, and gives each warning to its argument. `explain` words a fault."""

    title: str
    paths: Sequence[str]
    files: FollowedFiles
    perspective: Mapping[str, Any]
    open: Callable[[Callable[[str], object]], AbstractContextManager[World]]
    explain: Callable[[Exception], str]


class Desk:
    def __init__(self, book: Book) -> None:
        self.book, self.pieces = book, Pieces()
        self.text: Text = []  # as the page shows it
        self._turn = threading.Condition()
        self._outdated, self._interrupted, self._closed = (threading.Event() for _ in range(3))
        self._questions: deque[tuple[str, Future[str]]] = deque()
        self._held = ExitStack()
        self._study: Study | None = None
        self._world: World | None = None
        self._saved: Draft = []
        self._read: Draft = []
        self._shown = Shown([])
        self._parts = {name: Part(name, section_named(name).TITLE, None, [], "") for name in _NAMES}
        self._undrawn: list[str] = []
        self._uncollected = 0
        self.pieces.put(reading=True, stale=_NAMES, error="", edits={})

    def ask(self, question: str) -> Future[str]:
        answer: Future[str] = Future()
        with self._turn:
            self._questions.append((question, answer))
            self._interrupted.set()
            self._turn.notify()
        return answer

    def close(self) -> None:
        with self._turn:
            for event in (self._closed, self._outdated, self._interrupted):
                event.set()
            for _, answer in self._questions:
                answer.cancel()
            self._turn.notify()

    def run(self) -> None:
        """Work until `close` or Ctrl-C."""
        threading.Thread(target=self._watch, daemon=True).start()
        with self._held:
            while task := self._next_task():
                token = CANCELLATION.set(task[1])
                try:
                    task[0]()
                except Cancelled:
                    pass
                finally:
                    CANCELLATION.reset(token)

    def _watch(self) -> None:
        while not self._closed.wait(SECONDS_BETWEEN_LOOKS):
            if not self.book.files.was_saved():
                continue
            self.pieces.put(reading=True)
            draft = draft_of(self.book.paths)
            with self._turn:
                self._saved = draft
                self.pieces.put(edits=self._shown.edits(draft), reading=True)
                self._outdated.set()
                self._interrupted.set()
                self._turn.notify()

    def _next_task(self) -> tuple[Callable[[], None], threading.Event] | None:
        """Return the most pressing task, and the event that calls it off."""
        with self._turn:
            self._turn.wait_for(lambda: self._outdated.is_set() or self._questions or self._undrawn)
            if self._closed.is_set():
                return None
            self._interrupted.clear()
            if self._outdated.is_set():
                self._outdated.clear()
                return self._reread, self._outdated
            if self._questions:
                return self._answer, self._outdated
            return self._draw, self._interrupted

    def _reread(self) -> None:
        draft, warnings = self._saved, list[str]()
        if self._uncollected >= _MOST_OLD_WORLDS:  # an editor may save at every pause
            self._collect()
        self._uncollected += 1
        try:
            with ExitStack() as opened, self.book.files.rereading():
                world = opened.enter_context(self.book.open(warnings.append))
                study = Study(world, self.book.perspective)
                self._held.close()
                self._held.push(opened.pop_all())
        except Cancelled:
            raise
        except Exception as error:
            self._put(error=self.book.explain(error), edits={}, reading=False, stale=self._undrawn)
            return
        self._world, self._study, self._read = world, study, draft
        self._undrawn = sorted(_NAMES, key=lambda name: (*_FIRST, name).index(name))
        self._put(error="", warnings=warnings, reading=False, stale=self._undrawn)

    def _put(self, **pieces: Any) -> None:
        with self._turn:
            if self._outdated.is_set():
                raise Cancelled
            self.pieces.put(**pieces)

    def _answer(self) -> None:
        question, answer = self._questions[0]
        outcome: str | Exception
        try:
            if self._world is None:
                raise BadFile("The story has not been read yet.")
            outcome = answered(self._world, self.book.perspective, question)
        except Cancelled:
            raise
        except Exception as error:
            outcome = error
        self._questions.popleft()
        if not answer.set_running_or_notify_cancel():
            return
        if isinstance(outcome, str):
            answer.set_result(outcome)
        else:
            answer.set_exception(outcome)

    def _draw(self) -> None:
        study, (name, *rest) = self._study, self._undrawn
        assert study
        try:
            part = part_of(study, name)
            html = drawn("section.html", part=part, study=study)
        except Cancelled:
            raise
        except Exception as error:  # the other sections are still worth having
            part = self._parts[name]._replace(data=None, instead=self.book.explain(error))
            html = drawn("section.html", part=part, study=study)
        self._parts[name] = part
        frame = frame_of(study, self.book.title, list(self._parts.values()))
        pieces: dict[str, Any] = {f"section:{name}": html, "stale": rest}
        pieces["frame"] = drawn("live.html", style="", script="", **frame)
        shown, text = self._shown, self.text
        if name == _TEXT:
            shown = Shown.of(self._read, study.view())
            text = [(study.chapter(p.told_at), p.text) for p in paragraphs_in(study.view())]
            people = (who for who in study.characters if who.startswith("person:"))
            pieces |= {"edits": {}, "people": sorted(map(study.name, people))}
        with self._turn:
            self._put(**pieces)
            self._undrawn, self._shown, self.text = rest, shown, text
        if name == "findings":  # the writer has what they were waiting for
            self._collect()

    def _collect(self) -> None:
        """A world has cycles, so only a full collection frees an old one."""
        gc.collect()
        self._uncollected = 0
