import random
import re
from pathlib import Path

import pytest

from fabulog import QueryError
from fabulog.ask import tree
from fabulog.ask.chart import grammar
from fabulog.ask.parser import MOST_WORDS, Unparsed, readings

HERE = Path(__file__).parent
LINES = (HERE / "readings.txt").read_text(encoding="utf-8").splitlines()
READINGS = [line.split(" => ") for line in LINES if not line.startswith("#")]
EXAMPLES = [
    re.fullmatch(r"    (.+?) +((?:not )?\w+\(.*)", line).groups()
    for line in tree.__doc__.splitlines()
    if line.startswith("    ")
]


def test_the_first_reading_is_the_one_meant():
    meant = dict([*READINGS, *EXAMPLES])
    assert {question: str(readings(question)[0]) for question in meant} == meant


def test_a_name_that_the_world_knows_settles_a_reading():
    question = "is the man in black in the hall"
    known = readings(question, lambda words: words == "the man in black")[0].body
    assert known.role("subject") == tree.Name("the man in black")
    assert readings(question)[0].body.role("subject") != known.role("subject")


@pytest.mark.parametrize("name", ["may", "doctor who", "before and after", "the upstairs"])
def test_a_known_name_may_be_made_of_the_grammar_s_own_words(name):
    found = readings(f"where was {name} at 1", lambda words: words == name)[0]
    assert found.body.role("subject") == tree.Name(name)


def test_a_doubtful_question_has_several_readings():
    found = [str(each) for each in readings("who saw the man with the lamp")]
    assert found[:2] == [
        "see(subject: who?, object: the man, with: the lamp)",
        "see(subject: who?, object: the man[with: the lamp])",
    ]


def test_a_noun_keeps_its_words_as_typed():
    noun = readings("where is Bo's old box of tricks?")[0].body.role("subject")
    assert (noun.typed, noun.text, noun.lemma) == ("Bo's old box of tricks", "old box", "box")


@pytest.mark.parametrize(
    ("question", "tense"),
    [("who has it", "present"), ("who had it", "past"), ("who has had it", "perfect"),
     ("who has got it", "present"), ("where was Bo", "past"), ("did Bo go", "past")],
)  # fmt: skip
def test_tense(question, tense):
    assert readings(question)[0].body.tense == tense


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("where is", "ends too soon"),
        ("", "ends too soon"),
        ("wher is the gem", "The nearest forms are:\n    where is THING"),
        ("who " + "thinks Bo " * 28 + "lied", "too many ways"),
        ("where is the the gem", "`the` is not expected here"),
        ("where is " + "big " * MOST_WORDS + "gem", f"at most {MOST_WORDS} words"),
    ],
)
def test_an_error_says_where(question, said):
    with pytest.raises(Unparsed, match=said):
        readings(question)


def test_any_words_are_read_or_refused():
    rng = random.Random(1)
    questions = [question.split() for question, _ in READINGS]
    keywords = {s[1:] for r in grammar().rules.values() for row in r for s in row[0] if s[0] == '"'}
    words = sorted({*keywords, *(word for each in questions for word in each), *"\"',<"})
    read = 0
    for _ in range(300):
        changed = list(rng.choice(questions))
        at = rng.randrange(len(changed) + 1)
        changed[at : at + rng.randrange(2)] = rng.choices(words, k=rng.randrange(3))
        try:
            read += all(str(each) for each in readings(" ".join(changed)))
        except QueryError:
            continue
    assert 50 < read < 300
