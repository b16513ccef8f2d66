"""A world keeps its text, and shows passages of it when it cannot answer."""

import json

import pytest

from fabulog import QueryError, World
from fabulog.formats import import_files
from fabulog.mcp import Service
from fabulog.search.finder import Finder
from fabulog.search.sentences import SentenceRanker
from fabulog.verbs.reads.manuscript import paragraphs_in
from fabulog.world.access import reading

pytest.importorskip("en_core_web_sm")

BOOK = """# Chapter 1

Mara Quill went to the mill. Rain drummed on the slates. The wheel had stopped. It wasn’t warm.

She hummed a lullaby.

* * *

Tom Reed went to the inn. He hummed a shanty. A spaniel slept by the fire.

# Chapter 2

Tom Reed picked up the lantern. The password was swordfish. The tide turned.
"""
NONSENSE = "{} of the the"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "book.md").write_text(BOOK, encoding="utf-8")
    return tmp_path / "book.md"


@pytest.fixture
def world(path):
    with World(path.with_suffix(".world")) as world:
        import_files(world, path)
        yield world


def paragraphs(world, **perspective):
    with reading(world, perspective) as view:
        return paragraphs_in(view)


def text_of(world, **perspective):
    return "\n".join(each.text for each in paragraphs(world, **perspective))


def shown(world, words):
    return world.ask(NONSENSE.format(words)).sources


def test_the_text_is_kept_in_order_with_its_places(world):
    found = paragraphs(world)
    assert [(p.told_at, p.scene, p.line) for p in found] == [
        (1, 1, 3), (1, 1, 5), (1, 2, 9), (2, 1, 13),
    ]  # fmt: skip
    assert [p.text for p in found] == [BOOK.splitlines()[p.line - 1] for p in found]
    assert not any("slates" in str(fact.value) for fact in world.facts())


@pytest.mark.parametrize("question", ["password of the the", "where is the password's cousin"])
def test_what_is_not_answered_is_shown_its_passage(world, question):
    answer = world.ask(question)
    assert (answer.status, answer.values) == ("unknown", [])
    assert answer.sources[0] == f"book.md:13 (chapter 2): “{BOOK.splitlines()[12]}”"
    assert "swordfish" not in answer.text and "swordfish" in str(answer)
    assert len(answer.sources) == 3 and answer.to_dict()["sources"] == answer.sources
    assert "swordfish" in str(Service(world).call("ask", {"question": question}))


def test_a_name_finds_its_pronoun(world):
    assert "lullaby" in shown(world, "Mara hum")[0] and "shanty" in shown(world, "Tom hum")[0]


def test_a_word_finds_its_kinds(world):
    assert "spaniel" in shown(world, "dog")[0]


def test_a_chapter_narrows_the_search(world):
    assert all("(chapter 2)" in each for each in shown(world, "Tom in chapter 2"))


def test_no_passage_is_shown_for_words_that_the_text_lacks(world):
    answer = world.ask(NONSENSE.format("zxqv"))
    assert (answer.status, answer.sources) == ("unknown", []) and "No passage" in answer.text


def test_a_goal_gets_no_passages_and_keeps_its_errors(world):
    assert world.ask("?- state(X, password, Y)").sources == []
    with pytest.raises(QueryError):
        world.ask("?- password(")


def test_a_passage_is_short_whatever_the_text():
    world = World()
    world.ingest(f"Ada went to the mill, {'and on and on, ' * 200}to the quarry. {'x' * 900}.")
    sources = shown(world, "quarry")
    assert "quarry" in sources[0] and max(map(len, sources)) < 800


def test_meaning_finds_what_words_do_not():
    finder = Finder(embed=lambda text: [1, 0] if "zxqv" in text or "tide" in text else [0, 1])
    ranker = SentenceRanker(finder, ["The wheel stopped.", "It rained.", "The tide turned."], ())
    assert ranker.scores("zxqv").argmax() == 2


def test_a_sync_replaces_the_text_and_stores_only_what_is_new(world, path):
    assert "swordfish" in shown(world, "password")[0]
    path.write_text("\n\n" + BOOK.replace("swordfish", "marlin"), encoding="utf-8")
    import_files(world, path, sync=True)
    assert shown(world, "password")[0].startswith("book.md:15") and "fish" not in text_of(world)
    keys = [json.loads(line) for line in world.dump() if '"text:' in line]
    assert ["slates" in each["digest"] for each in keys] == [True, False]
    before = list(world.dump())
    import_files(world, path, sync=True)
    assert list(world.dump()) == before


def test_a_dump_carries_the_text(world):
    copy = World()
    copy.restore(world.dump())
    assert paragraphs(copy) == paragraphs(world)


def fact_about_the_lantern(world):
    return next(f for f in world.facts() if "obj:lantern" in (f.entity, f.value))


@pytest.mark.parametrize(
    ("target", "gone"),
    [
        (lambda world: "person:mara_quill", ["Mara", "hummed a lullaby"]),
        (fact_about_the_lantern, ["picked up the lantern"]),
        (lambda world: world.add_evidence("swordfish", "a note"), ["swordfish"]),
    ],
)
def test_an_erased_sentence_leaves_the_file_and_stays_out(world, path, target, gone):
    assert gone[-1] in " ".join(shown(world, gone[-1]))
    world.erase(target(world))
    for _ in range(2):
        kept = b"".join(file.read_bytes() for file in path.parent.glob("book.world*"))
        assert not any(words.encode() in kept or words in text_of(world) for words in gone)
        assert gone[-1] not in " ".join(shown(world, gone[-1]))
        assert "[erased]" in text_of(world) and "Rain drummed" in text_of(world)
        path.write_text(BOOK + "\nTom Reed went to the quay.\n", encoding="utf-8")
        import_files(world, path, sync=True)


def test_a_model_s_reading_keeps_the_text_too():
    def model(prompt, schema):
        tom = {"id": "person:tom", "kind": "person", "name": "Tom Reed"}
        return {"entities": [tom], "facts": []}

    world = World(model=model)
    world.ingest(BOOK)
    world.model = None
    assert [(p.told_at, p.scene, p.line) for p in paragraphs(world)][2:] == [(1, 2, 9), (2, 1, 13)]
    assert [m.line for m in world.mentions("person:tom")] == [9, 13]
    assert shown(world, "password")[0].startswith("line 13 (chapter 2)")
    assert "swordfish" not in text_of(world, told_as_of=1)


def test_a_play_shows_its_speeches(tmp_path):
    play = "INT. MILL - DAY\n\nADA\nWho goes there?\n\nBO\nSwordfish.\n"
    (tmp_path / "play.fountain").write_text(play)
    with World(tmp_path / "play.world") as world:
        import_files(world, tmp_path / "play.fountain")
        (source,) = shown(world, "swordfish")
    assert source.startswith("play.fountain:3 (") and "MILL" in source.upper()
    assert source.endswith("“Ada: Who goes there? / Bo: Swordfish.”")
