"""Five forecasters, ten days. Their weights start equal, and shift as each day is graded."""

from __future__ import annotations

from collections.abc import Callable

from fabulog import Ballot, Briefing, Verdict, World

HARBOUR = "place:harbour"
DAYS = [  # what the glass did on the eve, and the weather that came
    ("rising", "sun"), ("falling", "storm"), ("falling", "storm"), ("rising", "sun"),
    ("falling", "storm"), ("rising", "storm"), ("falling", "storm"), ("falling", "storm"),
    ("rising", "sun"), ("falling", "storm"),
]  # fmt: skip


def council(world: World) -> dict[str, Callable[[Briefing], Ballot]]:
    def pilot(briefing: Briefing) -> Ballot:
        glass = world.state("obj:barometer", "trend", as_of=briefing.about - 1)
        weather = "storm" if glass.value == "falling" else "sun"
        return Ballot(weather, 0.8, glass.fact, f"the glass is {glass.value}")

    def fisher(briefing: Briefing) -> Ballot:
        """She follows the pilot once she has heard him, and so adds no evidence of her own."""
        for heard in briefing.ballots:
            if heard.member == "person:pilot":
                return Ballot(heard.value, 0.6, heard.claim, "the pilot knows his glass")
        weather = "storm" if briefing.about % 3 else "sun"
        return Ballot(weather, 0.6, f"the gulls, before day {briefing.about}", "the gulls say so")

    def innkeeper(briefing: Briefing) -> Ballot:
        return Ballot("sun", 0.9, f"the bookings for day {briefing.about}", "the inn is full")

    def almanac_reader(_: Briefing) -> Ballot:
        return Ballot("sun", 0.95, "Old Moore's almanac", "the almanac promises a fine month")

    return {
        "person:pilot": pilot,
        "person:fisher": fisher,
        "person:innkeeper": innkeeper,
        "person:parson": almanac_reader,  # these two read one book, and count once
        "person:sexton": almanac_reader,
    }


def season(world: World) -> list[Verdict]:
    world.add_rules(".use policies.")
    members, verdicts = council(world), []
    for day, (trend, weather) in enumerate(DAYS, 1):
        glass = {"entity": "obj:barometer", "attribute": "trend", "value": trend}
        world.ingest_structured(glass, at=day - 1)
        verdicts.append(world.convene((HARBOUR, "weather"), members, about=day, rounds=2))
        seen = {"entity": HARBOUR, "attribute": "weather", "value": weather, "status": "observed"}
        world.ingest_structured(seen, at=day)
    return verdicts


def main() -> None:
    with World() as world:
        verdicts = season(world)
        names = [name.removeprefix("person:") for name in verdicts[0].weights]
        print("day", *(f"{name:>9}" for name in names), " verdict    weather")
        for verdict, (_, weather) in zip(verdicts, DAYS, strict=True):
            weights = (f"{weight:9.2f}" for weight in verdict.weights.values())
            print(f"{verdict.about:3}", *weights, f" {verdict.value or verdict.status:10}", weather)
        print(f"\nThe last day: {verdicts[-1]}\n")
        for dissent in world.dissent():
            if dissent.vindicated:
                print(f"Vindicated: {dissent.member} said {dissent.value}. {dissent.question}")
        print(f"The council's own score is {world.reputation('agent:council').score:.2f}.")
