"""Three weeks in one household, on a clock that the script moves."""

from __future__ import annotations

from datetime import datetime

from .tracker import HOME, ZONE, Household, open_world


class Clock:
    """Stands in for `time.time`."""

    def __init__(self, moment: str) -> None:
        self.set(moment)

    def set(self, moment: str) -> None:
        self.now = datetime.fromisoformat(moment).replace(tzinfo=ZONE)

    def __call__(self) -> float:
        return self.now.timestamp()


def report(home: Household, clock: Clock) -> None:
    print(f"{clock.now:%Y-%m-%d}")
    for words in ("the passport", "car keys"):
        print(f"  {home.find(words)}")
    print(f"  jar: £{home.balance('obj:jar'):.2f}; all cash: £{home.cash():.2f}")


def live(home: Household, clock: Clock) -> None:
    home.add("place:hall", "hall", "room", HOME)
    home.add("place:kitchen", "kitchen", "room", HOME)
    home.add("obj:desk", "desk", "furniture", "place:hall")
    home.add("obj:passport", "passport", "document", "obj:desk")
    home.add("obj:keys", "car keys", "key", "place:hall")
    home.add("obj:jar", "grocery jar", "purse", "place:kitchen")
    home.add("obj:tin", "holiday tin", "purse", "obj:desk")
    home.count("obj:jar", "100.00")
    home.count("obj:tin", "250.10")
    report(home, clock)

    clock.set("2025-03-08T09:00")
    home.book("obj:jar", "-19.99", "2025-03-03", receipt="grocer-114")
    home.book("obj:jar", "-19.99", "2025-03-03", receipt="grocer-114")
    typo = home.book("obj:jar", "-42.00", "2025-03-06", receipt="baker-7")
    home.saw("person:ada", "obj:keys", "place:kitchen")
    report(home, clock)

    clock.set("2025-03-22T09:00")
    before_mending = home.world.head
    home.world.retract(typo, "the receipt says 4.20")
    home.book("obj:jar", "-4.20", "2025-03-06", receipt="baker-7-mended")
    home.saw("person:bo", "obj:keys", "place:kitchen")
    report(home, clock)

    thought = home.world.state("obj:jar", "balance", asserted_as_of=before_mending).value
    print(f"On 2025-03-04 the jar held £{home.balance('obj:jar', '2025-03-04'):.2f}.")
    print(f"Before the typo was mended, the books said £{thought:.2f}.")


def main() -> None:
    clock = Clock("2025-03-01T09:00")
    with open_world(clock=clock) as world:
        live(Household(world), clock)


if __name__ == "__main__":
    main()
