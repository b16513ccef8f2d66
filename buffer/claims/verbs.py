"""Making claims, and finding them again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ..errors import BadArgument
from ..results import Listing, Result
from ..world.base import attribute_argument, entity_argument
from ..world.core import Core
from ..world.items import checked_text, source_name
from ..world.models import Fact, Receipt
from ..world.perspective import Perspective
from ..world.writes import Writes
from .parsing import parse
from .recording import ClaimReceipt, earlier_outcome, record_claims


class Primer(Result):
    """What exists, for someone about to make a claim."""

    actors: list[str]
    attributes: list[str]
    frames: list[str]
    head: int


class ClaimVerbs(Core, Writes):
    def execute(
        self, text: str, params: Mapping[str, Any] | None = None, key: str | None = None
    ) -> ClaimReceipt:
        """Record the claims of an ASSERT or a MUTATE, all or nothing.

        Each `:name` is bound to `params[name]` as a whole value. A request repeated with its `key`
        writes nothing, and gives the first outcome.
        """
        assertions = parse(text, params)
        with self._gate.writing() as write:
            return record_claims(write, self._item_reader(), assertions, key)

    def lookup(self, key: str) -> Receipt | None:
        """The outcome of the write that had this request key or client key, or None if there was
        none: what a caller who timed out needs to know."""
        try:
            name = checked_text(key, "A key")
        except BadArgument as error:
            raise BadArgument(f"{error}.") from None
        with self._lock:
            return earlier_outcome(self._reasoner.log, name)

    def claims(
        self,
        entity: str | None = None,
        attribute: str | None = None,
        by: str | None = None,
        **perspective: Unpack[Perspective],
    ) -> Listing[Fact]:
        """The standing claims of every mode and stance, whatever time they are about."""
        about = "" if entity is None else entity_argument(entity)
        key = "" if attribute is None else attribute_argument(attribute)
        with self._lock:
            view = self._view(perspective)
            found = view.call("sought_claim", about, key, "" if by is None else source_name(by))
            return Listing(view.facts(found))

    def needs_review(self, **perspective: Unpack[Perspective]) -> list[str]:
        """The ids of claims that rest, at any remove, on something since withdrawn."""
        with self._lock:
            found = self._view(perspective).call("needs_review")
            return Listing(sorted(found, key=lambda id: int(id[2:])))

    def primer(self) -> Primer:
        """The actors, attributes and frames that exist."""
        with self._lock:
            view = self._view({})
            names = {"actors": "actor", "attributes": "primer_attribute", "frames": "primer_frame"}
            found = {field: sorted(view.call(predicate)) for field, predicate in names.items()}
            return Primer.of_fields(found | {"head": self.head})
