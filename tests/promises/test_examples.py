"""The examples in the last release's docs still run, and print what it showed.

`pages/` in a release's folder has the code blocks of each page, as they were published. Edit one
only to follow a step under "Upgrading" in CHANGELOG.md.
"""

import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support import pages
from support.spacy_pipeline import needs_spacy

ROOT = Path(__file__).parents[2]
PUBLISHED = Path(__file__).parent / "1481a81" / "pages"
NAMES = sorted(page.relative_to(PUBLISHED).as_posix() for page in PUBLISHED.rglob("*.md"))


def examples(page):
    blocks = MarkdownIt().parse(page.read_text(encoding="utf-8")) if page.exists() else []
    return [(block.info, block.content) for block in blocks if block.type == "fence"]


def is_still_in_the_docs(name):
    """Whether today's page has every example, in order, so that test_docs.py runs them."""
    today = iter(examples(ROOT / name))
    return all(example in today for example in examples(PUBLISHED / name))


def test_the_published_pages_are_here():
    assert {"README.md", "docs/learn/tutorial.md", "docs/reference/rules.md"} <= set(NAMES)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[needs_spacy] * name.endswith("manuscripts.md"))
        for name in NAMES
        if not is_still_in_the_docs(name)
    ],
)
def test_the_examples_that_the_docs_have_changed_or_dropped_still_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    assert pages.run_page(PUBLISHED / name)
