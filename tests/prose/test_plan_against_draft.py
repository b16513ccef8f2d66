"""A scene list and a cast sheet against the manuscript beside them."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
SCENES = """\
Chapter,Scene title,Day,Location,Characters,Deaths,Items
1,Arrival,Monday,Ashcombe Hall,"Clara Voss, Edmund Hale, Mrs Pratt (phone)",,revolver
2,Ale,Tuesday,The Red Lion,"Clara Voss, Peter Lamb",,
2,Sparks,Tuesday,Forge,"Clara Voss, Joe Tarrant",,horseshoe
3,Reading,Wednesday,Quay,"Clara Voss, Peter Lamb",Edmund Hale,lantern
4,Wake,Thursday,Whitby,Clara Voss,,
5,Leaving,Friday,Station,Clara Voss,,
"""
CAST = """\
Name,Eyes,Age,Job,Brother,Father,Temper
Clara Voss,grey,24,nurse,Peter Lamb,Edmund Hale,stubborn
"""
DRAFT = """\
# Chapter 1

On Monday, Clara Voss came into the kitchen. Her eyes were gray. Clara was a stubborn woman.

Edmund Hale was by the fire. The gun lay on the table.

"Your coat, miss?" said the footman. Clara was Edmund's daughter.

# Chapter 2

The next morning, Clara walked to the inn.

"You look well," said Peter Lamb. Peter was Clara's cousin.

# Chapter 3

The next day, Clara went to the orchard. She thought of Peter. Peter had gone to London.

"Go home," said Joe Tarrant. Clara was thirty-one years old.

# Chapter 4

On Saturday, Clara walked to the church. Edmund died.

# Chapter 5

TODO: Clara leaves.

# Chapter 6

Clara smiled.
"""


def read(folder, draft=DRAFT, scenes=SCENES):
    files = {"draft.md": draft, "scenes.csv": scenes, "cast.csv": CAST}
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    world = World()
    import_files(world, [folder / name for name in files])
    return world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return read(tmp_path_factory.mktemp("book"))


@pytest.fixture(scope="module")
def found(world):
    return world.check()


def messages(found, *verdicts):
    return [
        (chapter.told_at, note.message)
        for chapter in found.plan.chapters
        for note in chapter.notes
        if note.verdict in verdicts
    ]


def test_real_differences_are_violations_and_traps_are_not(found):
    assert [(v.check, v.message) for v in found if v.check == "plan_day"] == [
        ("plan_day", "In chapter 4, the plan is set on Thursday, but the draft on Saturday.")
    ]
    assert {(v.check, v.subject) for v in found if v.check.startswith("plan_")} == {
        ("plan_absent", "person:peter_lamb"),
        ("plan_unplanned", "person:joe_tarrant"),
        ("plan_place", "place:quay"),
        ("plan_item", "obj:lantern"),
        ("plan_end", "person:edmund_hale"),
        ("plan_day", "event:scenes_wake"),
    }
    assert "only mentioned (line 17: “She thought of Peter.”)" in str(found)


def test_what_is_unwritten_or_untold_is_only_listed(found):
    assert messages(found, "unwritten", "unplanned") == [
        (2, "“Sparks” is not yet written."),
        (5, "not yet written."),
        (6, "not in the plan."),
    ]
    untold = (4, "the reader could not tell whether the place is Whitby.")
    assert untold in messages(found, "untold")


def test_each_cell_is_marked_and_cited(found):
    cells = found.to_dict()["plan"]["cells"]
    assert {cell["attribute"]: cell["mark"] for cell in cells} == {
        "eyes": "confirmed",
        "father": "confirmed",
        "age": "contradicted",
        "brother": "contradicted",
        "job": "never mentioned",
        "temper": "unclear",
    }
    eyes = next(cell for cell in cells if cell["attribute"] == "eyes")
    assert eyes["sheet"].endswith("cast.csv:2")
    assert "draft.md:3" in eyes["draft"]
    assert sum(v.check == "contradicted_by_text" for v in found) == 2


def test_an_answer_says_what_it_rests_on(world):
    assert str(world.ask("what is Clara's job")).endswith("This rests on the plan.")
    assert world.ask("what lay on the table").rests_on == ["draft"]


def test_a_limit_hides_later_chapters_and_invents_no_difference(world, tmp_path):
    short = read(tmp_path, DRAFT.partition("# Chapter 2")[0])
    whole, first = (each.check(told_as_of=1).plan for each in (world, short))
    assert [str(chapter) for chapter in whole.chapters] == [str(each) for each in first.chapters]
    assert [(c.attribute, c.mark) for c in whole.cells] == [("eyes", "confirmed")]
    for limit in ({"told_as_of": 2}, {"told_as_of": 2.1}, {"as_of": 4}):
        assert not messages(world.check(**limit), "differs", "unplanned")


def test_the_report_has_the_comparison(world, tmp_path):
    world.report(tmp_path / "page.html")
    assert "“Sparks” is not yet written." in (tmp_path / "page.html").read_text("utf-8")


def test_a_stet_excuses_one_difference(found, tmp_path):
    (line,) = next(v for v in found if v.check == "plan_item").settle
    (tmp_path / "corrections.txt").write_text(line + "\n", "utf-8")
    world = read(tmp_path)
    import_files(world, tmp_path / "corrections.txt")
    after = world.check()
    assert [v.check for v in after.deliberate] == ["plan_item"]
    assert len(after) == len(found) - 1
    assert [chapter for chapter, _ in messages(after, "deliberate")] == [3]
