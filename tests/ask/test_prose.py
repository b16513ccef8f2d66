"""Questions that are proved from the clauses of a text."""

import pytest

from fabulog import World
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy

STORY = """\
# Chapter 1

Hilda Marsh lived in a stone cottage. She sold the old cart to a tall pedlar. Hilda had a spaniel \
called Pepper. The ferry was called the Heron. Owen Pike paid forty pounds for the mare. \
The miller had eleven goats. Owen painted the gate. Owen painted the barn. \
Owen fell thus.

Owen did not steal the lantern. Hilda dreamt that Owen burned the mill. If Owen had broken the \
window, Hilda would have wept.

"Did Owen take the kettle?" asked Hilda.

"Martin Vale buried the spoons under the oak," said Owen.

# Chapter 2

A stranger killed the shepherd with a spade. Hilda waited for three days. When the bell rang, \
Owen locked the chapel door.
"""


@pytest.fixture(scope="module")
def world():
    with World() as read:
        read.ingest(STORY)
        yield read


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Where did Hilda dwell?", "a stone cottage"),
        ("Who bought the cart?", "a tall pedlar"),
        ("What is Hilda's dog called?", "Pepper"),
        ("What is the name of the ferry?", "the Heron"),
        ("How much did Owen pay for the mare?", "forty pounds"),
        ("How many goats did the miller have?", "eleven goats"),
        ("How long did Hilda wait?", "three days"),
        ("What did the stranger slay the shepherd with?", "a spade"),
        ("What did Owen do when the bell rang?", "locked the chapel door"),
    ],
)
def test_a_clause_answers_and_its_goal_gives_the_same(world, question, value):
    answer = world.ask(question)
    assert answer.status == "answered" and value.lower() in answer.text.lower()
    assert [row[0] for row in world.query(answer.goal).rows] == answer.values


@pytest.mark.parametrize(
    "question",
    [
        "Who stole the lantern?",
        "Who burned the mill?",
        "Who broke the window?",
        "Who took the kettle?",
        "What year did the shepherd die?",
        "What kind of person was Hilda?",
        "What did the mare look like?",
        "Who bought the new cart?",
        "Who bought the cart in London?",
        "How much did Hilda pay for the mare?",
        "What is Owen's dog called?",
        "What did Owen do when the clock struck?",
    ],
)
def test_what_the_text_does_not_affirm_in_full_is_unknown(world, question):
    assert world.ask(question).status == "unknown"


def test_answers_that_fit_equally_give_no_row(world):
    def painted(parts):
        goal = f"text_answer([verb, paint, [[subject, {parts}]]], Answer, _Word)"
        return world.query(goal).rows

    assert painted("[asked, who, []]") == [("person:owen_pike",)]
    assert painted("[noun, owen, []]], [object, [asked, what, []]") == []


def test_a_wish_answers_only_as_a_wish():
    with World() as world:
        world.ingest("Ada wanted to poison the vicar. Ben refused to sign the will.")
        assert world.ask("Who wanted to poison the vicar?").values == ["person:ada"]
        assert world.ask("What did Ben refuse to do?").values == ["sign the will"]
        assert world.ask("Who poisoned the vicar?").status == "unknown"
        assert world.ask("Who signed the will?").status == "unknown"


def test_an_answer_cites_its_sentence(world):
    (source,) = world.ask("Who bought the cart?").sources
    assert "She sold the old cart to a tall pedlar." in source and "1" in source


def test_what_a_character_says_is_their_word(world):
    answer = world.ask("Where were the spoons hidden?")
    assert "under the oak" in answer.text.lower() and "Owen Pike says so" in answer.text


def test_a_later_chapter_proves_nothing_yet(world):
    question = "What did Owen do when the bell rang?"
    assert world.ask(question, told_as_of=1).status == "unknown"


def test_to_lie_on_a_table_is_not_to_tell_a_lie():
    with World() as read:
        read.ingest("Hilda Marsh came in. The hat lay on the table. The hen laid an egg.")
        assert read.ask("Who lied?").values == []


def test_an_adverb_of_manner_is_no_place(world):
    assert world.ask("Where did Owen fall?").values == []
