import runpy
from pathlib import Path

from fabulog import World
from fabulog.formats import open_world
from support.scripted import Scripted, said, thing

SCORER = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "prose.py"))


def test_the_example_scores_full_marks_against_itself():
    with open_world(SCORER["GOLD"]) as world:
        assert {(s.precision, s.recall) for s in SCORER["score"](world).values()} == {(1, 1)}


def test_ids_are_aligned_by_names():
    text = "Sherlock Holmes kept the billycock, and a violin."
    things = [thing("person:sh", "Sherlock Holmes"), thing("obj:felt", "billycock")]
    facts = ["obj:felt carried_by person:sh", "obj:felt owned_by person:sh"]
    facts += ["obj:violin held_by person:sh"]
    world = World(model=Scripted([said(words, text) for words in facts], things))
    world.ingest(text)
    first, whole = SCORER["score"](world, 1), SCORER["score"](world)
    assert (first["things"][:2], first["facts"][:2]) == ((2, 3), (1, 3))
    assert whole["facts"].wanted > first["facts"].wanted > 10
