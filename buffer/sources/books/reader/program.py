"""The reader's rules, compiled, and the lists of words that they hold."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from pathlib import Path

from ....common import wordnet
from ....common.diskcache import bundled, cached
from ....engine.rulebook import Rulebook
from ....engine.session import collector_paused
from ....syntax import tree
from ....syntax.loading import Loader, parse_source, text_source
from ....text import Source
from .caching import recalled
from .solving import FUNCTIONS, Prepared, Solver

TALLY = "tally"
TABLES = (
    "word", "lemma", "tag", "arc", "sentence", "paragraph", "quoted", "narration", "name",
    "name_type", "with_article", "quotation", "runs_on", "new_scene", "heading",
)  # fmt: skip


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


class _Passes:
    """The rules, checked, and parted into passes by what each predicate depends on.

    One that leads to a token is `local`, and is derived for each chapter. Of those that lead only
    to `tally`, the ones that a chapter uses are `agreed`: the book derives them once.
    """

    def __init__(self, statements: list[tree.Statement]) -> None:
        statements = _with_declarations(statements)
        columns = {s.name: s.columns for s in statements if isinstance(s, tree.Declaration)}
        self._uses: dict[str, set[str]] = defaultdict(set)
        for rule in (s for s in statements if isinstance(s, tree.Rule) and s.head.name != TALLY):
            nodes = tree.walk([*rule.head.args, *rule.body])
            self._uses[rule.head.name] |= {n.name for n in nodes if isinstance(n, tree.Atom)}
        self.given = {*TABLES, *(name for name in columns if name.startswith("known_"))}
        self.given -= self._uses.keys()
        arities = {name: len(columns.get(name, ())) for name in self.given}
        rules = Rulebook().extend(statements, given=arities, functions=FUNCTIONS)
        self.rules = Prepared(rules)
        self.local = self._leading_to(set(TABLES))
        self.agreed = self._agreed(columns, rules)

    def _leading_to(self, ends: set[str]) -> set[str]:
        while more := {name for name, used in self._uses.items() if used & ends} - ends:
            ends = ends | more
        return ends

    def _agreed(self, columns: Mapping[str, Iterable[tree.Column]], rules: Rulebook) -> list[str]:
        """A predicate with a `+` column cannot be listed, so those that it uses stand for it."""
        of_book = self._leading_to({TALLY}) - self.local
        unlisted = {name for name in of_book if any(c.mode == "+" for c in columns.get(name, ()))}
        # All of a recursion is derived together.
        unlisted |= of_book & {each for n in unlisted for each in rules.predicates[n].cycle}
        used = set[str]().union(*(self._uses.get(name, ()) for name in self.local))
        while more := set[str]().union(*(self._uses[name] for name in used & unlisted)) - used:
            used |= more
        return sorted(used & of_book - unlisted)


class Reader:
    """The standard rules and a user's own. A pass is told apart by the tables that it is given."""

    def __init__(self, own_rules: str) -> None:
        sources, own = rule_sources(), Loader()
        own.add(text_source("<rules>", own_rules))
        text = "".join(source.text for source in sources)
        included = sorted({each.span.source.text for each in own.statements})
        self.edition = hashlib.sha256(ascii([text, included, _code()]).encode()).hexdigest()

        def standard() -> list[tree.Statement]:
            return [statement for source in sources for statement in parse_source(source)]

        def compiled() -> _Passes:
            passes = _Passes(standard())
            passes.rules.compile_all()
            return passes

        with collector_paused():
            if own.statements:
                passes = _Passes([*own.statements, *cached("reader", text, standard)])
            else:
                passes = cached("passes", self.edition, compiled)
        self.local, self.agreed = passes.local, passes.agreed
        self.solve = Solver(passes.rules, passes.given, {*passes.agreed, TALLY}).solve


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
    words = recalled([rules.edition, predicate], lambda: list(rules.solve({})[predicate]))
    return frozenset(row[0] for row in words)
