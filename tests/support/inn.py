"""A small story that every verb and question has something to say about."""

from fabulog import World
from support.shorthand import at, fact

ADA, BO, NESTED = "knows:person:ada", "knows:person:bo", "knows:person:ada/knows:person:bo"
RULES = """
blocked(Place, "locked") :- state(Place, locked, true).
default(Who, mood, calm) :- state(Who, kind, person).
"""


def say(entity, attribute, value, time=None, **fields):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": time, **fields}


def thunk(entity, attribute, time=1, value=None, **fields):
    return say(entity, attribute, value or {}, time, value_type="unresolved", **fields)


def world_of(*items, **options):
    world = World(**options)
    world.ingest_structured(items)
    return world


ITEMS = [
    fact("place:hall connects_to place:yard"),
    fact("place:yard connects_to place:well"),
    fact("place:hall leads_to place:vault"),
    say("place:vault", "locked", True, 1, valid_to=8),
    fact("person:ada kind person"),
    fact("person:bo kind person"),
    say("person:ada", "name", "Ada Lovel"),
    at(1, "person:ada in place:hall"),
    at(1, "person:bo in place:yard"),
    at(1, "person:ada mood wary"),
    say("person:ada", "date_of_birth", "1815-12-10", 0),
    at(1, "person:stranger aka person:bo"),
    fact("person:robert same_as person:bo"),
    fact("obj:gem kind jewel", aliases=["the blue stone"]),
    at(1, "obj:gem in obj:box"),
    at(4, "obj:gem held_by person:bo", told_at=3, caused_by="event:theft"),
    at(1, "obj:gem color Blue"),
    at(1, "obj:box in place:hall"),
    at(1, "obj:sack in place:hall"),
    at(1, "obj:flour in obj:sack"),
    at(1, "obj:tin in obj:sack"),
    at(1, "obj:feather in obj:sack"),
    at(1, "obj:nail in obj:tin"),
    say("obj:flour", "weight", 4, 1),
    say("obj:tin", "weight", 0.1, 1),
    say("obj:nail", "weight", 0.2, 1),
    at(2, "obj:hat in place:well", source="person:ada"),
    at(2, "obj:hat in place:yard", source="person:bo"),
    thunk("obj:chest", "contents"),
    thunk("obj:chest", "maker", value={"policy": "deny", "reason": "the mark is worn off"}),
    at(3, "event:quarrel kind quarrel"),
    at(3, "event:quarrel agent person:ada"),
    at(3, "event:quarrel patient person:robert"),
    at(4, "event:theft kind theft", told_at=3),
    at(4, "event:theft agent person:bo", told_at=3),
    at(4, "event:theft patient obj:gem", told_at=3),
    at(4, "event:theft caused_by event:quarrel", told_at=3),
    at(1, "obj:gem in obj:box", frame=ADA),
    at(1, "obj:gem color Blue", frame=ADA),
    at(4, "obj:gem in person:bo", frame=BO),
    at(2, "obj:gem in place:well", frame=NESTED),
    at(2, "obj:gem color Blue", frame="knows:person:ghost"),
]


def inn():
    return world_of(*ITEMS, rules=RULES)
