"""A predicate's documentation, from its `.decl` and the `%%` comment above it.

`python -m fabulog.authoring.reference` prints docs/reference/predicates.md.
"""

from __future__ import annotations

import re
import sys
import textwrap
from functools import cache, lru_cache
from typing import NamedTuple

from ..common.diskcache import bundled
from ..engine.core import Predicate
from ..syntax import tree
from ..syntax.loading import packs, parse_source
from ..text import Source, Span
from ..world.standard import rule_files

_LONGEST_COMMENT = 5000
_INTRODUCTION = """\
# Standard predicates

<!-- Generated from the comments in rules/. Edit those, and run `make docs`. -->

Every world offers these predicates to [rules](rules.md) and goals. Each reads the current
perspective, which `@(frame=F, as_of=T)` shifts for one goal. A caller must give a value for a
column marked `+`. A name that your rules define [is your own](rules.md#standard-names), unless it
is a hook. In the [REPL](../use/repl.md), `:doc NAME` shows an entry."""


class Description(NamedTuple):
    name: str
    signature: str
    comment: str
    source: Source

    def __str__(self) -> str:
        text = self.comment or "It has no `%%` comment."
        body = textwrap.fill(text, 96, initial_indent="    ", subsequent_indent="    ")
        return f"{self.signature}    % {self.source.name}\n{body}"


def comment_above(span: Span) -> str:
    """The `%%` lines above a statement. Marks such as `.export` may stand between."""
    lines = span.source.text[max(0, span.start - _LONGEST_COMMENT) : span.start].split("\n")
    found: list[str] = []
    for line in map(str.strip, reversed(lines[:-1]) if not lines[-1].strip() else ()):
        if line.startswith("%%"):
            found.append(line.lstrip("%").strip())
        elif found or not re.match(r"\.(?!decl\b)[a-z]", line):
            break
    return " ".join(reversed(found))


@lru_cache(maxsize=64)
def entries(source: Source) -> dict[str, Description]:
    """An entry for each predicate that a source declares or defines."""
    first: dict[str, list[tree.Declaration | tree.Rule]] = {}
    for statement in parse_source(source):
        if not isinstance(statement, tree.Directive):
            name = statement.head.name if isinstance(statement, tree.Rule) else statement.name
            first.setdefault(name, []).append(statement)
    found = {}
    for name, statements in first.items():
        declared = [_signature(s) for s in statements if isinstance(s, tree.Declaration)]
        heads = [s.head.span.text for s in statements if isinstance(s, tree.Rule)]
        comment = next(filter(None, (comment_above(s.span) for s in statements[:100])), "")
        found[name] = Description(
            name, " or ".join(dict.fromkeys(declared)) or heads[0], comment, source
        )
    return found


def _signature(declaration: tree.Declaration) -> str:
    columns = ", ".join(
        f"{column.order} {column.name}" if column.order else column.mode.strip("-") + column.name
        for column in declaration.columns
    )
    return f"{declaration.name}({columns})" if columns else declaration.name


def _exported(sources: list[Source]) -> list[Description]:
    statements = (statement for source in sources for statement in parse_source(source))
    marks = (s for s in statements if isinstance(s, tree.Directive) and s.name == "export")
    public = {name for directive in marks for name in directive.args}
    known: dict[str, Description] = {}
    for entry in (entry for source in sources for entry in entries(source).values()):
        if entry.name not in known or (entry.comment and not known[entry.name].comment):
            known.pop(entry.name, None)  # it is listed where it is documented
            known[entry.name] = entry
    return [entry for name, entry in known.items() if name in public and entry.comment]


@cache
def standard_entries() -> tuple[Description, ...]:
    return tuple(_exported(rule_files()))


@cache
def pack_entries() -> dict[str, list[Description]]:
    names = {name: f"packs/{name}.dl" for name in packs()}
    sources = {name: Source(file, bundled("rules", file)) for name, file in names.items()}
    return {name: _exported([source]) for name, source in sources.items()}


def description_of(name: str, predicate: Predicate) -> Description:
    """The entry of a predicate that is in force, standard or not."""
    standard = {entry.name: entry for entry in standard_entries()}
    if name in standard and (predicate.trusted or predicate.extensible):
        return standard[name]
    source = predicate.span.source
    plain = Description(
        name, f"{name}({', '.join(predicate.columns or '_' * predicate.arity)})", "", source
    )
    return entries(source).get(name, plain)


def page() -> str:
    by_file: dict[str, list[Description]] = {}
    for entry in standard_entries():
        by_file.setdefault(entry.source.name, []).append(entry)
    sections = [
        _section(file.rpartition("/")[2][:-3].capitalize(), f"From [{file}](../../{file}).", found)
        for file, found in by_file.items()
    ]
    for name, found in pack_entries().items():
        lead = f"Load [this pack](../../rules/packs/{name}.dl) with `.use {name}.`"
        sections.append(_section(f"Pack: {name}", lead, found))
    return "\n\n".join([_INTRODUCTION, *sections]) + "\n"


def _section(title: str, lead: str, found: list[Description]) -> str:
    rows = [
        f"| `{entry.signature}` | {text} |"
        for entry in found
        for text in [entry.comment.replace("|", "\\|")]
    ]
    table = ["", "| predicate | meaning |", "| --- | --- |", *rows] if rows else []
    return "\n".join([f"## {title}", "", lead, *table])


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
