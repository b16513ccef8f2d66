"""Solves the reader's rules over a parse, in three passes: the survey, the book, each chapter.

Only one chapter's tables are held at a time, and a chapter whose inputs are unchanged is not solved
again.
"""

from __future__ import annotations

import gc
import hashlib
import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from ....common.progress import Progress, no_progress
from ....common.values import to_engine
from ....engine.model import Model
from ....engine.session import collector_paused
from .caching import is_remembering, recalled, remembered
from .graphs import graphs
from .grounding import Ground, Section, ground, inputs_of, section_of, sections
from .name_tokens import Given, Lexicon, NameFinder
from .parsing import Parse
from .program import TALLY, listed_words, reader

Rows = dict[str, list[tuple[Any, ...]]]
Known = Rows

# The predicates that `Story` reads.
OUTPUTS = (
    "written", "reads_field", "rests_on_guess", "in_words", "entity_kind", "guessed",
    "guessed_speaker", "corrected_speaker", "correction_names",
    "part_of", "closed_by", "speaker", "addressee", "because",
    "bearer", "sex", "narrator", "names", "unnamed", "named_sex", "echo", "thing_wording",
)  # fmt: skip
_CAST = {"bearer", "sex", "narrator"}  # if they are read from tokens, the book is read in one piece
COLUMNS = "column"  # how far into its sentence each token is that a fact is read at
_OF_NOTED = "agreed_of"  # a chapter gets the rows whose first column is something that it noted
MENTIONS = "mentioned"  # the rows of `mention_from`, with characters in place of their first token
GRAPHS = "graph"  # the rows of `graphs()`


class Corrected(NamedTuple):
    """The author's corrections, as the tables of corrections.dl.

    `of_tokens` is called once the text is indexed. Each of its rows starts with a token, and
    `citations` then has the line that gives each quotation its speaker.
    """

    names: Given
    of_names: Rows
    of_tokens: Callable[[Ground], Rows]
    citations: Mapping[int, str]


UNCORRECTED = Corrected(Given(), {}, lambda _: {}, {})


def _digest(value: object) -> str:
    return hashlib.sha256(marshal.dumps(value, 2)).hexdigest()  # type: ignore[arg-type]


def _listed(model: Model, names: Iterable[str]) -> Rows:
    return {name: sorted(model[name], key=repr) for name in names}


def _tables(rows: Rows) -> Rows:
    return {name: [tuple(map(to_engine, row)) for row in own] for name, own in rows.items()}


