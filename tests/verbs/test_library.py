"""Habits that the standard rules must keep."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import fabulog
from fabulog.authoring.reference import standard_entries
from fabulog.cli import main
from fabulog.engine import core
from fabulog.engine.rulebook import LIBRARY
from fabulog.world import standard

ROOT = Path(__file__).parent.parent.parent
PREDICATES = standard.rulebook().predicates
HINTS = {name for name, predicate in PREDICATES.items() if predicate.hint}


def variables(goal):
    if isinstance(goal, core.Absent):
        return set()
    return core.names([*goal.args, getattr(goal, "result", None)])


def relied_on(body):
    """Hints with a variable that no real goal beside them checks: dropping one changes answers."""
    hints = [goal for goal in body if isinstance(goal, core.Lookup) and goal.name in HINTS]
    checked = {name for goal in body if goal not in hints for name in variables(goal)}
    for hint in hints:
        if any(name[0] != "@" for name in variables(hint) - checked):
            yield hint.name
    for goal in body:
        yield from relied_on(getattr(goal, "body", ()))


def test_no_predicate_is_declared_in_two_files():
    homes = defaultdict(set)
    for file in standard.rule_files():
        for name in re.findall(r"^\.decl (\w+)", file.text, re.MULTILINE):
            homes[name].add(file.name)
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_each_file_uses_only_those_before_it():
    order = {file.name: place for place, file in enumerate(standard.rule_files())}
    on_disk = {path.as_posix() for path in ROOT.glob("rules/**/*.dl")}
    assert {name for name in on_disk if not re.search("/(packs|reader)/", name)} == {
        f"{ROOT}/{n}" for n in order if "/packs/" not in n
    }
    upward = [
        f"{clause.span.place} uses {name}"
        for predicate in PREDICATES.values()
        for clause in predicate.clauses
        for name in (predicate.name, *(call.name for call, _ in core.lookups(clause.body)))
        if order.get(PREDICATES[name].span.source.name, -1) > order[clause.span.source.name]
    ]
    assert upward == []


def test_every_entry_point_is_called_from_python():
    source = "".join(p.read_text("utf-8") for p in Path(fabulog.__file__).parent.rglob("*.py"))
    marked = [core.shown_name(name) for name, predicate in PREDICATES.items() if predicate.entry]
    assert [name for name in marked if f'"{name}"' not in source] == []


def test_the_standard_rules_pass_their_own_tests(capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["test", str(ROOT / "tests" / "rules")])
    assert not stopped.value.code, capsys.readouterr().out


def test_no_rule_relies_on_a_hint():
    faults = [
        f"{clause.span.place}: {hint}"
        for predicate in PREDICATES.values()
        for clause in predicate.clauses
        for hint in relied_on(clause.body)
    ]
    assert faults == []


def test_a_hint_used_as_a_goal_is_caught():
    span = PREDICATES[LIBRARY + "any_entity"].span
    goal = core.Lookup(LIBRARY + "any_entity", ("E",), span)
    assert list(relied_on([core.Absent((goal,), frozenset("E"), span)])) == [goal.name]


def test_python_calls_no_hint():
    source = "".join(p.read_text("utf-8") for p in Path(fabulog.__file__).parent.rglob("*.py"))
    called = set(re.findall(r'\.(?:call|call_hooked|one)\(\s*"(\w+)"', source))
    assert len(called) > 20
    assert {LIBRARY + name for name in called} & HINTS == set()


def test_every_exported_predicate_is_documented():
    text = "".join(file.text for file in standard.rule_files())
    exported = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^\.export ([^.]*)", text))))
    assert {"state", "dead"} <= exported
    assert exported == {entry.name for entry in standard_entries()}


@pytest.mark.parametrize("file", standard.rule_files(), ids=lambda file: file.name)
def test_lines_fit(file):
    assert [line for line in file.text.splitlines() if len(line) > 100] == []
