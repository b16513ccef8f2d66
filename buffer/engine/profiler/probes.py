"""Measures generated functions, by running a copy of their source with counters in it.

The source that runs at other times has only comments where the counters would go.
"""

from __future__ import annotations

import gc
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from ...errors import BadArgument
from .. import core
from .meter import METER, Meter, Site, Step, uncharged

GIVEN, FOUND = "given", "found"
THOROUGH = "# if thorough: "
_MARK = re.compile(rf" *# ({GIVEN}|{FOUND}) (\d+)")
_STAND_IN = (lambda *args: globals()["measured"](*args)).__code__

_lock = threading.RLock()
_generated: WeakKeyDictionary[FunctionType, Sequence[Step]] = WeakKeyDictionary()
_probed: list[tuple[FunctionType, CodeType]] = []
_running: list[Meter] = []  # at most one, since all threads share the generated functions


def register(function: Any, steps: Sequence[Step]) -> None:
    """Note a generated function. Its docstring is its source, whose marks number the `steps`."""
    with _lock:
        _generated[function] = steps
        for meter in _running:
            _probe(function, steps, meter)


@contextmanager
def metering(meter: Meter) -> Iterator[Meter]:
    """Measure the rules that this thread runs."""
    with _lock:
        if _running:
            raise BadArgument("A profile is already being taken. Take one at a time.")
        _running.append(meter)
    token, interrupted = METER.set(meter), list[Site]()

    def collecting(phase: str, _: object) -> None:
        """The garbage collector's pauses would fall on some goal at random."""
        if METER.get() is meter and phase == "start":
            interrupted.append(meter.site)
            meter.switch(meter.elsewhere)
        elif METER.get() is meter and interrupted:
            meter.switch(interrupted.pop())

    gc.callbacks.append(collecting)
    try:
        with _lock:
            for function, steps in list(_generated.items()):
                _probe(function, steps, meter)
        meter.switch(meter.elsewhere)
        meter.elsewhere.seconds = 0
        yield meter
    finally:
        meter.switch(meter.elsewhere)
        gc.callbacks.remove(collecting)
        METER.reset(token)
        with _lock:
            _running.clear()
            while _probed:
                function, function.__code__ = _probed.pop()


def _probe(function: FunctionType, steps: Sequence[Step], meter: Meter) -> None:
    """Callers hold the function itself, so it is its code that is exchanged."""
    if all(step.span.source in meter.hidden for step in steps):
        return
    namespace = function.__globals__
    plain = FunctionType(function.__code__, namespace)
    counting: Callable[..., Any] | None = None

    def measured(*args: Any) -> Any:
        nonlocal counting
        if METER.get() is not meter:
            return plain(*args)
        if counting is None:
            with uncharged():
                counting = _with_counters(function, steps, meter)
        caller = meter.site
        try:
            return counting(*args)
        finally:
            if meter.site is not caller:
                meter.switch(caller)

    namespace["measured"] = measured
    _probed.append((function, function.__code__))
    function.__code__ = _STAND_IN


def _with_counters(
    function: FunctionType, steps: Sequence[Step], meter: Meter
) -> Callable[..., Any]:
    sites = [meter.site_of(step, "rows") for step in steps]
    source = function.__doc__ or ""
    if meter.is_thorough:
        source = re.sub(rf"(?m)^( *).*{THOROUGH}", r"\1", source)
    source = "\n".join(_counted(source.split("\n"), steps, sites))
    namespace, defined = function.__globals__, dict[str, Any]()
    namespace["switch"] = meter.switch
    namespace.update({f"site{number}": site for number, site in enumerate(sites)})
    exec(compile(source, "<fabulog rule>", "exec"), namespace, defined)
    counting: Callable[..., Any] = defined[function.__name__]
    return counting


def _counted(
    lines: list[str], steps: Sequence[Step], sites: Sequence[Site | None]
) -> Iterator[str]:
    returns: list[tuple[int, str]] = []  # the search for a goal's next row is charged to that goal
    for line in lines:
        indent = len(line) - len(line.lstrip())
        while returns and returns[-1][0] > indent:
            yield returns.pop()[1]
        mark = _MARK.fullmatch(line)
        if mark is None:
            yield line
        elif sites[number := int(mark[2])] is not None:
            margin, step = " " * indent, steps[number]
            switch = f"{margin}switch(site{number})"
            yield f"{margin}site{number}.{mark[1]} += 1"
            if mark[1] == GIVEN or isinstance(step, core.Clause):
                yield switch
            elif not isinstance(step, core.Test | core.Absent):
                returns.append((indent, switch))
