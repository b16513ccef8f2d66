"""What hover says of a name, and the names that completion offers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...engine.aggregates import ARITIES
from ...engine.functions import BUILT_IN
from ...syntax import tree
from ...syntax.loading import is_helper, packs
from ...text import Span, clipped
from ...world import standard
from ...world.perspective import AXES
from ..reference import comment_above
from ..testfile import SUFFIX
from ..words import masked
from .built_in import AGGREGATES, FUNCTIONS
from .mentions import Mention
from .navigation import definitions
from .project import Project, path_of

DIRECTIVES = ("decl", "include", "use", "export", "extensible")
TEST_DIRECTIVES = ("test", "world", "add")
_MOST_SIGNATURES = 4


class Entry(NamedTuple):
    name: str
    kind: str
    signature: str = ""
    doc: str = ""


def _built_in(name: str, *, aggregate: bool) -> Entry | None:
    table = AGGREGATES if aggregate else FUNCTIONS
    if name not in table:
        return None
    arguments, doc = table[name]
    signature = (f"{name}({arguments})" if arguments else name) + " { … }" * aggregate
    return Entry(name, "function", signature, doc)


def _signature(statement: Span) -> str:
    """A declaration as it is written, with its modes and types, or a rule's head."""
    code = masked(statement.text)
    text = code[len(".decl") :] if code.startswith(".decl") else code
    if '"' in text:  # masking hid its text
        text = statement.text[-len(text) :][: len(text.partition(":-")[0])]
    return clipped(" ".join(text.partition(":-")[0].split()).removesuffix("."))


def describe(project: Project, mention: Mention) -> Entry | None:
    found = definitions(project, mention) if mention.kind == "predicate" else []
    if not found:
        is_call = mention.kind in ("predicate", "function", "aggregate")
        return _built_in(mention.name, aggregate=mention.kind == "aggregate") if is_call else None
    shown = [each for each in found if each.role == "declares"] or found[:1]
    signatures = list(dict.fromkeys(_signature(each.statement) for each in shown))
    beside = project.outline(path_of(found[0].span.source)).mentions
    rules = [each for each in beside if each.name == found[0].name and each.role == "defines"]
    comments = (comment_above(each.statement) for each in [*found, *rules][:100])
    text = "\n".join(signatures[:_MOST_SIGNATURES])
    return Entry(mention.name, "predicate", text, next(filter(None, comments), ""))


def completions(project: Project, path: Path, offset: int) -> tuple[Span, list[Entry]]:
    """The word being typed, and what may stand there."""
    source = project.source(path)
    line = source.text[source.text.rfind("\n", 0, offset) + 1 : offset]
    word = re.search(r"(?:\w|::)*\Z", line[-200:])
    typed = Span(source, offset - len(word[0] if word else ""), offset)
    if masked(line + "x")[-1] != "x":  # in a comment or a text
        return typed, []
    before = masked(source.text[: typed.start])
    statement = re.split(r"\.\s", before)[-1].lstrip()
    if re.search(r"(?<!\S)\.\Z", before[-2:]):
        words = DIRECTIVES + (TEST_DIRECTIVES if path.name.endswith(SUFFIX) else ())
    elif statement.startswith(".use"):
        words = tuple(packs())
    elif re.fullmatch(r"\.decl\b[^.]*:\s*", statement):
        words = tree.COLUMN_TYPES
    elif re.search(r"@(\((?:[^()]*,)?\s*)?\Z", statement):
        words = tuple(AXES)
    elif before.endswith(".") or re.search(r"\w:\Z", statement):
        words = ()
    else:
        offered: dict[str, Entry] = {}
        for entry in _names(project, path, typed, offset - len(typed.text) - len(statement)):
            offered.setdefault(entry.name, entry)
        return typed, list(offered.values())
    return typed, [Entry(each, "keyword") for each in words]


def _names(project: Project, path: Path, typed: Span, statement_start: int) -> Iterator[Entry]:
    """Nearest first: the rule's variables, the program's predicates, and then the standard ones."""
    mentions = [m for m in project.outline(path).mentions if m.span.start != typed.start]
    for each in mentions:
        here = each.statement.end > statement_start and each.statement.start <= typed.start
        if each.kind == "variable" and each.name != "_" and here:
            yield Entry(each.name, "variable")
    for name, found in project.loaded(project.root(path)).definitions.items():
        first = min(found, key=lambda each: isinstance(each, tree.Rule))
        if re.fullmatch(r"[^@$]+", name) and not is_helper(first):
            yield Entry(name, "predicate", _signature(first.span), comment_above(first.span))
    for each in mentions:
        if each.role != "uses":
            signature = _signature(each.statement)
            yield Entry(each.name, "predicate", signature, comment_above(each.statement))
    book = standard.rulebook()
    for name, full_name in book.public.items():
        predicate = book.predicates[full_name]
        signature = f"{name}({', '.join(predicate.columns)})"
        yield Entry(name, "predicate", signature, comment_above(predicate.span))
    yield from filter(None, (_built_in(name, aggregate=False) for name in BUILT_IN))
    yield from filter(None, (_built_in(name, aggregate=True) for name in ARITIES))
    yield from (Entry(word, "keyword") for word in ("not", "mod", "true", "false"))
