"""Roles, modes, deeds, deaths, abilities and lies. Each table of sentences is parsed once."""

from collections import defaultdict

import pytest

from fabulog import World
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import parse
from fabulog.sources.books.reader.story import Story
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy

SYNTAX = {
    "Ada handed Tom the lamp.": ["handed agent ada", "handed to tom", "handed patient lamp"],
    "The lamp was broken by Tom.": ["broken patient lamp", "broken agent tom"],
    "Tom was given a torch.": ["given to tom", "given patient torch"],
    "Ada and Tom opened the gate and ran.": ["ran agent ada", "ran agent tom"],
    "Ada persuaded Tom to sell the boat.": ["sell agent tom"],
    "Ada took the rings, which were all she had, and sold them.": ["sold agent ada"],
    "She double-clutched on the hairpin like an old hand and parked it.": ["parked agent she"],
    "Ada began to mend the net.": ["mend agent ada"],
    "Dropping the key, Ada laughed.": ["dropping agent ada"],
    "Ada found the ring that Tom had lost.": ["lost patient ring", "lost agent tom"],
    "The torch she had lent him was gone.": ["lent patient torch", "lent to him"],
    "Ada, who hated boats, stayed.": ["hated agent ada"],
    "On the table lay a key.": ["lay agent key"],
    "Tom came out of the barn.": ["came from barn"],
    "Ada had green eyes.": ["eyes of ada"],
    "Ada brushed her hair and teeth.": ["teeth of her"],
    "Tom, whose beard was red, sat down.": ["beard of tom"],
    "Tom, the miller, sat down.": ["tom is miller"],
    "Being a doctor, Tom knew.": ["tom is doctor"],
    "As a nurse, Ada had seen worse.": ["ada is nurse"],
    "Tall and fair, Ada walked in.": ["ada is tall", "ada is fair"],
}
# The mode of the word in brackets.
MODES = {
    "Her [green] eyes did not blink.": "narrated",
    "Her eyes were not [blue].": "denied",
    "She did not see a [green] car.": "supposed",
    "He was not a good [doctor].": "supposed",
    "He did not answer, but [opened] the door.": "narrated",
    "She did not know that Tom had [sold] the boat.": "narrated",
    "She did not say that Tom had [sold] the boat.": "supposed",
    "Ada said that Tom was a [doctor].": "said",
    "Ada thought that Tom was a [doctor].": "supposed",
    "Ada wanted to [sell] the boat.": "supposed",
    "Ada managed to [sell] the boat.": "narrated",
    "If Tom [came], she would go.": "supposed",
    "Had Tom [come], she would have gone.": "supposed",
    "He left without [locking] the door.": "denied",
    "He was a man of perhaps fifty, with [grey] eyes.": "narrated",
    "The night was cold; perhaps it would [snow].": "supposed",
    "The night was [cold]; perhaps it would snow.": "narrated",
    "Her hair shone like [gold].": "figurative",
    "He ran as if he had [seen] a ghost.": "figurative",
    '"I [sold] the boat," said Ada.': "said",
    '"[Sell] the boat," said Ada.': "supposed",
    '"Did Tom [sell] the boat?" said Ada.': "supposed",
    '"I am a [nurse]," Ada lied.': "supposed",
    "Ada dreamed of the mill. Tom [opened] the door. She woke. Tom shut it.": "dreamt",
    "Ada dreamed of the mill. Tom opened the door. She woke. Tom [shut] it.": "narrated",
    "She was on a ship, and Tom was [steering]. She woke with a start.": "dreamt",
    "That night she [burned] the letter. She woke at dawn.": "narrated",
    "Ada had never dreamed of such a thing. Tom [opened] the door.": "narrated",
    "The house was like a dream. Tom [opened] the door.": "narrated",
    "Ada remembered the summer of the flood. Tom [rowed] the boat. Now he slept.": "remembered",
    "Ada remembered the summer of the flood. Tom rowed the boat. Now he [slept].": "narrated",
    "Ada remembered the key. Tom [opened] the door.": "narrated",
    "Tom used to [drive] a lorry.": "remembered",
}
DEATHS = [
    "Tom died in the night.",
    "Tom died of a fever.",
    "Tom did not live to see the morning.",
    "Tom drowned in the river.",
    "Tom was shot dead.",
    "They found Tom dead in his chair.",
    "The mate, Tom, was killed on the spot.",
    "Tom bled to death.",
    "Tom breathed his last at dawn.",
    "Tom did not survive the night.",
    "Tom was hanged at Lewes.",
    "They buried Tom in the churchyard.",
    "After Tom's funeral it rained.",
    "They found Tom's body in the weir.",
    "Ada did not know that Tom was dead.",
    '"Tom died last spring," said Ada.',
]
NO_DEATHS = [
    "Tom was dying to know.",
    "Tom died of shame.",
    "Tom died a little.",
    "Tom stopped dead.",
    "Tom was dead to the world.",
    "Tom was dead right.",
    "Tom was half dead with cold.",
    "Tom was as good as dead.",
    "Tom was bored to death.",
    "Tom was buried in paperwork.",
    "Tom buried his face in his hands.",
    "Tom killed the engine.",
    "The drums drowned Tom out.",
    "The suspense was killing Tom.",
    "Tom passed the salt.",
    "Ada feared that Tom was dead.",
    "Ada pictured Tom's funeral.",
    "After Tom's death Ada would be rich.",
    '"I died out there," said Tom.',
    '"Tom will kill me," said Ada.',
    '"Is Tom dead?" said Ada.',
]
INABILITIES = {
    "Tom could not swim.": ["swim"],
    "Tom had never had a driving licence.": ["drive"],
    "Tom had never touched a piano in his life.": ["play_piano"],
    "Tom had never learned to drive.": ["drive"],
    "Tom could neither read nor write.": ["read", "write"],
    "Tom could not read or write.": ["read", "write"],
    "Tom did not know how to knit.": ["knit"],
    "Tom had never been able to whistle.": ["whistle"],
    "Tom had never ridden a horse in his life.": ["ride"],
    "Tom could not ride a bicycle.": ["cycle"],
    "Tom spoke no German.": ["speak_german"],
    "Tom did not understand a word of Italian.": ["speak_italian"],
    "Tom could not play the piano.": ["play_piano"],
    "Tom could not read music.": ["read_music"],
    "Tom was unable to swim.": ["swim"],
    '"I don\'t drive," said Tom.': ["drive"],
    '"I can\'t cook to save my life," said Tom.': ["cook"],
    "Tom had been blind since birth.": ["see"],
    "Tom was stone deaf.": ["hear"],
    "Tom was blind with rage.": [],
    "Tom could not read her expression.": [],
    "Tom could not read in that light.": [],
    "Tom could not move.": [],
    "Tom had never ridden before.": [],
    "Tom did not drive.": [],
    "Tom did not play the piano.": [],
    "As a boy Tom could not swim.": [],
    "If Tom could not swim, he would drown.": [],
    '"I can\'t drive you home," said Tom.': [],
    '"I can\'t drive tonight," said Tom.': [],
}


