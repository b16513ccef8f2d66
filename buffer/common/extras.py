"""Libraries that only some users need, and the commands that install them."""

from __future__ import annotations

import importlib.util
import os
import re
import shlex
import sys
from typing import Any

from ..errors import FabulogError


class MissingExtra(FabulogError, ImportError):
    """An optional library is not installed."""


def this_python() -> str:
    """Return the running Python's path, as it is typed in a shell."""
    if os.name != "nt":
        return shlex.quote(sys.executable)
    # PowerShell takes a line that starts with a quote for text, so only folders' names are quoted.
    return re.sub(r"[^\\]*[ &()'][^\\]*", r'"\g<0>"', sys.executable)


def install_command(extra: str) -> str:
    """Return the command that adds an extra's libraries to this installation."""
    from importlib.metadata import requires

    listed = (line.partition(";") for line in requires("fabulog") or ())
    libraries = " ".join(f'"{name.strip()}"' for name, _, when in listed if f'"{extra}"' in when)
    if importlib.util.find_spec("pip") is None:  # uv makes environments without it
        return f"uv pip install --python {this_python()} {libraries}"
    return f"{this_python()} -m pip install {libraries}"


def optional(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtra(
            f"This needs {module}. Install it with: {install_command(extra)}"
        ) from None
