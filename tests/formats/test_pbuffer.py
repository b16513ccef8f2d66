import json

import pytest

from fabulog import Rejected, World
from fabulog.formats import import_files

ROWS = [
    ("obj:key", "located_in", "place:hall", {"valid_from": 1.0, "value_type": "entity"}),
    ("a:1", "source", "doc:letter", {}),
    ("a:1", "source", "person:Ada", {}),
    ("a:1", "caused_by", "event:drop", {"value_type": "entity"}),
    ("obj:key", "color", "red", {}),
    ("obj:key", "smell", "rust", {"status": "generated"}),
    ("obj:key", "note", "It is old.", {"value_type": "entity"}),
    ("a:5", "retracts", "misread", {"status": "retracted"}),
]


@pytest.fixture
def dump(tmp_path):
    def dump(rows):
        lines = [
            {"id": f"a:{n}", "seq": n, "asserted_at": n, "world_id": "w:theirs", "frame": "canon"}
            | {"status": "stated", "valid_from": None, "valid_to": None, "value_type": "literal"}
            | {"entity": entity, "attribute": attribute, "value": value, **more}
            for n, (entity, attribute, value, more) in enumerate(rows, 1)
        ]
        (tmp_path / "pb.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "pb.jsonl"

    return dump


@pytest.mark.parametrize("earlier", [0, 3])
def test_rows_about_rows_take_effect(dump, earlier):
    world = World(world_id="w:ours")
    world.ingest_structured([{"entity": "obj:x", "attribute": "n", "value": 1}] * earlier)
    result = import_files(world, dump(ROWS))
    fact = world.state("obj:key", "in").fact
    assert (fact.id, fact.source, fact.caused_by) == (
        f"a:{earlier + 1}",
        "doc:letter",
        "event:drop",
    )
    assert fact.source_chain == ["doc:letter", "person:ada"]
    assert world.state("obj:key", "color").status == "unknown"
    assert world.state("obj:key", "color", asserted_as_of=earlier + 7).fact.timeless
    assert world.state("obj:key", "smell").fact.status == "generated"
    assert world.state("obj:key", "note").fact.value_type == "literal"
    assert [":7:" in warning for warning in result.warnings] == [True]
    assert world.query("fact(_, _, source, V)").rows == []
    assert world.world_id == ("w:ours" if earlier else "w:theirs")
    copy = World()
    copy.restore(world.dump())
    assert list(copy.dump()) == list(world.dump())


def test_only_new_rows_are_added(dump):
    world = World()
    import_files(world, dump(ROWS[:6]))
    world.ingest_structured({"entity": "obj:x", "attribute": "n", "value": 1})
    added = [import_files(world, dump(ROWS[:count])).files[0].added for count in (6, 8, 8, 5)]
    assert added == [0, 2, 0, 0]
    assert world.state("obj:key", "color").status == "unknown"


def test_a_retracted_source_does_not_count(dump):
    world = World()
    import_files(world, dump([*ROWS, ("a:2", "retracts", "", {"status": "retracted"})]))
    assert world.state("obj:key", "in").fact.source_chain == ["person:ada"]


@pytest.mark.parametrize(
    "bad",
    [
        ("no id", "color", "red", {}),
        ("obj:a", "in", "obj:a", {"value_type": "entity"}),
        ("obj:a", "color", "red", {"world_id": "w:third"}),
        ("a:99", "source", "doc:x", {}),
    ],
)
def test_a_bad_row_is_refused_or_skipped_in_place(dump, bad):
    world, file = World(), dump([*ROWS, bad, ("obj:b", "color", "blue", {})])
    with pytest.raises(Rejected, match=r"pb\.jsonl:9"):
        import_files(world, file)
    assert world.head == 0
    assert len(import_files(world, file, on_error="skip").rejected) == 1
    assert world.state("obj:b", "color").fact.id == "a:10"


def test_a_missing_line_is_noticed(dump):
    with pytest.raises(Rejected, match="lines are missing"):
        import_files(World(), dump([*ROWS, ("obj:b", "color", "blue", {"id": "a:10"})]))


def test_contents_that_were_invented_stay_resolved(dump):
    rows = [
        ("obj:box", "contents", {}, {"value_type": "unresolved", "valid_from": 1}),
        ("obj:gen_2", "in", "obj:box", {"value_type": "entity", "status": "generated"}),
        ("a:1", "resolved_by", ["a:2"], {"status": "generated"}),
    ]
    world = World()
    import_files(world, dump(rows))
    assert world.contents("obj:box", asserted_as_of=2).unresolved
    assert not world.contents("obj:box").unresolved
    assert world.contents("obj:box") == ["obj:gen_2"]
