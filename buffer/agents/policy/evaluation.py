"""Runs a hook's policies on some subjects. rules/packs/decisions.dl combines the rulings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ...common.values import Value, row_key, to_engine, to_python
from ...engine.compiler import Compiler
from ...engine.program import Program
from ...engine.proofs.models import Proof
from ...engine.proofs.spelling import literal
from ...engine.queries import Queries, call
from ...engine.rulebook import QUERY
from ...errors import FabulogError, StorageError
from ...text import Source, clipped
from ...verbs.why.folding import WorldProver
from ...world.reasoner import View
from .in_force import TextInForce, guards

Subjects = Mapping[Value, Mapping[str, Value]]  # each subject's fields
_PROOFS = 5
_askers: WeakKeyDictionary[Queries, dict[str, Compiler]] = WeakKeyDictionary()


class Ruling(NamedTuple):
    """One policy's ruling on a subject, with its level and its reason."""

    subject: Any
    policy: Any
    level: str
    reason: Any

    def __str__(self) -> str:
        return f"{self.level} by {self.policy}: {self.reason}"


class Finding(NamedTuple):
    """The rulings on a subject, most restrictive first, with proofs of the deciding ones."""

    level: str
    allowed: bool
    rulings: list[Ruling]
    proofs: list[Proof]


@cache
def _decisions() -> tuple[Program, dict[str, int], frozenset[str]]:
    program = Program(".use decisions.")
    model = program.solve()
    return program, dict(model["strictness"]), frozenset(level for (level,) in model["permits"])


def objections(rulings: Iterable[Ruling]) -> list[Ruling]:
    return [ruling for ruling in rulings if ruling.level not in _decisions()[2]]


def evaluate(
    view: View,
    texts_in_force: Sequence[TextInForce],
    hook: str,
    subjects: Subjects,
    *,
    rule_changes: Sequence[str] = (),
    explain: bool = False,
) -> Finding:
    """Run the policies. A refusal is proved at once, since its rows are then rolled back."""
    guarded = guards(texts_in_force, hook)
    said: dict[tuple[Value, ...], Value] = {}
    failures = []
    with judging(view, hook, subjects):
        judged = list(view.call("under_judgement"))
        try:
            said = _rulings(view, texts_in_force, hook) if guarded and judged else {}
        except StorageError:
            raise
        except Exception as error:
            failures.append(clipped(str(error) or repr(error), 1000))
        program, strictness, _ = _decisions()
        model = program.solve(
            {
                "before_hook": [(to_python(subject),) for subject in judged],
                "policy_says": [tuple(map(to_python, row)) for row in said],
                "policies_failed": failures,
                "unguarded": [] if guarded else [()],
                "changes_rules": rule_changes,
            }
        )
        rulings = [Ruling(*row) for row in model["upheld"]]
        rulings.sort(key=lambda r: (-strictness[r.level], _order(r)))
        ((level,),), allowed = model["decided"], bool(len(model["goes_ahead"]))
        deciding = [r for r in rulings[:_PROOFS] if r.level == level and (explain or not allowed)]
        return Finding(level, allowed, rulings, [_proof(view, hook, r, said) for r in deciding])


def _order(ruling: Ruling) -> Any:
    return len(str(ruling.subject)), row_key(tuple(map(to_engine, ruling)))  # a:9, then a:10


@contextmanager
def judging(view: View, hook: str, subjects: Subjects) -> Iterator[None]:
    session, source = view.session, view.session.source
    budget = session.budget
    try:
        source.hook, source.subjects = hook, subjects
        session.forget()
        session.start(view.reasoner.budget)
        yield
    finally:
        source.hook, source.subjects = "", {}
        session.forget()
        session.start(budget)


def _rulings(
    view: View, texts_in_force: Sequence[TextInForce], hook: str
) -> dict[tuple[Value, ...], Value]:
    """Each ruling on a subject, and the name under which it was given."""
    queries = view.reasoner.rules.queries([s.row for s in texts_in_force if s.row is not None])
    compiler = _asker(queries, hook)
    axes = [getattr(view.axes, axis) for axis in compiler.predicates[QUERY].axes]
    node = QUERY, tuple(range(len(axes) + 1))
    return {
        (subject, *ruling): name
        for subject, name in view.call("answers_to")
        for ruling in call(compiler, node, view.session, *axes, name)
    }


def _asker(queries: Queries, hook: str) -> Compiler:
    """Compile the goal that asks for a hook's rulings, once, with the subject as an input."""
    kept = _askers.setdefault(queries, {})
    if hook not in kept:
        text = ".decl asked(+subject, policy, level, reason).\n"
        text += f"asked(Subject, P, L, R) :- ruling({hook}, Subject, P, L, R)."
        kept[hook] = queries.rule(Source("<the decision>", text))
    return kept[hook]


def _proof(view: View, hook: str, ruling: Ruling, said: Mapping[tuple[Value, ...], Value]) -> Proof:
    row = tuple(map(to_engine, ruling))
    if row in said:
        with suppress(FabulogError):  # an object has no literal, and a proof has a budget too
            goal = f"ruling({', '.join(map(literal, (hook, said[row], *row[1:])))})"
            if proof := WorldProver(view, goal).why():
                return proof
    return plain_proof(ruling)


def plain_proof(ruling: Ruling) -> Proof:
    goal = f"upheld({', '.join(literal(to_engine(part)) for part in ruling)})"
    return Proof.of("standard", goal, note="by the pack `decisions`")
