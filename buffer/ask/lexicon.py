"""Splits a question into words, and says what each word or run of words may be, at what cost."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..common.wordnet import base_forms, word_uses
from .chart import Edges, grammar
from .tree import Name, Number, Time

_TOKEN = re.compile(
    r"""(?P<quoted>"[^"]*"|“[^“”]*”|(?<!\S)['‘](?:[^'‘’]|(?<=\S)['’](?=\w))*['’](?!\w))
    |[<>!=]=|[<>=]|n['’]t\b|['’](?:s|re|d|ve|ll)\b|(?<=s)['’](?!\w)|\bcan(?=not\b)|\bno[ ]one\b
    |(?:(?!n['’]t\b)[^\s"“”'’<>=!?,;]|['’](?!(?:s|re|d|ve|ll)\b)(?=\w)|(?<=\d),(?=\d{3}\b))+
    |["“”]""",
    re.X | re.I,
)
_SHORT = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "did", "'": "'s"}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_RUN_TOGETHER = re.compile(r"(who|what|where|how)(s)|(do|does|did|is|was|are|were|has|have)(nt)")
_ASKING = {"who", "what", "where", "when", "why", "how", "there", "it", "he", "she", "that"}
_ALSO_OPEN = re.compile(
    "have|has|had|do|does|did|like|back|round|past|home|story|book|novel|play|tale|first|last|"
    "get|gets|got|will|can|still|even|near|down|inside|outside"
)
_OWN_PARTICIPLE = re.compile(r"[pc]ut|hit|[lsb]et|shut|hurt|c[ao]st|(sp)?read|burst|\w*(come|run)")
_NUMBERS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|"
    "fifteen|sixteen|seventeen|eighteen|nineteen|twenty"
)
_DIVISION = r"chapters?|ch\.?|scene|act|part|book|episode|day|time|year|step|turn"
_CALENDAR = (
    r"(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|"
    r"oct(ober)?|(mon|tues|wednes|thurs|fri|satur|sun)day|christmas|halloween|boxing|prologue|"
    r"epilogue|start|beginning|[-.]?\d.*"
)
_WITH_CALENDAR = re.compile(
    rf"{_CALENDAR}|{_DIVISION}|{_NUMBERS}|[ivxl]+|the|of|at|[ap]\.?m\.?|bce?|ad|utc|"
    r"morning|afternoon|evening|night|noon|midnight|eve|new|'s|story|first|second|third|last"
)
_IS_TIME = re.compile(
    rf"(^| )({_CALENDAR}|({_DIVISION}) ({_NUMBERS}|[ivxl]+)|new year 's \w+|"
    r"(first|second|third|last) (chapter|scene|act))( |$)"
)
_RELATIVE_TIME = re.compile(
    r"((the )?(next|following|last|first)|one|that|every|each|all) "
    r"(day|night|morning|evening|afternoon|week|year|time)|yesterday|today|tonight|tomorrow"
)
_BEFORE_ANY_WORDS = re.compile(r"(told by|recorded at|says|said|speaks|spoke)( the( \w+)?)?$")
_LONGEST_NAME, _LONGEST_ODD_NAME = 12, 3  # words


class Token(NamedTuple):
    word: str  # in small letters, and spelt out
    start: int
    end: int
    is_quoted: bool = False


class Word(NamedTuple):
    """A word as one of the grammar's terminals."""

    kind: str
    lemma: str
    text: str


def tokens_of(text: str) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        word = match[0].lower().replace("’", "'").replace("no one", "noone")
        word, last = _SHORT.get(word, word), found[-1].word if found else ""
        if word == "not" and last in _BEFORE_NOT:
            found[-1] = found[-1]._replace(word=_BEFORE_NOT[last])
        if word == "'s" and last in _ASKING:
            is_perfect = re.match(r"\s+(got|been|met|had|happened)\b", text[match.end() :], re.I)
            word = "has" if is_perfect else "is"
        if joined := _RUN_TOGETHER.fullmatch(word):
            found.append(Token(joined[1] or joined[3], *match.span()))
            word = "is" if joined[1] else "not"
        found.append(Token(word, *match.span(), bool(match["quoted"])))
    # "Isn't Tom here?" asks whether he is.
    if (
        found[1:]
        and found[1].word == "not"
        and {"BE", "DO", "HAVE", "MODAL"} & _closed(found[0][0])
    ):
        del found[1]
    return found


@lru_cache(4096)
def _closed(words: str) -> frozenset[str]:
    return frozenset(k for k, pattern in grammar().classes.items() if re.fullmatch(pattern, words))


def _is_function_word(word: str) -> bool:
    others = ("be", "been", "than", "whose", "nor", "whether", "whenever", "because", "while", '"')
    return not _ALSO_OPEN.fullmatch(word) and (bool(_closed(word) - {"UNIT"}) or word in others)


def lemma(word: str, part_of_speech: str) -> str:
    """The commonest word that this is a form of, as a "NOUN", "VERB" or "ADJ"."""
    word, pos = word.lower(), part_of_speech[0].lower()
    if (word, pos) == ("people", "n"):
        return "person"
    forms = base_forms(word, pos)
    if pos == "n" and word in forms and re.fullmatch(r".*ss|..s", word):
        return word
    return max(forms, key=lambda form: word_uses(form, pos), default=word)


def _verb_forms(word: str) -> Iterator[tuple[str, str, float]]:
    base = lemma(word, "VERB")
    if word in base_forms(word, "v"):
        yield "BASE", word, 0
        yield "FINITE", word, 0.5 if word == base else 3
        if _OWN_PARTICIPLE.fullmatch(word):
            yield "PARTICIPLE", word, 0.5
    if word == base:
        return
    if word.endswith("ing"):
        yield "GERUND", base, 0
    elif word.endswith("s"):
        yield "FINITE", base, 0
    else:
        yield "PARTICIPLE", base, 0
        yield "FINITE", base, 3 * bool(re.search(r"(en|wn|[od]ne|rn)$", word) and word != "shone")


@lru_cache(4096)
def _open(word: str) -> list[tuple[str, str, float]]:
    """Terminals, lemmas and costs. The rarer a part of speech is for the word, the dearer."""
    bases = {pos: lemma(word, pos) for pos in "nvar" if base_forms(word, pos)}
    uses = {pos: word_uses(base, pos) + 1 for pos, base in bases.items()}
    cost = {pos: min(2.5, math.log(max(uses.values()) / n) / 2) for pos, n in uses.items()}
    found = [("NOUN", bases.get("n", word), cost.get("n", 5 if bases else 1))]
    if "v" in bases:
        found += [(kind, base, cost["v"] + more) for kind, base, more in _verb_forms(word)]
    if "a" in bases:
        found.append(("ADJECTIVE", bases["a"], cost["a"] + 0.5 * ("v" in bases)))
        if word.endswith("est") and bases["a"] != word:
            found.append(("SUPERLATIVE", bases["a"], 0))
    if "r" in bases:
        found.append(("ADVERB", word, cost["r"] + 0.5))
    if not bases:
        stem = re.sub(r"(ed|ing|s)$", "", word)
        kinds = {"ed": "FINITE PARTICIPLE", "ing": "GERUND", "s": "FINITE", "": "BASE"}
        found += [(kind, stem, 3) for kind in kinds[word[len(stem) :]].split()]
        found.append(("ADJECTIVE", word, 1.5))
    return found


def _number(word: str) -> Number | None:
    if re.fullmatch(r"-?(\d[\d,]{0,30})?\.?\d{1,30}(e[-+]?\d\d?)?", word):
        digits = word.replace(",", "")
        return Number(int(digits) if digits.lstrip("-").isdigit() else float(digits))
    spelt = _NUMBERS.split("|")
    return Number(spelt.index(word)) if word in spelt else None


def _as_word(token: Token, typed: str, is_capital: bool) -> Iterator[tuple[str, float, Any]]:
    word = token.word
    if token.is_quoted:
        yield "NAME", 0, Name(typed[1:-1], quoted=True)
        yield "TIME", -0.5 if _IS_TIME.search(word[1:-1]) else 1, Time(typed[1:-1])
        yield "NOUN", 3, Word("NOUN", word[1:-1], typed[1:-1])
        return
    if number := _number(word):
        yield "NUMBER", 0, number
    if word == "in":  # an attribute, as in "the gem's in"
        yield "NOUN", 7, Word("NOUN", word, typed)
    if re.fullmatch(r"[^\W\d][\w-]*:\S+", word):
        yield "NAME", 0, Name(typed)
    elif not _is_function_word(word):
        is_also_closed = bool(_closed(word) - {"HAVE", "DO", "GET", "STORY", "UNIT"})
        extra = 2 * is_capital + 3 * bool(number) + is_also_closed
        for kind, base, cost in _open(word):
            is_auxiliary = kind == "NOUN" and _closed(word) & {"HAVE", "DO"}
            if not is_auxiliary and (kind == "NOUN" or word != "being"):
                yield kind, cost + extra, Word(kind, base, typed)


def _cost_as_time(words: list[str], capitals: list[bool]) -> float | None:
    phrase = " ".join(words)
    is_cut = _is_function_word(words[-1]) and words[-1] not in ("may", "i", "am")
    if not _IS_TIME.search(phrase) or is_cut or re.search(r"^(of|at) | at [^:]*$", phrase):
        return None
    # A world's own calendar has months that are not listed here.
    odd = [(w, c) for w, c in zip(words, capitals, strict=True) if not _WITH_CALENDAR.fullmatch(w)]
    if any(_is_function_word(word) for word, _ in odd):
        return None
    return 0.1 - 0.3 * len(words) + sum(1.5 if is_capital else 3 for _, is_capital in odd)


def _cost_as_name(
    words: list[str], capitals: list[bool], typed: str, is_known: Callable[[str], bool]
) -> float | None:
    if words[0] in ("the", "a", "an") and words[1:]:
        words, capitals = words[1:], capitals[1:]
    is_plain = [not _is_function_word(word) for word in words]
    if words[0] == "i" or not ((is_plain[0] or capitals[0]) and (is_plain[-1] or capitals[-1])):
        # Such as "may" or "doctor who", which the grammar's own words go before.
        return 3 if len(words) <= _LONGEST_ODD_NAME and is_known(typed) else None
    if is_known(typed):
        return -0.5 * len(words)
    if "," in typed:
        return None
    if all(is_plain) and all(capitals):
        return 0.5
    if len(words) == 2 and words[1].isdigit():  # room 3
        return 1.5
    small = {word for word, is_capital in zip(words, capitals, strict=True) if not is_capital}
    is_title = capitals[0] and capitals[-1] and small <= {"of", "the", "de", "van", "von"}
    return 2.5 if is_title else None


def _as_run(
    words: list[str], typed: str, capitals: list[bool], is_known: Callable[[str], bool]
) -> Iterator[tuple[str, float, Any]]:
    phrase = " ".join(words)
    for kind in _closed(phrase) if len(words) < 4 else ():
        yield kind, 0, Word(kind, phrase, typed)
    if _RELATIVE_TIME.fullmatch(phrase):
        yield "RELATIVE_TIME", 0.5, Time(typed)
    if (cost := _cost_as_time(words, capitals)) is not None:
        yield "TIME", cost, Time(typed)
    if (cost := _cost_as_name(words, capitals, typed, is_known)) is not None:
        yield "NAME", cost, Name(typed)


def edges_of(text: str, tokens: list[Token], is_known: Callable[[str], bool]) -> Edges:
    edges: Edges = [{} for _ in range(len(tokens) + 1)]
    words = [token.word for token in tokens]
    capitals = [text[token.start].isupper() for token in tokens]
    # In a question that is all capitals, and on its first word, they mark no name.
    capitals = [False] * len(tokens) if all(capitals[1:]) and len(tokens) > 2 else capitals
    capitals[0] = capitals[0] and not _is_function_word(words[0]) and not base_forms(words[0], "v")

    def add(start: int, end: int, kind: str, cost: float, *value: Any) -> None:
        edges[start].setdefault(kind, {}).setdefault(end, []).append((cost, value))

    for start, token in enumerate(tokens):
        add(start, start + 1, f'"{token.word}', 0)
        if start and "," in text[tokens[start - 1].end : token.start]:
            add(start, start, "COMMA", -0.75)
        if start + 1 < len(words) and "COMPARATOR" in _closed(words[start + 1]):  # locked = true
            add(
                start,
                start + 1,
                "NOUN",
                -1,
                Word("NOUN", token.word, text[token.start : token.end]),
            )
        for each in _as_word(token, text[token.start : token.end], capitals[start]):
            add(start, start + 1, *each)
        for end in range(start + 1, len(tokens) + 1):
            typed = text[token.start : tokens[end - 1].end]
            is_last = end == len(tokens) or words[end] in ("as", "according", "at")
            if is_last and _BEFORE_ANY_WORDS.search(" ".join(words[:start])):
                add(start, end, "WORDS", 2, Time(typed))
            if end - start <= _LONGEST_NAME and not any(t.is_quoted for t in tokens[start:end]):
                for each in _as_run(words[start:end], typed, capitals[start:end], is_known):
                    add(start, end, *each)
    return edges
