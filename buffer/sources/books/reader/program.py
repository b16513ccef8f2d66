"""The reader's rules, compiled, and the lists of words that they hold."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import Any

from ....common import given_names, wordnet
from ....common.diskcache import bundled, cached
from ....engine.bulk.choice import BulkCompiler
from ....engine.functions import from_python
from ....engine.program import Model
from ....engine.rulebook import Rulebook
from ....engine.session import Budget
from ....engine.table import Table
from ....syntax import tree
from ....syntax.loading import Loader, parse_source, text_source
from ....text import Source
from .caching import recalled

TALLY = "tally"
TABLES = (
    "word", "lemma", "tag", "arc", "sentence", "paragraph", "quoted", "narration", "name",
    "name_type", "with_article", "quotation", "runs_on", "new_scene", "heading",
)  # fmt: skip


def _digits(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) < 5 else None


_FUNCTIONS: dict[str, Any] = {
    **wordnet.FUNCTIONS,
    "lists_with_name": given_names.lists_with_name,
    "long_forms": given_names.long_forms,
    "words": str.split,
    "digits": _digits,
    "steps": lambda most: list(range(1, most + 1)),
    "offsets": lambda most: [step for step in range(-most, most + 1) if step],
}


def rule_sources() -> list[Source]:
    stages = resources.files("fabulog.rules").joinpath("prose/reader").iterdir()
    names = sorted(f"prose/reader/{each.name}" for each in stages if each.name.endswith(".dl"))
    return [Source(name, bundled("rules", name)) for name in ["story/titles.dl", *names]]


def _with_declarations(statements: list[tree.Statement]) -> list[tree.Statement]:
    """Nearly every row of every predicate is wanted, so each is derived whole, and only once."""
    heads = {each.head.name: each.head for each in statements if isinstance(each, tree.Rule)}
    declared = {each.name for each in statements if isinstance(each, tree.Declaration)}
    return statements + [
        tree.Declaration(name, columns, head.span)
        for name, head in heads.items()
        if name not in declared and head.args
        for columns in [tuple(tree.Column(f"c{n}", "-") for n in range(len(head.args)))]
    ]


class _Solver:
    """Rules that are compiled once, and solved over the tables of many chapters."""

    def __init__(self, statements: list[tree.Statement], given: Mapping[str, int]) -> None:
        self._statements, self._given = statements, given

    @cached_property
    def _compiler(self) -> BulkCompiler:
        functions = from_python(_FUNCTIONS)
        rules = Rulebook().extend(self._statements, given=self._given, functions=functions)
        return BulkCompiler(rules)

    def solve(self, facts: Mapping[str, Collection[Any]]) -> Model:
        tables = {name: Table(facts.get(name, ()), arity) for name, arity in self._given.items()}
        return Model(self._compiler, tables, Budget().adjusted(math.inf, math.inf))


class Reader:
    """The rules, parted into passes by what each predicate depends on.

    One that leads to a token is `local`, and is derived for each chapter. Of those that lead only
    to `tally`, the ones that a chapter uses are `agreed`: the book derives them once.
    """

    def __init__(self, own_rules: str) -> None:
        sources, own = rule_sources(), Loader()
        own.add(text_source("<rules>", own_rules))
        text = "".join(source.text for source in sources)
        standard = cached("reader", text, lambda: [s for f in sources for s in parse_source(f)])
        statements = _with_declarations([*own.statements, *standard])
        self._columns = {s.name: s.columns for s in statements if isinstance(s, tree.Declaration)}
        self._uses: dict[str, set[str]] = defaultdict(set)
        for rule in (s for s in statements if isinstance(s, tree.Rule) and s.head.name != TALLY):
            nodes = tree.walk([*rule.head.args, *rule.body])
            self._uses[rule.head.name] |= {n.name for n in nodes if isinstance(n, tree.Atom)}
        included = sorted({each.span.source.text for each in own.statements})
        self.edition = hashlib.sha256(ascii([text, included, _code()]).encode()).hexdigest()
        given = {*TABLES, *(name for name in self._columns if name.startswith("known_"))}
        given -= self._uses.keys()
        self.local = self._leading_to(set(TABLES))
        self.agreed = self._agreed()
        self.whole = _Solver(statements, self._arities(given))
        self.book = _Solver(_without(statements, {TALLY}), self._arities({*given, TALLY}))
        taken = {*self.agreed, TALLY}
        self.chapter = _Solver(_without(statements, taken), self._arities(given | taken))

    def _arities(self, names: Iterable[str]) -> dict[str, int]:
        return {name: len(self._columns.get(name, ())) for name in names}

    def _leading_to(self, ends: set[str]) -> set[str]:
        while more := {name for name, used in self._uses.items() if used & ends} - ends:
            ends = ends | more
        return ends

    def _agreed(self) -> list[str]:
        """A predicate with a `+` column cannot be listed, so those that it uses stand for it."""
        of_book = self._leading_to({TALLY}) - self.local
        columns = {name: self._columns.get(name, ()) for name in of_book}
        unlisted = {name for name in of_book if any(c.mode == "+" for c in columns[name])}
        used = set[str]().union(*(self._uses.get(name, ()) for name in self.local))
        while more := set[str]().union(*(self._uses[name] for name in used & unlisted)) - used:
            used |= more
        return sorted(used & of_book - unlisted)


def _without(statements: list[tree.Statement], names: set[str]) -> list[tree.Statement]:
    return [s for s in statements if not (isinstance(s, tree.Rule) and s.head.name in names)]


def _code() -> list[int]:
    """Return what changes if fabulog is upgraded: the rules call its functions."""
    files = [*Path(__file__).parent.glob("*.py"), Path(wordnet.__file__)]
    return sorted(file.stat().st_mtime_ns for file in files)


@cache
def reader(own_rules: str = "") -> Reader:
    return Reader(own_rules)


@cache
def listed_words(predicate: str, own_rules: str = "") -> frozenset[str]:
    rules = reader(own_rules)
    words = recalled([rules.edition, predicate], lambda: list(rules.whole.solve({})[predicate]))
    return frozenset(row[0] for row in words)
