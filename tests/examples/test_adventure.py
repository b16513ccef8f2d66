import io
import random

import pytest

from fabulog import ModelError, Reader, World
from fabulog.examples.adventure.__main__ import main
from fabulog.examples.adventure.game import Game, open_world
from fabulog.examples.adventure.story import stand_in_model

YOU, MARTA = "knows:person:you", "knows:person:marta"
FETCH = ["go to the kitchen", "open the box", "take fuel", "go boathouse", "take key"]
FINISH = ["go yard", "unlock door", "go tower", "light lamp"]


@pytest.fixture
def game():
    with open_world() as world:
        yield Game(world)


@pytest.fixture
def session(monkeypatch, capsys):
    def run(commands, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(commands)))
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


def play(game, *commands):
    return [game.play(command) for command in commands][-1]


def test_a_game_is_saved_resumed_and_won(session, tmp_path):
    save = tmp_path / "save.world"
    status, first = session([*FETCH, "quit", "go yard"], save)
    assert status == 0
    assert "You see the tower door (locked), Marta." in first
    status, second = session(["i", *FINISH], save)
    assert "You are in the boathouse." in second
    assert "the brass key." in second
    assert second.endswith("You have won, in 10 turns.\n")
    assert "this game is won" in session(["look"], save)[1]
    with World(save) as world:
        assert world.locate("obj:key") == ["person:you", "place:tower"]
        assert world.locate("obj:key", as_of=0) == ["obj:boot", "place:boathouse"]
        assert world.causes(world.state("obj:lamp", "lit").fact) == ["event:turn_10"]
        assert [event.kind for event in world.events(since=8)] == ["unlock", "go", "light"]


def test_another_world_is_not_taken_for_a_save(session, tmp_path):
    World(tmp_path / "mine.world").close()
    status, said = session(FETCH, tmp_path / "mine.world")
    assert (status, "lighthouse" in said) == (2, True)
    with World(tmp_path / "mine.world") as world:
        assert world.head == 0


@pytest.mark.parametrize(
    ("before", "command", "reply"),
    [
        ([], "go tower", "The door is locked."),
        ([], "unlock door", "You have no key that fits."),
        ([], "open door", "It is locked."),
        ([], "take marta", "You cannot carry that."),
        ([], "drop door", "You do not have that."),
        ([], "go marta", "You cannot go there."),
        ([], "ask door about key", "There is no reply."),
        ([], "go kitchn", "You know of no such thing. Did you mean the kitchen?"),
        (["go kitchen"], "ask marta about key", "That is not here."),
        (["go boathouse", "take key", *FINISH[:3]], "light lamp", "It is dry. You need fuel."),
    ],
)
def test_a_refusal_gives_its_reason_and_writes_nothing(game, before, command, reply):
    play(game, "look", *before)
    head = game.world.head
    assert game.play(command) == reply
    assert game.world.head == head


def test_the_narrator_cannot_tell_a_secret_from_nonsense(game):
    assert type(game.narrator.reader) is Reader
    for words in ("key", "obj:key", "brass kee", "great lamp", "unicorn"):
        assert game.play(f"where is {words}") == "You know of no such thing."


def test_one_word_of_a_known_name_is_enough(game):
    assert play(game, "go boathouse", "take brass") == "Taken."
    assert game.world.contents("person:you") == ["obj:key"]


def test_a_false_belief_spreads_until_someone_looks(game):
    assert "in the stone jar, in the kitchen" in game.play("ask the cook about the key")
    assert game.play("where is the key?") == "As far as you know, in the stone jar."
    assert game.world.who_knows("obj:key", "in", "obj:jar") == ["person:marta", "person:you"]
    assert "key" not in game.play("go kitchen")
    assert game.play("where is the key") == "You do not know."
    assert "stone jar" in play(game, "go boathouse", "go yard", "ask marta about key")
    assert game.world.who_knows("obj:key", "in") == ["person:you"]
    assert "in an old boot" in play(game, "tell marta about key", "ask marta about key")
    beliefs = game.world.history("obj:key", "in", frame=MARTA)
    assert [belief.value for belief in beliefs] == ["obj:jar", "obj:boot"]


def test_the_crate_is_invented_once_and_stays_sealed_if_the_model_fails():
    prompts = []

    def model(prompt, schema):
        prompts.append(prompt)
        return stand_in_model(prompt, schema) if len(prompts) > 1 else {}

    with open_world(model=model) as world:
        game = Game(world)
        assert "a crate (sealed)" in game.play("go kitchen")
        assert (world.contents("obj:crate").unresolved, prompts) == (True, [])
        with pytest.raises(ModelError):
            game.play("open crate")
        assert world.holds("obj:crate", "sealed", True)
        assert play(game, "open crate", "open crate") == "There is nothing to open."
        assert len(prompts) == 2
        inside = world.contents("obj:crate")
        assert {world.state(thing, "kind").value for thing in inside} == {"fuel", "trinket"}
        assert {fact.status for fact in inside.facts} == {"generated"}
        assert world.contents("obj:crate", frame=YOU) == inside


def test_aimless_play_leaves_no_dispute_and_the_game_winnable(game):
    dice = random.Random(3)
    verbs = ["go", "take", "drop", "open", "x", "where is", "ask marta about", "tell marta about"]
    nouns = ["yard", "kitchen", "boathouse", "key", "crate", "jar", "trinket", "me", "marta", '")']
    for _ in range(150):
        assert game.play(f"{dice.choice(verbs)} {dice.choice(nouns)}")
    for frame in ("canon", YOU, MARTA):
        assert not game.world.query("conflicted(E, A)", frame=frame).rows
    play(game, *FETCH, "go kitchen", "take key", "go yard", "take key", *FINISH)
    assert game.won
