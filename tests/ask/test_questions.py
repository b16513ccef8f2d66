"""Each form of question, and its endings."""

from itertools import permutations

import pytest

from fabulog import QueryError
from support.inn import ADA, inn, say, world_of
from support.shorthand import at, fact

WORLD = inn()


@pytest.mark.parametrize(
    ("question", "status", "values"),
    [
        ("Where is the gem?", "answered", ["person:bo", "place:yard"]),
        ("  WHERE'S MY BLUE STONE ", "answered", ["person:bo", "place:yard"]),
        ("where was the jewel at 2", "answered", ["obj:box", "place:hall"]),
        ("where was the gem at 0", "unknown", []),
        ("where was the hat at 1", "unknown", []),
        ("where is the hat", "conflicted", ["place:well"]),
        ("where is the unicorn", "underdetermined", []),
        ("where was the gem before robert", "answered", ["obj:box"]),
        ("where was the gem before the box", "unknown", []),
        ("where was the gem before bo at 3", "unknown", []),
        ("what is in the sack", "answered", ["obj:feather", "obj:flour", "obj:tin"]),
        ("what are the contents of the tin", "answered", ["obj:nail"]),
        ("who is in the hall", "answered", ["person:ada"]),
        ("what is in the well", "conflicted", ["obj:hat"]),
        ("what is in the box", "unknown", []),
        ("what is in the chest", "unresolved", []),
        ("what are the chest's contents", "unresolved", []),
        ("what does bo have", "answered", ["obj:gem"]),
        ("what is the color of the gem", "answered", ["Blue"]),
        ("what is ada’s mood", "answered", ["wary"]),
        ("what is Ada Lovel's date of birth", "answered", ["1815-12-10"]),
        ("what is the date of birth of ada", "answered", ["1815-12-10"]),
        ('what is the "date of birth" of ada', "answered", ["1815-12-10"]),
        ("what is the location of the gem", "answered", ["person:bo"]),
        ("what is bo's mood", "unknown", []),
        ("what is the maker of the chest", "unknowable", []),
        ("who is the stranger", "answered", ["person:stranger", "person:bo"]),
        ("who is robert", "answered", ["person:bo", "person:robert", "person:stranger"]),
        ("is the nail in the hall", "answered", [True]),
        ("is the nail in the yard", "answered", [False]),
        ("is the sack in the nail", "answered", [False]),
        ("is the hat in the well", "unknown", []),
        ("is the chest in the hall", "unknown", []),
        ("path from the well to the hall", "answered", ["place:well", "place:yard", "place:hall"]),
        ("path from the vault to the hall", "unknown", []),
        ("can ada reach the vault", "answered", ["place:hall", "place:vault"]),
        ("can ada reach the vault at 2", "answered", []),
        ("can ada reach the gem", "answered", ["place:hall", "place:yard"]),
        ("can ada reach the chest", "unknown", []),
        ("who knows the location of the gem", "answered", ["person:bo"]),
        ("who knew the gem's location at 2", "answered", ["person:ada"]),
        ("who knows the color of the gem", "answered", ["person:ada", "person:ghost"]),
        ("who knows ada's mood", "unknown", []),
        ("total weight in the sack", "answered", [4.1]),
        ("total price in the sack", "unknown", []),
        ("total weight in the chest", "unresolved", []),
        ("which things have weight > 3", "answered", ["obj:flour"]),
        ("which things have weight<=0.2 at 1", "answered", ["obj:nail", "obj:tin"]),
        ("which things have color = blue", "answered", ["obj:gem"]),
        ("which things have location = the tin", "answered", ["obj:nail"]),
        ("which things had locked == true at 2", "answered", ["place:vault"]),
        ("which things have weight > 9", "unknown", []),
        ("?- inside(X, obj:sack), not state(X, weight, _).", "answered", [("obj:feather",)]),
        ("?- state(obj:gem, in, P). at 2", "answered", [("obj:box",)]),
        ("?- state(obj:gem, in, P) according to ada", "answered", [("obj:box",)]),
        ('?- X = "meet at 4"', "answered", [("meet at 4",)]),
        ("?- state(obj:nothing, in, P).", "unknown", []),
        ("where is the gem as told by 2", "answered", ["obj:box", "place:hall"]),
        ("where is the gem as told by chapter 3", "answered", ["person:bo", "place:yard"]),
        ("where is the gem as recorded at a:16", "answered", ["obj:box"]),
        ("where was the gem at 4, according to ada?", "answered", ["obj:box"]),
        ("where is the gem according to robert", "answered", ["person:bo"]),
        ("where is the gem according to ada according to bo", "answered", ["place:well"]),
        ("where is the gem according to bo according to ada", "unknown", []),
        ("what is the gem's color according to the ghost", "answered", ["Blue"]),
    ],
)
def test_answers(question, status, values):
    answer = WORLD.ask(question)
    assert (answer.status, answer.values) == (status, values)
    assert answer.text in str(answer)


@pytest.mark.parametrize(
    ("question", "field", "expected"),
    [
        ("what happened", "id", ["event:quarrel", "event:theft"]),
        ("what happened to ada", "id", ["event:quarrel"]),
        ("what happened to bo since 4", "id", ["event:theft"]),
        ("what happened until 3 since 3", "id", ["event:quarrel"]),
        ("what happened as told by 2", "id", ["event:quarrel"]),
        ("history of the gem's location", "value", ["obj:box", "person:bo"]),
        ("history of the location of the gem at 3", "valid_from", [1]),
        ("what does ada not know about the gem", "value", ["person:bo"]),
        ("what does ada not know about the tin", "attribute", ["in", "weight", "in", "weight"]),
        ("what does ada know that bo does not", "gap", ["absent", "divergent"]),
        ("what is ada wrong about", "b_value", ["obj:box"]),
        ("what is bo wrong about", "b_value", []),
        ("what is bo wrong about according to ada", "b_value", ["place:well"]),
        ("tell me about ada", "entity", ["person:ada"]),
    ],
)
def test_answers_made_of_results(question, field, expected):
    assert [getattr(value, field) for value in WORLD.ask(question).values] == expected


