import io
import os
import re
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from pygments.token import Comment, Error, Keyword, Name, String
from rich.console import Console

from fabulog import World
from fabulog.cli.repl.commands import COMMANDS
from fabulog.cli.repl.completion import MOST_ENTITIES, WorldCompleter
from fabulog.cli.repl.conversation import Conversation
from fabulog.cli.repl.lexer import FabulogLexer
from fabulog.cli.repl.screen import Screen
from fabulog.cli.repl.state import State
from fabulog.cli.repl.typed import is_complete
from support.commands import fabulog, write

ROOT = Path(__file__).parents[2]


@pytest.fixture
def talk():
    with World("w.world") as world:
        key = {"entity": "obj:key", "attribute": "in"}
        world.ingest_structured(
            [
                key | {"value": "place:hall", "valid_from": 1},
                key | {"value": "place:den", "frame": "knows:person:ada"},
                {"entity": "obj:kettle", "attribute": "colour", "value": "hue: dark red"},
            ]
        )
    with World("w.world", read_only=True) as world:
        state = State(world, {}, saving=False)
        yield Conversation(state)
        state.close()


def rows(talk, goal):
    reply = talk.evaluate(goal)
    assert not reply.error
    return reply.result.values


def test_every_command_is_documented():
    page = (ROOT / "docs/use/repl.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`:{name}" not in page] == []


@pytest.mark.parametrize(
    ("text", "complete"),
    [
        ("where is ada's key", True),
        ("p(X)", True),
        ("p(X),", False),
        ("why not p(X,", False),
        (":plan p(X),", False),
        ("p(X) :- q(X)", False),
        ("p(X) :- q(X) % so.", False),
        ('p(X) :- q(X, "a."', False),
        ("p(X) :- q(X). % so", True),
        ("p(X) :- q(X)\n", True),
        ("%% Documents the next line.", False),
        ("% a remark", True),
        (':add a:b c ":- ("', True),
    ],
)
def test_what_is_complete(text, complete):
    assert is_complete(text) == complete


def test_facts_take_the_perspective_and_are_kept_only_with_write(talk):
    for line in (":set frame=knows:person:ada as_of=4", ":add obj:key in place:loft"):
        assert not talk.evaluate(line).error
    assert rows(talk, "inside(obj:key, P)") == [("place:loft",)]
    talk.evaluate(":set as_of 3")
    assert rows(talk, "inside(obj:key, P)") == [("place:den",)]
    talk.evaluate(":unset")
    talk.evaluate(":end obj:key in at=9")
    assert rows(talk, "inside(obj:key, P)") == []
    talk.evaluate(":retract a:5 too soon")
    assert rows(talk, "inside(obj:key, P)") == [("place:hall",)]
    talk.evaluate(":undo")
    assert rows(talk, "inside(obj:key, P)") == []
    done = fabulog("repl", "w.world", "--write", typed=':add obj:key tag "007 %" confidence=0.5')
    assert done == (0, "Added as row a:4.\n", "")
    with World("w.world") as world:
        assert world.state("obj:key", "tag").value == "007 %"
    assert fabulog("repl", "new.world", "--write").status == 2
    assert not Path("new.world").exists()


def test_claims_are_made_at_the_prompt(talk):
    request = (
        'MUTATE { // } not yet\n ASSERT ?a (obj:key, "shine", "50% {") {by: :who, mode: "stated"}'
    )
    assert not is_complete(request) and is_complete(request + "}")
    for line in (":param who person:ada", ":evidence It gleamed.", request + "}"):
        assert not talk.evaluate(line).error
    mended = (
        'assert (obj:key, "shine", "dull") {by: :who, mode: "stated", evidence: :e} superseding :a'
    )
    assert "Claimed" in talk.evaluate(mended).message
    assert talk.evaluate("what is the shine of the key").result.values == ["dull"]


