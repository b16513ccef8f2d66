"""Finds the headings, scene breaks and lists of contents that were typed as ordinary paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .headings import CHAPTER_WORDS, PART_WORDS, Name, apparatus, ends_sentence, is_title, name_of
from .model import Block, Heading, LeftOut, SceneBreak, Text

_LONGEST_HEADING = 200  # characters
_ORNAMENT = re.compile(r"[^\w\"'“”‘’«»?!…]+|_+|[-~ ]*(o0o|oOo|[xX]{3})[-~ ]*")
_THE_END = re.compile(r"\W*(the end|finis)\W*", re.I)
_TYPED_LEVEL = 7  # below every level that a format marks


def marked(blocks: Sequence[Block]) -> list[Block]:
    """Return one file's blocks with these marked. Headings that the format marks come first."""
    found = list(_without_contents([_ornament(block) for block in blocks]))
    own = [block for block in found if isinstance(block, Heading)]
    names = {n: name for n, block in enumerate(found) if (name := _typed_name(block))}
    if len(own) > 1:  # one may be only the title
        taken = {name_of(heading.text)[:2] for heading in own}
        levels = {
            n: _TYPED_LEVEL
            for n, name in names.items()
            if name.word == "chapter" and name[:2] not in taken and ("", name.number) not in taken
        }
    else:
        levels = _levels(found, names)
    for n, level in levels.items():
        block = found[n]
        assert isinstance(block, Text)
        found[n] = Heading(block.text, block.file, block.line, level)
    return found


def _ornament(block: Block) -> Block:
    if isinstance(block, Text) and _ORNAMENT.fullmatch(block.text):
        return SceneBreak(block.file, block.line)
    if isinstance(block, Text) and _THE_END.fullmatch(block.text) and is_title(block.text):
        return SceneBreak(block.file, block.line)
    return block


def _typed_name(block: Block) -> Name | None:
    """Tell "Chapter 3: The Inn" from "Chapter 3 was the hardest to write."."""
    if not isinstance(block, Text) or len(block.text) > _LONGEST_HEADING:
        return None
    name = name_of(block.text)
    is_titled = not name.title or is_title(name.title)
    if name.word:
        is_open = not ends_sentence(name.title) and not name.title[:1].islower()
        is_sure = name.word in CHAPTER_WORDS and not name.is_loose
        return name if is_titled or is_open or is_sure else None
    is_spelt = not re.match(r"\W*(\d|[IVXLC]+\b)", block.text)
    if name.number is None or (is_spelt and ends_sentence(block.text) and not block.text.isupper()):
        return None
    return name if is_titled or not (name.is_loose or ends_sentence(name.title)) else None


def is_prose(block: Block) -> bool:
    """Whether it is a paragraph of sentences, and no line of a title page or a list."""
    if not isinstance(block, Text):
        return False
    is_long = len(block.text) > _LONGEST_HEADING
    return is_long or (ends_sentence(block.text) and not block.text.isupper())


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _without_contents(blocks: list[Block]) -> Iterator[Block]:
    listed = _listed(blocks)
    for n, block in enumerate(blocks):
        if n in listed and isinstance(block, Text | Heading):
            yield LeftOut("contents", block.text, block.file, block.line)
        else:
            yield block


