"""Joins files into a book, and books into a series."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from ....common.chronology.chapters import OUTER_CHAPTERS
from ...files import FactsFile
from .headings import CHAPTER_WORDS, PART_WORDS, Name, name_of
from .model import Block, Book, Division, Heading, SceneBreak
from .order import Place, place_in, places_in, sort_key
from .outline import book_of
from .unmarked import marked

_LONGEST_CHAPTER = 15_000  # words; it settles only what no name or heading does
_HOLDERS = frozenset({"chapters", "manuscript", "text", "draft", "drafts", "scenes", "src"})


@dataclass(eq=False)
class Document:
    """A file of prose, or a project. `steps` are the names of its folders, and then its own."""

    file: FactsFile
    steps: list[str]
    blocks: list[Block]
    is_project: bool = False
    continues: bool = False  # it is a further scene of the chapter before it

    @cached_property
    def book(self) -> Book:
        """Return it as it reads alone."""
        return book_of(self.blocks)

    @cached_property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.book.paragraphs())

    @cached_property
    def headings(self) -> list[Heading]:
        return [block for block in marked(self.blocks) if isinstance(block, Heading)]

    @cached_property
    def names(self) -> list[Name]:
        """Return what each of its chapters is headed."""
        texts = {(heading.file, heading.line): heading.text for heading in self.headings}
        return [name_of(texts.get((each.file, each.line), "")) for each in self.book.chapters()]

    @property
    def numbers(self) -> list[int]:
        return [name.number for name in self.names if name.number is not None]


@dataclass(eq=False)
class Node:
    """A document, or a folder that holds some."""

    name: str
    place: Place | None
    document: Document | None = None
    children: list[Node] = field(default_factory=list)

    def leaves(self) -> Iterator[Node]:
        yield from [self] if self.document else (n for c in self.children for n in c.leaves())

    def documents(self) -> list[Document]:
        return [leaf.document for leaf in self.leaves() if leaf.document]

    @property
    def is_holder(self) -> bool:
        """Whether it is a folder such as `chapters`, which divides nothing."""
        return not self.document and self.name.casefold() in _HOLDERS

    @property
    def is_one_chapter(self) -> bool:
        """Its headings, or its files, are then its scenes."""
        documents, division = self.documents(), self.place.division if self.place else None
        named = sum(name.word in CHAPTER_WORDS for each in documents for name in each.names)
        if named > 1 or division in ("book", "part") or any(d.is_project for d in documents):
            return False
        inner = {child.place.division for child in self.children if child.place}
        if division or inner == {"scene"} or (self.document and len(self.document.names) < 2):
            return True
        own = self.document.names if self.document else []
        if any(name.word in OUTER_CHAPTERS or (name.number and name.title) for name in own):
            return False
        is_short = sum(len(each.text.split()) for each in documents) < _LONGEST_CHAPTER
        return bool(self.place) and is_short and inner <= {None}

    @property
    def numbers(self) -> list[int]:
        """Return the numbers that its chapters have, by their headings or else by their names."""
        own = [number for document in self.documents() for number in document.numbers]
        if self.is_one_chapter and self.place and self.place.number is not None:
            is_headed = self.document and len(self.document.names) == 1
            return own[:1] if own and is_headed else [self.place.number]
        return own if self.document else [n for child in self.children for n in child.numbers]


def tree_of(documents: Sequence[Document], depth: int = 0, *, in_order: bool = False) -> list[Node]:
    """Arrange documents by their folders. With `in_order`, they keep the order given."""
    nodes: list[Node] = []
    for document in documents:
        name = document.steps[depth]
        if not document.steps[depth + 1 :]:
            nodes.append(Node(name, None, document))
        elif not any(node.name == name and not node.document for node in nodes):
            inside = [d for d in documents if d.steps[depth + 1 :] and d.steps[depth] == name]
            nodes.append(Node(name, None, None, tree_of(inside, depth + 1, in_order=in_order)))
    places = places_in(node.name for node in nodes)
    for node in nodes:
        node.place = places[node.name] or _place_by_heading(node.document)
    return nodes if in_order else sorted(nodes, key=lambda node: sort_key(node.name, node.place))


def _place_by_heading(document: Document | None) -> Place | None:
    if not document or len(document.names) != 1:
        return None
    word, number, *_ = document.names[0]
    if word in OUTER_CHAPTERS:
        return place_in(word)
    return None if number is None else Place((number,), number, "chapter", "")


def books_of(documents: Sequence[Document]) -> list[Book]:
    """Return one book, or those of a series. The documents are in reading order."""
    nodes = tree_of(documents, in_order=True)
    while len(nodes) == 1 and not nodes[0].document and not _is_named(nodes[0], "chapter"):
        nodes = nodes[0].children
    if len(nodes) == 1 and (only := nodes[0].document):
        if only.is_project:
            return _novels_of(only)
        if not (nodes[0].is_one_chapter and _is_named(nodes[0], "chapter")):
            return [only.book]
    nodes = [each for node in nodes for each in (node.children if node.is_holder else [node])]
    if not _is_series(nodes):
        return [book_of(_blocks(nodes))]
    books: list[Book] = []
    number = 0
    for node in nodes:
        number = max(number + 1, (node.place.number or 0) if node.place else 0)
        blocks = node.document.blocks if node.document else _blocks(node.children)
        books.append(book_of(blocks, node.name, number))
    return books


def _is_named(node: Node, division: Division) -> bool:
    return bool(node.place and node.place.division == division)


def _novels_of(project: Document) -> list[Book]:
    blocks = project.blocks
    starts = [n for n, b in enumerate(blocks) if isinstance(b, Heading) and b.division == "book"]
    if len(starts) < 2:
        return [project.book]
    spans = pairwise([0, *starts[1:], len(blocks)])
    return [book_of(blocks[a:b], number=number) for number, (a, b) in enumerate(spans, 1)]


def _is_series(nodes: Sequence[Node]) -> bool:
    """Books are called so, or else each starts its chapters again."""
    whole = [
        node
        for node in nodes
        if _is_named(node, "book") or not (node.is_one_chapter or _is_named(node, "part"))
    ]
    if len(whole) < 2 or any(_is_named(node, "book") for node in whole):
        return len(whole) > 1
    numbers = [node.numbers for node in whole]
    runs_on = all(numbers) and all(a[-1] < b[0] for a, b in pairwise(numbers))
    return not runs_on and 2 * len(whole) > len(nodes)


def _by_chapter(nodes: Sequence[Node]) -> list[list[Node]]:
    """Files such as "3a" and "3b" share a chapter."""
    groups = [[node] for node in nodes[:1]]
    for before, node in pairwise(nodes):
        is_same = bool(node.numbers) and node.numbers == before.numbers
        is_scene = is_same or (node.document and node.document.continues)
        if is_scene and before.is_one_chapter and node.is_one_chapter:
            groups[-1].append(node)
        else:
            groups.append([node])
    return groups


def _blocks(nodes: Sequence[Node]) -> Iterator[Block]:
    is_counted = _bare_numbers_count(nodes)

    for node, *rest in _by_chapter(nodes):
        documents = [document for each in (node, *rest) for document in each.documents()]
        if node.is_one_chapter:
            yield from _chapter(node, documents, is_counted=is_counted)
            continue
        place, own = node.place, documents[0].headings[:1]
        is_part = place and place.division in ("book", "part")
        if place and is_part and not (own and name_of(own[0].text).word in PART_WORDS):
            yield Heading(f"Part {place.number}", documents[0].file.name, 1, 1, "part")
        if node.document and len(node.document.names) == 1 and not node.document.numbers:
            yield from _chapter(Node("", None), documents, is_counted=False)
        else:
            yield from node.document.blocks if node.document else _blocks(node.children)


def _bare_numbers_count(nodes: Sequence[Node]) -> bool:
    """Whether "02 The Barn" is chapter 2. After "01 Prologue", or in tens, a number only sorts."""
    bare: list[int] = []
    for node in nodes:
        if node.place and node.place.path[0] > 0:
            first = [name for document in node.documents()[:1] for name in document.names[:1]]
            is_outer = node.place.number is None or any(n.word in OUTER_CHAPTERS for n in first)
            if is_outer and not bare:
                return False
            if not (is_outer or node.place.division):
                bare.append(node.place.number or 0)
                if node.is_one_chapter and node.numbers != bare[-1:]:
                    return False
    return len(bare) < 2 or any(number % 10 for number in bare)


def _heading(node: Node, document: Document, *, is_counted: bool) -> str:
    """The text's own heading comes before the file's name."""
    chapters = list(document.book.chapters())
    is_whole = bool(node.document) and len(chapters) == 1
    named = [name for name in document.names[:1] if is_whole or name.word in CHAPTER_WORDS]
    word, number = named[0][:2] if named else ("", None)
    place = node.place
    title = (chapters[0].title or document.book.title) if named else ""
    title = title or (place.title if place else node.name)
    if not word and number is None and place and place.division != "scene":
        if place.number is None:
            word = place.title
        elif place.division or is_counted:
            number = place.number
    label = word if number is None else f"{word or 'chapter'} {number}"
    is_titled = title and title.casefold() != label.casefold()
    return f"{label.title()}: {title}" if label and is_titled else label.title() or title


def _chapter(node: Node, documents: list[Document], *, is_counted: bool) -> Iterator[Block]:
    file = documents[0].file.name
    for heading in documents[0].headings[:1]:
        if name_of(heading.text).word in PART_WORDS and (
            documents[0].book.parts[0].label if documents[0].text else True
        ):
            yield heading._replace(division="part")
    if any(document.text for document in documents):
        yield Heading(_heading(node, documents[0], is_counted=is_counted), file, 1, 2, "chapter")
    for document in documents:
        yield from document.book.left_out
        for chapter in document.book.chapters():
            for scene in chapter.scenes:
                for first in scene.paragraphs[:1]:
                    at = first.file, first.line
                    yield Heading(scene.label, *at, 3, "scene") if scene.label else SceneBreak(*at)
                yield from scene.paragraphs
