"""Comparisons, exceptions, offsets and pronouns, inside other phrases."""

import pytest

from fabulog import World

PEOPLE = {
    "ada": {"name": "Ada Finch", "age": 60, "sex": "female", "trade": "doctor"},
    "bo": {"name": "Bo Finch", "age": 30, "mother": "person:ada"},
    "cy": {"name": "Cy Finch", "age": 25, "mother": "person:ada", "sex": "female"},
    "dan": {"name": "Dan Reed", "sex": "male"},
}
DAYS = [
    (1, "person:ada", {"in": "place:inn"}),
    (1, "person:bo", {"in": "place:inn"}),
    (1, "person:cy", {"in": "place:mill"}),
    (1, "person:dan", {"in": "place:mill"}),
    (1, "obj:gem", {"held_by": "person:ada"}),
    (3, "event:gift", {"kind": "give", "agent": "person:ada", "patient": "obj:gem"}),
    (3, "event:gift", {"to": "person:cy"}),
    (3, "obj:gem", {"held_by": "person:cy"}),
    (5, "person:bo", {"in": "place:mill"}),
    (6, "event:e1", {"kind": "kill", "agent": "person:bo", "patient": "person:dan"}),
    (6, "event:e1", {"in": "place:mill"}),
    (6, "person:dan", {"alive": False}),
    (8, "person:bo", {"in": "place:inn"}),
]


@pytest.fixture(scope="module")
def world():
    rows = [(None, f"person:{who}", own) for who, own in PEOPLE.items()] + DAYS
    made = World()
    made.ingest_structured([
        {"entity": entity, "attribute": attribute, "value": value}
        | ({"valid_from": f"1900-05-0{day}"} if day else {})
        for day, entity, own in rows
        for attribute, value in own.items()
    ])  # fmt: skip
    return made


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("which of Ada's children is younger", ["person:cy"]),
        ("which of Bo and Cy is older", ["person:bo"]),
        ("who is older, Bo or Cy", ["person:bo"]),
        ("where is Ada's older child", ["place:inn"]),
        ("is Ada the oldest", [True]),
        ("how many years older is Ada than the killer", [30]),
        ("how much younger than Bo is Cy", [5]),
        ("is the man who killed Dan older than the woman who has the gem", [True]),
        ("who is in the inn apart from the doctor", ["person:bo"]),
        ("who besides Bo is in the inn", ["person:ada"]),
        ("how many people are in the inn except Bo", [1]),
        ("is everyone except Cy and Dan in the inn", [True]),
        ("is anyone other than Bo in the inn", [True]),
        ("are Ada and the killer both in the inn", [True]),
        ("are Ada and Cy both in the inn", [False]),
        ("who killed whom", ["person:bo", "person:dan"]),
        ("who gave what to Cy", ["person:ada", "obj:gem"]),
        ("who killed Dan, and where", ["person:bo", "place:mill"]),
        ("who had the gem before Cy did", ["person:ada"]),
        ("where was Bo two days before Dan died", ["place:inn"]),
        ("where was Bo the day before the murder of Dan", ["place:mill"]),
        ("where was Bo a week after 1 May 1900", ["place:inn"]),
        ("who died three days after the gift", ["person:dan"]),
        ("who had the gem four days before Dan's death", ["person:ada"]),
        ("how many days after the gift did Dan die", [3]),
        ("who has the thing that Ada gave to her daughter", ["person:cy"]),
        ("how old is Dr Finch", [60]),
        ("where is Mr Reed", ["place:mill"]),
    ],
)
def test_answered(world, question, values):
    answer = world.ask(question)
    assert (answer.status, answer.values) == ("answered", values)


@pytest.mark.parametrize(
    "question",
    [
        "which of Bo and Dan is older",
        "is Cy older",
        "is Cy the oldest",
        "is Cy the oldest person",
        "who is in the inn except Ada and Bo",
        "who killed Dan apart from Bo",
        "who died two days after the gift",
        "who died three years after the gift",
        "how many days before the gift did Dan die",
        "how many years after the gift did Dan die",
        "where was Dan when she died",
        "where is Mrs Reed",
        "where is Dr Reed",
        "where is Mrs Finch",
    ],
)
def test_not_guessed(world, question):
    assert world.ask(question).values == []


def test_an_offset_stops_at_the_time_of_the_read(world):
    question = "where was Bo three days after the gift"
    assert world.ask(question).values == ["place:mill"]
    assert world.ask(question, as_of="1900-05-04").values == []
