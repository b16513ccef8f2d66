"""Where a name is defined and used, and the edits that rename it."""

from __future__ import annotations

import re
from pathlib import Path

from ...engine import core
from ...engine.aggregates import ARITIES
from ...engine.flatten import DIRECTIONS
from ...engine.functions import BUILT_IN
from ...errors import BadArgument, RuleError
from ...syntax.rules import is_variable, parse_program
from ...text import Source, Span
from ...world import standard
from ..testfile import SUFFIX
from .mentions import NAME, Mention
from .project import Loaded, Project, Spelling, is_bundled, path_of


def standard_predicate(name: str, within: Path) -> core.Predicate | None:
    """The standard rules see their private predicates too."""
    book = standard.rulebook()
    full_name = core.LIBRARY + name if is_bundled(within) else book.public.get(name, "")
    return book.predicates.get(full_name)


def definitions(project: Project, mention: Mention) -> list[Mention]:
    """A predicate's declarations, or else its rules; a variable's first use."""
    if mention.kind == "variable":
        return _same_variable(project, mention)[:1]
    if mention.kind != "predicate":
        return []
    path = path_of(mention.span.source)
    loaded = project.loaded(project.root(path))
    names = loaded.names(path, mention.name)
    spans = [each.span for name in names for each in loaded.definitions.get(name, ())]
    found = [m for span in spans if (m := _defining(project, span))]
    theirs = standard_predicate(mention.name, path)
    if theirs and (theirs.extensible or not found):
        found += _defined_in(project, path_of(theirs.span.source), mention.name)
    found = found or _defined_in(project, path, mention.name)
    return [each for each in found if each.role == "declares"] or found


def _defining(project: Project, statement: Span) -> Mention | None:
    start = statement.start
    mentions = project.outline(path_of(statement.source)).mentions
    return next((m for m in mentions if m.statement.start == start and m.role != "uses"), None)


def _defined_in(project: Project, path: Path, name: str) -> list[Mention]:
    return [m for m in project.outline(path).mentions if m.name == name and m.role != "uses"]


def _same_variable(project: Project, mention: Mention) -> list[Mention]:
    if mention.name == "_":
        return [mention]
    return [each for each in _variables(project, mention) if each.name == mention.name]


def _variables(project: Project, mention: Mention) -> list[Mention]:
    mentions = project.outline(path_of(mention.span.source)).mentions
    return [m for m in mentions if m.kind == "variable" and m.statement == mention.statement]


def _last_part(name: str) -> str:
    return name.rpartition("::")[2]


def _programs(project: Project, mention: Mention) -> tuple[set[Spelling], list[Loaded]]:
    """Every spelling of a predicate, and the programs that have one. They join by shared files."""
    path, word = path_of(mention.span.source), _last_part(mention.name)
    marks = (word, ".include", ".use")
    roots = [
        each
        for each in dict.fromkeys([path, *project.paths])
        if each.name.endswith(SUFFIX) or any(m in project.source(each).text for m in marks)
    ]
    programs = []
    for root in roots:
        loaded = project.loaded(root)
        # Queries and broken statements are not loaded, and write names as the root does.
        written = {m.name for m in project.outline(root).mentions if m.kind == "predicate"}
        meanings = {(root, name): {name} for name in written} | loaded.meanings
        programs.append(loaded._replace(meanings=meanings))
    spellings = {(path, mention.name)}
    found = definitions(project, mention)
    if found and all(is_bundled(path_of(each.span.source)) for each in found):
        spellings |= {(path_of(each.span.source), each.name) for each in found}
        spellings |= {
            spelling
            for program in programs
            if word not in program.definitions and standard_predicate(word, path)
            for spelling, names in program.meanings.items()
            if word in names
        }
    size = 0
    while size < len(spellings):
        size = len(spellings)
        for program in programs:
            names = {name for each in spellings for name in program.meanings.get(each, ())}
            spellings |= {each for each, meant in program.meanings.items() if meant & names}
    return spellings, [each for each in programs if spellings & each.meanings.keys()]