def test_rules_are_loaded_reloaded_and_dropped(talk):
    write({"r.dl": '.include "n.dl".\n%% A [b]number[/b].\np(X) :- n(X).', "n.dl": "n(1)."})
    talk.evaluate(":load r.dl")
    write({"n.dl": "n(2"})
    assert "n.dl:1" in talk.evaluate(":reload").error
    talk.evaluate("q(X + 10) :- p(X).")
    talk.evaluate(":add obj:hat in place:hall")
    assert rows(talk, "q(X)") == [(11,)]
    write({"n.dl": "n(2)."})
    talk.evaluate(":reload")
    assert rows(talk, "q(X)") == [(12,)]
    write({"n.dl": "n(3)."})
    talk.evaluate(":load ./r.dl")
    assert rows(talk, "q(X)") == [(13,)]
    assert "A [b]number[/b]." in talk.evaluate(":doc p").message
    assert talk.evaluate(":rules q").code == "q(X + 10) :- p(X)."
    assert "nothing defines `p`" in talk.evaluate(":drop 2").error
    talk.evaluate(":drop 1")
    assert "nothing defines `q`" in talk.evaluate("q(X)").error


def test_a_plan_has_the_running_order_in_the_users_words(talk):
    talk.evaluate("near(A, B) :- A != B, inside(B, P), state(A, location, P) @(as_of=2).")
    plan = talk.evaluate(":plan near(obj:key, Other)").message
    assert plan.startswith("the query, in rows ")
    assert [
        re.split(r" +(?:~\d+|<1|0|rows)\b *| {3,}(?=<)", line) for line in plan.splitlines()[1:]
    ] == [
        ["└ near(obj:key, Other)", "given obj:key"],
        ["  └ near(A, B) :-", "<typed 1>:1"],
        ["    ├ state(A, location, P) @(as_of=2)", "given A, location"],
        ["    ├ inside(B, P)", "given P"],
        ["    └ A != B", ""],
    ]


def test_a_plan_shows_each_rule_once_and_estimates_from_the_world(talk):
    for number in range(40):
        talk.evaluate(f":add obj:o{number} in place:p{number % 2}")
    talk.evaluate("up(X, Y) :- inside(X, Y).")
    talk.evaluate("up(X, Z) :- up(X, Y), up(Y, Z).")
    talk.evaluate("odd(A) :- inside(A, B), not up(B, A), (up(A, A) ; A != B).")
    plan = talk.evaluate(":plan odd(A)").message
    assert plan.count("up(X, Y) :-") == 1 and "A != B  " in plan and len(plan.splitlines()) < 20
    assert 10 < int(re.search(r"inside\(A, B\) +~(\d+)", plan)[1]) < 160
    talk.evaluate(":set told_as_of 1")  # an estimate would count what is not yet told
    limited = talk.evaluate(":plan odd(A)").message
    assert "inside(A, B)" in limited and not re.search(r"~|<1| 0", limited)


def test_a_profile_names_the_typed_rule_and_its_rows(talk):
    talk.evaluate("n(1). n(2). n(3).")
    talk.evaluate("big(X) :- n(X), X > 1.")
    for _ in range(2):  # the second is not answered from memory
        shown = " ".join(talk.evaluate(":profile big(X)").message.split())
        assert "2 <typed 2>:1 big(X), in rows" in shown and "3 2 line 1 X > 1" in shown


def test_no_command_with_odd_words_is_a_bug():
    words = ["", "x", '"', "1 2 3", "a:b c d e=", "a:b 1 [", "=", "frame=", "state", "1e999", "\0"]
    lines = [f":{name} {word}\n" for name in COMMANDS if name != "quit" for word in words]
    done = fabulog("repl", typed="\n".join([*lines, ":time X = 6 * 7"]))
    assert "has a bug" not in done.err
    assert "42\nTook" in done.out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (":re", [":retract", ":reload"]),
        ("insi", ["inside("]),
        (":doc insi", ["inside"]),
        ("inside(obj:ke", ["obj:kettle", "obj:key"]),
        ("inside(X, ha", ["place:hall"]),
        ("where is the ket", ["obj:kettle"]),
        ("where is the hu", []),
        ("state(X, c", ["colour"]),
        (":add obj:key ", ["colour", "in"]),
        (":set frame ", ["canon", "knows:person:ada"]),
        ("inside(X, Y) @(frame=ad", ["knows:person:ada"]),
        ("inside(X, Y) @(as_", ["as_of"]),
        ("p(Thing) :- inside(Th", ["Thing"]),
        ('state(X, name, "ke', []),
        ("% ins", []),
    ],
)
def test_completion(talk, typed, offered):
    found = WorldCompleter(talk.state).get_completions(Document(typed), CompleteEvent())
    assert [each.text for each in found] == offered


