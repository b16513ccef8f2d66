"""Proofs and near misses in a world."""

import random

import pytest

from fabulog import BadArgument, BadGoal, Proof, QueryError, Rejected, WhyNot, World
from support import every_read
from support.shorthand import at, fact

ADA = "knows:person:ada"
RULES = """fooled(Who, Thing) :-
    observer(Who, Mind),  % a comment
    state(Thing, in, Believed) @(frame=Mind),
    not inside(Thing, Believed).
load(Who, Kg) :- state(Who, kind, person), Kg = sum(W) { inside(X, Who), state(X, weight, W) }.
laden(Who) :- load(Who, Kg), Kg > 9.
blocked(Place, dark) :- state(Place, light, none).
"""


@pytest.fixture
def world():
    world = World(rules=RULES)
    world.declare("gold", fold_policy="accrue")  # a:1
    world.ingest_structured([
        at(1, "obj:gem in place:vault"), at(3, "obj:gem in obj:box"),  # a:2, a:3
        at(1, "obj:box held_by person:ada"), at(1, "person:ada in place:hall"),
        fact("person:ada kind person"), at(0, "obj:gem weight 0") | {"value": 3},  # a:6, a:7
        at(0, "obj:box weight 0") | {"value": 2}, at(1, "obj:gem in place:vault", frame=ADA),
        fact("obj:jewel same_as obj:gem"), at(1, "obj:gem colour red"),  # a:10, a:11
        at(2, "obj:gem colour blue", status="inferred"), at(1, "person:ada gold 0") | {"value": 5},
        at(2, "person:ada gold 0", value_type="delta") | {"value": 2},  # a:14
        fact("place:hall connects_to place:vault"), fact("place:vault connects_to place:crypt"),
        at(0, "place:vault light none"), at(1, "person:ada mood sad", told_at=5),  # a:17, a:18
        at(1, "person:ada job cook"), at(1, "person:ada hat on"),
        at(2, "event:theft agent person:ada"), at(1, "person:bo age old", source="doc:will"),
        at(1, "person:bo age young", source="doc:diary"),  # a:23
        at(6, "obj:gem owner person:bo", frame=ADA), at(1, "person:bo hair red", valid_to=2),
    ])  # fmt: skip
    world.retract("a:19", "a typo")  # a:26
    world.end("person:ada", "hat", at=4)
    return world


def ids(result):
    return [int(row.id[2:]) for row in result.facts]


@pytest.mark.parametrize(
    ("goal", "note", "rows"),
    [
        ("state(obj:gem, in, obj:box)", "in the box since 3, row a:3, which replaced a:2", [3]),
        (
            "state(obj:gem, colour, red)",
            "colour is red since 1, row a:11, which outranks a:12",
            [11],
        ),
        ("state(person:ada, gold, 7)", "the total of 5 (row a:13), 2 (row a:14)", [13, 14]),
        (
            "state(person:bo, age, old)",
            "age is old since 1, says the will, row a:22, disputed by a:23",
            [22],
        ),
        (
            "inside(obj:box, place:hall)",
            "the box is held by Ada since 1, row a:4; Ada is in the hall since 1, row a:5",
            [4, 5],
        ),
        ("passage(place:vault, place:hall)", "the hall connects to the vault, row a:15", [15]),
        (
            "changed(person:ada, hat, 4)",
            "Ada's hat is on since 1, row a:20; ended at 4, row a:27",
            [20, 27],
        ),
        (
            "participant(event:theft, agent, person:ada)",
            "the theft's agent is Ada since 2, row a:21",
            [21],
        ),
    ],
)
def test_a_standard_predicate_folds_into_one_line(world, goal, note, rows):
    proof = world.why(goal)
    assert (str(proof), ids(proof)) == (f"{goal}  -- {note}", rows)


def test_a_rule_is_proved_through_a_shift_and_a_negation(world):
    proof = world.why("fooled(Who, Thing)")
    assert (proof.goal, proof.rule.file, proof.rule.line) == (
        "fooled(person:ada, obj:gem)",
        "<rules>",
        1,
    )
    assert proof.bindings == {"Who": "person:ada", "Thing": "obj:gem"}
    assert [child.goal for child in proof.children] == [
        f"observer(person:ada, {ADA})",
        f"state(obj:gem, in, place:vault) @(frame={ADA})",
        "not inside(obj:gem, place:vault)",
    ]
    assert world.why("fooled(Who, Thing)", as_of=2) is None


def test_an_aggregate_shows_what_it_ranged_over(world):
    total = world.why("load(person:ada, Kg)").children[1]
    assert total.goal == "5 = sum(W) { inside(X, person:ada), state(X, weight, W) }"
    assert sorted(ids(total)) == [3, 4, 7, 8]


