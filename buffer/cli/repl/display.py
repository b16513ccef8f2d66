"""Prints replies as plain text, for a pipe."""

from __future__ import annotations

import sys

from ..terminal import complain, say, show_result, warn_all
from .state import Reply


def show_plainly(reply: Reply, *, as_json: bool) -> None:
    """With `as_json`, only results go to standard output."""
    warn_all(reply.warnings)
    if reply.error:
        complain(f"error: {reply.error}")
    if reply.result is not None:
        show_result(reply.result, as_json=as_json)
    for text in filter(None, (reply.code, reply.message)):
        (complain if as_json else say)(text)
    sys.stdout.flush()
