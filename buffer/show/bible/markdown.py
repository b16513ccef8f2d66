"""Writes a document's blocks as Markdown."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ...text import printable
from .blocks import Block, Heading, Items, Line, Paragraph

_SPECIAL = re.compile(r"[\\`*_\[\]<>|#~&$]")
_AROUND = {"plain": "", "strong": "**", "mark": "**", "source": "*"}


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def _slugs(title: str, blocks: Iterable[Block]) -> dict[str, str]:
    """The link that GitHub and most editors give to each heading."""
    slugs, seen = {}, Counter[str]()
    for each in (Heading(0, title, ""), *(b for b in blocks if isinstance(b, Heading))):
        slug = re.sub(r"[^\w -]", "", each.text.lower()).replace(" ", "-")
        slugs[each.anchor] = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
    return slugs


def markdown(title: str, blocks: Sequence[Block]) -> str:
    slugs = _slugs(title, blocks)

    def line(runs: Line) -> str:
        parts = []
        for text, style, anchor in runs:
            words = f"[{_escaped(text)}](#{slugs[anchor]})" if anchor else _escaped(text)
            parts.append(f"{_AROUND[style]}{words}{_AROUND[style]}")
        return "".join(parts)

    parts = [f"# {_escaped(title)}"]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * (block.level + 1)} {_escaped(block.text)}")
        elif isinstance(block, Paragraph):
            parts.append(line(block.runs))
        elif isinstance(block, Items):
            parts += [f"*{_escaped(block.summary)}*"] * bool(block.summary)
            parts.append("\n".join(f"- {line(each)}" for each in block.lines))
        else:
            rows = [list(map(_escaped, block.header)), ["---"] * len(block.header)]
            rows += [["<br>".join(map(line, cell)) for cell in row] for row in block.rows]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(parts) + "\n"
