"""The parts of a .docx, as trees whose names have no namespace, so that Strict reads the same."""

from __future__ import annotations

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from .....errors import BadFile
from ....files import FactsFile
from ....tables.workbooks import MOST_UNPACKED
from ..trees import tree_of

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how a .doc starts, and so does an encrypted .docx
_NEEDED = ("styles", "numbering")
_ASIDES = ("footnotes", "endnotes", "comments", "header", "footer")  # the story is whole without


class Package(NamedTuple):
    """`related` has the parts beside the body, each with its kind: "styles", "footnotes"."""

    body: Element
    related: list[tuple[str, Element]]

    def parts(self, *kinds: str) -> list[Element]:
        return [part for kind, part in self.related if kind in kinds]


def value(parent: Element | None, path: str) -> str | None:
    """Return a property's `val`: None if the property is absent, and "" if it has none."""
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get("val", "")


def switch(parent: Element | None, path: str) -> bool | None:
    found = value(parent, path)
    return None if found is None else found not in ("0", "false", "off")


def stored_name(archive: zipfile.ZipFile, name: str) -> str | None:
    """The names of parts ignore case."""
    names = {unquote(each).replace("\\", "/").lower(): each for each in archive.namelist()}
    return names.get(name.lower())


def _tree(archive: zipfile.ZipFile, name: str) -> Element:
    if (stored := stored_name(archive, name)) is None:
        raise ValueError(f"its part {name} is missing")
    return tree_of(archive.read(stored))


def links_part(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def links_from(archive: zipfile.ZipFile, source: str) -> list[tuple[str, str]]:
    """List the kind and the name of each part that `source` refers to."""
    folder, part = posixpath.dirname(source), links_part(source)
    links = list(_tree(archive, part)) if stored_name(archive, part) else []
    return [
        (
            posixpath.basename(link.get("Type", "")),
            posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/"),
        )
        for link in links
        if link.get("TargetMode") != "External"
    ]


def _unpacked(archive: zipfile.ZipFile) -> Package:
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
        raise ValueError(f"it unpacks to over {MOST_UNPACKED >> 20} MB")
    main = dict(links_from(archive, "")).get("officeDocument")
    body = _tree(archive, main).find("body") if main else None
    if main is None or body is None:
        raise ValueError("it holds no Word document")
    related = [
        (kind, _tree(archive, name))
        for kind, name in links_from(archive, main)
        if kind in _NEEDED or (kind in _ASIDES and stored_name(archive, name))
    ]
    return Package(body, related)


def unreadable(file: FactsFile, reason: object) -> BadFile:
    return BadFile(
        f"{file.name} cannot be read as .docx ({reason}). Open it in Word and save it again as a "
        "Word Document, without a password."
    )


def package_of(file: FactsFile) -> Package:
    with file.binary() as stream:
        return package_in(file.contents(stream), file)


def package_in(data: bytes, file: FactsFile) -> Package:
    if data.startswith(_COMPOUND_FILE):
        raise unreadable(file, "it has a password, or is a .doc under another name")
    try:
        return _unpacked(zipfile.ZipFile(io.BytesIO(data)))
    except Exception as error:  # zipfile and expat raise whatever a broken file leads them to
        raise unreadable(file, error) from None
