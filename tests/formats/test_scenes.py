"""Presence in lists of scenes, several lists in one world, and sheets beside scenes."""

from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import import_files, open_world
from support.commands import write

HEADER = "Chapter,Date,Location,Characters\n"
MILL = HEADER + '1,2031-03-01,Mill,"Ada, Bo"\n2,2031-09-05,Mill,"Ada, Cy"\n'


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(files):
    write(files)
    return open_world(list(files))


def test_every_use_agrees_on_who_was_with_whom():
    world = opened({"scenes.csv": MILL})
    pairs = {(pair.a, pair.b) for pair in world.company()}
    assert pairs == {("person:ada", "person:bo"), ("person:ada", "person:cy")}
    assert world.locate("person:bo") == ["place:mill"]
    for question, values in {
        "did bo meet cy": [],
        "who has bo met": ["person:ada"],
        "who is with cy": ["person:ada"],
        "who was with bo": ["person:ada"],
        "who is with bo": [],
        "who is in the mill": ["person:ada", "person:cy"],
        "who was in the mill on 2031-09-05": ["person:ada", "person:cy"],
        "who was at scene 2": ["person:ada", "person:cy"],
        "which scenes is bo in": ["event:scenes_1"],
    }.items():
        assert world.ask(question).values == values, question
    assert "There: Ada, Cy." in world.report()


def test_only_those_in_a_scene_know_of_it():
    write({"scenes.csv": MILL})
    import_files(world := World(), "scenes.csv", witnessing=True)
    assert world.ask("does cy know about scene 2").values == [True]
    assert world.ask("does bo know about scene 2").values != [True]


def test_a_remark_says_how_someone_is_there():
    cast = (
        "Ada (officer), Bo (with coffee), Cy (off), Di (on the phone, angry), Ed (hidden), "
        "Flo (body), Gil (mentioned, briefly), Hal (dead tired)"
    )
    world = opened(
        {"s.csv": f'Chapter,Location,POV,Characters,Items\n1,Mill,Ed,"{cast}",Nokia (phone)\n'}
    )
    assert {who[7:]: how for who, how in world.query("presence(W, _, How, _, _)").rows} == {
        "ada": "on_stage", "bo": "on_stage", "cy": "off_stage", "di": "telephone",
        "ed": "hidden", "flo": "body", "gil": "mentioned", "hal": "on_stage",
    }  # fmt: skip
    assert world.ask("who has ada met").values == ["person:bo", "person:hal"]
    assert world.locate("obj:nokia") == ["place:mill"] and world.locate("person:cy") == []


@pytest.mark.parametrize("column", ["Kind", "Type"])
def test_a_scene_of_another_kind_ends_too(column):
    rows = f"Chapter,Location,Characters,{column}\n1,Mill,Bo,action\n2,Mill,Cy,sequel\n"
    assert list(opened({"s.csv": rows}).company()) == []


BOOKS = {
    "b1/scenes.csv": "Chapter,Location,Characters\n1,Mill,Ada\n2,Mill,Bo\n",
    "b2/scenes.csv": "Chapter,Location,Characters,Dies,Cause\n1,Inn,Bo,Bo,\n2,Inn,Cy,,Scene 1\n",
}


@pytest.mark.parametrize("turns", [[list(BOOKS)], [[name] for name in BOOKS]])
def test_two_books_keep_their_scenes_and_their_order(turns):
    write(BOOKS)
    world = World()
    for names in turns:
        import_files(world, names)
    assert [(event.id, event.agents) for event in world.events()] == [
        ("event:scenes_1", ["person:ada"]), ("event:scenes_2", ["person:bo"]),
        ("event:b2_scenes_1", ["person:bo"]), ("event:b2_scenes_2", ["person:cy"]),
    ]  # fmt: skip
    assert world.state("event:b2_scenes_2", "caused_by").value == "event:b2_scenes_1"
    assert list(world.check()) == [] and not world.query("dead(_)", told_as_of="Book 1")
    assert world.query("dead(_)", told_as_of="Book 2, Chapter 1")
    assert len(world.events(told_as_of="Book 2, Chapter 1")) == 3
    head = world.head
    for name in BOOKS:
        import_files(world, name)
    Path("b1/scenes.csv").write_text(BOOKS["b1/scenes.csv"] + "\n\n,,\n")
    import_files(world, list(BOOKS), sync=True)
    assert world.head == head


