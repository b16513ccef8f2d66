"""The results of `why` and `why_not`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from ...common.results import Result, jsonable
from ...text import clipped, printable
from .spelling import filled
from .trees import Rule, Tree

_GOALS_HELD_SHOWN = 6


def _distinct(facts: Iterable[Any]) -> list[Any]:
    return list({getattr(fact, "id", fact): fact for fact in facts}.values())


class Proof(Tree):
    """Why `goal` holds: by `rule`, because each of `children` does.

    `note` explains a step in words. `bindings`, at the top, say which answer was proved. `facts`
    are all that the step rests on, and `own_facts` those that it cites itself: rows of the log in
    a world, and the text of stored facts in a model.
    """

    kind: Literal[
        "rule", "fact", "standard", "merge", "comparison", "negation", "aggregate", "all",
        "question",
    ]  # fmt: skip
    bindings: dict[str, Any]
    own_facts: list[Any]

    @classmethod
    def of(
        cls,
        kind: str,
        goal: str,
        *,
        rule: Rule | None = None,
        note: str = "",
        children: Iterable[Proof] = (),
        facts: Iterable[Any] = (),
    ) -> Proof:
        fields = {"goal": goal, "rule": rule, "note": note, "children": list(children)}
        return cls.of_fields(fields | {"kind": kind, "bindings": {}, "own_facts": list(facts)})

    @property
    def facts(self) -> list[Any]:
        return _distinct(fact for step in self.steps() for fact in step.own_facts)

    def _data(self, *, top: bool) -> dict[str, Any]:
        data = self._own()
        data["facts"] = self.facts if top else data["own_facts"]
        del data["own_facts"]
        return dict(jsonable(data))

    def _lines(self) -> list[str]:
        place = {"rule": f"by the rule at {self.rule}", "fact": f"a fact at {self.rule}"}
        remarks = [place.get(self.kind, "") if self.rule else "", self.note]
        said = "; ".join(filter(None, remarks))
        return [self._named(f"{self.goal}  -- {said}" if said else self.goal)]


class NearMiss(Result):
    """Something close to a goal that fails. docs/use/why.md lists each `kind`."""

    kind: str
    text: str
    facts: list[Any]

    @classmethod
    def of(cls, kind: str, text: str, facts: Iterable[Any] = ()) -> NearMiss:
        return cls.of_fields({"kind": kind, "text": text, "facts": list(facts)})

    def __str__(self) -> str:
        return printable(self.text)


class WhyNot(Tree):
    """Why `goal` fails. It has a child for each of its rules: the first goal that fails there.

    A child's `rule` is the rule that it stands in, and `held` are the goals that came before it.
    `near_misses` are those of this step and all below it. `proof` is of the goal if it `holds`
    after all, and otherwise of what a failed `not` ran into. `nearest`, at the top, are the
    likeliest causes: a slip in the goal, and what the best attempt at it lacks.
    """

    holds: bool
    held: list[str]
    own_near_misses: list[NearMiss]
    proof: Proof | None
    nearest: list[NearMiss]

    @classmethod
    def of(cls, goal: str, **given: Any) -> WhyNot:
        blank: dict[str, Any] = {"goal": goal, "rule": None, "note": "", "children": []}
        blank |= {"holds": False, "held": [], "own_near_misses": [], "proof": None, "nearest": []}
        return cls.of_fields(blank | given)

    @property
    def near_misses(self) -> list[NearMiss]:
        return [miss for step in self.steps() for miss in step.own_near_misses]

    @property
    def facts(self) -> list[Any]:
        """The rows that its near misses and proofs cite."""
        cited: list[NearMiss | Proof] = [*self.near_misses, *self.nearest]
        cited += [step.proof for step in self.steps() if step.proof]
        return _distinct(fact for part in cited for fact in part.facts)

    def _data(self, *, top: bool) -> dict[str, Any]:
        data = self._own()
        data["near_misses"] = self.near_misses if top else data["own_near_misses"]
        del data["own_near_misses"]
        return dict(jsonable(data))

    def _all_steps(self) -> list[Tree]:
        proofs = (step.proof for step in self.steps() if step.proof)
        return [*self.steps(), *(step for proof in proofs for step in proof.steps())]

    def _indent(self) -> int:
        return 2 if self.rule else 1

    def _lines(self) -> list[str]:
        remark = f"  -- {self.note}" if self.note else ""
        lines = [f"holds: {goal}" for goal in self.held[-_GOALS_HELD_SHOWN:]]
        if len(self.held) > _GOALS_HELD_SHOWN:
            lines.insert(0, f"holds: {len(self.held) - _GOALS_HELD_SHOWN} earlier goals")
        lines.append(f"{'holds' if self.holds else 'fails'}: {self.goal}{remark}")
        lines += [f"  nearest: {miss.text}" for miss in self.nearest]
        lines = [self._named(line) for line in lines]
        lines += [f"  {line}" for line in str(self.proof or "").split("\n") if line]
        lines += [self._named(f"  near miss: {miss.text}") for miss in self.own_near_misses]
        if self.rule is None:
            return lines
        heading = f"the rule at {self.rule}: {clipped(filled(self.rule.text, {}), 120)}"
        return [heading, *(f"  {line}" for line in lines)]
