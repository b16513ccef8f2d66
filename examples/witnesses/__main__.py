"""Who is believed depends on who judges."""

from __future__ import annotations

from fabulog import World

from .case import BUTLER, DETECTIVE, items, open_case


def rank(world: World, title: str, judge: str) -> None:
    print(title)
    for witness in world.reputations(judge):
        outcomes = world.outcomes(witness.actor, judge)
        grades = ", ".join(outcome.falsehood or outcome.grade for outcome in outcomes)
        print(f"  {witness.actor:<14} {witness.score:.2f}  {grades}")


def main() -> None:
    with open_case() as world:
        rank(world, "By what happened:", "canon")
        rank(world, "By what the detective has found:", DETECTIVE)

        corrections = [(BUTLER, "in", "place:study", 21), ("obj:window", "latch", "shut", 21)]
        found = [item | {"correction": True} for item in items(corrections, status="observed")]
        world.ingest_structured(found, frame=DETECTIVE)
        rank(world, "Once she has seen through the clock and the cellar book:", DETECTIVE)

        alibi = world.outcomes(BUTLER, DETECTIVE)[1]
        world.retract(alibi.claim, "he now says that he misremembered")
        score = world.reputation(BUTLER, DETECTIVE).score
        print(f"The butler withdraws his alibi, too late: {score:.2f}\n")
        print(world.brief("Where was the butler?", limit=3))


if __name__ == "__main__":
    main()
