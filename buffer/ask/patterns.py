"""Questions of a text."""

from .tree import Question


def text_goal(question: Question) -> str | None:
    return None
