import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from fabulog import BadArgument
from fabulog.live.correcting import said_by
from fabulog.live.preview import Shown, draft_of
from fabulog.live.server import listening
from fabulog.syntax.corrections import spell
from support.live_page import STORY, served, until
from support.spacy_pipeline import needs_spacy

FACTS = "entity,attribute,value\nobj:gem,in,place:hall\nperson:ada,motto,<img src=x>\n"


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    file = tmp_path_factory.mktemp("book") / "facts.csv"
    file.write_text(FACTS)
    return file


@pytest.fixture(scope="module")
def page(sheet):
    with served(sheet) as live:
        live.showing("Hall", "section:tree")
        yield live


@pytest.mark.parametrize("query", ["", "token=", "token=wrong", "token=%C3%A9"])
def test_every_route_needs_the_token(page, query):
    for path in ("/", "/changes", "/facts.csv"):
        assert page.send(path, query=query)[0] == 403
    for path in ("/ask", "/same", "/undo"):
        assert page.send(path, {"name": "a", "other": "b"}, query=query)[0] == 403


def test_it_answers_only_at_its_own_address(page):
    assert page.host.startswith("127.0.0.1:")
    assert page.send("/", Host="book.example")[0] == 403
    assert page.send("/changes", Origin="http://book.example")[0] == 403
    for origin in (None, "null", "http://127.0.0.1"):
        assert page.send("/ask", {"question": "where is the gem"}, Origin=origin)[0] == 403


def test_it_serves_no_file_and_leaks_no_token(page):
    for path in ("/facts.csv", "/static/desk.js", "/../facts.csv"):
        assert page.send(path)[0] in (404, 405)
    status, html, headers = page.send("/")
    assert status == 200 and page.query.partition("=")[2] not in html
    assert headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'; script-src 'sha256-" in headers["Content-Security-Policy"]


def test_the_link_that_starts_a_browser_works_once(page):
    query = urlsplit(page.site.link_for_once()).query
    assert page.send("/", query=query)[2]["Location"] == page.link
    assert page.send("/", query=query)[0] == 403


def test_an_answer_has_its_proof_and_its_words_stay_text(page):
    html = page.send("/ask", {"question": "where is the gem"})[1]
    assert "hall" in html and "<summary>Proof" in html
    html = page.send("/ask", {"question": "what is Ada's motto"})[1]
    assert "&lt;img" in html and "<img" not in html
    assert page.send("/ask", {"question": 7})[0] == 400


def test_corrections_are_added_and_undone(page, sheet):
    file = sheet.with_name("corrections.txt")
    file.write_text("# mine\n")
    stet = {"line": 'stet "the gem": why', "reason": "two\nof them"}
    assert page.send("/settle", stet)[0] == 200
    assert file.read_text() == '# mine\nstet "the gem": two of them\n'
    assert page.send("/settle", stet)[:2] == (400, "corrections.txt says that already.")
    assert page.send("/settle", {"line": "nonsense"})[0] == 400
    assert page.send("/undo", {"line": "# mine"})[0] == 400
    assert page.send("/undo", {"line": page.pieces()["added"][0]})[0] == 200
    assert file.read_text() == "# mine\n"
    assert sorted(sheet.parent.iterdir()) == [file, sheet]


def test_an_unreadable_file_keeps_the_last_good_page(page, sheet):
    sheet.write_bytes(b"\0\1\2")
    assert "facts.csv" in until(lambda: page.pieces()["error"])
    assert "Hall" in page.pieces()["section:tree"]
    assert "hall" in page.send("/ask", {"question": "where is the gem"})[1]
    sheet.write_text(FACTS + "obj:key,in,place:attic\n")
    assert page.showing("Attic", "section:tree")["error"] == ""


def test_a_busy_port_is_named():
    with listening(0) as taken, pytest.raises(BadArgument, match="Leave out --port"):
        listening(taken.getsockname()[1])


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_stops_it_quietly(sheet):
    command = [sys.executable, "-m", "fabulog", "serve", sheet, "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        line = server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=30) == (b"", b"") and server.returncode == 0
    assert "?token=" in json.loads(line)["link"]


def test_an_edit_is_shown_before_it_is_read_but_not_beyond_the_limit(tmp_path):
    file = tmp_path / "story.md"

    def draft(text):
        file.write_text(text)
        return draft_of([str(file)])

    whole, first = Shown(draft(STORY)), Shown(draft(STORY), 1)
    edited = draft(
        STORY.replace("green", "grey").replace("# Chapter 2", "# Chapter 2\n\nIt thawed.")
    )
    grey = {0: ["Dorothea Lacey had grey eyes. She walked into the kitchen."]}
    assert whole.edits(edited) == grey | {20: ["It thawed.", whole.draft[20].text]}
    assert first.edits(edited) == grey
    assert whole.edits(draft(STORY.replace("Edith Marsh smiled. Dot laughed.", ""))) == {2: []}
    assert first.edits(draft(STORY.replace("# Chapter 2", ""))) == {}


def test_a_speech_is_quoted_with_no_more_than_picks_it_out():
    text = [("chapter 1", "“No,” he said. “Go.” “Why?” “Go.”"), ("chapter 2", "“No.”")]
    lines = [spell(said_by(w, "“Why?”", "chapter 1", "Ada", text)) for w in ("“No,”", "“Go.”")]
    assert lines == ['"No" in chapter 1 is said by Ada', '"Go." after "Why?" is said by Ada']


@needs_spacy
def test_nothing_later_is_served_or_answered(tmp_path):
    (tmp_path / "story.md").write_text(STORY)
    with served(tmp_path, told_as_of="1") as live:
        live.showing("green eyes")
        said = [live.send("/changes")[1], live.send("/")[1]]
        for question in (
            "who walked",
            "who walked as told by chapter 2",
            "what happened in the snow",
            "?- state(E, name, N) @(told_as_of=2).",
        ):
            said.append(live.send("/ask", {"question": question})[1])
    assert "Dorothea" in said[2]
    assert not [text for text in said if "Vexmoor" in text or "snow fell" in text]
