"""Details are read wherever they sit. All the sentences share one parse, a chapter to each."""

import re
from collections import defaultdict

import pytest

from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import parse
from fabulog.sources.books.reader.story import Story

pytest.importorskip("en_core_web_sm")

DETAIL = re.compile(
    r".*(colour|side|count|shape|length|handed)|material|height|build|age|born|trade|birthplace"
    r"|hometown|nationality|bald|has_.*|.*less|only_child|orphan|widowed|divorced"
    r"|.*married.*|brother|sister"
)
CAST = '"Good morning," said Ada. "Good morning," said Tom.'
# Each fact is "entity attribute value", with its mode if that is not narrated or said.
READ = {
    "Ada narrowed her pale green eyes.": "ada eye_colour green",
    "Ada's eyes were a cold blue-grey.": "ada eye_colour blue grey",
    "Ada had eyes of the deepest brown.": "ada eye_colour brown",
    "Tom watched the road with tired hazel eyes.": "tom eye_colour hazel",
    "Tom saw the blue of Ada's eyes.": "ada eye_colour blue",
    "Ada had her mother's grey eyes.": "ada eye_colour grey",
    "Ada's eyes were not blue.": "ada eye_colour blue denied",
    "Ada's eyes were red with weeping.": "",
    "Ada wiped her red-rimmed eyes.": "",
    "Ada's eyes were like blue glass.": "",
    "Ada's eyes followed the black cat.": "black_cat colour black",
    "Ada was a small woman with hair as white as salt.": "ada hair_colour white; ada height short",
    "Ada tugged at her auburn plait.": "ada hair_colour auburn",
    "Ada was a redhead.": "ada hair_colour red",
    "Ada's hair had once been black.": "ada hair_colour black remembered",
    "Ada combed her long, straight hair.": "ada hair_length long; ada hair_shape straight",
    "Tom stroked his ginger beard.": "tom beard_colour ginger",
    "Tom was completely bald.": "tom bald True",
    "Tom was a tall, gaunt man.": "tom build thin; tom height tall",
    "Tom lowered his portly frame into a chair.": "tom build fat",
    "Tom stood six feet two.": "tom height 6 ft 2 in",
    "Ada was five feet tall.": "ada height 5 ft",
    "Tom was short of money.": "",
    "Tom was taller than Ada.": "",
    "Tom ran a hand through his hair.": "tom has_hair True",
    "Tom had broken his left wrist.": "tom arm_injury_side left",
    "Tom's right arm was in a sling.": "tom arm_injury_side right",
    "The bullet hit Tom in the left thigh.": "tom leg_injury_side left",
    "Tom was blind in his right eye.": "tom eye_injury_side right",
    "Tom waved his good left arm.": "tom arm_injury_side right",
    "Ada had a scar on her left cheek.": "ada face_injury_side left; ada scar_side left cheek",
    "Ada had a tattoo on her right ankle.": "ada tattoo_side right ankle",
    "Ada was left-handed.": "ada left_handed True",
    "Tom had lost two fingers of his left hand.": "tom arm_injury_side left",
    "Tom's right sleeve was empty.": "tom arm_injury_side right",
    "Tom limped in, dragging his right leg.": "tom leg_injury_side right",
    "Ada put her right arm round the injured boy.": "",
    "Ada raised her left hand.": "",
    "Ada held the bandage in her right hand.": "",
    "Ada had three sons.": "ada has_child True; ada sons_count 3",
    "Ada had two grown-up daughters.": "ada daughters_count 2; ada has_child True",
    '"I have got two sisters," said Tom.': "tom has_sibling True; tom sisters_count 2",
    "Ada was the youngest of five.": "ada siblings_count 4",
    "Ada was only nineteen.": "ada age 19",
    "Ada was five-and-twenty.": "ada age 25",
    "Tom had just turned sixty.": "tom age 60",
    "Tom, aged eleven, opened the gate.": "tom age 11",
    "Tom was a man of fifty-two.": "tom age 52",
    "At forty, Tom was still afraid of geese.": "tom age 40",
    "Nine-year-old Tom opened the gate.": "tom age 9",
    '"I am thirty-three years old," said Ada.': "ada age 33",
    "Tom was quick for a man of seventy.": "tom age 70",
    "In all her eighty years, Ada had never flown.": "ada age 80",
    "It was Sunday, said Ada. It was her fortieth birthday.": "ada age 40",
    "Tom was nearly forty.": "",
    "When Tom was seven, the mill burned.": "",
    "At nineteen Tom went to sea.": "",
    "Tom was ten minutes late.": "",
    "Ada was born in Leeds in 1871.": "ada birthplace Leeds; ada born 1871",
    "Tom grew up in Cork.": "tom hometown Cork",
    "Tom was from Ohio.": "tom hometown Ohio",
    "Ada was French.": "ada nationality French",
    "Ada was born in March.": "",
    "Tom was a carpenter.": "tom trade carpenter",
    "Ada worked as a nurse.": "ada trade nurse",
    "Tom had been a sailor.": "tom trade sailor remembered",
    "Tom was a vet, not a magician.": "tom trade vet",
    "Tom was a fool.": "",
    "Ada was an only child.": "ada only_child True",
    "Ada had no brothers or sisters.": "ada only_child True",
    "Ada had no brothers.": "",
    "Tom had never married.": "tom never_married True",
    "Tom had no children.": "tom childless True",
    "Tom, a widower, lived alone.": "tom widowed True",
    "Ada wrote to her sister.": "ada has_sibling True",
    "Ada wrote to her sister-in-law.": "",
    "Tom was Ada's brother.": "ada brother tom",
    "Ada's mother had died in the war.": "ada motherless True",
    '"My father thinks so," said Ada.': "ada has_living_father True",
    '"Dad came yesterday," said Ada.': "ada has_living_father True",
    "Tom had buried his father in the spring.": "tom fatherless True",
    '"Sit down, my son," said Tom.': "",
    '"I was forty-two last birthday," said Tom.': "tom age 42",
    '"I grew up an only child," said Ada.': "ada only_child True",
    "Tom had no family, having been an only child.": "tom only_child True",
    '"I have been a nurse for years," said Ada.': "ada trade nurse",
    "Tom said that he was a plumber.": "tom trade plumber",
    "Tom rubbed his bad knee, the right one.": "tom leg_injury_side right",
    "Tom's wound was in the left shoulder.": "tom arm_injury_side left",
    "Ada's right hand was wrapped in gauze.": "ada arm_injury_side right",
    "The gate was painted green.": "gate colour green",
    "The fence had been painted green.": "",
}
COUNTS = {
    "Four soldiers came up the lane.": "soldier 4 some",
    "There were only two lamps.": "lamp 2 all",
    "Ada lit all six of the candles.": "candle 6 all",
    "Tom shut both doors.": "door 2 all",
    "The ship had a crew of twenty-four.": "crew 24 all",
    "Tom took the other two horses.": "",
    "Tom waited for three hours.": "",
    "Tom saw two or three boats.": "",
}


