"""Turns the checker's hints into edits, where a hint leaves no doubt about what to type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import Diagnostic, nearest
from ...text import Span
from .mentions import NAME, outline


class Mend(NamedTuple):
    title: str
    span: Span
    text: str


_MISSING = {"a full stop is missing": ".", "a comma is missing": ",", "a `)` is missing": ")"}
# What the hint says, what stands at the problem, and what to put there. `{0}` is the hint's group.
_REWRITES = (
    (r"^Write `([<>!]=)`\.", r"=<|=>|<>|\\==?", "{0}"),
    (r"^Write `([^` ]+:[^` ]+)`\.", r"[\w:/]+", "{0}"),
    (r"^Write `((?:min|max) \w+)`\.", r"\w+\s+\w+", "{0}"),
    (r"Equality is written|needs only `=`", r"==|is\b", "="),
    (r"Text goes in double quotes", r"'([^'\"\\\n]*)'", r'"\1"'),
    (r'^Write "\d', r"[\d-]{10}", r'"\g<0>"'),
    (r"Negation is written", r"(?:\\\+|!|~)\s*", "not "),
    (r"Goals are joined with a comma", r"&&?|(?i:and)\b", ","),
    (r"`or` is written", r"\|\|?|(?i:or)\b", ";"),
    (r"A comment starts with", r"#|//|--", "%"),
    (r"^A rule is written", r"<-|:=|:|if\b", ":-"),
    (r"(?:The boolean is|starts with a capital:) `(\w+)`", r"\w+", "{0}"),
    (r"write `_` or", NAME, "_"),
    (r"write `_` or", NAME, r"_\g<0>"),
    (r"For an attribute", r"(\w+)\(([^(),\n]+), *([^(),\n]+)\)", r"state(\2, \1, \3)"),
)


def mends(problem: Diagnostic) -> Iterator[Mend]:
    at, hint = problem.span, problem.hint
    if sign := _MISSING.get(problem.message):
        yield Mend(f"Insert `{sign}`", at._replace(end=at.start), sign)
    if meant := re.search(r"Did you mean `([^`]+)`\?", hint):
        yield from _respelt(problem, meant[1])
    if pair := re.search(r"Are `(\w+)` and `(\w+)` meant to be one", hint):
        yield from _made_one(at, pair[1], pair[2])
    for said, written, template in _REWRITES:
        advice, found = re.search(said, hint), re.compile(written).match(at.source.text, at.start)
        if advice and found:
            text = found.expand(template.format(*advice.groups()))
            yield Mend(f"Change to `{text.strip()}`", at._replace(end=found.end()), text)
    directive = re.search(r"(?:may be empty,|has it:) write `(\.(?:decl|use) [^`]+)`", hint)
    if directive and (mention := outline(at.source).at(at.start)):
        # Above the statement's comment, which must stay with it.
        before = at.source.text[: mention.statement.start]
        comment = re.search(r"(?m)(?:^[ \t]*%.*\n)*[ \t]*\Z", before)
        start = comment.start() if comment else len(before)
        line = directive[1] + ("\r\n" if "\r\n" in at.source.text else "\n")
        yield Mend(f"Add `{directive[1]}`", Span(at.source, start, start), line)


def _made_one(at: Span, first: str, second: str) -> Iterator[Mend]:
    """Either variable may be the misspelt one, if it is written only once."""
    mentions = outline(at.source).mentions
    rule = [each for each in mentions if each.statement.start <= at.start < each.statement.end]
    for old, new in ((second, first), (first, second)):
        if len(uses := [each.span for each in rule if each.name == old]) == 1:
            yield Mend(f"Change `{old}` to `{new}`", uses[0], new)


def _respelt(problem: Diagnostic, meant: str) -> Iterator[Mend]:
    """A problem may span a whole goal or directive. Its message quotes the word at fault."""
    at = problem.span
    quoted = [word.strip('"') for word in re.findall(r"`([^`]+)`", problem.message)]
    for word in nearest(meant.strip('"'), set(quoted) - {meant}, limit=1, cutoff=0) or [at.text]:
        if found := re.search(rf"(?<!\w){re.escape(word)}(?!\w)", at.text):
            start, end = at.start + found.start(), at.start + found.end()
            in_quotes = at.source.text[start - 1 : start] == '"'
            text = meant.strip('"') if in_quotes else meant
            yield Mend(f"Change to `{meant}`", Span(at.source, start, end), text)