@pytest.mark.parametrize(
    "endings", list(permutations(["at 3", "according to ada", "as told by 1", "as recorded at 99"]))
)
def test_endings_come_in_any_order(endings):
    for question in ("where is the gem", "what is the gem's location"):
        assert WORLD.ask(" ".join([question, *endings])).values == ["obj:box"]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Zoë Ångström", "zoe angstrom"),
        ("Łódź", "LODZ"),
        ("孫悟空", "孫悟空"),
        ("हिन्दी", "हिन्दी"),
        ("O'Shea", "O’Shea"),
        ("Ada's coat", "ada’s coat"),
        ("the boys' ball", "the boys' ball"),
        ("Ol' Tom", "ol' tom"),
        ("Dr. No", "Dr. No"),
        ("Duke of York", "the duke of york"),
        ("Inspector Tobias Atwood", "inspector tobias atwood"),
        ("Mother-in-law", "mother-in-law"),
        ("Room 101", "room 101"),
        ("Man in Black", '"man in black"'),
        ("Night Before at 9", "“night before at 9”"),
        ("Ada's Road to Ruin", "'ada's road to ruin'"),
        ("According to Hoyle", "‘according to hoyle’"),
        ("<b>", '"<b>"'),
        ("anything", "OBJ:IT"),
    ],
)
def test_odd_names_fit_every_place(name, typed):
    world = world_of(
        say("obj:it", "name", name),
        at(1, "obj:it in place:den"),
        at(1, "obj:it color red"),
        at(1, "obj:it color green", frame="knows:obj:it"),
        fact("obj:it connects_to place:far"),
    )
    for question, values in {
        "where is {} at 1": ["place:den"],
        "is {} in the den": [True],
        "what is the color of {}": ["red"],
        "what is {}'s color": ["red"],
        "path from {} to far": ["obj:it", "place:far"],
        "what is the color of obj:it according to {}": ["green"],
    }.items():
        assert world.ask(question.format(typed)).values == values, question
    assert len(world.ask(f"what is {typed} wrong about").values) == 1


@pytest.mark.parametrize(
    ("time", "place"),
    [
        ("2024-03-01 00:00", "place:home"),
        ("2024-03-01T09:30", "place:shop"),
        ("2024-03-01 09:30", "place:shop"),
        ("2024-03-01T08:30Z", "place:shop"),
        ("2024-03-01T09:30+05:00", "place:home"),
        ("“2024-03-02”", "place:shop"),
    ],
)
def test_dates_are_read_in_the_worlds_zone(time, place):
    items = (
        at("2024-02-01", "obj:van in place:home"),
        at("2024-03-01T09:00", "obj:van in place:shop"),
    )
    world = world_of(*items, timezone="Europe/Paris")
    assert world.ask(f"where was the van at {time}?").values == [place]
    assert "from 2024-02-01 until" in world.ask("history of the van's location").text


def test_a_name_that_fits_several_things_or_none():
    several, none = WORLD.ask("where is the person"), WORLD.ask("where is the fether")
    assert (several.status, several.candidates) == ("underdetermined", ["person:ada", "person:bo"])
    assert (none.values, none.candidates, none.suggestions) == ([], [], ["obj:feather"])


def test_a_frame_answers_from_itself():
    assert WORLD.ask("where is the gem according to ada", frame=ADA).values == ["obj:box"]
    assert WORLD.ask("where is the sack", frame=ADA).status == "unknown"
    assert WORLD.ask("where is the blue stone", frame=ADA).status == "underdetermined"


@pytest.mark.parametrize(
    "question",
    [
        "where is the gem according to bo",
        "where is the gem according to the sack",
        "where is the gem according to ada according to bo",
        "what does bo not know",
        "what is bo wrong about",
        "what does ada know that bo does not",
        "who knows the location of the gem",
        "?- state(obj:gem, in, P) @(frame=canon).",
        "?- frame(F).",
    ],
)
def test_a_frame_cannot_ask_outside_itself(question):
    with pytest.raises(QueryError, match="confined"):
        WORLD.ask(question, frame=ADA)


@pytest.mark.parametrize(
    ("question", "complaint"),
    [
        ("", "ends too soon"),
        ("wher is the gem", r"(?s)\n +\^\^\n.*where is THING"),
        ("path from the hall", r"(?s)not understood.*path from PLACE to PLACE"),
        ("where is the gem at 1 at 2", "given once"),
        ("where is the gem at 2024-13-45", "2024-13-45"),
        ("where is the gem as recorded at 1.5", "place in the log"),
        ("what happened since 1 since 2", "given once"),
        ("what happened since 3x", "3x"),
        ("which things have weight > heavy", "compares numbers"),
        ("history of ada's wearing", "other way round"),
        ('where is "the gem', "not expected"),
        ("\x1b[2J", r"\\x1b"),
    ],
)
def test_faulty_questions(question, complaint):
    with pytest.raises(QueryError, match=complaint):
        WORLD.ask(question)


@pytest.mark.parametrize("question", ["what is ada wrong about", "what does ada not know"])
def test_a_mind_cannot_ask_about_its_own_gaps(question):
    with pytest.raises(QueryError, match="confined"):
        WORLD.ask(question, frame=ADA)
