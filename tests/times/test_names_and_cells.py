import zipfile

import pytest

from fabulog import Rejected
from fabulog.formats import import_files
from fabulog.mcp.service import Service
from fabulog.sources.tables.relations import read_relations
from support.commands import fabulog


@pytest.mark.parametrize(
    ("cell", "others", "people"),
    [
        ("Ada, Bo and Cy", "", ["Ada", "Bo", "Cy"]),
        ("Ada; Bo", "", ["Ada", "Bo"]),
        ("Mr and Mrs Bennet", "", ["Mr Bennet", "Mrs Bennet"]),
        ("Sam Davis, Jr.", "", ["Sam Davis, Jr."]),
        ("Lovel, Ada", '"Lovel, Ada",kind,person,', ["Lovel, Ada"]),
        ("Marks and Sons, Ada", "Marks and Sons,kind,group,", ["Ada", "Marks and Sons"]),
    ],
)
def test_several_people_in_a_cell(load, world, cell, others, people):
    load(f'Dinner,agent,"{cell}",1\n{others}')
    assert world.query("participant(_, agent, _W), state(_W, name, N)").rows == list(zip(people))


def test_a_place_keeps_its_comma(load, world):
    load('Austin,connects to,"Paris, Texas",')
    assert world.query("passage(place:austin, P)").rows == [("place:paris_texas",)]


def test_a_point_of_view_may_still_be_a_mind(load, world):
    rows = "Key,location,Box,1,Ada\nKey,location,Jar,1,knows: Ada\nKey,location,Sea,1,dream"
    load(rows, header="Who,Property,Value,From,POV")
    assert world.query("frame(F)").rows == [("canon",), ("dream",), ("knows:person:ada",)]


def test_a_first_name_or_a_surname_finds_its_person(load, world):
    load("Sherlock Holmes,kind,person,\nHolmes,location,Baker Street,1\nDr John Watson,alive,yes,")
    assert world.locate("person:sherlock_holmes") == ["place:baker_street"]
    found = [world.refer(words).entity_id for words in ("sherlock", "Dr Watson", "Baker")]
    assert found == ["person:sherlock_holmes", "person:dr_john_watson", None]


def test_a_shared_surname_finds_nobody(load, world):
    load("Mr Bennet,kind,person,\nMrs Bennet,kind,person,")
    assert world.refer("Bennet").candidates == ["person:mr_bennet", "person:mrs_bennet"]
    assert "Mrs Bennet" in load("Bennet,mood,calm,1", "more.csv").warnings[0]


@pytest.mark.parametrize("names", [("Level -1", "Level 1"), ("C", "C++"), ("Peña", "Pena")])
def test_what_an_import_keeps_apart_a_question_tells_apart(load, world, names):
    load("\n".join(f"{name},floor,{n},1" for n, name in enumerate(names)))
    assert [world.ask(f'what is the floor of "{name}"').values for name in names] == [[0], [1]]


def test_a_person_and_an_inn_in_two_files_and_again(load, world):
    load("Raven,kind,person,")
    for _ in range(2):
        load("The Raven,kind,place,\nRaven,location,The Raven,1", "more.csv", sync=True)
        assert world.ask("where is raven").values == ["place:raven"]
        assert world.ask("who is in the raven").values == ["person:raven"]


def test_a_refusal_uses_the_files_names(load):
    with pytest.raises(Rejected, match="Old Box is itself inside Great Hall"):
        load("Old Box,location,Great Hall,1\nGreat Hall,location,Old Box,2")


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("Bo,location.,Mill,1", "'location.' is not 'location'"),
        ("Bo,locaiton,Mill,1", "'locaiton' is not 'location'"),
        ('Bo,says,"Go,1\nBo,mood,calm,2\nBo,height,6",3', "plot.csv:2: a quote"),
        ('Bo,says,"Go,\nand, if you can, return",1\nBo,vocation,smith,1', None),
    ],
)
def test_warnings(load, rows, warning):
    found = load(rows).warnings
    assert warning in found[0] if warning else found == []


def test_text_among_numbers_is_warned_of(tmp_path):
    (tmp_path / "cost.csv").write_text("a,1\nb,$61.25\nc,+2\nTotal,3\n")
    warnings = []
    rows = read_relations(tmp_path, {"cost": ()}, warn=warnings.append)["cost"]
    assert rows[2] == ("c", 2) and "$61.25" in warnings[0] and "total" in warnings[1]


def test_a_formula_that_was_never_computed_is_refused(world):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["entity", "attribute", "value"], ["obj:a", "weight", "=1+2"]):
        book.active.append(row)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile("zero.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b"<v />", b"<v>0</v>").replace(b"<v></v>", b"<v>0</v>")
            new.writestr(name, part.replace(b"<v/>", b"<v>0</v>"))
    with pytest.raises(Rejected, match="C2 was saved without being computed"):
        import_files(world, "zero.xlsx")


def test_a_frame_that_does_not_exist_is_reported(load, world):
    load("Key,location,Box,1,knows: Ada\nBo,kind,person,,", header="Who,Property,Value,From,Frame")
    done = fabulog("ask", "story.world", "where is the key", "--frame", "ada")
    assert done.status == 2 and "knows:person:ada" in done.err
    said = Service(world).call("query", {"goal": "state(E, A, V)", "frame": "knows:person:adda"})
    assert said.data is None and "knows:person:ada" in said.text
    assert "beliefs of Ada" in world.ask("where is bo according to bo").text
    assert world.locate("thing:key", frame="ada") == []
