import shutil

import pytest

from fabulog import World
from support.shorthand import at, fact

ADA, BO = "knows:person:ada", "knows:person:bo"


@pytest.fixture
def manor():
    """Bo takes the key from the box to the cellar. Ada goes on believing that it is in the box."""
    with World() as world:
        world.ingest_structured(
            [
                fact("place:hall connects_to place:yard"),
                fact("place:hall leads_to place:cellar"),
                fact("obj:box in place:hall", timeless=True),
                at(1, "obj:key in obj:box", told_at=1),
                at(1, "person:ada in place:hall", told_at=1),
                at(1, "person:bo in place:hall", told_at=1),
                at(1, "obj:key in obj:box", frame=ADA, told_at=1),
                at(2, "person:ada in place:yard", valid_to=4, told_at=1),
                at(3, "obj:key held_by person:bo", told_at=2),
                at(3, "obj:key held_by person:bo", frame=BO, told_at=2),
                at(5, "person:bo in place:cellar", told_at=3),
                at(0, "obj:box color red", told_at=3),
                at(0, "obj:box color blue", told_at=3),
                at(2, "obj:box weight heavy", frame=BO, told_at=3),
            ]
        )
        yield world


@pytest.fixture(scope="module")  # Playwright runs an event loop, which other tests must not meet
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("there is no Chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a world's report. Any console message, error, dialog or request fails the test."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(15_000)
    file = tmp_path / "report.html"
    trouble = []

    def open_report(world, **keywords):
        world.report(file, **keywords)
        page = context.new_page()
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == file.as_uri() or trouble.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield open_report
    context.close()
    assert trouble == []
