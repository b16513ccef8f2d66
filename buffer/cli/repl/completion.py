"""Completes commands, predicates, entities, attributes and frames."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from ...authoring import bench
from ...authoring.words import masked
from ...errors import FabulogError
from ...text import printable
from ...world.perspective import AXES
from .commands import COMMANDS
from .state import State

MOST_ENTITIES = 100
_WORD = re.compile(r"[^\s(){},=<>!?@'\"*+-]*\Z")
_OPEN_CALL = re.compile(r"(\w+)\(([^()]*)\Z")
Choices = Iterable[tuple[str, str]]  # a word, and what it is


class WorldCompleter(Completer):
    def __init__(self, state: State) -> None:
        self.state = state

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor.lstrip()
        if path := re.fullmatch(r":load\s+(.*)", text):
            yield from PathCompleter(expanduser=True).get_completions(Document(path[1]), event)
            return
        code = masked(text + "x")
        if code[-1] != "x":  # in a comment, or in quotes
            return
        start = next(_WORD.finditer(code, max(0, len(text) - 500), len(text))).start()
        word, before = text[start:], code[:start]
        try:
            choices = dict(self._choices(before, word))
        except FabulogError:  # the next question will report it
            return
        for choice, what in choices.items():
            fits = word.lower() if what == "entity" else word
            if choice.startswith(fits) or (what in ("entity", "frame") and f":{fits}" in choice):
                yield Completion(printable(choice), -len(word), display_meta=printable(what))

    def _choices(self, before: str, word: str) -> Choices:
        if not before and word.startswith(":"):
            return [(f":{name}", command.does) for name, command in COMMANDS.items()]
        if re.search(r"(\bframe\s*=|^:set\s+frame\s|\bframe(_diff)?\()\s*\Z", before):
            return self._frames()
        if re.search(r"(^:(un)?set\s|@\(([^()]*,)?)\s*\Z", before):
            return [(axis, "perspective") for axis in AXES]
        if re.fullmatch(r":(doc|rules)\s+", before):
            return self._predicates("")
        if fact := re.match(r":(?:add|end)\s(.*)", before):
            return self._attributes() if len(fact[1].split()) == 1 else self._entities(word)
        if call := _OPEN_CALL.search(before):
            predicate = bench.predicates(self.state.world).get(call[1])
            at = call[2].count(",")
            if predicate and predicate.columns[at : at + 1] == ("attribute",):
                return self._attributes()
            if word[:1].isupper():  # a variable
                return [(name, "variable") for name in re.findall(r"\b[A-Z]\w*", before)]
            return [*self._entities(word), *self._attributes(), *self._frames()]
        functions = [(f"{name}(", "function") for name in bench.functions(self.state.world)]
        names = [*self._entities(word), *self._attributes()]
        in_question = re.fullmatch(r"(?!why\s+(not\s+)?\Z|not\s+\Z)\w[^(]*", before)
        return names if in_question else [*self._predicates("("), *functions, *names]

    def _predicates(self, bracket: str) -> Choices:
        return [
            (name + (bracket if each.arity else ""), ", ".join(each.columns) or "predicate")
            for name, each in sorted(bench.predicates(self.state.world).items())
        ]

    def _entities(self, word: str) -> Choices:
        found = bench.entities(
            self.state.world, word.lower(), MOST_ENTITIES, self.state.perspective
        )
        return [(name, "entity") for name in found]

    def _attributes(self) -> Choices:
        found = bench.attributes(self.state.world, self.state.perspective)
        return [(name, "attribute") for name in found]

    def _frames(self) -> Choices:
        return [(name, "frame") for name in bench.frames(self.state.world, self.state.perspective)]
