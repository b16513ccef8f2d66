"""Reads from a terminal, with editing, history, colour and completion."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from ...common.diskcache import state_folder
from ...text import clipped, printable
from .completion import WorldCompleter
from .lexer import FabulogLexer
from .state import State
from .typed import is_complete, pieces

# The terminal's own colours suit both light and dark backgrounds.
_STYLE = {
    "prompt": "bold",
    "perspective": "ansiyellow",
    "pygments.comment": "ansibrightblack",
    "pygments.keyword": "ansiblue bold",
    "pygments.name.function": "ansigreen",
    "pygments.name.variable": "ansired",
    "pygments.literal.string": "ansiyellow",
    "pygments.literal.string.symbol": "ansicyan",
    "pygments.literal.number": "ansiblue",
}


class _History(FileHistory):
    """A full disk or a missing folder loses the history, and nothing else."""

    def load_history_strings(self) -> Iterable[str]:
        with contextlib.suppress(OSError):
            return super().load_history_strings()
        return []

    def store_string(self, string: str) -> None:
        with contextlib.suppress(OSError, UnicodeError):
            super().store_string(string)


def _history() -> History:
    try:
        folder = state_folder()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        (folder / "history").touch(mode=0o600)
    except (OSError, RuntimeError):
        return InMemoryHistory()
    return _History(folder / "history")


def _enter(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_state = None
    if is_complete(pieces(buffer.text)[-1]):
        buffer.validate_and_handle()
    else:
        buffer.insert_text("\n")


class Prompt:
    def __init__(self, state: State) -> None:
        self.state = state
        self._pasted: list[str] = []
        keys = KeyBindings()
        keys.add("enter")(_enter)
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        self.session: PromptSession[str] = PromptSession(
            self._message,
            multiline=True,
            prompt_continuation=lambda width, *_: "...> ".rjust(width),
            key_bindings=keys,
            history=_history(),
            lexer=PygmentsLexer(FabulogLexer),
            completer=WorldCompleter(state),
            complete_while_typing=False,
            style=Style.from_dict(_STYLE),
            include_default_pygments_style=False,
        )

    def _message(self) -> StyleAndTextTuples:
        shown = clipped(printable(self.state.shown_perspective()), 70)
        perspective = f" [{shown}]" if shown else ""
        return [
            ("class:prompt", "fabulog"),
            ("class:perspective", perspective),
            ("class:prompt", "> "),
        ]

    def read(self) -> str:
        """The next whole thing typed. A paste may hold several."""
        if not self._pasted:
            try:
                self._pasted = pieces(self.session.prompt())
            except KeyboardInterrupt:
                return ""
        return self._pasted.pop(0)
