"""A profile counts what ran, under the rules as they were written, and changes nothing."""

import json
import threading

import pytest

import fabulog
from fabulog import BadArgument, BudgetExceeded, Program, World
from fabulog.engine.profiler import meter
from support.commands import fabulog as run

JOIN = """\
% a comment
pair(X, Z) :-
    edge(X, Y),
    edge(Y, Z),
    not blocked(Z).
"""
REACH = "reach(X, Y) :- edge(X, Y).\nreach(X, Z) :- reach(X, Y), edge(Y, Z).\n"


def chain(size):
    return {"edge": [(n, n + 1) for n in range(size)]}


def by_line(profile):
    return {rule.line: rule for rule in profile.rules if rule.file != "<query>"}


def flow(rule):
    return {goal.text: (goal.line, goal.given, goal.rows) for goal in rule.goals}


@pytest.mark.parametrize(("size", "evaluator"), [(10, "rows"), (60_000, "columns")])
def test_both_evaluators_count_the_rows_of_each_goal(size, evaluator):
    (rule,) = Program(JOIN).profile(facts=chain(size) | {"blocked": [(5,)]}).rules
    assert (rule.text, rule.file, rule.line) == ("pair(X, Z)", "<rules>", 2)
    assert (rule.evaluator, rule.rows) == (evaluator, size - 2)
    steps = {(goal.given, goal.rows) for goal in rule.goals}  # in whichever order they ran
    assert steps == {(1, size), (size, size - 1), (size - 1, size - 2)}
    assert flow(rule)["not blocked(Z)"][0] == 5


def test_a_recursion_counts_each_of_its_rules():
    rules = by_line(Program(REACH).profile(facts=chain(10)))
    assert (rules[1].rows, rules[2].rows) == (10, 45)
    assert flow(rules[2])["edge(Y, Z)"] == (2, 55, 45)


def test_time_goes_to_the_goal_that_took_it_and_not_to_its_callers(monkeypatch):
    clock = [0]
    monkeypatch.setattr(meter, "perf_counter", lambda: clock[0])

    def slow(value):
        clock[0] += 1
        return value

    rules = "a(Y) :- b(X), X < 4, Y = slow(X + 10).\nb(Y) :- n(X), n(Z), Y = slow(X * 3 + Z)."
    profile = Program(rules, functions={"slow": slow}).profile("a(Y)", {"n": [0, 1, 2]})
    assert [(rule.line, rule.seconds) for rule in profile.rules] == [(2, 9), (1, 4)]
    assert {rule.goals[0].text[:8] for rule in profile.rules} == {"Y = slow"}
    assert profile.seconds == 13


def test_alternatives_belong_to_their_rule():
    (rule,) = Program("p(X) :- n(X), (X < 1 ; X > 2).").profile(facts={"n": range(5)}).rules
    assert (rule.rows, flow(rule)["X < 1"], flow(rule)["X > 2"]) == (3, (1, 5, 1), (1, 4, 2))


def test_work_that_runs_out_of_budget_has_a_profile():
    program = Program("n(0).\nn(X + 1) :- n(X).", max_rows=3000)
    profile = program.profile()
    assert by_line(profile)[2].rows > 1000 and "3,000 rows" in str(profile)
    with pytest.raises(BudgetExceeded), fabulog.profiling() as profile:
        len(program.solve()["n"])
    assert profile.stopped and by_line(profile)[2].rows > 1000


def test_compiled_rules_are_measured_and_then_left_as_they_were():
    program = Program(REACH)
    model = program.solve(chain(5))
    function = model._compiler.function(("reach", ()))
    answers, code = set(model["reach"]), function.__code__
    with fabulog.profiling() as profile:
        assert set(program.solve(chain(5))["reach"]) == answers
    assert by_line(profile)[2].rows == 10 and function.__code__ is code


def test_another_thread_is_neither_measured_nor_disturbed():
    program, found = Program(REACH), []
    other = threading.Thread(target=lambda: found.append(len(program.solve(chain(5))["reach"])))
    with fabulog.profiling() as profile:
        other.start()
        other.join()
        with pytest.raises(BadArgument, match="one at a time"):
            program.profile(facts=chain(5))
    assert (found, profile.rules) == ([15], [])


def test_a_world_is_asked_afresh_and_lists_standard_rules_only_on_request():
    world = World(rules="near(A, B) :- inside(A, P), inside(B, P), A != B.")
    world.ingest_structured(
        [
            {"entity": f"obj:o{n}", "attribute": "in", "value": "place:hall", "valid_from": n}
            for n in range(4)
        ]
    )
    assert len(world.query("near(obj:o1, B)")) == 3
    (rule,) = by_line(world.profile("near(obj:o1, B)")).values()
    assert (rule.rows, flow(rule)["A != B"]) == (3, (1, 4, 3))
    assert by_line(world.profile("near(obj:o1, B)", as_of=2))[1].rows == 2
    profile = world.profile("near(obj:o1, B)", standard=True)
    assert any(rule.file == "rules/reads/space.dl" for rule in profile.rules)
    seconds = [rule.seconds for rule in profile.rules]
    assert seconds == sorted(seconds, reverse=True) and "quicker rule" in profile.to_text(2)
    assert profile.to_csv().startswith("rule,goal,file,line,seconds,given,rows,evaluator")


def test_pydatalogs_engine_is_refused():
    pytest.importorskip("pyDatalog")
    with pytest.raises(BadArgument, match="cannot be profiled"):
        Program(REACH, engine="pydatalog").profile(facts=chain(2))


def test_the_command_shows_a_profile_beside_its_answers_or_its_error(tmp_path):
    file = tmp_path / "n.dl"
    file.write_text("n(0).\nn(X + 1) :- n(X), X < 5000.\n", encoding="utf-8")
    done = run("run", file, "--query", "n(7)", "--profile", "--json")
    assert json.loads(done.out)["rows"] == [[]] and "n.dl:2  n(X + 1)" in done.err
    done = run("run", file, "--profile", "--max-rows", 2000)
    assert (done.status, done.out) == (2, "")
    assert done.err.index("n.dl:2") < done.err.index("error: The query derived more")
