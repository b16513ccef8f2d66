"""Runs spaCy over a text, and keeps what it finds as plain tuples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ....common.chronology.chapters import Label
from ....common.extras import this_python
from ....common.progress import Progress, no_progress
from ....errors import BadArgument, ModelError
from ..documents.headings import name_of
from ..documents.model import Book, Chapter, Part, Text
from .caching import at_hand, is_remembering, recalled, remembered
from .program import listed_words
from .quotations import Stretch, cut_up

PIPELINE = "en_core_web_sm"
_ENGLISH = frozenset(
    {"the", "and", "of", "to", "was", "is", "he", "she", "it", "that", "you", "his", "her", "had"}
    | {"said", "with", "not", "i", "at", "they", "in", "went", "what", "for", "we", "are", "have"}
)
_ENOUGH_TO_TELL = 12  # words
LONGEST_PARAGRAPH = 20_000  # characters; a longer one is cut, to bound the parser's memory


class Paragraph(NamedTuple):
    text: str
    line: int
    chapter: Label
    after_break: bool  # it starts a chapter or a scene
    file: str = ""
    anchors: tuple[tuple[int, int], ...] = ()  # as those of a `Text`
    heading: str = ""  # the title over it

    def offset(self, index: int) -> int:
        """Return where a character stands in the text as given, or else in the paragraph."""
        given = Text(self.text, self.file, self.line, self.anchors).offset(index)
        return index if given is None else given


class Token(NamedTuple):
    """`head` and `sentence` count tokens from the start of the stretch, and `start` characters."""

    text: str
    lemma: str
    tag: str
    role: str
    head: int
    sentence: int
    entity: str
    start: int


class Parsed(NamedTuple):
    paragraph: int
    stretch: Stretch
    tokens: list[Token]


class Parse(NamedTuple):
    paragraphs: list[Paragraph]
    stretches: list[Parsed]


@cache
def load(pipeline: str) -> Any:
    import spacy

    try:
        loaded: Any = spacy.load(pipeline)
    except OSError:
        name = pipeline if re.fullmatch(r"[a-z]{2,3}_\w+", pipeline) else PIPELINE
        raise ModelError(
            f"Reading prose needs a spaCy pipeline, and {pipeline} is not installed. "
            f"To download one, run: {this_python()} -m spacy download {name}"
        ) from None
    if loaded.lang != "en" or "parser" not in loaded.pipe_names:
        raise ModelError(f"{pipeline} is not an English pipeline with a parser. Use {PIPELINE}.")
    # In "said I." the stop is not an initial's.
    loaded.tokenizer.add_special_case("I.", [{"ORTH": "I"}, {"ORTH": "."}])
    return loaded


def check_english(texts: list[str]) -> None:
    text = " ".join(texts)
    words = re.findall(r"[^\W\d]+", text.lower())
    common = [word for word in words if word in _ENGLISH]
    is_foreign = len(words) >= _ENOUGH_TO_TELL and (
        len(common) < 0.05 * len(words)
        or (len(words) > 50 and set(common) <= {"in", "was", "i", "is", "he", "to", "we"})
    )
    letters = "".join(words)
    if is_foreign or len(re.findall("[^\0-\u024f]", letters)) > len(letters) / 2:
        raise BadArgument(
            "This text does not seem to be English, which is all that the built-in reader knows. "
            "A language model can read it: see `fabulog read --model`."
        )


def _pieces(text: Text) -> Iterator[Text]:
    start, words = 0, text.text
    while len(words) - start > LONGEST_PARAGRAPH:
        end = words.rfind(". ", start, start + LONGEST_PARAGRAPH) + 1 or start + LONGEST_PARAGRAPH
        yield _single_spaced(text, start, end)
        start = end
    yield _single_spaced(text, start, len(words))


def _single_spaced(text: Text, start: int, end: int) -> Text:
    if (words := " ".join(text.text[start:end].split())) == text.text:
        return text
    anchors: list[tuple[int, int]] = []
    kept = (
        [n for n, letter in enumerate(each) if not letter.isspace()]
        for each in (words, text.text[start:end])
    )
    for own, index in zip(*kept, strict=True):
        given = text.offset(start + index)
        given = start + index if given is None else given
        if not anchors or anchors[-1][1] - anchors[-1][0] != given - own:
            anchors.append((own, given))
    return text._replace(text=words, anchors=tuple(anchors))


def _label(chapter: Chapter, part: Part) -> Label:
    """Say all that a reader may call the chapter: "Chapter 12 (Part 2): The Barn".

    One that has only a number, and is told at it, needs no label.
    """
    text, (word, number, *_) = chapter.label, name_of(part.label)
    aside = f"{(word or 'part').title()} {number}"
    if number is not None and word != "act" and aside not in text and text[-1].isdigit():
        text += f" ({aside})"
    if chapter.title not in chapter.label:
        text += f": {chapter.title}"
    return Label(chapter.told_at, "" if text == f"Chapter {chapter.told_at}" else text)


def paragraphs(book: Book) -> Iterator[Paragraph]:
    for part, chapter in ((own, each) for own in book.parts for each in own.chapters):
        label = _label(chapter, part)
        for scene in chapter.scenes:
            title = scene.label or (chapter.title if scene is chapter.scenes[0] else "")
            pieces = (piece for text in scene.paragraphs for piece in _pieces(text))
            for n, piece in enumerate(pieces):
                own = Paragraph(piece.text, piece.line, label, not n, piece.file, piece.anchors)
                yield own if n else own._replace(heading=title)


def parse(book: Book, pipeline: str | None = None, progress: Progress = no_progress) -> Parse:
    """Narration and speech are parsed apart, so that no sentence straddles a quotation mark."""
    found = list(paragraphs(book))
    texts = [paragraph.text for paragraph in found]
    check_english(texts)
    parts = list(cut_up(texts, listed_words("speech_verb")))
    parsed: list[Parsed] = []
    for _, chapter in groupby(parts, lambda part: found[part[0]].chapter):
        progress("Parsing", len(parsed), len(parts))
        own = list(chapter)
        tokens = tokens_of([part.text for _, part in own], pipeline or PIPELINE)
        parsed += [Parsed(*part, each) for part, each in zip(own, tokens, strict=True)]
    return Parse(found, parsed)


def tokens_of(texts: list[str], pipeline: str) -> list[list[Token]]:
    """spaCy is not even loaded for texts that it has parsed before, unless edits are awaited."""
    if is_remembering():
        load(pipeline)
    held = {text: tokens for text in texts if (tokens := at_hand((pipeline, text))) is not None}

    def with_new() -> list[list[Token]]:
        new = iter(_spacy_tokens([text for text in texts if text not in held], pipeline))
        return [held[text] if text in held else next(new) for text in texts]

    def chapter() -> list[list[Token]]:
        found = recalled([edition_of(pipeline), texts], with_new)
        one = {part: part for tokens in found for token in tokens for part in token}  # less memory
        return [[Token._make(map(one.__getitem__, token)) for token in tokens] for tokens in found]

    parsed = remembered((pipeline, tuple(texts)), chapter)
    for text, tokens in zip(texts, parsed, strict=True):
        remembered((pipeline, text), tokens.copy)
    return parsed


def edition_of(pipeline: str) -> list[object]:
    """Return what changes if the pipeline is upgraded, or trained again in its folder."""
    try:
        return [pipeline, version("spacy"), version(pipeline)]
    except (PackageNotFoundError, ValueError):
        files = sorted(Path(pipeline).rglob("*"))
        return [pipeline, *((str(file), file.stat().st_mtime_ns) for file in files)]


def _spacy_tokens(texts: list[str], pipeline: str) -> list[list[Token]]:
    # The parser knows only straight apostrophes and spaced dashes; lengths must stay as they are.
    plain = (text.replace("’", "'").replace("--", " -").replace("—", ",") for text in texts)
    return [
        [
            Token(t.text, t.lemma_.lower(), t.tag_, t.dep_, t.head.i, first, t.ent_type_, t.idx)
            for sentence in doc.sents
            for first in [sentence.start]
            for t in sentence
        ]
        for doc in load(pipeline).pipe(plain, batch_size=64)
    ]
