"""The theft at Marsh House. Times are hours of the evening."""

from __future__ import annotations

from typing import Any

from fabulog import World

DETECTIVE = "knows:person:vane"
BUTLER, COOK, MAID, COLONEL = "person:butler", "person:cook", "person:maid", "person:colonel"

# Entity, attribute, value, hour.
TRUTH = [
    ("obj:desk", "in", "place:study", 18),
    ("obj:pearls", "in", "obj:desk", 18),
    ("obj:window", "latch", "shut", 18),
    (BUTLER, "in", "place:study", 21),
    (COLONEL, "in", "place:garden", 21),
    ("obj:pearls", "in", BUTLER, 21),
    (BUTLER, "in", "place:pantry", 22),
    ("obj:window", "latch", "forced", 23),  # by the butler, to suggest a burglar
]
# The detective has been taken in by a stopped clock and a forged cellar book.
FINDINGS = [
    ("obj:desk", "in", "place:study", 18),
    ("obj:pearls", "in", "obj:desk", 18),
    ("obj:window", "latch", "forced", 21),
    (BUTLER, "in", "place:cellar", 21),
]
BELIEFS = {
    BUTLER: [(BUTLER, "in", "place:study", 21), ("obj:window", "latch", "shut", 18)],
    COOK: [(COLONEL, "in", "place:study", 21)],  # she saw a tailcoat through the door
}
# Each with the witness's confidence.
TESTIMONY = {
    BUTLER: [
        ("obj:pearls", "in", "obj:desk", 20, 0.9),
        (BUTLER, "in", "place:cellar", 21, 1),
        ("obj:window", "latch", "forced", 22, 0.9),
    ],
    MAID: [
        (BUTLER, "in", "place:study", 21, 0.6),
        ("obj:window", "latch", "shut", 22, 0.8),
        (COLONEL, "in", "place:garden", 21, 0.7),
    ],
    COOK: [
        ("obj:pearls", "in", "place:study", 20, 0.7),
        (COLONEL, "in", "place:study", 21, 0.9),
        ("obj:dog", "mood", "quiet", 21, 0.8),
    ],
}
_FIELDS = ("entity", "attribute", "value", "valid_from", "confidence")


def items(rows: list[Any], **shared: str) -> list[dict[str, Any]]:
    return [dict(zip(_FIELDS, row, strict=False)) | shared for row in rows]


def open_case(path: str | None = None) -> World:
    world = World(path)
    world.ingest_structured(items(TRUTH))
    world.ingest_structured(items(FINDINGS, status="observed"), frame=DETECTIVE)
    for who, beliefs in BELIEFS.items():
        world.ingest_structured(items(beliefs), frame=f"knows:{who}")
    for who, statements in TESTIMONY.items():
        world.ingest_structured(items(statements, source=who))
    return world
