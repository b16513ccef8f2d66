"""Finds a quotation among a paragraph's runs, and marks its two ends there."""

from __future__ import annotations

import re
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeAlias

from lxml.etree import QName

Node: TypeAlias = Any  # an element of lxml, which has no types
_TOKEN = re.compile(r"\w+|\S")
_ENOUGH = 0.8  # of a quotation's words
# Word ignores or refuses a comment's marks inside these; a text box is inside a run.
_UNBROKEN = ("r", "sdt", "AlternateContent", "oMath", "oMathPara")


class Point(NamedTuple):
    """The place before a character of an element's text."""

    node: Node
    offset: int


def name_of(node: Node) -> str:
    return str(QName(node).localname) if isinstance(node.tag, str) else ""


def span_of(quote: str, pieces: list[tuple[str, Node]]) -> tuple[Point, Point] | None:
    """A quotation may be clipped, and that of a speech lacks the tag that breaks it."""
    letters = [
        (letter, Point(node, offset))
        for text, node in pieces
        for offset, letter in enumerate(text)
        if letter.isprintable() or letter.isspace()
    ]
    tokens = list(_TOKEN.finditer("".join(letter for letter, _ in letters)))
    wanted = _TOKEN.findall("".join(filter(str.isprintable, quote.strip("…"))))
    matcher = SequenceMatcher(None, wanted, [token[0] for token in tokens], autojunk=False)
    blocks = [tokens[at : at + size] for _, at, size in matcher.get_matching_blocks()]
    found = [token for own in blocks if any(t[0].isalnum() for t in own) for token in own]
    words = sum(token[0].isalnum() for token in found)
    if not found or words < _ENOUGH * sum(map(str.isalnum, wanted)):
        return None
    last = letters[found[-1].end() - 1][1]
    return letters[found[0].start()][1], last._replace(offset=last.offset + 1)


def line_of_descent(node: Node) -> list[Node]:
    """List the elements from the body's own paragraph down to `node`."""
    line = [*reversed(list(node.iterancestors())), node]
    return line[list(map(name_of, line)).index("p") :]


def holder_of(node: Node) -> Node:
    return next((each for each in line_of_descent(node) if name_of(each) in _UNBROKEN), node)


def put_mark(mark: Node, point: Point) -> Node | None:
    """Put a mark at a point, and return the new run if one had to be split.

    What stands before the point stays in its element, so mark the later points first.
    """
    (node, offset), run = point, holder_of(point.node)
    if run is not node.getparent() or name_of(run) != "r":
        (run.addprevious if name_of(mark).endswith("Start") else run.addnext)(mark)
        return None
    if 0 < offset < len(node.text or ""):
        node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        node.addnext(rest := deepcopy(node))
        node.text, rest.text = node.text[:offset], node.text[offset:]
    after = [*([] if offset else [node]), *node.itersiblings()]
    formats = run.findall("{*}rPr")
    if not after or len(after) + len(formats) == len(run):
        (run.addprevious if after else run.addnext)(mark)
        return None
    second = run.makeelement(run.tag, run.attrib)
    run.addnext(second)
    second.extend([*map(deepcopy, formats), *after])
    run.addnext(mark)
    return second


def put_reference(run: Node, end: Node) -> None:
    """It goes outside any insertion, link or field: rejecting or updating that would lose it."""
    paragraph, own, *_ = line_of_descent(end)
    depth, is_past = 0, False
    for child in paragraph:
        for sign in child.iter("{*}fldChar"):
            kind = sign.get(QName(QName(sign).namespace, "fldCharType"))
            depth += {"begin": 1, "end": -1}.get(kind, 0)
        is_past |= child is own
        if is_past and depth <= 0:
            break
    child.addnext(run)
