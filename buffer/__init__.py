"""fabulog: a Datalog reasoner for worlds.

The exported names are listed in __init__.pyi. Each is imported on first use, for a quick start.
"""

import os
from importlib import import_module

__version__ = "0.1.0"

with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as _stub:
    # Each such line is `from MODULE import NAME as NAME`.
    _HOMES = {line.split()[-1]: line.split()[1] for line in _stub if line.startswith("from .")}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return found


def load_ipython_extension(shell: object) -> None:
    """Called by `%load_ext fabulog`."""
    import_module(".notebook.magic", __name__).register(shell)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
