"""The faults that an editor looks for, each beside what must not be flagged."""

import pytest

from fabulog import Rejected, World
from fabulog.formats import import_files
from support.shorthand import at, fact

ROAD = "London,connects to,Bath,,1 day\nBath,connects to,York,,2 days\n"
SET_OUT = f"{ROAD}Ada,location,London,1811-03-01\n"
APART = "Ada,location,Mill,1\nBo,location,Inn,1\nAda,holds,Key,1\n"
CASES = [
    ("changed_trait", "Ada,mother,Cy,1\nAda,mother,Di,5"),
    ("", "Ada,eyes,Grey,1\nAda,eyes,gray,5"),
    ("", "Ada,born,2001,2030-01-01\nAda,born,2001-04-02,2031-01-01"),
    ("", "Ada,eyes,green,1\nAda,eyes,red,5,,Curse\nCurse,agent,Bo,4"),
    ("age_mismatch", "Ada,age,30,2031-03-01\nAda,age,35,2032-03-01"),
    ("age_mismatch", "Ada,age,30,2031-03-01\nAda,age,30,2033-03-05"),
    ("", "Ada,age,30,2031-03-01\nAda,age,31,2031-03-09"),
    ("", "Ada,born,2001,\nAda,age,29,2031-03-01\nAda,age,30,2031-04-01"),
    ("", "Ada,born,2001-04-02,\nAda,age,12,\nBo,mood,calm,2031-03-01"),
    ("before_birth", "Ada,born,2040,\nTea,agent,Ada,2031-01-01"),
    ("", "Ada,born,2031,\nTea,agent,Ada,2031-01-01"),
    ("", "Ada,born,1990,\nTea,agent,Ada,3"),
    ("acts_after_death", "Bo,dead,yes,2\nTea,agent,Bo,5"),
    ("acts_after_death", "Bo,died,2,\nTea,agent,Bo,5"),
    ("acts_after_death", "Bo,status,Dead,2\nTea,agent,Bo,5"),
    ("acts_after_death", "Bo,died,March 2031,\nTea,agent,Bo,2031-04-01"),
    ("", "Bo,died,2031-03-02,\nTea,agent,Bo,2031-03-02 18:00"),
    ("", "Bo,status,dead,2\nBo,alive,yes,4\nTea,agent,Bo,5"),
    ("", "Bo,status,dead,\nTea,agent,Bo,5"),
    ("too_fast", f"{SET_OUT}Ada,location,York,1811-03-02"),
    ("too_fast", f"{SET_OUT}Inn,location,York,\nAda,location,Inn,1811-03-02"),
    ("too_fast", "A,connects to,B,,3\nAda,location,A,1\nAda,location,B,2"),
    ("", f"{SET_OUT}Ada,location,York,1811-03-03"),
    ("", f"{SET_OUT}London,connects to,York,\nAda,location,York,1811-03-02"),
    ("", f"{ROAD}Ada,location,London,1\nAda,location,York,2"),
    ("wrong_weekday", "Tea,agent,Ada,2031-03-01\nTea,day,Mon,2031-03-01"),
    ("", "Fair,weekday,Monday,2031-03-01"),
    ("remote_handover", f"{APART}Bo,holds,Key,5"),
    ("", f"{APART}Bo,location,Mill,4\nBo,location,Inn,5\nBo,holds,Key,5"),
    ("", f"{APART}Inn,part of,Mill,\nBo,holds,Key,5"),
    ("", f"{APART}Bo,holds,Key,5,,Post\nPost,agent,Cy,4"),
    ("used_after_destroyed", "Letter,status,burned,2\nLetter,location,Inn,5"),
    ("", "Letter,destroyed,yes,2\nLetter,location,Grate,2"),
    ("impossible_family", "Ada,father,Bo,\nBo,mother,Cy,\nCy,parent,Ada,"),
    ("impossible_family", "Ada,son,Bo,\nAda,born,2001,\nBo,born,1999,"),
    ("", "Ada,parent,Bo,\nAda,parent,Cy,\nAda,born,2001,\nBo,born,1970,\nCy,born,1971,"),
    ("effect_before_cause", "Bo,alive,no,2,,Duel\nDuel,agent,Ada,5"),
    ("", "Duel,agent,Ada,2031-03-01 18:00\nWake,caused by,Duel,2031-03-01"),
]  # fmt: skip


