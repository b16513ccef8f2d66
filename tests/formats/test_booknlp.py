import re
from pathlib import Path

import pytest

from fabulog import BadFile, Rejected, World
from fabulog.formats import import_files
from fabulog.log.places import Places
from fabulog.sources.books.booknlp.spacing import detokenised, spoken
from fabulog.verbs.reads.manuscript import paragraphs_in
from fabulog.world.access import reading

ENTITIES = """COREF|start_token|end_token|prop|cat|text
7|0|1|PROP|PER|Ada Byron
7|5|5|PRON|PER|She
7|9|9|PROP|PER|Ada
7|390|390|PROP|PER|Ada
7|391|391|PROP|PER|Ada!--what
8|20|21|PROP|PER|Mr. Bo
9|30|30|PROP|GPE|London
10|40|41|NOM|PER|the cook
11|50|50|PROP|PER|Ada
12|60|60|PRON|PER|he
""".replace("|", "\t")
QUOTES = """quote_start|quote_end|mention_start|mention_end|mention_phrase|char_id|quote
10|15|9|9|Ada|7|" Tea , and an open mark
22|25|20|21|Mr. Bo|8|" No . "
300|305|40|41|the cook|10|" Ready . "
310|315|60|60|he|12|" Good . "
395|399|None|None|None|None|" Who ? "
""".replace("|", "\t")


@pytest.fixture
def book(tmp_path):
    def load(*given, entities=ENTITIES, quotes=QUOTES):
        for suffix, text in (("entities", entities), ("quotes", quotes)):
            if text is not None:
                (tmp_path / f"tea.{suffix}").write_bytes(text.encode())
        world = World()
        import_files(world, [tmp_path / f"tea.{suffix}" for suffix in given or ["quotes"]])
        return world

    return load


def facts(world):
    return world.query("fact(_I, E, A, V), told_at(_I, N), status(_I, S)").rows


def test_characters_and_aliases(book):
    world = book()
    assert world.query("state(W, name, N)").rows == [
        ("person:ada", "Ada"),
        ("person:mr_bo", "Mr. Bo"),
        ("person:speaker_12", "Unnamed speaker 1"),
        ("person:the_cook", "the cook"),
    ]
    assert world.query("state(W, alias, A)").rows == [("person:ada", "Ada Byron")]
    assert {row[-1] for row in facts(world)} == {"inferred"}


def test_speeches(book):
    world = book()
    assert [(event.t, event.agents, event.patients) for event in world.events(kind="speech")] == [
        (10, ["person:ada"], []),
        (22, ["person:mr_bo"], ["person:ada"]),
        (300, ["person:the_cook"], []),
        (310, ["person:speaker_12"], ["person:the_cook"]),
        (395, [], []),
    ]
    assert world.state("event:tea_speech_0001", "text").value == "Tea, and an open mark"
    assert world.state("event:tea_speech_0002", "text").value == "No."
    assert [len(world.events(told_as_of=step)) for step in (1, 20, 40)] == [0, 2, 5]


@pytest.mark.parametrize("given", [["entities"], ["entities", "quotes"], ["quotes", "entities"]])
def test_either_file_brings_the_book_once(book, given):
    world, alone = book(*given), book()
    assert (facts(world), world.head) == (facts(alone), alone.head)


def test_a_row_is_cited_in_the_table_that_it_came_from(book):
    with reading(book(), {}) as view:
        places = Places(view.reasoner.log).of_rows().values()
    assert {Path(place).name for place in places} >= {"tea.entities:2", "tea.quotes:2"}
    assert all(place.count("tea.") == 1 for place in places)


def test_a_file_without_its_sibling(book, tmp_path):
    assert book(entities=None).events()[1].agents == ["person:mr_bo"]
    [warning] = import_files(World(), tmp_path / "tea.quotes").warnings
    assert "no .entities file beside it" in warning


def test_a_table_that_a_spreadsheet_saved(book):
    resaved = QUOTES.replace('" No . "', '""" No . """').replace("char_id", "Char ID")
    assert facts(book(quotes=f"\ufeffTea\n\n{resaved}\t\t\n".replace("\n", "\r\n"))) == facts(
        book()
    )


def test_faults_name_their_place(book):
    with pytest.raises(Rejected, match=r"tea.entities:3.*start_token must be a whole number"):
        book(entities=ENTITIES.replace("\t5\t5", "\tfive\t5"))
    with pytest.raises(Rejected, match=r"tea.quotes:7.*2 cells, not 7"):
        book(quotes=QUOTES + "1\t2\n")
    with pytest.raises(BadFile, match="with tabs"):
        book(quotes="a,b\n")


