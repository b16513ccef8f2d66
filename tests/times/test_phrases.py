"""Time phrases, and dates that do not add up."""

import pytest

from fabulog import World
from fabulog.common.chronology.calendars import GREGORIAN
from fabulog.common.chronology.phrases import Phrase, read_phrase


def days(least, most=None, **more):
    return Phrase(least=least, most=least if most is None else most, **more)


PHRASES = {
    "On Tuesday morning": Phrase("Tuesday"),
    "at ten o'clock on Friday": Phrase("Friday"),
    "Sat., 14 March, 6.30 pm": Phrase("Saturday", 14, 3),
    "the twenty-first of May": Phrase(None, 21, 5),
    "on Christmas Eve": Phrase(None, 24, 12),
    "the last Friday in May": Phrase("Friday", month=5),
    "Monday the 3rd": Phrase("Monday", 3),
    "in 1923": Phrase(year=1923),
    "the summer of 1923": Phrase(year=1923),
    "1923-03-14": Phrase(None, 14, 3, 1923),
    "31 June 1923": Phrase(None, 31, 6, 1923),
    "Two days later, on the Friday": days(2, weekday="Friday"),
    "twenty-one days afterwards": days(21),
    "two or three days later": days(2, 3),
    "a day or two later": days(1, 2),
    "the next morning": days(1),
    "the day after": days(1),
    "the day after the fair": days(1, origin="named"),
    "two days before the wedding": days(-2, origin="named"),
    "five days since the raid": days(5, origin="named"),
    "just a week out from Hull": days(6, 8, origin="named"),
    "a full two days after he died": days(2, origin="named"),
    "her third day at the mill": days(2, 3, origin="named"),
    "on waking": days(0, 1),
    "later that evening": days(0),
    "an hour later": days(0, 1),
    "a week later": days(6, 8),
    "exactly a week later": days(7),
    "in three days' time": days(3),
    "in three days": days(3),
    "last Sunday": days(-13, -1, weekday="Sunday"),
    "three years ago": days(-1461, -913),
    "for six days": days(-6, origin="mention"),
    "at dusk": Phrase(),
    "every Tuesday": None,
    "not on Tuesday": None,
    "Tuesday or Wednesday": None,
    "a week on Tuesday": None,
    "the day after Tuesday": days(1, origin="named"),
    "for three days after": None,
    "later": None,
    "long ago": None,
    "when the war ended": None,
    "": None,
}


@pytest.mark.parametrize("text", PHRASES)
def test_a_phrase_is_read_whole_or_not_at_all(text):
    assert read_phrase(text, GREGORIAN) == PHRASES[text]


def story(text, times=None, **options):
    """Scenes are parted by `|` and their facts by `;`. A bare phrase is the scene's own."""
    items = []
    for n, scene in enumerate(text.split("|"), 1):
        when = {"valid_from": times[n - 1] if times else n, "told_at": n}
        items.append({"entity": f"event:s{n}", "attribute": "kind", "value": "scene"} | when)
        for said in filter(None, map(str.strip, scene.split(";"))):
            key, _, value = said.rpartition("=")
            entity, _, attribute = key.partition(" ")
            value, _, mode = value.partition("~")
            items.append(
                when
                | {"entity": entity or f"event:s{n}", "attribute": attribute or "time_phrase"}
                | {"value": int(value) if value.isdigit() else value}
                | {"mode": mode or "narrated", "quote": said}
            )
    world = World(**options)
    world.ingest_structured(items)
    return world


