"""Reads an EPUB 2 or 3: the pages of its spine, divided as its table of contents says."""

from __future__ import annotations

import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

import soupsieve
import tinycss2
from bs4 import BeautifulSoup
from defusedxml.ElementTree import fromstring

from ....errors import BadFile
from ...files import FactsFile
from ...tables.workbooks import MOST_UNPACKED
from .model import Block, Heading, LeftOut, SceneBreak, Text
from .plain import GUTENBERG_END, GUTENBERG_START
from .xhtml import NOT_STORY, Pages, Start, Target, target_of, titled, types_of, words_of

_CONTAINER = "meta-inf/container.xml"
# EPUB 2 need not type its pages, but the programs that write it name their files.
_NAMED_PAGE = re.compile(
    r"(?:^|[\W_\d])(?P<kind>(?:half.?)?title.?page|copyright|dedication|colophon|also.?by"
    r"|acknowledge?ments|about.?the.?author)(?:.?page)?[\W_\d]*\.x?html?$",
    re.I,
)
_UNTITLED = re.compile(r"section ?\d+|unknown|start", re.I)  # what converters list a bare page as
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, ValueError, EOFError, RuntimeError)


class _Entry(NamedTuple):
    """A line of the table of contents."""

    label: str
    depth: int


def blocks(file: FactsFile) -> Iterator[Block]:
    with file.binary() as stream:
        data = io.BytesIO(file.contents(stream))
    try:
        package = _Package(zipfile.ZipFile(data), file.name)
        contents = package.contents()
        found = _without_notices(list(package.read(contents)))
    except _DAMAGE as error:
        raise _damaged(file.name, str(error)) from None
    return _with_headings(found, contents, file.name)


def _damaged(name: str, cause: str) -> BadFile:
    return BadFile(f"{name} cannot be read as .epub ({cause}). Export or download it again.")


def _folded(path: str) -> str:
    """Books made on Windows and macOS name their files in any case, as reading apps allow."""
    return unicodedata.normalize("NFC", path).replace("\\", "/").lower()


@lru_cache(maxsize=16)
def _display_rules(sheet: bytes) -> list[tuple[soupsieve.SoupSieve, bool]]:
    """Return the selector of each rule that sets `display`, and whether it hides."""
    rules = []
    for rule in tinycss2.parse_stylesheet_bytes(sheet)[0]:
        body = tinycss2.serialize(rule.content) if rule.type == "qualified-rule" else ""
        if display := re.search(r"(?<![\w-])display\s*:\s*([\w-]+)", body):
            # CSS passes over a rule whose selector is not understood.
            with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):
                selector = soupsieve.compile(tinycss2.serialize(rule.prelude))
                rules.append((selector, display[1] == "none"))
    return rules


