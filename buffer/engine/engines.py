"""The engines that can run a rulebook, by name."""

from __future__ import annotations

from ..errors import choose
from .compiler import Compiler

DEFAULT = "compiled"
ENGINES = (DEFAULT, "pydatalog")


def engine_named(name: object, default: type[Compiler] = Compiler) -> type[Compiler]:
    if choose("engine", name, ENGINES) == DEFAULT:
        return default
    from .pydatalog.compiler import PyDatalogCompiler

    return PyDatalogCompiler
