"""Refuses what the declared column types forbid, and warns of constants that can never match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..common.ids import spelt_as_id
from ..errors import Diagnostic
from ..syntax import tree
from ..syntax.loading import is_pack
from ..text import clipped
from .domains import ANYTHING, Domain, TypedColumn, kind_of, written
from .inference import Inference, Meeting
from .layer import QUERY
from .warnings import lower_case_variable

_MOST_REPORTED = 100  # each costs a search for near names


def disagreements(declarations: Sequence[tree.Declaration]) -> Iterator[Diagnostic]:
    for same in zip(*(each.columns for each in declarations), strict=True):
        types = [column.type for column in same if column.type]
        for other in types[1:]:
            if (
                len({(t.name, frozenset(c.value for c in t.constants)) for t in (types[0], other)})
                > 1
            ):
                message = f"the declarations of `{declarations[0].name}` disagree about a type"
                hint = f"Write `{types[0].span.text}`, as at {types[0].span.place}."
                yield Diagnostic("type", message, other.span, hint)


def type_errors(inference: Inference) -> list[Diagnostic]:
    return _first(_type_errors(inference)) if inference.types else []


def unmatched(inference: Inference | None) -> list[Diagnostic]:
    return _first(_unmatched(inference)) if inference else []


def _first(found: Iterable[Diagnostic | None]) -> list[Diagnostic]:
    kept: dict[Diagnostic, None] = {}
    for each in filter(None, found):
        kept[each] = None
        if len(kept) == _MOST_REPORTED:
            break
    return sorted(kept, key=lambda each: (each.span.source.name, each.span.start))


def _type_errors(inference: Inference) -> Iterator[Diagnostic | None]:
    for name, types in inference.types.items():
        for fact in inference.facts.get(name, ()):
            for arg, column in zip(fact.head.args, types, strict=True):
                if column and isinstance(arg, tree.Const):
                    yield _misfit(arg, column, inference)
    for name, rules in inference.rules.items():
        for rule in rules:
            meetings, heads = inference.meetings(rule)
            yield from (_clash(meeting, inference) for meeting in meetings)
            for position, (arg, ours) in enumerate(zip(rule.head.args, heads, strict=True)):
                if (column := inference.typed(name, position)) is None:
                    continue
                if isinstance(arg, tree.Const):
                    yield _misfit(arg, column, inference)
                elif ours and not ours & column.allowed:
                    yield _flow(arg, ours, str(column), column)


def _misfit(constant: tree.Const, column: TypedColumn, inference: Inference) -> Diagnostic | None:
    value = constant.value
    if inference.in_world and type(value) is str and not constant.quoted:
        value = spelt_as_id(value)
    if value in column.allowed or constant.value in column.allowed:
        return None
    message, hint = column.refusal(value)
    return Diagnostic("type", message, constant.span, hint)


def _clash(meeting: Meeting, inference: Inference) -> Diagnostic | None:
    term, ours, theirs, title, op, column = meeting
    if isinstance(term, tree.Const) and column:
        return _misfit(term, column, inference)
    declared = column or theirs.declared or ours.declared
    if declared is None:
        return None
    left, right = _promised(ours), column.allowed if column else _promised(theirs)
    if isinstance(term, tree.Const) and op in ("=", "!="):
        return _misfit(term, declared, inference) if theirs else None
    fits = bool(left & right) if op in ("=", "!=") else _can_be_ordered(left, right)
    if fits or not (left and right):
        return None
    if isinstance(term, tree.Const):
        message = f"{title} is {right}, so it cannot be compared with `{written(term.value)}`"
        hint = right.mend(term.value) or f"Change the value, or the type at {declared.span.place}."
        return Diagnostic("type", message, term.span, hint)
    wants = str(column) if column else f"{title} {'is' if title[0] == '`' else 'takes'} {right}"
    return _flow(term, left, wants, declared)


def _promised(domain: Domain) -> Domain:
    """The declared type, or the kinds: two sets of facts that do not overlap are no fault."""
    return domain.declared.allowed if domain.declared else Domain(kinds=domain.all_kinds)


def _can_be_ordered(left: Domain, right: Domain) -> bool:
    return any(left.all_kinds & s and right.all_kinds & s for s in ({"number"}, {"id", "word"}))


def _flow(term: tree.Term, ours: Domain, wants: str, column: TypedColumn) -> Diagnostic:
    shown, source = clipped(term.span.text, 60), ours.declared
    hint = f"Use another value here, or change the type at {column.span.place}."
    if ours.all_kinds == {"number"} and "word" in column.allowed.kinds:
        hint += f" `concat({shown})` makes text of a number."
    elif "word" in ours.all_kinds and wants.endswith("a number"):
        hint += f" `number({shown})` reads a number from text."
    notes = (f"{source.span.place}: {source}",) if source else ()
    return Diagnostic("type", f"`{shown}` is {ours}, but {wants}", term.span, hint, notes)


def _unmatched(inference: Inference) -> Iterator[Diagnostic | None]:
    sources = {fact.span.source.name for facts in inference.facts.values() for fact in facts}
    for name, rules in inference.rules.items():
        for rule in rules:
            if is_pack(rule.span.source) or any(lower_case_variable(rule)):
                continue
            # A query or a constraint may well name what is not there, and so may a rule whose
            # facts are another file's. Those are only told of what looks like a slip.
            asks = name == QUERY or rule.span.text.startswith(tree.CONSTRAINT)
            is_strict = not asks and sources <= {rule.span.source.name}
            meetings, heads = inference.meetings(rule)
            yield from (_never(meeting, is_strict=is_strict) for meeting in meetings)
            for position, ours in enumerate(heads):
                if column := inference.typed(name, position):
                    yield _overflow(rule, rule.head.args[position], ours, column)


def _never(meeting: Meeting, *, is_strict: bool) -> Diagnostic | None:
    term, ours, theirs, title, op, column = meeting
    if not isinstance(term, tree.Const) or not theirs or term.value in theirs:
        return None
    shown, kind = written(term.value), kind_of(term.value)
    is_alike = kind in theirs.all_kinds or _can_be_ordered(ours, theirs)
    if op not in ("=", "!="):
        message = f"{title} is never {'a number' if kind == 'number' else 'text'}"
        if is_alike or kind == "other":
            return None
        hint = Domain(kinds=theirs.all_kinds).mend(term.value) or f"It is {theirs}."
        return Diagnostic("warning", f"{message}, so this matches nothing", term.span, hint)
    hint = theirs.mend(term.value)
    is_guard = kind == "other" or (op == "!=" and kind == "number")
    if not hint and is_alike and (is_guard or not is_strict):
        return None
    if not hint and (theirs.kinds or not is_alike or str(theirs)[0] == "`"):
        hint = f"It is only ever {theirs}."
    hint = hint or "Check its spelling, or add a fact that has it."
    if is_alike and not hint.startswith("Did") and not column:
        hint += " If more may come, list the column's constants in a `.decl`."
    return Diagnostic("warning", f"`{shown}` can never match {title}", term.span, hint)


def _overflow(
    rule: tree.Rule, arg: tree.Term, ours: Domain, column: TypedColumn
) -> Diagnostic | None:
    """A rule that copies a column untested, of which only some values fit."""
    uses = Counter(var.name for var in tree.variables(rule.body) if var.name != "_")
    copies = isinstance(arg, tree.Var) and any(
        isinstance(goal, tree.Atom)
        and all(isinstance(a, tree.Var) and uses[a.name] <= 1 for a in goal.args)
        and arg.name in (var.name for var in tree.variables(goal.args))
        for goal in rule.body
    )
    if not copies or ours.kinds == ANYTHING.kinds or ours.all_kinds <= column.allowed.kinds:
        return None
    extra = frozenset(value for value in ours.constants if value not in column.allowed)
    if not (beyond := Domain(extra, ours.kinds - column.allowed.kinds)):
        return None
    message = f"`{arg.span.text}` may be {beyond}, but {column}"
    hint = f"Test it in the rule, or widen the type at {column.span.place}."
    return Diagnostic("warning", message, arg.span, hint)
