"""What the REPL does with each thing typed. It knows nothing of terminals."""

from __future__ import annotations

import time

from ...ask.answer import Answer
from ...errors import BadArgument, FabulogError, did_you_mean
from ...text import Source
from . import typed
from .commands import COMMANDS, OTHER_NAMES, claim
from .pronouns import Antecedents
from .state import Reply, State
from .tables import TableState


class Conversation:
    def __init__(self, state: State) -> None:
        self.state = state
        self._typed = 0
        self._antecedents = Antecedents()

    def evaluate(self, text: str) -> Reply:
        try:
            reply = self._evaluate(text.strip())
        except FabulogError as error:
            return Reply(error=str(error))
        if reply.result is not None:
            self.state.last = reply.result
        return reply

    def _evaluate(self, text: str) -> Reply:
        """Dispatch on what was typed: a command, claim, rule, fact, goal or question."""
        code = typed.code_of(text)
        if not code:
            return Reply()
        if typed.is_command(code) or code.lower() in ("help", "quit", "exit"):
            return self._command(text[text.index(code[0]) :] if text[0] == "%" else text)
        if typed.is_claim(text):
            return claim(self.state, text)
        if code.startswith("SUPERSEDING"):
            raise BadArgument(
                "SUPERSEDING goes on the line of its claim's last brace, so this did nothing. "
                "If that claim was written, :retract it and make it again."
            )
        if self.is_statement(text):
            as_fact = "Added as a fact. To ask, leave off the full stop."
            return self._add(text, "Added." if typed.is_rule(code) else as_fact)
        is_goal = typed.is_goal(code) or (
            " " not in code and code.rstrip(".?") in self.state.predicates()
        )
        return self._ask(f"?- {text}" if is_goal and not code.startswith("?-") else text)

    def is_statement(self, text: str) -> bool:
        """Whether it adds to the rules. A fact of the world's own predicates is meant as a goal."""
        if typed.is_rule(typed.code_of(text)):
            return True
        facts = typed.facts_in(text)
        return bool(facts) and not any(map(self.state.is_closed, set(facts)))

    def _ask(self, text: str) -> Reply:
        if isinstance(self.state, TableState):
            return Reply(self.state.ask(text))
        with self.state.view() as view:
            question = self._antecedents.resolved(view, text)
        answer = self.state.world.ask(question, **self.state.perspective)
        with self.state.view() as view:
            self._antecedents.note(view, question, answer)
        if question != text and not answer.translation:
            answer = Answer.of_fields(vars(answer) | {"translation": question})
        return Reply(answer, warnings=answer.warnings)

    def _command(self, text: str) -> Reply:
        name, rest = [*text.removeprefix(":").split(maxsplit=1), "", ""][:2]
        name = OTHER_NAMES.get(name.lower(), name.lower())
        if name not in COMMANDS:
            hint = did_you_mean(f":{name}", (f":{known}" for known in COMMANDS)) or "Try :help."
            raise BadArgument(f"There is no command :{name}. {hint}")
        command = COMMANDS[name]
        if not rest and command.takes and not command.takes.startswith("["):
            raise BadArgument(f"Write `:{name} {command.takes}`: it {command.does}.")
        if rest and not command.takes and typed.code_of(rest):
            raise BadArgument(f"Nothing comes after :{name}.")
        return command.run(self.state, rest) if command.run else self._time(rest)

    def _time(self, text: str) -> Reply:
        started = time.perf_counter()
        reply = self._evaluate(text)
        took = f"Took {(time.perf_counter() - started) * 1000:,.1f} ms."
        return reply._replace(message=f"{reply.message} {took}".strip())

    def _add(self, text: str, said: str = "Added.") -> Reply:
        state = self.state
        if any(isinstance(rules, Source) and rules.text == text for rules in state.rules):
            return Reply(message="You have added that already.")
        source = Source(f"<typed {self._typed + 1}>", text)
        warnings = state.use_rules([*state.rules, source])
        self._typed += 1
        return Reply(message=said, warnings=[w for w in warnings if w.span.source == source])
