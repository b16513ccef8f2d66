"""A session over plain tables, with no world: `repl --facts`, and a notebook's data frames."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...ask.answer import Answer
from ...ask.parser import Unparsed, readings
from ...ask.tree import Goals, Question
from ...authoring import plans
from ...authoring.hints import outside_a_world
from ...engine.core import Predicate
from ...engine.domains import Types
from ...engine.model import Model
from ...engine.program import Program
from ...engine.proofs.spelling import literal
from ...errors import BadArgument, BudgetExceeded, Diagnostic, FabulogError, RuleError
from ...sources.tables.relations import read_relations, relation_files, relation_name
from ...syntax.rules import is_predicate_name
from ...text import Source
from ...verbs.profiles import profiling
from ...world.ruletext import RuleText
from ..outline import Outline
from ..terminal import warn
from .state import State


class Table(NamedTuple):
    rows: list[Any]
    warnings: list[str]  # said once, when a rule or a goal first needs the table


class Tables(Protocol):
    def names(self) -> list[str]: ...

    def read(self, name: str, columns: Sequence[str], derived: bool, types: Types = ()) -> Table:
        """`columns` are those declared for it, and `derived` says that rules also give it rows."""


class Folder:
    """Tables in files, read as `run` reads them, and again when a file changes."""

    def __init__(self, path: Path, header: bool | None) -> None:
        self._path, self._header = path, header
        self._read: dict[str, tuple[object, Table]] = {}

    def names(self) -> list[str]:
        return sorted({relation_name(file) for file in relation_files(self._path)})

    def read(self, name: str, columns: Sequence[str], derived: bool, types: Types = ()) -> Table:
        files = [file for file in relation_files(self._path) if relation_name(file) == name]
        stats = [file.stat() for file in files if file.exists()]
        version = columns, types, files, [(each.st_mtime_ns, each.st_size) for each in stats]
        if name not in self._read or self._read[name][0] != version:
            said: list[str] = []
            found = read_relations(
                self._path,
                {name: columns},
                types={name: types},
                header=self._header,
                warn=said.append,
            )
            self._read[name] = version, Table(found.get(name, []), said)
        return self._read[name][1]


class _Rules:
    """A program, and its model over the tables that were last asked for."""

    def __init__(self, sources: list[Source], options: Mapping[str, Any]) -> None:
        self.program, self.outline = Program(sources, **options), Outline(sources)
        self._solved: tuple[dict[str, list[Any]], Model] | None = None

    def model(self, tables: Mapping[str, Table]) -> Model:
        rows = {name: table.rows for name, table in tables.items()}
        if (
            self._solved is None
            or any(self._solved[0].get(n) is not rows[n] for n in rows)
            or (self._solved[0].keys() != rows.keys())
        ):
            self._solved = rows, self.program.solve(rows)
        return self._solved[1]


class TableState(State):
    def __init__(self, tables: Tables, mend: str, **options: Any) -> None:
        """`mend` says how to get a world, and `options` are those of a Program."""
        self._tables, self._mend, self._options = tables, mend, options
        self._in_force = _Rules([], options)
        self.saving = True
        self._begin({})

    @property
    def world(self) -> Any:  # type: ignore[override]
        raise BadArgument(f"That needs a world: {self._mend}")

    def _read(self, rules: _Rules, goals: str | None, *, every: bool = False) -> dict[str, Table]:
        """The tables that are mentioned, or else `every` one that can be read."""
        wanted, found = rules.outline.mentioned(goals), {}
        derived = {rule.head.name for rule in rules.outline.rules if rule.body}
        for name in filter(is_predicate_name, self._tables.names()):
            if name in wanted:
                types = rules.program.column_types.get(name, ())
                found[name] = self._tables.read(name, wanted[name], name in derived, types)
                while found[name].warnings and not every:
                    warn(found[name].warnings.pop(0))
            elif every:
                with contextlib.suppress(FabulogError):
                    found[name] = self._tables.read(name, [], False)
        return found

    def _model(self, rules: _Rules, goals: str | None = None) -> Model:
        def checked(tables: dict[str, Table]) -> Model:
            model = rules.model(tables)
            if goals is not None:
                model._queries.get(goals)
            return model

        with outside_a_world(self._mend):
            try:
                return checked(self._read(rules, goals))
            except RuleError as error:
                if error.kind != "unknown_predicate":
                    raise
            return checked(self._read(rules, goals, every=True))  # to suggest a table's name

    def _put_in_force(self, texts: list[RuleText]) -> list[Diagnostic]:
        with outside_a_world(self._mend):
            rules = _Rules([text.sources[0] for text in texts], self._options)
        self._model(rules)
        self._in_force = rules
        return rules.program.warnings_given(self._read(rules, None))

    def saved_rules(self) -> list[Source]:
        return []

    def is_closed(self, name: str) -> bool:
        return False

    def predicates(self) -> dict[str, Predicate]:
        model = self._in_force.model(self._read(self._in_force, None, every=True))
        return {name: relation._predicate for name, relation in model.items()}

    def constants(self) -> list[str]:
        """The text in the tables, as a rule spells it."""
        tables = self._read(self._in_force, None, every=True).values()
        cells = (cell for table in tables for row in table.rows for cell in row)
        return sorted(map(literal, {cell for cell in cells if isinstance(cell, str)}))

    def ask(self, text: str) -> Answer:
        asked = None
        with contextlib.suppress(Unparsed):
            asked = readings(text)[0]
        if not (
            asked
            and isinstance(asked.body, Goals)
            and asked == Question(asked.body, asked.text, why=asked.why)
        ):
            raise BadArgument(
                "Tables answer goals, such as `edge(X, Y)`. "
                f"A question in words needs a world: {self._mend}"
            )
        goals = asked.body.text
        model = self._model(self._in_force, goals)
        if not asked.why:
            rows = model.query(goals)
            status = "answered" if rows else "unknown"
            said = list(map(str, rows.warnings))
            return Answer.of(status, str(rows), rows.rows, columns=rows.columns, warnings=said)
        if proof := model.why(goals):
            lead = "It does hold.\n" if asked.why == "why not" else ""
            return Answer.of("answered", f"{lead}{proof}", [proof])
        missing = model.why_not(goals)
        if asked.why == "why":
            return Answer.of("unknown", f"That does not hold.\n{missing}", [missing])
        return Answer.of("answered", str(missing), [missing])

    def plan(self, goals: str) -> str:
        model = self._model(self._in_force, goals)
        return plans.describe(model._queries.get(goals).compiler, model._session, is_limited=False)

    def profile(self, goals: str) -> str:
        model = self._model(self._in_force, goals)
        model._session.forget()
        with profiling() as profile:
            try:
                model.query(goals)
            except (BudgetExceeded, KeyboardInterrupt) as error:
                profile.stopped = str(error) or "Interrupted."
        return str(profile)

    def close(self) -> None:
        pass
