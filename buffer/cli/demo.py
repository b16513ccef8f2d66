import json
import os
import shutil
import textwrap
from importlib import resources
from typing import Any

import typer

from ..formats import open_world
from ..text import printable
from .options import AsJson
from .terminal import show_result

_INDENT = "    "
_WIDEST = 100
_MOST_ROWS = 5


def command(as_json: AsJson = False) -> None:
    with resources.as_file(resources.files("fabulog.examples") / "blue_carbuncle") as folder:
        facts, rules = folder / "facts.jsonl", folder / "rules.dl"
        lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        questions = [json.loads(line) for line in lines if line.strip()]
        with open_world(facts, rules=rules) as world:
            if as_json:
                answers = [each | {"answer": world.ask(each["ask"])} for each in questions]
                show_result(answers, as_json=True)
                return
            _line("The Adventure of the Blue Carbuncle", bold=True)
            _prose(
                f"Conan Doyle's story as {world.head} model-labelled facts. No answer below is "
                "stored: Datalog rules derive each one now."
            )
            for number, each in enumerate(questions, 1):
                _line("")
                _prose(each["why"], f"{number}.".ljust(len(_INDENT)))
                _line(f"{_INDENT}> {each['ask']}", fg="cyan", bold=True)
                _answer(world.ask(each["ask"]))
    _line("\nAsk your own:", bold=True)
    _line(f"{_INDENT}fabulog repl {_typed(facts)} --rules {_typed(rules)}")


def _answer(answer: Any) -> None:
    headline = printable(answer.text).splitlines()
    colour = "yellow" if answer.status == "conflicted" else "green"
    if len(headline) > 1:  # a table
        _line(textwrap.indent(answer.text, _INDENT), fg=colour)
    else:
        _prose(answer.text, _INDENT, fg=colour)
    rows = str(answer).splitlines()[len(headline) :]
    if len(rows) > _MOST_ROWS:
        rows = [*rows[:2], f"  and {len(rows) - 2} more rows"]
    for row in rows:
        _line(_INDENT + row, dim=True)


def _prose(text: str, lead: str = "", **style: Any) -> None:
    width = max(40, min(shutil.get_terminal_size().columns, _WIDEST))
    indent = " " * len(lead)
    _line(textwrap.fill(text, width, initial_indent=lead, subsequent_indent=indent), **style)


def _line(text: str, **style: Any) -> None:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    typer.secho(printable(text), color=False if plain else None, **style)


def _typed(path: os.PathLike[str]) -> str:
    text = os.fspath(path).removeprefix(os.getcwd() + os.sep)
    return f'"{text}"' if " " in text else text