def test_books_whose_chapters_run_on_keep_their_numbers():
    files = {f"b{n}/scenes.csv": f"Chapter,Location,Characters\n{n + 4},Mill,Ada\n" for n in (1, 2)}
    assert len(opened(files).events(told_as_of=5)) == 1


def test_a_later_book_keeps_its_prologue_and_its_scenes():
    later = "Chapter,Location,Characters\nPrologue,Inn,Bo\n1,Inn,Bo\n1,Mill,Cy\n2,Inn,Cy\n"
    world = opened(BOOKS | {"b2/scenes.csv": later})
    limits = ("Book 1", "Book 2, Prologue", "Book 2, Chapter 1", "Book 2")
    assert [len(world.events(told_as_of=limit)) for limit in limits] == [2, 3, 5, 6]


def test_two_plot_lines_share_their_chapters():
    files = {"ada/scenes.csv": HEADER + "1,2031-03-01,Mill,Ada", "bo/scenes.csv": HEADER}
    files["bo/scenes.csv"] += "1,2031-03-01,Inn,Bo"
    world = opened(files)
    assert len(world.events(told_as_of=1)) == 2 and list(world.company()) == []


SCENES = HEADER + (
    '1,2031-03-01,Mill,"Ada, Cy (mentioned)"\n2,2031-03-02,Mill,"Addy, Bo"\n'
    '3,2031-03-03,Inn,"Bo, Cy"\n4,2031-03-04,Inn,Ada\n'
)
CAST = (
    "Name,Eyes,Died,Nicknames,Secret,Motive,Motive revealed\n"
    'Ada,grey,,"Addy, Viper",poisoner,money,3\nBo,blue,2031-03-03,,,,\nCy,green,1999,,,,\n'
    "Di,red,,,,,\n"
)
TOLD = {
    ("ada", "eyes"): 1, ("ada", "secret"): 4, ("ada", "motive"): 3, ("bo", "name"): 2,
    ("bo", "eyes"): 2, ("bo", "died"): 3, ("cy", "name"): 1, ("cy", "eyes"): 3, ("cy", "died"): 4,
    ("di", "name"): 4, ("di", "eyes"): 4,
}  # fmt: skip


def first_told(world, who, attribute):
    known = (n for n in range(6) if world.state(f"person:{who}", attribute, told_as_of=n).values)
    return next(known)


@pytest.mark.parametrize(
    "turns", [[["c.csv", "s.csv"]], [["c.csv"], ["s.csv"]], [["s.csv"], ["c.csv"]]]
)
def test_a_sheets_cells_are_told_with_the_scenes(turns):
    is_cast_known = "c.csv" in turns[0]
    write({"c.csv": CAST, "s.csv": SCENES if is_cast_known else SCENES.replace("Addy", "Ada")})
    world = World()
    for names in turns:
        import_files(world, names)
    assert {cell: first_told(world, *cell) for cell in TOLD} == TOLD
    assert world.state("person:ada", "alias", told_as_of=3).values == ["Addy"] * is_cast_known
    assert world.ask("when did bo die as told by 2").status == "unknown"
    assert "2031-03-03" in world.ask("when did bo die as told by 3").text
    assert all(file.repeated for file in import_files(world, ["c.csv", "s.csv"]).files)


@pytest.mark.parametrize("sync", [False, True])
def test_a_new_last_chapter_moves_the_end(sync):
    write({"c.csv": CAST, "s.csv": SCENES})
    import_files(world := World(), ["c.csv", "s.csv"])
    write({"s.csv": SCENES + "5,2031-03-05,Inn,Bo\n"})
    import_files(world, "s.csv", sync=sync)
    assert [first_told(world, *cell) for cell in (("ada", "secret"), ("di", "name"))] == [5, 5]
    assert "c.csv:3: Bo, died" in str(world.check())
    write({"c.csv": CAST.replace("poisoner", "")})
    import_files(world, "c.csv", sync=True)
    assert not world.state("person:ada", "secret").values


def test_a_sheet_alone_is_told_from_the_start():
    assert first_told(opened({"cast.csv": "Name,Secret\nAda,poisoner\n"}), "ada", "secret") == 0
