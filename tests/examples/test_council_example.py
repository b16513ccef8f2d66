from fabulog import World
from fabulog.examples.council.harbour import DAYS, main, season


def test_the_council_learns_to_heed_the_pilot():
    world = World()
    verdicts = season(world)
    first, last = verdicts[0].weights, verdicts[-1].weights
    assert set(first.values()) == {0.5}
    assert last["person:pilot"] > last["person:fisher"] > 0.5 > last["person:innkeeper"]
    # The same three cry "sun" on the second day and on the last, and carry only the second.
    assert (verdicts[1].value, verdicts[-1].value) == ("sun", "storm")
    assert DAYS[1][1] == DAYS[-1][1] == "storm"
    vindicated = {dissent.member for dissent in world.dissent() if dissent.vindicated}
    assert vindicated == {"person:pilot", "person:fisher"}


def test_it_prints_a_line_for_each_day(capsys):
    main()
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[1:11]] == [str(day) for day in range(1, 11)]
    assert lines[10].split()[-2:] == ["storm", "storm"]
