"""Words for kin, and what chains of them come to."""

import random
from itertools import pairwise

import pytest

from fabulog import World
from fabulog.formats import import_files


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


@pytest.mark.parametrize("word", ["person", "season", "godmother", "ex_wife", "only_child"])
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


def _true_ties():
    """Every everyday tie in four generations of one family, as {who: {relative: word}}."""
    births = {"ab": "cde", "fg": "hi", "ch": "jkl", "dm": "no", "pi": "qr", "js": "tu", "vl": "wx"}
    women = set("acdfijlnqtw")
    ties = {who: {} for who in "abcdefghijklmnopqrstuvwx"}

    def tie(who, other, words, back):
        ties[who][other] = words.split()[other not in women]
        ties[other][who] = back.split()[who not in women]

    parents = {child: couple for couple, children in births.items() for child in children}
    spouse = {a: b for couple in births for a, b in (couple, couple[::-1])}
    for who in ties:
        if who in spouse:
            tie(who, spouse[who], "wife husband", "wife husband")
            for other in parents.get(spouse[who], ""):
                tie(who, other, "mother-in-law father-in-law", "daughter-in-law son-in-law")
            for other in births.get(parents.get(spouse[who]), "").replace(spouse[who], ""):
                tie(who, other, *["sister-in-law brother-in-law"] * 2)
        for parent in parents.get(who, ""):
            tie(who, parent, "mother father", "daughter son")
            for other in births[parents[who]].replace(who, ""):
                tie(who, other, "sister brother", "sister brother")
            for other in parents.get(parent, ""):
                tie(who, other, "grandmother grandfather", "granddaughter grandson")
            for other in births.get(parents.get(parent), "").replace(parent, ""):
                tie(who, other, "aunt uncle", "niece nephew")
                for child in (c for couple in births if other in couple for c in births[couple]):
                    tie(who, child, "cousin cousin", "cousin cousin")
    return ties


def test_the_true_relation_is_always_among_those_allowed():
    ties, chance, stories = _true_ties(), random.Random(26), []
    while len(stories) < 80:
        chain = [chance.choice(sorted(ties))]
        for _ in range(chance.randint(2, 6)):
            chain.append(chance.choice(sorted(ties[chain[-1]])))
        if len(set(chain)) == len(chain) and chain[-1] in ties[chain[0]]:
            stories.append(chain)
    world = family(
        ", ".join(
            f"{a}{n} {ties[a][b].replace('-', '_')} {b}{n}"
            for n, chain in enumerate(stories)
            for a, b in pairwise(chain)
        )
    )
    for n, (first, *rest) in enumerate(stories):
        ends = {"A": f"person:{rest[-1]}{n}", "B": f"person:{first}{n}"}
        allowed = {words for (words,) in world.query("may_be_kin(A, B, As)", params=ends).rows}
        truth = ties[first][rest[-1]]
        sexless = ties[rest[-2]][rest[-1]] == "cousin"
        assert allowed if sexless else truth in allowed, (first, rest, truth, allowed)


def test_a_sheet_may_have_any_kin_word_as_a_header(tmp_path):
    sheet = tmp_path / "cast.csv"
    sheet.write_text('Name,Grandsons,Mother-in-law,Cousins,Twin\nAda,"Bo, Cy",Di,3,yes\n')
    world = World()
    import_files(world, sheet)
    assert world.query("kin(Who, Relation, person:ada)").rows == [
        ("person:bo", "grandchild"),
        ("person:cy", "grandchild"),
        ("person:di", "parent-in-law"),
    ]
