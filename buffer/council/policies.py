"""Asking the policies, listing them, and reading their audit."""

from __future__ import annotations

from collections.abc import Mapping, Set
from datetime import date
from pathlib import PurePath
from typing import Any

from ..errors import BadArgument, choose, did_you_mean
from ..ids import row_id
from ..log.record import DECISION, SEQ
from ..results import Listing, Result
from ..text import brief
from ..values import MAX_NESTING, to_engine, to_json, to_python
from ..world.core import Core, Model
from ..world.gate import withdrawal
from ..world.items import checked_text
from ..world.reasoner import Reasoner, View
from ..world.rulings import HOOKS, PRE_ACT, PRE_COMMIT, PRE_VALIDATE
from ..world.writes import Writes
from .audit import AUDIT, Decision, Decisions, decision_of, keep, kept_in
from .guard import Guard
from .hearing import hear
from .statutes import Policy, digest, guards, in_force, listed


class PolicyVerbs(Core, Writes):
    def _start(self, reasoner: Reasoner, model: Model | None) -> None:
        super()._start(reasoner, model)
        guard = Guard(self._gate)
        self._gate.advisers.append(guard.advise)
        self._gate.before_commit.append(guard.check)
        self._gate.after_refusal.append(guard.refused)

    def pre_act(self, subject: Any = None, /, **fields: Any) -> Decision:
        """Ask before a side effect: `if world.pre_act("send", to=address): …`."""
        return self.decide(PRE_ACT, subject, **fields)

    def pre_validate(self, subject: Any = None, /, **fields: Any) -> Decision:
        """Ask before accepting an output, such as an answer or a verdict."""
        return self.decide(PRE_VALIDATE, subject, **fields)

    def decide(self, hook: str | None = None, subject: Any = None, /, **fields: Any) -> Decision:
        """Put a subject before the policies of a hook, and audit their decision.

        Rules see it as `judged(Hook, Subject)` and `judged_field(Subject, Name, Value)`. A field
        that is None is left out, and a subject that is a mapping brings its own fields.
        """
        hook = choose("hook", fields.pop("hook", None) if hook is None else hook, HOOKS)
        subject = _plain("subject", fields.pop("subject", None) if subject is None else subject)
        fields = {name: _plain(name, part) for name, part in fields.items() if part is not None}
        seen = (subject if isinstance(subject, dict) else {}) | fields
        docket = {to_engine(subject): {name: to_engine(part) for name, part in seen.items()}}

        def decided(view: View) -> Decision:
            reasoner = view.reasoner
            statutes = in_force(reasoner, reasoner.index.head)
            finding = hear(view, statutes, hook, docket, explain=True)
            stamp = {"id": None, "seq": reasoner.log.last_change(), "digest": digest(statutes)}
            now = float(reasoner.now())
            return decision_of(hook, subject, fields, finding, recorded_at=now, **stamp)

        with self._lock:
            if self._reasoner.log.read_only and not self._has_policies(hook):
                return decided(self._view({}))
            with self._gate.writing() as write:
                return keep(write, decided(write.view()))

    def _has_policies(self, hook: str) -> bool:
        with self._lock:
            self._view({})
            return guards(in_force(self._reasoner, self._reasoner.index.head), hook)

    def policies(self, hook: str | None = None) -> Listing[Policy]:
        """The policies in force, by hook and name, as the heads of the rules give them."""
        hook = None if hook is None else choose("hook", hook, HOOKS)
        with self._lock:
            self._view({})
            found = listed(in_force(self._reasoner, self._reasoner.index.head))
        return Listing(policy for policy in found if hook in (None, policy.hook))

    def decisions(self, hook: str | None = None) -> Decisions:
        """The audit: every decision, oldest first. Retracting its row does not hide one."""
        hook = None if hook is None else choose("hook", hook, HOOKS)
        with self._lock:
            self._view({})
            index = self._reasoner.index
            found = [kept_in(index.records[seq]) for seq in sorted(index.with_op(DECISION, AUDIT))]
        return Decisions(decision for decision in found if hook in (None, decision.hook))

    def withdraw_policy(self, name: str, reason: str = "") -> Listing[Policy]:
        """Withdraw each text of rules, saved or not, that holds this policy. It is audited.

        Gives all the policies that those texts held.
        """
        try:
            name, reason = checked_text(name, "its name"), checked_text(reason, "the reason")
        except BadArgument as error:
            raise BadArgument(f"Cannot withdraw {brief(name)}: {error}.") from None
        rules = self._reasoner.rules
        with self._lock, self._changing_rules():
            with self._gate.writing() as write:
                statutes = in_force(self._reasoner, write.start)
                going = [s for s in statutes if any(head.name == name for head in s.heads)]
                if not going:
                    names = [policy.name for policy in listed(statutes)]
                    hint = did_you_mean(name, names) or "policies() lists them."
                    raise BadArgument(f"There is no policy {brief(name)}. {hint}")
                staying = [statute for statute in statutes if statute not in going]
                saved = [statute.row for statute in staying if statute.row is not None]
                added = [statute.text for statute in staying if statute.row is None]
                rules.compile(saved, added, rules.functions)  # the others may depend on these
                rows = [statute.row for statute in going if statute.row is not None]
                write.admit([withdrawal(n, row, reason) for n, row in enumerate(rows)])
                finding = hear(write.view(), statutes, PRE_COMMIT, {}, rule_changes=[name])
                fields = {"reason": reason, "saved": [row_id(row[SEQ]) for row in rows]}
                stamp = {"id": None, "seq": write.log.last_change(), "digest": digest(statutes)}
                subject, now = f"withdraw {name}", float(write.now)
                decision = decision_of(
                    PRE_COMMIT, subject, fields, finding, recorded_at=now, **stamp
                )
                keep(write, decision)
            rules.replace(saved, added, rules.functions)
        return Listing(listed(going))


def _plain(name: str, given: Any) -> Any:
    """As a value that rules can read and the audit can keep."""
    try:
        value = to_python(to_engine(_data(given, 4)))  # the audit nests it a little deeper
        checked_text(to_json(value))
    except BadArgument as error:
        raise BadArgument(f"{name}: {error}.") from None
    return value


def _data(given: Any, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise BadArgument("it is nested too deeply")
    if isinstance(given, Result):
        given = given.as_data()
    if isinstance(given, Mapping):
        return {key: _data(part, depth + 1) for key, part in given.items() if part is not None}
    if isinstance(given, date):
        return given.isoformat()
    if isinstance(given, PurePath):
        return str(given)
    if isinstance(given, Set):
        given = sorted(given, key=repr)
    if isinstance(given, list | tuple):
        return [_data(part, depth + 1) for part in given]
    return given
