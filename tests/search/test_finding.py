import json

import pytest

from fabulog import BadArgument, World
from support.testimony import put, say

ME = {"entity": "person:user"}


def values(found):
    return [one.value for one in found]


def snippets(world, text, **more):
    return [hit.snippet for hit in world.search(text, **more)]


def topic(text):
    return [any(word in text for word in words) for words in (("dog", "hound"), ("car", "van"))] + [
        0.1
    ]


def test_partial_matches_rank_by_the_rarer_words():
    world = World()
    texts = ["The blue door.", "A blue stone was stolen.", "Blue sky.", "Stones.", "A goose."]
    for text in texts:
        world.add_evidence(text)
    found = snippets(world, "Who steals blue stones at night?")
    assert found[:2] == [texts[1], texts[3]] and set(found[2:]) == {texts[0], texts[2]}
    assert snippets(world, "?!") == snippets(world, "blue", limit=0) == []


def test_long_evidence_gives_the_part_that_matched_once():
    world = World()
    world.add_evidence("It rained. " * 500 + "Ada hid the key. " + "It rained. " * 500)
    assert ["Ada hid the key." in text and len(text) < 410 for text in snippets(world, "key")] == [
        True
    ]
    assert len(world.search("rain")) == 1


def test_one_character_is_a_word_in_a_script_without_spaces():
    world = World()
    world.add_evidence("鍵を箱に入れた")
    assert world.search("箱") and not world.search("犬")


def test_recall_covers_claims_facts_and_evidence():
    world = World()
    say(world, "peanuts", attribute="allergic_to", **ME)
    put(world, "peanut butter", attribute="avoids", **ME)
    note = world.add_evidence("No peanuts on the flight, please.")
    world.add_evidence(b"\xffpeanuts")
    found = {one.kind: one for one in world.recall("peanut")}
    assert {kind: (one.actor, one.value, one.validity) for kind, one in found.items()} == {
        "claim": ("person:ada", "peanuts", "unknown"),
        "fact": (None, "peanut butter", "validated"),
        "evidence": (None, "No peanuts on the flight, please.", "unknown"),
    }
    assert found["evidence"].claim == note and found["fact"].why().facts
    assert [one.kind for one in world.brief("peanut").known] == ["fact", "evidence"]
    assert '- person:user avoids "peanut butter" at 1' in world.brief("peanut").text
    json.dumps(world.recall("peanut").to_dict())


def test_an_old_fact_is_outdated_and_a_withdrawn_one_is_gone():
    world = World()
    for time, city in enumerate(["Paris", "Oslo", "Oslo"], 1):
        put(world, city, time, attribute="lives_in", **ME)
    world.retract(put(world, "Rome", 4, attribute="lives_in", **ME))
    world.declare("lives_in", arity="functional")
    found = [(one.value, one.validity) for one in world.recall("where does the user live")]
    assert found == [("Oslo", "validated"), ("Paris", "outdated")]
    assert "(no longer so)" in world.brief("Paris").text
    assert values(world.recall("lives", as_of=1)) == ["Paris"]


def test_a_fact_under_a_merged_id_or_in_a_set_still_holds():
    world = World()
    world.declare("likes", arity="set_valued")
    for who, food in (
        ("person:a", "figs"),
        ("person:b", "figs and dates"),
        ("person:b", "fig jam"),
    ):
        put(world, food, entity=who, attribute="likes")
    world.merge("person:a", "person:b")
    assert [one.validity for one in world.recall("fig")] == ["validated"] * 3


@pytest.mark.parametrize("embed", [False, topic])
@pytest.mark.parametrize("limit", ["told_as_of", "asserted_as_of"])
def test_no_score_depends_on_what_lies_beyond_a_limit(limit, embed):
    world = World(embed=embed)
    say(world, "a red dog", told_at=1)
    put(world, "a red car", attribute="size", told_at=1)
    limits = {limit: 2}
    before = world.recall("red dog", **limits).to_dict()
    say(world, "dog dog", attribute="shape", told_at=3)
    put(world, "red dog", attribute="weight", told_at=3)
    world.add_evidence("The dog was red.")
    assert len(before) == 2 and world.recall("red dog", **limits).to_dict() == before
    assert len(world.recall("red dog")) == 5


def test_a_mind_recalls_no_evidence_and_no_other_frame():
    world = World()
    put(world, "red")
    put(world, "dark red", frame="knows:person:ada")
    world.add_evidence("It is red.")
    assert values(world.recall("red", frame="knows:person:ada")) == ["dark red"]


def test_a_limit_gives_the_start_of_the_whole_ranking():
    world = World()
    for number in range(12):
        say(world, "red " + "x " * number, attribute=f"k{number}", by=f"person:p{number % 3}")
        put(world, "red " + "x " * number if number % 3 else 0, attribute=f"k{number}")
    whole = [one.claim for one in world.recall("red", None)]
    assert len(whole) == 12
    for most in range(6):
        assert [one.claim for one in world.recall("red", most)] == whole[:most]


def test_a_brief_has_no_lesson_that_shares_one_stray_word():
    world = World()
    say(world, "new", attribute="state", confidence=0.9)
    put(world, "old", attribute="state")
    question = "Which new database suits the billing service and its nightly reports?"
    assert world.recall(question) and world.brief(question).lessons == []
    assert world.brief("Is the gem new?").lessons


def test_a_function_of_the_users_is_called_once_for_each_text():
    asked = []

    def embed(text):
        asked.append(text)
        return topic(text)

    world = World(embed=embed)
    world.add_evidence("a hound")
    assert snippets(world, "dog") == ["a hound"]
    world.add_evidence("a van")
    assert snippets(world, "car") == ["a van"]
    assert asked == ["dog", "a hound", "car", "a van"]
    assert snippets(world, "car", embed=False) == []
    with world.suppose([]) as supposed:
        assert snippets(supposed, "car") == ["a van"]


@pytest.mark.parametrize("bad", [None, [0, 0, 0], [1, 2], [float("nan")] * 3])
@pytest.mark.parametrize("spoilt", ["vans", "a van"])
def test_a_text_with_no_sound_vector_is_still_found_by_words(bad, spoilt, caplog):
    world = World(embed=lambda text: bad if text == spoilt else topic(text))
    world.add_evidence("a hound")
    world.add_evidence("a van")
    assert snippets(world, "vans") == ["a van"] and "by words alone" in caplog.text


def test_embed_is_checked():
    world = World()
    for call in (
        World,
        lambda **how: world.search("x", **how),
        lambda **how: world.recall("x", **how),
    ):
        with pytest.raises(BadArgument, match="embed must be a function"):
            call(embed="a model")


def test_the_instruments_stem_and_list_no_packs_rules():
    world = World(rules=".use reputation. bright(X) :- state(X, color, red).")
    put(world, "red")
    supply = world.instruments(seeds="gems", embed=False).supply
    assert [view.name for view in supply.views] == ["bright"] and supply.seeds[0].passed == 1
