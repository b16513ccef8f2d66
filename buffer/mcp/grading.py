"""The tools that make claims and learn from how they turned out. They read more than one frame."""

from __future__ import annotations

from typing import Annotated, Any

from ..agents.claims.recording import ClaimReceipt
from ..agents.council.briefs import Brief
from ..agents.council.grading import DAYS, Reputation
from ..api import World
from ..common.ids import CANON
from ..common.results import Listing
from .tool import Access, Said, about, tool

Judge = Annotated[str, about("The frame whose own facts grade the claims.")]
HalfLife = Annotated[
    int | float | None, about("The age at which a claim counts half; in seconds for dates.")
]


def _listed(name: str, found: Listing[Any], if_none: str) -> Said:
    return Said(str(found) if found else if_none, {name: found.to_dict()})


@tool("Make a claim", Access.WRITES, gives=ClaimReceipt)
def claim(
    world: World,
    request: Annotated[str, about("An ASSERT, or several in MUTATE { … }.")],
    params: Annotated[dict[str, Any] | None, about("A value for each :name.")] = None,
    key: Annotated[str | None, about("A retry key: a repeat writes nothing.")] = None,
) -> Said:
    """Record who claims what, to be graded later: ASSERT (obj:ship, "status", :value)
    {by: person:ada, mode: "predicted", confidence: 0.8, valid: {from: 30}}. Modes: observed,
    stated, inferred, imported, predicted, hypothetical. `stance` is support, reject or uncertain.
    End with SUPERSEDING a:12 to withdraw one's own earlier claim. An outcome is a fact with no
    source: record it with `ingest`."""
    receipt = world.execute(request, params, key)
    return Said(f"{receipt}\nids: {', '.join(receipt.ids)}", receipt.to_dict())


@tool(
    "Whom to trust",
    Access.READS_ALL,
    if_cut="Name one `actor`.",
    gives=(Reputation, {"reputations": list}),
)
def reputation(
    world: World,
    actor: Annotated[str | None, about("An id; by default everyone, best first.")] = None,
    judge: Judge = CANON,
    half_life: HalfLife = None,
    **perspective: Any,
) -> Any:
    """Score an actor from 0 to 1 by how their claims turned out; 0.5 is no record. Also counts
    their correct, partial, incorrect and pending claims, lies and mistakes."""
    if actor is not None:
        return world.reputation(actor, judge, half_life=half_life, **perspective)
    found = world.reputations(judge, half_life=half_life, **perspective)
    return _listed("reputations", found, "Nobody has made a claim.")


@tool(
    "Claims to review",
    Access.READS_ALL,
    if_cut="Give one number in `days`.",
    gives={"reviews": list},
)
def due(
    world: World,
    days: Annotated[list[int | float] | None, about("By default 7, 30, 90 and 180.")] = None,
    judge: Judge = CANON,
    **perspective: Any,
) -> Said:
    """List claims that still have no outcome, so many days after the time that they are about. A
    review stays due until the outcome is recorded."""
    found = world.due(days=DAYS if days is None else days, judge=judge, **perspective)
    return _listed("reviews", found, "No review is due.")


@tool("Search the memory", Access.READS_ALL, if_cut="Lower `limit`.", gives={"recalled": list})
def recall(
    world: World,
    text: Annotated[str, about("What to look for, in any words.")],
    limit: Annotated[int, about("The most to return.", ge=1, le=1000)] = 10,
    judge: Judge = CANON,
    **perspective: Any,
) -> Said:
    """Find claims, verdicts, facts and evidence, ranked by likeness to the text, by their speaker's
    record, and by whether they are still valid. The last may be only loosely related."""
    found = world.recall(text, limit, judge=judge, **perspective)
    return _listed("recalled", found, "Nothing on record is like that.")


@tool("Get a briefing", Access.READS_ALL, if_cut="Ask for it `compact`.", gives=Brief)
def brief(
    world: World,
    question: Annotated[str, about("What you are about to answer or decide.")],
    compact: Annotated[bool, about("A line for each part.")] = False,
    judge: Judge = CANON,
    **perspective: Any,
) -> Any:
    """Before answering a question, learn from the record: the facts and evidence that bear on it,
    standing verdicts, lessons, repeated errors, whom to trust, and blind spots."""
    return world.brief(question, compact=compact, judge=judge, **perspective)
