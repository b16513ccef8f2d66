import subprocess
import sys
import threading

import pytest

from fabulog import BadArgument, Ballot, StorageError, World

KEY = "place:bay", "weather"


def says(value, **more):
    return lambda _: {"value": value, **more}


def council(*values):
    return {
        f"agent:m{n}": value if callable(value) else says(value) for n, value in enumerate(values)
    }


def happens(world, value, at):
    world.ingest_structured({"entity": KEY[0], "attribute": KEY[1], "value": value}, at=at)


@pytest.mark.parametrize(
    ("ayes", "noes", "status"),
    [(2, 1, "converged"), (6, 3, "converged"), (3, 2, "contested"), (9, 5, "contested"),
     (1, 1, "contested"), (1, 0, "converged")],
)  # fmt: skip
def test_two_thirds_of_the_weight_converge(ayes, noes, status):
    world = World()
    verdict = world.convene("Will it rain?", council(*["yes"] * ayes, *["no"] * noes), rounds=2)
    assert (verdict.status, verdict.rounds) == (status, 1 if verdict else 2)
    assert verdict.value == ("yes" if verdict else None)
    assert len(world.claims(by="agent:council")) == bool(verdict)
    assert len(world.claims()) == ayes + noes + bool(verdict)
    assert world.state(verdict.entity, verdict.attribute).status == "unknown"
    assert "round_ends" in str(verdict.why()) and verdict.to_json()


def test_exactly_two_thirds_pass_when_weights_do_not_add_up_exactly():
    world = World()
    world.convene(KEY, council(*[says("sun", confidence=0.7)] * 9), about=1)
    happens(world, "sun", 1)
    verdict = world.convene(KEY, council(*["sun"] * 6, *["rain"] * 3), about=2)
    assert verdict.weights["agent:m0"] == pytest.approx(2 / 3 * (1 - 0.3 * 0.045))
    assert verdict and verdict.confidence == pytest.approx(2 / 3)


def test_fourteen_members_think_at_once_and_may_use_the_world():
    world, together = World(), threading.Barrier(14)

    def member(briefing):
        together.wait(20)
        return Ballot("sun", evidence=world.add_evidence(f"notes of {briefing.member}"))

    verdict = world.convene(KEY, [member] * 14, about=1)
    assert (len(verdict.ballots), verdict.abstained) == (14, {})


@pytest.mark.parametrize(
    ("member", "reason"),
    [
        (lambda _: None, "abstained"),
        (says(None, reason="not my field"), "not my field"),
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: sys.exit(1), "SystemExit"),
        (lambda _: object(), "malformed ballot: value"),
        (lambda _: {"answer": "sun"}, 'no "value"'),
        (says("sun", confidence=7), "malformed ballot: confidence"),
        (says("sun", evidence=["fine", "a:999"]), "there is no"),
        (says("sun", reason=3), "must be text"),
        (says(float("nan")), "finite"),
    ],
)
def test_a_member_that_fails_abstains(member, reason):
    world = World()
    verdict = world.convene(KEY, council("sun", "sun", member))
    assert verdict.value == "sun" and reason in verdict.abstained["agent:m2"]
    assert world.claims(by="agent:m2") == [] and world.head == 3


