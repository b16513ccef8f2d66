"""Questions under a mind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .context import Unfit
from .goals import Goal, Scope
from .tree import Clause, Question

if TYPE_CHECKING:
    from .compiling import Compiler

VERBS = ("know", "think", "believe")


def goals(compiler: Compiler, question: Question) -> Iterator[Goal]:
    yield from ()


def atoms(compiler: Compiler, clause: Clause, scope: Scope, *, holds: bool) -> list[str]:
    raise Unfit
