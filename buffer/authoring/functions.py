"""Loads the Python functions that rules may call. This runs the file, so only a user names one."""

from __future__ import annotations

import sys
import traceback
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..errors import BadFile


def load_functions(files: Iterable[Path]) -> dict[str, Callable[..., Any]]:
    return {name: function for file in files for name, function in _load(file).items()}


def _load(file: Path) -> dict[str, Callable[..., Any]]:
    """Those named in `__all__`, or else those defined in the file with a lower-case name."""
    try:
        code = file.read_bytes()
    except OSError as error:
        raise BadFile(f"Cannot read {file}: {error.strerror}.") from None
    module = types.ModuleType(f"fabulog_functions_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    names = vars(module)
    try:
        exec(compile(code, file, "exec", dont_inherit=True), names)
        listed = {name: getattr(module, name) for name in names.get("__all__", ())}
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        lines = [step.lineno for step in steps if step.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        reason = getattr(error, "msg", error)
        raise BadFile(f"{file}:{line}: {type(error).__name__}: {reason}") from None
    found = listed or {
        name: value
        for name, value in names.items()
        if name[0].islower() and callable(value)
        if getattr(value, "__module__", None) == module.__name__
    }
    if not found:
        raise BadFile(
            f"{file} defines no function for rules to call. Give one a lower-case name, or list "
            "imported ones in `__all__`."
        )
    return found