def references(project: Project, mention: Mention) -> list[Mention]:
    if mention.kind == "variable":
        return _same_variable(project, mention)
    if mention.kind == "predicate":
        return _spelt(project, _programs(project, mention)[0])
    mentions = project.outline(path_of(mention.span.source)).mentions
    return [each for each in mentions if each[:2] == mention[:2]]


def _spelt(project: Project, spellings: set[Spelling]) -> list[Mention]:
    return [
        each
        for path, name in sorted(spellings)
        for each in project.outline(path).mentions
        if each.kind == "predicate" and each.name == name
    ]


def renamed_part(project: Project, mention: Mention) -> Span:
    """What a rename replaces: the name without its namespace. Raises if it cannot be renamed."""
    if mention.kind not in ("predicate", "variable") or mention.name == "_":
        raise BadArgument("Only a predicate or a named variable can be renamed.")
    places = [each.span for each in [mention, *definitions(project, mention)]]
    if len(places) == 1 and mention.name in BUILT_IN:
        raise BadArgument(f"`{mention.name}` is a built-in function, so it cannot be renamed.")
    for path in (path_of(each.source) for each in places):
        if is_bundled(path) or "site-packages" in path.parts:
            raise BadArgument(
                f"`{mention.name}` belongs to the standard rules or an installed pack, "
                "so it cannot be renamed."
            )
    return _without_namespace(mention)


def _without_namespace(mention: Mention) -> Span:
    word = _last_part(mention.name)
    start = mention.span.start + mention.span.text.rfind(word)
    return mention.span._replace(start=start, end=start + len(word))


def rename(project: Project, mention: Mention, new: str) -> list[Span]:
    """The spans to replace. Raises if the rules might then mean something else."""
    if renamed_part(project, mention).text == new:
        return []
    _check_spelling(new, variable=mention.kind == "variable")
    if mention.kind == "variable":
        found = _same_variable(project, mention)
        broken = project.outline(path_of(mention.span.source)).broken
        _check_sound(broken)
        if any(each.name == new for each in _variables(project, mention)):
            raise BadArgument(f"This rule already has a variable `{new}`.")
        if mention.statement.text.startswith("?-") and (new[0] == "_") != (mention.name[0] == "_"):
            raise BadArgument("A leading `_` decides whether a query reports a variable. Keep it.")
        return [each.span for each in found]
    if new in {*standard.rulebook().public, *BUILT_IN, *ARITIES, *DIRECTIONS}:
        raise BadArgument(f"`{new}` is a standard name. Choose another.")
    spellings, programs = _programs(project, mention)
    others = {spelling for program in programs for spelling in program.meanings}
    files = sorted({path for path, _ in others})
    _check_sound([span for path in files for span in project.outline(path).broken])
    for program in programs:
        names = {name for each in spellings for name in program.meanings.get(each, ())}
        word = _last_part(mention.name)
        wanted = {new.join(name.rsplit(word, 1)) for name in names}
        wanted_spellings = {(path, name.removesuffix(word) + new) for path, name in spellings}
        for (path, name), meant in program.meanings.items():
            if meant & wanted or (path, name) in wanted_spellings:
                raise BadArgument(f"`{name}` is already a predicate in {path.name}.")
    found = _spelt(project, spellings)
    for each in {each.span.source: each for each in found}.values():
        renamed_part(project, each)
    return [_without_namespace(each) for each in found]


def _check_sound(broken: list[Span]) -> None:
    if broken:
        raise BadArgument(f"Mend the syntax error at {broken[0].place} first: it may hide a use.")


def _check_spelling(name: str, *, variable: bool) -> None:
    try:
        is_word = re.fullmatch(NAME, name) and name not in ("_", "mod")
        text = f"p({name})." if variable else f"{name} :- {name}."
        parsed = parse_program(Source("", text)) if is_word else []
    except RuleError:
        parsed = []
    if not parsed or is_variable(name) != variable:
        what = "a variable: one word that starts with a capital"
        what = what if variable else "a predicate: one word that starts with a lower-case letter"
        raise BadArgument(f"`{name}` cannot name {what}.")
