"""Clauses under a mind: thought, known and learnt, nested, negated and asked for."""

import pytest

from fabulog import QueryError
from support.inn import world_of
from support.shorthand import at, fact

ADA, BO, DI = (f"knows:person:{name}" for name in ("ada", "bo", "di"))
MURDER = ["event:murder kind murder", "event:murder patient person:cy"]
WORLD = world_of(
    *(at(1, f"person:{name} in place:hall", told_at=1) for name in ("ada", "cy", "di")),
    at(1, "person:bo in place:mill", told_at=1),
    at(1, "person:eve in place:inn", told_at=1),
    at(1, "obj:box in place:hall", told_at=1),
    at(1, "obj:gem in obj:box", told_at=1),
    at(4, "obj:gem in place:mill", told_at=2),
    fact("person:stranger aka person:bo", told_at=3),
    *(at(3, row, told_at=2) for row in [*MURDER, "event:murder agent person:bo"]),
    at(3, "person:cy alive false", told_at=2) | {"value": False},
    # Ada never sees the gem moved. She hears of the death, and later works out who did it.
    at(1, "obj:gem in obj:box", frame=ADA, told_at=1),
    at(1, "obj:box in place:hall", frame=ADA, told_at=1),
    at(5, "person:cy alive false", frame=ADA, told_at=3) | {"value": False},
    *(at(7, row, frame=ADA, told_at=4) for row in [*MURDER, "event:murder agent person:bo"]),
    at(7, "person:stranger aka person:bo", frame=ADA, told_at=4),
    at(4, "obj:gem in place:mill", frame=BO, told_at=2),
    *(at(3, row, frame=BO, told_at=2) for row in [*MURDER, "event:murder agent person:bo"]),
    # Di blames Eve, and Ada thinks that Di has it right.
    *(at(6, row, frame=DI, told_at=3) for row in [*MURDER, "event:murder agent person:eve"]),
    *(at(7, row, frame=f"{ADA}/{DI}") for row in [*MURDER, "event:murder agent person:bo"]),
    at(7, "obj:gem in place:inn", frame=f"{ADA}/{BO}"),
    *(at(1, "obj:key in place:mill", frame=frame, told_at=1) for frame in ("canon", BO)),
    at(5, "obj:key in place:inn", source="person:bo", told_at=3),
)


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("who knows where the gem is", ["person:bo"]),
        ("who knew where the gem was at 2", ["person:ada"]),
        ("who knew where the gem was", ["person:ada", "person:bo"]),
        ("who does not know where the gem is", ["person:ada", "person:di"]),
        ("who knows who the killer is", ["person:ada", "person:bo"]),
        ("how many people know who killed Cy", [2]),
        ("who thinks that Eve killed Cy", ["person:di"]),
        ("who knows that Eve killed Cy and that Cy is dead", []),
        ("who does Di think killed Cy", ["person:eve"]),
        ("who does Di think is the killer", ["person:eve"]),
        ("does Di know who killed Cy", [False]),
        ("does Di know that Bo killed Cy", [False]),
        ("does Ada think the gem is in the hall", [True]),
        ("does Ada know that the gem is in the box", [False]),
        ("does Bo think the gem is in the box", [False]),
        ("does Ada know whether Cy is dead", [True]),
        ("is Ada aware that Cy is dead", [True]),
        ("does Ada know that Cy is dead at 4", [False]),
        ("does Ada know that Cy is grumpy", []),
        ("does Eve know that Cy is dead", []),
        ("does Ada know who the stranger is", [True]),
        ("does Di know that the stranger is Bo", [False]),
        ("does Ada know about the murder", [True]),
        ("did Ada know where the gem was when Cy died", [True]),
        ("when does Ada find out that Cy is dead", [5]),
        ("when did Ada learn who killed Cy", [7]),
        ("in which chapter does Ada find out who killed Cy", [4]),
        ("when does Di find out who killed Cy", []),
        ("does Di ever find out who killed Cy", [False]),
        ("when does the reader learn who the stranger is", [3]),
        ("does the reader know who killed Cy", [True]),
        ("does Ada think that Di knows who the killer is", [True]),
        ("does Ada think that Bo knows where the gem is", [False]),
        ("who does Ada think knows who killed Cy", ["person:di"]),
        ("where does Ada think that Bo thinks the gem is", ["place:inn"]),
        ("who thinks that Bo thinks the gem is in the inn", ["person:ada"]),
        ("where is the person who knows where the gem is", ["place:mill"]),
        ("does the killer know where the gem is", [True]),
        ("do Ada and Bo know who killed Cy", [True]),
        ("who is wrong about the gem", ["person:ada"]),
        ("who lied", ["person:bo"]),
        ("what did Bo lie about", ["obj:key"]),
        ("where is the liar", ["place:mill"]),
    ],
)
def test_values(question, values):
    answer = WORLD.ask(question)
    assert (answer.status, answer.values) == ("answered" if values else "unknown", values)
    assert bool(answer.facts) == bool(values)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("who knows where the gem is", "Bo knows that the gem is in the mill."),
        ("where does Ada think the gem is", "Ada thinks that the gem is in the box, in the hall."),
        (
            "does Ada know where the gem is",
            "No. The gem is in the mill. Ada thinks that the gem is in the box.",
        ),
        ("who lied", "Bo lied at 5, saying that the key is in the inn."),
    ],
)
def test_words(question, text):
    assert WORLD.ask(question).text == text


@pytest.mark.parametrize(
    "question",
    [
        "does Bo know where the gem is",
        "does Ada think that Bo knows where the gem is",
        "who knows that Cy is dead",
        "when does Bo find out that Cy is dead",
        "does the killer know where the gem is",
        "does Zed think that Cy is dead",
    ],
)
def test_a_confined_reader_cannot_ask_of_other_minds(question):
    with pytest.raises(QueryError, match="confined"):
        WORLD.reader(frame=ADA).ask(question)


@pytest.mark.parametrize(
    "goal",
    [
        "mind_frame(Who, Frame)",
        f"mind_is_whole(person:bo, {BO})",
        f"mind_shares(person:bo, {BO}, obj:gem)",
        f"mind_lacks(person:bo, {BO}, E, A, V, Gap)",
    ],
)
def test_nor_can_its_goals(goal):
    with pytest.raises(QueryError, match="confined"):
        WORLD.reader(frame=ADA).query(goal)


def test_a_confined_reader_is_not_told_that_it_is_wrong():
    answer = WORLD.reader(frame=ADA).ask("does Ada know that the gem is in the box")
    assert answer.values == [True]
    assert {fact.frame for fact in answer.facts} == {ADA}
