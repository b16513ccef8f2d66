"""The numbers that Word puts before paragraphs. The file has only the rules for counting them."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from .....common.chronology.chapters import NUMBER_WORDS
from .package import Package, switch, value
from .styles import Styles

_LEVELS = range(9)
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
          "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}  # fmt: skip
_MOST_IN_LETTERS = 3999
_CARDINALS = {number: word for word, number in reversed(NUMBER_WORDS.items())}


def _written(number: int, form: str) -> str:
    """Any other form is given in digits, which say the same."""
    if form == "none":
        return ""
    if form == "cardinalText":
        return _CARDINALS.get(number, str(number)).capitalize()
    if not (form.endswith(("Roman", "Letter")) and 0 < number <= _MOST_IN_LETTERS):
        return str(number)
    text = ""
    if form.endswith("Letter"):
        laps, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) * (laps + 1)
    else:
        for sign, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += sign * times
    return text.lower() if form.startswith("lower") else text


class Numbering:
    """Lists that share a definition share its counters. One may restart them when it begins."""

    def __init__(self, package: Package, styles: Styles) -> None:
        rules = [rule for part in package.parts("numbering") for rule in part]
        self._lists = {rule.get("numId"): rule for rule in rules if rule.tag == "num"}
        self._definitions = {
            rule.get("abstractNumId"): rule for rule in rules if rule.tag == "abstractNum"
        }
        self._styles = styles
        self._counters: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def _definition(self, numbers: Element) -> Element | None:
        found = self._definitions.get(value(numbers, "abstractNumId"))
        for style in self._styles.lineage(value(found, "numStyleLink"))[:1]:
            linked = self._lists.get(value(style, "pPr/numPr/numId"))
            return self._definitions.get(value(linked, "abstractNumId"))
        return found

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        """The paragraph may say. Otherwise a level names its style, or the style a level."""
        if own := value(paragraph, "pPr/numPr/ilvl"):
            return int(own)
        by_style = {value(level, "pStyle"): depth for depth, level in levels.items()}
        for style in self._styles.of(paragraph):
            if style.get("styleId") in by_style:
                return by_style[style.get("styleId")]
        return int(self._styles.setting(paragraph, "numPr/ilvl") or 0)

    def count(self, paragraph: Element) -> str:
        """Count the next paragraph, and return its label, such as "Chapter 4", or its bullet."""
        list_id = self._styles.setting(paragraph, "numPr/numId")
        numbers = self._lists.get(list_id) if list_id else None
        if numbers is None or (definition := self._definition(numbers)) is None:
            return ""
        given = [*definition.findall("lvl"), *numbers.findall("lvlOverride/lvl")]
        levels = {int(level.get("ilvl", 0)): level for level in given}
        depth = self._depth(paragraph, levels)
        if depth not in levels or depth not in _LEVELS:
            return ""
        counters = self._counters.setdefault(definition, {})
        for each in range(depth + 1):
            restart = value(numbers, f"lvlOverride[@ilvl='{each}']/startOverride")
            if each not in counters or (restart and (numbers, each) not in self._begun):
                counters[each] = int(restart or value(levels.get(each), "start") or 0)
            elif each == depth:
                counters[each] += 1
            self._begun.add((numbers, each))
        for lower in _LEVELS[depth + 1 :]:
            # Chapters that run on through the parts of a book have a lvlRestart of 0.
            if depth < int(value(levels.get(lower), "lvlRestart") or lower):
                counters.pop(lower, None)

        def number(mark: re.Match[str]) -> str:
            each = int(mark[1]) - 1
            form = None if switch(levels[depth], "isLgl") else value(levels.get(each), "numFmt")
            return _written(counters[each], form or "decimal") if each <= depth else ""

        return re.sub("%([1-9])", number, value(levels[depth], "lvlText") or "").strip()
