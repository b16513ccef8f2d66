from decimal import Decimal

import pytest

from fabulog.examples.household.__main__ import Clock, live, main
from fabulog.examples.household.tracker import Household, open_world

PRINTED = """\
2025-03-01
  passport: desk, seen 2025-03-01 (confidence 0.75)
  car keys: hall, seen 2025-03-01 (confidence 0.75)
  jar: £100.00; all cash: £350.10
2025-03-08
  passport: desk, seen 2025-03-01 (confidence 0.60)
  car keys: kitchen, seen 2025-03-08 (confidence 0.75)
  jar: £38.01; all cash: £288.11
2025-03-22
  passport: desk, seen 2025-03-01 (confidence 0.49, stale)
  car keys: kitchen, seen 2025-03-22 (confidence 0.86)
  jar: £75.81; all cash: £325.91
On 2025-03-04 the jar held £80.01.
Before the typo was mended, the books said £38.01.
"""


def test_what_the_script_prints(capsys):
    main()
    assert capsys.readouterr().out == PRINTED


def test_what_a_reopened_file_holds(tmp_path):
    clock = Clock("2025-03-01T09:00")
    with open_world(tmp_path / "home.world", clock) as world:
        live(Household(world), clock)
        head = world.head
    with open_world(tmp_path / "home.world", clock) as world:
        home = Household(world)
        home.book("obj:jar", "-19.99", "2025-03-03", receipt="grocer-114")
        assert world.head == head
        assert home.balance("obj:jar") == Decimal("75.81")
        assert home.balance("obj:jar", "2025-02-01") is None
        assert home.cash() == Decimal("325.91")
        assert world.locate("obj:keys", as_of="2025-03-05") == ["place:hall", "place:home"]
        assert world.confidence("obj:passport", "in").recency == pytest.approx(1 / 8)

        clock.set("2025-07-01T00:30")  # summer time: still 30 June in UTC
        assert home.find("car keys").endswith("stale)")
        home.saw("person:ada", "obj:passport", "obj:desk")
        assert home.find("passport") == "passport: desk, seen 2025-07-01 (confidence 0.86)"
        assert home.find("pasport") == "pasport: nothing of that name; did you mean obj:passport?"
