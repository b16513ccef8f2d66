"""A short study of a story: `python -m fabulog.examples.irony_study [WORLD_OR_FILE]`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from fabulog.formats import open_world
from fabulog.text import printable

BLUE_CARBUNCLE = Path(__file__).parent / "blue_carbuncle" / "facts.jsonl"
BARS = " ▁▂▃▄▅▆▇█"


def sparkline(counts: Sequence[int], most: int) -> str:
    return "".join(BARS[round(count / max(most, 1) * (len(BARS) - 1))] for count in counts)


def main(arguments: Sequence[str]) -> None:
    with open_world(arguments[0] if arguments else BLUE_CARBUNCLE) as world:
        print("False beliefs that the reader can see, through the telling")
        observers = sorted({who for who, _ in world.query("observer(Who, Mind)")})
        curves = {who: [point.divergent for point in world.irony(who)] for who in observers}
        most = max((max(curve) for curve in curves.values()), default=0)
        for who, curve in curves.items():
            print(f"  {who:24} |{sparkline(curve, most)}|")

        print("\nThe longest secrets that are found out")
        found_out = [secret for secret in world.secrets() if secret.learned and secret.duration]
        for secret in sorted(found_out, key=lambda secret: -(secret.duration or 0))[:8]:
            what = f"{secret.entity} {secret.attribute} {secret.value}"
            print(printable(f"  {what}, from {secret.kept_from}, for {secret.duration}"))

        print("\nFlashbacks")
        for beat in world.telling_order():
            if beat.flashback and beat.events:
                print(f"  told at {beat.told_at}, {beat.reach} back: {', '.join(beat.events)}")

        print("\nPlot holes")
        print(world.check())


if __name__ == "__main__":
    main(sys.argv[1:])
