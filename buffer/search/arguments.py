"""The `embed=` argument. It is apart from the search so that opening a world imports no NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from ..errors import BadArgument
from ..text import brief

Embed: TypeAlias = Callable[[str], Any] | Literal[False]


def embed_argument(given: Embed | None) -> Embed | None:
    if given is not None and given is not False and not callable(given):
        raise BadArgument(
            "embed must be a function from a text to a vector, such as an Embedder, or False for "
            f"words alone; got {brief(given)}."
        )
    return given
