"""XML, parsed without entities, as trees whose names have no namespace."""

from __future__ import annotations

from xml.etree.ElementTree import Element


def tree_of(data: bytes) -> Element:
    from defusedxml.ElementTree import fromstring

    root: Element = fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: text for key, text in element.items()}
    return root
