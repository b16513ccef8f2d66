"""Adds comments to a .docx. Parts that need no change are copied byte for byte.

python-docx would rewrite every part, cannot open Strict files, and anchors only on whole runs.
"""

from __future__ import annotations

import io
import itertools
import posixpath
import re
import zipfile
from collections import Counter

from lxml import etree

from ...sources.books.documents.word.body import printed_text
from ...sources.books.documents.word.package import links_from, links_part, package_in, stored_name
from ...sources.files import FactsFile
from ...text import printable
from .anchors import Node, Point, holder_of, line_of_descent, put_mark, put_reference, span_of

AUTHOR = "fabulog"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_LINKS = "http://schemas.openxmlformats.org/package/2006/relationships"
_TRANSITIONAL = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_STRICT = "http://purl.oclc.org/ooxml/officeDocument/relationships/comments"
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def _gist(opening: str) -> str:
    """What makes two comments on a paragraph the same. Lines move as the author writes."""
    return re.sub(r"\blines? \d+", "", " ".join(opening.split()))


class WordCopy:
    def __init__(self, data: bytes, file: FactsFile) -> None:
        package = package_in(data, file)
        self._archive, self._changed = zipfile.ZipFile(io.BytesIO(data)), dict[str, Node]()
        self._main = dict(links_from(self._archive, ""))["officeDocument"]
        self._body = self._part(self._main).find("{*}body")
        self._namespace = etree.QName(self._body).namespace
        twins = dict(zip(package.body.iter(), self._body.iter(etree.Element), strict=True))
        self._lines = {
            line: [(text, twins[element]) for text, element in pieces]
            for line, pieces in printed_text(package, file).items()
        }
        self._comments = self._comments_part()
        ids = (node.get(self._w("id")) for node in [*twins.values(), *self._comments])
        taken = set(ids)
        self._ids = (id for id in map(str, itertools.count()) if id not in taken)
        self._marks: list[tuple[Point, Node]] = []
        self._earlier, self._ours = Counter[tuple[Node, str]](), set[tuple[Node, str]]()
        by_id = {each.get(self._w("id")): each for each in self._comments}
        for mark in self._body.iter(self._w("commentReference")):
            if (comment := by_id.get(mark.get(self._w("id")))) is not None:
                opening = "".join(t.text or "" for t in comment.iterfind("{*}p[1]//{*}t"))
                self._earlier[key := (line_of_descent(mark)[0], _gist(opening))] += 1
                self._ours |= {key} if comment.get(self._w("author")) == AUTHOR else set()

    def comment(self, line: int | None, quote: str, paragraphs: list[str]) -> bool:
        """Comment on a quotation, if it is on that line or, the file being edited, on one other."""
        if not (span := span_of(quote, self._lines.get(line or 0, []))):
            moved = [own for own in self._lines.values() if quote in "".join(t for t, _ in own)]
            if len(moved) != 1 or not (span := span_of(quote, moved[0])):
                return False
        is_exact = all(holder_of(end.node) is end.node.getparent() for end in span)
        self._add(*span, paragraphs if is_exact else [paragraphs[0], f"“{quote}”", *paragraphs[1:]])
        return True

    def comment_on_whole(self, paragraphs: list[str]) -> None:
        """It is anchored on the document's first words."""
        pieces = (piece for own in self._lines.values() for piece in own if piece[0].strip())
        for text, node in itertools.islice(pieces, 1):
            self._add(Point(node, 0), Point(node, len(text)), paragraphs)

    def stale(self) -> int:
        """Count our earlier comments that were not made again."""
        return sum(self._earlier[key] for key in self._ours)

    def content(self) -> bytes:
        for point, mark in sorted(self._marks, key=lambda each: -each[0].offset):
            if (second := put_mark(mark, point)) is not None:
                for change in second.iterfind(f"{{*}}rPr/*[@{self._w('id')}]"):
                    change.set(self._w("id"), next(self._ids))
        for _, end in reversed(self._marks[1::2]):
            run = self._make(None, "r")
            self._make(run, "commentReference", id=end.get(self._w("id")))
            put_reference(run, end)
        parts = {
            name: etree.tostring(root.getroottree(), encoding="UTF-8", standalone=True)
            for name, root in self._changed.items()
        }
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as copy:
            for name in dict.fromkeys([*self._archive.namelist(), *parts]):
                content = parts.get(name) or self._archive.read(name)
                copy.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return stream.getvalue()

    def _add(self, start: Point, end: Point, paragraphs: list[str]) -> None:
        paragraphs = [_NOT_XML.sub("\ufffd", printable(text)) for text in paragraphs]
        if self._earlier[key := (line_of_descent(end.node)[0], _gist(paragraphs[0]))]:
            self._earlier[key] -= 1
            return
        id = next(self._ids)
        comment = self._make(self._comments, "comment", id=id, author=AUTHOR, initials="f")
        for text in paragraphs:
            paragraph = self._make(comment, "p")
            if len(comment) == 1:
                self._make(self._make(paragraph, "r"), "annotationRef")
            self._make(self._make(paragraph, "r"), "t").text = text
        for point, name in ((start, "commentRangeStart"), (end, "commentRangeEnd")):
            self._marks.append((point, self._make(None, name, id=id)))

    def _w(self, name: str) -> str:
        return f"{{{self._namespace}}}{name}"

    def _make(self, parent: Node, name: str, **attributes: str) -> Node:
        named = {self._w(key): value for key, value in attributes.items()}
        if parent is None:
            return etree.Element(self._w(name), named)
        return etree.SubElement(parent, self._w(name), named)

    def _part(self, name: str, empty: Node = None) -> Node:
        """Return a part to be changed, which starts as `empty` if the file lacks it."""
        if stored := stored_name(self._archive, name):
            parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
            empty = etree.fromstring(self._archive.read(stored), parser)
        return self._changed.setdefault(stored or name, empty)

    def _comments_part(self) -> Node:
        name = dict(links_from(self._archive, self._main)).get("comments")
        if name is None:
            name = posixpath.join(posixpath.dirname(self._main), "comments.xml")
            none = etree.Element(f"{{{_LINKS}}}Relationships", nsmap={None: _LINKS})
            links = self._part(links_part(self._main), none)
            taken = {link.get("Id") for link in links}
            id = next(id for n in itertools.count(1) if (id := f"rId{n}") not in taken)
            kind = _STRICT if "purl.oclc.org" in self._namespace else _TRANSITIONAL
            tag = etree.QName(etree.QName(links).namespace, "Relationship")
            etree.SubElement(links, tag, Id=id, Type=kind, Target="comments.xml")
        if stored_name(self._archive, "[Content_Types].xml"):
            types = self._part("[Content_Types].xml")
            if all(each.get("ContentType") != _CONTENT_TYPE for each in types):
                tag = etree.QName(etree.QName(types).namespace, "Override")
                etree.SubElement(types, tag, PartName=f"/{name}", ContentType=_CONTENT_TYPE)
        return self._part(name, etree.Element(self._w("comments"), nsmap={"w": self._namespace}))
