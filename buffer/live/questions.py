"""An answer for the question box, with its proof and the passages that bear on it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..api import World
from ..ask.answer import FACTS_SHOWN
from ..ask.passages import passages_for
from ..ask.verbs import ask
from ..engine.proofs.trees import Tree
from ..errors import BudgetExceeded, QueryError
from ..world.access import reading
from ..world.perspective import TIME_AXES
from .pieces import drawn


def answered(world: World, perspective: Mapping[str, Any], question: str) -> str:
    """It is asked of a confined reader, so that no wording of it can lift a limit."""
    limits = {name: given for name, given in perspective.items() if name in TIME_AXES}
    asked = world.reader(**limits) if limits else world
    answer = ask(asked, question, **perspective)
    is_proof = bool(answer.values) and isinstance(answer.values[0], Tree)
    proof, passages = "", list[str]()
    if answer.status != "unknown" and (answer.values or answer.facts) and not is_proof:
        with suppress(QueryError, BudgetExceeded):
            why = ask(asked, f"why {question}", **perspective).values
            proof = str(why[0]) if why and isinstance(why[0], Tree) else ""
    if not question.startswith("?-"):
        with reading(asked, perspective) as view:
            passages = passages_for(view, question) or []
    sources = answer.sources or [str(fact) for fact in answer.facts[:FACTS_SHOWN]]
    return drawn(
        "answer.html",
        answer=answer,
        is_proof=is_proof,
        sources=[] if is_proof else sources,
        proof=proof,
        passages=[each for each in passages if each not in sources],
    )