def test_a_merge_is_mentioned_only_if_it_was_needed(world):
    assert ids(world.why("state(obj:gem, weight, 3)")) == [7]
    proof = world.why("state(obj:jewel, weight, 3)")
    assert ([child.goal for child in proof.children], ids(proof)) == (
        ["same(obj:gem, obj:jewel)"],
        [7, 10],
    )
    world.ingest_structured([at(1, "obj:jewel cut rose")])
    assert ids(world.why("state(obj:gem, cut, rose)")) == [28, 10]


def test_a_standard_violation_is_folded_and_a_users_is_opened(world):
    world.add_rules('violation(gloom, P, 0, "dark") :- blocked(P, dark).')
    ours = world.why("violation(gloom, Where, T, Message)")
    assert ([child.goal for child in ours.children], ids(ours)) == (
        ["blocked(place:vault, dark)"],
        [17],
    )
    standard = world.why("violation(conflict, person:bo, T, Message)")
    assert (standard.kind, standard.children, ids(standard)) == ("standard", [], [22, 23])
    assert len(world.why_not("violation(gloom, place:hall, T, M)").children) == 1


def test_the_other_engine_gives_the_same_explanations():
    worlds = World(rules=RULES), World(rules=RULES, engine="pydatalog")
    said = []
    for each in worlds:
        each.ingest_structured(
            [at(1, "obj:gem in obj:box"), at(0, "obj:gem in obj:bag", frame=ADA)]
        )
        said.append([str(each.why("fooled(W, T)")), str(each.why_not("inside(obj:gem, obj:bag)"))])
    assert said[0] == said[1]


def test_expand_opens_the_library(world):
    proof = world.why("state(obj:gem, in, P)", expand=True)
    assert {"rules/reads/state.dl", "rules/held.dl"} <= {
        s.rule.file for s in proof.steps() if s.rule
    }
    assert 3 in ids(proof)


@pytest.mark.parametrize(
    ("goal", "perspective", "kind", "rows"),
    [
        ("state(obj:gem, in, place:vault)", {}, "superseded", [2, 3]),
        ("inside(obj:gem, place:vault)", {}, "other_time", [2]),
        ("state(obj:gem, in, obj:box)", {"as_of": 0}, "other_time", [3]),
        ("state(obj:gem, owner, Who)", {}, "other_frame", [24]),
        ("state(obj:gem, colour, blue)", {}, "outranked", [12, 11]),
        ("state(person:bo, age, young)", {}, "disputed", [23, 22]),
        ("state(person:ada, job, Job)", {}, "retracted", [19, 26]),
        ("state(Who, job, cook)", {}, "retracted", [19, 26]),
        ("state(person:ada, hat, on)", {}, "ended", [20, 27]),
        ("state(person:bo, hair, red)", {}, "ended", [25]),
        ("state(person:ada, mood, sad) @(told_as_of=2)", {}, "told_later", [18]),
        ("state(obj:gem, color, C)", {}, "similar_attribute", [11]),
        ("state(obj:gem, hue, red)", {}, "similar_attribute", [11]),
        ("state(obj:gme, weight, W)", {}, "similar_id", [7]),
        ("state(thing:gem, weight, W)", {}, "similar_id", [7]),
        ('state(obj:gem, colour, "Red")', {}, "similar_value", [11]),
        ('state(obj:gem, weight, "3")', {}, "similar_value", [7]),
        ("state(obj:box, in, place:hall)", {}, "indirect", [4, 5]),
        ("inside(obj:box, obj:gem)", {}, "reversed", [3]),
        ("state(obj:gem, weight, 9)", {}, "other_value", [7]),
        ("fooled(Who, Thing)", {"as_of": 2}, "other_time", [9]),
    ],
)
def test_near_misses(world, goal, perspective, kind, rows):
    found = world.why_not(goal, **perspective)
    assert not found.holds
    assert rows in [ids(miss) for miss in found.near_misses if miss.kind == kind], str(found)


def test_nothing_is_near_what_is_far(world):
    assert world.why_not("state(obj:anvil, smell, S)").near_misses == []


