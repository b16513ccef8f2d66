import pytest

from fabulog import World
from fabulog.cli.repl.conversation import Conversation
from fabulog.cli.repl.state import State

FACTS = [
    ("person:ada", "sex", "female"), ("person:bo", "sex", "male"), ("person:cy", "sex", "male"),
    ("person:ada", "in", "place:hall"), ("person:bo", "in", "place:hall"),
    ("person:cy", "in", "place:hall"), ("obj:key", "in", "person:bo"),
    ("obj:gem", "in", "obj:box"), ("obj:box", "in", "place:den"), ("person:ada", "mood", "calm"),
]  # fmt: skip


@pytest.fixture(scope="module")
def world():
    with World() as world:
        world.ingest_structured([{"entity": e, "attribute": a, "value": v} for e, a, v in FACTS])
        yield world


def last_reply(world, *lines):
    talk = Conversation(State(world, {}, saving=False))
    return [talk.evaluate(line) for line in lines][-1]


@pytest.mark.parametrize(
    ("before", "question", "read_as"),
    [
        (["who has the key"], "where is he", "where is person:bo"),
        (["who has the key"], "where is it?", "where is obj:key?"),
        (["who is in the hall"], "what is her mood", "what is person:ada's mood"),
        (["where is the gem"], "who owns it", "who owns obj:gem"),
        (["where is the gem"], "what is there", "what is in place:den"),
        (["where is ada"], "who is there", "who is in place:hall"),
        (["where is ada", "where is the gem"], "is cy with her", "is cy with person:ada"),
        (["where is cy"], "is bo with him", "is bo with person:cy"),
        (["is ada with bo"], "are they together", "are person:ada and person:bo together"),
        (["where is the gem"], "how many people are there", None),
        (["where is the gem"], "whose key is it", None),
        (["where is cy"], "does bo know where he is", None),
    ],
)
def test_a_pronoun_follows_the_last_answer(world, before, question, read_as):
    reply = last_reply(world, *before, question)
    assert not reply.error
    assert reply.result.translation == read_as


def test_the_answer_is_about_who_was_meant(world):
    reply = last_reply(world, "who has the key", "where is he")
    assert reply.result.values == ["place:hall"]
    assert str(reply.result).startswith("Read as: where is person:bo\n")


def test_a_pronoun_that_fits_two_is_not_guessed(world):
    reply = last_reply(world, "who is in the hall", "what does he have")
    assert reply.error == '"he" could be person:bo or person:cy. Name one.'
