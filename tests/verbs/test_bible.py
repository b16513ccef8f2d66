"""The story bible."""

import json
import re
from pathlib import Path

import docx
import pytest
from bs4 import BeautifulSoup

from fabulog import BadArgument, World
from fabulog.cli import main
from fabulog.formats import import_files
from fabulog.show.report.page import part_of, templates
from fabulog.show.report.study import Study

SHEETS = Path(__file__).parents[2] / "examples" / "spreadsheet"
STORY = """# Chapter 1: The Key

On Monday, Ada Finch went to the kitchen. Ada's eyes were green. Ada moved a chair.

"Tom is an only child," said Ada. "He has a grey list."

Tom Reed came in and smiled.

# Chapter 2: The Crypt

Two days later Ada Finch woke. Ada's eyes were brown. The sky was gray.

"Good morning, Mrs Tolliver," said Ada. Ada thought about Tom Reed.

Mrs Tollard nodded.
"""


@pytest.fixture(scope="module")
def story():
    pytest.importorskip("en_core_web_sm")
    world = World()
    world.ingest(STORY)
    return world


@pytest.fixture(scope="module")
def sheets():
    world = World()
    import_files(world, [SHEETS / "cast.csv", SHEETS / "scenes.csv"])
    return world


def entry(bible, name):
    (found,) = (e for e in (*bible.people, *bible.places, *bible.things) if e.name == name)
    return found


def said(details):
    return [(each.label, each.value, each.marks) for each in details]


def hows(found):
    return [each and each.how for each in found.chapters]


def test_details_are_cited_and_doubts_are_marked(story):
    bible = story.bible()
    ada, tom = bible.people[:2]
    assert (ada.name, [name.text for name in ada.names]) == ("Ada Finch", ["Ada Finch", "Ada"])
    assert said(ada.details) == [
        ("eye colour", "green", ["in conflict"]),
        ("eye colour", "brown", ["in conflict"]),
    ]
    assert ada.details[1].citations[0].to_dict() == {
        "chapter": "Chapter 2: The Crypt",
        "place": "line 11",
        "quote": "Ada's eyes were brown.",
    }
    assert said(tom.details) == [("only child", "yes", ["says Ada Finch"])]
    assert (hows(ada), hows(tom)) == (["speaks", "speaks"], ["present", "mentioned"])
    assert entry(bible, "chair").in_passing and "### Chair" not in str(bible)
    assert not re.search(r"(person|obj|place|event):\w|_colour", str(bible) + bible.to_json())


def test_the_timeline_and_the_style_sheet(story):
    bible = story.bible()
    assert [(m.told, m.order, m.phrases) for m in bible.timeline] == [
        (1, 1, ["Monday"]),
        (2, 2, ["two days later"]),
    ]
    assert bible.timeline[1].falls == "2 days after no. 1"
    assert entry(bible, "Mrs Tolliver").names[0].variants == ["Mrs Tollard"]
    assert {(w.text, *w.variants) for w in bible.spellings} == {("grey", "gray"), ("gray", "grey")}


def test_a_time_within_a_tale_is_not_counted_from_its_telling():
    world, told = World(), {"mode": "narrated", "quote": "…", "valid_from": 1}
    facts = [("event:now", "kind", "scene"), ("event:now", "time_phrase", "Monday")]
    facts += [("event:a", "time_phrase", "two days ago"), ("event:b", "time_phrase", "that night")]
    world.ingest_structured([told | {"entity": e, "attribute": a, "value": v} for e, a, v in facts])
    assert [(m.falls, m.order) for m in world.bible().timeline[1:]] == [
        ("2 days before no. 1", 1),
        ("", None),
    ]


def test_the_live_page_can_show_it(sheets):
    part = part_of(Study(sheets, {}), "bible")
    html = templates().get_template("bible.html").render(data=part.data)
    assert "Mara Quill</h4>" in html and "cast.csv, row 2" in html


def test_nothing_later_shows(story):
    bible = story.bible(told_as_of=1)
    assert said(bible.people[0].details) == [("eye colour", "green", [])]
    assert not re.search("Crypt|brown|Toll|gray|days later", str(bible) + bible.to_json())


def test_a_sheet_gives_its_file_and_row_and_both_ends_of_a_tie(sheets):
    bible = sheets.bible()
    wren = entry(bible, "Tobias Wren")
    assert said(wren.ties) == [("father of", "Mara Quill", [])]
    assert wren.ties[0].citations[0].place == "cast.csv, row 2"
    assert ("life", "dead", ["in conflict"]) in said(wren.details)
    assert hows(wren) == ["present", "present", None, "present"]
    assert said(entry(bible, "Brass Key").ties) == [
        ("found in", "The Lighthouse", ["no longer so"]),
        ("found in", "The Anchor Inn", []),
    ]


