"""Which phrases are one thing, where things are, and what is used after it has gone."""

import pytest

from fabulog import World
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
LATER = "\n\n# Chapter 2\n\n"


def read(text):
    world = World()
    world.ingest("# Chapter 1\n\n" + text.replace(" | ", LATER))
    return world


def things(text, ending):
    """The id of each mention that ends so."""
    whole = "# Chapter 1\n\n" + text.replace(" | ", LATER)
    mentions = read(text).mentions()
    return [m.entity for m in mentions if whole[m.start : m.end].lower().endswith(ending)]


@pytest.mark.parametrize(
    ("text", "ending", "ids"),
    [
        ("Ada drove her little green Morris. | Tom washed the blue Morris.", "morris",
         ["obj:morris", "obj:morris"]),
        ("Ada took the brass key. She gave the brass key to Tom. | Tom hid the key.", "key",
         ["obj:brass_key"] * 3),
        ("Ada lit her lantern. Tom lit his lantern. | Ada raised her lantern.", "lantern",
         ["obj:lantern", "obj:lantern_2", "obj:lantern"]),
        ("Ada lit her lantern. | Mary lit her lantern.", "lantern",
         ["obj:lantern", "obj:lantern_2"]),
        ("Ada opened the red box. Tom opened the blue box. | Ada shut the red box.", "box",
         ["obj:red_box", "obj:blue_box", "obj:red_box"]),
        ("Ada opened the big box. | Tom opened the small box.", "box",
         ["obj:big_box", "obj:small_box"]),
        ("Ada washed the red car. | Tom bought a blue car.", "car",
         ["obj:red_car", "obj:blue_car"]),
        ("Tom bought a blue car. | Ada washed the red car.", "car", ["obj:blue_car"] * 2),
        ("Ada loaded the revolver. Tom stared at the gun.", ("revolver", "gun"),
         ["obj:revolver"] * 2),
        ("Ada brought her Leica, the only camera she owned. | Tom dropped the camera.",
         ("leica", "the camera"), ["obj:leica"] * 2),
        ("Ada put the letter on the table. Then she burned it.", "it", ["obj:letter"]),
        ("Ada took the letter. It was late.", "it", []),
        ("Ada dropped the letter. She had an idea, and Tom liked it.", "it", []),
        ("Ada walked to Pinchin Lane. Tom went into the study.", ("lane", "study"),
         ["place:pinchin_lane", "place:study"]),
    ],
)  # fmt: skip
def test_which_phrases_are_one_thing(text, ending, ids):
    assert things(text, ending) == ids


def test_an_id_tells_nothing_of_later_chapters_and_a_later_name_still_finds_the_thing():
    world = read("Ada took the dagger. | Ada gave the silver dagger to Tom.")
    assert {m.entity for m in world.mentions()} == {"person:ada", "person:tom", "obj:dagger"}
    assert world.ask("who has the silver dagger").values == ["person:tom"]


# Each pair has a thing of its own, so that one reading serves for all.
SLIPS = {
    "torch": ("Ada gave her torch to Tom.", "Ada switched on her torch."),
    "necklace": ("Ada sold her necklace to a dealer.", "Ada fastened her necklace."),
    "umbrella": ("Ada lent Tom her umbrella.", "Ada opened her umbrella."),
    "penknife": ("Tom lost his penknife.", "Tom took his penknife out of his pocket."),
    "pistol": ("Tom drew his pistol and flung it into the river.", "Tom fired his pistol."),
    "telescope": ("The telescope fell overboard.", "Ada took the telescope from the shelf."),
    "camera": ("The camera sank in the lake.", "Ada lifted the camera."),
    "map": ("Ada threw the map into the fire.", "Tom unfolded the map."),
    "ticket": ("Tom tore up the ticket.", "Tom handed the ticket to Ada."),
    "phone": ("Ada dropped her phone, and it shattered.", "Her phone buzzed in her pocket."),
    "watch": ("Tom pawned his watch.", "Tom glanced at his watch."),
    "flute": ("Ada's flute was gone for good.", "Ada played her flute."),
    "bracelet": ("A thief stole Ada's bracelet.", "Ada wore her bracelet."),
    "compass": ('Tom held out his compass. "Keep it," he said.', "Tom checked his compass."),
    "bicycle": ("Tom had sold his bicycle.", "Tom rode his bicycle to the station."),
    "brooch": ("Ada's brooch was stolen.", "Ada wore her brooch."),
    "glasses": ("Ada's glasses were crushed under the wheel.", "Ada wore her glasses."),
    "locket": ("Ada pressed her locket into Tom's hand.", "Ada opened her locket."),
}
SOUND = {
    "hammer": ("Ada lent Tom her hammer. Tom gave it back.", "Ada swung her hammer."),
    "scarf": ("Ada handed her scarf to Tom. Later Tom held out the scarf.", "Ada wore her scarf."),
    "whistle": ("Tom lost his whistle. Ada found it.", "Tom blew his whistle."),
    "pen": ("Ada gave her pen to Tom.", "Tom used the pen."),
    "rope": ("Tom threw the rope into the river.", "Tom coiled the rope."),
    "candle": ("Ada burned the candle all night.", "Ada lit the candle."),
    "sword": ("Tom nearly lost his sword.", "Tom drew his sword."),
    "purse": ("Ada did not give her purse to Tom.", "Ada opened her purse."),
    "trunk": ("Tom gave the trunk a kick.", "Tom opened the trunk."),
    "diary": ("Ada threw her diary on the bed.", "Ada opened her diary."),
    "spade": ("Tom gave his spade to Ada.", "Tom bought a new spade and used it."),
    "vase": ("Ada smashed the vase and threw it aside.", "Ada missed the vase."),
    "mirror": ("Ada gave her mirror to Tom.", "Ada had carried her mirror for years."),
    "rifle": ("Tom lost his rifle.", "Ada fired her rifle."),
    "book": ("Ada lent Tom the book. Tom returned the book that she had lent him.",
             "Ada opened the book."),
}  # fmt: skip


@pytest.fixture(scope="module")
def faulted():
    firsts, seconds = zip(*SLIPS.values(), *SOUND.values(), strict=True)
    world = read("\n\n".join(firsts) + " | " + "\n\n".join(seconds))
    found = [each for each in world.check() if each.check.startswith("used_after")]
    return [[fact.details["quote"] for fact in each.facts] for each in found]


@pytest.mark.parametrize("thing", SLIPS)
def test_a_thing_that_has_gone_cannot_be_used(faulted, thing):
    assert sum(SLIPS[thing][1] in quotes for quotes in faulted) == 1


@pytest.mark.parametrize("thing", SOUND)
def test_a_thing_that_is_still_there_or_is_back_can(faulted, thing):
    assert not [quotes for quotes in faulted if SOUND[thing][1] in quotes]


def test_prose_need_not_tell_every_coming_and_going_or_put_a_gift_in_two_places():
    world = read(
        "Tom went into the station. Ada went into the garden. Tom pushed the key into her hand on"
        " a string. Ada carried the lantern.\n\nTom held the lantern."
    )
    assert not list(world.check())


def test_two_spellings_of_a_mountain_are_found():
    world = read("The relay stood on Mount Telemus. | They reached the foot of Mount Telemos.")
    assert [each.check for each in world.check()] == ["two_spellings"]
