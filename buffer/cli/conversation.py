"""What the REPL does with each thing typed. It knows nothing of terminals."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..api import World
from ..errors import BadArgument, FabulogError, RuleError, choose, did_you_mean
from ..syntax import tree
from ..syntax.rules import parse_program
from ..text import Source
from .options import number_or_text

HELP = """\
where is the gem at 4               a question
inside(X, place:hall)               a goal; `?-` in front is optional
has(P, X) :- inside(X, P).          a rule or a fact, kept until you leave; it ends with a full stop
:set as_of 4                        also frame, told_as_of, asserted_as_of, correlated
:set as_of                          back to the default; `:set` alone shows what is set
:load FILE.dl                       add the rules of a file
:rules                              show the rules added here
:help  :quit"""

_KEYWORDS = ("frame", "as_of", "asserted_as_of", "told_as_of", "correlated")
_TEXT_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*("?)|%[^\n]*')
_GOAL = re.compile(r"(not\s+)?\w+\(|\w+\s*(=|!=|<|>)")


class Reply(NamedTuple):
    """`content` is a result, or text."""

    kind: Literal["result", "message", "error", "quit"]
    content: Any = ""


def _code(text: str) -> str:
    """The text without its comments, and with its strings emptied."""
    left = {'"': '""', None: ""}  # by the closing quote; a string that has none stays as it is
    return _TEXT_OR_COMMENT.sub(lambda found: left.get(found[1], found[0]), text).strip()


def _is_rule(code: str) -> bool:
    return not code.startswith((":", "?-")) and (":-" in code or code.startswith("."))


def is_complete(text: str) -> bool:
    """A rule runs to its full stop, and a goal while it ends in a comma or a bracket is open."""
    code = _code(text)
    if _is_rule(code):
        return code.endswith(".")
    if code.startswith("?-") or _GOAL.match(code):
        still_open = sum(map(code.count, "({")) > sum(map(code.count, ")}"))
        return code.endswith(".") or not (code.endswith((",", "?-")) or still_open)
    return True


def _is_facts(text: str) -> bool:
    try:
        statements = parse_program(Source("<typed>", text))
    except RuleError:
        return False
    return all(isinstance(s, tree.Rule) and not tree.variables([s.head]) for s in statements)


class Conversation:
    def __init__(self, world: World, perspective: Mapping[str, Any]) -> None:
        self.world = world
        self.perspective = dict(perspective)
        self.rules: list[str] = []
        self.commands: dict[str, Callable[[str], Reply]] = {
            "help": lambda _: Reply("message", HELP),
            "quit": lambda _: Reply("quit"),
            "set": self._set,
            "load": self._load,
            "rules": lambda _: Reply("message", "\n".join(self.rules) or "No rules added."),
        }

    def evaluate(self, text: str) -> Reply:
        try:
            return self._evaluate(text.strip())
        except FabulogError as error:
            return Reply("error", str(error))

    def _evaluate(self, text: str) -> Reply:
        code = _code(text)
        if not code:
            return Reply("message")
        if text.startswith(":") or code.lower() in ("help", "quit", "exit"):
            name, _, rest = text.removeprefix(":").partition(" ")
            name = "quit" if name.lower() in ("q", "exit") else name.lower()
            if name not in self.commands:
                hint = did_you_mean(name, self.commands) or "Try :help."
                raise BadArgument(f"There is no command :{name}. {hint}")
            return self.commands[name](rest.strip())
        if _is_rule(code):
            return self._add(text, text)
        if _GOAL.match(code):
            try:
                if _is_facts(text):
                    return self._add(text, text)
            except RuleError as error:
                if error.kind != "redefinition":  # one of the world's own can only be a goal
                    raise
            text = f"?- {text}"
        return Reply("result", self.world.ask(text, **self.perspective))

    def _add(self, rules: str | Path, shown: str) -> Reply:
        warnings = self.world.add_rules(rules)
        self.rules.append(shown)
        return Reply("message", "\n".join([*(f"warning: {w}" for w in warnings), "Added."]))

    def _load(self, name: str) -> Reply:
        if not name:
            raise BadArgument("Name a file of rules, as in `:load rules.dl`.")
        file = Path(name.strip("\"'")).expanduser()
        return self._add(file, f'.include "{file}".')

    def _set(self, words: str) -> Reply:
        if words:
            name, _, given = words.replace("=", " ", 1).partition(" ")
            name, given = choose("What is set", name.replace("-", "_"), _KEYWORDS), given.strip()
            value = given if name == "frame" else number_or_text(given)
            value = {"true": True, "false": False}.get(given.lower(), value)
            changed = {key: kept for key, kept in self.perspective.items() if key != name}
            changed |= {name: value} if given else {}
            self.world.query("1 = 1", **changed)  # a bad value fails here, not at every question
            self.perspective = changed
        shown = ", ".join(f"{name}={value}" for name, value in self.perspective.items())
        return Reply("message", shown or "Nothing is set.")
