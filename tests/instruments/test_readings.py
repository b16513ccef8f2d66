"""Supply and grounding, and who may read them."""

import json
from pathlib import Path

import pytest

from fabulog import BadArgument, FabulogError, World
from fabulog.cli.model_options import ModelOptions
from support.commands import fabulog, write
from support.scripted import Scripted, said, thing
from support.shorthand import at, fact


@pytest.fixture
def world():
    world = World()
    world.ingest_structured(
        [
            at(1, "p:ada mood calm"),
            at(2, "p:ada mood sad"),
            at(1, "p:bo mood glad"),
            at(1, "p:bo parent p:ada"),
            at(1, "p:cy parent p:ada"),
            at(1, "p:di parent p:cy"),
            at(1, "o:key in o:box"),
            at(1, "o:box held_by p:bo"),
            at(1, "o:key in o:bag", frame="knows:p:ada"),
        ]
    )
    return world


def views(world, **options):
    found = world.instruments(**options).supply.views
    return {view.name: (view.answers, view.fed_by, view.elsewhere) for view in found}


def test_nothing_consumed_is_no_supply(world):
    world.add_rules("colour(red).")
    supply = world.instruments().supply
    assert (supply.views, supply.seeds, supply.unwritten, bool(supply)) == ([], [], [], False)


@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("v(X) :- state(X, mood, _).", (2, 2, 0)),  # not the superseded row
        ("v(X) :- state(X, mood, sad).", (1, 1, 0)),  # nor one that is examined and fails
        ("v(P) :- state(_, parent, P).", (2, 3, 0)),  # both proofs of one answer
        ("v(X) :- state(X, mood, _), not state(X, parent, _).", (1, 1, 0)),
        ("v(N) :- N = count { state(_, parent, _) }.", (1, 3, 0)),
        ("v(X, Y) :- state(X, parent, Y). v(X, Z) :- v(X, Y), v(Y, Z).", (4, 3, 0)),
        ("v(X) :- inside(o:key, X).", (2, 2, 0)),
        ("v(X) :- state(o:key, in, X) @(frame=knows:p:ada).", (1, 0, 1)),
        ("v(M) :- state(p:ada, mood, M) @(as_of=1).", (1, 1, 0)),
        ("t(p:bo). v(M) :- t(X), state(X, mood, M).", (1, 1, 0)),
        ("v :- fact(_, _, _, _).", (1, 8, 0)),
    ],
)
def test_the_rows_that_feed_a_view(world, rules, expected, engine):
    other = World(engine=engine, rules=rules)
    other.restore(world.dump())
    assert views(other) == {"v": expected}
    assert other.instruments().supply.views[0].share == expected[1] / 8


def test_a_merge_feeds_the_answers_that_need_it(world):
    world.ingest_structured([fact("p:bob same_as p:bo")])
    assert list(views(world, queries="state(p:bob, mood, M)").values()) == [(1, 2, 0)]


def test_a_hook_counts_only_the_users_answers(world):
    world.ingest_structured([at(1, "o:hat size big"), at(1, "o:hat size small")])
    world.add_rules('violation(gloom, X, 0, "Sad.") :- state(X, mood, sad).', save=True)
    assert len(world.check()) > 1
    assert views(world) == {"violation": (1, 1, 0)}


def test_a_watch_is_read_in_its_own_perspective(world):
    with world.watch("state(X, in, Y)", print, frame="knows:p:ada") as watch:
        assert views(world) == {"state(X, in, Y) @(frame=knows:p:ada)": (1, 0, 1)}
        assert watch.runs == 1
    assert views(world) == {}


def test_a_view_that_cannot_be_measured_spares_the_rest(world):
    rules = ".decl near(+a). near(A) :- state(A, mood, _). bad(Y) :- state(_, mood, X), Y = f(X)."
    world.add_rules(rules + " up(0). up(N + 1) :- up(N).", functions={"f": lambda _: 1 / 0})
    world._reasoner.budget = world._reasoner.budget.adjusted(2000, None)
    readings = world.instruments(queries=["oops(", "near(p:bo)"])
    shares = {view.name: view.share for view in readings.supply.views}
    assert shares == {"bad": None, "near": None, "up": None, "oops(": None, "near(p:bo)": 1 / 8}
    assert len(readings.warnings) == 4


def test_a_bounded_share_says_so(world):
    readings = world.instruments(queries="fact(I, E, A, V)", max_steps=3)
    [view] = readings.supply.views
    assert (view.answers, view.fed_by, view.bounded) == (8, 3, True)
    assert "at least 37.5%" in str(readings) and "max_steps" in readings.warnings[0]