def test_completion_sees_new_facts_and_offers_only_so_many(talk):
    many = [{"entity": f"ant:n{n}", "attribute": "size", "value": 1} for n in range(300)]
    talk.state.writable().ingest_structured(many)
    found = WorldCompleter(talk.state).get_completions(Document("inside(n"), CompleteEvent())
    assert len(list(found)) == MOST_ENTITIES


def test_the_lexer():
    tokens = {
        text: kind for kind, text in FabulogLexer().get_tokens('p(Éa, a:b) :- not q("%"). % c')
    }
    wanted = [Name.Function, Name.Variable, String.Symbol, Keyword, String, Comment.Single]
    assert [tokens[text] for text in ("p", "Éa", "a:b", "not", '"%"', "% c")] == wanted
    for file in ROOT.glob("rules/*.dl"):
        assert Error not in dict(FabulogLexer().get_tokens(file.read_text(encoding="utf-8")))


def test_users_text_is_never_markup_or_control(talk):
    screen = Screen(Console(file=io.StringIO(), width=200))
    text = '"[red]x[/blue] :smile: \x1b[2J"'
    for line in (f"p({text}).", "p(X)", ":rules", ":doc", f"nope({text})", f":set frame {text}"):
        screen.show(talk.evaluate(line))
    shown = screen.console.file.getvalue()
    assert "\x1b" not in shown
    assert shown.count("[red]x[/blue] :smile: \\x1b[2J") >= 4


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_in_a_terminal(talk, tmp_path):
    from support.terminals import Terminal

    write({"f.py": "def say(n):\n    print('running')\n    return n\n"})
    arguments = "repl", "w.world", "--functions", "f.py", "--max-rows", "1000000000"
    with Terminal(*arguments, XDG_STATE_HOME=str(tmp_path)) as terminal:
        terminal.expect("fabulog>")
        terminal.type("n(say(0)). n(X + 1) :-\r", "...>")
        terminal.type("n(X).\r", "Added.", "fabulog>")
        terminal.type("n(X)\r", "running")
        terminal.type("\x03", "Interrupted.", "fabulog>")
        terminal.type("half a line\x03", "fabulog>")
        terminal.type("nonsense(\r\r", "error:", "fabulog>")
        terminal.type("\x1b[200~m(X) :-\r X = 6 * 7.\rm(X)\x1b[201~\r", "Added.", "42", "fabulog>")
        terminal.type(":set as_of 2\r", "fabulog [as_of=2]>")
        terminal.type("inside(X, hal\t", "place:hall")
        terminal.type(")\r", "obj:key", "1 row", "]>")
        terminal.type("\x04")
        assert terminal.process.wait(timeout=30) == 0
    assert "+inside(X, place:hall)" in (tmp_path / "fabulog/history").read_text()


def test_a_file_in_pydatalog_syntax_is_parsed_and_listed(talk):
    rule = "near(A, B) <= inside(A, P) & inside(B, P)"
    write({"r.py": rule})
    talk.evaluate(":load r.py")
    assert talk.evaluate(":rules near").code == rule
    assert talk.evaluate(":doc near").message.startswith("near(A, B)")
    assert "r.py:1" in talk.evaluate(":plan near(obj:key, B)").message


def test_witnessing_is_in_force_when_it_is_asked_for(tmp_path):
    scenes = tmp_path / "scenes.csv"
    scenes.write_text('Chapter,Location,Characters\n1,Mill,"Ada, Bo"\n', "utf-8")
    typed = "state(person:bo, in, P) @(frame=knows:person:ada)"
    assert "place:mill" in fabulog("repl", scenes, "--witnessing", typed=typed).out
    assert "place:mill" not in fabulog("repl", scenes, typed=typed).out
