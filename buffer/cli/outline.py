"""What some rule files define and mention, for `run` to know what to load and to print."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import RuleError
from ..syntax import tree
from ..syntax.loading import Loader, read_source
from ..syntax.rules import is_variable, parse_query
from ..text import Source


class Outline:
    def __init__(
        self,
        files: Iterable[Path | Source],
        syntax: str | None = None,
        hooks: Mapping[str, int] | None = None,
    ) -> None:
        loader = Loader(hooks)
        for file in files:
            loader.add(file if isinstance(file, Source) else read_source(file, syntax))
        sources = {each.span.source for each, scope in loader.placed if not scope.pack}
        statements = loader.statements
        self.questions = loader.questions
        self.rules = [s for s in statements if isinstance(s, tree.Rule)]
        self.own_rules = [
            rule for rule in self.rules if rule.span.source in sources and "@" not in rule.head.name
        ]
        self.declared = {
            s.name: s.columns
            for s in statements
            if isinstance(s, tree.Declaration) and not s.implied
        }

    def mentioned(self, query: str | None) -> dict[str, list[str]]:
        """Every predicate of the rules and the query, with its declared columns."""
        nodes: list[tree.Node] = [node for rule in self.rules for node in (rule.head, *rule.body)]
        with contextlib.suppress(RuleError):  # running the query reports it
            nodes += parse_query(Source("<query>", query)) if query else ()
        nodes += [goal for question in self.questions for goal in question.goals]
        names = {
            node.name.partition("$")[0] for node in tree.walk(nodes) if isinstance(node, tree.Atom)
        }
        return {
            name: [column.name for column in self.declared.get(name, ())]
            for name in names | self.declared.keys()
        }

    def goal(self, name: str, variables: str) -> str:
        """Only pyDatalog's syntax can call a predicate that is named like a variable."""
        text = f"{name}({variables})"
        if not is_variable(name):
            return text
        loader = Loader()
        loader.add(Source("<query>", f"print({text})", "pydatalog"))
        return loader.questions[0]

    def derived(self) -> dict[str, list[str]]:
        """The predicates that rules derive and that can be listed, with names for their columns."""
        found: dict[str, list[str]] = {}
        for rule in [rule for rule in self.own_rules if rule.body] or self.own_rules:
            declared = self.declared.get(rule.head.name, ())
            name, _, form = rule.head.name.partition("$")
            if form and not form.isdigit():
                continue
            if not rule.head.shift and all(column.mode != "+" for column in declared):
                written = [
                    arg.name if isinstance(arg, tree.Var) and "$" not in arg.name else str(number)
                    for number, arg in enumerate(rule.head.args, 1)
                ]
                found.setdefault(
                    f"{name}/{form}" if form else name,
                    [column.name for column in declared] or written,
                )
        return found
