"""Lists the readings of a question that is not in one of the exact forms."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from ...common.diskcache import bundled
from ..parsing import Phrase, Question, Words, is_past

MOST_WORDS = 30
_MOST_READINGS = 400
_SPELT_OUT = [
    (re.compile(pattern, re.I), words)
    for pattern, words in [
        (r"[’‘]", "'"),
        (r"[“”]", '"'),
        (r"^(do|does|did|is|was|are|were|has|have|had)n'?t\b", r"\1"),
        (r"\b(do|does|did|is|was|are|were|has|have|had)n'?t\b", r"\1 not"),
        (r"^(who|what|where)'s (got|been|met|happened)\b", r"\1 has \2"),
        (r"^(who|what|where|when|how)'?s\b", r"\1 is"),
        (r"^(who|what|where|when|how)'re\b", r"\1 are"),
        (r"^(who|what|where|when|how|why)'d\b", r"\1 did"),
        (r"^((?:is|was|are|were|has|have|had|does|did|do) .+?) ever (.+)", r"\1 \2 ever"),
        (r"^(who|what|where)( has| had| was)?( .+?)? ever (.+)", r"\1\2\3 \4 ever"),
        (r" (still|really|actually|else|exactly)\b", ""),
    ]
]
_WORDS = ("name", "time", "words", "verb")
Node = Tree[Token] | Token


@cache
def _grammar() -> tuple[Lark, dict[str, int]]:
    """The parser, and the order of its rules."""
    text = bundled("grammar", "everyday.lark")
    keywords = sorted(set(re.findall(r'"[a-z]+"', re.sub(r"//.*", "", text))))
    order = dict.fromkeys(re.findall(r"^([a-z]\w*):|-> (\w+)", text, re.M))
    parser = Lark(
        f"{text}\n!_keyword: {' | '.join(keywords)}\n",
        lexer="basic",
        ambiguity="explicit",
        maybe_placeholders=False,
    )
    return parser, {one or other: place for place, (one, other) in enumerate(order)}


def _plain_trees(node: Node) -> Iterator[Node]:
    if isinstance(node, Token):
        yield node
    elif node.data == "_ambig":
        for child in node.children:
            yield from _plain_trees(child)
    else:
        options = [list(itertools.islice(_plain_trees(c), _MOST_READINGS)) for c in node.children]
        yield from (Tree(node.data, list(children)) for children in itertools.product(*options))


def _part(node: Any, text: str) -> Any:
    if node.data not in _WORDS:
        parts = [_part(child, text) for child in node.children if isinstance(child, Tree)]
        return Phrase(str(node.data), tuple(parts))
    tokens = list(node.scan_values(lambda _: True))
    if len(tokens) == 1 and tokens[0].type == "TEXT":
        return Words(text[tokens[0].start_pos + 1 : tokens[0].end_pos - 1], quoted=True)
    return Words(text[tokens[0].start_pos : tokens[-1].end_pos], quoted=False)


def _free_words(part: Any) -> int:
    return len(part.text.split()) if isinstance(part, Words) else sum(map(_free_words, part.parts))


@lru_cache(maxsize=512)
def _phrases(text: str) -> list[Phrase]:
    """Return the ways to parse a question, best first. Parsing is slow, so they are kept."""
    parser, order = _grammar()
    try:
        forest = parser.parse("".join(letter.lower()[0] for letter in text))
    except UnexpectedInput:
        return []
    trees = itertools.islice(_plain_trees(forest), 10 * _MOST_READINGS)
    found = sorted(
        dict.fromkeys(_part(tree, text) for tree in trees),
        key=lambda whole: (_free_words(whole), len(whole.parts), order[whole.parts[0].form]),
    )
    return found[:_MOST_READINGS]


def readings(question: str) -> list[Question]:
    text = " ".join(question.rstrip("?!. \t\r\n").split())
    if text.count(" ") >= MOST_WORDS or len(text) > 20 * MOST_WORDS:
        return []
    for pattern, words in _SPELT_OUT:
        text = pattern.sub(words, text)
    return [
        Question(
            form.form,
            list(form.parts),
            [_ending(each) for each in endings],
            "",
            text,
            is_past(text),
        )
        for form, *endings in (whole.parts for whole in _phrases(text))
    ]


def _ending(ending: Phrase) -> tuple[str, Any]:
    if ending.form == "according_to":
        return ending.form, ending.parts[0]
    times = tuple(part.text for part in ending.parts)
    return ending.form, times[0] if len(times) == 1 else times
