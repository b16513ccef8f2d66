"""Completes commands, predicates, entities, attributes and frames."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from ...authoring.words import masked
from ...errors import FabulogError
from ...log.prefixes import ids_like
from ...text import printable
from ...world.perspective import AXES
from ...world.reasoner import View
from .commands import COMMANDS
from .state import State
from .tables import TableState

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
        if re.fullmatch(r":(doc|rules)\s+", before):
            return self._predicates("")
        call = _OPEN_CALL.search(before)
        if call and word[:1].isupper():
            return [(name, "variable") for name in re.findall(r"\b[A-Z]\w*", before)]
        if not isinstance(self.state, TableState):
            with self.state.view() as view:
                return self._in_world(view, before, word)
        if not call:
            return self._predicates("(")
        found = (each for each in self.state.constants() if each.startswith(word))
        return [(each, "value") for each in islice(found, MOST_ENTITIES)]

    def _in_world(self, view: View, before: str, word: str) -> Choices:
        if re.search(r"(\bframe\s*=|^:set\s+frame\s|\bframe(_diff)?\()\s*\Z", before):
            return _frames(view)
        if re.search(r"(^:(un)?set\s|@\(([^()]*,)?)\s*\Z", before):
            return [(axis, "perspective") for axis in AXES]
        if fact := re.match(r":(?:add|end)\s(.*)", before):
            return _attributes(view) if len(fact[1].split()) == 1 else _entities(view, word)
        if call := _OPEN_CALL.search(before):
            predicate = self.state.predicates().get(call[1])
            at = call[2].count(",")
            if predicate and predicate.columns[at : at + 1] == ("attribute",):
                return _attributes(view)
            return [*_entities(view, word), *_attributes(view), *_frames(view)]
        known = sorted(view.queries().compiler.rulebook.functions)
        functions = [(f"{name}(", "function") for name in known if name.isidentifier()]
        names = [*_entities(view, word), *_attributes(view)]
        in_question = re.fullmatch(r"(?!why\s+(not\s+)?\Z|not\s+\Z)\w[^(]*", before)
        return names if in_question else [*self._predicates("("), *functions, *names]

    def _predicates(self, bracket: str) -> Choices:
        return [
            (name + (bracket if each.arity else ""), ", ".join(each.columns) or "predicate")
            for name, each in sorted(self.state.predicates().items())
        ]


def _entities(view: View, word: str) -> Choices:
    log, start = view.reasoner.log, word.lower()
    found = ids_like(log, start, MOST_ENTITIES, lambda id: bool(view.call("named_so_far", id)))
    return [(name, "entity") for name in found]


def _attributes(view: View) -> Choices:
    return [(name, "attribute") for name in sorted(view.call("attribute_so_far"))]


def _frames(view: View) -> Choices:
    return [(name, "frame") for name in sorted(view.call("frame"))]
