import contextlib
import json
import re
import shutil
import subprocess

import pytest

from support.live_page import STORY, served, until
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
IS_DONE = "document.getElementById('desk-status')?.textContent === 'Up to date'"
MARK = (
    "[...document.querySelectorAll('[data-paragraph]')].find(p => /snow.* 9th/.test(p.textContent))"
)
TOP = f"{MARK}.getBoundingClientRect().top"
LONGER = STORY.replace("Edith Marsh", "A gull cried.\n\n" * 5 + "Edith Marsh")


@pytest.fixture
def story(tmp_path):
    (tmp_path / "book").mkdir()
    file = tmp_path / "book" / "story.md"
    file.write_text(STORY)
    return file


def corrections(story):
    file = story.with_name("corrections.txt")
    return file.read_text().splitlines() if file.exists() else []


def test_a_writer_works_by_keyboard_in_chromium(browser, story):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("console", lambda said: "net::ERR" in said.text or trouble.append(said.text))

    def waited(script):
        return until(lambda: page.evaluate(script))

    def typed(*entries):
        for entry in entries:
            page.keyboard.type(entry)
            page.keyboard.press("Enter" if entry is entries[-1] else "Tab")

    with served(story) as live:
        page.goto(live.link)
        waited(IS_DONE)
        page.evaluate(f"{MARK}.scrollIntoView()")
        top = page.evaluate(TOP)
        page.keyboard.type("/where is Dor")
        story.write_text(LONGER)
        waited(f"document.body.textContent.includes('A gull') && {IS_DONE}")
        assert page.evaluate(TOP) == pytest.approx(top, abs=2)
        typed("othea Lacey")
        assert "kitchen" in page.locator("#desk-answer .reply").inner_text()

        stet = page.locator("#manuscript").get_by_role("button", name="Stet")
        stet.first.press("Enter")
        typed("she wears lenses")
        waited("!document.querySelector('#manuscript .correct[data-key^=Stet]')")
        assert re.fullmatch(r'stet ".+: she wears lenses', corrections(story)[0])
        page.keyboard.press("u")
        stet.first.wait_for()
        assert corrections(story) == []

        page.locator("[data-speech]").first.press("w")
        typed("Edith Marsh")
        page.locator("[data-speech][data-speaker='Edith Marsh']:focus").wait_for()
        page.locator("#desk-merge").press("Enter")
        typed("Dot", "Dorothea Lacey")
        until(lambda: corrections(story)[1:])
        assert corrections(story) == [
            '"The door was not forced" is said by Edith Marsh',
            "Dot is Dorothea Lacey",
        ]
    page.get_by_text("The server has stopped").wait_for()
    assert trouble == []


@contextlib.contextmanager
def firefox(profile, link):
    """Yield a function that runs a script in the page, by WebDriver BiDi."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("there is no Firefox on the PATH")
    connect = pytest.importorskip("websockets.sync.client").connect
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # no calls home
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None) as socket:

                def call(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(socket.recv(60))["result"]

                def run(script):
                    done = call("script.evaluate", expression=script, target=tab, awaitPromise=True)
                    assert done["type"] == "success", done
                    return done["result"].get("value")

                call("session.new", capabilities={})
                tab = {"context": call("browsingContext.create", type="tab")["context"]}
                call("browsingContext.navigate", url=link, wait="complete", **tab)
                yield run
        finally:
            process.kill()


def test_the_page_follows_and_corrects_in_firefox(story, tmp_path):
    with served(story) as live, firefox(tmp_path, live.link) as run:
        until(lambda: run(IS_DONE))
        top = run(f"{MARK}.scrollIntoView(); byId('desk-question').focus(); {TOP}")
        story.write_text(LONGER)
        until(lambda: run(f"document.body.textContent.includes('A gull') && {IS_DONE}"))
        assert run(TOP) == pytest.approx(top, abs=2)
        run("document.activeElement.value = 'where is Dorothea'; byId('desk-ask').requestSubmit()")
        until(lambda: run("byId('desk-answer').textContent.includes('kitchen')"))
        run("document.querySelector('.correct[data-key^=Stet]').click()")
        run("document.querySelector('dialog[open] form').requestSubmit()")
        assert until(lambda: corrections(story))[0].startswith('stet "')
