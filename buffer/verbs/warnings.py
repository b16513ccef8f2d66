"""Warns of rules and queries that run, but miss what the world holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..common.times import AFTER_ALL
from ..common.values import Value, sort_key
from ..engine import core
from ..engine.compiler import Compiler
from ..engine.generate import Compiled
from ..engine.graphs import components
from ..engine.proofs.spelling import literal
from ..engine.proofs.walk import Atom, Walker
from ..engine.queries import Query
from ..engine.rulebook import LIBRARY, QUERY, Rulebook
from ..engine.session import Budget
from ..engine.typecheck import unmatched
from ..errors import BudgetExceeded, Diagnostic, FunctionError, QueryError, nearest
from ..syntax.loading import is_pack
from ..text import Span, clipped
from ..world import heads, standard
from ..world.perspective import STORED
from ..world.reasoner import View

_SEARCH = Budget(rows=500_000, seconds=1)  # for each of the two steps of looking for disputes
_ATTRIBUTE_AT = {f"{LIBRARY}key_of": -2, f"{LIBRARY}fact": -2}
_DISPUTED = {f"{LIBRARY}{name}": f"{LIBRARY}disputed_{name}" for name in ("state", "inside")}
_MOST_VALUES = 5


def about_rules(view: View, rulebook: Rulebook) -> list[Diagnostic]:
    users = [each for each in rulebook.predicates.values() if not each.trusted]
    return [*rulebook.warnings, *_unused_attributes(view, rulebook, users)]


def about_query(view: View, query: Query) -> list[Diagnostic]:
    rulebook = query.compiler.rulebook
    known = rulebook.predicates

    def callees(name: str) -> list[str]:
        return [] if known[name].trusted else core.callees(known[name])

    reached = [known[name] for group in components([QUERY], callees) for name in group]
    found = list(_unused_attributes(view, rulebook, [p for p in reached if not p.trusted]))
    found += unmatched(rulebook.inference)
    names = {predicate.name for predicate in reached}
    if names & _DISPUTED.keys() and f"{LIBRARY}conflicted" not in names:  # or it knows of disputes
        found += _disputes(view, query, known[QUERY].span)
    return found


def _unused_attributes(
    view: View, rulebook: Rulebook, predicates: Iterable[core.Predicate]
) -> Iterator[Diagnostic]:
    calls = (call for p in predicates for c in p.clauses for call, _ in core.lookups(c.body))
    named = {
        call.span: arg.value
        for call in calls
        if call.name in _ATTRIBUTE_AT and not is_pack(call.span.source)
        if isinstance(arg := call.args[_ATTRIBUTE_AT[call.name]], core.Constant)
    }
    so_far = view
    if view.confinement.is_open:  # a later row silences the warning, but is never suggested
        so_far = view.at(STORED._replace(as_of=view.axes.as_of))
        view = view.at(STORED, as_of=AFTER_ALL)
    known = heads.attributes(rulebook.predicates) | {row[0] for row in standard.table("built_in")}
    unknown = {name for name in named.values() if type(name) is str and name not in known}
    if unknown := {name for name in unknown if not view.call("written_under", name)}:
        frames = so_far.call("frame") if view.confinement.frame is None else [view.axes.frame]
        used = {name for frame in frames for name in so_far.at(frame=frame).call("used_attribute")}
        for span, name in named.items():
            if name in unknown - used and (near := nearest(name, used, limit=1, cutoff=75)):
                message = f"no row has the attribute `{name}`"
                yield Diagnostic("warning", message, span, f"Did you mean `{near[0]}`?")


def _disputes(view: View, query: Query, span: Span) -> Iterator[Diagnostic]:
    walker, home = Walker(query.compiler, view.session), view.axes._asdict()
    disputed: dict[str, dict[Value, Mapping[str, Value]]] = defaultdict(dict)
    reads = _reads(view, query)
    view.session.start(_SEARCH)
    with suppress(BudgetExceeded):
        for name, row in reads:
            view.session.check()
            own = walker.predicate(name).axes
            axes = home | dict(zip(own, row, strict=False))
            leading = (axes[axis] for axis in walker.predicate(_DISPUTED[name]).axes)
            pattern = Atom(_DISPUTED[name], (*leading, *row[len(own) :], None, None))
            for *_, entity, key in walker.matches(pattern):
                disputed[key].setdefault(entity, axes)
    view.session.start(view.reasoner.budget)
    for key, entities in sorted(disputed.items()):
        entity = min(entities)
        yield _dispute(view.at(**entities[entity]), entity, key, len(entities) - 1, span)


def _dispute(view: View, entity: str, key: str, others: int, span: Span) -> Diagnostic:
    rivals = view.call("rival_value", entity, key)
    values = sorted({value for value, _ in rivals}, key=sort_key)
    shown = [clipped(literal(value), 60) for value in values[:_MOST_VALUES]]
    message = f"`{key}` of {entity} is disputed ({', '.join(shown)})"
    for _, held in list(rivals)[:1]:
        message += f", and this query sees only {clipped(literal(held), 60)}"
    message += f"; so is that of {others:,} more" if others else ""
    hint = "End or retract the row that is wrong. `leading` gives every side."
    if len(values) > 1 and view.call("wants_declaring", key):
        hint = (
            f'If it has several values, say so: declare("{key}", arity="set_valued"), '
            f"or in the REPL `:declare {key} set_valued`."
        )
    return Diagnostic("warning", message, span, hint)


def _reads(view: View, query: Query) -> list[Atom]:
    """The calls that the query and the users' rules make of `state` and `inside`, in a rerun."""
    seen: dict[Atom, None] = {}

    def watched(compiler: Compiler, node: core.Node, function: Compiled) -> Compiled:
        width = len(compiler.predicate(node[0]).modes[0])

        def call(session: Any, *args: Value) -> Any:
            given = dict(zip(node[1], args, strict=True))
            seen[Atom(node[0], tuple(map(given.get, range(width))))] = None
            return function(session, *args)

        return call if node[0] in _DISPUTED else function

    def watching(compiler: Compiler) -> Compiler:
        if compiler.parent is None:
            return compiler
        copy = Compiler(compiler.rulebook, watching(compiler.parent))
        copy.wrap = watched
        return copy

    view.session.start(_SEARCH)
    with view.session.unkept(), suppress(BudgetExceeded, FunctionError, QueryError):
        query._replace(compiler=watching(query.compiler)).run(view.session, view.axes._asdict())
    return list(seen)
