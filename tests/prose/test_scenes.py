"""Scenes, exits and time phrases in prose. The cases share one world, a chapter to each."""

from collections import defaultdict

import pytest

from fabulog import World

pytest.importorskip("en_core_web_sm")

PHRASES = {
    "Ada came on Tuesday morning.": ["scene: Tuesday"],
    "It was the night of Friday the ninth of May.": ["scene: Friday the ninth of May"],
    "On March 3rd, 1923, Ada sailed.": ["scene: the 3rd of March 1923"],
    "Ada sat. About three weeks later Tom came.": ["scene: about three weeks later"],
    "Ada came on Monday and left two days later.": ["scene: Monday", "scene: two days later"],
    "Ada sat. Tom had come on Sunday.": ["event: Sunday"],
    "Ada sat. She was born in 1871.": ["event: 1871"],
    '"Tom left ten days ago," said Ada.': ["event: ten days ago"],
    '"It is Thursday," said Ada.': ["scene: Thursday"],
    "Ada sat. The years went by.": ["scene: years"],
    "Ada swam every Friday.": [],
    "Ada wore her Sunday hat.": [],
    "Ada would come on Monday or Tuesday.": [],
    "Ada smiled at June.": [],
    "Ada was ten years old.": [],
    "Ada knocked on the second door.": [],
    "Tom had come on Monday. The next day he fished.": ["event: Monday"],
}

TALK = '"Tea?" said Ada.\n\n"No," said Tom.\n\n"Yes," said Ben.\n\n'
STAY = '\n\n"He is cross," said Ada.\n\n"He always is," said Ben.\n\n'
AGAIN = '"More sugar," said Tom.'
GONE, WEEKDAY, DATE = ["acts_after_leaving"], ["wrong_weekday"], ["wrong_date"]
FINDINGS = {
    f"{TALK}Tom took his hat and left.{STAY}{AGAIN}": GONE,
    f"{TALK}Tom drove off.{STAY}Tom poured the milk.": GONE,
    f"{TALK}They watched Tom walk away.{STAY}{AGAIN}": GONE,
    f"{TALK}The door closed behind Tom.{STAY}{AGAIN}": GONE,
    f"{TALK}Tom went out.{STAY}Tom came back.\n\n{AGAIN}": [],
    f"{TALK}Tom went out.{STAY}An hour later the fire was low.\n\n{AGAIN}": [],
    f"{TALK}Tom went out.{STAY}The telephone rang.\n\n{AGAIN}": [],
    f'{TALK}Tom went out.{STAY}"More sugar," said Tom from the kitchen.': [],
    f"{TALK}Tom went out.{STAY}They went into the garden.\n\n{AGAIN}": [],
    f"{TALK}Tom left the spoon.{STAY}{AGAIN}": [],
    f"{TALK}Tom nearly went out.{STAY}{AGAIN}": [],
    f'{TALK}Tom went out.\n\nTom crossed the yard.\n\n"Cold," said Ben.\n\n"Very."\n\n{AGAIN}': [],
    "Ada came on Monday. Two days later, on Friday, she left.": WEEKDAY,
    "Ada came on Monday. Two days later, on Wednesday, she left.": [],
    "Ada came on Monday. For many days it rained. The next day, Friday, she left.": [],
    "Ada came on Monday. That night she woke. The next day was Saturday.": WEEKDAY,
    'It was Monday.\n\n"Tomorrow is Friday," said Ada.': WEEKDAY,
    "The barn burned on the third of May. For days it smoked. "
    "On the sixth, two weeks after the barn burned, Ada wept.": DATE,
    "The ship sank on Monday. One day it blew. On Thursday, three days after it sank, we ate.": [],
    "Ada resigned on Monday. One day Tom resigned too. "
    "On Friday, two days after Tom resigned, it rained.": [],
}
TEXTS = [*PHRASES, *FINDINGS]


@pytest.fixture(scope="module")
def book():
    world = World()
    chapters = (f"Chapter {n}\n\n{text}" for n, text in enumerate(TEXTS, 1))
    facts = world.ingest("\n\n".join(chapters)).facts
    scenes = {fact.entity for fact in facts if (fact.attribute, fact.value) == ("kind", "scene")}
    phrases, findings = defaultdict(list), defaultdict(list)
    for fact in facts:
        if fact.attribute == "time_phrase":
            kind = "scene" if fact.entity in scenes else "event"
            phrases[TEXTS[fact.told_at - 1]].append(f"{kind}: {fact.value}")
    for finding in world.check():
        if finding.check in (*GONE, *WEEKDAY, *DATE):
            findings[TEXTS[max(fact.told_at for fact in finding.facts) - 1]].append(finding.check)
    return phrases, findings


@pytest.mark.parametrize("text", PHRASES)
def test_a_phrase_dates_a_scene_or_an_event_of_its_own(book, text):
    assert book[0][text] == PHRASES[text]


@pytest.mark.parametrize("text", FINDINGS)
def test_a_slip_is_told_from_what_only_looks_like_one(book, text):
    assert book[1][text] == FINDINGS[text]


def test_people_who_talk_are_together_until_one_leaves():
    world = World()
    world.ingest(f"Ada sat in the kitchen.\n\n{TALK}Tom left.{STAY}")
    assert world.query("scene(_S, Place, _From, _To)").rows == [("place:kitchen",)]
    assert world.query("together(person:ada, Who)").rows == [("person:ben",)]
    met = world.query("met(person:tom, Who, Place, _T)").rows
    assert met == [("person:ada", "place:kitchen"), ("person:ben", "place:kitchen")]


def test_a_flashback_is_earlier_and_the_story_comes_back_from_it():
    world = World()
    world.ingest(
        "# Chapter 1: Spring, 1921\n\nTom died. Ada was born in 1860.\n\n"
        '# Chapter 2: The Mill, 1879\n\nTom opened the gate.\n\n"Come in," said Tom.\n\n'
        "# Chapter 3\n\nAda was sixty-one years old.\n\n"
        "# Chapter 4\n\nAda was seventy years old."
    )
    found = [(each.check, each.message[:21]) for each in world.check()]
    assert found == [("age_mismatch", "Ada is said to be 70,")]
