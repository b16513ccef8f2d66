"""The `%%fabulog` cell."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ..api import World
from ..authoring.words import read_words
from ..cli.repl import typed
from ..cli.repl.conversation import Conversation
from ..cli.repl.display import show_plainly
from ..cli.repl.state import Reply, State
from ..cli.repl.tables import TableState
from ..errors import BadArgument, FabulogError, did_you_mean
from ..text import Source, Span, printable
from ..world.access import fork
from .cells import Cells, put_in_force, split
from .frames import Frames, is_frame

_COMMANDS = ("set", "unset", "doc", "rules", "time", "plan", "profile")
_OUTPUT = re.compile(r"(?<!\S)-o\s+([^\W\d]\w*)(?!\S)")
_RESET = re.compile(r"(?<!\S)--reset(?!\S)")


class CellError(FabulogError):
    """Stops the notebook, as any error does, but is shown with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"error: {self}"]


@dataclass
class _Kept:
    """What carries from cell to cell: for one world, or for the data frames."""

    cells: Cells = field(default_factory=dict)
    frames: dict[str, str] = field(default_factory=dict)


class Magic:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._kept: dict[str | None, _Kept] = {}
        self._cell_id: Hashable = None

    def note_cell(self, info: Any) -> None:
        self._cell_id = getattr(info, "cell_id", None)

    def run(self, line: str, cell: str) -> Any:
        """Run rules, goals, `why`, `why not` and questions, against a world or data frames.

        %%fabulog world as_of=4    the World in the variable `world`, from a perspective
        %%fabulog                  each data frame is the predicate of its variable's name
        %%fabulog edge=df          the data frame `df` is the predicate `edge`

        Rules carry to later cells. The last answer is the cell's value, and `-o NAME` puts it in
        a variable. `--reset` first forgets the rules of earlier cells.
        """
        number = len(self._shell.history_manager.input_hist_raw) - 1
        # As in the editor, line 1 is that of `%%fabulog`.
        source = Source(f"In[{number}]", "\n" + cell.replace("\r\n", "\n"))
        try:
            return self._run(line, source)
        except FabulogError as error:
            raise CellError(str(error)) from None

    def _run(self, line: str, cell: Source) -> Any:
        variables, output = self._shell.user_ns, _OUTPUT.search(line)
        line, resets = _RESET.subn("", _OUTPUT.sub("", line, count=1))
        with contextlib.ExitStack() as stack:
            with _placed(Span(cell, 0, 0)):
                world, settings = self._target(line)
                kept = _Kept() if resets else self._kept.get(world, _Kept())
                frames = kept.frames
                state: State
                if world is None:
                    frames = kept.frames | settings
                    mend = "name its variable, as in `%%fabulog world`."
                    state = TableState(Frames(variables, frames), mend)
                else:  # the cells' rules go to a copy, which leaves the user's world as it was
                    state = State(stack.enter_context(fork(variables[world])), {}, saving=True)
                conversation = Conversation(state)
                if world is not None and settings:
                    reply = conversation.evaluate(":set " + re.sub(r"\S+", "", line, count=1))
                    _show(reply._replace(message=""))
            rules, asked = split(cell, conversation)
            with _placed(Span(cell, 0, 0)):
                cells = put_in_force(state, kept.cells, self._cell_id or object(), rules)
            self._kept[world] = _Kept(cells, frames)
            last = self._answer(conversation, asked)
        if output:
            variables[output[1]] = state.last
        return last

    def _target(self, line: str) -> tuple[str | None, dict[str, Any]]:
        """A world's variable and a perspective; or None, and the variables of some predicates."""
        variables = self._shell.user_ns
        words, settings = read_words(line)
        names = list(map(str, words))
        if names and isinstance(variables.get(names[0]), World):
            if names[1:]:
                raise BadArgument(
                    f"`{names[1]}` cannot follow a world. Write settings as `as_of=4`, and add a "
                    f"data frame with `{names[0]}.ingest_structured(frame)`."
                )
            return names[0], settings
        named = {name: name for name in names} | {k: str(v) for k, v in settings.items()}
        for name in named.values():
            if name not in variables:
                fit = [k for k, v in variables.items() if isinstance(v, World) or is_frame(v)]
                hint = did_you_mean(name, fit) or "Name a World or a data frame."
                raise BadArgument(f"There is no variable `{name}`. {hint}")
            if not is_frame(variables[name]):
                raise BadArgument(
                    f"`{name}` is of type {type(variables[name]).__name__}. "
                    "Name one World, or else pandas data frames."
                )
        return None, named

    def _answer(self, conversation: Conversation, asked: list[Span]) -> Any:
        """Show each answer but the last, which IPython shows as the cell's value."""
        for span in asked:
            with _placed(span):
                _refuse_changes(span.text)
                reply = conversation.evaluate(span.text)
                if asked[1:] and reply.result is not None:
                    text = printable(span.text.strip())
                    html = f"<p><b><code>{escape(text)}</code></b></p>"
                    self._shell.display_pub.publish({"text/plain": text, "text/html": html})
                warnings = [_in_cell(str(warning), span) for warning in reply.warnings]
                _show(reply._replace(result=None, warnings=warnings))
            if span is asked[-1]:
                return reply.result
            if reply.result is not None:
                self._shell.display_pub.publish(*self._shell.display_formatter.format(reply.result))
        return None


def _show(reply: Reply) -> None:
    if reply.error:
        raise BadArgument(reply.error)
    show_plainly(reply, as_json=False)


def _refuse_changes(text: str) -> None:
    """They would be lost when the cell ends."""
    text = re.sub(r"^(:time\s+)*", "", text)
    code = typed.code_of(text)
    is_other = typed.is_command(code) and code.split()[0][1:] not in _COMMANDS
    if is_other or typed.is_claim(text):
        raise BadArgument(
            f"A cell only reads, and its commands are :{', :'.join(_COMMANDS)}. "
            'Write to a world from Python, and load rules with `.include "FILE.dl".`'
        )


def _in_cell(message: str, span: Span) -> str:
    """Count the lines of a goal's errors and warnings from the top of its cell."""
    name, above = span.source.name, span.line - 1
    return re.sub(r"<query>:(\d+):\d+", lambda at: f"{name}:{above + int(at[1])}", message)


@contextlib.contextmanager
def _placed(span: Span) -> Iterator[None]:
    try:
        yield
    except FabulogError as error:
        message = _in_cell(str(error), span)
        place = "" if message.startswith(span.source.name) else f"{span.source.name}:{span.line}: "
        raise BadArgument(place + message) from None


def register(shell: Any) -> None:
    magic = Magic(shell)

    def fabulog(line: str, cell: str) -> Any:
        return magic.run(line, cell)

    fabulog.__doc__ = Magic.run.__doc__
    shell.events.register("pre_run_cell", magic.note_cell)
    shell.register_magic_function(fabulog, "cell")
