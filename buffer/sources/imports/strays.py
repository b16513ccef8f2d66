"""Tells a book's chapters from the other prose in its folder."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ..books.documents.copies import copies_among
from ..books.documents.folder import Document, Node, tree_of
from ..books.documents.headings import apparatus, ends_sentence
from ..books.documents.order import place_in, stem_of, words_in

ABOUT, COPY, OWN = "about the folder", "another draft of ", "written by fabulog"
_NOTES, _UNPLACED = "notes", "it has no place among the numbered chapters"
_ABOUT_A_FOLDER = re.compile(r"read ?me|licen[cs]e|copying|changelog|contributing|to ?do")
# The whole of a name, so that "The Old Mill" and "Notes from a Cellar" are chapters.
_WORKING_PAPERS = re.compile(
    r"(\w+ )?(notes|synopsis|outline|research|ideas|timeline|blurb|bible|templates?|outtakes)"
    r"|notes on .*|(main |minor )?characters?( (sheets?|profiles?|list))?|cast|people|places"
    r"|locations|settings|world ?building|plot|query( letter)?|(front|back) matter"
)
_SET_ASIDE = re.compile(
    r"(old|older|previous|cut|deleted|unused)( (draft|version|chapter|scene|file)s?)?"
    r"|archived?|backups?|trash"
)
_FIELD = re.compile(r"[-*•]\s|[^\W\d][\w ]{0,24}:\s")
_SHORTEST_CHAPTER = 150  # words, for a file with no number among notes


def _plain(name: str) -> str:
    return " ".join(word for word in words_in(name.lower()) if not word[0].isdigit())


def is_about_folder(path: str | Path) -> bool:
    return bool(_ABOUT_A_FOLDER.fullmatch(_plain(Path(path).name.partition(".")[0])))


def set_aside(path: Path) -> str | None:
    """Say so if a file is in a folder such as `old`. It is then not even opened."""
    folders = (name for name in path.parent.parts if _SET_ASIDE.fullmatch(_plain(name)))
    return next((f"set aside in {name}" for name in folders), None)


def copies(documents: Sequence[Document]) -> dict[Document, str]:
    by_path = {Path(os.path.expanduser(each.file.path)): each for each in documents if each.text}
    found = copies_among({path: document.text for path, document in by_path.items()})
    return {by_path[old]: COPY + by_path[new].file.name for old, new in found.items()}


def strays(
    paths: Mapping[Document, Path], sure: Collection[Document], linked: Collection[str] | None
) -> dict[Document, str]:
    """Return what is no chapter, with why. `linked` are the names that notes link to, if any do."""
    left = {
        document: why
        for document, path in paths.items()
        if document not in sure and (why := _by_itself(document, path, linked))
    }
    drafts = copies([document for document in paths if document not in left])
    left |= {document: why for document, why in drafts.items() if document not in sure}
    nodes = tree_of([document for document in paths if document not in left])
    return left | {document: why for document, why in _unplaced(nodes) if document not in sure}


def _by_itself(document: Document, path: Path, linked: Collection[str] | None) -> str | None:
    name = stem_of(path)
    place = place_in(name)
    if any(_WORKING_PAPERS.fullmatch(_plain(folder)) for folder in path.parent.parts):
        return _NOTES
    if document.is_project:
        return None
    about = _plain(place.title if place else name)
    if kind := apparatus(about):
        return kind
    is_headed = any(heading.word or heading.number for heading in document.names)
    if _WORKING_PAPERS.fullmatch(about) and not (place and is_headed):
        is_title = place and place.number and " " in about  # "07 Field Notes"
        return None if is_title else _NOTES
    if place or is_headed:
        return None
    is_told = bool(re.search(r"[\"“‘]", document.text))
    is_brief = not is_told and len(document.text.split()) < _SHORTEST_CHAPTER
    is_in_vault = linked is not None and path.suffix.lower() in (".md", ".markdown")
    if is_in_vault and (is_brief or (name.casefold() in (linked or ()) and not is_told)):
        return _NOTES
    return _NOTES if _is_list(document.text) else None


def _is_list(text: str) -> bool:
    """Notes are mostly fields and fragments, where a story is sentences."""
    lines = text.split("\n")
    listed = [line for line in lines if _FIELD.match(line) or not ends_sentence(line)]
    return 2 * sum(map(len, listed)) > len(text)


def _unplaced(nodes: Sequence[Node]) -> Iterator[tuple[Document, str]]:
    """Where chapters have numbers, a file with none is no chapter, and nor is the whole again."""
    chapters = [each for node in nodes for each in (node.children if node.is_holder else [node])]
    single = {n for node in chapters if node.is_one_chapter for n in node.numbers}
    placed = [node for node in nodes if node.place or node.numbers]
    rest = [node for node in nodes if node not in placed]
    weight = sum(max(1, len(node.numbers)) for node in placed if node.numbers or node.children)
    is_numbered = weight > 1 and 2 * weight > sum(len(node.documents()) for node in rest)
    for node in nodes:
        again = single & set(node.numbers)
        is_whole = node.document and not node.place and not node.is_one_chapter
        if is_whole and node.document and len(again) > max(1, len(node.numbers) / 2 - 1):
            yield node.document, f"{COPY}the chapters"
        elif node in rest and is_numbered and not _is_book(node):
            yield from ((document, _UNPLACED) for document in node.documents())
        elif not node.is_one_chapter:
            yield from _unplaced(node.children)


def _is_book(node: Node) -> bool:
    """A series may have a book whose chapters have only titles."""
    documents = node.documents()
    is_long = sum(len(document.text.split()) for document in documents) > 20_000
    return is_long or any(document.is_project for document in documents)
