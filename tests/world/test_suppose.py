import threading

import pytest

from fabulog import BadArgument, Rejected, StorageError, World


def put(thing, place, **more):
    return {"entity": thing, "attribute": "in", "value": place, **more}


@pytest.fixture(params=["memory", "file"])
def world(request, tmp_path):
    with World(tmp_path / "w.world" if request.param == "file" else None) as world:
        world.ingest_structured([put("obj:gem", "obj:box"), put("obj:box", "place:hall")], at=1)
        yield world


def test_it_gives_the_world_as_it_would_be_and_keeps_nothing(world):
    before, heard = list(world.dump()), []
    world.add_rules("home(X) :- inside(X, place:hall).")
    world.watch("home(X)", heard.append)
    with world.suppose([put("obj:box", "place:yard")], at=2, key="move") as other:
        assert other.locate("obj:gem") == ["obj:box", "place:yard"]
        assert other.locate("obj:gem", as_of=1) == ["obj:box", "place:hall"]
        assert (other.query("home(X)").rows, other.receipt.ids, other.cursor) == ([], ["a:3"], 2)
        other.retract("a:1")
        other.add_rules("mine(1).", save=True)
        assert other.locate("obj:gem") == []
        assert world.locate("obj:gem") == ["obj:box", "place:hall"]
    assert (list(world.dump()), heard, world.cursor) == (before, [], 1)
    assert not world.ingest_structured([put("obj:cat", "place:yard")], key="move").replayed
    with pytest.raises(StorageError):
        other.locate("obj:gem")


def test_the_real_gate_judges_it(world):
    items = [put("place:hall", "obj:gem"), put("obj:cat", "place:hall")]
    with pytest.raises(Rejected, match="item 0"):
        world.suppose(items)
    with world.suppose(items, on_error="skip") as other:
        assert ([p.item for p in other.receipt.rejected], other.head) == ([0], 3)
    assert world.head == 2


def test_suppositions_nest(world):
    with world.suppose(put("obj:box", "place:yard"), at=2) as first:
        with first.suppose(put("place:yard", "place:farm")) as second:
            assert second.locate("obj:gem") == ["obj:box", "place:yard", "place:farm"]
        assert first.locate("obj:gem") == ["obj:box", "place:yard"]


def test_the_real_world_goes_on_meanwhile(tmp_path):
    path = tmp_path / "w.world"
    with World(path) as world, World(path) as elsewhere:
        with world.suppose(put("obj:gem", "place:yard")) as other:
            elsewhere.ingest_structured(put("obj:cat", "place:hall"))
            world.ingest_structured(put("obj:dog", "place:hall"))
            assert other.query("inside(X, Y)").rows == [("obj:gem", "place:yard")]
        assert world.contents("place:hall") == ["obj:cat", "obj:dog"]
    with World(path, read_only=True) as world, world.suppose(put("obj:x", "obj:y")) as other:
        assert other.head == 3


def test_a_function_running_in_a_supposition_guards_only_that_world(world):
    def meddle(_):
        writer = threading.Thread(target=world.ingest_structured, args=[put("obj:x", "obj:y")])
        writer.start()
        writer.join()
        with pytest.raises(BadArgument, match="inside a rule"):
            other.ingest_structured(put("obj:x", "obj:y"))
        return 1

    world.add_rules("", functions={"meddle": meddle})
    with world.suppose() as other:
        assert other.query("X = meddle(0)").rows == [(1,)]
    assert world.locate("obj:x") == ["obj:y"]