def test_a_hung_member_blocks_neither_the_verdict_nor_the_exit():
    script = """if True:
        import threading, fabulog
        members = [lambda _: 1, lambda _: 1, lambda _: threading.Event().wait()]
        print(fabulog.World().convene("Well?", members, timeout=0.5))
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=90)
    assert "1, with 100%" in run.stdout and "agent:member_3: timed out" in run.stdout


def test_ballots_come_in_many_forms():
    async def patient(_):
        return "sun"

    forms = ["sun", ("sun", 0.5), Ballot("sun", 0.9, "a red sky", "old lore"), {"value": "sun"}]
    verdict = World().convene(KEY, [patient, *(lambda _, form=form: form for form in forms)])
    assert [vote.confidence for vote in verdict.ballots] == [None, None, 0.5, 0.9, None]
    assert verdict.ballots[0].member == "agent:patient" and verdict.reasons == ["old lore"]
    assert World().convene("Is it?", [lambda _: False]).value is False
    assert World().convene("Is it?", council(1, 1.0, True)).dissent[0].value is True


def test_without_a_quorum_there_is_no_verdict():
    members = council("sun", "sun", None, None)
    verdict = World().convene(KEY, members)
    assert (verdict.status, verdict.rounds) == ("contested", 3) and "quorum is 3" in str(verdict)
    assert World().convene(KEY, members, quorum=0.5)
    assert World().convene(KEY, council(None)).tally == []


def test_ballots_that_share_a_root_count_once():
    world = World()
    world.ingest_structured({"entity": "person:ada", "attribute": "kind", "value": "person"})
    rumour = world.add_evidence("a rumour")
    retold = world.execute(
        'ASSERT (place:bay, "sky", "red") {by: person:ada, mode: "stated", evidence: :e}',
        {"e": rumour},
    ).ids
    cited = [rumour, retold, ["a rumour", "a chart"], "a chart"]
    verdict = world.convene(KEY, council(*(says("rain", evidence=e) for e in cited), "sun", "sun"))
    assert [(one.value, one.weight) for one in verdict.tally] == [("sun", 1), ("rain", 0.5)]
    assert verdict.value == "sun" and len(verdict.dissent) == 4


def test_readers_of_one_source_share_its_weight():
    verdict = World().convene(KEY, council(*(says(v, evidence="the chart") for v in "aaab")))
    assert [(one.value, one.weight) for one in verdict.tally] == [("a", 0.375), ("b", 0.125)]


@pytest.mark.parametrize("known_before", [False, True])
def test_a_changed_ballot_is_graded_once(known_before):
    world, seen = World(), []

    def follower(briefing):
        seen.append(briefing)
        return briefing.ballots[0].value if briefing.ballots else "rain"

    if known_before:
        happens(world, "sun", 1)
    verdict = world.convene(KEY, council("sun", follower), about=1)
    if not known_before:
        happens(world, "sun", 1)
    assert (verdict.rounds, verdict.dissent) == (2, [])
    assert seen[1].round == 2 and seen[1].question in seen[1] and "agent:m0: sun" in seen[1]
    assert verdict.ballots[0].claim == verdict.history[0].ballots[0].claim
    assert [(o.actor, o.grade) for o in world.outcomes()] == [
        (actor, "correct") for actor in ("agent:m0", "agent:m1", "agent:council")
    ]


def test_a_second_sitting_supersedes_the_first_but_erases_no_miss():
    world = World()
    world.convene(KEY, council("rain"), about=1)
    world.convene(KEY, council("snow"), about=1)
    happens(world, "sun", 1)
    world.convene(KEY, council("sun"), about=1)
    assert [o.value for o in world.outcomes("agent:m0")] == ["snow", "sun"]


def test_weights_shift_and_no_later_outcome_leaks_in():
    world, members = World(), council("sun", "rain")
    for day in (10, 11):
        assert world.convene(KEY, members, about=day).weights["agent:m1"] == (0.5, 1 / 3)[day - 10]
        happens(world, "sun", day)
    assert world.convene(KEY, members, about=12).weights == {"agent:m0": 0.75, "agent:m1": 0.25}
    for asked in ({"about": 5}, {"about": 13, "as_of": 9}):
        verdict = world.convene(KEY, members, **asked)
        assert [vote.weight for vote in verdict.ballots] == [0.5, 0.5] and not verdict


def test_an_outcome_written_during_the_sitting_changes_no_weight():
    world = World()
    world.convene(KEY, council("sun"), about=0)
    verdict = world.convene(KEY, council(lambda _: happens(world, "sun", 0) or "sun"), about=1)
    assert verdict.ballots[0].weight == 0.5 < world.reputation("agent:m0").score


@pytest.mark.parametrize(
    ("weather", "status"),
    [("rain", "vindicated"), ("snow", "unvindicated"), ("sun", "unvindicated")],
)
def test_dissent_is_vindicated_only_if_it_proves_right(weather, status):
    world = World()
    verdict = world.convene(KEY, council("sun", "sun", says("rain", reason="my knee")), about=1)
    (kept,) = world.claims(by="agent:council")[0].details["verdict"]["dissent"]
    assert (kept["member"], kept["reason"]) == ("agent:m2", "my knee")
    assert [d.status for d in world.dissent()] == ["pending"]
    assert 'agent:m2 said "rain", because "my knee"' in world.brief(verdict.question).text
    happens(world, weather, 1)
    (dissent,) = world.dissent()
    assert (dissent.verdict, dissent.status) == (verdict.claim, status) and dissent.why().facts
    assert world.outcomes("agent:council")[0].grade == (
        "correct" if weather == "sun" else "incorrect"
    )


def test_a_refused_verdict_goes_back_for_another_round():
    world = World(rules=".use policies.")

    def member(briefing):
        return Ballot("sun", evidence=["the glass"] * ("evidence" in briefing.feedback))

    verdict = world.convene(KEY, [member], about=1)
    assert [held.result for held in verdict.history] == ["refused", "converged"]
    assert [d.level for d in world.decisions("pre_validate")] == ["deny", "allow"]
    stubborn = world.convene(KEY, council("sun"), about=2)
    assert (stubborn.status, stubborn.claim) == ("contested", None)
    assert stubborn.decision.policy == "evidence_required"


def test_pre_commit_may_refuse_a_ballot_or_the_verdict():
    world = World()
    world.add_rules("""
        ruling(pre_commit, R, open, allow, "").
        ruling(pre_commit, R, gag, deny, "gagged") :- judged_field(R, source, agent:m2).
        ruling(pre_commit, R, quiet, deny, "no verdicts") :- judged_field(R, verdict, _).
    """)
    verdict = world.convene(KEY, council("sun", "sun", "sun"), rounds=1)
    assert "gagged" in verdict.abstained["agent:m2"] and "no verdicts" in str(verdict)


def test_a_tracking_world_asks_by_its_clock():
    now = [1_700_000_000]
    world = World(mode="tracking", clock=lambda: now[0])
    world.convene(KEY, council("sun", "sun", "rain"), about="2024-01-01")
    now[0] = 1_710_000_000
    happens(world, "rain", "2024-01-01")
    verdict = world.convene(KEY, council("sun", "sun", "rain"), about="2030-01-01", rounds=1)
    assert list(verdict.weights.values()) == pytest.approx([1 / 3, 1 / 3, 2 / 3])


@pytest.mark.parametrize(
    "given",
    [{"question": ""}, {"question": 3}, {"members": []}, {"members": {"agent:a": 1}},
     {"members": {"agent:a": print, "Agent:A": print}}, {"members": {"agent:council": print}},
     {"rounds": 0}, {"quorum": 2}, {"timeout": 0}, {"about": "soon"}],
)  # fmt: skip
def test_bad_arguments_write_nothing(given):
    world = World()
    with pytest.raises(BadArgument):
        world.convene(**{"question": KEY, "members": council("sun")} | given)
    assert world.head == 0


def test_a_read_only_world_troubles_no_member(tmp_path):
    World(tmp_path / "w").close()
    asked = []
    with World(tmp_path / "w", read_only=True) as world, pytest.raises(StorageError):
        world.convene(KEY, [asked.append])
    assert asked == []
