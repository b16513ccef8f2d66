import csv
import io
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import networkx
import pytest

from fabulog import BadArgument, MissingExtra, Program, Rows, StorageError, World
from fabulog.formats import import_files
from support.commands import fabulog
from support.shorthand import at, fact


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with World("w.world") as world:
        world.ingest_structured(
            [
                fact("person:ada kind person"),
                fact("person:bo kind person"),
                fact("person:ada name Ada<&\x01é"),
                at(1, "person:ada in place:hall"),
                at(1, "person:bo in place:hall"),
                at(5, "person:bo in place:yard"),
                at(1, "obj:key held_by person:ada"),
                at(1, "person:ada loves person:bo"),
                at(1, "person:ada fears person:bo"),
                at(1, "person:ada motto see:this", value_type="literal"),
                at(2, "event:row agent person:ada"),
                at(2, "event:row in place:hall"),
                fact("place:hall connects_to place:yard"),
                fact("place:yard leads_to place:well"),
            ]
        )
        yield world


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def column(*values):
    return Rows.of_fields({"columns": ["V"], "rows": [(value,) for value in values]})


def test_dataframes_have_a_record_to_a_row(world):
    assert world.query("state(W, kind, K)").to_pandas().to_dict("list") == {
        "W": ["person:ada", "person:bo"],
        "K": ["person", "person"],
    }
    assert list(world.history("person:bo", "in").to_pandas().valid_from) == [1, 5]
    assert list(world.locate("obj:key").to_pandas().entity) == ["person:ada", "place:hall"]
    assert list(world.ask("where is bo").to_pandas().value) == ["place:yard"]
    assert list(world.ask("what happened").to_pandas().agents) == [["person:ada"]]
    state = world.state("person:bo", "in").to_pandas()
    assert (state.value[0], state.fact[0]["valid_from"]) == ("place:yard", 5)
    assert list(world.query("state(W, kind, dog)").to_pandas().columns) == ["W"]
    relation = Program(".decl p(a, b). p(2, x). p(1, y).").solve()["p"]
    assert relation.to_pandas().to_dict("list") == {"a": [1, 2], "b": ["y", "x"]}
    assert relation.to_csv() == "a,b\n1,y\n2,x\n"


def test_every_result_goes_out(world):
    results = [
        world.snapshot("place:hall"),
        world.neighborhood("person:ada"),
        world.refer("bo"),
        world.confidence("person:ada", "in"),
        world.aggregate("place:hall", "weight", "sum"),
        world.route("place:hall", "place:well"),
        world.frame_diff("canon", "knows:person:bo"),
        world.ingest_structured([fact("obj:a size big")]),
        world.ask("why where is bo"),
        world.company(),
    ]
    for result in results:
        frame, table = result.to_pandas(), cells(result.to_csv())
        assert (list(frame.columns), len(frame)) == (table[0], len(table) - 1)
        assert len(frame) > 0


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@A1", "\t=1", "\r=1", " =1", "＝1", "'=1"])
def test_a_formula_is_defused(text):
    assert cells(column(text).to_csv())[1] == [f"'{text}"]


def test_numbers_and_plain_text_are_untouched():
    written = column(-3, -0.5, Decimal("-1.10"), "'Tis", "a;=1", ["=1"], True).to_csv()
    assert written.splitlines()[1:] == ["-3", "-0.5", "-1.10", "'Tis", '"a;=1"', "'=1", "true"]


def test_a_csv_file_opens_in_excel_and_spares_worlds(world):
    column("é").to_csv("out.csv")
    assert Path("out.csv").read_bytes() == "\ufeffV\né\n".encode()
    with pytest.raises(BadArgument, match="destroy a world"):
        column(1).to_csv("w.world")
    with pytest.raises(StorageError, match="no folder"):
        world.to_gexf("none/out.gexf")


def test_a_long_table_is_cut_in_a_notebook():
    page = column("<b>", *range(1499))._repr_html_()
    assert page.count("<td>") == 100
    assert "100 of 1,500 rows" in page
    assert "<b>" not in page
    assert "rows" not in column(1)._repr_html_()


EDGES = {
    "characters": {("person:ada", "person:bo")},
    "containment": {
        ("obj:key", "person:ada"),
        ("person:ada", "place:hall"),
        ("person:bo", "place:yard"),
    },
    "map": {
        ("place:hall", "place:yard"),
        ("place:yard", "place:hall"),
        ("place:yard", "place:well"),
    },
    "relations": {("person:ada", "person:bo"), ("event:row", "person:ada")},
}


