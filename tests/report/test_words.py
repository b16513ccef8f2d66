"""The story's own words on the page, and the page under a finger or the keyboard."""

from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import open_world
from fabulog.show.report.axis import fitted_apart, text_width
from fabulog.show.report.sections import network
from support.shorthand import at, fact

CARBUNCLE = Path(__file__).parents[2] / "examples/blue_carbuncle/facts.jsonl"
PHONE = {"width": 375, "height": 700}
PLAY = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><listPerson>
<person xml:id="zoe"><persName>Zoë</persName></person>
<person xml:id="bo"><persName>Bo</persName></person>
<person xml:id="cy"><persName>Cy</persName></person></listPerson></teiHeader><text><body>
<div type="act" n="1"><div type="scene" n="1">
<sp who="#zoe"><l>The key, the key is in the well.</l></sp>
<sp who="#bo"><l>I will fetch it.</l></sp>
</div></div><div type="act" n="2"><div type="scene" n="1">
<sp who="#cy"><l>What news?</l></sp><sp who="#bo"><l>None at all.</l></sp>
</div></div></body></text></TEI>"""


@pytest.fixture
def play(tmp_path):
    (tmp_path / "play.xml").write_text(PLAY, "utf-8")
    with open_world(tmp_path / "play.xml") as world:
        world.ingest_structured([fact("person:cy alias Fox")])
        yield world


def found(page, sought):
    page.fill("#words-find", sought)
    return page.locator("#words-list li:visible .said").all_text_contents()


def test_search_finds_lines_aliases_and_names_without_accents(show, play):
    page = show(play)
    assert found(page, "THE KEY the key") == found(page, "zoe")
    assert found(page, "zoe") == ["The key, the key is in the well."]
    assert found(page, "fox") == ["What news?"]
    assert found(page, "dragon") == []
    for citation in ("Act 2, Scene 1", "act II sc. one", "2.1"):
        assert found(page, citation) == ["What news?", "None at all."]


def test_a_line_or_its_mark_says_who_was_there_and_who_missed_it(show, play):
    page = show(play)
    page.click("text=By character")
    for target in ("#words-list button", '.row[data-about="person:zoe"] .mark'):
        page.locator(target).first.click()
        detail = page.inner_text("#detail")
        assert "The key, the key is in the well." in detail
        assert "There: Bo, Zoë." in detail
        assert "Missed it: Cy." in detail
        page.keyboard.press("Escape")
        assert page.is_hidden("#detail")


def test_the_keyboard_reaches_a_charts_details(show, play):
    page = show(play)
    page.click("text=By character")
    page.focus(".by-character .scroll")
    seen = set()
    for _ in range(12):
        page.keyboard.press("ArrowRight")
        seen.add(page.inner_text("#detail"))
    assert any("I will fetch it." in detail for detail in seen)


def test_axes_and_answers_name_scenes(show, play):
    ticks = show(play).locator(".by-character .tick[y='12']").all_text_contents()
    assert ticks == ["Act 1, Scene 1", "Act 2, Scene 1"]
    assert play.ask("where is Bo in act II").text.endswith("Act 2, Scene 1.")
    assert play.ask("who is in act 1 scene 1").values == ["person:bo", "person:zoe"]
    assert play.ask("who speaks most").values == ["person:bo"]
    assert play.ask('who says "what news"').values == ["person:cy"]
    assert play.ask("does Cy know where Zoe is").status == "unknown"


def test_following_draws_companions_who_were_cut_for_space(show, monkeypatch):
    monkeypatch.setattr(network, "MOST_CHARACTERS", 2)
    world = World()
    stays = [(1, "ada", "a"), (1, "bo", "a"), (1, "cy", "a"), (2, "ada", "b"), (2, "bo", "b")]
    world.ingest_structured([at(t, f"person:{who} in place:{to}") for t, who, to in stays])
    page = show(world)
    page.select_option("#network select", "person:ada")
    assert page.locator("#companions li").all_text_contents() == ["Bo 2 meetings", "Cy 1 meeting"]
    assert page.is_visible('[data-companion="person:cy"]')


def test_on_a_phone_labels_and_buttons_stay_put(show):
    with open_world(CARBUNCLE) as world:
        page = show(world)
    page.set_viewport_size(PHONE)
    label = page.locator(".by-place .row-name").first
    before = label.bounding_box()["x"]
    page.evaluate("document.querySelector('.by-place .scroll').scrollLeft = 300")
    page.wait_for_selector("svg.scrolled")
    assert label.bounding_box()["x"] == pytest.approx(before, abs=2)
    places = set()
    for key in ("Home", "End"):
        page.press("#tree-time", key)
        places.add(page.locator("#tree-later").bounding_box()["x"])
    assert len(places) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_irony_follows_the_story_so_that_a_passing_mistake_shows():
    with open_world(CARBUNCLE) as world:
        assert not any(point.divergent for point in world.irony("person:ryder"))
        wrong = [p for p in world.irony("person:ryder", follow_story=True) if p.divergent]
        assert {point.told_at for point in wrong} == {11}
        first = next(gap for gap in wrong[0].gaps if gap.gap == "divergent")
        assert (first.entity, first.b_value) == ("obj:gem", "obj:wrong_goose")
        assert "wrong goose, not goose" in world.report()
        assert not [s for s in world.secrets() if (s.entity, s.attribute) == (s.kept_from, "in")]


def test_a_page_without_spoilers_counts_what_it_shows_and_warns_of_the_untold(manor):
    early = manor.report(told_as_of=1)
    assert "<b>8</b> facts" in early
    assert ["3 rows with no chapter" in warning for warning in early.warnings] == [True]
    assert manor.report().warnings == []


def test_deaths_are_marked_and_instruments_are_an_option(manor):
    manor.ingest_structured([at(6, "person:bo alive no", value=False)])
    assert "Bo dies: 6" in manor.report()
    assert 'id="instruments"' not in manor.report()
    assert 'id="instruments"' in manor.report(instruments=True)


def test_long_names_are_cut_apart():
    names = [f"Gentleman of the Royal Bedchamber {n}" for n in ("One", "Two", "10", "11")]
    cuts = fitted_apart(names, 130).values()
    assert len(set(cuts)) == len(names)
    assert all(text_width(cut) <= 130 for cut in cuts)