class Derivation:
    """`rows` has each of `OUTPUTS` for the whole book, and `index` its passages and names."""

    def __init__(
        self,
        parse: Parse,
        known: Known,
        own_rules: str = "",
        progress: Progress = no_progress,
        corrected: Corrected = UNCORRECTED,
    ) -> None:
        self._rules, self._known, self._progress = reader(own_rules), dict(known), progress
        lists = "title", "person_noun", "whole_date"
        lexicon = Lexicon(*(listed_words(name, own_rules) for name in lists))
        finder = NameFinder(
            parse.stretches, {n for n, _ in known.get("known_name", ())}, lexicon, corrected.names
        )
        self._sections = list(sections(parse))
        if self._sections and self._rules.local & _CAST:  # as a user's own rule may make it
            self._sections = [Section(0, parse.stretches)]
        self._paragraphs = parse.paragraphs
        self._ground = partial(ground, parse=parse, finder=finder)
        self._inputs = partial(inputs_of, parse=parse, finder=finder)
        self.index = Ground.empty()
        self._digests: list[str] = []
        self._noted: dict[int, set[Any]] = defaultdict(set)
        self.rows: dict[str, set[tuple[Any, ...]]] = defaultdict(set)
        tally = self._survey()
        self.corrected, self._of_tokens = corrected, corrected.of_tokens(self.index)
        if self._sections[1:]:
            self._read_chapters(tally)
        elif self._sections:  # one pass will do
            given = corrected.of_names | self._of_tokens
            self._add(self._recalled(["whole", given], 0, partial(self._read, 0, _tables(given))))

    @cached_property
    def ground(self) -> Ground:
        """All the tables at once."""
        whole = Ground.empty()
        for found in map(self._ground, self._sections):
            whole.extend(found, found.tables)
        return whole

    @cached_property
    def model(self) -> Model:
        """The passes as one program. It can prove any step: `why("speaker(Speech, Who)")`."""
        given = self._known | self.corrected.of_names | self._of_tokens
        return self._rules.solve(self.ground.tables | _tables(given))

    def _recalled(self, step: object, number: int, build: Callable[[], Rows]) -> Rows:
        inputs = [self._rules.edition, step, self._digests[number]]

        @collector_paused()
        def rows() -> Rows:
            found = recalled(inputs, build)
            gc.collect(0)  # a model has cycles, and all that it holds is still young
            return {name: list(map(_hashable, own)) for name, own in found.items()}

        return remembered(repr(inputs), rows)

    def _add(self, rows: Rows) -> None:
        for name, own in rows.items():
            self.rows[name].update(own)

    def _survey(self) -> Counter[tuple[Any, ...]]:
        tally: Counter[tuple[Any, ...]] = Counter()
        known = {name: sorted(rows, key=repr) for name, rows in sorted(self._known.items())}
        for number, section in enumerate(self._sections):
            self._progress("Surveying chapters", number, len(self._sections))
            for *note, count in self._notes(section, repr(known)):
                tally[tuple(note)] += count
                self._noted[number].add(note[1])
        return tally

    @collector_paused()
    def _notes(self, section: Section, known: str) -> list[tuple[Any, ...]]:
        """Add a section to the index, and return its tally."""
        found, first = cache(partial(self._ground, section)), section.stretches[0].paragraph

        def surveyed() -> tuple[Ground, str]:
            texts = [parsed.stretch.text for parsed in section.stretches]
            return found().outline(-first), _digest([found().tables, texts, known])

        def tallied() -> Rows:
            return {TALLY: list(self._rules.solve(found().tables | _tables(self._known))[TALLY])}

        key = is_remembering() and (self._rules.edition, known, self._inputs(section))
        outline, digest = remembered(key, surveyed)
        self.index.extend(outline.outline(first), ["name"])
        self._digests.append(digest)
        return self._recalled([TALLY], section.number, tallied)[TALLY] if self._sections[1:] else []

    @collector_paused()
    def _read_chapters(self, tally: Counter[tuple[Any, ...]]) -> None:
        rules, counted = self._rules, [(*note, count) for note, count in tally.items()]
        book = rules.solve(_tables(self._known | self.corrected.of_names | {TALLY: counted}))
        self._add(_listed(book, [name for name in OUTPUTS if name not in rules.local]))
        agreed = _listed(book, rules.agreed)
        of_noted = agreed.pop(_OF_NOTED)
        step, given = _digest(repr(agreed)), _tables(agreed)
        for number in range(len(self._sections)):
            self._progress("Reading chapters", number, len(self._sections))
            own = [row for row in of_noted if row[0] in self._noted[number]]
            tables = {_OF_NOTED: own} | {
                name: here
                for name, rows in self._of_tokens.items()
                if (here := [row for row in rows if section_of(row[0]) == number])
            }
            read = partial(self._read, number, given | _tables(tables))
            self._add(self._recalled([step, tables], number, read))

    def _read(self, number: int, agreed: Rows) -> Rows:
        rules, found = self._rules, self._ground(self._sections[number])
        model = rules.solve(found.tables | _tables(self._known) | agreed)
        own = [name for name in OUTPUTS if name in rules.local or not self._sections[1:]]
        mentions = [
            (token, entity, found.spans[first][0], found.spans[token][1])
            for token, entity, first in model["mention_from"]
        ]
        starts = dict(found.tables["sentence"])
        read = {token for token, *_ in model["written"] if token in starts}
        columns = [(token, found.spans[token][0] - found.spans[starts[token]][0]) for token in read]
        rows = _listed(model, own)
        rows[MENTIONS], rows[COLUMNS] = [*mentions], [*columns]
        rows[GRAPHS] = [*graphs(model, found, self._paragraphs)]
        return rows


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