@pytest.mark.parametrize("kind", EDGES)
def test_graphs_survive_gexf(world, kind):
    graph = world.to_networkx(kind)
    world.to_gexf("out.gexf", kind)
    read = networkx.read_gexf("out.gexf")
    assert set(graph.edges()) == set(read.edges()) == EDGES[kind]
    assert read.number_of_edges() == graph.number_of_edges()
    assert dict(read.nodes(data="kind")) == dict(graph.nodes(data="kind"))


def test_graphs_carry_labels_and_take_a_perspective(world):
    assert set(world.to_networkx("relations")["person:ada"]["person:bo"]) == {"loves", "fears"}
    tree = world.to_networkx("containment", as_of=2)
    assert list(tree["person:bo"]) == ["place:hall"]
    assert tree["obj:key"]["person:ada"] == {"label": "held_by"}
    world.to_gexf("out.gexf")
    read = networkx.read_gexf("out.gexf")
    assert read.nodes["person:ada"]["label"] == "Ada<&\ufffdé"
    assert read["person:ada"]["person:bo"]["weight"] == 1
    with pytest.raises(BadArgument, match="map"):
        world.to_networkx("maps")


def test_rows_as_a_graph():
    model = Program("e(a, b, 1). e(b, a, 2).").solve()
    assert model.query("e(A, B, Weight)").to_networkx()["b"]["a"] == {"weight": 2}
    assert model.query("e(A, B, W)").to_networkx(directed=False).number_of_edges() == 2
    assert model.query("e(A, B, _)").to_networkx(directed=False).number_of_edges() == 1
    with pytest.raises(BadArgument, match="two columns"):
        model.query("e(A, _, _)").to_networkx()


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(MissingExtra, match=r' install .*"pandas>=2"$'):
        column(1).to_pandas()


def test_csv_on_the_command_line(world):
    assert fabulog("ask", "w.world", "where is bo", "--csv").out == (
        "value,status\nplace:yard,answered\n"
    )
    Path("one.dl").write_text('p(-1, "=x"). q(A, B) :- p(A, B).')
    assert fabulog("run", "one.dl", "--csv", "--query", "q(A, B)").out == "A,B\n-1,'=x\n"
    Path("two.dl").write_text("p(1). q(A) :- p(A). r(A) :- p(A).")
    assert "--query" in fabulog("run", "two.dl", "--csv").err
    assert "not both" in fabulog("ask", "w.world", "where is bo", "--csv", "--json").err


def test_gexf_on_the_command_line(world):
    command = [sys.executable, "-m", "fabulog", "export", "w.world", "--format", "gexf"]
    printed = subprocess.run([*command, "--kind", "map"], capture_output=True, check=True).stdout
    assert set(networkx.read_gexf(io.BytesIO(printed)).edges()) == EDGES["map"]
    assert "--format gexf" in fabulog("export", "w.world", "--as-of", 2).err


AWKWARD = [
    *(
        "007",
        "12",
        "1,5",
        "-3",
        "true",
        "=1+1",
        "'=1",
        "- dash",
        "",
        " x ",
        "a\r\nb",
        "a\nb",
        "n/a",
    ),
    *("[1]", "#N/A", "1/2/2024", "March 3, 2020", "12:30", 'say "no"; é', '="x"', "Ada", "a:b"),
    *(-3, 1.234, 1e-9, 10**30, Decimal("0.10000000000000000001"), True, [1, "a"], {"gt": 3}),
]


def test_the_table_of_facts_imports_again(world):
    ids = world.ingest_structured(
        [
            {"entity": "obj:box", "attribute": f"v{n}", "value": value, "value_type": "literal"}
            for n, value in enumerate(AWKWARD)
        ]
    ).ids
    world.declare("gold", fold_policy="accrue")
    told = {"told_at": 2, "source": "doc:diary", "confidence": 0.5, "status": "inferred"}
    world.ingest_structured(
        [
            at(1, "person:ada mood sad", frame="knows:person:bo", valid_to=9, **told),
            {"entity": "person:ada", "attribute": "gold", "value": -2, "value_type": "delta"},
            {"entity": "obj:box", "attribute": "lid", "value": {}, "value_type": "unresolved"},
        ]
    )
    world.retract(ids[1], "wrong")
    world.end("person:ada", "loves", at=3)
    fabulog("export", "w.world", "-o", "facts.csv")
    import_files(copy := World(), "facts.csv")
    goals = "state(E, A, V)", "unresolved(E, A)", "fact(_I, E, _, _), source(_I, S), told_at(_I, N)"
    for frame in ("canon", "knows:person:bo"):
        for as_of in (-1, 2, 4, None):
            for goal in goals:
                found, wanted = (w.query(goal, frame=frame, as_of=as_of) for w in (copy, world))
                assert found.to_json() == wanted.to_json()
    assert len(copy.query("state(obj:box, A, V)")) == len(AWKWARD) - 1
