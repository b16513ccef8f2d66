"""The reader's rules, on stored parses, so that they are tested with or without spaCy.

`FABULOG_REGOLD=1` parses the texts again.
"""

import json
import os
from pathlib import Path

import pytest

from fabulog.common.chronology.chapters import Label
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import Paragraph, Parse, Parsed, Token, parse
from fabulog.sources.books.reader.quotations import Stretch, stretches, uses_single_marks
from fabulog.sources.books.reader.story import Story

STORED = Path(__file__).with_name("parses.jsonl")
FACTS = {
    "Ada's eyes were green.": ["ada eye_colour green"],
    "Ada had brown eyes.": ["ada eye_colour brown"],
    "Ada smiled. Her blue eyes shone.": ["ada eye_colour blue"],
    "Ada looked at Tom with her grey eyes.": ["ada eye_colour grey"],
    "Green-eyed Ada sat down.": ["ada eye_colour green"],
    "Tom gazed into Ada's hazel eyes.": ["ada eye_colour hazel"],
    "Ada, whose eyes were blue, said nothing.": ["ada eye_colour blue"],
    "Ada's eyes were a deep green.": ["ada eye_colour green"],
    "Ada brushed her red hair.": ["ada hair_colour red"],
    "Ada was born in 1871.": ["ada born 1871"],
    "Born in 1871, Ada had seen much.": ["ada born 1871"],
    "Ada, who had been born in the spring of 1871, smiled.": ["ada born 1871"],
    "Ada came into the world in 1871.": ["ada born 1871"],
    "Ada was twenty-three years old.": ["ada age 23"],
    "Tom died that night.": ["tom alive False"],
    "Tom was found dead in the morning.": ["tom alive False"],
    "Ada killed Tom.": ["tom alive False"],
    "Tom passed away in his sleep.": ["tom alive False"],
    "Tom was Ada's brother.": ["ada brother tom"],
    "Ada and Tom went to the garden. They entered the shed.": [
        "ada in garden", "tom in garden", "ada in shed", "tom in shed"
    ],
    "Ada took the brass key. She put it in the drawer.": [
        "brass_key held_by ada", "brass_key material brass", "brass_key in drawer"
    ],
    "Ada went to the hall. Ada left the hall.": ["ada in hall", "ada in {}"],
    '"The key is in the drawer," said Tom.': ["key in drawer, says tom"],
    '"Ada is dead," said Tom.': ["ada alive False, says tom"],
    # None of these says that anything is so.
    "Ada did not go to the kitchen.": [],
    "Ada never took the key.": [],
    "Ada wanted to go to the kitchen.": [],
    "Ada wished that her eyes were green.": [],
    "Did Ada take the key?": [],
    "If Tom died, Ada would go to the village.": [],
    "Ada's eyes were not blue.": [],
    "Ada's eyes were like blue glass.": [],
    "Tom looked as if he had died.": [],
    "Tom nearly died.": [],
    "Tom died of embarrassment.": [],
    "Tom was dead tired.": [],
    "Ada thought that Tom was dead.": [],
    "Ada dreamed that Tom died.": [],
    "Perhaps Ada went to the garden.": [],
    "Ada will go to the garden.": [],
    "Ada or Tom took the key.": [],
    "Ada took the opportunity.": [],
    "Ada met Mary. She took the key.": [],
    "Ada greeted the woman. She took the key.": [],
}  # fmt: skip
SPEAKERS = {
    '"Come in," said Ada.\n\n"Thank you," Tom replied.\n\n"Sit down."\n\n"I will."': [
        "ada", "tom", "ada", "tom"
    ],
    "‘I don’t know,’ said Mrs. Ash, ‘and I don’t care.’\n\n‘Nor I,’ said Mr. Ash.": [
        "mrs_ash", "mr_ash"
    ],
    'Tom said, “It began in May.\n\n“It ended in June.”\n\n“So soon?” asked Ada.': ["tom", "ada"],
    'Ada shut the door. "We are alone."\n\n"Good," I said.': ["ada", "narrator"],
    '"Who is there?"': [None],
}  # fmt: skip
BURBLE = '"Well!" Tom burbled.'


@pytest.fixture(scope="module")
def parses():
    if os.environ.get("FABULOG_REGOLD"):
        texts = [*FACTS, *SPEAKERS, BURBLE]
        lines = (json.dumps([text, parse(book_of(blocks_of(text)))]) for text in texts)
        STORED.write_text("\n".join(lines) + "\n", "utf-8")
    return {
        text: Parse(
            [Paragraph(words, line, Label(1), starts) for words, line, _, starts, *_ in found],
            [Parsed(n, Stretch(*part), [Token(*t) for t in tokens]) for n, part, tokens in parts],
        )
        for text, (found, parts) in map(json.loads, STORED.read_text("utf-8").splitlines())
    }


def short(value):
    return str(value).rpartition(":")[2]


@pytest.mark.parametrize("text", FACTS)
def test_what_a_text_says(parses, text):
    items = [r.item for r in Story(parses[text], {}).readings() if r.moment and not r.is_guess]
    found = [
        " ".join(short(item[part]) for part in ("entity", "attribute", "value"))
        + (f", says {short(item['source'])}" if "source" in item else "")
        for item in items
        if not item["entity"].startswith("event:") and item["mode"] in ("narrated", "said")
    ]
    assert found == FACTS[text]


@pytest.mark.parametrize("text", SPEAKERS)
def test_who_speaks(parses, text):
    found = [who and short(who) for _, _, who in Story(parses[text], {}).speeches()]
    assert found == SPEAKERS[text]


def test_a_user_can_add_a_verb_and_the_rules_can_be_asked_why(parses):
    assert not Story(parses[BURBLE], {}).model["tagged"]
    proof = Story(parses[BURBLE], {}, "speech_verb(burble).").model.why("speaker(Speech, tom)")
    assert "tag_after" in str(proof)


def test_apostrophes_are_no_quotation_marks():
    text = "'It's the boys' dog,' she said. 'Tis Tom's."
    assert uses_single_marks([text])
    assert [part.text for part in stretches(text, single=True) if part.is_quoted] == [
        "It's the boys' dog,"
    ]