def test_emma(shared):
    import_files(world := World(), shared / "data" / "158_emma.entities")
    speeches = world.events(kind="speech")
    assert len(speeches) == 2106
    assert sum(speech.agents == ["person:emma"] for speech in speeches) == 593
    assert world.refer("Jane Fairfax").entity_id == "person:miss_fairfax"
    assert world.refer("she").entity_id is None


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        ("“ I can not -- I do n't know , ma'am . ”", "I cannot--I don't know, ma'am."),
        ("“ _ We _ like Mr. Bo 's good - humoured dog ! ”", "We like Mr. Bo's good-humoured dog!"),
        ("“ ' Tis the word ' success , ' ( I think ) ”", "'Tis the word 'success,' (I think)"),
        ("cried--“It is the Coles ' house ; £ 5 ? ”--She", "It is the Coles' house; £5?"),
        ('" She ’s said " no " twice . "', 'She’s said "no" twice.'),
        ("‘ I ’ll go . ’", "I’ll go."),
    ],
)
def test_quotations_read_as_they_were_written(tokens, written):
    assert spoken(detokenised(tokens)) == written


NOVEL = """CHAPTER I

Ada came down to the hall before anyone was awake, and she waited there.

“I can not stay - not now,” said Ada.

CHAPTER II

Jean-Luc had hidden the _amber_ key in the well, and told nobody of it.

“The key is gone,” said Jean-Luc."""


@pytest.fixture
def novel(tmp_path):
    found = list(re.finditer(r"[^\W_]+|\S", NOVEL))
    words = [each[0] for each in found]
    tokens = ["paragraph_ID\tword\tbyte_onset\tbyte_offset"] + [
        "\t".join(map(str, [NOVEL.count("\n\n", 0, m.start()), m[0], *m.span()])) for m in found
    ]
    entities = ENTITIES.splitlines()[:1] + [
        f"{who}\t{n}\t{n + name.count(' ')}\tPROP\tPER\t{name}"
        for who, name in enumerate(["Ada", "Jean - Luc"])
        for n, word in enumerate(words)
        if word == name.split()[0]
    ]
    marks = [n for n, word in enumerate(words) if word in "“”"]
    quotes = QUOTES.splitlines()[:1] + [
        f"{a}\t{b}\t0\t0\the\t{who}\t{' '.join(words[a : b + 1])}"
        for who, (a, b) in enumerate([marks[:2], marks[2:]])
    ]
    for suffix, rows in (("tokens", tokens), ("entities", entities), ("quotes", quotes)):
        (tmp_path / f"key.{suffix}").write_text("\n".join(rows), encoding="utf-8")
    return tmp_path / "key.quotes"


def kept(world, **limits):
    with reading(world, limits) as view:
        return [(each.told_at, each.text) for each in paragraphs_in(view)]


def test_tokens_give_the_text_and_its_chapters(novel):
    import_files(world := World(), [novel, novel.with_suffix(".entities")])
    paragraphs = [each for each in NOVEL.replace("_", "").split("\n\n") if "CHAPTER" not in each]
    assert kept(world) == list(zip([1, 1, 2, 2], paragraphs, strict=True))
    assert kept(world, told_as_of=1) == kept(world)[:2]
    assert len(world.events(told_as_of=1)) == 1
    assert world.state("event:key_speech_0001", "text").value == "I can not stay - not now,"
    answer = str(world.ask('who says "the key is gone"'))
    assert "Jean-Luc (a model's guess)" in answer
    assert "Jean-Luc" not in str(world.ask('who says "the key is gone"', told_as_of=1))
    early = str(world.bible(told_as_of=1))
    assert "a model's guess" in early
    assert "Jean" not in early
    assert 'data-speaker="Jean-Luc" data-guess>The key is gone,<' in world.report()


def test_sync_follows_the_tokens_as_they_come_and_go(novel):
    tokens, away = novel.with_suffix(".tokens"), novel.with_suffix(".away")
    tokens.rename(away)
    import_files(world := World(), novel)
    without = {row[:-2] for row in facts(world)}
    away.rename(tokens)
    import_files(world, novel, sync=True)
    assert (len(kept(world)), len(world.events(told_as_of=2))) == (4, 2)
    tokens.unlink()
    import_files(world, novel, sync=True)
    assert (kept(world), len(world.events(told_as_of=2))) == ([], 0)
    assert without <= {row[:-2] for row in facts(world)}


def test_tokens_of_another_run_are_refused(novel):
    tokens = novel.with_suffix(".tokens")
    tokens.write_bytes(tokens.read_bytes().replace(b"stay", b"go"))
    with pytest.raises(BadFile, match=r"key.tokens has other words than .*key.quotes:2"):
        import_files(World(), novel)
