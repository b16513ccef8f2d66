"""Finds the headings, scene breaks and lists of contents that were typed as ordinary paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from .headings import (
    CHAPTER_WORDS,
    PART_WORDS,
    UNCOUNTED,
    Name,
    apparatus,
    ends_sentence,
    is_title,
    name_of,
)
from .model import Block, Heading, LeftOut, SceneBreak, Text

TYPED_LEVEL = 10  # below every level that a format marks
_LONGEST_HEADING = 200  # characters
_ORNAMENT = re.compile(
    r"[^\w\"'“”‘’«»?!…]+|_+|[-~ ]*(o0o|oOo|xxx)[-~ ]*|[*_ ]*(THE END|The End|FINIS|Finis)[.*_ ]*"
)


def marked(blocks: Sequence[Block]) -> list[Block]:
    """Return one file's blocks with these marked. Headings that the format marks come first."""
    found = [_ornament(block) for block in blocks]
    for n in list(_contents(found)):
        found[n] = LeftOut("contents", _text(found[n]), found[n].file, found[n].line)
    own = [block for block in found if isinstance(block, Heading)]
    names = {n: name for n in range(len(found)) if (name := _heading_at(found, n))}
    if len(own) > 1:  # one may be only the title
        levels = dict.fromkeys(_forgotten(names, own), TYPED_LEVEL)
    else:
        levels = _levels(found, names, may_guess=bool(names or not own))
    for n, level in levels.items():
        found[n] = Heading(_text(found[n]), found[n].file, found[n].line, level)
    return found


def is_prose(block: Block) -> bool:
    """Whether it is a paragraph of sentences, and no line of a title page or a list."""
    text = block.text if isinstance(block, Text) else ""
    return len(text) > _LONGEST_HEADING or (ends_sentence(text) and not text.isupper())


def _text(block: Block) -> str:
    return block.text if isinstance(block, Text | Heading) else ""


def _ornament(block: Block) -> Block:
    is_ornament = isinstance(block, Text) and _ORNAMENT.fullmatch(block.text)
    return SceneBreak(block.file, block.line) if is_ornament else block


def _typed_name(block: Block) -> Name | None:
    """Tell "Chapter 3: The Inn" from "Chapter 3 was the hardest to write"."""
    if not isinstance(block, Text) or len(block.text) > _LONGEST_HEADING:
        return None
    name = name_of(block.text)
    is_titled = not name.title or is_title(name.title)
    is_phrase = not (ends_sentence(name.title) or name.title[:1].islower())
    if name.word:
        is_sure = name.word in CHAPTER_WORDS and not name.is_loose
        return name if is_titled or is_phrase or is_sure else None
    is_spelt = not re.match(r"\W*(\d|[IVXLC]+\b)", block.text)
    if name.number is None or name.suffix or (is_spelt and is_prose(block)):
        return None
    is_cut_off = re.match("I ?[—–-]", block.text) and ends_sentence(block.text)
    return name if not is_cut_off and (is_titled or (is_phrase and not name.is_loose)) else None


def _heading_at(blocks: list[Block], n: int) -> Name | None:
    """In "Chapter 3. Ada went home." the sentence is a title only if it heads more text."""
    name = _typed_name(blocks[n])
    if name and ends_sentence(name.title) and not is_title(name.title):
        later = (blocks[m] for m in range(n + 1, len(blocks)) if _text(blocks[m]))
        following = next(later, None)
        return name if following and not _typed_name(following) else None
    return name


def _key(text: str) -> str:
    """Return what a heading and its entry in the contents have in common."""
    name = name_of(re.sub(r"(?<=\D{8})[\s.…·]+\d{1,4}$", "", text[: 2 * _LONGEST_HEADING]))
    if name.number is not None:
        return f"{'part' if name.word in PART_WORDS else 'chapter'}:{name.number}"
    return name.word or " ".join(re.findall(r"\w+", name.title.casefold()))


def _runs(blocks: list[Block], keys: dict[int, str]) -> Iterator[list[int]]:
    """Yield each run of lines that are no prose. One ends where it would repeat itself."""
    run: list[int] = []
    seen: set[str] = set()
    for n, key in keys.items():
        block = blocks[n]
        is_entry = not is_prose(block) or bool(_typed_name(block)) or is_title(_text(block))
        if not is_entry or key in seen or isinstance(block, Heading) or key.endswith("contents"):
            yield run
            run, seen = [], set()
        if key.startswith("part:"):  # its chapters may be numbered afresh
            seen = {each for each in seen if not each.startswith("chapter:")}
        if is_entry:
            run.append(n)
            seen.add(key)
    yield run


