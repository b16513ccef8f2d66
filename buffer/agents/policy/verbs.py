"""Asking the policies, listing them, and reading their audit."""

from __future__ import annotations

from collections.abc import Mapping, Set
from datetime import date
from pathlib import PurePath
from typing import Any

from ...common.ids import row_id
from ...common.results import Listing, Result
from ...common.values import MAX_NESTING, to_engine, to_json, to_python
from ...errors import BadArgument, choose, did_you_mean
from ...log.record import DECISION, SEQ
from ...text import brief
from ...verbs.arguments import checked
from ...world.access import Writable, changing_rules, locked, reading, reasoner_of, view_of, writing
from ...world.gate import withdrawal
from ...world.items import checked_text
from ...world.reasoner import View
from ...world.rulings import HOOKS, PRE_ACT, PRE_COMMIT, PRE_VALIDATE
from .audit import AUDIT, Decision, Decisions, decision_of, keep, kept_in
from .evaluation import evaluate
from .in_force import Policy, digest, guards, in_force, listed


def pre_act(world: Writable, subject: Any = None, /, **fields: Any) -> Decision:
    """Ask before a side effect: `if world.pre_act("send", to=address): …`."""
    return decide(world, PRE_ACT, subject, **fields)


def pre_validate(world: Writable, subject: Any = None, /, **fields: Any) -> Decision:
    """Ask before accepting an output, such as an answer or a verdict."""
    return decide(world, PRE_VALIDATE, subject, **fields)


def decide(
    world: Writable, hook: str | None = None, subject: Any = None, /, **fields: Any
) -> Decision:
    """Put a subject before the policies of a hook, and audit their decision.

    Rules see it as `judged(Hook, Subject)` and `judged_field(Subject, Name, Value)`. A field
    that is None is left out, and a subject that is a mapping brings its own fields.
    """
    hook = choose("hook", fields.pop("hook", None) if hook is None else hook, HOOKS)
    subject = checked(
        "subject", _plain, fields.pop("subject", None) if subject is None else subject
    )
    fields = {
        name: checked(name, _plain, part) for name, part in fields.items() if part is not None
    }
    seen = (subject if isinstance(subject, dict) else {}) | fields
    subjects = {to_engine(subject): {name: to_engine(part) for name, part in seen.items()}}

    def decided(view: View) -> Decision:
        reasoner = view.reasoner
        texts_in_force = in_force(reasoner, reasoner.index.head)
        finding = evaluate(view, texts_in_force, hook, subjects, explain=True)
        stamp = {"id": None, "seq": reasoner.log.last_change(), "digest": digest(texts_in_force)}
        now = float(reasoner.now())
        return decision_of(hook, subject, fields, finding, recorded_at=now, **stamp)

    with locked(world):
        if reasoner_of(world).log.read_only and not has_policies(world, hook):
            return decided(view_of(world))
        with writing(world) as write:
            return keep(write, decided(write.view(concluded=True)))


def has_policies(world: Writable, hook: str) -> bool:
    with reading(world):
        return guards(in_force(reasoner_of(world), reasoner_of(world).index.head), hook)


def policies(world: Writable, hook: str | None = None) -> Listing[Policy]:
    """The policies in force, by hook and name, as the heads of the rules give them."""
    hook = None if hook is None else choose("hook", hook, HOOKS)
    with reading(world):
        found = listed(in_force(reasoner_of(world), reasoner_of(world).index.head))
    return Listing(policy for policy in found if hook in (None, policy.hook))


def decisions(world: Writable, hook: str | None = None) -> Decisions:
    """The audit: every decision, oldest first. Retracting its row does not hide one."""
    hook = None if hook is None else choose("hook", hook, HOOKS)
    with reading(world):
        index = reasoner_of(world).index
        found = [kept_in(index.records[seq]) for seq in sorted(index.with_op(DECISION, AUDIT))]
    return Decisions(decision for decision in found if hook in (None, decision.hook))


def withdraw_policy(world: Writable, name: str, reason: str = "") -> Listing[Policy]:
    """Withdraw each text of rules, saved or not, that holds this policy. It is audited.

    Gives all the policies that those texts held.
    """
    name, reason = checked("name", checked_text, name), checked("reason", checked_text, reason)
    rules = reasoner_of(world).rules
    with locked(world), changing_rules(world):
        with writing(world) as write:
            texts_in_force = in_force(reasoner_of(world), write.start)
            going = [s for s in texts_in_force if any(head.name == name for head in s.heads)]
            if not going:
                names = [policy.name for policy in listed(texts_in_force)]
                hint = did_you_mean(name, names) or "policies() lists them."
                raise BadArgument(f"There is no policy {brief(name)}. {hint}")
            staying = [each for each in texts_in_force if each not in going]
            saved = [each.row for each in staying if each.row is not None]
            added = [each.text for each in staying if each.row is None]
            rules.compile(saved, added, rules.functions)  # the others may depend on these
            rows = [each.row for each in going if each.row is not None]
            write.admit([withdrawal(n, row, reason) for n, row in enumerate(rows)])
            finding = evaluate(
                write.view(concluded=True), texts_in_force, PRE_COMMIT, {}, rule_changes=[name]
            )
            fields = {"reason": reason, "saved": [row_id(row[SEQ]) for row in rows]}
            stamp = {"id": None, "seq": write.log.last_change(), "digest": digest(texts_in_force)}
            subject, now = f"withdraw {name}", float(write.now)
            decision = decision_of(PRE_COMMIT, subject, fields, finding, recorded_at=now, **stamp)
            keep(write, decision)
        rules.replace(saved, added, rules.functions)
    return Listing(listed(going))


def _plain(given: Any) -> Any:
    """Convert to a value that rules can read and the audit can keep."""
    value = to_python(to_engine(_data(given, 4)))  # the audit nests it a little deeper
    checked_text(to_json(value))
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
