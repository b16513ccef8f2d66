"""Writes the two dumps beside it, which hold claims that `.add` cannot make."""

from pathlib import Path

from fabulog import Ballot, World


def fact(world, entity, attribute, value, time, **more):
    item = {"entity": entity, "attribute": attribute, "value": value, "valid_from": time}
    world.ingest_structured([item | more])


def council(world):
    def sit(place, attribute, rounds=1, **members):
        """Each member has a ballot for each round."""
        voters = {
            f"person:{name}": lambda briefing, cast=cast: cast[briefing.round - 1]
            for name, cast in members.items()
        }
        world.convene((place, attribute), voters, about=1, rounds=rounds)

    sit("place:harbour", "weather", pilot=["storm"], parson=["sun"], innkeeper=["sun"])
    gulls = [Ballot("north", evidence=["the gulls fly low"])]
    sit("place:bay", "wind", ann=gulls, bob=gulls, cy=["south"])
    sit("place:reef", "tide", dee=["high"])
    sit("place:reef", "tide", dee=["low"])
    fact(world, "place:pier", "air", "clear", 1)
    sit("place:pier", "air", rounds=2, eve=["fog", "clear"], fay=["clear", "clear"])


def forecasts(world):
    def claim(who, attribute, value, fields, replacing=None):
        fact(world, f"person:{who}", "kind", "person", 0)
        text = f'ASSERT (place:port, "{attribute}", "{value}") {{by: person:{who}, {fields}}}'
        return world.execute(text + (f" SUPERSEDING {replacing}" if replacing else "")).ids[0]

    fact(world, "place:port", "sky", "sun", 0)
    fact(world, "place:port", "tide", "high", 0)
    claim("ada", "sky", "rain", 'mode: "predicted", valid: {from: 10}, at: 1')
    calm = claim("bo", "wind", "calm", 'mode: "predicted", valid: {from: 5}')
    claim("bo", "wind", "gale", 'mode: "predicted", valid: {from: 5}', calm)
    low = claim("cy", "tide", "low", 'mode: "stated", valid: {from: 0}')
    claim("cy", "tide", "high", 'mode: "stated", valid: {from: 0}', low)
    claim("di", "sky", "sun", 'mode: "stated", valid: {from: {earliest: 2, latest: 4}}')
    fact(world, "place:port", "sky", "sun", 10, frame="knows:person:ed")
    claim("ed", "sky", "hail", 'mode: "predicted", valid: {from: 10}')
    claim("fay", "sky", "snow", 'mode: "hypothetical", valid: {from: 0}')
    claim("gus", "tide", "slack", 'mode: "stated", stance: "reject", valid: {from: 0}')


if __name__ == "__main__":
    for fill in (council, forecasts):
        with World(clock=lambda: 100.0) as made:
            fill(made)
            path = Path(__file__).with_name(f"{fill.__name__}.jsonl")
            path.write_text("".join(made.dump()), encoding="utf-8")