def test_attributes_that_nobody_writes(world):
    world.ingest_structured([at(1, "p:ada hope x", frame="plot:a", valid_to=2)])
    world.retract(world.ingest_structured([fact("p:ada gone x")]).ids[0], "wrong")
    world.add_rules("""
        a(X) :- state(X, moood, _), not state(X, gone, _), state(X, hope, _), state(X, worn_by, _).
        b(N) :- N = count { fact(_, _, worn_by, _) }, state(_, location, _).
        .decl has(x, a). has(X, A) :- state(X, A, _).
        c(X) :- has(X, wings), A = horns, state(X, A, _).
        trait(tail). d(X) :- trait(T), state(X, T, _).
        default(p:ada, luck, none).
    """)
    found = {u.attribute: (u.read_by, u.similar) for u in world.instruments().supply.unwritten}
    readers = {"gone": "a", "worn_by": "b", "wings": "c", "horns": "c", "tail": "d"}
    assert found == {a: ([by], None) for a, by in readers.items()} | {"moood": (["a"], "mood")}


def test_five_who_repeat_a_rumour_stand_out(world):
    def claim(who, value, evidence):
        text = 'ASSERT (p:miller, "is", :v) {by: :who, mode: "stated", evidence: :e}'
        return world.execute(text, {"v": value, "who": who, "e": evidence}).ids[0]

    world.ingest_structured([fact("p:ed kind person", status="observed")])
    claim("p:ada", "tall", world.add_evidence("A portrait."))
    heard = rumour = world.add_evidence("They say he did it.")
    for who in ("p:ada", "p:bo", "p:cy", "p:di", "p:ed"):
        heard = claim(who, "guilty", heard)
    readings = world.instruments()
    found = readings.grounding
    assert (found.by_status, found.direct) == ({"stated": 14, "observed": 1}, 9)
    assert found.by_source == {"p:ada": 2, "p:bo": 1, "p:cy": 1, "p:di": 1, "p:ed": 1}
    assert (found.claims, found.claims_per_root, found.echoes) == (6, 3, found.roots[:1])
    assert f"5 claims by 5 sources (p:ada, p:bo, p:cy, p:di, p:ed) rest on {rumour}" in str(
        readings
    )
    assert 'class="alarming"' in world.report(instruments=True)
    world.retract(heard, "recanted")
    world.ingest_structured([fact("p:di same_as p:cy")])
    [echo] = world.instruments().grounding.echoes
    assert (echo.claims, echo.sources) == (4, ["p:ada", "p:bo", "p:cy"])


def test_they_are_for_the_operator_alone(world):
    head = world.head
    world.instruments(seeds="sad", queries="state(A, B, C)")
    assert world.head == head and not hasattr(world.reader(), "instruments")
    world.add_rules("", functions={"peek": lambda: world.instruments().facts})
    with pytest.raises(FabulogError, match="for the operator"):
        world.query("N = peek()")


@pytest.mark.parametrize(
    "options",
    [
        {"seeds": [1]},
        {"seeds": {"a": 2}},
        {"threshold": float("nan")},
        {"embed": "model"},
        {"queries": 3},
        {"since": -1},
        {"max_steps": 0},
        {"cluster_threshold": True},
        {"seed": "a"},
    ],
)
def test_bad_arguments(world, options):
    with pytest.raises(BadArgument):
        world.instruments(**options)


def test_since_leaves_out_duplicates(world):
    world.declare("gold", fold_policy="accrue")
    coin = at(1, "p:bo gold 1", value_type="delta") | {"value": 1}
    items = [at(1, "p:bo mood glad"), at(1, "p:bo mood glad", source="p:cy"), coin, coin]
    items += [at(1, "p:cy mood sad", frame="public", valid_to=2)] * 2
    with world.suppose(items) as trial:
        readings = trial.instruments(since=world.head, queries="state(X, gold, N)")
    assert (readings.facts, readings.duplicates, readings.grounding.claims) == (4, 2, 1)
    assert readings.supply.views[0].share == 0.5


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old, new = (json.dumps(fact(text)) + "\n" for text in ("p:a mood sad", "p:b mood glad"))
    write({"old.jsonl": old, "new.jsonl": old + new + new, "tale.txt": "Cy was sad."})
    write({"e.py": "def embed(text):\n    return [1, 'sad' in text]", "f.py": "def f(): pass"})
    fabulog("import", "w.world", "old.jsonl")
    before = Path("w.world").read_bytes()

    asked = ["instruments", "w.world", "--seed", "so sad", "--query", "state(X, mood, sad)"]
    supply = json.loads(fabulog(*asked, "--embed", "e.py", "--json").out)["supply"]
    assert (supply["views"][0]["share"], supply["seeds"][0]["max"]) == (1, 1)
    assert "0.0% pass 0.9" in fabulog(*asked, "--threshold", 0.9).out
    assert fabulog(*asked, "--embed", "f.py").status == 2

    model = Scripted([said("p:cy mood sad", "Cy was sad")], [thing("p:cy", "Cy")])
    monkeypatch.setattr(ModelOptions, "build", lambda self: model)
    for command, facts in (("import w.world new.jsonl", 1), ("read w.world tale.txt", 2)):
        dry = [*command.split(), "--dry-run"]
        assert json.loads(fabulog(*dry, "--json").out)["instruments"]["facts"] == facts
        assert f"Readings of {facts} fact" in fabulog(*dry).out
    assert Path("w.world").read_bytes() == before