def _contents(blocks: list[Block]) -> Iterator[int]:
    """A list of contents names, one after another, headings that come again later."""
    keys = {n: _key(text) for n, block in enumerate(blocks) if (text := _text(block))}
    last = {key: n for n, key in keys.items()}
    for run in filter(None, _runs(blocks, keys)):
        again = [n for n in run if last[keys[n]] > run[-1] and isinstance(blocks[n], Text)]
        numbered = [n for n in run if keys[n].startswith("chapter:")]
        if len(numbered) == 1:  # it is the first chapter's own heading
            again = [n for n in again if n < numbered[0]]
        if apparatus(_text(blocks[run[0]])) == "contents":
            end = max(again or numbered[1:] or run[:1])
            yield from (n for n in run if n <= end)
        elif len(entries := [n for n in again if _typed_name(blocks[n])]) > 1:
            is_list = len({keys[n].partition(":")[0] for n in entries}) < len(entries)
            yield from (n for n in run if is_list and entries[0] <= n <= again[-1])


def _forgotten(names: dict[int, Name], own: list[Heading]) -> Iterator[int]:
    """Among marked headings, a "Chapter 3" that none of them is was left without its style."""
    taken = {_key(heading.text) for heading in own}
    for n, name in names.items():
        key = name.word if name.number is None else f"chapter:{name.number}"
        if name.word in (*CHAPTER_WORDS, "prologue", "epilogue") and key not in taken:
            yield n


def _levels(blocks: list[Block], names: dict[int, Name], *, may_guess: bool) -> dict[int, int]:
    """Return the level of each paragraph that is a heading."""
    levels = {n: TYPED_LEVEL for n, name in names.items() if name.word}
    first_prose = next((n for n, b in enumerate(blocks) if is_prose(b) and n not in names), 0)
    for depth, series in enumerate(_series(blocks, names)):
        numbers = [names[n].number or 0 for n in series]
        counts_up = 2 * sum(b == a + 1 for a, b in pairwise(numbers)) >= len(numbers)
        opens = series[0] < first_prose and not names[series[0]].is_loose
        if any(names[n].word for n in series):
            levels |= dict.fromkeys(series, TYPED_LEVEL)
        elif counts_up or opens:  # the style that comes first is the outermost
            levels |= dict.fromkeys(series, TYPED_LEVEL + depth + 1)
    if may_guess and all(names[n].word in (*PART_WORDS, *UNCOUNTED) for n in levels):
        levels |= dict.fromkeys(_titles(blocks, min(levels, default=None), names), TYPED_LEVEL)
    inner = sorted(n for n in levels if n not in names or names[n].word not in UNCOUNTED)
    for n, text in enumerate(map(_text, blocks)):
        if inner and not inner[0] <= n <= inner[-1] and is_title(text) and apparatus(text):
            levels |= {n: TYPED_LEVEL} if isinstance(blocks[n], Text) else {}
    return levels


def _series(blocks: list[Block], names: dict[int, Name]) -> list[list[int]]:
    """Group numbered headings by their style. Two styles that share one count are one series."""
    styles: dict[object, list[int]] = {}
    for n, name in names.items():
        if name.word in CHAPTER_WORDS:
            styles.setdefault("worded", []).append(n)
        elif not name.word and not _is_list_item(n, names):
            is_arabic = _text(blocks[n]).strip("*_~=—–-[] ")[0].isdigit()
            styles.setdefault((not name.title, is_arabic), []).append(n)
    for one, other in combinations(list(styles), 2):
        if one in styles and other in styles:
            both = sorted(styles[one] + styles[other])
            if all(names[a].path[0] + 1 == names[b].number for a, b in pairwise(both)):
                styles[one] = both
                del styles[other]
    return list(styles.values())


def _is_list_item(n: int, names: dict[int, Name]) -> bool:
    """It stands next to the item before it, or the one after."""
    number = names[n].number or 0
    return any(n + step in names and names[n + step][:2] == ("", number + step) for step in (-1, 1))


def _titles(blocks: list[Block], start: int | None, names: dict[int, Name]) -> list[int]:
    """Titles with no numbers count if the contents list them, or if the story starts with one.

    `start` is where the first prologue or part is headed.
    """
    listed = {_key(b.text) for b in blocks if isinstance(b, LeftOut) and b.kind == "contents"}
    texts = [(n, block) for n, block in enumerate(blocks) if isinstance(block, Text)]
    if len(named := [n for n, block in texts if listed and _key(block.text) in listed]) > 1:
        return named
    found, before = [], ""
    for (n, block), (_, following) in pairwise(texts):
        is_bare = is_title(block.text) and not ends_sentence(block.text) and block.text[0].isalpha()
        is_signature = before.endswith((":", ","))  # or the words on a sign
        if is_bare and is_prose(following) and not is_signature and n not in names:
            found += [n] * (start is None or n > start)
        before = block.text
    first = next((n for n, block in texts if is_prose(block)), 0)
    is_opened = start is not None and names[start].word in UNCOUNTED and start < first
    return found if len(found) > 1 and (found[0] < first or is_opened) else []
