"""One meaning of dead, for minds, checks and questions."""

import pytest

from fabulog import World
from fabulog.formats import open_world

DEATHS = {
    "flag": [("person:bo", "alive", False)],
    "word": [("person:bo", "status", "deceased")],
    "date": [("person:bo", "died", 2)],
    "deed": [("event:end", "kind", "die"), ("event:end", "agent", "person:bo")],
}


def write(world, time, *facts, **more):
    world.ingest_structured(
        [{"entity": e, "attribute": a, "value": v, "valid_from": time, **more} for e, a, v in facts]
    )


@pytest.mark.parametrize("written", DEATHS)
def test_every_use_sees_the_death(written):
    world = World(rules=".use witnessing.")
    write(world, 1, ("person:ada", "in", "place:hall"), ("person:bo", "in", "place:hall"))
    write(world, 2, *DEATHS[written])
    write(world, 3, ("obj:key", "in", "place:hall"))
    write(world, 4, ("event:song", "agent", "person:bo"))
    seen = "observer(Who, _Mind), state(obj:key, in, place:hall) @(frame=_Mind)"
    assert world.query(seen, as_of=3).rows == [("person:ada",)]
    assert [each.check for each in world.check()] == ["acts_after_death"]
    assert world.ask("is Bo dead").values == [True]


@pytest.mark.parametrize("written", ["flag", "word", "date"])
def test_a_mind_holds_a_death_in_any_spelling(written):
    world = World()
    write(world, 1, ("person:ada", "in", "place:hall"), ("person:bo", "in", "place:hall"))
    write(world, 2, *DEATHS[written], frame="knows:person:ada")
    assert world.ask("does Ada think Bo is dead").values == [True]


@pytest.mark.parametrize("written", ["flag", "word", "deed"])
@pytest.mark.parametrize(
    ("dies", "acts", "later"),
    [
        ("March 2031", "2031-03-10", "2031-04-01"),
        ("2031-03-10 night", "2031-03-10 23:00", "2031-03-11 12:00"),
    ],
)
def test_a_vague_death_may_come_after_the_act(written, dies, acts, later):
    world = World()
    write(world, dies, *DEATHS[written])
    write(world, acts, ("event:song", "agent", "person:bo"))
    assert list(world.check()) == []
    assert world.query("dead(Who)", as_of=acts).rows == []
    assert world.query("dead(Who)", as_of=later).rows == [("person:bo",)]
    write(world, later, ("event:encore", "agent", "person:bo"))
    assert [each.check for each in world.check()] == ["acts_after_death"]


def test_last_words_beside_a_scene_list(tmp_path):
    pytest.importorskip("spacy")
    (tmp_path / "scenes.csv").write_text(
        "Scene,Chapter,Date,Place,Characters,Dies\n"
        '1,1,2031-03-01,Mill,"Ada, Bo",\n'
        '2,2,2031-03-02,Mill,"Ada, Bo",Bo\n3,3,2031-03-09,Inn,Ada,\n'
    )
    text = (
        '# Chapter 1\n\nAda met Bo at the mill. "Good day," said Bo.\n\n'
        '# Chapter 2\n\nAda knelt. "Forgive me," said Bo. Then Bo died.\n\n# Chapter 3\n\nAda wept.'
    )
    (tmp_path / "book.md").write_text(text)
    files = [tmp_path / "scenes.csv", tmp_path / "book.md"]
    assert list(open_world(files).check()) == []
    (tmp_path / "book.md").write_text(f'{text} "More ale," said Bo.')
    assert [each.check for each in open_world(files).check()] == ["acts_after_death"]
