"""Lets a program that uses pyDatalog itself call a world's predicates in its own clauses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, Unpack

from ...common.ids import is_id
from ...common.values import Value, to_engine, to_json, to_python
from ...engine.compiler import Compiler
from ...engine.queries import Queries, call, in_order
from ...engine.rulebook import QUERY
from ...errors import BadArgument, BadGoal, RuleError, did_you_mean
from ...text import Source, brief
from ...world.access import Readable, reading
from ...world.dialect import AS_WRITTEN
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import one_or_several

_GOALS_KEPT = 512
_FREE = object()


class _Object(dict[str, Any]):
    """pyDatalog hashes every value."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


def _hashable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return _Object(value) if isinstance(value, dict) else value


def _has_float(value: Any) -> bool:
    return any(map(_has_float, value)) if isinstance(value, tuple) else isinstance(value, float)


class _Goals:
    """Asks one predicate as `query` would. Ids and numbers are passed in, so that one compiled
    goal serves them all; other text is written into the goal, since it may be an attribute."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Queries, str], Compiler] = {}

    def rows(self, view: View, name: str, given: Sequence[Any]) -> Iterator[list[Any]]:
        args, passed, free = [], {}, []
        for number, value in enumerate(given):
            is_word = type(value) is str and not is_id(value)
            args.append(to_json(value) if is_word else f"X{number}")
            if value is _FREE:
                free.append(args[-1])
            elif not is_word:
                merged = type(value) is str and name != AS_WRITTEN
                passed[args[-1]] = view.one("rep", value) if merged else value
        compiler = self._compiled(view.planned(), name, args, list(passed), free)
        leading = [getattr(view.axes, axis) for axis in compiler.predicates[QUERY].axes]
        inputs: list[Value] = [*leading, *passed.values()]
        found = call(compiler, (QUERY, tuple(range(len(inputs)))), view.session, *inputs)
        for row in in_order(found, len(free)):
            values = iter(row)
            yield [_hashable(to_python(next(values))) if v is _FREE else _FREE for v in given]

    def _compiled(
        self, queries: Queries, name: str, args: list[str], passed: list[str], free: list[str]
    ) -> Compiler:
        columns = ", ".join([*(f"+{column}" for column in passed), *free]).lower()
        text = f".decl asked({columns}). asked({', '.join([*passed, *free])}) :-\n"
        text += f"{name}({', '.join(args)})."
        if (queries, text) not in self._kept:
            if len(self._kept) >= _GOALS_KEPT:
                self._kept.clear()
            source = Source("<pyDatalog's goal>", text)
            try:
                self._kept[queries, text] = queries.rule(source, queries.dialect)
            except RuleError as error:
                raise BadGoal(*error.problems) from None
        return self._kept[queries, text]


class Binding:
    """A world's predicates in this thread's pyDatalog. Each attribute is a pyDatalog term."""

    def __init__(
        self,
        world: Readable,
        arities: Mapping[str, int],
        prefix: str,
        perspective: Mapping[str, Any],
    ) -> None:
        from pyDatalog import Logic, pyDatalog, pyEngine

        Logic(True)  # gives a new thread its database, and keeps one that exists
        self._world, self._perspective, self._goals = world, perspective, _Goals()
        self._terms = {name: pyDatalog.Variable(prefix + name) for name in arities}
        self._bound: list[tuple[Any, Any, Any]] = []
        for name, arity in arities.items():
            # A clause leads to the look-up, so the user's own clauses of this name still count.
            variables = [pyEngine.Var(f"X{number}") for number in range(arity)]
            live = pyEngine.Literal(f"_fabulog_{prefix}{name}", variables)
            pyEngine.insert(live.pred).prim = resolver = self._resolver(name)
            clause = pyEngine.Clause(pyEngine.Literal(prefix + name, variables), [live])
            self._bound.append((pyEngine.assert_(clause), live.pred, resolver))

    def __getattr__(self, name: str) -> Any:
        terms = vars(self).get("_terms", {})
        if name not in terms:
            raise AttributeError(f"No predicate `{name}` is bound. {did_you_mean(name, terms)}")
        return terms[name]

    def __dir__(self) -> list[str]:
        return [*self._terms, "close"]

    def close(self) -> None:
        """Take the world's predicates out again. A later binding of the same names stays."""
        from pyDatalog import pyEngine

        for clause, live, resolver in self._bound:
            if live.prim is resolver:
                pyEngine.retract(clause)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _resolver(self, name: str) -> Callable[[Any, Any], None]:
        from pyDatalog import pyEngine

        def resolve(literal: Any, subgoal: Any) -> None:
            for row in self._rows(name, literal.terms):
                pairs = zip(literal.terms, row, strict=True)
                terms = [term if v is _FREE else pyEngine.Term_of(v) for term, v in pairs]
                candidate = pyEngine.Literal(literal.pred, terms)
                if literal.unify(candidate) is not None:
                    subgoal.fact(candidate)

        return resolve

    def _rows(self, name: str, terms: Sequence[Any]) -> list[list[Any]]:
        with reading(self._world, self._perspective) as view:
            compiler = view.queries().compiler
            predicate = compiler.predicates.get(compiler.rulebook.public.get(name, ""))
            mode = predicate.modes[0][len(predicate.axes) :] if predicate else ""
            try:
                given = [_given(term, mode[n : n + 1] == "+") for n, term in enumerate(terms)]
            except BadArgument:  # such as None, which no world holds
                return []
            return list(self._goals.rows(view, name, given))


def _given(term: Any, required: bool) -> Any:
    if not term.is_const():
        return _FREE
    if not _has_float(term.id):
        return to_engine(term.id)
    # pyDatalog has rounded it to eight digits, so it is better matched against rounded answers.
    rounded = float(f"{term.id:.8g}") if isinstance(term.id, float) else term.id
    return to_engine(rounded) if required else _FREE


def to_pydatalog(
    world: Readable,
    predicates: str | Iterable[str] | None = None,
    *,
    prefix: str = "",
    **perspective: Unpack[Perspective],
) -> Binding:
    """Make the standard predicates and your rules, or those named, callable in pyDatalog.

    Nothing is copied: each call reads the world as it then is. `prefix` goes before each name,
    so that several worlds or perspectives can be bound at once.
    """
    if not isinstance(prefix, str) or not (
        f"{prefix}p".isidentifier() and f"{prefix}p"[0].islower()
    ):
        raise BadArgument(f'prefix must be a lower-case word, as "old_"; got {brief(prefix)}.')
    with reading(world, perspective) as view:
        compiler = view.queries().compiler
    public, arities = compiler.rulebook.public, {}
    # A pyDatalog program is likely to have a `path` or a `route` of its own.
    usual = [n for n in public if "$" not in n and public[n] not in ("std.path", "std.route")]
    for name in usual if predicates is None else one_or_several(predicates):
        if not isinstance(name, str) or name not in public:
            hint = did_you_mean(name, public) if isinstance(name, str) else ""
            hint = hint or f"It has {', '.join(sorted(public))}."
            raise BadArgument(f"This world has no predicate {brief(name)}. {hint}")
        arities[name] = compiler.predicates[public[name]].arity
    return Binding(world, arities, prefix, perspective)