@pytest.fixture(scope="module")
def read():
    texts = [CAST, *READ, *COUNTS]
    book = "\n\n".join(f"Chapter {n}\n\n{text}" for n, text in enumerate(texts, 1))
    found = defaultdict(list)
    for reading in Story(parse(book_of(blocks_of(book))), {}).readings():
        found[texts[int(reading.chapter.place) - 1]].append(reading.item)
    return found


def shown(item):
    mode = [item["mode"]] if item["mode"] not in ("narrated", "said") else []
    words = [item["entity"], item["attribute"], item["value"], *mode]
    return " ".join(str(word).split(":")[-1] for word in words)


@pytest.mark.parametrize("text", READ)
def test_a_detail_is_read(read, text):
    details = [item for item in read[text] if DETAIL.fullmatch(item["attribute"])]
    meant = [item for item in details if item["mode"] != "figurative"]
    assert "; ".join(sorted(map(shown, meant))) == READ[text]


@pytest.mark.parametrize("text", COUNTS)
def test_a_count_is_read(read, text):
    counts = {item["entity"] for item in read[text] if item["value"] == "count"}
    fields = {item["attribute"]: item["value"] for item in read[text] if item["entity"] in counts}
    said = [str(fields[name]) for name in ("text", "number", "extent") if name in fields]
    assert " ".join(said) == COUNTS[text]
