"""The general checks on typed facts, each slip beside what must not be taken for one.

A story is steps parted by `;`. A step is `TIME [mode] entity attribute value`, or
`TIME [mode] !verb role=who …`. The mode is `narrated` unless it is given; `set` means none.
"""

import json
import shlex

import pytest

from fabulog import World

MODES = {"set", "said", "dreamt", "remembered", "supposed", "figurative", "denied"}
IDS = {name: f"person:{name}" for name in ("ada", "bo", "cy")}
IDS |= {name: f"obj:{name}" for name in ("car", "torch", "box", "phone")}
IDS |= {name: f"place:{name}" for name in ("hall", "yard")}


def value_of(word):
    try:
        return json.loads(word)
    except ValueError:
        return IDS.get(word, word)


def items_of(story):
    for number, step in enumerate(story.split(";")):
        time, *words = shlex.split(step)
        mode = words.pop(0) if words[0] in MODES else "narrated"
        shared = {"timeless": True} if time == "-" else {"valid_from": value_of(time)}
        shared |= {} if mode == "set" else {"mode": mode, "quote": step.strip()}
        shared |= {"source": "person:cy"} if mode == "said" else {}
        if words[0].startswith("!"):
            roles = [("kind", words[0][1:]), *(word.split("=") for word in words[1:])]
            facts = [(f"event:{words[0][1:]}_{number}", *role) for role in roles]
        else:
            facts = [words[:3]]
            shared |= {name: value_of(given) for name, given in (w.split("=") for w in words[3:])}
        for entity, attribute, value in facts:
            fact = {"entity": value_of(entity), "attribute": attribute, "value": value_of(value)}
            yield fact | shared


def world_of(story, **options):
    world = World(**options)
    assert not world.ingest_structured(list(items_of(story))).rejected
    return world


