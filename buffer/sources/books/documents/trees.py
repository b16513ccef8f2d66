"""XML, parsed without entities, as trees whose names have no namespace."""

from __future__ import annotations

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from ....errors import BadFile
from ...files import FactsFile


def tree_of(data: bytes) -> Element:
    from defusedxml.ElementTree import fromstring

    root: Element = fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: text for key, text in element.items()}
    return root


def bytes_of(path: Path) -> bytes:
    file = FactsFile(str(path))
    with file.binary() as stream:
        return file.contents(stream)


def project_tree(path: Path, program: str) -> Element:
    data = bytes_of(path)
    try:
        return tree_of(data)
    except (ParseError, ValueError, LookupError) as error:
        raise damaged_project(path, program, error) from None


def damaged_project(path: Path, program: str, reason: object) -> BadFile:
    return BadFile(
        f"{path} cannot be read as part of a {program} project ({reason}). Open the project in "
        f"{program} and save it again, or restore a backup."
    )
