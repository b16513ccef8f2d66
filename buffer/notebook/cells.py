"""Splits a cell into rules and things asked, and keeps the rules of the cells that have run."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping

from ..authoring.words import masked
from ..cli.repl import typed
from ..cli.repl.conversation import Conversation
from ..cli.repl.state import State
from ..cli.terminal import warn, warn_all
from ..errors import RuleError
from ..syntax import tree
from ..syntax.loading import parse_source
from ..text import Source, Span

Cells = dict[Hashable, Source]  # the rules of each cell, with all else in it blanked


def split(cell: Source, conversation: Conversation) -> tuple[Source, list[Span]]:
    """The cell's rules, each on the line where it was written, and what the cell asks."""
    spans: list[Span] = []
    start = 0
    for piece in typed.pieces(cell.text):
        span = Span(cell, start, start + len(piece))
        start = span.end + 1
        if typed.code_of(piece):
            if spans and _goes_on(typed.code_of(spans[-1].text), piece):
                span = spans.pop().through(span)
            spans.append(span)
    asked = [span for span in spans if not conversation.is_statement(span.text)]
    remarks = re.finditer(r"(?m)^[ \t]*//.*", cell.text)
    rules = _without(cell, [*asked, *(Span(cell, *remark.span()) for remark in remarks)])
    return rules, [s._replace(start=s.end - len(masked(s.text).lstrip())) for s in asked]


def _goes_on(before: str, piece: str) -> bool:
    """A prompt cannot wait for the indented rest of a rule, but a cell has it already."""
    is_open = not before.endswith(".") and piece[0].isspace()
    return is_open and (typed.is_rule(before) or piece.lstrip().startswith(":-"))


def _without(source: Source, spans: Iterable[Span]) -> Source:
    text = list(source.text)
    for span in spans:
        text[span.start : span.end] = re.sub(r"[^\n]", " ", span.text)
    return source._replace(text="".join(text))


def _subject(statement: tree.Statement) -> tuple[type, str]:
    """Statements of one subject replace each other: a predicate's rules, or its declaration."""
    is_named = isinstance(statement, tree.Rule | tree.Declaration)
    if is_named and not statement.span.text.startswith(":-"):
        return type(statement), tree.defined_by(statement)
    return object, " ".join(statement.span.text.split())


def _whole(statement: tree.Statement) -> Span:
    """With its full stop."""
    span = statement.span
    if span.text.endswith("."):
        return span
    return span._replace(end=masked(span.source.text).index(".", span.end) + 1)


def put_in_force(
    state: State, earlier: Mapping[Hashable, Source], key: Hashable, new: Source
) -> Cells:
    """Put a cell's rules in place of its old ones, and of others' for the same predicates.

    Returns the rules that are now in force. If its own are faulty, it raises RuleError.
    """
    statements = parse_source(new)
    subjects, texts = set(map(_subject, statements)), {each.span.text for each in statements}
    cells: Cells = {}
    notes = []
    for other, source in earlier.items():
        if other == key:
            continue
        old = parse_source(source)
        replaced = [each for each in old if _subject(each) in subjects]
        lost = {_subject(each)[1] for each in replaced if each.span.text not in texts}
        notes += [f"`{name}` of {source.name} is replaced by this cell's" for name in sorted(lost)]
        if len(replaced) < len(old):
            cells[other] = _without(source, map(_whole, replaced))
    if statements:
        cells[key] = new
    while True:
        try:
            warnings = state.use_rules(list(cells.values())) if cells or earlier else []
            break
        except RuleError as error:
            # Else a predicate that a later cell uses could never be renamed.
            faults = {problem.span.source: problem for problem in reversed(error.problems)}
            broken = [other for other, source in cells.items() if source in faults]
            if key in broken or not broken or error.kind == "constraint":
                raise
            for source in map(cells.pop, broken):
                notes.append(
                    f"the rules of {source.name} no longer fit, and are dropped until that cell "
                    f"is run again:\n{faults[source]}"
                )
    for note in notes:
        warn(note)
    warn_all([warning for warning in warnings if warning.span.source == new])
    return cells
