"""A play on the page: its lines, its moments of irony, and who missed what."""

import pytest

from fabulog import World
from fabulog.formats import open_world
from fabulog.show.report import moments, script
from fabulog.show.report.sections import irony, knowledge, network
from fabulog.show.report.study import Study
from support.shorthand import at

PLAY = """<TEI><teiHeader><listPerson>
<person xml:id="ada" sex="FEMALE"><persName>Ada</persName></person>
<person xml:id="bo"><persName>Bo</persName></person>
<person xml:id="cy"><persName>Cy</persName></person></listPerson></teiHeader><text><body>
<div type="scene" n="1"><stage type="entrance" who="#ada #cy">Enter Ada and Cy.</stage>
<sp who="#ada"><l n="1.1">Tonight the Duke shall sign,</l><l n="1.2">or drown.</l></sp></div>
<div type="scene" n="2"><stage type="entrance" who="#ada #cy">Enter Ada and Cy.</stage>
<stage>Cy hides.</stage><stage type="entrance" who="#bo">Enter Bo.</stage>
<sp who="#bo"><speaker>DUKE</speaker><l n="2.1">We are alone.</l></sp>
<sp who="#ada"><l n="2.2">Quite.</l><l n="2.3"><stage>Aside.</stage> Poor fool.</l></sp>
<stage>Cy dies.</stage><sp who="#bo"><p><lb n="2.4"/>What &lt;b&gt; <lb n="2.5"/>noise?</p></sp>
<stage type="exit" who="#ada #bo">They run.</stage></div></body></text></TEI>"""


def opened(folder, text, name="play.xml"):
    (folder / name).write_text(text, "utf-8")
    return open_world(folder / name)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("play"), PLAY) as world:
        yield world


def titles(world, **limits):
    study = Study(world, limits)
    teller = moments.Teller(study, script.speeches(study))
    return [teller.told(moment)["title"] for moment in moments.ranked(study)]


def test_moments_are_ranked_and_wait_for_the_telling(play):
    assert titles(play) == [
        "Bo does not see that Cy is hidden there",
        "Bo faces Ada, after being talked of in private",
        "Bo speaks next, without having heard what Ada has just said",
    ]
    assert titles(play, told_as_of=1) == []
    plot = irony.build(Study(play, {}))["moments"][1]
    assert [line.where for line in plot["missed"] + plot["acts"]] == ["1.1–1.2", "2.1"]


def test_a_listener_who_is_whispered_of_is_the_dupe(tmp_path):
    text = PLAY.replace("Aside.</stage> Poor fool.", "Aside to Bo.</stage> There is Cy.")
    text = text.replace("<stage>Cy dies.</stage>", '<sp who="#cy"><p>Boo!</p></sp>')
    with opened(tmp_path, text) as world:
        found = titles(world)
    assert found[0] == "Cy listens in hiding, but is named in the asides of Ada"
    assert not any("does not see" in title for title in found)


def test_a_death_is_ironic_for_one_who_has_heard_nothing_since(tmp_path):
    scenes = """<div type="scene"><sp who="#ada"><p>Farewell.</p></sp><stage>Ada dies.</stage></div>
    <div type="scene"><sp who="#bo"><p>Ada will be glad.</p></sp></div>"""
    with opened(tmp_path, f"<TEI><text><body>{scenes}</body></text></TEI>") as world:
        assert titles(world) == ["Bo speaks of Ada, and has not been shown to learn of the death"]


def test_a_scene_list_has_moments(tmp_path):
    rows = 'Scene,Chapter,Location,Characters\nTea,1,Hall,"Ada, Bo (hidden)"\nWalk,2,Yard,Ada\n'
    with opened(tmp_path, rows, "scenes.csv") as world:
        assert titles(world) == ["Ada does not see that Bo is hidden there"]


@pytest.mark.parametrize(("revealed", "count"), [(2, 1), (4, 0)])
def test_a_false_belief_is_ironic_only_once_the_audience_knows_better(revealed, count):
    with World() as world:
        world.ingest_structured(
            [
                at(1, "obj:cup drink wine", frame="knows:person:ada", told_at=1),
                at(2, "obj:cup drink poison", told_at=revealed),
                at(3, "event:toast agent person:ada", told_at=3),
            ]
        )
        expected = ["Ada acts in a false belief: cup drink wine (in truth, poison)"]
        assert titles(world) == expected[:count]


def test_the_grid_has_deaths_and_plots_and_not_the_cast_list(play):
    claims = [row["claim"] for row in knowledge.build(Study(play, {}))["rows"]]
    assert ("Ada", "(1.1–1.2)", "“Tonight the Duke shall sign, / or drown.”") in claims
    assert not any("sex" in claim or "number" in claim for claim in claims)


def test_companions_rank_by_scenes_shared(play):
    companions = network.build(Study(play, {}))["companions"]["person:ada"]
    assert [each[1::2] for each in companions] == [("Cy", "2 scenes"), ("Bo", "1 scene")]


def test_a_speech_without_a_usable_layout_is_one_line():
    for layout in ("", "[[1]]"):
        speech = script.Speech()
        speech.add("event:a", "To be.", layout, is_aside=False)
        assert [[run.text for run in line.runs] for line in speech.lines] == [["To be."]]


def test_the_page_prints_the_play_and_lists_what_was_not_heard(show, play):
    page = show(play)

    def texts(selector):
        return page.locator(f"#words-list {selector}").all_text_contents()

    assert texts('[data-n="2.3"]') == ["[Aside.] Poor fool."]
    assert texts('[data-n="2.4"]') == ["What <b>"]
    assert texts("p.direction")[-4:] == ["Cy hides.", "Enter Bo.", "Cy dies.", "They run."]
    assert texts(".tag") == ["hidden: Cy", "aside", "hidden: Cy", "† Cy"]
    page.fill("#words-find", "cy hides")
    assert texts("h3:visible") + texts(".said:visible") == ["Scene 2", "We are alone."]
    page.fill("#words-find", "")
    page.select_option("#words-unheard", label="Bo")
    missed = texts("li:visible [data-heard]:not(.was-heard)")
    assert missed == ["Tonight the Duke shall sign,", "or drown.", "Poor fool."]
    page.locator(".moments a").first.click()
    assert "We are alone." in page.inner_text("li:target")
