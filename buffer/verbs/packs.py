"""Runs a bundled pack against a view, apart from the world's own rules."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Any, Self

from ..common.chronology import PLAIN, Chronology
from ..common.results import Result
from ..common.values import Value
from ..engine.compiler import Compiler
from ..engine.proofs.models import Proof
from ..engine.queries import Query, call
from ..errors import QueryError
from ..syntax.loading import Loader
from ..text import Source
from ..world.dialect import WorldDialect
from ..world.reasoner import View
from .why.folding import WorldProver


@cache
def _compiled(standard: Compiler, name: str) -> Compiler:
    loader = Loader()
    loader.add(Source("<pack>", f".use {name}."))
    dialect = WorldDialect((), lambda: PLAIN)  # these packs spell no dates
    return standard.above(standard.rulebook.extend(loader.statements, dialect=dialect))


class Pack:
    """`Pack(view, "reputation").one("skill", actor, "canon", "none")`. Hold the world's lock.

    Values go in and come out as the engine's, and ids must be representatives already.
    """

    def __init__(self, view: View, name: str) -> None:
        self.view = view
        self.name = name
        self.compiler = _compiled(view.reasoner.rules.standard, name)

    def call(self, predicate: str, *given: Value) -> Collection[Any]:
        """Give the leading columns, with None for one that is wanted. Gives all that were not
        given: bare, if there is one."""
        found = self.compiler.predicates[self.compiler.rulebook.public[predicate]]
        row = [*(getattr(self.view.axes, axis) for axis in found.axes), *given]
        bound = tuple(column for column, value in enumerate(row) if value is not None)
        return call(self.compiler, (found.name, bound), self.view.session, *(row[n] for n in bound))

    def one(self, predicate: str, *given: Value) -> Any:
        """The only answer, or None."""
        return next(iter(self.call(predicate, *given)), None)

    def why(self, predicate: str, *row: Value) -> Proof:
        """The proof of a whole row that holds."""
        prover = WorldProver(self.view, Query(self.compiler, []))
        atom = prover.atom(self.compiler.rulebook.public[predicate], row, prover.home)
        return prover.finished([prover.proof(atom)])[0]

    def later(self, predicate: str, *row: Value) -> Grounds:
        """What `why` needs, to give the same proof after the world has moved on."""
        view = self.view
        head = min(view.axes.asserted_as_of, view.reasoner.index.head)
        return Grounds(
            (view.reasoner, view.axes, view.confinement, head, self.name, predicate, row)
        )


class Grounds:
    """What is needed to build a result's proof later. It is not copied or pickled with it."""

    __slots__ = ("_asked",)

    def __init__(self, asked: tuple[Any, ...] = ()) -> None:
        self._asked = asked

    @property
    def chronology(self) -> Chronology:
        return self._asked[0].chronology if self._asked else PLAIN

    def __reduce__(self) -> tuple[Any, ...]:
        return Grounds, ()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def proof(self) -> Proof:
        if not self._asked:
            raise QueryError("This result has been parted from its world. Ask the world again.")
        reasoner, axes, confinement, head, name, predicate, row = self._asked
        with reasoner.lock:
            view = reasoner.view({}, axes._replace(asserted_as_of=head), confinement)
            pack = Pack(view, name)
            if not pack.call(predicate, *row):
                raise QueryError("The rows behind this result were rolled back. Ask again.")
            return pack.why(predicate, *row)


class Derived(Result):
    """A result that a pack derived."""

    @classmethod
    def of(cls, grounds: Grounds, **fields: Any) -> Self:
        return cls.of_fields(fields | {"_grounds": grounds}, grounds.chronology)

    def why(self) -> Proof:
        """Its proof, down to the rows of the log as they stood when it was asked for."""
        grounds: Grounds = vars(self).get("_grounds") or Grounds()
        return grounds.proof()
