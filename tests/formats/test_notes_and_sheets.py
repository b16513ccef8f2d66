"""Notes, screenplays and sheets, in the forms in which their own programs and writers keep them."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.commands import write


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(path, files=None, **options):
    write(files or {})
    done = import_files(world := World(), path, **options)
    return world, "\n".join(map(str, done.warnings))


def people(world):
    return sorted(who for (who,) in world.query("state(P, kind, person)").rows)


def values(world, entity, attribute):
    return sorted(world.state(entity, attribute).values)


def casts(world):
    return [[who.removeprefix("person:") for who in event.agents] for event in world.events()]


def vault(ada, more=None):
    files = {"v/People/Ada.md": ada, "v/People/Bo Lee.md": "A miller.", **(more or {})}
    return imported("v", files)[0]


@pytest.mark.parametrize(
    "link",
    [
        "[Bo](Bo%20Lee.md)",
        '[him](<../People/Bo Lee.md#Youth> "Bo")',
        "[him](bo%20lee)",
        "| aunt | [[Bo Lee\\|her aunt]] |",
        "[[Bo Lee#Youth\\|him]]",
    ],
)
def test_every_form_of_link_is_one(link):
    assert values(vault(f"See {link}"), "person:ada", "mentions") == ["person:bo_lee"]


@pytest.mark.parametrize(
    "text",
    [
        "[x](https://example.org/Bo%20Lee.md) ![x](Bo%20Lee.md)",
        "`[[Bo Lee]] [eyes:: red]` <!-- [[Bo Lee]] -->",
        "~~~\n[[Bo Lee]]\neyes:: red\n~~~",
        "- [ ] decide on [eyes:: red]",
    ],
)
def test_code_comments_tasks_and_the_web_say_nothing(text):
    world = vault(text)
    assert values(world, "person:ada", "mentions") == values(world, "person:ada", "eyes") == []


@pytest.mark.parametrize(
    "text",
    [
        "She has [eyes:: green] and a brother, (brother:: [[Bo Lee]]).",
        "| [eyes:: green] | [brother:: [[Bo Lee\\|Bo]]] |",
        "> [!info]\n> **Eyes**:: green\n> - **brother::** [Bo](Bo%20Lee.md)",
        "---\nbrother: [Bo](Bo%20Lee.md)\n---\n1. eyes:: green",
    ],
)
def test_inline_fields(text):
    world = vault(text)
    assert values(world, "person:ada", "eyes") == ["green"]
    assert values(world, "person:ada", "brother") == ["person:bo_lee"]


@pytest.mark.parametrize(
    ("path", "text", "space"),
    [
        ("Cy.md", "---\ntags: [character, event-organiser]\n---", "person"),
        ("Cy.md", "---\ntags: [event-organiser]\neyes: grey\n---", "person"),
        ("People/Cy.md", "---\ntags: [event-organiser, city-guard, event/wedding]\n---", "person"),
        ("People/Cy.md", "---\ntype: event organiser\n---", "person"),
        ("People/Cy.md", "---\npov: true\n---", "person"),
        ("People/Event staff/Cy.md", "A cook.", "person"),
        ("Places/Mill/People/Cy.md", "A cook.", "person"),
        ("Cy.md", "#type/character\n\nA cook.", "person"),
        ("Places/Cy.md", "---\ntags: [crime-scene]\n---", "place"),
        ("Places/Cy.md", "---\npeople: [Ada]\n---", "place"),
        ("Cy.md", "---\ntype: Key event\n---", "event"),
        ("Cy.md", "---\ntags: [character/ada, scene]\n---", "event"),
        ("Cy.md", "---\ntags: [fight-scene]\nchapter: 2\n---", "event"),
        ("Cy.md", "---\ntags: [draft]\npov: Ada\n---", "event"),
        ("02 Scenes - Act 1/Cy.md", "---\ntags: [draft]\n---", "event"),
    ],
)
def test_what_a_note_is(path, text, space):
    world = vault("A weaver.", {f"v/{path}": text})
    found = [id for (id,) in world.query("state(E, kind, _)").rows if id.endswith("cy")]
    assert [id.partition(":")[0] for id in found] == [space]


def test_a_scenes_repeated_field_adds_up():
    world = vault("", {"v/Scenes/Tea.md": "[characters:: [[Ada]]] meets [characters:: Bo Lee]."})
    assert casts(world) == [["ada", "bo_lee"]]


def screenplay(text):
    return imported("a.fountain", {"a.fountain": text})[0]


def heard(world):
    rows = world.query("heard(W, _S), state(_S, text, T)").rows
    return [(who.removeprefix("person:"), text) for who, text in rows]


@pytest.mark.parametrize(
    ("cue", "is_heard", "is_there"),
    [
        ("BO (O. S.)", True, False),
        ("BO (O/S)", True, False),
        ("BO O.S. (CONT'D)", True, False),
        ("BO'S VOICE", True, False),
        ("BO (V. O.)", False, False),
        ("BO (VOICE OVER)", False, False),
        ("BO (V/O)", False, False),
        ("BO (V.O. CONT’D)", False, False),
        ("BO'S VOICE (V.O.)", False, False),
        ("BO (PRE-LAP)", False, False),
        ("BO (into phone)", True, True),
        ("BO\n(into the phone)", True, True),
    ],
)
def test_where_a_voice_comes_from(cue, is_heard, is_there):
    world = screenplay(f"INT. MILL\n\nADA\nWho?\n\n{cue}\nMe.\n")
    assert heard(world) == [("ada", "Me.")] * is_heard + [("bo", "Who?")] * is_there
    assert people(world) == ["person:ada", "person:bo"]


@pytest.mark.parametrize("cues", [("@McBride", "MCBRIDE"), ("MCBRIDE", "@McBride")])
def test_a_forced_name_and_its_capitals_are_one_person(cues):
    text = "INT. MILL\n\n{}\nA.\n\nADA\nB.\n\n{}\nC.\n\nMcBride leaves.\n\nADA\nD.\n"
    world = screenplay(text.format(*cues))
    assert heard(world) == [("ada", "A."), ("ada", "C."), ("mc_bride", "B.")]
    assert world.state("person:mc_bride", "name").value == "McBride"


@pytest.mark.parametrize(
    "above", ["= They meet.", "# Act 2\n## Tea", "CUT TO:", "> Burn.", "===", "FADE OUT."]
)
def test_a_line_that_is_not_played_takes_nothing_with_it(above):
    text = f"{above}\nINT. MILL\n\n{above}\nADA\nOne.\n\n{above}\nEXT. YARD\n{above}\nJUSTIN:\nTwo."
    world = screenplay(f"{text}\n\nBO\n#1 fan.")
    assert heard(world) == [("bo", "Two."), ("justin", "#1 fan.")]
    assert people(world) == ["person:ada", "person:bo", "person:justin"]


@pytest.mark.parametrize(
    "page",
    [
        "TYPE: PILOT\nTitle: Tea\n\n",
        "Title: Tea\n\nTYPE: PILOT\nREVISION: BLUE\n\n",
        "Series:\n\tTHE MILL\nTitle:\n\tTea\n\n",
        "Title: Tea\n",
    ],
)
def test_a_title_page_has_any_keys(page):
    world = screenplay(f"{page}INT. MILL\n\nSUPER: YORK\nRain.\n\nADA\nOne.\n")
    assert people(world) == ["person:ada"]
    assert world.state("place:tea_1", "name").value == "INT. MILL"


def test_an_unclosed_note_ends_with_its_paragraph():
    world = screenplay("INT. MILL\n\nRain. [[why\n\nADA\nOne.\n\nBO\nTwo. [[cut?]]\n")
    assert heard(world) == [("ada", "Two."), ("bo", "One.")]


@pytest.mark.parametrize("level", ["H", "Level"])
def test_novelwriters_outline_with_its_own_headers(level):
    rows = [
        f"Title,{level},Words,POV,Focus,Characters,Locations,Mentions",
        "Book,H1,2,,,,,", "Prologue: Ice,H2,2,,,,,", "Frost,H3,9,Cy,,,Well,",
        "Arrival,H2,2,,,,,", "Dawn,H3,9,Ada,Bo,,Mill,Cy",
        "Chapter 4,H2,2,,,,,", "Dusk,H3,9,Bo,Bo,Ada,Inn,",
    ]  # fmt: skip
    world, _ = imported("o.csv", {"o.csv": "\n".join(rows)})
    assert casts(world) == [["cy"], ["ada", "bo"], ["ada", "bo"]]
    places = [world.locate("person:bo", told_as_of=n) for n in ("Prologue", 1, 3, 4)]
    assert places == [[], ["place:mill"], ["place:mill"], ["place:inn"]]
    assert world.query("state(_, mentions, W)").rows == [("person:cy",)]


def workbook(rows, *merged):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows.split("\n"):
        book.active.append([cell or None for cell in row.split(",")])
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("b.xlsx")
    return imported("b.xlsx")


def test_a_merged_header_heads_each_of_its_columns():
    world, said = workbook("Chapter,Characters,,,Location\n1,Ada,Bo,Cy,Mill", "B1:D1")
    assert (casts(world), said) == ([["ada", "bo", "cy"]], "")
    world, _ = workbook("Chapter,Location,,Characters\n1,Mill,Inn,Ada", "B1:C1")
    assert world.query("state(_, setting, P)").rows == [("place:inn",), ("place:mill",)]
    world, _ = workbook("Character,Skills,\nAda,chess,rowing", "B1:C1")
    assert values(world, "person:ada", "skills") == ["chess", "rowing"]


TWO_ROWS = "Name,Looks,,Hair,,Mother,\n,Eyes,Height,Colour,Length,Name,Age\n"
TWO_ROWS += "Ada,green,170,red,long,Cy,60"


@pytest.mark.parametrize(
    "text",
    [
        None,
        TWO_ROWS,
        f"My cast\n{TWO_ROWS}",
        TWO_ROWS.replace("\n,", "\nName,"),
        TWO_ROWS.replace("Name,Looks", ",Looks").replace("\n,", "\nName,"),
    ],
)
def test_two_rows_make_one_header(text):
    merged = "A1:A2", "B1:C1", "D1:E1", "F1:G1"
    world, said = imported("c.csv", {"c.csv": text}) if text else workbook(TWO_ROWS, *merged)
    keys = "eyes", "height", "hair_colour", "hair_length", "mother", "mother_age"
    found = [world.state("person:ada", key).value for key in keys]
    assert found == ["green", 170, "red", "long", "person:cy", 60]
    assert "one header" in said and "person:name" not in people(world)


def test_a_name_in_two_columns():
    text = "Name,,Eyes\nFirst,Last,\nAda,Lee,green\nAda,Roe,grey"
    assert people(imported("c.csv", {"c.csv": text})[0]) == ["person:ada_lee", "person:ada_roe"]


@pytest.mark.parametrize(
    "text",
    [
        "Chapter,Location,Characters,,\n,,POV,Others,Mentioned\n1,Mill,Ada,Bo,Cy",
        "Chapter,Location,Characters,,,\n,,Ada,Bo,Cy,Di\n1,Mill,x,✓,mentioned,no",
        "Chapter,Location,Cast,Cast (mentioned)\n1,Mill,Ada and Bo,Cy",
    ],
)
def test_the_columns_of_a_cast(text):
    world, _ = imported("s.csv", {"s.csv": text})
    assert casts(world) == [["ada", "bo"]]
    assert world.query("state(_, mentions, W)").rows == [("person:cy",)]


@pytest.mark.parametrize("header", ["Chapter,Location,Characters,", "Chapter,Location,Characters"])
@pytest.mark.parametrize("chapter", ["1", ""])
def test_a_column_with_no_header_is_named_and_can_be_given_one(header, chapter):
    world, said = imported("s.csv", {"s.csv": f"{header}\n{chapter},Mill,Ada,Bo\n"})
    assert casts(world) == [["ada"]] and "s.csv:2: column 4 has no header" in said
    world, said = imported("s.csv", columns={"column 4": "characters"})
    assert (casts(world), said) == ([["ada", "bo"]], "")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("```csv\nName,Eyes\nAda,green\n```\n", ""),
        ("~~~\n| Name | Eyes |\n|:--|---|\n| Ada | green |\n~~~\n", ""),
        ("```\nName,Eyes\nAda,green\n```\nHope that helps\n", "c.csv:5: 1 line(s) after"),
    ],
)
def test_markdown_round_a_table_is_nobody(text, warning):
    world, said = imported("c.csv", {"c.csv": text})
    assert people(world) == ["person:ada"] and warning in said and bool(said) == bool(warning)
