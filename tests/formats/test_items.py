import json

import pytest

from fabulog import BadFile, FabulogError, Rejected, World
from fabulog.formats import import_files, import_into, open_world

ITEMS = [
    {"entity": "person:zoë", "attribute": "in", "value": "place:café"},
    {"entity": "person:zoë", "attribute": "says", "value": ["],[", {"items": []}]},
]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)
LAYOUTS = {
    "lines": LINES,
    "spaced": f"\n{LINES}\n\n",
    "list": json.dumps(ITEMS),
    "indented": json.dumps(ITEMS, indent=2),
    "wrapped": json.dumps({"title": [1], "items": ITEMS}),
    "wrapped and indented": json.dumps({"items": ITEMS, "title": {}}, indent=1),
    "objects": "\n".join(json.dumps(item, indent=2) for item in ITEMS),
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return write


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_encoding_and_line_end_is_the_same_file(write, layout):
    world = World()
    for name in ("a.json", "a.jsonl"):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
            for end in ("\n", "\r\n", "\r"):
                import_files(world, write(name, LAYOUTS[layout].replace("\n", end), encoding))
    assert world.head == 2
    assert world.locate("person:zoë") == ["place:café"]
    assert world.state("person:zoë", "says").value == ITEMS[1]["value"]


def test_a_legacy_encoding_is_noted(write):
    world, name = World(), write("a.jsonl", f"\n{LINES}", "cp1252")
    with pytest.raises(BadFile, match=r"a\.jsonl:2.*--encoding"):
        import_files(world, name, encoding="utf-8")
    assert "a.jsonl:2: not UTF-8, so read as cp1252" in import_files(world, name).warnings[0]
    assert world.locate("person:zoë") == ["place:café"]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("b.jsonl", LINES + "{oops\n", r"b\.jsonl:3.*not valid JSON"),
        ("b.jsonl", LINES + '{"entity": "a:b", "entity": "a:c"}', r"b\.jsonl:3.*twice"),
        ("b.jsonl", '{"entity": "a:b", "attribute": "x", "value": NaN}', r"b\.jsonl:1, value"),
        ("b.json", f"[\n{json.dumps(ITEMS[0])},\n\n7]", r"b\.json:4, item"),
        ("b.json", f"[\n{json.dumps(ITEMS[0])},\n{{,]", r"b\.json:3.*not valid JSON"),
        ("b.json", '{"frame": "public", "items": []}', "no effect"),
        ("b.json", "[" * 100_000, "too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_and_leaves_nothing(write, tmp_path, name, text, complaint):
    with pytest.raises(FabulogError, match=complaint):
        import_into("new.world", [write("good.jsonl", LINES), write(name, text)])
    assert {path.name for path in tmp_path.iterdir()} == {"good.jsonl", name}


def test_a_bad_file_undoes_the_dump_before_it(write):
    world, other = World(), World(mode="tracking")
    other.ingest_structured(ITEMS)
    with pytest.raises(Rejected):
        import_files(world, [write("d.jsonl", "".join(other.dump())), write("b.jsonl", "{}")])
    assert (world.head, world.mode) == (0, "fiction")


def test_skipping_lists_the_bad_lines(write):
    result = import_files(World(), write("a.jsonl", "{oops\n" + LINES + "{}"), on_error="skip")
    assert result.head == result.files[0].added == 2
    assert {problem.place for problem in result.rejected} == {"a.jsonl:1", "a.jsonl:4"}


def test_files_are_one_batch_and_count_once(write):
    delta = '{"entity": "person:a", "attribute": "gold", "value": 5, "value_type": "delta"}'
    accrue = '{"entity": "attr:gold", "attribute": "fold_policy", "value": "accrue"}'
    files = [write("a.json", delta), write("b.json", accrue), "a.json"]
    for options, total in [({}, 5), ({}, 5), ({"at": 2}, 10)]:
        import_into("w.world", files, **options)
        with open_world("w.world") as world:
            assert world.state("person:a", "gold").value == total
    assert import_into("w.world", "a.json", again=True).files[0].added == 1


@pytest.mark.parametrize(
    ("entities", "minted"),
    [(["Ada Byron", "the key"], 2), (["person:ada", "Bad Id"], None), (["the key"], None)],
)
def test_json_has_plain_names_only_if_it_has_no_ids(tmp_path, entities, minted):
    path, world = tmp_path / "facts.json", World()
    path.write_text(json.dumps([{"entity": e, "attribute": "age", "value": 3} for e in entities]))
    if minted:
        assert len(import_files(world, [path]).minted) == minted
    else:
        with pytest.raises(Rejected, match="is not an id"):
            import_files(world, [path])
