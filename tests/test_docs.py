"""The examples in the README and the docs run as shown. support/pages.py says how to write them."""

import shutil
from pathlib import Path

import pytest

from support import pages
from support.spacy_pipeline import needs_spacy

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES += [*sorted(ROOT.glob("examples/**/*.md")), ROOT / "benchmarks/README.md"]


def reads_prose(page):
    stems = "bible", "corrections", "manuscripts", "plan", "word", "writers"
    return page.stem in stems or page == ROOT / "README.md"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[needs_spacy] * reads_prose(page)) for page in PAGES],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
@pytest.mark.usefixtures("proving")
def test_the_examples_of_a_page_run_as_shown(page):
    shutil.copytree(ROOT / "examples", "examples")
    pages.run_page(page)


def broken_links(page):
    for link in pages.links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in pages.anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_links_of_a_page_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_found():
    page = Path("page.md")
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#d) ![3](e.png) [4](https://f)", "utf-8")
    assert list(broken_links(page)) == ["page.md#d", "e.png"]


def run_blocks(*blocks):
    page = Path("page.md")
    page.write_text("".join(f"```{block}\n```\n" for block in blocks), encoding="utf-8")
    return pages.run_page(page)


def test_blocks_share_names_and_files():
    ran = run_blocks(
        'prolog title="my rules/a.dl"\np(1).',
        "python\nfrom pathlib import Path\ntext = Path('my rules/a.dl').read_text()",
        "python\n>>> size = len(text)\n>>> text\n'p(...'",
        "python no-run\nraise SystemExit",
        "python\nassert size == 6",
    )
    assert ran == 3


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("python\n>>> 1 + 1\n3", "line 2"),
        ("python\nassert False, 'plain'", "plain"),
        ("python norun\npass", "neither"),
        ('text title="../out.txt"\nx', "relative"),
        ("console\n$ fabulog no-such-command", r"page\.md:2"),
    ],
)
def test_a_wrong_example_fails(block, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_blocks(block)


def test_a_command_must_print_what_is_shown(monkeypatch):
    monkeypatch.setattr(pages, "run_command", lambda command: (0, "one\ntwo\nthree\n"))
    assert run_blocks("console\n$ make test\nok\n$ fabulog a \\\n  b\none\n...\n$ fabulog c") == 2
    with pytest.raises(AssertionError, match="The page shows"):
        run_blocks("console\n$ fabulog a\none\n...\nfour")
