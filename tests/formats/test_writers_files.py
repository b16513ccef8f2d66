"""Scene lists, sheets of things, other tools' exports, notes and screenplays."""

from pathlib import Path

import pytest

from fabulog import BadFile, World
from fabulog.cli import check as check_command
from fabulog.formats import import_files, open_world
from support.commands import fabulog, write

EXAMPLE = Path(__file__).parents[2] / "examples/spreadsheet"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(files, **options):
    write(files)
    return open_world(list(files), **options)


def stays(world, who):
    return [place for _, place in world.query(f"during({who}, in, _P, T, _), P = _P").rows]


def test_the_example_has_three_plot_holes():
    found = [fault.check for fault in open_world(EXAMPLE).check()]
    assert found == ["impossible_family", "wrong_weekday", "acts_after_death"]


@pytest.mark.parametrize(
    "text",
    [
        "Chapter,Date,Location,Characters\n1,2031-03-01,Mill,Ada\n1,1 March 2031,Inn,Ada and Bo",
        "Ch;When;Time;Setting;Cast\n1;2031-03-01;14:00;Mill;Ada\n;2031-03-01;Later;Inn;Ada, Bo",
        "My novel\n\nScene,Day,Where,Who\nThe Mill,1,Mill,Ada\nSupper,1,Inn,Ada; Bo",
        "Chapter,Location,POV,Words\nOne,Mill,Ada,900\nOne,Inn,Ada,1200",
        "Chapter,Location,POV\nThe Fall,Mill,Ada\nThe Fall,Inn,Ada",
        "Date\tTime\tLocation\tCharacters\n2031-03-01\tnight\tMill\tAda\n2031-03-01\tnight\tInn\tAda",
        "Title,Location,Characters\nA,Mill,Ada\nB,Inn,Ada",
    ],
)
def test_scenes_of_one_day_follow_each_other(text):
    world = opened({"scenes.csv": text})
    assert stays(world, "person:ada") == ["place:mill", "place:inn"]
    assert list(world.check()) == []
    assert ":00:0" not in str(world.history("person:ada", "in"))


def test_two_places_at_one_hour_are_a_fault():
    rows = "Date,Location,Characters\n2031-03-01 14:00,Mill,Ada\n2031-03-01 14:00,Inn,Ada"
    assert "conflict" in [fault.check for fault in opened({"s.csv": rows}).check()]


def test_a_flashback_a_body_and_a_mention_are_no_faults():
    world = opened(
        {
            "s.csv": "Chapter,Date,Location,Characters,Who dies\n1,2031-03-02,Mill,Bo,Bo\n"
            '2,2031-03-03,Inn,"Ada, Bo (body), Cy (mentioned, briefly)",\n3,2020-01-01,Mill,Bo,\n'
            "4,,Well,Bo,\n",
            "cast.csv": "Name,Status,Alive\nAda,dead,no\n",
        }
    )
    assert list(world.check()) == []
    assert world.locate("person:cy") == [] and world.locate("person:bo") == ["place:inn"]


def test_a_sheet_of_things():
    world = opened(
        {
            "cast.csv": "Full name,DOB,Eyes,Siblings,Nicknames\n"
            'Ada Lovel,2 April 2001,Brown,"Bo, Brown","Addy; A"\n',
            "places.csv": 'Name,Part of,Connects to\nMill,"Paris, Texas","Inn, Well"\n',
            "things.csv": "Item,Type,Held by,Value\nKey,tool,Addy,3\n",
        }
    )
    ada = "person:ada_lovel"
    assert [world.state(ada, key).value for key in ("born", "eyes")] == ["2001-04-02", "Brown"]
    assert world.state(ada, "siblings").values == ["person:bo", "person:brown"]
    assert world.path("place:inn", "place:well") == ["place:inn", "place:mill", "place:well"]
    assert world.state("place:mill", "part_of").value == "place:paris_texas"
    assert (world.locate("obj:key"), world.state("obj:key", "value").value) == ([ada], 3)


def test_the_reading_is_told_and_can_be_corrected():
    write({"s.csv": "Chapter,Location,Folk,Mood\n1,Mill,Ada,grim\n"})
    assert "Folk = the property folk" in fabulog("check", "s.csv").err
    done = fabulog("ask", "s.csv", "where is ada", "--column", "Folk=characters")
    assert "Folk = characters" in done.err and "Mill" in done.out


