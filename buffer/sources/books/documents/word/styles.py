"""What a paragraph or a run takes from its style, and from the styles that that is based on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..runs import style_level
from .package import Package, switch, value

_BODY_TEXT = 9  # as an outline level


def _first(owners: Iterable[Element], path: str) -> str | None:
    return next((found for each in owners if (found := value(each, path)) is not None), None)


class Styles:
    def __init__(self, package: Package) -> None:
        styles = [style for part in package.parts("styles") for style in part.findall("style")]
        self._by_id = {style.get("styleId"): style for style in styles}
        defaults = (style for style in styles if style.get("default") in ("1", "true", "on"))
        self._defaults = {style.get("type"): style.get("styleId") for style in defaults}
        titles = (each for each in package.body.iter("p") if "title" in self.names(each))
        self._top = 2 if any(title.find(".//t") is not None for title in titles) else 1

    def lineage(self, style_id: str | None) -> list[Element]:
        """List a style and then its ancestors. One that is not defined is known by its id."""
        found: dict[str, Element] = {}
        while style_id and style_id not in found:
            found[style_id] = self._by_id.get(style_id, Element("style", styleId=style_id))
            style_id = value(found[style_id], "basedOn")
        return list(found.values())

    def of(self, paragraph: Element) -> list[Element]:
        return self.lineage(value(paragraph, "pPr/pStyle") or self._defaults.get("paragraph"))

    def setting(self, paragraph: Element, path: str) -> str | None:
        return _first([paragraph, *self.of(paragraph)], f"pPr/{path}")

    def names(self, paragraph: Element) -> Iterator[str]:
        """Built-in styles have English names in the file, whatever language Word shows."""
        for style in self.of(paragraph):
            yield (value(style, "name") or style.get("styleId", "")).lower()

    def heading_level(self, paragraph: Element) -> int:
        """Return 0 for body text. The nearest outline level decides.

        If the Title style is used, it is level 1, and Heading 1 is level 2.
        """
        names = ["", *self.names(paragraph)]
        for owner, name in zip([paragraph, *self.of(paragraph)], names, strict=True):
            if level := value(owner, "pPr/outlineLvl"):
                return self._top + int(level) if 0 <= int(level) < _BODY_TEXT else 0
            if named := style_level(name):
                return self._top + named - 1
            if name == "title":
                return 1
        return 0

    def is_on(self, toggle: str, run: Element | None, paragraph: Element) -> bool:
        """A run's own setting is final. Its style and its paragraph's each flip the property."""
        path = f"rPr/{toggle}"
        if (own := switch(run, path)) is not None:
            return own
        is_on = False
        for lineage in (self.of(paragraph), self.lineage(value(run, "rPr/rStyle"))):
            settings = (switch(style, path) for style in lineage)
            is_on ^= next((each for each in settings if each is not None), False)
        return is_on
