from pathlib import Path

from fabulog.authoring import reference
from fabulog.text import Source
from fabulog.world import standard


def test_the_page_is_up_to_date():
    page = Path(__file__).parents[2] / "docs/reference/predicates.md"
    assert page.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


def test_every_exported_predicate_has_a_comment():
    entries = list(reference.standard_entries())
    assert {entry.name for entry in entries} == set(standard.rulebook().public)
    for pack, offered in reference.pack_entries().items():
        assert offered, f"the pack {pack} documents nothing"
        entries += offered
    assert [entry.name for entry in entries if not entry.comment] == [], "write a %% comment"


def test_a_comment_belongs_to_the_statement_below_it():
    text = (
        "%% Two\r\n%% lines.\r\n.export a.\r\n.decl a(+x, -y).\r\n.decl b(x).\r\n"
        "% plain\nc(1).\n%% Adrift.\n\nd(1).\n%% Of e.\ne(X) :- d(X). f(1).\n"
    )
    found = reference.entries(Source("t", text)).values()
    assert {entry.signature: entry.comment for entry in found} == {
        "a(+x, y)": "Two lines.", "b(x)": "", "c(1)": "", "d(1)": "", "e(X)": "Of e.", "f(1)": "",
    }  # fmt: skip