class _Package:
    """Only what holds text is opened, so a missing font or picture does no harm."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
            raise BadFile(f"{name} unpacks to over {MOST_UNPACKED >> 20} MB. Split it.")
        self._archive, self._name = archive, name
        paths = {_folded(path): path for path in archive.namelist()}
        # A book that was zipped again by hand is inside a folder.
        top = min((path for path in paths if path.endswith(_CONTAINER)), key=len, default="")
        self._paths = {p.removeprefix(top.removesuffix(_CONTAINER)): paths[p] for p in paths}
        self._locked = self._encrypted()
        root = self._xml(_CONTAINER).find(".//{*}rootfile")
        if root is None:
            raise _damaged(name, "it names no package document")
        self._path = target_of(root.get("full-path", ""), "")[0]
        self._opf = self._xml(self._path)
        self._items = {item.get("id"): item for item in self._opf.iterfind(".//{*}item")}

    def _encrypted(self) -> set[str]:
        if "meta-inf/encryption.xml" not in self._paths:
            return set()
        listed = fromstring(self._archive.read(self._paths["meta-inf/encryption.xml"]))
        references = listed.iterfind(".//{*}CipherReference")
        return {_folded(target_of(one.get("URI", ""), "")[0]) for one in references}

    def _bytes(self, path: str) -> bytes:
        if _folded(path) in self._locked:
            raise BadFile(
                f"{self._name} is locked by DRM, so its text cannot be read. Use a copy without "
                "DRM, or the manuscript that it was made from."
            )
        if _folded(path) not in self._paths:
            raise _damaged(self._name, f"{path} is missing from it")
        return self._archive.read(self._paths[_folded(path)])

    def _xml(self, path: str) -> Element:
        root: Element = fromstring(self._bytes(path).lstrip(b" \t\r\n"))
        return root

    def _html(self, path: str) -> BeautifulSoup:
        """Pages are often not well-formed, and use HTML's entities with no DTD."""
        with warnings.catch_warnings(action="ignore"):
            return BeautifulSoup(self._bytes(path), "html.parser")

    def _href(self, element: Element) -> Target:
        return target_of(element.get("href", ""), self._path)

    def _present(self, attribute: str, value: str) -> Iterator[str]:
        for item in self._items.values():
            path = self._href(item)[0]
            if value in item.get(attribute, "").split() and _folded(path) in self._paths:
                yield path

    def contents(self) -> dict[Target, _Entry]:
        """The navigation document's, or else the NCX's. Of two entries for a place, the inner."""
        found: dict[Target, _Entry] = {}
        for path in self._present("properties", "nav"):
            for nav in self._html(path).find_all("nav"):
                for link in nav.find_all("a", href=True) if "toc" in types_of(nav) else ():
                    entry = _Entry(words_of(link), len(link.find_parents("li")))
                    found[target_of(str(link["href"]), path)] = entry
        for path in () if found else self._present("media-type", "application/x-dtbncx+xml"):
            for content in self._html(path).select("navpoint > content[src]"):
                points = content.find_parents("navpoint")
                label = points[0].find("navlabel")
                entry = _Entry(words_of(label) if label else "", len(points))
                found[target_of(str(content["src"]), path)] = entry
        return {at: entry for at, entry in found.items() if not _UNTITLED.fullmatch(entry.label)}

    def _guide(self, contents: dict[Target, _Entry]) -> dict[str, str]:
        """The pages that the guide, the landmarks or their names set apart, and what each is."""
        said = [
            (one.get("type", ""), self._href(one)) for one in self._opf.iterfind(".//{*}reference")
        ]
        for path in self._present("properties", "nav"):
            for link in self._html(path).find_all("a", href=True):
                said += [(term, target_of(str(link["href"]), path)) for term in types_of(link)]
        entries = Counter(page for page, _ in contents)
        story = {page for term, (page, _) in said if term in ("text", "bodymatter")}
        pages = (self._href(item)[0] for item in self._items.values())
        named = {page: _NAMED_PAGE.search(page) for page in pages}
        kinds = {
            page: re.sub(r"[\W_]", " ", name["kind"].lower())
            for page, name in named.items()
            if name
        }
        for term, (page, fragment) in said:
            if term in NOT_STORY and not fragment and page not in story:
                kinds[page] = NOT_STORY[term]
        return {page: kind for page, kind in kinds.items() if entries[page] < 2}

    def _hide(self, path: str, page: BeautifulSoup) -> None:
        """Mark what the page's style sheets do not display."""
        sheets = [style.get_text().encode() for style in page.find_all("style")]
        for link in page.select("link[rel=stylesheet][href]"):
            sheet = _folded(target_of(str(link["href"]), path)[0])
            if sheet in self._paths and sheet not in self._locked:
                sheets.append(self._bytes(sheet))
        rules = [rule for sheet in sheets for rule in _display_rules(sheet)]
        for element in [one for selector, hides in rules if hides for one in selector.select(page)]:
            is_hidden = [hides for selector, hides in rules if selector.match(element)][-1]
            if is_hidden and "display" not in str(element.get("style", "")):
                element["hidden"] = ""

    def read(self, contents: dict[Target, _Entry]) -> Iterator[Block | Start]:
        pages, set_apart = Pages(self._name), self._guide(contents)
        spine = self._opf.findall(".//{*}itemref")
        set_apart = set_apart if len(spine) > 1 else {}  # a lone page is the whole book
        if not spine:
            raise _damaged(self._name, "its spine lists no pages")
        for reference in spine:
            item = self._items.get(reference.get("idref"))
            if item is None:
                raise _damaged(self._name, f"its page {reference.get('idref')} is not listed")
            if not re.search("html|oeb1|^$", item.get("media-type", "")):
                item = self._items.get(item.get("fallback", ""))
            if item is None:  # a picture
                continue
            path = self._href(item)[0]
            page = self._html(path)
            kind = set_apart.get(path, "")
            if "nav" in item.get("properties", "").split():
                kind = "contents"
            elif not kind and reference.get("linear") == "no":
                kind = "page outside the reading order"
            if kind:
                yield from pages.left_out(kind, page.body or page)
            else:
                self._hide(path, page)
                yield from pages.read(path, page)


