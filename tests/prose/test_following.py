"""Reading a manuscript again after an edit gives what a fresh reading does, for less work."""

from fabulog.formats import open_world
from fabulog.formats.following import FollowedFiles
from fabulog.sources.books.reader import deriving, parsing
from fabulog.world.access import reasoner_of
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
TEXT = """# Chapter 1

Ada Finch smiled. Her green eyes were tired.

She met Hope at the mill.

# Chapter 2

Ada's eyes were brown.

Hope went to the garden.
"""


def read(path):
    with open_world(path) as world:
        rows = [row[:14] + row[15:] for row in reasoner_of(world).log.scan(0, world.head)]
        return rows, str(world.check()), str(world.mentions("person:ada_finch"))


def test_each_edit_reads_as_the_file_does_afresh(tmp_path):
    path = tmp_path / "book.md"
    files, seen = FollowedFiles([path]), []
    for old, new in [
        ("", ""),
        ("She met", "It rained.\n\nShe met"),  # chapter 2 moves down
        ("met Hope", "lost hope"),  # which changes whether chapter 2 has a name
        ("brown", "green"),
    ]:
        path.write_text(TEXT.replace(old, new), "utf-8")
        with files.rereading():
            seen.append(read(path))
        assert seen[-1] == read(path)
    assert "1 violation" in seen[0][1] and "No violations" in seen[-1][1]


def test_only_the_edited_paragraph_is_parsed_and_only_its_chapter_grounded(tmp_path, monkeypatch):
    path = tmp_path / "book.md"
    files, parsed, grounded = FollowedFiles([path]), [], set()
    monkeypatch.setattr(parsing, "recalled", lambda _, build: build())
    path.write_text(TEXT, "utf-8")
    with files.rereading():
        read(path)
    tokens, ground = parsing._spacy_tokens, deriving.ground
    monkeypatch.setattr(parsing, "_spacy_tokens", lambda t, p: parsed.extend(t) or tokens(t, p))
    monkeypatch.setattr(deriving, "ground", lambda s, **k: grounded.add(s.number) or ground(s, **k))
    path.write_text(TEXT.replace("She met", "It rained.\n\nShe met"), "utf-8")
    with files.rereading():
        read(path)
    assert (parsed, grounded) == (["It rained."], {0})
