"""Prose on the page, and the search through it."""

import pytest

from fabulog.formats import open_world
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
FIRST = [
    "Zoë Lacey had green eyes. She walked into the kitchen.",
    "“It wasn’t forced,” said Tom Reed, “by 1 < 2 & co.” “No,” said Zoë.",
    "Reed laughed.",
]
SECOND = ["Zoë Lacey had brown eyes.", "Silas Vexmoor walked into the crypt."]
STORY = ["# Chapter 1", *FIRST, "# Chapter 2: The Vault", SECOND[0], "* * *", SECOND[1]]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    file = tmp_path_factory.mktemp("book") / "story.md"
    file.write_text("\n\n".join(STORY), "utf-8")
    with open_world(file) as world:
        yield world


def shown(page):
    return page.locator("[data-paragraph]:visible").all_text_contents()


def test_the_text_has_its_scenes_speakers_and_findings(show, book):
    page = show(book)
    assert shown(page) == FIRST + SECOND
    headings = page.locator("#manuscript :is(h3, h4)").all_text_contents()
    assert headings == ["Chapter 1", "Scene 1", "Chapter 2: The Vault", "Scene 1", "Scene 2"]
    assert "Silas Vexmoor" in page.inner_text(".scene.parted")
    said = page.locator("[data-speaker='Tom Reed']").all_text_contents()
    assert said == ["It wasn’t forced,", "by 1 < 2 & co."]
    assert page.locator("#words-list").count() == 0
    page.click(".remark a >> nth=0")
    assert "green eyes" in page.inner_text(".remark:target")
    assert page.inner_text(".remark:target [data-settle]").startswith("stet ")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_hit_is_read_in_context_and_returned_from(show, book):
    page = show(book)
    for sought, hits in {
        "chapter two": SECOND,
        "ch. II, scene 2": SECOND[1:],
        "the vault": SECOND[:1],
        "tom reed": FIRST[1:],
        '"it wasn\'t FORCED"': FIRST[1:2],
    }.items():
        page.fill("#manuscript-find", sought)
        assert shown(page) == hits
    page.click(".context")
    assert shown(page) == FIRST + SECOND
    page.click("#manuscript-back")
    assert shown(page) == FIRST[1:2]


def test_a_limit_holds_back_later_text_and_its_findings(book):
    early = book.report(told_as_of=1)
    assert "Reed laughed." in early
    assert [
        word for word in ("Vault", "Vexmoor", "brown eyes", 'class="remark"') if word in early
    ] == []


def test_a_text_without_headings_goes_by_its_scenes(tmp_path):
    (tmp_path / "story.md").write_text("\n\n".join([*FIRST, "* * *", *SECOND]), "utf-8")
    with open_world(tmp_path / "story.md") as world:
        page = world.report()
    assert "<h4>Scene 2</h4>" in page
    assert "part 1" not in page
    assert 'class="chapter"' not in page
