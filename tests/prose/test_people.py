"""Who is who: names, roles, relatives and pronouns, through `mentions`."""

from collections import defaultdict

import pytest

from fabulog import World
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy

VILLAGE = """\
Margaret Thorne opened the shop in Cobbler Lane. She counted the till.

"Good morning, Miss Thorne," said Inspector Quill. He shook his umbrella.

"You are early, Jimmy," said Peggy.

Detective Inspector James Quill smiled. The inspector wiped his boots. Quill sat down.

Oliver Dunn, the baker, came in from Cobbler Lane. "Rain again," said the baker.

"So it is," said the landlady. Nobody answered.

Mr. Ash nodded. Mrs. Ash frowned. His wife was never pleased.

Hilda Marsh laughed. Her mother had warned her.

Theodora Vane, known as Bunty, waved. Bunty was always late.
"""


def people_in(text):
    world, found = World(), defaultdict(set)
    world.ingest(text)
    for mention in world.mentions():
        if mention.entity.startswith("person:"):
            found[text[mention.start : mention.end]].add(mention.entity.removeprefix("person:"))
    return world, found


@pytest.fixture(scope="module")
def village():
    return people_in(VILLAGE)


@pytest.mark.parametrize(
    ("who", "mentions"),
    [
        ("margaret_thorne", ["Margaret Thorne", "Miss Thorne", "Peggy", "She"]),
        ("detective_inspector_james_quill", ["Inspector Quill", "Jimmy", "The inspector", "He"]),
        ("oliver_dunn", ["Oliver Dunn", "the baker"]),
        ("landlady", ["the landlady"]),
        ("mr_ash", ["Mr. Ash"]),
        ("mrs_ash", ["Mrs. Ash", "His wife"]),
        ("hilda_marshs_mother", ["Her mother"]),
        ("theodora_vane", ["Bunty"]),
    ],
)
def test_each_way_to_speak_of_someone_leads_to_them(village, who, mentions):
    assert {words: village[1][words] for words in mentions} == {w: {who} for w in mentions}


def test_a_street_and_nobody_are_not_people(village):
    assert not {"Cobbler Lane", "Nobody"} & set(village[1])


def test_those_with_no_name_are_called_something(village):
    world = village[0]
    assert world.state("person:landlady", "name").value == "the landlady"
    assert world.state("person:hilda_marshs_mother", "name").value == "Hilda Marsh's mother"


def test_a_nickname_is_a_guess_and_a_full_name_is_not(village):
    mentions = village[0].mentions("person:margaret_thorne")
    guessed = {VILLAGE[mention.start : mention.end]: mention.guessed for mention in mentions}
    assert guessed["Peggy"] and not guessed["Margaret Thorne"]


def test_namesakes_stay_apart():
    _, found = people_in(
        "Tom Reed met Thomas Hale. Eliza and Elizabeth laughed at the cat.\n\n"
        "Lucy Bell sang in the hall. Miss Bell smiled. Mrs. Bell wept.\n\n"
        "Henry Cole bowed. Mrs. Henry Cole curtsied."
    )
    pairs = [("Tom Reed", "Thomas Hale"), ("Eliza", "Elizabeth"), ("Lucy Bell", "Mrs. Bell")]
    for one, other in [*pairs, ("Henry Cole", "Mrs. Henry Cole")]:
        assert found[one] and found[other] and found[one] != found[other]


def test_someone_who_is_only_smiled_at_is_a_person():
    assert people_in("Simon Peake, the vicar, smiled at Ada. She waved.")[1]["She"] == {"ada"}


def test_the_narrator_is_the_one_who_is_only_called_by_name():
    _, found = people_in('I shut the door. Tom looked up.\n\n"Sit down, Nora," he said.\n\nI sat.')
    assert found["Nora"] == found["I"] == {"narrator"}


def test_a_relative_does_not_give_away_a_later_name():
    text = "# Chapter 1\n\nMr. Grey sighed. His mother wept.\n\n# Chapter 2\n\nSilas Grey smiled."
    assert people_in(text)[1]["His mother"] == {"mr_greys_mother"}


