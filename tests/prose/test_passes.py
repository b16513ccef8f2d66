"""The reader's passes and cache, its mentions and guesses, and what `check` says of a text."""

import shutil
from pathlib import Path

import pytest

from fabulog import World
from fabulog.formats import import_files
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader import caching, deriving, grounding, parsing, timing
from fabulog.sources.books.reader.program import reader
from fabulog.sources.books.reader.story import Story
from support.commands import fabulog
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
RELEASE = Path(__file__).parents[1] / "promises" / "1481a81"
TEXT = """# Chapter 1

Mr. Grey went to  the _kitchen_. He picked up the brass key. Ada Finch smiled. Her green eyes
were tired.

"Is that you, Ada?" said Mr. Grey.

"It is."

# Chapter 2

Silas Grey laughed. Ada's eyes were brown.

# Chapter 3

Ada went to the garden. She sat down.
"""


def story_of(text):
    return Story(parsing.parse(book_of(blocks_of(text))), {})


@pytest.fixture
def path(tmp_path):
    (tmp_path / "book.md").write_text(TEXT, "utf-8")
    return tmp_path / "book.md"


@pytest.fixture
def world(path):
    with World(path.with_suffix(".world")) as world:
        import_files(world, path)
        yield world


def words(world, text, *entity, **limits):
    return [text[each.start : each.end] for each in world.mentions(*entity, **limits)]


def test_the_cast_is_decided_from_the_tally_alone():
    assert not reader().local & {"bearer", "sex", "narrator", "agreed"}
    assert "tally" not in reader().agreed


def test_the_passes_give_what_one_program_does():
    story = story_of(TEXT)
    for name in ("written", "speaker", "bearer", "sex"):
        assert story.rows[name] == set(story.model[name]) != set()


def test_an_edit_costs_its_own_chapter(monkeypatch):
    story_of(TEXT)
    parsed, read, tokens, solve = [], [], parsing._spacy_tokens, deriving.Derivation._read
    monkeypatch.setattr(parsing, "_spacy_tokens", lambda *a: parsed.append(a[0]) or tokens(*a))
    monkeypatch.setattr(deriving.Derivation, "_read", lambda *a: read.append(a[1]) or solve(*a))
    story_of(TEXT.replace("laughed", f"laughed {id(parsed)} times"))
    assert (len(parsed), read) == (1, [1])


def test_a_long_chapter_is_read_in_sections(monkeypatch):
    monkeypatch.setattr(grounding, "_LONGEST_SECTION", 40)
    parse = parsing.parse(book_of(blocks_of(TEXT)))
    found = list(grounding.sections(parse))
    assert len(found) > 3 and [s for each in found for s in each.stretches] == parse.stretches


def test_the_cache_holds_no_words_survives_damage_and_keeps_to_its_size(tmp_path, monkeypatch):
    monkeypatch.setenv("FABULOG_CACHE", str(tmp_path))
    assert caching.recalled("a text", lambda: ["Vexmoor"]) == ["Vexmoor"]
    assert caching.recalled("a text", list) == ["Vexmoor"]
    (entry,) = (tmp_path / "chapters").iterdir()
    assert b"Vexmoor" not in entry.read_bytes() and entry.read_bytes()[16:18] != b"\x78\x01"
    entry.write_bytes(entry.read_bytes()[:-3])
    assert caching.recalled("a text", lambda: ["again"]) == ["again"]
    monkeypatch.setattr(caching, "LARGEST", 100)
    for number in range(9):
        caching.recalled(number, lambda: "Vexmoor")
    assert 0 < sum(each.stat().st_size for each in entry.parent.iterdir()) <= 100


def test_mentions_count_the_characters_as_given(world):
    grey = ["Mr. Grey", "He", "Mr. Grey", "Silas Grey"]
    assert words(world, TEXT, "person:silas_grey") == words(world, TEXT, "person:mr_grey") == grey
    assert {(m.file, m.line, m.told_at) for m in world.mentions()} >= {("book.md", 12, 2)}
    told, text = World(), "Ada Finch smiled.\r\n\r\n   _She_ laughed."
    told.ingest(text)
    assert words(told, text, "person:ada_finch") == ["Ada Finch", "She"]


def test_mentions_keep_within_a_reads_limits(world):
    assert {m.told_at for m in world.mentions(told_as_of=1)} == {1}
    assert "person:silas_grey" not in {m.entity for m in world.mentions(told_as_of=1)}
    brown = world.state("person:ada_finch", "eye_colour").facts[0].valid_from
    assert {m.told_at for m in world.mentions(as_of=brown)} == {1, 2}
    assert not world.mentions(asserted_as_of=0) and not world.mentions(frame="knows:person:ada")


