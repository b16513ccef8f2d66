"""The command line, the MCP tools, the report and the example."""

import json

import pytest

from fabulog import World
from fabulog.examples.witnesses.__main__ import main
from fabulog.examples.witnesses.case import BUTLER, COOK, DETECTIVE, MAID, open_case
from fabulog.mcp.service import Service
from support.commands import fabulog
from support.testimony import put, say

PRINTED = """\
By what happened:
  person:maid    0.78  correct, correct, correct
  person:butler  0.35  correct, lie, lie
  person:cook    0.34  partial, mistake, pending
By what the detective has found:
  person:butler  0.80  correct, correct, correct
  person:cook    0.50  partial, pending, pending
  person:maid    0.23  incorrect, incorrect, pending
Once she has seen through the clock and the cellar book:
  person:maid    0.73  correct, correct, pending
  person:cook    0.50  partial, pending, pending
  person:butler  0.35  correct, lie, lie
The butler withdraws his alibi, too late: 0.35
"""


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("case") / "marsh.world")
    open_case(path).close()
    return path


def data(*arguments):
    return json.loads(fabulog(*arguments, "--json").out)


def test_the_example(capsys):
    main()
    out = capsys.readouterr().out
    assert out.startswith(PRINTED) and "A lie: person:butler" in out


def test_the_reputation_command(case):
    assert [one["actor"] for one in data("reputation", case)] == [MAID, BUTLER, COOK]
    assert data("reputation", case, BUTLER, "--judge", DETECTIVE)["skill"] == 0.8
    assert data("reputation", case, BUTLER, "--half-life", "1")["skill"] == 1.25 / 3.75
    assert data("reputation", case, BUTLER, "--half-life", "9d")["skill"] == pytest.approx(
        0.4, 1e-4
    )
    assert [o["falsehood"] for o in data("reputation", case, COOK, "--claims")][1] == "mistake"
    assert "0.7826" in fabulog("reputation", case, MAID).out
    assert "row a:19" in fabulog("reputation", case, MAID, "--why").out
    assert "holds nothing" in fabulog("reputation", case, "--frame", "public").err


def test_the_due_command(case):
    assert [one["due_at"] for one in data("due", case, "--as-of", 60)] == [28, 51]
    assert "obj:dog" in fabulog("due", case, "--days", "1,2").out
    assert fabulog("due", case).out == "No review is due.\n"


@pytest.mark.parametrize(
    "given", [("reputation", "--why"), ("reputation", "--half-life", "x"), ("due", "--days", "1,")]
)
def test_bad_options(case, given):
    done = fabulog(given[0], case, *given[1:])
    assert (done.status, done.out) == (2, "") and done.err.startswith("error: ")


def test_the_tools():
    call = Service(open_case()).call
    request = (
        'ASSERT (obj:dog, "mood", :how) {by: person:maid, mode: "predicted", valid: {from: 30}}'
    )
    (claim,) = call("claim", {"request": request, "params": {"how": "wild"}}).data["ids"]
    assert call("due", {"as_of": 40}).data["reviews"][-1]["claim"] == claim
    assert call("recall", {"text": "wild"}).data["recalled"][0]["validity"] == "unknown"
    assert call("reputation", {"actor": MAID}).data["pending"] == 1
    assert call("reputation", {"judge": DETECTIVE}).data["reputations"][0]["actor"] == BUTLER
    assert "A lie" in call("brief", {"question": "the butler", "compact": True}).text


def test_a_confined_server_has_none_of_the_tools():
    mine = {"claim", "reputation", "due", "recall", "brief"}
    assert mine - Service(World(), read_only=True).tools.keys() == {"claim"}
    assert not mine & Service(World(), frame=DETECTIVE).tools.keys()


def test_the_report(tmp_path):
    with open_case(str(tmp_path / "case.world")) as world:
        put(world, "blue")
        say(world, "<script>red", by="<b>gossip</b>")
    assert fabulog("report", tmp_path / "case.world", "-o", tmp_path / "case.html").status == 0
    page = (tmp_path / "case.html").read_text("utf-8")
    assert page.count('<span class="check">lie</span>') == 2 and ">0.78<" in page
    assert "&lt;script&gt;red" in page and "<script>red" not in page and "<b>gossip" not in page


def test_a_misspelt_judge_or_actor_is_warned_of(case):
    for command in ("reputation", "due"):
        assert fabulog(command, case, "--judge", "cannon").err == (
            "warning: The judge cannon holds no facts. Did you mean `canon`?\n"
        )
    assert fabulog("reputation", case, "person:butlr").err == (
        "warning: person:butlr has made no claim that counts. Did you mean `person:butler`?\n"
    )
    assert fabulog("reputation", case, BUTLER, "--judge", DETECTIVE).err == ""
