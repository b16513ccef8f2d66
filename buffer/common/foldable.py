"""Indented text, such as a proof, as HTML that folds with no script."""

from html import escape

_OPEN_LEVELS = 3
_BLOCK = '<div style="font-family:monospace;white-space:pre-wrap;text-align:left">'


def foldable(text: str) -> str:
    """Each line folds away the lines that are indented under it."""
    lines = [line for line in text.split("\n") if line.strip()]
    indents = [len(line) - len(line.lstrip(" ")) for line in lines]
    parts, opened = [_BLOCK], list[int]()
    for line, indent, following in zip(lines, indents, [*indents[1:], 0], strict=False):
        words = escape(line[indent:])
        if following > indent:
            parts.append("<details open>" if len(opened) < _OPEN_LEVELS else "<details>")
            parts.append(f'<summary style="display:list-item;cursor:pointer">{words}</summary>')
            parts.append('<div style="margin-left:2em">')
            opened.append(indent)
        else:
            parts.append(f"<div>{words}</div>")
        while opened and opened[-1] >= following:
            parts.append("</div></details>")
            opened.pop()
    return "".join([*parts, "</div>"])
