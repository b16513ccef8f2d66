"""A fixture that holds every answer given in a test to its goal, and asks for its proof."""

import pytest

from fabulog import Proof, WhyNot
from fabulog.ask import verbs
from fabulog.common.times import is_real


def assert_rows_give_values(goal, rows, values):
    assert len(rows)
    column = {name: [row[n] for row in rows.rows] for n, name in enumerate(rows.columns)}
    if "Answer" in column and "happening(" in goal:  # it also lists moves, by their rows
        column["Answer"] = [each for each in column["Answer"] if not each.startswith("a:")]
    match type(values[0]).__name__ if values else "":
        case "Gap" | "Fact":
            assert len(values) == len(rows)
            assert {each.attribute for each in values} <= {*column["Attribute"], "held_by"}
        case "Event":
            assert [event.id for event in values] == column["Answer"]
        case "Interval":
            assert {value for each in values for value in each.values} <= set(column["Value"])
        case "Neighborhood":
            assert {fact.attribute for fact in values[0].state} & set(column["Attribute"])
        case _:
            found = dict.fromkeys(column.get("Answer", ()))
            assert [v for v in found if not isinstance(v, int | float) or is_real(v)] == list(
                dict.fromkeys(values)
            )


@pytest.fixture
def proving(monkeypatch):
    """The questions that were answered, each of which has been checked."""
    answer_text, checked = verbs.answer_text, []

    def checking(world, question, perspective):
        answer = answer_text(world, question, perspective)
        is_proof = bool(answer.values) and type(answer.values[0]).__name__ in ("Proof", "WhyNot")
        is_goal = answer.columns or question.lstrip().startswith("?-")
        if answer.status in ("answered", "conflicted") and not (is_goal or is_proof):
            rows = world.query(answer.goal, **perspective)
            assert_rows_give_values(answer.goal, rows, list(answer.values))
            why = answer_text(world, f"why {question}", perspective)
            if "why, Answer" in (why.goal or "") and "why, Answer" not in answer.goal:
                assert world.why(answer.goal, **perspective), question  # "why did he" has a cause
            elif isinstance(why.values[0], WhyNot):  # "is it in the box" explains its no so
                assert answer.values == [False] and not why.values[0].holds, question
                assert why.goal == answer.goal and world.why(answer.goal, **perspective), question
            else:
                assert (why.status, why.goal) == (answer.status, answer.goal), question
                assert isinstance(why.values[0], Proof) and why.values[0].children, question
            checked.append(question)
        return answer

    monkeypatch.setattr(verbs, "answer_text", checking)
    return checked
