"""The graph of each sentence's words, as a world gives it back."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy

# Links as "head role word", by lemma. One that starts with "-" must be absent.
LINKS = {
    "Ada handed Tom the lamp.": ["hand agent ada", "hand to tom", "hand patient lamp"],
    "The lamp was broken by a stone.": ["break agent stone", "break patient lamp"],
    "There was once a farmer who had seven sons and one daughter.": [
        "be existent farmer", "have agent farmer", "have patient daughter", "son number seven",
    ],
    "There lived on a headland, in the north, a burner named Nils.": [
        "live agent burner", "burner is nils", "-live time burner",
    ],
    "The youngest was called Assipattle.": ["young is assipattle"],
    "Tom, the miller, lived in a hut at the foot of the hill.": [
        "tom is miller", "live in hut", "foot of hill",
    ],
    "Ada went to town to buy bread.": ["go purpose buy", "buy agent ada"],
    "Tom wept, for nobody loved him.": ["weep cause love"],
    "It was so cold that the lake froze.": ["freeze cause be", "-be content freeze"],
    "When the bell rang, Ada shut the gate.": ["shut when ring"],
    "The king mourned a long time.": ["mourn time time", "-mourn patient time"],
    "There was a king whose wife had died.": ["wife owner king", "-die patient king"],
    "Then he went into the back and made me tea in the right mug.": ["make to me", "-me is tea"],
    "Ada caught sight of a ship.": ["see of ship", "see agent ada", "-catch patient ship"],
    "Tom made his home in the forest.": ["live in forest", "make patient home"],
    "It was Nell who found the daybooks, in the cider house, behind the press.": ["find in house"],
    "He had won the salver for his onions eleven times.": ["win time time", "-onion is time"],
    "A child named Pell was the first to let down a bucket.": ["let agent child"],
    "The sisters came home. They wept.": ["they same sister"],
    "A blue bull stood in the field. Ada fed the bull.": ["bull same bull"],
    '"I sold the boat," said the fox.': ["say agent fox", "say content sell", "i same fox"],
}  # fmt: skip
MODES = {
    "Ada did not steal it.": ("steal", "denied"),
    "Ada wanted to sail.": ("sail", "supposed"),
    "She had to herd the cows.": ("herd", "narrated"),
    "She did not have to milk the goats.": ("milk", "supposed"),
    "Albert was seen to shake his hand.": ("shake", "narrated"),
    "Every morning he would walk to the mill.": ("walk", "narrated"),
    "If it rained, he would always ride.": ("ride", "supposed"),
    '"I burned the letter," said Ada.': ("burn", "said"),
}
BOOK = """# Chapter 1

Ada Finch hid a brass key under the mat. Tom Reed mended the gate.

# Chapter 2

"I poisoned the well," said Tom. Ada went to the barn. She sharpened a scythe.
"""
LINKED = (
    "text_word(Lemma, _H), text_link(_H, Role, _N), text_lemma(_N, Other), text_place(_H, _, Line)"
)


@pytest.fixture(scope="module")
def samples():
    world = World()
    world.ingest("\n\n".join([*LINKS, *MODES]))
    return world


@pytest.fixture
def book(tmp_path):
    (path := tmp_path / "book.md").write_text(BOOK, "utf-8")
    import_files(world := World(), path)
    return world, path


def phrases(world, verb, role="patient", **limits):
    goal = f"text_word({verb}, _V), text_link(_V, {role}, _N), text_phrase(_N, Words)"
    return [words for (words,) in world.query(goal, **limits)]


@pytest.mark.parametrize("sentence", LINKS)
def test_links(samples, sentence):
    line = 1 + 2 * list(LINKS).index(sentence)
    for link in LINKS[sentence]:
        head, role, other = link.lstrip("-").split()
        found = set(map(tuple, samples.query(LINKED.replace("Lemma", f'"{head}"'))))
        assert ((role, other, line) in found) != link.startswith("-"), link


@pytest.mark.parametrize("sentence", MODES)
def test_modes(samples, sentence):
    verb, mode = MODES[sentence]
    assert list(samples.query(f"text_word({verb}, _V), text_mode(_V, Mode)")) == [(mode,)]


def test_words_numbers_referents_and_speakers(samples, book):
    world, _ = book
    assert list(samples.query("text_word(son, _N), text_number(_N, Count)")) == [(7,)]
    assert ("seven sons and one daughter",) in list(
        samples.query("text_word(son, _N), text_words(_N, listed, Words)")
    )
    assert phrases(world, "hide") == ["a brass key"]
    agent = "text_word(sharpen, _V), text_link(_V, agent, _N), text_referent(_N, Who)"
    assert list(world.query(agent)) == [("person:ada_finch",)]
    speaker = "text_word(poison, _V), text_speaker(_V, Who)"
    assert list(world.query(speaker)) == [("person:tom_reed",)]
    assert len(world.query("text_word(finch, N)")) == 1
    assert len(world.query("text_mention(person:ada_finch, N)")) == 3


def test_a_proof_quotes_the_sentence(book):
    proof = str(book[0].why("text_word(sharpen, V)"))
    assert "2, line 7: “She sharpened a scythe.”" in proof


def test_nothing_is_found_beyond_a_limit_even_by_its_number(book):
    world, _ = book
    ((node,),) = world.query("text_word(sharpen, V)")
    ((early,),) = world.query("text_word(hide, _V), text_time(_V, T)")
    goals = ["text_lemma({}, X)", "text_words({}, E, X)", "text_link({}, R, X)", "text_mode({}, X)"]
    limits = {
        "told_as_of": 1,
        "as_of": early,
        "asserted_as_of": 0,
        "frame": "knows:person:tom",
    }
    for axis, limit in limits.items():
        assert not phrases(world, "sharpen", **{axis: limit})
        for goal in goals:
            assert world.query(goal.format(node)), goal
            assert not world.query(goal.format(node), **{axis: limit}), (goal, axis)
    assert phrases(world, "hide", told_as_of=1) == ["a brass key"]
    assert not world.query('text_lemma("key", X)')


def test_it_follows_an_edit_a_dump_and_an_erasure(book):
    world, path = book
    assert not phrases(world, "sharpen", "adverb")
    path.write_text(BOOK.replace("a scythe", "a scythe noisily"), "utf-8")
    import_files(world, path, sync=True)
    copy = World()
    copy.restore(world.dump())
    assert phrases(world, "sharpen", "adverb") == phrases(copy, "sharpen", "adverb") == ["noisily"]
    world.erase("person:ada_finch")
    import_files(world, path, sync=True)
    assert not phrases(world, "sharpen") and phrases(world, "mend") == ["the gate"]
    assert "noisily" not in "".join(world.dump())