GREEN, RED = "1 car colour green", "1 ada hair red"
GIFT, USE = "1 !give agent=ada patient=torch to=bo", "5 !switch agent=ada patient=torch"
LEAVES, SPEAKS = "2 !leave agent=bo from=hall", "4 !say agent=bo in=hall"
STORIES = {
    "changed_trait": [
        f"{GREEN}; 5 car colour blue",
        f"{GREEN}; 5 car color navy",
        f"{GREEN}; 3 car colour blue; 5 car colour green",
        f"{GREEN}; 3 dreamt !paint patient=car; 5 car colour blue",
        f"{GREEN}; 3 !paint agent=ada patient=box; 5 car colour blue",
        f"{GREEN}; 5 car colour blue; 7 !paint patient=car",
        f"{GREEN}; 3 car colour nondescript; 5 car colour blue",
        f"{GREEN}; 5 denied car colour green",
        "1 denied car colour green; 5 car colour 'pale green'",
        "1 ada scar 'left forearm'; 5 ada scar 'right arm'",
        "1 ada scar_side left; 5 ada scar_side right",
        "1 ada height tall; 5 ada height short",
        "1 ada height 'six feet'; 5 ada height 'five feet two'",
        "1 ada height 180; 5 ada height 160",
        "1 box keys 3; 5 box number_of_keys four",
        "1 ada brothers 2; 5 ada brothers 3",
        "1 box material oak; 5 box material steel",
        "1 box material oak; 5 box material walnut",
        "1 box material pewter; 5 box material silver",
        "1 box material teak; 5 box material glass",
        f"{GREEN}; 5 car colour vermilion",
        "1 ada height 'six feet two'; 5 ada height short",
        "1 ada birthplace Leeds; 5 ada birthplace Glasgow",
        "1 ada birthplace Chicago; 5 ada birthplace France",
        "1 ada sons_count 2; 3 !lose agent=ada patient=torch; 5 ada sons_count 3",
        "1 !count text=boat number=2 extent=some; 5 !count text=boat number=3 extent=all",
        "1 ada trade doctor; 5 ada occupation lawyer",
        "1 ada hair grey; 5 ada hair brown",
        "1 ada eyes green; 3 !dye agent=ada; 5 ada eye_colour brown",
        "1 ada eyes green; 5 set ada eyes brown",
        "1 set ada eyes green; 5 set ada eyes cerulean",
        "1 set ada born 1990-04-02; 5 set ada born 1990-02-04",
        "1 ada can_swim false; 5 ada can_swim true",
    ],
    "contradicted_by_text": [
        "1 set car colour green; 3 car colour blue; 4 car colour blue; 5 car colour green",
        "- set ada hair red; 5 ada hair_colour grey",
    ],
    "age_mismatch": [
        "1 ada age 84; 5 ada age 79",
        "1 ada age thirty-one; 5 ada age twenty-eight",
        "1 ada age 7; 3 !sleep agent=ada time_phrase='the next morning'; 5 ada age 9",
    ],
    "conflict": [f"{GREEN}; 5 said car colour blue", f"{GREEN}; 1 car colour blue"],
    "incompatible_details": [
        "1 ada only_child true; 5 said ada brother bo",
        "1 ada sister cy; 5 ada only_child true",
        "1 ada only_child true; 5 ada elder_brother bo",
        "1 ada only_child true; 5 bo sister ada",
        "1 ada siblings 0; 5 ada brother bo",
        "- set ada only_child yes; - set ada brother bo",
        "1 ada marital_status widower; 5 ada ex_wife bo",
        "1 ada status orphan; 1 ada mother bo; 5 !say agent=bo",
        "1 ada wife bo; 5 ada marital_status bachelor",
        "1 ada widowed true; 3 !marry agent=ada timing=earlier; 5 ada divorced true",
        "1 ada motherless true; 5 said ada has_living_mother true",
    ],
    "lacks_ability": [
        "1 ada can_swim false; 5 !swim agent=ada; 7 !swim agent=ada",
        "- set ada can_swim no; 5 set !swim agent=ada",
        "1 denied ada can_drive true; 5 !drive agent=ada patient=car",
        "1 ada can_swim false; 3 !learn agent=ada skill=drive; 5 !swim agent=ada",
        "1 ada illiterate true; 5 !read agent=ada",
        "1 ada condition blind; 5 !watch agent=ada",
        "1 !swim agent=ada; 5 ada can_swim false",
    ],
    "used_after_lost": [
        f"{GIFT}; {USE}",
        f"{GIFT}; 1 torch held_by bo; {USE}",
        f"{GIFT}; 3 !give agent=bo patient=torch to=cy; {USE}",
        f"{GIFT}; {USE}; 7 !find agent=ada patient=torch",
        f"{GIFT}; 5 !sell agent=ada patient=torch to=cy",
        "1 !lose agent=ada patient=torch; 5 !hit agent=ada patient=bo with=torch",
        f"1 set torch status lost; {USE}",
    ],
    "used_after_destroyed": [
        f"1 !smash patient=torch; {USE}",
        f"1 set torch destroyed true; {USE}",
        "1 !burn patient=box; 5 box in hall",
    ],
    "acts_after_leaving": [
        f"{LEAVES}; {SPEAKS}",
        f"1 set bo in hall; 2 !leave agent=bo; {SPEAKS}",
        f"1 set ada in hall; {LEAVES}; 4 !say agent=bo to=ada",
        f"{LEAVES}; {SPEAKS}; 6 !return agent=bo to=hall",
    ],
    "two_spellings": [
        "1 ada name 'Mrs Tolliver'; 5 ada name 'Mrs Tollard'",
        "1 ada name Katherine; 5 ada alias Catherine",
        "1 ada name 'Mrs. Abernathy'; 5 bo name 'Mrs. Abernethy'",
        "- set ada name 'Mother Issiveth'; 5 bo name Issaveth",
    ],
    "": [
        "1 set car colour green; 5 set car colour blue",
        f"{GREEN}; 3 set car colour blue; 5 car colour blue",
        f"{GREEN}; 3 !paint agent=ada patient=car; 5 car colour blue",
        f"{GREEN}; 3 !paint patient=car; 5 said car colour blue",
        f"{GREEN}; 3 car colour blue caused_by=event:respray; 5 car colour navy",
        f"{GREEN} valid_to=3; 5 car colour blue",
        f"{GREEN}; 1 car colour emerald; 5 said car colour 'pale green'",
        f"{GREEN}; 5 car colour teal",
        f"{GREEN}; 5 denied car colour blue",
        *(f"{GREEN}; 5 {m} car colour blue" for m in MODES - {"said", "denied"}),
        f"{RED}; 5 ada hair grey",
        f"{RED}; 3 !dye agent=ada part=hair; 5 ada hair black",
        "1 ada mood calm; 3 ada mood angry; 5 said ada mood sad",
        "1 ada coat_colour red; 5 ada coat_colour blue",
        "1 ada eyes green; 5 ada eyes tired",
        "1 ada scar 'left cheek'; 5 ada scar 'right knee'",
        "1 ada height 'six feet'; 3 ada height 183cm; 5 ada height tall",
        "1 ada age 9; 1 ada height short; 5 ada height tall",
        "1 ada trade 'village doctor'; 3 ada trade 'country physician'",
        "1 box keys 3; 5 box keys three",
        "1 ada nationality English; 5 ada nationality British",
        "1 ada trade lawyer; 5 ada trade barrister",
        "1 box material wood; 3 box material walnut; 5 box material wooden",
        "1 car colour brown; 5 car colour russet",
        "1 ada birthplace Leeds; 3 ada birthplace England; 5 ada birthplace Yorkshire",
        "1 ada birthplace Netherby; 5 ada birthplace Scotland",
        "1 !count text=boat number=3 extent=all; 5 !count text=boat number=2 extent=some",
        "1 !count text=boat number=3 extent=all; 3 !count text=boat extent=changed; "
        "5 !count text=boat number=2 extent=all",
        "1 !count text=dog number=3 extent=all whose=ada; "
        "5 !count text=dog number=2 extent=all whose=bo",
        "1 ada age 30; 5 said ada age 31; 7 remembered ada age 9",
        "1 ada keys 3; 3 !lose agent=ada patient=obj:key; 5 ada keys 2",
        "1 ada only_child true; 3 set ada only_child false; 5 ada brother bo",
        "1 ada only_child true; 3 !bear patient=bo; 5 ada brother bo",
        "1 ada only_child true; 5 figurative ada brother bo",
        "- set ada only_child yes; - set ada siblings none",
        "1 ada marital_status widower; 3 ada wife bo",
        "1 ada childless true; 3 ada eldest_child true",
        "1 ada marital_status bachelor; 5 ada wife bo",
        "1 set ada marital_status widowed; 5 set ada marital_status divorced",
        "1 ada can_swim false; 3 !learn agent=ada skill=swim; 5 !swim agent=ada",
        "1 ada can_swim false; 3 !teach agent=bo patient=ada; 5 !swim agent=ada",
        "1 set ada can_swim false; 3 set ada can_swim true; 5 !swim agent=ada",
        "1 ada can_swim false; 5 dreamt !swim agent=ada; 6 !swim agent=bo",
        "1 !watch agent=ada; 5 ada blind true",
        "1 ada blind true; 3 !cure patient=ada part=eyes; 5 !watch agent=ada",
        f"{GIFT}; 3 !hand agent=bo patient=torch to=ada; {USE}",
        f"{GIFT}; 5 !return agent=bo patient=torch; {USE}",
        f"{GIFT}; 3 set torch held_by ada; {USE}",
        f"{GIFT}; 5 !switch agent=bo patient=torch",
        f"{GIFT}; 5 remembered !switch agent=ada patient=torch",
        f"1 !lose agent=ada patient=torch; 3 !find agent=ada patient=torch; {USE}",
        f"1 set torch status lost; 3 set torch status found; {USE}",
        "1 !lose agent=ada patient=bo; 5 !dance agent=ada with=bo",
        f"1 !smash patient=torch; 3 !mend patient=torch; {USE}",
        f"{LEAVES}; 3 !return agent=bo; {SPEAKS}",
        f"{LEAVES}; 3 set bo in hall; {SPEAKS}",
        f"{LEAVES}; 3 set event:next kind scene; {SPEAKS}",
        f"{LEAVES}; 2 !say agent=bo in=hall; 4 !say agent=bo in=yard",
        f"{LEAVES}; {SPEAKS} by=phone",
        f"2 !leave agent=bo patient=torch in=hall; {SPEAKS}",
        "2031-03-01 !leave agent=bo from=hall; 2031-03-02 !say agent=bo in=hall",
        "1 set bo alive false; 5 dreamt !say agent=bo",
        "1 ada name Nell; 3 ada name Nelly; 5 ada name 'Mrs Nell Marsh'",
        "1 ada name Roberto; 5 bo name Roberta",
        "1 ada name 'Mr Abernathy'; 5 bo name 'Mrs Abernethy'",
        "1 ada name Abernathy; 5 bo name Abernethy; 6 !greet agent=ada patient=bo",
        "1 set ada name Abernathy; 5 set bo name Abernethy",
    ],
}


