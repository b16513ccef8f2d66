"""A `contextlib.contextmanager` whose clean-up Ctrl-C cannot put off.

Python may raise KeyboardInterrupt on the way into `__exit__`. The standard one then leaves its
generator suspended, holding locks and a transaction, for as long as the traceback is kept: in a
notebook, until the next error. Here only the `with` statement owns the generator, so Python closes
it as soon as that statement is left.
"""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any, Generic, ParamSpec, TypeVar

from ..errors import Cancelled

P = ParamSpec("P")
T = TypeVar("T")


class Block(Generic[T]):
    def __init__(self, steps: Generator[T, None, None]) -> None:
        self._steps = steps

    def __enter__(self) -> T:
        try:
            return next(self._steps)
        except BaseException:
            self._steps.close()
            raise

    @property
    def __exit__(self) -> Callable[..., None]:
        leave = functools.partial(_leave, weakref.ref(self._steps))
        leave.__dict__["owned"] = self._steps
        return leave


def _leave(ref: Callable[[], Any], _: object, error: BaseException | None, __: object) -> None:
    steps = ref()
    if steps is None:  # the garbage collector is closing it
        return
    try:
        if error is None:
            next(steps, None)
        else:
            steps.throw(error)
    finally:
        steps.close()


def uninterrupted(function: Callable[P, Generator[T, None, None]]) -> Callable[P, Block[T]]:
    """Like `contextmanager`, for a generator that catches no exception."""

    @functools.wraps(function)
    def block(*args: P.args, **kwargs: P.kwargs) -> Block[T]:
        return Block(function(*args, **kwargs))

    return block


# Set by a server for the call in hand, so that another thread can call it off.
CANCELLATION: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


def stop_if_cancelled() -> None:
    if (event := CANCELLATION.get()) is not None and event.is_set():
        raise Cancelled("The call was cancelled, and nothing more was written.")
