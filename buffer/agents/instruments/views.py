"""Lists the rules, queries and watches to measure, and the attributes that they lack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from ...common.ids import attribute_name
from ...engine.rulebook import Rulebook
from ...errors import BadArgument, RuleError, nearest
from ...syntax import tree
from ...syntax.loading import is_helper, is_pack
from ...syntax.rules import parse_query
from ...text import Source
from ...world import standard
from ...world.dialect import AS_WRITTEN
from ...world.heads import is_concluding
from ...world.reasoner import View
from ...world.ruletext import RuleText, loaded
from .models import Unwritten

_CLAIMS = ("claim", "ever_claimed")  # these also read rows that stay out of the fold
Column = tuple[str, int]  # a predicate, and a position in it


class Consumer(NamedTuple):
    """A view. `goal` lists its answers, and is None if a caller must bind some of its columns."""

    name: str
    kind: str
    goal: str | None
    text: str
    bodies: list[tuple[tree.Goal, ...]]
    perspective: Mapping[str, Any]


def users_rules(view: View) -> list[tree.Rule]:
    loader = loaded([*map(RuleText.saved_in, view.saved_rules()), *view.reasoner.rules.added])
    rules = (each for each in loader.statements if isinstance(each, tree.Rule))
    # A concluding rule has no answers of its own to list, and a pack's helpers are private.
    return [rule for rule in rules if not is_concluding(rule) and not is_helper(rule)]


def rule_views(rules: Iterable[tree.Rule], book: Rulebook) -> Iterator[Consumer]:
    """Make a view of each predicate to which the user gave a rule with a body."""
    by_name = defaultdict(list)
    for rule in rules:
        is_users = not is_pack(rule.span.source)
        if is_users and rule.body and rule.head.name.replace("$", "/") in book.listed:
            by_name[rule.head.name].append(rule)
    for name, own in sorted(by_name.items()):
        predicate = book.predicates[book.public[name]]
        listable = any("+" not in mode[len(predicate.axes) :] for mode in predicate.modes)
        columns = ", ".join(f"V{column}" for column in range(predicate.arity))
        goal = name.partition("$")[0] + (f"({columns})" if columns else "")
        text = "\n".join(rule.span.text for rule in own)
        yield Consumer(name, "rule", goal if listable else None, text, [r.body for r in own], {})


def query_view(kind: str, goal: str, perspective: Mapping[str, Any]) -> Consumer:
    bodies = []
    with suppress(RuleError):  # it is reported when it is run
        bodies.append(parse_query(Source("<query>", goal)))
    given = {name: value for name, value in perspective.items() if value is not None}
    shift = ", ".join(f"{name}={value}" for name, value in given.items())
    return Consumer(f"{goal} @({shift})" if shift else goal, kind, goal, goal, bodies, given)


def unwritten(
    view: View, consumers: Sequence[Consumer], rules: Sequence[tree.Rule], book: Rulebook
) -> list[Unwritten]:
    columns = _attribute_columns(rules, book)
    tables = defaultdict(list)
    for rule in rules:
        for position, arg in enumerate(rule.head.args):
            tables[rule.head.name, position].append(arg)
    written = set(view.call("primer_attribute")) if consumers else set()
    keys = {view.one("key_of", attribute) for attribute in written}
    claimed = cache(lambda: {key for *_, key, _ in view.call("ever_claimed")})
    readers: dict[str, dict[str, None]] = defaultdict(dict)
    for consumer in consumers:
        for body in consumer.bodies:
            for predicate, attribute in _attributes_read(body, columns, tables):
                fed = predicate != AS_WRITTEN and view.one("key_of", attribute) in keys
                fed = fed or (predicate in _CLAIMS and view.one("key_of", attribute) in claimed())
                if not fed and attribute not in written:
                    readers[attribute][consumer.name] = None
    found = []
    for attribute, names in sorted(readers.items()):
        similar = next(iter(nearest(attribute, written, limit=1, cutoff=75)), None)
        found.append(Unwritten(attribute=attribute, read_by=list(names), similar=similar))
    return found


def _arguments(body: Iterable[tree.Goal]) -> Iterator[tuple[Column, tree.Term]]:
    for node in tree.walk(body):
        if isinstance(node, tree.Atom):
            yield from (((node.name, position), arg) for position, arg in enumerate(node.args))


def _attribute_columns(rules: Sequence[tree.Rule], book: Rulebook) -> set[Column]:
    """Find the columns that hold an attribute: standard ones, and users' that feed them."""
    offered = {name: book.predicates[full_name] for name, full_name in book.public.items()}
    columns = {
        (name, predicate.columns.index("attribute"))
        for name, predicate in offered.items()
        if predicate.trusted and not predicate.extensible and "attribute" in predicate.columns
    }
    links = [
        (inner, (rule.head.name, position))
        for rule in rules
        for inner, arg in _arguments(rule.body)
        for position, outer in enumerate(rule.head.args)
        if _same_variable(arg, outer)
    ]
    while more := {outer for inner, outer in links if inner in columns} - columns:
        columns |= more
    return columns


def _same_variable(one: tree.Term, other: tree.Term) -> bool:
    both = isinstance(one, tree.Var) and isinstance(other, tree.Var)
    return both and one[0] == other[0] != "_"


def _attributes_read(
    body: Sequence[tree.Goal], columns: set[Column], tables: Mapping[Column, list[tree.Term]]
) -> Iterator[tuple[str, str]]:
    """Find the attributes that a body names: in a goal, by `=`, or in a joined table."""
    arguments = list(_arguments(body))
    equal = [n for n in tree.walk(body) if isinstance(n, tree.Compare) and n.op == "="]
    sides = [pair for n in equal for pair in ((n.left, n.right), (n.right, n.left))]
    positive = _arguments(goal for goal in body if isinstance(goal, tree.Atom))
    joined = [(arg, term) for column, arg in positive for term in tables.get(column, ())]
    for column, arg in arguments:
        if column in columns:
            for term in [arg, *(t for var, t in sides + joined if _same_variable(arg, var))]:
                if isinstance(term, tree.Const):
                    with suppress(BadArgument):
                        yield column[0], standard.spelling(attribute_name(term.value)).attribute
