"""A world with every kind of row, and the answers that it must keep giving.

Run it with a release installed, giving a folder, to write that release's files there.
"""

import json
import sys
from decimal import Decimal
from pathlib import Path

from fabulog import World

ADA, BO, KEY = "person:ada", "person:bo", "obj:key"
VALUES = [Decimal("19.90"), 1.0, "1", True, 10**30, [1, {"a": 0.1}], {"gte": 3}, "é\u2028"]
GOALS = [
    "fact(Id, E, A, V)", "state(E, A, V)", "state(E, A, V) @(as_of=2)", "conflicted(E, A)",
    "state(E, A, V) @(told_as_of=1)", "state(E, A, V) @(frame=knows:person:ada)", "found(X)",
    "unresolved(E, A)", "ever_claimed(Id, Who, E, A, V)", "event(Ev, Kind, T)", "moment(T)",
]  # fmt: skip


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


def model(prompt, schema):
    if "entities" in schema["properties"]:
        return {"entities": [{"id": ADA, "name": "Ada"}], "time_convention": "days"}
    return {"facts": [fact(ADA, "mood", m, quote=f"Ada was {m}") for m in ("calm", "sly")]}


def write(world):
    from fabulog.formats import import_files

    world.declare("gold", fold_policy="accrue")
    world.ingest_structured([fact("obj:odd", f"v{n}", v) for n, v in enumerate(VALUES)], key="odd")
    world.ingest_structured(
        [
            fact(KEY, "in", "place:hall", valid_from=1, told_at=2, confidence=0.5),
            fact(KEY, "held_by", ADA, valid_from=3, valid_to=8, caused_by="event:theft"),
            fact(KEY, "color", "red", source="doc:a", status="inferred"),
            fact(KEY, "color", "blue", source="doc:b", status="inferred"),
            fact(KEY, "in", "place:hall", frame=f"knows:{ADA}", valid_from=2),
            fact(BO, "name", "Bo"),
            fact("person:bob", "same_as", BO),
            fact(BO, "gold", 5, value_type="delta"),
            fact("obj:box", "contents", {"policy": "deny"}, value_type="unresolved"),
            fact("event:theft", "agent", ADA, valid_from=3),
        ],
        at=1,
    )
    world.retract(world.ingest_structured([fact(BO, "age", 3)]).ids[0], "typo", told_at=4)
    world.end(KEY, "in", at=6)
    world.ingest("Ada was calm.", at=4)
    note = world.add_evidence("Bo saw it.", source="doc:diary")
    for fields in ('mode: "predicted"', 'mode: "stated", stance: "reject"', 'mode: "observed"'):
        text = f'ASSERT (:who, "mood", "wary") {{by: :by, evidence: :e, {fields}}}'
        world.execute(text, {"who": ADA, "by": BO, "e": note})
    world.add_rules(
        'found(X) :- inside(X, place:hall) @(as_of=2). ruling(pre_act, pay, p, allow, "").',
        save=True,
    )
    world.pre_act("pay")
    Path("cast.csv").write_text("entity,attribute,value\nCy,in,Mill\n", encoding="utf-8")
    import_files(world, "cast.csv")
    Path("cast.csv").unlink()


def answers(world):
    found = {goal: world.query(goal).to_dict()["rows"] for goal in GOALS}
    found["evidence"] = [hit.id for hit in world.search("saw")]
    found["decisions"] = [decision.level for decision in world.decisions()]
    found["refusals"] = len(world.refusals())
    found["settings"] = [world.head, world.cursor, world.timezone, world.mode, world.world_id]
    return json.loads(json.dumps(found))


if __name__ == "__main__":
    import os

    os.chdir(sys.argv[1])
    with World("every_row.world", model=model, clock=lambda: 1e9, timezone="Asia/Tokyo") as made:
        write(made)
        Path("every_row.jsonl").write_text("".join(made.dump()), encoding="utf-8")
        lines = (f"{json.dumps(goal)}: {json.dumps(rows)}" for goal, rows in answers(made).items())
        Path("answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