def test_a_list_of_scenes_beside_a_draft_is_only_a_plan(tmp_path):
    pytest.importorskip("en_core_web_sm")
    (tmp_path / "book.md").write_text('# Chapter 1\n\n"Hello," said Ada.\n')
    (tmp_path / "scenes.csv").write_text('Chapter,Location,Characters\n1,Inn,"Ada, Quill"\n')
    world = World()
    import_files(world, tmp_path)
    found = {e.name: hows(e) for e in world.bible().people}
    assert found == {"Ada": ["speaks"], "Quill": ["planned"]}


def test_a_draft_adds_its_names_and_its_differences_to_a_sheet(tmp_path):
    pytest.importorskip("en_core_web_sm")
    (tmp_path / "book.md").write_text("Ada Finch smiled. Ada's hair was grey.\n")
    (tmp_path / "cast.csv").write_text("Name,Hair\nAda Finch,black\n")
    world = World()
    import_files(world, tmp_path)
    (ada,) = world.bible().people
    assert [name.text for name in ada.names] == ["Ada Finch", "Ada"]
    assert {each.value: bool(each.marks) for each in ada.details} == {"black": True, "grey": True}


def test_a_play_shows_the_silent_and_holds_back_its_cast_list(tmp_path):
    (tmp_path / "play.xml").write_text("""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>
      <profileDesc><particDesc><listPerson>
      <person xml:id="ada"><persName>Ada</persName></person>
      <person xml:id="bo"><persName>Bo</persName></person>
      <person xml:id="vex"><persName>Vexmoor</persName></person>
      </listPerson></particDesc></profileDesc></teiHeader><text><body><div type="act" n="1">
      <div type="scene" n="1"><stage type="entrance" who="#ada #bo">Enter Ada and Bo.</stage>
      <sp who="#ada"><p>Good night.</p></sp>
      <stage type="exit" who="#ada #bo">Exeunt.</stage></div>
      <div type="scene" n="2"><sp who="#vex"><p>Where is Ada?</p></sp></div>
      </div></body></text></TEI>""")
    world = World()
    import_files(world, tmp_path / "play.xml")
    assert {e.name: hows(e) for e in world.bible().people} == {
        "Ada": ["speaks", "mentioned"],
        "Bo": ["present", None],
        "Vexmoor": [None, "speaks"],
    }
    assert not world.bible().places and "Vexmoor" not in str(world.bible(told_as_of=1))


@pytest.mark.parametrize("mode", ["dreamt", "denied", "supposed", "remembered"])
def test_what_is_not_actual_is_marked(mode):
    world, ada = World(), {"entity": "person:ada", "attribute": "hair_colour", "valid_from": 1}
    world.ingest_structured([ada | {"value": "red"}, ada | {"value": "blue", "mode": mode}])
    assert said(world.bible().people[0].details) == [
        ("hair colour", "red", []),
        ("hair colour", "blue", [mode]),
    ]


def test_text_stays_text_in_every_format(tmp_path):
    world, name = World(), "<img src=x> | *Ada* [a](b)\x07\uffff"
    world.ingest_structured([{"entity": "person:ada", "attribute": "name", "value": name}])
    for suffix in ("html", "md", "docx"):
        world.bible(tmp_path / f"b.{suffix}", title="<b>")
    page = BeautifulSoup((tmp_path / "b.html").read_text("utf-8"), "html.parser")
    assert not page.select("img, b, script") and page.h3.text.startswith("<img src=x> | *Ada*")
    assert all(page.find(id=link["href"][1:]) for link in page.select("a"))
    assert r"### \<img src=x\> \| \*Ada\* \[a\](b)" in (tmp_path / "b.md").read_text("utf-8")
    document = docx.Document(tmp_path / "b.docx")
    headings = [(p.style.name, p.text[:11]) for p in document.paragraphs if "Head" in p.style.name]
    assert headings[1:3] == [("Heading 1", "People"), ("Heading 2", "<img src=x>")]
    assert document.tables[0].cell(1, 1).text.startswith("<img src=x> | *Ada*")


def test_it_replaces_only_its_own_output(sheets, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    with pytest.raises(BadArgument, match="exists"):
        sheets.bible(tmp_path / "notes.md")
    with pytest.raises(BadArgument, match=r"\.html, \.md or \.docx"):
        sheets.bible(tmp_path / "bible.pdf")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_command_prints_json(capsys):
    with pytest.raises(SystemExit) as stopped:
        main(["bible", str(SHEETS / "cast.csv"), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert stopped.value.code == 0 and len(found["people"]) == 4 and not found["chapters"]