def test_why_not_descends_to_the_first_goal_that_fails(world):
    (rule,) = world.why_not("laden(person:ada)").children
    assert (rule.rule.line, rule.held, rule.goal) == (6, ["load(person:ada, 5)"], "5 > 9")
    steps = world.why_not("laden(person:bo)").steps()
    assert [step.goal for step in steps][1:] == [
        "load(person:bo, Kg)",
        "state(person:bo, kind, person)",
    ]
    (rule,) = world.why_not("fooled(person:ada, obj:box)").children
    assert rule.goal == f"state(obj:box, in, Believed) @(frame={ADA})"
    (rule,) = world.why_not("fooled(person:ada, obj:gem)", as_of=2).children
    assert (rule.proof.goal, ids(rule.proof)) == ("inside(obj:gem, place:vault)", [2])
    assert world.why_not("laden(X), X = 1").goal == "laden(X)"
    assert world.why_not("load(X, 5)").proof.goal == "load(person:ada, 5)"


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("where is the gem", [3, 4, 5]), ("where was the gem before the box", [2]),
        ("what is in the box", [3]), ("what does ada have", [4]), ("what is ada's gold", [13, 14]),
        ("who is the jewel", [10]), ("is the box in the hall", [4, 5]),
        ("path from the hall to the crypt", [15, 16]), ("can ada reach the crypt", [15, 16, 17]),
        ("what is ada wrong about", [3, 9]), ("what happened", [21]),
        ("history of the gem's location", [2, 3]), ("which things have weight > 2", [7]),
        ("total weight in the box", [7]), ("where is the gem at 2", [2]),
        ("where is the gem according to ada", [9]), ("who knows the location of the gem at 2", [9]),
        ("?- load(X, 5).", [3, 4, 6, 7, 8]), ("tell me about bo", [22]),
    ],
)  # fmt: skip
def test_why_before_a_question(world, question, rows):
    answer = world.ask(f"why {question}")
    (proof,) = answer.values
    assert isinstance(proof, Proof)
    assert set(rows) <= {row for child in proof.children for row in ids(child)}
    assert answer.facts == proof.facts


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        ("why state(obj:gem, color, C)", "unknown", "That does not hold."),
        ("why not state(obj:gem, color, C)", "answered", "colour"),
        ("why not state(obj:gem, colour, C)", "answered", "It does hold."),
        ("why what is ada's job", "unknown", "retracted by a:26 (a typo)"),
        ("why is the gem in the vault", "answered", "superseded"),
    ],
)
def test_what_does_not_hold_is_given_its_why_not(world, question, status, words):
    answer = world.ask(question)
    assert (answer.status, type(answer.values[0])) == (status, WhyNot)
    assert words in answer.text


def test_a_reader_finds_only_the_near_misses_within_its_limits(world):
    reader = world.reader(as_of=2, told_as_of=2)
    for goal in ("state(obj:gem, in, obj:box)", "state(person:ada, mood, M)", "state(X, owner, Y)"):
        assert {miss.kind for miss in reader.why_not(goal).near_misses} <= {"other_value"}
    assert ids(reader.why_not("state(obj:gem, colour, red)", as_of=0)) == [11]
    assert reader.why_not("state(person:ada, job, J)").near_misses == []
    assert "until" not in str(world.reader(as_of=1).why("state(person:bo, hair, H)"))
    with pytest.raises(QueryError, match="confined"):
        reader.why("state(obj:gem, in, P)", expand=True)


def test_bad_input_is_refused_and_text_stays_text(world):
    with pytest.raises(BadGoal, match="fooled"):
        world.why("foold(X, Y)")
    with pytest.raises(BadArgument, match="expand"):
        world.why("laden(X)", expand="yes")
    world.ingest_structured([at(1, "obj:note text _") | {"value": "<b>\x1b[2J\nfails"}])
    proof = world.why("state(obj:note, text, T)")
    assert "\x1b" not in str(proof) and "\n" not in str(proof)
    assert "<b>" not in proof._repr_html_()


@pytest.mark.parametrize("seed", range(4))
def test_every_standard_predicate_is_proved_in_a_random_world(seed):
    rng, world = random.Random(seed), World(rules=every_read.RULES)
    world.declare("gold", fold_policy="accrue")
    attributes = every_read.some_attributes(rng)
    for _ in range(40):
        fixed = {
            "valid_from": rng.randrange(4),
            "frame": rng.choice(["canon", "canon", "knows:x:b"]),
        }
        try:
            world.ingest_structured([every_read.random_item(rng, attributes, **fixed)])
        except Rejected:
            continue
    for goal in every_read.GOALS:
        proof = world.why(goal)
        assert bool(proof) == bool(world.query(goal)) == bool(world.why(goal, expand=True))
        for step in proof.steps() if proof else ():
            if step.kind == "standard" and not step.goal.startswith(
                ("frame(", "observer(", "same(")
            ):
                assert step.facts, step.goal
                assert "{" in step.goal or world.query(step.goal)  # an object has no literal