def test_one_workbook_holds_every_shape():
    book = pytest.importorskip("openpyxl").Workbook()
    sheets = {
        "Scenes": [("Chapter", "Date", "Location", "Characters"), (1, "2031-03-05", "Inn", "Bo")],
        "People": [("Name", "Died"), ("Bo", "2031-03-02")],
        "Map": [("Who", "Property", "Value"), ("Inn", "connects to", "Mill")],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("b.xlsx")
    [fault] = open_world("b.xlsx").check()
    assert [line.partition(": ")[0] for line in fault.sources] == [
        "b.xlsx[Scenes]:2",
        "b.xlsx[People]:2",
    ]


def test_a_finding_cites_the_line_where_a_row_is_now():
    header, rows = "Who,Property,Value,From\n", "Bo,alive,no,2\nDinner,agent,Bo,5\n"
    with World("w.world") as world:
        for above in ("", "Ada,mood,calm,1\n\n"):
            write({"p.csv": header + above + rows})
            import_files(world, "p.csv", sync=True)
    assert "p.csv:4: Bo, alive, no (at 2)" in fabulog("check", "w.world").out


def test_a_scene_list_syncs():
    header, world = "Chapter,Date,Location,Characters\n", World()
    for place in ("Mill", "Inn"):
        write({"s.csv": f"{header}1,2031-03-01,Well,Ada\n1,2031-03-01,{place},Ada\n"})
        import_files(world, "s.csv", sync=True)
    assert stays(world, "person:ada") == ["place:well", "place:inn"]
    assert import_files(world, "s.csv", sync=True).files[0].repeated


def test_novelwriters_outline():
    header = "Title,Level,Document,Line,Status,Chars,Words,Pars,POV,Characters,Locations,Synopsis"
    rows = [
        "The Book,H1,Title,1,New,10,2,1,,,,", "Arrival,H2,One,1,New,10,2,1,,,,",
        'Dawn,H3,One,3,New,900,200,4,Ada,"Bo, Cy",Mill,They meet.',
        "Leaving,H2,Two,1,New,1,2,1,,,,",
        "Dusk,H3,Two,3,New,900,200,4,Bo,,Inn,",
    ]  # fmt: skip
    world = opened({"outline.csv": "\n".join([header, *rows])})
    assert [event.agents for event in world.events()] == [
        ["person:ada", "person:bo", "person:cy"],
        ["person:bo"],
    ]
    assert world.locate("person:bo", told_as_of=1) == ["place:mill"]


def test_aeon(shared):
    world = open_world(shared / "data" / "aeon-timeline.csv")
    assert [world.state("person:ratchett", k).value for k in ("born", "died")] == [
        "1868-02-20",
        "1933-02-07",
    ]
    assert world.state("person:hardman", "died").value is None
    bell = world.state("event:ev68", "agent")
    assert bell.values == ["person:conductor", "person:hubbard"]
    assert "from 1933-02-07 01:17" in str(bell.fact) and "2.1.8" in str(bell.fact)
    assert world.state("event:ev68", "witness").values == ["person:poirot"]
    assert world.state("event:ev68", "duration").value == "8 minutes"
    assert len(world.query("parent_of(P, person:daisy)")) == 2 and list(world.check()) == []


NOTES = {
    "v/People/Ada.md": "---\naliases: [Addy]\nborn: 2001-04-02\nmother: [[Cy]]\n---\n"
    "Loves [[Bo|him]].",
    "v/Bo.md": "---\ntags: [character]\n---\ndied:: 2031-03-02\n%% [[Ada]] %%",
    "v/Scenes/10 Supper.md": '---\ndate: 2031-03-05\nlocation: "[[Inn]]"\ncharacters:\n'
    '  - "[[Bo]]"\n  - Addy\n---\n',
    "v/Scenes/9 Quarrel.md": "---\ndate: 2031-03-05\nlocation: Mill\ncharacters: [Ada]\n---\n",
    "v/Templates/Person.md": "---\nborn: {{date}}\n---\n",
    "v/.obsidian/app.json": "{}",
    "v/Chapter one.md": "It was a dark night.",
}


def test_a_folder_of_notes():
    write(NOTES)
    import_files(world := World(), "v")
    assert stays(world, "person:ada") == ["place:mill", "place:inn"]
    assert world.query("parent_of(P, C)").rows == [("person:cy", "person:ada")]
    assert world.query("state(A, mentions, B)").rows == [("person:ada", "person:bo")]
    assert "v/Bo.md:4: Bo, died, 2031-03-02" in str(world.check())
    Path("v/Scenes/10 Supper.md").unlink()
    import_files(world, "v", sync=True)
    assert list(world.check()) == []


SCREENPLAY = """Title:
    _Tea_
Author: Me

FADE IN:

INT. KITCHEN - DAY #1#

CY (40s) sits in the corner. ADA pours.

ADA
Fetch the **pot**. [[a note]]

/* BO
Cut line. */

Cy leaves.

BO (O.S.)
Coming!

ADA (V.O.)
He never did.

Bo walks in.

ADA (CONT'D)
(smiling)
At last.

CUT TO:

.THE GARDEN

@McCy ^
Alone.

CY
Not quite.
"""


def test_a_screenplay():
    world = opened({"tea.fountain": SCREENPLAY})
    assert world.query("heard(W, _S), state(_S, text, T)").rows == [
        ("person:ada", "Coming!"), ("person:bo", "At last."), ("person:cy", "Alone."),
        ("person:cy", "Fetch the pot."), ("person:mc_cy", "Not quite."),
    ]  # fmt: skip
    assert world.state("place:tea_1", "name").value == "INT. KITCHEN - DAY"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.pdf", "%PDF", "not read. Save it as .docx.*supported"),
        ("a.toml", "x = 1", "not read.*supported"),
        ("a.fountain", "Just words.", "not a screenplay"),
    ],
)
def test_another_kind_of_file_is_called_that(name, text, said):
    with pytest.raises(BadFile, match=said):
        opened({name: text})


def test_watch_checks_again_after_each_save(monkeypatch):
    header = "Who,Property,Value,From\n"
    saves = iter([None, '"', None, f"{header}Bo,alive,no,2\nTea,agent,Bo,5\n", None, None])

    def sleep(_):
        if (text := next(saves, KeyboardInterrupt)) is KeyboardInterrupt:
            raise KeyboardInterrupt
        write({"p.csv": text} if text else {})

    write({"p.csv": f"{header}Bo,alive,no,2\n"})
    monkeypatch.setattr(check_command.time, "sleep", sleep)
    done = fabulog("check", "p.csv", "--watch")
    assert done.out.count("Checked at") == 3 and "quotes" in done.err
    assert done.out.index("No violations") < done.out.index("acts_after_death")