class Read:
    """Some texts, read as the scenes of one story."""

    def __init__(self, texts):
        plain = [text.replace("[", "").replace("]", "") for text in texts]
        story = Story(parse(book_of(blocks_of("\n\n* * *\n\n".join(plain)))), {})
        assert len(story.paragraphs) == len(texts)
        self.model, self.word = story.model, dict(story.ground.tables["word"])
        self.text = {token: texts[n] for token, n in story.ground.tables["paragraph"]}

    def rows(self, predicate):
        """By text, with a word for each token."""
        found = defaultdict(list)
        for row in sorted(self.model[predicate], key=str):
            words = [self.word[value] if type(value) is int else value for value in row]
            found[self.text[row[0]]].append(words)
        return found


@pytest.fixture(scope="module")
def read():
    return Read([*SYNTAX, *MODES, *INABILITIES])


@pytest.mark.parametrize("text", SYNTAX)
def test_who_does_what(read, text):
    found = {" ".join(row) for row in read.rows("argument")[text]}
    found |= {f"{noun} of {owner}" for noun, owner in read.rows("owned_by")[text]}
    found |= {f"{phrase} is {word}" for word, phrase in read.rows("predicated")[text]}
    assert found >= set(SYNTAX[text])


@pytest.mark.parametrize("text", MODES)
def test_a_word_has_one_mode(read, text):
    word = text[text.index("[") + 1 : text.index("]")].lower()
    (token,) = (t for t, own in read.text.items() if own == text and read.word[t] == word)
    assert read.model.query(f"mode_at({token}, Mode)").rows == [(MODES[text],)]


