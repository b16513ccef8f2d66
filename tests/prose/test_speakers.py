"""Speeches, their speakers and their hearers. Each book of cases is read once, a case a chapter."""

from collections import defaultdict
from typing import NamedTuple

import pytest

from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import parse
from fabulog.sources.books.reader.story import Story
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy

# "|" parts paragraphs. A guess ends in "?", and "-" is a speech that is given to nobody.
SPEAKERS = {
    '"Come in," said Ada. | "Thanks," Tom replied. | "Sit." | "I will."': "ada tom ada? tom?",
    '"Come in," says Ada. | "Gladly," Tom beams.': "ada tom",
    '"Well!" spluttered Tom.': "tom",
    '"Wait," came Ada\'s voice.': "ada",
    'Tom said, "It began in May. | "It ended in June." | "So soon?" asked Ada.': "tom ada",
    # Two in one paragraph.
    '"Come," said Ada. "No," said Tom.': "ada tom",
    '"Come," said Ada. "No," said Tom. "Why not?" asked Meg.': "ada tom meg",
    '"Come," said Ada, and Tom answered, "Never."': "ada tom",
    'Tom stood by the gate. | "Come," said Mrs. Ash. "No," he said.': "mrs_ash tom?",
    '"Come," said Ada. She shut the gate. "It is late."': "ada ada",
    # Beats.
    'Ada shut the door. "We are alone." | Tom sat down. "Good."': "ada? tom?",
    '"We are alone." Ada shut the door. | "Good." Tom\'s voice shook.': "ada? tom?",
    '"Ready?" said Ada. | "Yes," said Tom. | Meg looked up. "Wait for me."': "ada tom meg?",
    '"Stop!" Tom went to the door.': "tom?",
    '"Ready?" said Ada. | Tom said nothing. | "Answer me."': "ada ada?",
    'Meg turned to Tom and held out her hand: | "Give it here."': "meg?",
    # Names in the speech.
    '"Yes," said Tom. | "And you, Meg?" said Ada. | "Quite."': "tom ada meg?",
    'Ada and Tom sat by the fire. | "Are you cold, Tom?" | "No, Ada."': "ada? tom?",
    'Tom opened the door. | "Good evening. I am Meg." | "Come in," said Tom.': "meg? tom",
    # Nobody known.
    '"Who is there?"': "-",
    '"Ready?" said Ada. | "Yes," said Tom. | "Move along," said a porter.': "ada tom -",
    'Ada read the word "fragile" on the lid.': "",
    " | ".join(['"One," said Ada.', '"Two," said Tom.', *['"And?"', '"More."'] * 15]): (
        "ada tom" + " ada? tom?" * 15
    ),
}  # fmt: skip
TEXTS = {
    '"Come in," said Ada. "It is cold."': ["Come in. It is cold."],
    '"If you go," said Ada, "I go too."': ["If you go, I go too."],
    '"Is it you?" said Ada. "Come in!"': ["Is it you? Come in!"],
    '"Wait—" said Ada. "No…"': ["Wait— No…"],
    '"Yes", said Tom. "Go".': ["Yes. Go."],
    '"Come," said Ada. "No," said Tom.': ["Come,", "No,"],
}
PRONOUNS = {
    '"I have your hat, Tom," said Ada.': {"i": "ada", "your": "tom"},
    '"Ready?" said Ada. | "You know my answer," said Tom.': {"you": "ada?", "my": "tom"},
    '"Ready?" said Ada. | "Yes," said Tom. | "I am off."': {"i": "ada?"},
    "\"Meg wrote, 'I am ill,' and it frightens me,\" said Ada.": {"me": "ada"},
    'Tom had left for York. | "You never know," said Ada.': {},
}
TOLD_BY_ME = {
    'I found Ada in the barn. | "Late?" she asked. | "Very," said I. "Come."': "ada? narrator",
    'I knocked, and Ada opened the door. | "Well?" she asked. | "A letter."': "ada? narrator?",
    '"Sit," said Tom. | I sat. | "Now listen."': "tom tom?",
}  # fmt: skip


class Read(NamedTuple):
    speakers: list[str]
    texts: list[str]
    pronouns: dict[str, str]


def read(cases):
    chapters = (f"Chapter {n} | {case}" for n, case in enumerate(cases, 1))
    story = Story(parse(book_of(blocks_of(" | ".join(chapters).replace(" | ", "\n\n")))), {})
    found = defaultdict(lambda: Read([], [], {}))
    word, sentence = (dict(story.ground.tables[name]) for name in ("word", "sentence"))

    def case_at(token):
        paragraph = story.paragraphs[story.ground.sentences[sentence[token]].paragraph]
        return found[cases[paragraph.chapter.place - 1]]

    for speech, passage, who in story.speeches():
        doubt = "?" * ((speech,) in story.rows["guessed_speaker"])
        case_at(speech).speakers.append(who.removeprefix("person:") + doubt if who else "-")
        case_at(speech).texts.append(passage.text)
    for token, who, *_ in story.rows["mentioned"]:
        if word[token] in ("i", "me", "my", "you", "your"):
            case_at(token).pronouns[word[token]] = who + "?" * ((token,) in story.rows["guessed"])
    return found


@pytest.fixture(scope="module")
def book():
    return read([*(SPEAKERS | TEXTS | PRONOUNS)])


@pytest.mark.parametrize("case", SPEAKERS, ids=lambda case: case[:70])
def test_who_speaks(book, case):
    assert book[case].speakers == SPEAKERS[case].split()


@pytest.mark.parametrize("case", TEXTS)
def test_a_speech_keeps_its_own_punctuation(book, case):
    assert book[case].texts == TEXTS[case]


@pytest.mark.parametrize("case", PRONOUNS)
def test_whom_i_and_you_mean(book, case):
    assert book[case].pronouns == PRONOUNS[case]


def test_a_narrator_takes_part():
    found = read([*TOLD_BY_ME])
    assert {case: " ".join(found[case].speakers) for case in TOLD_BY_ME} == TOLD_BY_ME
