"""Habits that the reader's rule files must keep."""

from collections import defaultdict

from fabulog.sources.books.reader.program import rule_sources
from fabulog.syntax import tree
from fabulog.syntax.loading import parse_source

HOOKS = "prose/reader/hooks.dl"


def test_only_a_declared_hook_is_defined_in_two_files():
    """The files share one namespace, so two helpers of one name would silently become one."""
    homes = defaultdict(set)
    for source in rule_sources():
        for statement in parse_source(source):
            if isinstance(statement, tree.Rule):
                homes[statement.head.name].add(source.name)
            elif isinstance(statement, tree.Declaration):
                homes[statement.name].add(source.name)
    shared = {name: files for name, files in homes.items() if len(files) > 1}
    assert HOOKS in shared["reads"]
    assert {name: files for name, files in shared.items() if HOOKS not in files} == {}


def test_lines_fit():
    lines = [line for source in rule_sources() for line in source.text.splitlines()]
    assert [line for line in lines if len(line) > 100] == []
