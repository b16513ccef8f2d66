"""Runs the checker on a file, as the command that would load it does. No rule is evaluated."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...common.chronology import PLAIN
from ...engine.functions import Function
from ...engine.rulebook import Rulebook
from ...errors import Diagnostic, FabulogError, RuleError
from ...syntax import tree
from ...syntax.loading import Loader
from ...syntax.rules import parse_program, parse_query
from ...text import Source, Span
from ...world import standard
from ...world.rulesets import Rulesets
from ...world.ruletext import RuleText
from ..hints import outside_a_world
from ..reference import pack_entries
from ..testfile import SUFFIX, RuleTests, blamed_on, has_tests
from .project import Loaded, Project, is_bundled, path_of

Functions = Mapping[str, Function]


def in_world(loaded: Loaded) -> bool:
    """Rules are a plain program if they declare inputs, and use nothing that only a world has."""
    if all(any(isinstance(s, tree.Rule) for s in each) for each in loaded.definitions.values()):
        return True
    theirs = standard.rulebook().public.keys() - loaded.definitions.keys()
    rules = (each for each in loaded.statements if isinstance(each, tree.Rule))
    return any(
        isinstance(node, tree.Axis)
        or (isinstance(node, tree.Atom) and (node.shift or node.name in theirs))
        for rule in rules
        for node in tree.walk([rule.head, *rule.body])
    )


def problems_in(project: Project, path: Path, functions: Functions) -> list[Diagnostic]:
    """A file's problems, placed in it. Errors in what it loads are shown on the directive."""
    source = project.source(path)
    found: list[Diagnostic] = []
    try:
        with project.as_typed():
            if is_bundled(path):  # the library has directives of its own, and is checked whole
                parse_program(source)
            elif path.name.endswith(SUFFIX) or _holds_tests(source):
                found.extend(_in_tests(path, functions))
            else:
                parse_program(source)
                found += _in_rules(project, path, functions)
    except RuleError as error:
        found += error.problems
    except FabulogError as error:
        found.append(Diagnostic("syntax", str(error), Span(source, 0, 0)))
    placed = (_placed(_with_pack(problem), project, path) for problem in found)
    return list(dict.fromkeys(filter(None, placed)))


def _with_pack(problem: Diagnostic) -> Diagnostic:
    if problem.kind == "unknown_predicate":
        for pack, entries in pack_entries().items():
            if any(entry.name == problem.span.text for entry in entries):
                return problem._replace(hint=f"A pack has it: write `.use {pack}.`")
    return problem


def _holds_tests(source: Source) -> bool:
    return source.name.endswith(".dl") and has_tests(source)


def _in_rules(project: Project, path: Path, functions: Functions) -> list[Diagnostic]:
    def check(root: Path) -> list[Diagnostic]:
        try:
            return _compiled(project.entry(root), in_world(project.loaded(root)), functions)[0]
        except RuleError as error:
            return error.problems

    alone, root = check(path), project.root(path)
    if root == path or all(problem.kind == "warning" for problem in alone):
        return alone
    whole = check(root)
    if any(each.kind == "syntax" and path_of(each.span.source) != path for each in whole):
        return [each for each in alone if each.kind != "unknown_predicate"]
    ours = {path, *(path_of(each.span.source) for each in project.loaded(path).statements)}
    return [each for each in whole if path_of(each.span.source) in ours]


def _compiled(
    source: Source, world: bool, functions: Functions
) -> tuple[list[Diagnostic], Callable[[str], object]]:
    """The warnings about some rules, and a way to check a query of them."""
    if world:
        rulesets = Rulesets(standard.compiler(), lambda: PLAIN)
        queries = rulesets.compile([], [RuleText.read(source)], functions)
        return list(queries.compiler.rulebook.warnings), queries.get
    loader = Loader()
    loader.add(source)
    book = Rulebook().extend(loader.above({}, functions), functions=functions)
    return list(book.warnings), lambda text: book.with_query(parse_query(Source("<query>", text)))


def _in_tests(path: Path, functions: Functions) -> Iterator[Diagnostic]:
    tests = RuleTests(path)
    for case in [case for case in tests.cases if case.checks] or tests.cases:
        try:
            with outside_a_world("start the tests with `.world.`"):
                warnings, ask = _compiled(tests.rules(case), tests.in_world, functions)
        except RuleError as error:
            yield from error.problems
            continue
        yield from warnings
        for check in case.checks:
            try:
                with outside_a_world("start the tests with `.world.`"), blamed_on(check.goals):
                    ask(check.goals.text)
            except RuleError as error:
                yield from error.problems


def _placed(problem: Diagnostic, project: Project, path: Path) -> Diagnostic | None:
    source, at = project.source(path), problem.span
    where, size = path_of(at.source), len(source.text)
    if where == path:
        return problem._replace(span=Span(source, min(at.start, size), min(at.end, size)))
    if problem.kind == "warning":
        return None
    loading = [each for each in project.outline(path).mentions if each.kind in ("include", "use")]
    blamed = [each for each in loading if project.target(each) == where] or loading
    span = blamed[0].span if blamed else Span(source, 0, 0)
    return Diagnostic(problem.kind, f"{at.place}: {problem.message}", span)
