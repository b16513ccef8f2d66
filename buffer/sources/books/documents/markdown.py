"""Reads a manuscript in Markdown, with the habits of Obsidian, Pandoc and CriticMarkup."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from ...files import FactsFile
from .breaks import ENDED, runs_on
from .headings import name_of
from .markdown_source import Source
from .model import Block, Heading, LeftOut, SceneBreak, Text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINK_END = re.compile(r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])?|>")
_CALLOUT = re.compile(r"\[![\w-]+(?:\|[^\]]*)?\]")
# Anything else in angle brackets is the author's: some write thoughts or signals so.
_TAG = re.compile(
    r"</?(a|abbr|b|big|blockquote|br|center|cite|code|div|em|font|h[1-6]|hr|i|img|ins|li|mark|ol|p|"
    r"pre|q|section|small|span|strong|sub|sup|table|tbody|td|th|thead|tr|u|ul|BR|HR)(?=[\s/>])"
)
_LINE_TAGS = {"br", "hr", "p", "div", "li", "td", "th", "center", *(f"h{n}" for n in range(1, 7))}
_TWO_SENTENCES = re.compile(r"[a-z]{3}[.!?][\"”’]? +[\"“‘]?[A-Z]")


class _Line:
    """A line of a paragraph: its characters, and the index of each in the source's text."""

    def __init__(self, opened_by: str) -> None:
        self.opened_by = opened_by  # "softbreak", "hardbreak", or a tag's name
        self.text = ""
        self.places: list[int] = []

    def add(self, text: str, at: int) -> None:
        self.text += text
        self.places += range(at, at + len(text))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # An indent starts a paragraph, not code. Unjoined, an escape keeps its spelling in the source.
    parser = MarkdownIt().enable(["table", "strikethrough"])
    return parser.disable(["code", "html_block", "text_join"])


def blocks(file: FactsFile) -> Iterator[Block]:
    return iter(Document("".join(file.lines()), file.name).blocks)


