"""What all sections share: labels, the details panel, skip links, a phone's width and the theme."""

import re

import pytest

from fabulog import World
from fabulog.formats import open_world
from fabulog.show.report.labels import title_of
from support.shorthand import at, fact

PHONE = {"width": 390, "height": 700}
PAPER = "getComputedStyle(document.body).backgroundColor"
IS_CLEAR = """async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const panel = document.getElementById("detail"), focus = document.activeElement;
    return panel.hidden || panel.contains(focus)
        || focus.getBoundingClientRect().bottom <= panel.getBoundingClientRect().top;
}"""
REFUSE = """Object.defineProperty(window, "localStorage", {get() { throw new Error("no"); }})"""


@pytest.fixture
def talk():
    with World() as world:
        for n in range(1, 16):
            event, words = f"event:158_emma_speech_{n:04}", "Word. " * (400 if n < 3 else 3)
            parts = {"kind": "speech", "agent": f"person:{'ab'[n % 2]}", "text": words}
            when = {"valid_from": n, "told_at": n}
            world.ingest_structured(
                [{"entity": event, "attribute": a, "value": v, **when} for a, v in parts.items()]
            )
        world.ingest_structured([fact("person:a name Tom"), fact("person:b name Tom")])
        world.ingest_structured([at(1, "person:a alive false")])
        yield world


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("blue_carbuncle/facts.jsonl", "Blue Carbuncle"),
        ("data/158_emma.quotes", "Emma"),
        ("the-sign-of-the-four.txt", "The Sign of the Four"),
        ("Salt Road/chapter 01.docx", "Salt Road"),
        ("x/1984.txt", "1984"),
        ("x/McTeague.md", "McTeague"),
    ],
)
def test_a_title_is_in_words(path, title):
    assert title_of(path) == title


def test_no_id_or_keyword_is_shown(show, talk):
    page = show(talk, told_as_of=15)
    shown = " ".join(page.locator("header, section:not(.empty)").all_inner_texts())
    shown += " ".join(page.locator("svg title").all_text_contents())
    assert not re.findall(r"158|person:|event:|acts_after|told_as_of", shown)
    assert "Tom (2)" in shown and "speech by Tom" in shown and "end of chapter 15" in shown


def test_a_scene_is_named_once(tmp_path):
    scenes = [f"INT. {room} - DAY\n\nADA\nWell?\n\nBO\nNo.\n" for room in ("HALL", "YARD", "INN")]
    (tmp_path / "play.fountain").write_text("\n".join(scenes))
    with open_world(tmp_path / "play.fountain") as world:
        titles = re.findall("<title>(.*?)</title>", world.report())
    counts = [title.upper().count("YARD") for title in titles if title.startswith("Ada: ")]
    assert max(counts) == 1


def test_the_panel_starts_at_its_top_and_keeps_off_the_focus(show, talk):
    page = show(talk)
    page.set_viewport_size(PHONE)
    lines = page.locator("#words-list [data-event] > button")
    lines.nth(0).press("Enter")
    assert page.eval_on_selector("#detail > div", "box => (box.scrollTop = 99, box.scrollTop)")
    lines.nth(1).press("Enter")
    assert page.eval_on_selector("#detail > div", "box => box.scrollTop") == 0
    lines.nth(2).press("Enter")
    for _ in range(11):
        page.keyboard.press("Tab")
        assert page.evaluate(IS_CLEAR) and page.is_visible("#detail")
    page.press("#detail > button", "Enter")
    assert lines.nth(2).evaluate("line => line === document.activeElement")


def test_skip_links_and_a_phone(show, manor):
    page = show(manor)
    page.set_viewport_size(PHONE)
    for key in ("Tab", "Enter", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement === document.querySelectorAll('main .skip')[1]")
    assert "kept from Ada, 3 to the end (still kept)" in page.inner_text("#secrets-list")
    assert not page.locator("#secrets .scroll:visible, #network .scroll:visible").count()
    page.click("#network-column g:has-text('Ada')")
    assert page.inner_text("#companions").startswith("Bo")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("is_refused", [False, True])
def test_the_theme_is_remembered(show, manor, is_refused):
    page = show(manor)
    if is_refused:
        page.add_init_script(REFUSE)
        page.reload()
    light = page.evaluate(PAPER)
    page.click("#theme")
    page.reload()
    assert page.evaluate(PAPER) != light
    assert page.get_attribute("#theme", "aria-pressed") == "true"
