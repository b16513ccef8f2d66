"""Reads what a stage direction says in words: English, German, French, Russian, Spanish, Italian.

A direction is first normalised. It is lower-cased, and each name in it becomes `@` and a number:
"Exit Tobin, looking at Ben." is "exit @0 , looking at @1 .". A name in another case than a
subject's, such as "Добчинскому", becomes `%` and a number. Whatever is not understood moves nobody.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Kind = Literal["entrance", "exit", "death", "body", "sleep", "waking", "hiding", "showing"]

_AND = "and|&|und|et|y|e|и|а"
_WITH = (
    "with|followed by|attended by|mit|nebst|avec|suivie? de|con|(?:вместе )?со?|"
    "за (?:ним|нею|ней|ними)"
)
_FILLER = "the|an?|der|die|das|dem|den|ein|eine|le|la|les|l|un|une|son|sa|ses|el|il|then|далее|also"
_LEAD = f"{_AND}|then|here|worauf|indem|in dem|als|dann|hier|ici|puis|вдруг|наконец|поспешно"
_ONE = "s?he|who|er|sie|der|die|welcher?|il|elle|qui|он|она|который|которая"
_ALL = "all|they|omnes|the rest|alle|tous|ils|elles|todos|tutti|все"
_BOTH = "both|ambo|beide|tous deux|оба|обе"
_BUT = "but|except|save|mane[n]?t|außer|ausser|bis auf|sauf|excepté|hormis|menos|salvo|кроме"
_ONWARD = (
    r"at|by|in|into|on|through|to|toward|towards|from|above|below|left|right|again|off|severally|"
    r"\w+ing|\w+ly|durch|nach|von|zur|wieder|par|en|dans|в|во|на|из|с|со|к|вслед|вместе|и|und|and|et"
)
_LATER = re.compile(
    r"\b(darauf|hernach|später|nachher|puis|ensuite|потом|затем|later|afterwards)\b"
)
_AS_BEFORE = re.compile(
    r"\b(die vorigen|vorige|les mêmes|les précédents|те же|the same|dichos|detti)\b"
)
_NAME = rf"(?:(?:{_FILLER}) )*@\d+(?: @\d+)*"
_NAMES = rf"{_NAME}(?: (?:(?:,|{_AND}) )+{_NAME})*"
_COMPANY = re.compile(rf"\b(?:{_WITH}) ((?:(?:(?:{_FILLER}|{_AND}) )*[@%]\d+ ?)+)")
_CLAUSE = "[^,.;]"
_VERB_FORMS: dict[Kind, str] = {
    "entrance": r"(?:re-?)?enters?|(?:walks?|comes?|bursts?|runs?) in(?= [,.;]| with|$)|arrives?|"
    r"(?:tritt|treten|kommt|kömmt|kommen|stürz\w+)"
    rf"(?={_CLAUSE}*(?: , {_CLAUSE}*)? (?:auf|ein|herein)(?: [,.;]| und|$))|"
    r"herein ?(?:tritt|treten|kommt)|r?entre(?:nt)?|entran?|entrano|вход[ия]т|вбега[ею]т",
    "exit": r"exits?|exeunt|leaves?(?= [,.;]| (?:with|the room)|$)|"
    r"(?:walks?|storms?|runs?|goes|go) (?:out|off)(?= [,.;]| with| of the room|$)|"
    r"(?:geht|gehen|eilt|eilen|läuft|laufen|stürzt|tritt|treten|führt)"
    r"(?=[^.;]* (?:ab|fort|hinaus)(?: [,.;]| mit| außer|$))|abgeht|abgehen|geht(?= \.|$)|"
    r"ab(?= [.;]| mit|$|(?: ,)? (?:außer|bis auf))|"
    r"sort(?:ent)?(?= [,.;]| (?:avec|par|en|et|tous)\b|$)|s en (?:va|vont)|"
    r"vase|vanse|esce|escono|уход[ия]т|убега[ею]т",
    "death": r"dies|die(?= \.|$)|is (?:slain|killed)|falls dead|stirbt|sterben|meurt|meurent|"
    r"expire|muere|muore|умира[ею]т",
    "sleep": r"sleeps|falls asleep|faints|swoons|schläft ein|s endort|s évanouit|засыпает",
    "waking": r"wakes|awakes|revives|erwacht|s éveille|se réveille|просыпается",
    "hiding": r"hides?(?= [,.;]| (?:behind|in|under|himself|herself|themselves)\b|$)|withdraws?|"
    r"(?:versteckt|verbirgt) sich|se cache(?:nt)?|пряч[еу]тся",
    "showing": r"advanc(?:es?|ing)|(?:com(?:es?|ing)|steps?) forward|from behind the|"
    r"tritt hervor|se montre",
}
_VERBS = {
    kind: re.compile(rf"(?<![\w-])(?:{forms})(?![\w-])") for kind, forms in _VERB_FORMS.items()
}
_PLURAL = re.compile(r"exeunt|vanse|escono|sortent|s en vont|gehen|eilen|abgehen|уходят|убегают")
_IN_VAIN = re.compile(
    r"\b(to|as if|not|als ob|will|nicht ab|veut|feint|хочет|возвращается|returns)\b"
)
_OBJECT = rf"(?:(?:{_FILLER}|des) )*[@%](\d+)"
_VICTIM = re.compile(rf"\b(?:kills|slays|tötet|ersticht|tue|убивает) {_OBJECT}")
_BODY = re.compile(
    rf"\b(?:corpses|bodies|coffins) of {_NAMES}|"
    r"\b(?:(?:corpse|corse|body|coffin|hearse) of|leiche|leichnam|(?:corps|cadavre|cadáver) de?|"
    rf"cadavere di|труп|гроб) {_OBJECT}|"
    r"@\d+ (?:, )?(?:lies )?dead(?= [,.;]| in | on |$)"
)
_OWN_BODY = re.compile(
    r"(\w+)['’]s? (?:dead body|corpse|corse|coffin|hearse|body(?= (?:is )?(?:borne|carried)))\b|"
    r"(?:(?<=with )|(?<=bearing )|(?<=carrying ))(\w+)['’]s? body\b"
)
_ASIDE = re.compile(
    r"(?:^|[,.;] |(?:говорит|and|und|et|и) )"
    r"(?:(aside|apart|bei ?seite|(?:vor|für) sich|à part|aparte|a parte|(?:da|tra) s[eé]|"
    r"в сторону|про себя|to (?:him|her)self)|"
    r"whispers|whispering|leise|heimlich|(?:tout )?bas|тихо|шепотом|вполголоса)"
    r"(?: ,)?(?: (to|zu[mr]?|gegen|à|aux?|a|к) | (?=%)|(?= [.;]|$)|(?<=,))"
)
_ALOUD = re.compile(
    r"(?:^|[,.;] )(?:(?:aloud|laut|(?:tout )?haut|alto|вслух|громко)\b|"
    r"(?:to|zu[mr]?|gegen|à|к|обращаясь) |%)"
)


class Plain(NamedTuple):
    """A normalised direction, and the people whom it names."""

    text: str
    people: Sequence[str]  # by their numbers in the text; "" if a name could be several people's

    def named(self, part: str, marks: str = "@") -> list[str]:
        numbers = re.findall(rf"[{marks}](\d+)", part)
        return list(dict.fromkeys(filter(None, (self.people[int(n)] for n in numbers))))


class Move(NamedTuple):
    """Something that a direction makes people do, such as enter or die.

    `whom` is `named`, `speaker`, `both` for the last two speakers, or `all` but the named.
    """

    kind: Kind
    whom: Literal["named", "speaker", "both", "all"]
    named: Sequence[str] = ()


def has_verb(plain: Plain, kind: Kind) -> bool:
    return bool(_VERBS[kind].search(plain.text))


def moves(plain: Plain) -> Iterator[Move]:
    previous: Move | None = None
    for sentence in re.split(r" [.;:](?: |$)(?!за (?:ним|ней)|manen?t)", plain.text):
        found = [
            (verb.start(), kind, verb)
            for kind in _VERBS
            for verb in _VERBS[kind].finditer(sentence)
        ]
        done = set()
        for _, kind, verb in sorted(found, key=lambda each: each[0]):
            if kind not in done and (move := _move(plain, sentence, kind, verb, previous)):
                yield (previous := move)
            done.add(kind)
        if victim := _VICTIM.search(sentence):
            yield Move("death", "named", plain.named(f"@{victim[1]}"))
        for body in _BODY.finditer(sentence):
            yield Move("body", "named", plain.named(body[0], "@%"))


def without_possessives(text: str) -> str:
    """Respell "Ada's corpse" as "corpse of Ada", since a possessive is not read as a name."""
    return _OWN_BODY.sub(lambda found: f"corpse of {found[1] or found[2]}", text)


def _move(
    plain: Plain, sentence: str, kind: Kind, verb: re.Match[str], previous: Move | None
) -> Move | None:
    before, after = sentence[: verb.start()].strip(), sentence[verb.end() :].strip()
    clause = before.rpartition(",")[2].strip()
    if _IN_VAIN.fullmatch(clause.rpartition(" ")[2]) or re.search(r"\b(as if|als ob)\b", before):
        return None
    if kind == "exit" and re.search(r"\b(возвращается|returns|revient|kehrt)\b", after):
        return None
    company = [who for part in _COMPANY.findall(after) for who in plain.named(part, "@%")]
    company = company if kind in ("entrance", "exit") else []
    if kind == "exit" and (but := re.search(rf"\b(?:{_BUT})\b(.*)", sentence)):
        kept = plain.named(but[1], "@%")
        if kept and (re.search(rf"\b(?:{_ALL})\b", sentence) or _PLURAL.fullmatch(verb[0])):
            return Move(kind, "all", kept)
    # "Ada and Bo exit", "worauf ein Diener hereintritt", "Ada bows and exits"
    adverbs = r"(?: (?:\w+ly|all|both|wieder|vollends|, оба))*"
    if subject := re.search(rf"(?:^|, |(?:{_LEAD}) )({_NAMES}){adverbs}$", before):
        return Move(kind, "named", [*plain.named(subject[1]), *company])
    is_bare = re.fullmatch(rf"(?:(?:{_LEAD}|{_ONE}|{_ALL}|{_BOTH}|wieder|nochmals) ?)*", clause)
    is_second_verb = verb[0] != "ab" and re.search(rf"(?:^| )(?:{_AND})$", clause)
    if not (is_bare or is_second_verb):
        return None
    leading = re.match(rf"({_NAMES}) (?!(?:,|{_AND}) )", f"{before} ")
    leading = leading or re.match(rf"({_NAME}) ,", before)
    if leading and not re.match(_NAME, after):
        return Move(kind, "named", [*plain.named(leading[1]), *company])
    # "Exit Ada, looking at Bo", "tritt der Diener herein"
    if not re.search(rf"\b(?:{_ONE})\b", clause) and (listed := _listed(plain, after, kind)):
        return Move(kind, "named", [*listed, *company])
    if re.search(r"\b(?:who|который|которая|qui)$", clause) and previous:
        return previous._replace(kind=kind)
    words = f"{clause} {after.partition(' ')[0]}"
    if re.search(rf"\b(?:{_BOTH})\b", words) or (verb[0] == "führt" and re.match("sie|ihn", after)):
        return Move(kind, "both")
    is_alone = re.match(
        rf"$|[,.]|(?:{_ONWARD}|{_WITH}|{_ALL}|ab|fort|hinaus|ein|auf|herein|behind)\b", after
    )
    if not (
        is_alone or re.search(rf"\b(?:{_ONE})\b", clause) or verb[0].startswith(("tritt", "stürz"))
    ):
        return None  # someone who is not in the cast
    if re.search(rf"\b(?:{_ALL})\b", words) or _PLURAL.fullmatch(verb[0]):
        return Move(kind, "all") if kind == "exit" else None
    return Move(kind, "speaker", company)


def _listed(plain: Plain, text: str, kind: Kind) -> list[str]:
    """Return the names that follow a verb. In "Exit Bo, Cy watching him" that is only Bo."""
    items = re.split(rf"(?:^| )(?:,|:|{_AND})(?= |$)", text)
    found = []
    for place, item in enumerate(map(str.strip, items)):
        name = re.match(_NAME, item)
        if name and (
            place == 0
            or kind == "entrance"
            or name.end() == len(item)
            or _is_onward(item[name.end() :])
        ):
            found += plain.named(name[0])
        elif item and kind != "entrance" and not re.fullmatch(r"\w+", item):
            break
    return found


def _is_onward(rest: str) -> bool:
    return bool(re.match(rf" (?:{_WITH}|at|by|through|severally)\b", rest))


def company(plain: Plain) -> tuple[list[str], bool, list[str]]:
    """Return whom a heading lists, whether the last scene's people stay, and whom it excepts."""
    text, _, *but = re.split(rf"\b({_BUT})\b|$", plain.text, maxsplit=1)
    at_first = _LATER.split(text)[0]
    items = re.split(rf"(?:^| )(?:[,.;:]|{_AND})(?= |$)", at_first)
    named = (re.match(_NAME, item.strip()) for item in items)
    found = [who for name in named if name for who in plain.named(name[0])]
    found += [who for part in _COMPANY.findall(at_first) for who in plain.named(part, "@%")]
    return found, bool(_AS_BEFORE.search(plain.text)), plain.named(" ".join(but), "@%")


def subjects(plain: Plain) -> list[str]:
    openings = (re.match(rf"(?:(?:{_LEAD}) )*({_NAMES})", part) for part in plain.text.split(" . "))
    return [who for found in openings if found for who in plain.named(found[1])]


def is_roll_call(plain: Plain) -> bool:
    """Return whether a direction is a list of everyone on stage, and not a description."""
    return bool(re.match(_NAME, plain.text) or _AS_BEFORE.match(plain.text))


class Delivery(NamedTuple):
    """Whether words are an aside, and to whom. "To her" is addressed, with nobody in `to`."""

    is_aside: bool
    to: Sequence[str] = ()
    is_addressed: bool = False


def delivery(plain: Plain) -> Delivery | None:
    """Return how the words that follow are said, if the direction changes that."""
    if aside := _ASIDE.search(plain.text):
        rest = re.split(r" [,.;]", plain.text[aside.end() :])[0]
        is_addressed = bool(aside[2]) or rest.startswith("%")
        if aside[1] or is_addressed:  # a low voice alone may be meant for anyone
            return Delivery(True, plain.named(rest, "@%") if is_addressed else (), is_addressed)
    return Delivery(False) if _ALOUD.search(plain.text) else None
