import pytest


@pytest.fixture(autouse=True)
def _every_answer_is_its_goals_and_has_a_proof(proving):
    pass