class Document:
    """`listed` has the lines that are in lists and tables."""

    def __init__(self, text: str, name: str) -> None:
        self._source = source = Source(text, name)
        self._starts = [0, *(found.end() for found in re.finditer("\n", source.text))]
        self._at = 0
        self._left_out = list(source.left_out)
        self.properties = source.properties
        self.listed: set[int] = set()
        parts = list(self._parts(_parser().parse(source.text)))
        is_wrapped = _is_wrapped([part for part in parts if isinstance(part, list)])
        found: list[Block] = []
        for part in parts:
            found += self._paragraphs(part, is_wrapped) if isinstance(part, list) else [part]
        found = [*self._declared_heading(found), *found, *self._left_out]
        self.blocks = sorted(found, key=lambda block: block.line)

    def _declared_heading(self, found: list[Block]) -> Iterator[Heading]:
        """`chapter` and `title` in the front matter head a text that does not head itself."""
        number, title = (self.properties.get(key) for key in ("chapter", "title"))
        words = [f"Chapter {number}"] if isinstance(number, str) and number.isdecimal() else []
        words += [title] if isinstance(title, str) and title else []
        first = next((block for block in found if isinstance(block, Text)), None)
        if words and first and not any(isinstance(block, Heading) for block in found):
            if name_of(words[-1]).word:
                words = words[-1:]
            if not name_of(first.text).word:
                yield Heading(": ".join(words), first.file, 1)

    def _parts(self, tokens: list[Token]) -> Iterator[Block | list[_Line]]:
        source, passed = self._source, 0
        for number, token in enumerate(tokens):
            if not token.map or token.map[0] < passed:
                continue
            start = self._starts[token.map[0]]
            self._at = max(self._at, start)
            line, following = source.line(start), tokens[number + 1 : number + 3]
            if token.type == "fence" or (
                token.type == "blockquote_open" and _CALLOUT.match(following[-1].content)
            ):
                passed = token.map[1]
                end = self._starts[passed] if passed < len(self._starts) else None
                text = " ".join(re.sub(r"(?m)^[ >]+", "", source.text[start:end]).split())
                yield LeftOut(
                    "code" if token.type == "fence" else "callout", text, source.name, line
                )
            elif token.type == "list_item_open" and following[0].type == "list_item_close":
                if token.info:
                    yield [self._number(token)]
                else:
                    yield SceneBreak(source.name, line)
            elif token.type == "hr":
                yield SceneBreak(source.name, line)
            elif token.type == "inline":
                yield from self._inline(token, tokens[number - 1], tokens[number - 2], line)

    def _number(self, item: Token) -> _Line:
        """A numbered item keeps its number: it may be a year, or a chapter's."""
        line = _Line("")
        line.add(f"{item.info}{item.markup} ", self._find(item.info + item.markup))
        return line

    def _inline(
        self, token: Token, parent: Token, outer: Token, line: int
    ) -> Iterator[Block | list[_Line]]:
        name = self._source.name
        is_numbered = outer.type == "list_item_open" and outer.info
        lines = self._lines(token, self._number(outer) if is_numbered else _Line(""))
        if parent.tag in ("td", "th") or outer.type == "list_item_open":
            self.listed.update(range(line, line + len(lines)))
        if parent.type != "heading_open":
            yield lines
            return
        text = " ".join(" ".join(one.text for one in lines).split())
        is_sentence = ENDED.search(text) and re.search(r" [a-z]|[\"”]$", text)
        if parent.markup[0] == "-" and (is_sentence or len(lines) > 2):
            yield lines  # a rule straight under a paragraph
            yield SceneBreak(name, line + len(lines))
        elif any(map(str.isalnum, text)):
            yield Heading(text, name, line, int(parent.tag[1]))
        else:
            yield SceneBreak(name, line)

    def _find(self, spelling: str) -> int:
        """Move past the next place where the source has this, and return where it starts."""
        found = self._source.text.find(spelling, self._at, self._at + len(spelling) + 2000)
        if found < 0:
            return self._at
        self._at = found + len(spelling)
        return found

    def _lines(self, inline: Token, first: _Line) -> list[_Line]:
        source, lines, struck = self._source, [first], None
        for token in inline.children or ():
            tag = _TAG.match(token.content) if token.type == "html_inline" else None
            if token.type.endswith("break"):
                self._find("\n")
                if not lines[-1].opened_by or lines[-1].text.strip():
                    lines.append(_Line(token.type))
            elif tag:
                self._find(token.content)
                if tag[1].lower() in _LINE_TAGS:
                    lines.append(_Line("p" if tag[0][1] == "/" else tag[1].lower()))
                    lines[-1].add(" ", self._at - 1)
            elif token.type in ("link_close", "image"):
                end = _LINK_END.search(source.text, self._at)
                self._at = end.end() if end else self._at
            elif token.type == "s_open":
                struck = _Line("")
            elif token.type == "s_close" and struck:
                line = source.line(self._at)
                self._left_out.append(LeftOut("deleted text", struck.text, source.name, line))
                struck = None
            elif token.content:
                at = self._find(token.markup if token.type == "text_special" else token.content)
                (struck or lines[-1]).add(token.content, at + (token.info == "escape"))
        return lines

    def _paragraphs(self, lines: list[_Line], is_wrapped: bool) -> Iterator[Block]:
        joined: list[_Line] = []
        for line in lines:
            if joined and self._goes_on(joined[-1], line, is_wrapped):
                joined[-1].add(" ", joined[-1].places[-1] + 1)
                joined[-1].text += line.text
                joined[-1].places += line.places
            elif line.text:
                joined.append(line)
        for line in joined:
            text = self._text(line)
            if line.opened_by == "hr":
                yield SceneBreak(text.file, text.line)
            if re.fullmatch(r"h\d", line.opened_by):
                yield Heading(text.text, text.file, text.line, int(line.opened_by[1]))
            elif any(map(str.isalnum, text.text)) or re.search('["“]', text.text):
                yield text
            elif text.text:
                yield SceneBreak(text.file, text.line)

    def _goes_on(self, before: _Line, line: _Line, is_wrapped: bool) -> bool:
        if line.opened_by not in ("softbreak", "hardbreak", "br") or not line.text.strip():
            return False
        if line.opened_by == "softbreak" and is_wrapped:
            return not (self._indent(line) > 1 and ENDED.search(before.text))
        return runs_on(before.text, line.text)

    def _indent(self, line: _Line) -> int:
        text, at = self._source.text, line.places[0]
        margin = text[text.rfind("\n", 0, at) + 1 : at].expandtabs(4)
        return len(margin) - len(margin.lstrip())

    def _text(self, line: _Line) -> Text:
        source, anchors, index, shift = self._source, [], 0, None
        words = list(re.finditer(r"\S+", line.text))
        last = len(source.text)
        for word in words:
            for place in line.places[word.start() : word.end()]:
                given = source.given[min(place, last)]
                if given - index != shift:
                    anchors.append((index, given))
                    shift = given - index
                index += 1
            index += 1
        first = min(line.places[words[0].start() if words else 0], last)
        text = " ".join(word[0] for word in words)
        return Text(text, source.name, source.line(first), tuple(anchors))


def _is_wrapped(paragraphs: list[list[_Line]]) -> bool:
    """Whether a line's end is only a space, as in CommonMark, or ends a paragraph, as in Obsidian.

    It is a space if lines are cut to a width, or if each sentence has a line to itself.
    """
    ends = [
        before.text
        for lines in paragraphs
        for before, after in pairwise(lines)
        if after.opened_by == "softbreak"
    ]
    if sum(len(line) > 30 and not ENDED.search(line) for line in ends) > len(ends) / 4:
        return True
    texts = [line.text for lines in paragraphs for line in lines]
    has_several = sum(bool(_TWO_SENTENCES.search(text)) for text in texts)
    return sum(len(lines) > 1 for lines in paragraphs) >= 5 and has_several < len(texts) / 50