@pytest.mark.parametrize(
    ("check", "story"), sorted((check, story) for check in STORIES for story in STORIES[check])
)
def test_a_slip_is_found_once_or_not_at_all(check, story):
    found = world_of(story).check()
    assert [fault.check for fault in found] == ([check] if check else []), str(found)


@pytest.mark.parametrize("check", [check for check in STORIES if check])
def test_a_finding_quotes_both_passages(check):
    [fault] = world_of(STORIES[check][1 if check == "contradicted_by_text" else 0]).check()
    quotes = [fact.details.get("quote") for fact in fault.facts]
    assert len(quotes) == 2 and any(quotes)
    for quote, line in zip(quotes, fault.sources, strict=True):
        assert quote is None or line.endswith(f"“{quote}”")


def test_a_lie_is_a_slip_only_until_it_is_exposed():
    world = world_of("1 said ada only_child true told_at=1; 5 ada brother bo told_at=2")
    world.retract("a:1", told_at=3)
    assert (len(world.check(told_as_of=2)), len(world.check())) == (1, 0)


def test_a_check_sees_nothing_beyond_its_limits():
    world = world_of(f"{GREEN} told_at=1; 5 car colour blue told_at=2")
    assert [len(world.check(**limit)) for limit in ({}, {"as_of": 4}, {"told_as_of": 1})] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("rules", "story", "before", "after"),
    [
        ("dimension(rank).", "1 ada rank major; 5 ada rank captain", 0, 1),
        ("passing_trait(wig).", "1 ada wig_colour red; 5 ada wig_colour black", 1, 0),
        ("lasting_trait(hair_colour).", f"{RED}; 5 ada hair_colour grey", 0, 1),
        ("lasting_trait(scar).", "1 set ada scar cheek; 5 set ada scar 'left hand'", 0, 1),
        ("excludes(teetotal, drunk).", "1 ada teetotal true; 5 ada status drunk", 0, 1),
        ("needs_ability(dive, swim).", "1 ada can_swim false; 5 !dive agent=ada", 0, 1),
        ("verb_class(jettison, lose).", f"1 !jettison agent=ada patient=torch; {USE}", 0, 1),
    ],
)
def test_an_author_adds_to_the_tables_of_words(rules, story, before, after):
    assert (len(world_of(story).check()), len(world_of(story, rules=rules).check())) == (
        before,
        after,
    )
