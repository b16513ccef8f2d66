"""Which tools a server offers, what they are given, and what a call returns."""

from __future__ import annotations

import logging
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple, Unpack

from ..api import World
from ..common.interrupts import CANCELLATION, stop_if_cancelled
from ..common.times import typed
from ..errors import BadArgument, FabulogError, QueryError, did_you_mean
from ..text import clipped, printable
from ..verbs.arguments import count_argument
from ..verbs.frames import require_frame
from ..world.perspective import Perspective, one_name_each
from . import grading, instructions, reading, writing  # noqa: F401  (they register their tools)
from .bounds import fitted, fitted_text
from .tool import TOOLS, Access, Said, Tool, validated

MAX_CHARS, LEAST_CHARS = 20_000, 1_000
_MOST_CUTS = 8


class Outcome(NamedTuple):
    """`data` is None if the call failed."""

    text: str
    data: dict[str, Any] | None = None


class Service:
    """The tools for one world. With a perspective, they get a `Reader` and not the world."""

    def __init__(
        self,
        world: World,
        *,
        read_only: bool = False,
        max_chars: int = MAX_CHARS,
        **perspective: Unpack[Perspective],
    ) -> None:
        self._max_chars = count_argument("max_chars", max_chars, LEAST_CHARS)
        self.has_model = world.model is not None
        self._world = world
        self._target: object = world
        self._confined = any(given is not None for given in perspective.values())
        self._terms, allowed = instructions.WRITING, set(Access)
        if self._confined:
            self._target = reader = world.reader(**one_name_each(perspective))
            limits = {**perspective, "frame": reader.frame}
            spelt = (f"{name}={given}" for name, given in limits.items() if given is not None)
            self._terms = instructions.CONFINED.format(limits=", ".join(spelt))
            allowed = {Access.READS}
        elif read_only:
            self._terms, allowed = instructions.READ_ONLY, {Access.READS, Access.READS_ALL}
        elif world.mode == "tracking":
            self._terms += " This world follows the wall clock: leave `at` out for what is so now."
        listed = (tool for access in Access for tool in TOOLS if tool.access is access)
        self.tools = {tool.name: tool for tool in listed if tool.access in allowed}
        self.arguments = {name: tool.arguments(self.has_model) for name, tool in self.tools.items()}

    @property
    def instructions(self) -> str:
        return f"{instructions.MODEL}\n\n{self._terms}"

    def call(
        self, name: str, arguments: Mapping[str, Any], cancelled: threading.Event | None = None
    ) -> Outcome:
        """Once `cancelled` is set, a query stops, and a write is not kept."""
        token = CANCELLATION.set(cancelled)
        try:
            stop_if_cancelled()
            tool = self._tool(name)
            given = _as_typed(validated(self.arguments[name], arguments))
            if not (self._confined or tool.writes):
                require_frame(self._world, given.get("frame"), given)
            result = tool.run(self._target, **given)
            return self._bounded(tool, result)
        except FabulogError as error:
            text = str(error)
            if self._confined and isinstance(error, QueryError) and "confined" in text:
                text = f"{text.split('. ')[0]}. {self._terms}"  # its own mend is for Python
        except Exception as error:
            logging.getLogger(__name__).exception("The tool %s failed.", name)
            text = f"fabulog has a bug ({type(error).__name__}). The server's log has the details."
        finally:
            CANCELLATION.reset(token)
        text, cuts = fitted_text(printable(text), self._max_chars)
        return Outcome(text + _cut_note(cuts, ""))

    def _tool(self, name: str) -> Tool:
        if name in self.tools:
            return self.tools[name]
        withheld = any(tool.name == name for tool in TOOLS)
        raise BadArgument(
            f"There is no tool `{clipped(name, 60)}` here. Use one of {', '.join(self.tools)}. "
            + (self._terms if withheld else did_you_mean(name, self.tools))
        )

    def _bounded(self, tool: Tool, result: Any) -> Outcome:
        text, data = result if isinstance(result, Said) else (str(result), result.to_dict())
        own, cuts = data.pop("cut", []), list[str]()
        data = fitted(data, self._max_chars, cuts)
        text, text_cuts = fitted_text(printable(text), self._max_chars)
        if len(cuts) > _MOST_CUTS:
            cuts[_MOST_CUTS:] = [f"and {len(cuts) - _MOST_CUTS} more parts"]
        data["cut"] = [clipped(cut, 200) for cut in cuts + own]
        return Outcome(text + _cut_note(text_cuts + own, (tool.if_cut if text_cuts else "")), data)


def _as_typed(given: dict[str, Any]) -> dict[str, Any]:
    """Mark times as typed by a person, so that 1885 is a year in a world of dates."""
    if isinstance(given.get("items"), list):
        items = [_as_typed(item) if isinstance(item, dict) else item for item in given["items"]]
        given = given | {"items": items}
    times = given.keys() & {"as_of", "at", "valid_from", "valid_to"}
    return given | {name: typed(given[name]) for name in times if type(given[name]) in (int, str)}


def _cut_note(cuts: list[str], mend: str) -> str:
    return f"\n[Cut short: {'; '.join(cuts)}.{f' {mend}' if mend else ''}]" if cuts else ""
