"""Takes a time phrase apart: "on Tuesday the 14th", "two days later", "twenty years ago"."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import NamedTuple

from ...errors import BadArgument
from .calendars import Calendar
from .chapters import NUMBER_WORDS
from .spellings import PARTS_OF_DAY, any_of, grammar_of, taken_apart

_LONGEST = 200
_ORDINALS = {word: n for word, n in NUMBER_WORDS.items() if word.endswith(("st", "nd", "rd", "th"))}
_ORDINALS |= {f"{word}th": n for word, n in NUMBER_WORDS.items() if word.endswith("teen")}
_ORDINALS |= {"twentieth": 20, "thirtieth": 30, "thirty first": 31}
_ORDINALS |= {f"twenty {word}": 20 + n for word, n in _ORDINALS.items() if n < 10}
_COUNTS = {word: n for word, n in NUMBER_WORDS.items() if word not in _ORDINALS}
_COUNTS |= {"a": 1, "an": 1, "a dozen": 12, "a hundred": 100}
_VAGUE_COUNTS = {"half a": (0, 1), "half an": (0, 1), "a couple of": (2, 3), "a few": (2, 9)}
_VAGUE_COUNTS |= {"several": (2, 12), "some": (2, 30), "many": (3, 100), "": (2, 100)}
_PART = rf"(?:day|{any_of(list(PARTS_OF_DAY))})"
_COUNT = rf"\d{{1,6}}|{any_of(list(_COUNTS))}"
_UNIT = "moment|second|minute|hour|day|night|week|fortnight|month|year|decade|century|centurie"
_LENGTH = re.compile(
    r"(?P<span>for |in (?=.*time$)|(?:in|after) (?!.* (?:later|after|before|ago)\b))?"
    r"(?:(?P<exact>exactly )|(?P<over>over |more than |at least )|(?P<under>less than |within )"
    r"|(?P<about>about |around |nearly |almost |roughly |some (?=\w+ \w+s\b)|barely ))?"
    rf"\b(?:(?P<count>{_COUNT})(?: (?:or|to) (?P<other>{_COUNT}))? "
    rf"|(?P<vague>{any_of([words for words in _VAGUE_COUNTS if words])}) )?"
    rf"(?P<unit>{_UNIT})(?P<plural>s)?\b(?P<or_so> or (?:two|so))?(?P<to_the_day> to the day)?"
    r"(?: (?P<way>later|afterwards?|on$|hence|from now|time|(?:had )?passed|went by|ago|earlier|"
    r"previously|back|(?:after|before)(?P<named> (?!(?:on|in|at|that$)\b).+)?|"
    r"(?:now )?(?:since|into|out from|out of)(?P<start> .+))\b)?"
)
# Offsets that give no count, with their fewest and most days.
_SET_PHRASES = {
    "(?:the )?day after tomorrow": (2, 2),
    "(?:the )?day before yesterday": (-2, -2),
    rf"(?:the )?(?:very )?(?:next|following) {_PART}|the {_PART} after$|tomorrow|the morrow": (
        1,
        1,
    ),
    rf"the previous {_PART}|the {_PART} before$|yesterday|last night": (-1, -1),
    rf"(?:later |earlier )?(?:that same|the same|that|this) {_PART}|today|tonight": (0, 0),
    "on waking": (0, 1),
    "meanwhile|at the same time": (0, 0),
}
# Days with a fixed date in the Gregorian calendar. "Christmas" alone is a season.
_FEASTS = {
    "new year's day": "1 january",
    "(?:st |saint )?valentine's day": "14 february",
    "(?:st|saint) patrick's day": "17 march",
    "lady day": "25 march",
    "may day": "1 may",
    "midsummer(?:'s)? day": "24 june",
    "michaelmas day": "29 september",
    "hallowe'?en": "31 october",
    "christmas eve": "24 december",
    "christmas (?:day|morning)": "25 december",
    "boxing day": "26 december",
    "new year's eve": "31 december",
}
_NTH_DAY = (
    rf"(?:my|our|your|his|her|its|their)? ?(?P<nth>{any_of(list(_ORDINALS))}) {_PART} "
    r"(?:t?here|(?:of|after|since|at|in) .+)"
)
# Words that only stress a length: "a full two weeks", "three whole days".
_STRESSING = "(?:full|whole|good|clear|mere|long|short)"
_STRESS = rf"\b(?:a {_STRESSING} (?=(?:{_COUNT}) )|{_STRESSING} (?=(?:{_UNIT})s?\b)|(?:just|only) )"
_FILLER = re.compile(
    rf"\b(?:(?:{_COUNT})(?:[:.]\d\d| ?[ap] ?m| o'?clock)+|it was|it is|on|in|at|of|the|a|one|that|"
    rf"this|and|then|early|late|year|spring|summer|autumn|winter|{_PART})\b"
)


class Phrase(NamedTuple):
    """What the phrase does not say is None. An offset is from `least` to `most` days.

    Its `origin` is "named" in "a day after the fair", and "mention" in "for six days".
    """

    weekday: str | None = None
    day: int | None = None
    month: int | None = None
    year: int | None = None
    least: int | None = None
    most: int | None = None
    origin: str | None = None


class _Reader:
    """Takes the pieces that it knows out of a phrase, one after another."""

    def __init__(self, text: str, calendar: Calendar) -> None:
        self.rest, self.calendar, self.grammar = text, calendar, grammar_of(calendar)
        year: float = sum(days for _, days in calendar.months)
        year += 0.25 if calendar.leap.every else 0
        week = len(calendar.weekdays) or 7
        self.days_in = {"day": 1, "night": 1, "week": week, "fortnight": 14, "year": year}
        self.days_in |= {"month": year / len(calendar.months), "decade": 10 * year}
        self.days_in |= {"century": 100 * year, "centurie": 100 * year, "hour": 1 / 24}

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.search(rf"\b(?:{pattern})\b", self.rest)
        if found:
            self.cut(found)
        return found

    def cut(self, found: re.Match[str]) -> None:
        self.rest = f"{self.rest[: found.start()]} {self.rest[found.end() :]}".strip()

    def offset(self) -> Phrase:
        for pattern, (least, most) in _SET_PHRASES.items():
            if self.take(pattern):
                return Phrase(least=least, most=most)
        if found := self.take(r"(?:the )?(?:(next|following)|last|previous) (week|month|year)"):
            most = math.ceil(2 * self.days_in[found[2]])
            return Phrase(least=1, most=most) if found[1] else Phrase(least=-most, most=-1)
        names_month = not self.grammar.months.keys().isdisjoint(self.rest.split())
        if not names_month and (found := self.take(_NTH_DAY)):
            # Some count the day on which it began, and some do not.
            nth = _ORDINALS[found["nth"]]
            return Phrase(least=nth - 1, most=nth, origin="named")
        self.rest = re.sub(rf"^the {_PART} (?=after|before)", "1 day ", self.rest)
        self.rest = re.sub(_STRESS, "", self.rest)
        for found in _LENGTH.finditer(self.rest):
            has_count = found["count"] or found["vague"] or found["plural"]
            is_span = found["span"] == "for "
            if has_count and (found["way"] or found["span"]) and not (is_span and found["way"]):
                self.cut(found)
                least, most = self.length(found)
                way = found["way"] or found["span"]
                if way.startswith(("ago", "earlier", "previously", "back", "before", "for")):
                    least, most = -most, -least
                is_named = found["named"] or found["start"]
                origin = "named" if is_named else "mention" if is_span else None
                return Phrase(least=least, most=most, origin=origin)
        return Phrase()

    def length(self, found: re.Match[str]) -> tuple[int, int]:
        """People count days exactly, and round longer units."""
        unit = self.days_in.get(found["unit"], 1 / 1440)
        counts = [_COUNTS.get(n) or int(n) for n in found.group("count", "other") if n]
        counts = counts or list(_VAGUE_COUNTS[found["vague"] or ""])
        low: float = min(counts)
        high: float = max(counts) + bool(found["or_so"])
        if found["about"]:
            low, high = low - max(1, low / 4), high + max(1, high / 4)
        elif found["over"] or found["under"]:
            low, high = (low, 2 * high + 1) if found["over"] else (0, high)
        elif unit > 1 and not (found["exact"] or found["to_the_day"]):
            if found["unit"] in ("week", "fortnight"):
                slack = (1 if high == 1 else 3) / unit
                low, high = low - slack, high + slack
            else:
                slack = high / 10 if high % 10 == 0 else 0
                low, high = low - max(0.5, slack), high + max(1, slack)
        wobble = 3 if found["unit"] == "month" else 0
        least, most = round(low * unit, 6) - wobble, round(high * unit, 6) + wobble
        return max(0, math.floor(least)), math.ceil(most)

    def weekday(self, phrase: Phrase) -> Phrase:
        names = any_of(list(map(re.escape, self.grammar.weekdays)))
        months = any_of(list(map(re.escape, self.grammar.months)))
        # "The last Saturday in August" is neither last Saturday nor a day of the month.
        nth = rf"\b(?:first|second|third|fourth|last) (?=(?:{names}) (?:in|of) (?:{months})\b)"
        self.rest = re.sub(nth, "", self.rest)
        found = self.take(rf"(?:(next|following)|(last|previous))? ?\b({names})")
        if found is None:
            return phrase
        reach = 2 * len(self.calendar.weekdays) - 1
        if phrase.least is None and (found[1] or found[2]):
            phrase = Phrase(least=1, most=reach) if found[1] else Phrase(least=-reach, most=-1)
        return phrase._replace(weekday=self.calendar.weekdays[self.grammar.weekdays[found[3]] - 1])

    def date(self, phrase: Phrase) -> Phrase:
        for feast, date in _FEASTS.items() if self.grammar.is_gregorian else ():
            self.rest = re.sub(rf"\b{feast}\b", date, self.rest)
        month = self.take(any_of(list(map(re.escape, self.grammar.months))))
        year = self.take(r"\d{4}" if self.grammar.is_gregorian else r"\d{3,9}")
        digits = r"(?<![:.])(\d\d?)(?![:.]\d| ?[ap] ?m\b| o'?clock)"
        suffix = "(?:st|nd|rd|th)" + ("?" if month else "")
        day = self.take(rf"{digits}{suffix}|({any_of(list(_ORDINALS))})(?! {_PART})")
        return phrase._replace(
            day=(int(day[1]) if day[1] else _ORDINALS[day[2]]) if day else None,
            month=self.grammar.months[month[0]] if month else None,
            year=int(year[0]) if year else None,
        )


@lru_cache(maxsize=4096)
def read_phrase(text: str, calendar: Calendar) -> Phrase | None:
    """None unless every word is understood, since "every Tuesday" is not "Tuesday"."""
    if not 0 < len(text.strip()) <= _LONGEST:
        return None
    try:
        written = taken_apart(text, calendar)
    except BadArgument:
        written = None
    if written and written.year is not None:
        return Phrase(written.weekday, written.day, written.month, written.year)
    plain = re.sub(r"(?<=\d) ?[-–] ?(?=\d)", " to ", text.lower().replace("’", "'"))
    plain = re.sub(r"[-–—,;!?()…\"“”]|\.(?!\d)|(?<=s)'|'s(?= time)", " ", plain)
    reader = _Reader(" ".join(plain.split()), calendar)
    phrase = reader.date(reader.weekday(reader.offset()))
    return None if _FILLER.sub("", reader.rest).strip() else phrase