def world_of(rows, tmp_path, header="Who,Property,Value,From,Takes,Cause", **options):
    (tmp_path / "p.csv").write_text(f"{header}\n{rows}\n")
    import_files(world := World(**options), tmp_path / "p.csv")
    return world


@pytest.mark.parametrize(("check", "rows"), CASES)
def test_a_fault_or_none(tmp_path, check, rows):
    found = world_of(rows, tmp_path).check()
    assert [fault.check for fault in found] == ([check] if check else [])
    assert all("p.csv:" in line for fault in found for line in fault.sources)


def test_a_user_adds_a_trait(tmp_path):
    rows = "Ada,scar,left,1\nAda,scar,right,5"
    assert [f.check for f in world_of(rows, tmp_path, rules="lasting_trait(scar).").check()] == [
        "changed_trait"
    ]
    assert list(world_of(rows, tmp_path, rules="lasting_trait(a, b).").check()) == []


def test_repeats_are_grouped_and_excused_together():
    world = World()
    world.ingest_structured([at(1, "person:bo alive x") | {"value": False}])
    world.ingest_structured([at(n, f"event:e{n} agent person:bo") for n in range(2, 7)])
    [fault] = world.check()
    assert [again.t for again in fault.repeats] == [3, 4, 5, 6] and "4 more times" in str(fault)
    world.mark_deliberate(fault)
    assert (len(world.check()), len(world.check().deliberate)) == (0, 1)


@pytest.mark.parametrize("needed", ["Key's location", "the key: location", "obj:key in"])
def test_an_event_relies_on_a_key(tmp_path, needed):
    rows = "Key,kind,item,\nKey,location,Well,1\nDig,agent,Ada,3\n"
    rows += f"Dig,relies on,{needed},3\nKey,location,Well,{{}},knows: Ada"
    for learned, checks in ((2, []), (4, ["knows_too_early"])):
        world = world_of(rows.format(learned), tmp_path, "Who,Property,Value,From,Frame")
        assert [fault.check for fault in world.check()] == checks


def test_a_way_that_is_told_later_was_always_there():
    ways = [("a b", 1), ("c d", 1), ("b c", 5)]
    world = World()
    world.ingest_structured(
        [fact("place:{} connects_to place:{}".format(*ends.split()), told_at=n) for ends, n in ways]
        + [at(1, "person:ada in place:a"), at(2, "person:ada in place:d")]
    )
    assert list(world.check()) == []
    # Until it is told, silence about the move would give the way away.
    assert [each.check for each in world.check(told_as_of=3)] == ["impossible_move"]


def test_the_quickest_route(tmp_path):
    world = world_of(f"{ROAD}London,connects to,York,,a week", tmp_path)
    route = world.route("place:london", "place:york", quickest=True)
    assert (route, route.takes) == (["place:london", "place:bath", "place:york"], 3 * 86400)
    assert len(world.route("place:london", "place:york")) == 2
    world.add_rules('blocked(place:bath, "Floods.").')
    assert world.route("place:london", "place:york", quickest=True).takes == 7 * 86400
    with pytest.raises(Rejected, match="not a length of time"):
        world.ingest_structured(fact("place:a connects_to place:b", takes="a while"))


def test_names_that_sound_alike(tmp_path):
    people = "".join(f"{name},kind,person,\n" for name in ("Jon", "John", "Jane", "Ada", "Ida"))
    assert [hint.subjects for hint in world_of(people, tmp_path).check().hints] == [
        ["person:john", "person:jon"]
    ]


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ("gran kid", "grandmother"), ("kid gran", "grandchild"), ("ada bo", "sibling"),
        ("bo kid", "aunt or uncle"), ("kid cub", "cousin"), ("tot kid", "cousin once removed"),
        ("gran tot", "great-grandmother"), ("hal ada", "husband"), ("gran hal", "mother-in-law"),
        ("hal bo", "brother-in-law"), ("hal kid", "father or stepfather"),
        ("kid stranger", None),
    ],
)  # fmt: skip
def test_how_two_people_are_related(pair, words):
    ties = [
        "ada mother gran",
        "gran child bo",
        "kid parent ada",
        "bo son cub",
        "tot father cub",
        "ada husband hal",
    ]
    world = World(rules=".use kinship.")
    world.ingest_structured([fact("person:{} {} person:{}".format(*tie.split())) for tie in ties])
    found = world.query("related(person:{}, person:{}, As)".format(*pair.split())).rows
    assert found == ([(words,)] if words else [])