WEEKDAY, DATE, AGE = ["wrong_weekday"], ["wrong_date"], ["age_mismatch"]
STORIES = [
    ("Tuesday | two days later; Friday", WEEKDAY),
    ("Tuesday | two days later; Thursday", []),
    ("Saturday | the next day | the next day, Monday", []),
    ("Tuesday | that evening | the next day | the next morning; Friday", WEEKDAY),
    ("Tuesday | | two days later; Friday", []),
    ("Tuesday | Friday", []),
    ("Tuesday | a few days later; Friday", []),
    ("Tuesday | a day or two later; Saturday", WEEKDAY),
    ("Tuesday | two days later; Friday~dreamt", []),
    ("Tuesday | for two days; Friday", []),
    ("Tuesday; Wednesday", WEEKDAY),
    ("Tuesday | two days later; Friday | the next day; Saturday", WEEKDAY),
    ("Tuesday | two days later; Friday | the next day; Friday", WEEKDAY),
    ("Tuesday | two days earlier; Sunday | the next day; Wednesday", []),
    ("Tuesday | | two days after the fair; event:s3 counted_from=event:s1; Friday", WEEKDAY),
    ("Tuesday | two days after the fair; Friday", []),
    ("Tuesday; event:fair=tomorrow, Thursday", WEEKDAY),
    ("Tuesday; event:fair=tomorrow | the next day; event:fair=tomorrow", DATE),
    ("Tuesday; event:fair=years ago, on a Sunday | two days later; Friday", WEEKDAY),
    ("14 March | three days later; 18 March", DATE),
    ("30 December | three days later; 2 January", []),
    ("28 February | two days later; 1 March", []),
    ("28 February | two days later; 2 March", []),
    ("28 February | two days later; 3 March", DATE),
    ("28 February 1923 | two days later; 1 March 1923", DATE),
    ("the 30th | two days later; the 1st", []),
    ("the 14th | two days later; the 19th", DATE),
    ("March | a week later; June", DATE),
    ("1923 | ten years later; 1933", []),
    ("1923 | three years later; 1931", DATE),
    ("Tuesday 14 March 1923", WEEKDAY),
    ("Wednesday 14 March; 1923", []),
    ("Tuesday 14 March; 1923", WEEKDAY),
    ("Tuesday 14 March", []),
    ("31 June", DATE),
    ("29 February", []),
    ("29 February 1923", DATE),
    ("Monday 3 March | Friday 10 March | Monday 17 March", WEEKDAY),
    ("Monday 3 March | years later | Friday 10 March", []),
    ("event:wedding=twenty years ago | event:wedding=for twelve years", DATE),
    ("event:wedding=twelve years ago | event:wedding=for twenty years", DATE),
    ("event:wedding=twelve years ago | eight years later; event:wedding=for twenty years", []),
    ("1923 | event:wedding=in 1901; event:wedding=twelve years ago", DATE),
    ("1923 | event:wedding=in 1911; event:wedding=twelve years ago", []),
    ("person:al age=84 | person:al age=79", AGE),
    ("person:al age=79 | person:al age=84", AGE),
    ("person:al age=79 | person:al age=80", []),
    ("person:al age=79 | five years later | person:al age=84", []),
    ("person:al age=79 | when the war ended; person:al age=84", []),
    ("person:al age=30 | ten years later; person:al age=30", AGE),
    ("person:al age=30 | ten years earlier; person:al age=20 | person:al age=30", []),
    ("person:al age=30 | person:al age=8~remembered", []),
    ("1923; person:al age=30 | 1943; person:al age=50", []),
    ("1923; person:al age=30 | 1943; person:al age=35", AGE),
    ("1923; person:al born=1901 | person:al age=30", AGE),
    ("1923; person:al born=1901 | person:al age=22", []),
    ("tomorrow; event:s1 counted_from=event:s2 | yesterday; Monday", []),
]


@pytest.mark.parametrize(("text", "checks"), STORIES)
def test_dates_add_up_or_not(text, checks):
    assert [fault.check for fault in story(text).check()] == checks


@pytest.mark.parametrize(
    ("text", "times", "checks"),
    [
        ("| two days later", ["2031-03-01", "2031-03-03"], []),
        ("| two days later", ["2031-03-01", "2031-03-09"], DATE),
        ("| two days later", ["Day 1", "Day 4 night"], DATE),
        ("| two days later", ["March 2031", "2031-03-20"], []),
        ("| the next morning", ["2031-03-02 01:00", "2031-03-02 09:00"], []),
        ("Tuesday | Friday", ["Day 1", "Day 3"], WEEKDAY),
        ("Tuesday | Thursday", ["Day 1", "Day 3"], []),
        ("Monday", ["March 2031"], []),
        ("14 March", ["2031-03-15"], DATE),
        ("event:fair=yesterday, Monday", ["2031-03-01"], WEEKDAY),
        ("event:fair=yesterday, Friday; event:fair kind=fair", ["2031-03-01"], []),
        ("person:al age=30 | person:al age=35", ["Day 1", "Day 400"], AGE),
        ("person:al age=30 | person:al age=31", ["Day 1", "Day 400"], []),
    ],
)
def test_phrases_beside_the_scenes_own_times(text, times, checks):
    assert [fault.check for fault in story(text, times).check()] == checks


def test_a_finding_cites_each_step_and_waits_for_the_telling():
    world = story("Tuesday | the next day | a day later | that night; Friday")
    [fault] = world.check()
    assert [fact.details["quote"] for fact in fault.facts] == [
        "Tuesday", "the next day", "a day later", "that night", "Friday",
    ]  # fmt: skip
    assert "is on a Friday, but is 2 days after" in fault.message
    assert list(world.check(told_as_of=3)) == list(world.check(as_of=3)) == []
    world.retract(fault.facts[-1].id)
    assert list(world.check()) == []


def test_a_phrase_that_was_not_checked_is_named():
    hints = story("the next day | every Tuesday | Friday").check().hints
    assert [hint.subjects for hint in hints] == [["event:s1"], ["event:s2"]]


def test_an_invented_week():
    calendar = {"months": {"Thaw": 20}, "weekdays": ["Oneday", "Twoday", "Restday"]}
    times = ["Thaw 1024", "Thaw 1024"]
    for last, checks in (("Twoday", []), ("Restday", WEEKDAY)):
        world = story(f"Oneday | four days later; {last}", times, calendar=calendar)
        assert [fault.check for fault in world.check()] == checks


def test_a_host_may_state_a_new_age():
    world = World()
    world.ingest_structured(
        [
            {"entity": "person:al", "attribute": "age", "value": age, "valid_from": t}
            for t, age in ((1, 10), (2, 25))
        ]
    )
    assert list(world.check()) == []
