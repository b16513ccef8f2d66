from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fabulog import BadArgument
from fabulog.common.chronology import Chronology
from fabulog.common.chronology.calendars import GREGORIAN, read_calendar
from fabulog.common.chronology.chapters import Chapters, place_of

DATES = Chronology("dates")
REALM = read_calendar(
    {
        "months": {"Deep Winter": 40, "Thaw": 20},
        "weekdays": ["Oneday", "Restday"],
        "eras": {"First Age": 1, "SA": 501},
        "leap": {"month": "Thaw", "every": 4, "except_every": 100},
    }
)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("24 August 0079", "0079-08-24"),
        ("August 24th, AD 79", "0079-08-24"),
        ("the 2nd of May 1887", "1887-05-02"),
        ("Mon. 2 May 1887 at 6:30 p.m.", "1887-05-02 18:30"),
        ("2-Sept-1887 12am", "1887-09-02"),
        ("2 May 1887 6.30pm", "1887-05-02 18:30"),
        ("1887/5/2 18:30:15 UTC+2", "1887-05-02 16:30:15"),
        ("1887-05-02T18:30:15.25Z", "1887-05-02 18:30:15.25"),
        ("15 March 44 B.C.", "15 March 44 BC"),
        ("-0043-03-15", "15 March 44 BC"),
        ("BC 1-11-19", "19 November 1 BC"),
        ("100-01-01", "0100-01-01"),
        ("10,000 BCE", "1 January 10000 BC"),
        ("11500-01-01", "11500-01-01"),
        ("1969-12-31 23:59", "1969-12-31 23:59"),
        ("the evening of 2 May 1887", "1887-05-02 18:00"),
        ("1887-03", "1887-03-01"),
        ("793", "0793-01-01"),
    ],
)
def test_a_spelling(written, shown):
    assert DATES.show(DATES.read(written)) == shown


@pytest.mark.parametrize(
    "written", ["30 February 1887", "2 May 87", "May 2", "1887-13-01", "2 May 1887 25:00", "2.5"]
)
def test_what_is_no_date(written):
    with pytest.raises(BadArgument):
        DATES.read(written)


@given(st.dates())
def test_the_calendar_agrees_with_pythons(day):
    number = (day - date(1970, 1, 1)).days
    assert GREGORIAN.day_of(day.year, day.month, day.day) == number
    assert GREGORIAN.date_of(number) == (day.year, day.month, day.day)
    assert GREGORIAN.weekday_of(number) == GREGORIAN.weekdays[day.weekday()]


@pytest.mark.parametrize(
    "axis",
    [DATES, Chronology("dates", ZoneInfo("America/New_York")), Chronology("dates", calendar=REALM)],
)
@given(time=st.integers(-(10**13), 10**13) | st.integers(-(10**9), 10**9))
def test_what_is_printed_reads_back(axis, time):
    assert axis.read(axis.show(time)) == time


def test_the_hour_that_comes_twice():
    axis = Chronology("dates", ZoneInfo("Europe/London"))
    first = axis.read(datetime(2031, 10, 26, 1, 30))
    second = first + timedelta(hours=1).seconds
    assert [axis.show(first), axis.show(second)] == ["2031-10-26 01:30", "2031-10-26 01:30+00:00"]


def test_an_invented_leap_year_and_era():
    axis = Chronology("dates", calendar=REALM)
    assert axis.show(axis.read("21 Thaw 504")) == "21 Thaw 4 SA"
    assert axis.read("1 deep winter, 1 of the First Age") == 0
    for year in ("503", "100 SA"):
        with pytest.raises(BadArgument, match="Thaw has 20 days"):
            axis.read(f"21 Thaw {year}")


@pytest.mark.parametrize(
    "labels",
    [
        "Preface|Prologue|1|1.1|1.1.2|1.2|1.9|1.9.1|1.10|1.11|1.100|2|3a|3b|10|Epilogue|Afterword",
        "Book 1, Chapter 9|Book 1, Chapter 12|Book 1, Epilogue|Book 2, Prologue|Book Two, Ch. 3",
        "Act I, Scene 2|Act II, Scene i|Act IV|Act IX",
        "Chapter One: A Mill|Chapter 2. One More|Chapter 3 The Inn|Chapter Twenty-One",
        "S1E9|S1E10|S2E1",
    ],
)
def test_chapters_sort_as_a_reader_expects(labels):
    places = [Chapters({}).label(label).place for label in labels.split("|")]
    assert places == sorted(set(places))


@given(st.lists(st.lists(st.integers(1, 999), min_size=1, max_size=4).map(tuple), unique=True))
def test_places_keep_the_order_of_their_paths(paths):
    places = list(map(place_of, sorted(paths)))
    assert places == sorted(set(places))
