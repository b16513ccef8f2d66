"""Words for kin, and what chains of them come to."""

import pytest

from fabulog import World


def family(ties):
    world = World(rules=".use kinship.")
    rows = [tie.split() for tie in ties.split(", ")]
    world.ingest_structured(
        [{"entity": f"person:{a}", "attribute": k, "value": f"person:{b}"} for a, k, b in rows]
    )
    return world


def related(world, who, other):
    return [words for (words,) in world.query(f"related(person:{who}, person:{other}, As)").rows]


@pytest.mark.parametrize(
    ("word", "words", "back"),
    [
        ("grandson", "grandson", "grandparent"),
        ("great_great_granny", "great-great-grandmother", "great-great-grandchild"),
        ("mum", "mother", "child"),
        ("elder_sister", "sister", "sibling"),
        ("half_brother", "half-brother", "half-sibling"),
        ("stepmother", "stepmother", "stepchild"),
        ("step_sister", "stepsister", "stepsibling"),
        ("step_grandfather", "step-grandfather", "step-grandchild"),
        ("mother_in_law", "mother-in-law", "child-in-law"),
        ("brothers_in_law", "brother-in-law", "sibling-in-law"),
        ("great_aunt", "great-aunt", "great-niece or nephew"),
        ("uncle_by_marriage", "uncle by marriage", "niece or nephew by marriage"),
        ("second_cousin", "second cousin", "second cousin"),
        ("cousin_once_removed", "cousin once removed", "cousin once removed"),
        ("niece_of", "aunt or uncle", "niece"),
    ],
)
def test_a_word_is_read_from_both_ends(word, words, back):
    world = family(f"a {word} z")
    assert (related(world, "z", "a"), related(world, "a", "z")) == ([words], [back])


@pytest.mark.parametrize("word", ["person", "season", "godmother", "ex_wife", "mother_tongue"])
def test_other_words_are_no_ties(word):
    assert family(f"a {word} z").query("kin(A, Relation, B)").rows == []


@pytest.mark.parametrize(
    ("ties", "words"),
    [
        ("a sister b, b mother z", "mother"),
        ("a granddaughter b, b brother z", "grandson"),
        ("a uncle b, b father z", "grandfather"),
        ("a mother b, b father c, c son z", "uncle"),
        ("a son_in_law b, b wife z", "daughter"),
        ("a wife b, b sister c, c mother z", "mother-in-law"),
        ("a stepfather b, b wife z", "mother"),
        ("a son b, b grandmother z", "mother or mother-in-law"),
        ("a grandson b, b father z", "son or son-in-law"),
        ("a grandmother b, b son z", "father or uncle"),
        ("a grandmother b, b son z, a father c", "uncle"),
        ("a mother b, b grandson z", "son or nephew"),
        ("a wife b, b son z", "son or stepson"),
        ("a father b, b wife z", "mother or stepmother"),
        ("a father b, b wife z, a mother c", "stepmother"),
        ("a mother b, b wife z", "mother or stepmother"),
        ("a son b, b mother z", "wife or partner"),
        ("a half_sister b, b mother z", "mother or stepmother"),
        ("a stepmother b, b son z", "half-brother or stepbrother"),
        ("a father b, b son z, a mother c, z mother d", "half-brother"),
        ("a sister b, b mother z, a mother c", "stepmother"),
        ("a cousin b, b grandmother z", "grandmother or relative by marriage"),
        ("a wife z, a father b, z father c, b brother c", "cousin"),
        ("a sister b, b husband c, c mother z", None),
    ],
)
def test_what_a_chain_allows(ties, words):
    assert related(family(ties), "z", "a") == ([words] if words else [])


def test_each_possibility_is_a_row():
    rows = family("a wife b, b son z").query("may_be_kin(person:z, person:a, As)").rows
    assert rows == [("son",), ("stepson",)]


def test_the_named_relations_hold_only_what_is_sure():
    world = family("a grandson b, b sister c, c aunt d, d son e, a wife f")

    def pairs(name):
        return {a[-1] + b[-1] for a, b in world.query(f"{name}(A, B)").rows}

    assert pairs("grandparent") == pairs("ancestor") - {"de"} == {"ab", "ac"}
    assert pairs("aunt_or_uncle") == {"db", "dc"}
    assert pairs("cousin") == {"be", "eb", "ce", "ec"}


def test_several_kin_of_one_kind_are_no_dispute():
    world = family("a grandson b, a grandson c, d mother_of a, d mother_of e")
    assert list(world.check()) == []
    assert world.state("person:a", "grandson").values == ["person:b", "person:c"]


def test_a_circle_of_parents_ends():
    assert related(family("a mother b, b mother a, b son z"), "z", "a")