def test_mentions_follow_an_edit_a_dump_and_an_erasure(world, path):
    edited = TEXT.replace("Mr. Grey went", "It was late. Mr. Grey went")
    path.write_text(edited, "utf-8")
    import_files(world, path, sync=True)
    assert words(world, edited, "person:ada_finch")[:2] == ["Ada Finch", "Her"]
    copy = World()
    copy.restore(world.dump())
    assert copy.mentions() == world.mentions()
    world.erase("person:ada_finch")
    import_files(world, path, sync=True)
    assert "finch" not in "".join(world.dump()).lower()
    assert words(world, edited, "person:silas_grey")


def test_a_guess_is_marked_wherever_it_is_shown(world, tmp_path):
    answer = world.ask('who says "it is"')
    fact = answer.facts[0]
    proof = world.why(f"state({fact.entity}, agent, Who)")
    for shown in (answer.text, answer.sources[0], fact, proof, world.ask("who speaks most")):
        assert "a guess" in str(shown)
    assert "a guess" in str(world.history(fact.entity, "agent"))
    assert '<span class="guess">Ada Finch?' in str(world.report())
    assert "guess" not in str(world.ask('who says "is that you"'))
    fabulog("export", tmp_path / "book.world", "-o", tmp_path / "facts.csv")
    copy = World()
    import_files(copy, tmp_path / "facts.csv")
    assert copy.state(fact.entity, "agent").facts[0].guessed


def test_the_surest_finding_comes_first():
    world = World()
    doubts = {"ada": {"guessed": True}, "bo": {"mode": "said", "source": "person:di"}, "cy": {}}
    world.ingest_structured([
        {"entity": f"person:{who}", "attribute": "eye_colour", "value": colour,
         "valid_from": 2 * n + step, "mode": "narrated"} | more
        for n, (who, more) in enumerate(doubts.items())
        for step, colour in enumerate(["green", "brown"], 1)
    ])  # fmt: skip
    found = [(each.subject, each.guessed) for each in world.check()]
    assert found == [("person:cy", False), ("person:bo", False), ("person:ada", True)]


def test_check_ends_by_saying_what_it_compared(path):
    lines = fabulog("check", path).out.splitlines()
    assert lines[-2].startswith("Compared: 1 detail that is given more than once")
    assert lines[-1].startswith("Not compared:")
    world = World()
    world.ingest("Oh.")
    assert "Nothing was compared" in str(world.check())


def test_a_quotation_reaches_the_word_that_matters():
    world = World()
    long = "The wind blew hard all through the long afternoon, and " * 5
    world.ingest(f"Ada's eyes were green.\n\n{long}Ada's brown eyes were tired.")
    (found,) = world.check()
    assert found.sources[1].startswith("line 3 (chapter 1): “…")
    assert found.sources[1].endswith("Ada's brown eyes were tired.”")


def test_moments_that_do_not_fit_between_two_others_move_the_later_ones():
    times = timing._times(["a", *map(str, range(300)), "z"], [(1, "a"), (2, "z")], 0, 2)
    assert times == list(range(1, 303))


def test_a_releases_prose_world_is_read_anew(tmp_path):
    for name in ("manuscript.md", "manuscript.world"):
        shutil.copy(RELEASE / name, tmp_path)

    def said(world):
        facts = [f for f in world.facts() if not f.entity.startswith("event:")]
        events = [(f.attribute, f.value) for f in world.facts(attribute="kind")]
        return sorted(str((f.entity, f.attribute, f.value)) for f in facts), sorted(events)

    with World(tmp_path / "manuscript.world") as old, World() as fresh:
        assert [each.check for each in old.check()] == ["changed_trait"] and not old.mentions()
        import_files(old, tmp_path / "manuscript.md", sync=True)
        import_files(fresh, tmp_path / "manuscript.md")
        assert said(old) == said(fresh) and len(old.mentions()) == len(fresh.mentions()) > 0
        assert [each.check for each in old.check()] == ["changed_trait"]


def test_a_texts_hints_do_not_bury_its_findings():
    world = World()
    world.ingest_structured([
        {"entity": f"event:s{n}", "attribute": "time_phrase", "value": "at some point",
         "valid_from": n, "mode": "narrated"}
        for n in range(1, 13)
    ])  # fmt: skip
    found = world.check()
    assert len(found.hints) == 12 and str(found).count("hint: ") == 10
    assert "and 2 more hints" in str(found)
