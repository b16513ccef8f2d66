"""Voices from off stage, hidden listeners, bodies and choral songs."""

from pathlib import Path

import pytest

from fabulog.formats import open_world
from fabulog.show.report.sections import words
from fabulog.show.report.study import Study
from support.plays import move, scene, sp, stage_words, tei

CARBUNCLE = Path(__file__).parents[2] / "examples/blue_carbuncle/facts.jsonl"


@pytest.fixture
def opened(tmp_path):
    def load(text, name="tea.xml"):
        (tmp_path / name).write_text(tei(text) if name.endswith(".xml") else text, "utf-8")
        return open_world(tmp_path / name)

    return load


def hearers(world, text):
    rows = world.query("heard(Who, _S), state(_S, text, Text)", {"Text": text}).rows
    return " ".join(who.removeprefix("person:") for (who,) in rows)


def audiences(world):
    """What the report says of who was at each event."""
    section = words.build(Study(world, {}))
    return {line["event"]: section["audiences"][line["audience"]] for line in section["lines"]}


def labelled(who, label, text):
    return sp(who, text).replace(">X<", f">{label}<")


@pytest.mark.parametrize(
    "call",
    [
        *(
            sp("cy", f"{stage_words(remark)}Ho!")
            for remark in (", within ", "Off stage.", "innerhalb.", "(за сценой)", "dentro")
        ),
        *(labelled("cy", label, "Ho!") for label in ("Cy within", "Voice of Cy", "Голос Cy.")),
    ],
)
def test_a_voice_from_within_is_heard_but_sees_and_meets_nobody(opened, call):
    world = opened(scene(move("entrance", "ada bo"), call, move("exit", "bo"), sp("ada")))
    assert hearers(world, "Ho!") == "ada bo"
    assert world.query("staged_as(event:tea_speech_0001, person:cy, How)").rows == [("off_stage",)]
    assert not world.query("appears(person:cy, _)")
    assert not world.query("met(person:cy, _, _, _)")
    assert not world.query('during(person:bo, in, _, _, _) @(frame="knows:person:cy")')


@pytest.mark.parametrize("remark", ["with coffee", "to the officer", "without looking up"])
def test_another_remark_leaves_the_speaker_on_stage(opened, remark):
    world = opened(
        scene(move("entrance", "ada bo"), sp("bo", f"{stage_words(remark)}So."), sp("ada"))
    )
    assert hearers(world, "Well.") == "bo"


CLOSET = scene(
    move("entrance", "ada bo"),
    sp("ada", "Hide."),
    stage_words("Bo hides behind the arras."),
    move("entrance", "cy"),
    sp("bo", f"{stage_words('behind the arras')}Help!"),
    stage_words("Cy kills Bo."),
    sp("cy", "Is it the king?"),
)


def test_a_cry_from_a_hiding_place_does_not_say_who_is_there(opened):
    world = opened(CLOSET)
    cry = "event:tea_speech_0002"
    assert world.query(f"on_stage({cry}, Who)").rows == [("person:ada",), ("person:cy",)]
    assert world.state(cry, "text", frame="knows:person:cy").value == "Help!"
    assert not world.state(cry, "agent", frame="knows:person:cy").values
    assert world.state(cry, "agent", frame="knows:person:ada").values == ["person:bo"]
    assert not world.query("met(person:bo, person:cy, _, _)")


def test_the_report_and_ask_say_how_someone_is_there(opened):
    world = opened(CLOSET + scene(move("entrance", "ada"), sp("cy", "<stage>within</stage>Ho!")))
    said = list(audiences(world).values())
    assert said[1][:2] == ("There: Cy, Ada.", "Hidden: Bo.")
    assert said[2][:2] == ("There: Cy, Ada.", "Dead: Bo.")
    assert said[3][:2] == ("There: Ada.", "Off stage: Cy.")
    assert "Bo (in view, then hidden, then dead)" in world.ask("who is in scene 1").text


@pytest.mark.parametrize(
    "direction",
    ["Enter Ada and the corpse of Bo.", "Enter Ada with Bo's body.", "Enter Ada, with Bo dead."],
)
def test_a_body_does_not_date_the_death(opened, direction):
    entrance = f'<stage type="entrance" who="#ada #bo">{direction}</stage>'
    world = opened(scene(sp("bo")) + scene(entrance, sp("ada", "Alas.")))
    assert world.query("presence(person:bo, place:tea_2, How, _, _)").rows == [("body",)]
    assert world.query("dead(Who)").rows == [("person:bo",)]
    assert hearers(world, "Alas.") == ""
    answer = world.ask("when did bo die")
    assert (answer.status, "dead by Scene 2" in answer.text) == ("unknown", True)
    assert not world.ask("who died in scene 2").values


def test_a_death_straight_after_an_entrance_has_its_time(opened):
    world = opened(scene(sp("ada"), move("entrance", "bo"), stage_words("Bo dies."), sp("ada")))
    assert world.ask("when did bo die").text == "Bo died at Scene 1."


def test_whoever_answers_in_a_choral_song_has_heard_the_last_part(opened):
    def song(*speeches):
        return f'<div type="choral">{"".join(speeches)}</div>'

    strophes = (
        f'<div type="strophe">{sp("guards", "Woe.")}</div>'
        f'<div type="antistrophe">{sp("ada", "Why woe?")}{sp("guards", "For him.")}</div>'
    )
    world = opened(song(sp("guards", "We come."), strophes) + song(sp("bo", "For whom?")))
    assert [hearers(world, text) for text in ("We come.", "Woe.")] == ["", "ada"]
    assert hearers(world, "For him.") == "ada bo"


@pytest.mark.parametrize(
    ("extension", "how", "heard_by"),
    [
        ("O.S.", "off_stage", "ada"),
        ("V.O.", "off_stage", ""),
        ("V.O., on the phone", "telephone", "ada"),
        ("CONT'D", "on_stage", "ada"),
        ("officer", "on_stage", "ada"),
    ],
)
def test_a_screenplays_extension_means_what_a_sheets_remark_does(opened, extension, how, heard_by):
    world = opened(f"INT. MILL\n\nADA\nWho?\n\nBO ({extension})\nMe.\n", "a.fountain")
    assert world.query("remark_means(R, How)", {"R": extension}).rows == [(how,)]
    assert world.query("staged_as(event:a_speech_0002, person:bo, How)").rows == [(how,)]
    assert hearers(world, "Me.") == heard_by
    assert hearers(world, "Who?") == ("bo" if how == "on_stage" else "")


def test_a_group_is_at_its_own_scuffle():
    with open_world(CARBUNCLE) as world:
        assert world.query('present(group:roughs, P) @(as_of="1889-12-25 04:00")').rows == [
            ("place:tottenham_court_road",)
        ]
        there, absent = audiences(world)["event:scuffle"]
    assert "roughs" in there.lower() and "roughs" not in absent.lower()
