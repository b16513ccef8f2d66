"""Advice that needs to know both of plain programs and of worlds."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..errors import Diagnostic, RuleError
from ..world import standard


@contextlib.contextmanager
def outside_a_world(mend: str) -> Iterator[None]:
    """If a plain program is missing only a world, say how to give it one."""

    def advised(problem: Diagnostic) -> Diagnostic:
        unknown = problem.kind == "unknown_predicate"
        if (unknown and problem.span.text in standard.rulebook().public) or (
            problem.message.endswith("has no perspective")
        ):
            return problem._replace(hint=f"This belongs to a world: {mend}")
        return problem

    try:
        yield
    except RuleError as error:
        raise type(error)(*map(advised, error.problems)) from None