@pytest.mark.parametrize("text", INABILITIES)
def test_what_someone_cannot_do(read, text):
    found = [row[2] for row in read.rows("reads")[text] if row[2].startswith("can_")]
    assert sorted(found) == [f"can_{skill}" for skill in INABILITIES[text]]


def test_deaths_are_told_from_figures_and_fears():
    rows = Read([*DEATHS, *NO_DEATHS]).rows("reads")
    found = {text for text in rows if any(row[1:3] == ["tom", "alive"] for row in rows[text])}
    assert found == set(DEATHS)


STORY = """
# Chapter 1

Mr Abel died in the night. Mr Bell died too. Mr Cole was killed at the quarry.

"Mr Dunn is dead," said Mrs Ash.

"Mr Eyre is dead," said Mrs Birch.

Miss Fenn could not swim. Miss Gale had never learned to drive. Miss Hart could not ride.
Miss Ives spoke no French. Miss Judd could not read.

# Chapter 2

Mr Abel poured the tea.

Mr Bell had planted the pear tree. Mr Bell always pruned it in March. Mr Bell lay in the parlour.

Mrs Ash dreamed of the quarry. Mr Cole opened the gate. "Come in," said Mr Cole. She woke.

Mr Dunn mended the fence.

"I lied about Mr Eyre," said Mrs Birch.

Mr Eyre mended the roof.

Miss Fenn swam to the raft. Miss Gale drove a nail into the post.

Miss Hart learned to ride. Miss Hart rode to the village.

Miss Ives answered in French.

Miss Judd learned the truth. Miss Judd read the letter.
"""


def test_slips_are_found_and_what_only_looks_like_one_is_not():
    world = World()
    world.ingest(STORY)
    assert sorted((fault.check, fault.subject) for fault in world.check()) == [
        ("acts_after_death", "person:mr_abel"),
        ("acts_after_death", "person:mr_dunn"),
        ("lacks_ability", "person:miss_fenn"),
        ("lacks_ability", "person:miss_ives"),
        ("lacks_ability", "person:miss_judd"),
    ]
    assert not world.query("dead(person:mr_dunn)")
    deeds = world.query("deed(Ev, Verb, _), role(Ev, agent, person:mr_cole), Verb != speech")
    assert not deeds.rows


def test_a_deed_shows_a_skill_however_the_parser_hangs_its_words():
    pairs = {
        "mr_ash": ("Mr Ash had no Italian.", "Mr Ash chatted to the porter in Italian."),
        "mr_bell": ("Mr Bell could not drive.", "Mr Bell drove a red Volvo."),
        "mr_cole": ("Mr Cole could not drive.", "Mr Cole changed gear."),
    }
    world = World()
    world.ingest("\n\n".join(text for pair in pairs.values() for text in pair))
    assert sorted(fault.subject for fault in world.check()) == [f"person:{who}" for who in pairs]


def test_a_death_stands_though_its_teller_is_a_guess():
    world = World()
    world.ingest(
        '"Hello," said Ada.\n\n"Hello," said Tom.\n\n"Mr Dunn is dead."\n\n'
        "# Chapter 2\n\nMr Dunn mended the fence."
    )
    assert [fault.check for fault in world.check()] == ["acts_after_death"]


def test_old_letters_old_states_and_a_head_round_the_door_are_no_slips():
    world = World()
    world.ingest(
        "Mrs Ash died in the night.\n\nAda produced the letter written to her by Mrs Ash.\n\n"
        'Tom came to the town when he was a widower. "My wife works at the mill," said Tom.\n\n'
        'Tom left the room.\n\n"Good," said Ada.\n\nAda sat down.\n\n"Well," said Ada.\n\n'
        'Tom stuck his head in. "Come up," said Tom.'
    )
    assert not list(world.check())


def test_a_tale_whose_teller_is_a_guess_may_run_on_outside_its_marks():
    world = World()
    world.ingest(
        '"Hello," said Ada.\n\n"Hello," said Tom.\n\n"Mr Dunn is dead."\n\n'
        "Mr Dunn and I buried the box that night."
    )
    assert not list(world.check())
