"""Libraries that only some users need."""

from __future__ import annotations

import importlib
from typing import Any

from ..errors import FabulogError


class MissingExtra(FabulogError, ImportError):
    """An optional library is not installed."""


def optional(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtra(
            f"This needs {module}. Install it with: pip install 'fabulog[{extra}]'"
        ) from None
