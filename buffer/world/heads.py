"""Turns each concluding rule into a rule of an ordinary predicate, which a layer then asks.

    not state(X, in, _) @(frame=canon) :- lost(X).
becomes
    state@canon(canon, ENDS_ALL, "", X, in, "") :- lost(X).

The columns are the frame, the action, the teller ("" for none), the entity, attribute and value.
"""

from __future__ import annotations

from functools import lru_cache

from ..common.ids import CANON, WORLD, attribute_name, frame_name, is_id, spelt_as_id
from ..engine import core
from ..errors import BadArgument, Diagnostic, RuleError
from ..log.record import HEARD_FROM
from ..syntax import tree
from ..syntax.loading import is_pack
from . import standard
from .dialect import respelt
from .ruletext import RuleText, loaded

# By the frames that they can conclude in: canon, other plain frames, nested ones, or any.
PREDICATES = "state@canon", "state@minds", "state@nested", "state@any"
IN_CANON, IN_MINDS, IN_NESTED, IN_ANY = PREDICATES
HOLDS, ENDS, ENDS_ALL = 1, 0, -1


def is_concluding(statement: tree.Statement) -> bool:
    return (
        isinstance(statement, tree.Rule)
        and statement.head.name == "state"
        and bool(statement.head.shift)
    )


@lru_cache(maxsize=64)
def concludes(text: RuleText) -> bool:
    whole = "".join(source.text for source in text.sources)
    if ".use" not in whole and not ("state" in whole and "frame" in whole):
        return False  # most rules need not be parsed to tell
    try:
        return any(is_concluding(each.statement) for each in loaded([text]).placed)
    except RuleError:  # it is reported to whoever runs them
        return False


def may_merge(known: core.Predicates) -> bool:
    return any((name,) in standard.table("merging") for name in attributes(known))


def attributes(known: core.Predicates) -> set[str]:
    """Those that concluding rules name in their heads."""
    heads = (clause.head for name in PREDICATES if name in known for clause in known[name].clauses)
    tables = (known.get(f"{name}$facts") for name in PREDICATES)
    named = {attribute.value for *_, attribute, _ in heads if not isinstance(attribute, str)}
    for table in filter(None, tables):
        assert isinstance(table.external, core.Stored) and table.external.table
        named.update(row[-2] for row in table.external.table.rows)
    return named


def rewritten(statement: tree.Statement) -> tree.Statement:
    if not is_concluding(statement):
        return statement
    assert isinstance(statement, tree.Rule)
    head = statement.head
    settings = _settings(statement)
    _check(head, settings["frame"])
    frame, (entity, attribute, value) = settings["frame"], respelt(head)
    teller = settings.get(HEARD_FROM, tree.Const("", head.span, quoted=True))
    action = ENDS if statement.negated else HOLDS
    if statement.negated and isinstance(value, tree.Var) and value.name == "_":
        action, value = ENDS_ALL, tree.Const("", value.span, quoted=True)
    args = frame, tree.Const(action, head.span), teller, entity, attribute, value
    atom = tree.Atom(_predicate(frame, statement), args, head.span)
    return statement._replace(head=atom, negated=False)


def _predicate(frame: tree.Term, rule: tree.Rule) -> str:
    if isinstance(frame, tree.Const):
        name = frame_name(frame.value)
        return IN_CANON if name == CANON else IN_ANY if "/" in name else IN_MINDS
    if not is_pack(rule.span.source):
        return IN_ANY
    # A pack's frames are minds, so a read of canon need not step through the story.
    calls = {goal.name for goal in rule.body if isinstance(goal, tree.Atom)}
    return IN_NESTED if "nested_mind" in calls else IN_MINDS


def _settings(rule: tree.Rule) -> dict[str, tree.Term]:
    """Return the head's frame and, if it names one, its teller."""
    for setting in rule.head.shift:
        if setting.axis not in ("frame", HEARD_FROM):
            hint = "A fact is concluded at the moment when its body holds, which `now(T)` gives."
            message = f"a head names only its frame and `{HEARD_FROM}`, and not `{setting.axis}`"
            raise RuleError(Diagnostic("syntax", message, setting.span, hint))
        if setting.axis == HEARD_FROM and rule.negated:
            message = "a head with `not` ends a belief, so it has no teller"
            raise RuleError(Diagnostic("syntax", message, setting.span, f"Remove `{HEARD_FROM}`."))
    settings = {setting.axis: setting.value for setting in rule.head.shift}
    if "frame" not in settings:
        hint = f"Write `@(frame=knows:person:ada, {HEARD_FROM}=person:bo)`."
        raise RuleError(Diagnostic("syntax", "this head names no frame", rule.head.span, hint))
    return settings


def _check(head: tree.Atom, frame: tree.Term) -> None:
    if len(head.args) != 3:
        message = f"`state` takes 3 arguments, but here it has {len(head.args)}"
        raise RuleError(Diagnostic("arity", message, head.span, "Write state(Thing, in, Place)."))
    entity, attribute, _ = respelt(head)
    for term, read in ((frame, frame_name), (attribute, attribute_name)):
        try:
            if isinstance(term, tree.Const):
                read(term.value)
        except BadArgument as error:
            raise RuleError(Diagnostic("syntax", str(error), term.span)) from None
    if isinstance(entity, tree.Const) and not is_subject(spelt_as_id(str(entity.value))):
        hint = "Write namespace:name, such as obj:dog, or a variable, which starts with a capital."
        message = f"`{entity.span.text}` is not a thing's id"
        raise RuleError(Diagnostic("syntax", message, entity.span, hint))


@lru_cache(maxsize=1 << 16)
def is_subject(entity: object) -> bool:
    """Declarations cannot be concluded, since the fold rests on them."""
    return type(entity) is str and is_id(entity) and not entity.startswith(("attr:", WORLD))