def _listed(blocks: list[Block]) -> set[int]:
    """A list of contents names, one after another, headings that come again later."""
    texts = {n: block.text for n, block in enumerate(blocks) if isinstance(block, Text | Heading)}
    names = {n: name for n in texts if (name := _typed_name(blocks[n]))}
    keys = {n: str(names[n][:2]) if n in names else _key(text) for n, text in texts.items()}
    for n in texts.keys() - names.keys():
        if isinstance(blocks[n], Heading) and (name := name_of(texts[n]))[:2] != ("", None):
            keys[n] = str(name[:2])
    last = {key: n for n, key in keys.items()}
    listed: set[int] = set()
    run: list[int] = []

    def close() -> None:
        again = [n for n in run if last[keys[n]] > run[-1] and isinstance(blocks[n], Text)]
        numbered = [n for n in run if n in names]
        kinds = [names[n].word for n in again if n in names]
        if apparatus(texts[run[0]]) == "contents":
            listed.update(run[: run.index(max(again + numbered, default=run[0])) + 1])
        elif len(kinds) > len(set(kinds)):
            listed.update(range(min(set(again) & set(numbered)), again[-1] + 1))

    for n, text in texts.items():
        is_entry = n in names or not is_prose(blocks[n]) or is_title(text)
        starts_over = n in names and any(
            m in names
            and _starts_over(names[m], names[n], [names[k] for k in run if k > m and k in names])
            for m in run[:400]
        )
        is_new = apparatus(text) == "contents" or isinstance(blocks[n], Heading)
        repeats = n not in names and any(keys[m] == keys[n] for m in run[:3])
        if run and (not is_entry or starts_over or is_new or repeats):
            close()
            run = []
        run += [n] * is_entry
    if run:
        close()
    return listed


def _starts_over(earlier: Name, name: Name, between: list[Name]) -> bool:
    """Whether a list has reached a heading that it named, and not the same number in a new part."""
    if name.word in PART_WORDS or name.number is None:
        return earlier[:2] == name[:2]
    is_same = earlier.number == name.number and earlier.word not in PART_WORDS
    return is_same and not any(each.word in PART_WORDS for each in between)


def _levels(blocks: list[Block], names: dict[int, Name]) -> dict[int, int]:
    """Return the level of each paragraph that is a heading."""
    levels = {n: _TYPED_LEVEL for n, name in names.items() if name.word}
    styles: dict[tuple[bool, bool], list[int]] = {}
    for n, name in names.items():
        block = blocks[n]
        if not name.word and isinstance(block, Text):
            styles.setdefault((not name.title, block.text.strip("-—–[ ")[0].isdigit()), []).append(
                n
            )
    # Bare numbers are headings if they count up. The style that comes first is the outermost.
    for depth, members in enumerate(styles.values()):
        members = [n for n in members if _heads_prose(blocks, n, names)]
        numbers = [names[n].number or 0 for n in members]
        steps = sum(b == a + 1 for a, b in pairwise(numbers))
        is_first = bool(members) and not any(map(is_prose, blocks[: members[0]]))
        if steps * 2 >= len(numbers) or (is_first and not names[members[0]].is_loose):
            levels |= dict.fromkeys(members, _TYPED_LEVEL + depth + 1)
    if not any(names[n].number is not None and names[n].word not in PART_WORDS for n in levels):
        levels |= dict.fromkeys(_titles(blocks, names), _TYPED_LEVEL)
    for n, block in enumerate(blocks):
        if levels and isinstance(block, Text) and is_title(block.text) and apparatus(block.text):
            levels[n] = _TYPED_LEVEL
    return levels


def _heads_prose(blocks: list[Block], n: int, names: dict[int, Name]) -> bool:
    """An item of a numbered list does not: it stands next to the item before or after it."""
    number = names[n].number or 0
    beside = ((names.get(n + step), number + step) for step in (-1, 1))
    return not any(name and name[:2] == ("", wanted) for name, wanted in beside)


def _titles(blocks: list[Block], names: dict[int, Name]) -> list[int]:
    """Titles with no numbers count only if the story starts with one, and there are several."""
    listed = {_key(b.text) for b in blocks if isinstance(b, LeftOut) and b.kind == "contents"}
    texts = [(n, block) for n, block in enumerate(blocks) if isinstance(block, Text)]
    if len(named := [n for n, block in texts if _key(block.text) in listed]) > 1:
        return named
    found, before = [], ""
    for (n, block), (_, following) in pairwise(texts):
        is_bare = is_title(block.text) and not ends_sentence(block.text) and block.text[0].isalpha()
        if is_bare and is_prose(following) and not before.endswith((":", ",")):
            found.append(n)
        before = block.text
    first = next((n for n, block in texts if is_prose(block)), 0)
    has_prologue = any(n < first for n in names)
    return found if len(found) > 1 and (found[0] < first or has_prologue) else []
