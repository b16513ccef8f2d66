"""The page as Chromium shows it."""

from pathlib import Path

from fabulog import World
from fabulog.formats import open_world
from support.shorthand import at, fact

CARBUNCLE = Path(__file__).parents[2] / "examples/blue_carbuncle/facts.jsonl"
NESTING = """() => Object.fromEntries([...document.querySelectorAll("#tree-view li li")].map(
    (item) => [item.dataset.id, item.parentElement.closest("li").dataset.id]))"""
SLIDE = """([frame, position]) => {
    document.getElementById("tree-frame").value = frame;
    const slider = document.getElementById("tree-time");
    slider.value = position;
    slider.dispatchEvent(new Event("input"));
}"""
EVERY_TREE = f"""() => [...document.getElementById("tree-frame").options].flatMap((frame) =>
    Array.from({{length: +document.getElementById("tree-time").max + 1}}, (_, position) => {{
        ({SLIDE})([frame.value, position]);
        return [frame.value, document.getElementById("tree-now").textContent, ({NESTING})()];
    }}))"""


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def test_the_tree_agrees_with_the_world_in_every_frame_at_every_moment(show):
    with open_world(CARBUNCLE) as world:
        trees = show(world).evaluate(EVERY_TREE)
        assert len(trees) > 200
        for frame, time, drawn in trees:
            as_of = "1000-01-01" if time == "the start" else time
            held = world.query("state(X, in, Y)", frame=frame, as_of=as_of).rows
            assert drawn == {x: y for x, y in held if not x.startswith("event:")}, (frame, time)


def test_the_tree_is_driven_from_the_keyboard(show, manor):
    page = show(manor)
    page.press("#tree-time", "Home")
    assert page.evaluate(NESTING) == {"obj:box": "place:hall"}
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert texts(page, "#tree-now") == ["3"]
    assert page.evaluate(NESTING)["obj:key"] == "person:bo"
    assert texts(page, "#tree-view .moved > .name") == ["key"]

    page.press("#tree-frame", "ArrowDown")
    assert page.evaluate(NESTING) == {"obj:key": "obj:box"}
    assert texts(page, "#tree-view .divergent small") == ["really: Bo"]
    page.press("#tree-earlier", "Enter")  # nothing changes for Ada at 2
    assert texts(page, "#tree-now") == ["1"]
    assert texts(page, "#tree-view .divergent") == []

    page.select_option("#tree-frame", "canon")
    page.fill("#tree-find", "KEY")
    assert page.evaluate(NESTING) == {"obj:key": "obj:box", "obj:box": "place:hall"}


def test_disputes_deep_chains_and_cycles_are_all_drawn(show):
    world = World()
    world.ingest_structured([at(1, f"x:n{n} in x:n{n + 1}") for n in range(40)])
    world.ingest_structured([at(1, "x:a in x:b"), at(1, "x:c in x:d")])
    world.ingest_structured([at(1, "x:torn in x:n3"), at(1, "x:torn in x:n4")])
    world.ingest_structured([fact("x:c same_as x:b"), fact("x:d same_as x:a")])
    page = show(world)
    assert sorted(texts(page, "#tree-view .name")) == sorted(
        ["a", "b", "torn", *(f"n{n}" for n in range(41))]
    )
    assert "disputed: n4" in texts(page, "#tree-view small")


def test_the_sections_say_what_the_world_says(show, manor):
    page = show(manor)
    empty = ["The manuscript", "The story", "Plan against draft", "Whom to trust"]
    assert texts(page, "section.empty h2") == empty  # there is no text, and nobody claims anything
    assert texts(page, '.thread[data-about="obj:key"] title') == [
        "key: Hall (box), from 1 to 3",
        "key: Hall (Bo), from 3 to 5",
        "key: Cellar (Bo), from 5 to the end",
    ]
    assert texts(page, ".grid thead th") == ["Fact", "Bo", "Ada"]
    assert texts(page, ".grid tbody tr") == [
        "key with Bo ● since 3 ✕ box",
        "box weight heavy only believed ○ since 2 ·",
    ]
    assert texts(page, "#irony .mistakes li") == ["3 (told at 2): thinks key in box, not Bo"]
    points = [point for point in texts(page, "#irony .point") if point.startswith("Ada, 3 ")]
    assert points == ["Ada, 3 (told at 2): lacks 4 facts (0 on someone's mind), has 1 wrong"]
    assert texts(page, "#findings .message") == [found.message for found in manor.check()] != []
    assert sorted(texts(page, "#map line")) == ["Hall → Cellar", "Hall ↔ Yard"]
    assert texts(page, "#network line") == ["Ada and Bo: 2 meetings"]
    assert "key: with Bo: kept from Ada, 3 to the end (still kept)" in texts(page, ".secret title")
    assert texts(page, "#telling .divergent[r]") == ["0, told at 3"]


def test_views_following_dark_and_a_narrow_screen(show, manor):
    page = show(manor)
    assert page.is_visible(".by-place") and not page.is_visible(".by-character")
    page.press("[name=storyline]:checked", "ArrowRight")
    assert page.is_visible(".by-character") and not page.is_visible(".by-place")
    page.select_option("#storyline [data-follow]", "person:bo")
    assert texts(page, ".row:not(.dimmed) .row-name title") == ["Bo"]

    page.select_option("#network [data-follow]", "person:bo")
    assert texts(page, "#network .dimmed") == []  # Ada is his company

    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    dark = page.evaluate(paper)
    page.emulate_media(color_scheme="light")
    page.press("#theme", "Space")
    assert page.evaluate(paper) == dark != light

    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_hostile_text_is_inert(show, manor):
    attack = """"'></title></script><!--<img src=x onerror=alert(1)>{{7*7}}"""
    named = ["person:ada", "person:bo", "obj:key", "obj:box", "place:hall"]
    manor.ingest_structured([{"entity": e, "attribute": "name", "value": attack} for e in named])
    for frame, value in (("canon", attack), ("knows:person:ada", {attack: "\u202e"})):
        item = {"entity": "obj:key", "attribute": "motto", "value": value, "frame": frame}
        manor.ingest_structured([item], at=1)
    manor.add_rules("violation(V, E, V, V) :- state(E, motto, V).")
    page = show(manor, title=attack)
    assert texts(page, "h1") == [attack]
    assert page.locator("img").count() == 0
    assert page.locator("script:not([type$=json])").count() == 1
    for place in ("#tree-view .name", ".grid th", "#map .node title", "#findings .check", "option"):
        assert any(attack in text for text in texts(page, place)), place
    assert "\u202e" not in page.content()


def test_an_empty_world_says_what_would_fill_it(show):
    page = show(World())
    assert page.locator("section.empty").count() == page.locator("section").count() > 0
    assert "connects_to" in texts(page, "#map code")


def test_the_page_works_in_a_notebooks_frame(browser, manor):
    with browser.new_page() as page:
        page.set_content(manor.report()._repr_html_())
        inner = page.frame_locator("iframe")
        inner.get_by_role("link", name="What is where").click()
        inner.locator("#tree-time").press("Home")
        assert inner.locator("#tree-now").text_content() == "the start"