def _without_notices(found: list[Block | Start]) -> list[Block | Start]:
    """Project Gutenberg's older files mark its notices only by the lines that bound them."""
    texts = {n: block for n, block in enumerate(found) if isinstance(block, Text | Heading)}
    bounds = {n: block.text for n, block in texts.items() if "gutenberg" in block.text.lower()}
    first = next((n for n in bounds if GUTENBERG_START.search(bounds[n])), -1)
    last = next((n for n in bounds if GUTENBERG_END.search(bounds[n])), len(found))
    return [
        item if first < n < last else LeftOut("Project Gutenberg notice", *texts[n][:3])
        for n, item in enumerate(found)
        if first < n < last or n in texts
    ]


class _Opening(NamedTuple):
    """All that is known of one place in the book, and the first block after it."""

    entry: _Entry | None
    section: Start
    starts_page: bool
    block: Block


def _openings(found: list[Block | Start], contents: dict[Target, _Entry]) -> Iterator[_Opening]:
    nothing = Start(None)
    entry, section, starts_page = None, nothing, False
    for item in found:
        if isinstance(item, Start):
            if item.target and not item.target[1]:
                entry, section, starts_page = None, nothing, True
            entry = contents.get(item.target, entry) if item.target else entry
            section = item if item.division else section
        elif isinstance(item, SceneBreak) or (
            isinstance(item, LeftOut) and not (entry and _same(entry.label, item.text))
        ):
            yield _Opening(None, nothing, False, item)
        else:
            yield _Opening(entry, section, starts_page, item)
            entry, section, starts_page = None, nothing, False


def _same(label: str, text: str) -> bool:
    """Whether a paragraph only repeats an entry of the contents, or its number or its title."""
    said, listed = (" ".join(re.findall(r"\w+", one.casefold())) for one in (text, label))
    return f"{listed} ".startswith(f"{said} ") or listed.endswith(f" {said}")


def _with_headings(
    found: list[Block | Start], contents: dict[Target, _Entry], file: str
) -> Iterator[Block]:
    """Say what each heading starts, and supply those that only the contents or a type marks."""
    contents = contents if len(contents) > 1 else {}  # a lone entry divides nothing
    openings = list(_openings(found, contents))
    levels = {
        one.entry.depth: one.block.level
        for one in openings
        if one.entry and isinstance(one.block, Heading)
    }
    headed = Counter(
        (one.entry.depth, isinstance(one.block, Heading)) for one in openings if one.entry
    )
    label = ""
    for entry, section, starts_page, block in openings:
        depth = entry.depth if entry else 1
        # Among headed chapters, an entry in the middle of a page is for a picture or a letter.
        is_listed = entry and (starts_page or headed[depth, False] > headed[depth, True])
        is_typed = section.division == "chapter" and (entry or section.name or not contents)
        if isinstance(block, Heading):
            yield block._replace(text=_named(section, block.text), division=section.division)
            continue
        if is_listed or is_typed:
            label = entry.label if entry else ""
            text, level = _named(section, label), levels.get(depth, depth)
            yield Heading(text, file, block.line, level, section.division)
        if not (label and isinstance(block, Text | LeftOut) and _same(label, block.text)):
            label = label if isinstance(block, SceneBreak) else ""
            yield block


def _named(section: Start, heading: str) -> str:
    if section.name.lower() in heading.lower():
        return heading
    return titled([section.name, heading] if heading else [section.name])
