"""Short ways to write claims and outcomes."""

ADA, BO, GEM = "person:ada", "person:bo", "obj:gem"


def put(world, value, time=1, *, entity=GEM, attribute="color", **more):
    item = {"entity": entity, "attribute": attribute, "value": value, "valid_from": time}
    return world.ingest_structured([item | more]).ids[0]


def say(world, value, time=1, *, by=ADA, **more):
    return put(world, value, time, source=by, **more)


def assert_(world, value, time=1, *, by=ADA, attribute="color", superseding=None, **fields):
    world.ingest_structured([{"entity": by, "attribute": "kind", "value": "person"}])
    valid = time if isinstance(time, dict) else {"from": time}
    fields = {"by": by, "mode": "stated", "valid": valid} | fields
    text = f"ASSERT (obj:gem, :a, :v) {{{', '.join(f'{name}: :{name}' for name in fields)}}}"
    text += " SUPERSEDING :old" * bool(superseding)
    return world.execute(text, fields | {"a": attribute, "v": value, "old": superseding}).ids[0]


def predict(world, value, time, **more):
    return assert_(world, value, time, mode="predicted", **more)


def grades(world, *given, **more):
    return [outcome.grade for outcome in world.outcomes(*given, **more)]