def test_a_misremembered_name_is_found_and_different_names_are_not():
    slips = [
        ("Mrs. Pennock", "Mrs. Pennick"),
        ("Dr. Halvorsen", "Dr. Halverson"),
        ("Mr. Whitlock", "Mr. Whitfield"),
        ("Bill Hardacre", "William Harbord"),
        ("Katherine", "Catherine"),
    ]
    others = ["Mr. Bellamy", "Mrs. Bellows", "Roberto", "Roberta", "Christopher", "Christina"]
    names = [*(pair[0] for pair in slips), *others, *(pair[1] for pair in slips)]
    world = World()
    world.ingest("\n\n* * *\n\n".join(f"{name} smiled at the cat." for name in names))
    found = sorted(f.message for f in world.check() if "two_spellings" in str(f))
    assert found == sorted(
        f"“{a}” and “{b}” look like two spellings of one name." for a, b in slips
    )


def test_a_subject_carries_on_from_the_sentence_before():
    text = (
        "Priya went out. Priya ran. Priya took the ball. Sandra took the key. She hid. She slept."
    )
    assert people_in(text)[1]["She"] == {"sandra"}


def test_she_is_the_last_woman_who_acted():
    text = "Priya picked up the lamp. Sandra picked the key up. She went to the hall."
    assert people_in(text)[1]["She"] == {"sandra"}


def test_someone_who_is_described_and_then_named_is_one_person():
    _, found = people_in(
        "A small boy sat on the step. He was crying.\n\n"
        '"Why, Emil!" said Ada.\n\nEmil looked up. Emil had lost the kitten.'
    )
    assert found["He"] == {"emil"}


def test_an_object_is_not_its_verbs_subject():
    assert people_in("Tom waited. Harry came in. Harry thanked him.")[1]["him"] == {"tom"}


def test_a_mention_has_its_title_and_initial_but_no_possessive_ending():
    _, found = people_in(
        "Mr. Adam J. Patch smiled at the cat. Adam Patch's hat was in the road, and Dr. Lee’s hand "
        "was cold."
    )
    assert set(found) == {"Mr. Adam J. Patch", "Adam Patch", "Dr. Lee"}
    assert found["Mr. Adam J. Patch"] == found["Adam Patch"]


def test_a_forename_after_a_title_is_no_slip_for_a_surname():
    world, _ = people_in(
        "Sherwin Cole smiled.\n\nMr. Sherwin sat down.\n\n* * *\n\nMr. Sheridan fed the cat."
    )
    assert not list(world.check())


def test_a_pet_name_that_is_only_called_out_goes_by_its_initial_and_a_city_is_nobody():
    _, found = people_in(
        "Harriet Vane sat down. Harriet smiled. Harriet sewed. Harriet sold the pearls to London."
        '\n\n"Sit by the wall, Hetty," said Mrs. Ash.'
    )
    assert found["Hetty"] == {"harriet_vane"} and "London" not in found


def test_a_stranger_who_gives_her_name_keeps_her_looks():
    world, _ = people_in(
        "A woman came in. She looked at me with gray eyes.\n\n"
        '"I\'m Lenore Castle," she said.\n\nI nodded.\n\n'
        "# Chapter 2\n\nLenore narrowed her brown eyes."
    )
    assert [(f.check, f.subject) for f in world.check()] == [
        ("changed_trait", "person:lenore_castle")
    ]


@pytest.mark.parametrize("date", ["On Monday", "Last Friday", "In April"])
def test_a_date_is_no_part_of_the_name_that_follows_it(date):
    world, found = people_in(f"{date} Ada Finch drove to the mill. June Ash met Ada there.")
    assert found == {"Ada Finch": {"ada_finch"}, "Ada": {"ada_finch"}, "June Ash": {"june_ash"}}
    assert world.query("state(_Scene, time_phrase, Phrase)").rows


def test_a_thing_that_has_a_verb_is_no_character():
    world, _ = people_in("Ada Finch opened the door. A lamp was burning. The ferry left.")
    assert world.query("participant(_, agent, obj:lamp)").rows
    assert world.query("character(Who)").rows == [("person:ada_finch",)]
