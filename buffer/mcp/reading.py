"""The tools that read. Each passes its arguments to one verb."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from ..api import Reader, World
from ..ask.answer import Answer
from ..ask.parser import readings
from ..ask.tree import Goals, Question
from ..common.results import jsonable
from ..common.rows import Rows
from ..engine.proofs.models import Proof, WhyNot
from ..errors import QueryError
from ..verbs.reads.reference import Resolution
from ..verbs.reads.snapshot import LENSES, Snapshot
from .tool import Access, Said, about, tool

Lens = Literal[LENSES]  # type: ignore[valid-type]


@tool(
    "Ask a question",
    if_cut="Ask more narrowly, or page with `query`.",
    uses_model=True,
    gives=Answer,
)
def ask(
    world: World | Reader,
    question: Annotated[str, about('Such as "where was the gem at 4 according to ada".')],
    **perspective: Any,
) -> Any:
    """Answer a question in a small, fixed English, with the facts behind the answer. Forms: where
    is X; what is in X; what does X have; what is X's ATTRIBUTE; who is X; is X in Y; path from X
    to Y; who knows the ATTRIBUTE of X; what does X not know; what is X wrong about; what happened
    to X; history of X's ATTRIBUTE; tell me about X; which things have ATTRIBUTE > N. Any may end
    with `at TIME`, `according to X` or `as told by N`. Things go by name or id. The status
    `unknown` means that nothing is proved, never "no". Its `sources` may then be passages of the
    text that could hold the answer: read them yourself."""
    return world.ask(question, **perspective)


@tool(
    "Run a Datalog query",
    if_cut="Lower `limit` and page with `offset`, or add goals.",
    gives=(Rows, {"total": int, "warnings": list[str]}),
)
def query(
    world: World | Reader,
    goal: Annotated[str, about("Such as `inside(X, place:hall), not state(X, kind, person)`.")],
    limit: Annotated[int, about("The most rows to return.", ge=1, le=10_000)] = 100,
    offset: Annotated[int, about("How many rows to skip.", ge=0)] = 0,
    **perspective: Any,
) -> Said:
    """Find every answer to Datalog goals, as sorted rows with a column for each variable.
    Variables start with a capital, and commas join goals. Predicates: state(E, A, V),
    fact(Id, E, A, V), inside(X, Container), passage(A, B), reachable(A, B), same(X, Y),
    conflicted(E, A), event(Ev, Kind, T), participant(Ev, Role, Who), causes(Cause, Effect),
    frame(F), and the world's own. Also `not`, `;` for or, comparisons, `N = count { goals }`, and
    at the end `order by N desc`. Rules cannot be defined here.
    `state(E, kind, K)` lists the things whose kind is known."""
    found = world.query(goal, **perspective)
    page = found.like(found.rows[offset : offset + limit])
    left = max(0, len(found) - offset - len(page))
    cut = [f"{left:,} more rows follow: raise `offset` by the number that you got"] if left else []
    heading = f"{len(page):,} of {len(found):,} rows:\n" if len(page) < len(found) else ""
    warnings = [f"{warning.message}. {warning.hint}" for warning in found.warnings]
    text = "\n".join([f"{heading}{page}", *(f"warning: {warning}" for warning in warnings)])
    return Said(text, page.to_dict() | {"total": len(found), "cut": cut, "warnings": warnings})


@tool(
    "Explain why, or why not",
    if_cut="Ask why of one of the steps.",
    gives={"holds": bool, "proof": dict | None, "why_not": dict | None},
)
def why(
    world: World | Reader,
    goal: Annotated[
        str, about("A goal, such as `inside(obj:gem, place:hall)`, or a question as `ask` takes.")
    ],
    **perspective: Any,
) -> Said:
    """Prove a goal down to the recorded facts. If it does not hold, say where each rule fails and
    what came close, such as a fact that holds at another time."""
    found: Any
    if question := _as_why_question(goal):
        answer = world.ask(question, **perspective)
        found = next(iter(answer.values), None)
        text = answer.text if answer.values else str(answer)
    else:
        found = world.why(goal, **perspective) or world.why_not(goal, **perspective)
        text = ("That does not hold.\n" if isinstance(found, WhyNot) else "") + str(found)
    missing = found if isinstance(found, WhyNot) and not found.holds else None
    proof = found.proof if isinstance(found, WhyNot) and found.holds else found
    proof = proof if isinstance(proof, Proof) else None
    return Said(text, jsonable({"holds": proof is not None, "proof": proof, "why_not": missing}))


def _as_why_question(text: str) -> str | None:
    """None for a bare goal, even a faulty one: its own error is the more exact."""
    asks_why = text.lower().split()[:1] == ["why"]
    question = text if asks_why else f"why {text}"
    try:
        parsed = readings(question)[0]
    except QueryError:
        if set(text) & set("(=<>") or len(text.split()) == 1:
            return None
        raise
    is_bare = isinstance(parsed.body, Goals) and parsed == Question(
        parsed.body, parsed.text, why=parsed.why
    )
    return None if is_bare and not asks_why else question


@tool("Describe a scene", if_cut="Give a `budget`, or fewer ids.", gives=Snapshot)
def snapshot(
    world: World | Reader,
    ids: Annotated[
        list[str] | str, about('Ids, such as ["place:hall"]. `refer` finds one from a name.')
    ],
    lens: Annotated[
        Lens,
        about(
            "character_sheet: the first id alone. establishing_set: each first value. "
            "what_happened: events. situation: state, and the events that caused it."
        ),
    ] = "current_state",
    budget: Annotated[int, about("The most facts; the least salient go first.", ge=0)] = 200,
    **perspective: Any,
) -> Said:
    """Everything that holds of some things and of all that is inside them, with what is disputed
    or left open. Use it to recall a place or a person before writing about them."""
    scene = world.snapshot(ids, lens, budget, **perspective)
    cut = [f"{scene.truncated:,} more facts are over the `budget`"] if scene.truncated else []
    return Said(scene.render() or "Nothing is known of that.", scene.to_dict() | {"cut": cut})


@tool("Find a thing's id", if_cut="Give a `scope`.", gives=Resolution)
def refer(
    world: World | Reader,
    text: Annotated[str, about('A name, an alias or a kind, such as "the brass key".')],
    scope: Annotated[list[str] | str | None, about("Look only inside these ids.")] = None,
    **perspective: Any,
) -> Any:
    """Find the id that some words name. Use it before recording a fact, so that one thing does
    not get two ids. `suggestions` are only spelt alike, and are not an answer."""
    return world.refer(text, scope, **perspective)


@tool(
    "Check continuity",
    Access.READS_ALL,
    if_cut="Mend these first, or give an earlier `as_of`.",
    gives=dict.fromkeys(("violations", "deliberate", "hints"), list) | {"compared": str},
)
def check(world: World, **perspective: Any) -> Any:
    """Look for contradictions and plot holes over the whole timeline, or up to `as_of`. Each
    violation cites the facts at fault, and hints name ids that may be duplicates. Of a text,
    `compared` says how much was understood."""
    return world.check(**perspective)
