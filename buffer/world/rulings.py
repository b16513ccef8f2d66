"""Lets a policy leave its hook or its subject to whoever is deciding.

    ruling(pre_act, S, open, allow, "fine").
becomes
    ruling(pre_act, S, open, allow, "fine") :- judged(_, S).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..common.chronology import Chronology
from ..engine.functions import BUILT_IN
from ..engine.rulebook import LIBRARY
from ..errors import Diagnostic, did_you_mean
from ..syntax import tree
from ..text import Span
from .dialect import WorldDialect

RULING, RULING_ARITY = "ruling", 5
HOOKS = PRE_ACT, PRE_VALIDATE, PRE_COMMIT = "pre_act", "pre_validate", "pre_commit"


class RulingDialect(WorldDialect):
    def __init__(
        self,
        statements: Sequence[tree.Statement],
        functions: Iterable[str],
        axis: Callable[[], Chronology],
    ) -> None:
        super().__init__(statements, axis)
        rules = [statement for statement in statements if isinstance(statement, tree.Rule)]
        self._tests = {*BUILT_IN, *functions} - {rule.head.name for rule in rules}
        self._required = {
            (statement.name, place)
            for statement in statements
            if isinstance(statement, tree.Declaration)
            for place, column in enumerate(statement.columns)
            if column.mode == "+"
        }
        self._heads = [rule.head for rule in rules if _is_policy(rule)]
        self._supplied: set[Span] = set()

    def rule(self, rule: tree.Rule) -> tree.Rule:
        rewritten = super().rule(rule)
        if not _is_policy(rule):
            return rewritten
        args, bound = list(rewritten.head.args), self._bound_by(rule.body)
        wanted = [tree.Var(f"$judged{place}", rule.head.span) for place in range(2)]
        supplied = False
        for place, arg in enumerate(rule.head.args[:2]):
            if isinstance(arg, tree.Var) and arg.name not in bound:
                args[place] = wanted[place] = wanted[place] if arg.name == "_" else arg
                self._supplied.add(arg.span)
                supplied = True
        if not supplied:
            return rewritten
        judged = tree.Atom(LIBRARY + "judged", tuple(wanted), rule.head.span, implicit=True)
        head = rewritten.head._replace(args=tuple(args))
        return rewritten._replace(head=head, body=(judged, *rewritten.body))

    def _bound_by(self, body: Iterable[tree.Goal]) -> set[str]:
        """The variables that the goals surely give a value."""
        terms: list[tree.Term] = []
        for goal in body:
            if isinstance(goal, tree.Atom) and goal.name not in self._tests:
                terms += [
                    a for n, a in enumerate(goal.args) if (goal.name, n) not in self._required
                ]
            elif isinstance(goal, tree.Compare) and goal.op == "=":
                sides = (goal.left, goal.right), (goal.right, goal.left)
                terms += [side for side, other in sides if not tree.variables([other])]
            elif isinstance(goal, tree.Either):
                everywhere = set.intersection(*map(self._bound_by, goal.branches))
                terms += [tree.Var(name, goal.span) for name in everywhere]
        return {term.name for term in terms if isinstance(term, tree.Var)} - {"_"}

    def amended(self, warnings: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """A supplied subject may be named only once. A misspelt hook would guard nothing."""
        kept = [warning for warning in warnings if warning.span not in self._supplied]
        for hook in (head.args[0] for head in self._heads):
            if isinstance(hook, tree.Const) and hook.value not in HOOKS:
                hint = did_you_mean(str(hook.value), HOOKS) or f"The hooks are {', '.join(HOOKS)}."
                message = f"`{hook.span.text}` is not a hook, so this ruling guards nothing"
                kept.append(Diagnostic("unknown_hook", message, hook.span, hint))
        return tuple(kept)


def _is_policy(rule: tree.Rule) -> bool:
    return rule.head.name == RULING and len(rule.head.args) == RULING_ARITY
