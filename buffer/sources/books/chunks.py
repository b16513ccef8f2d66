"""Cuts a text into pieces that a model can read at once."""

from __future__ import annotations

import re
import unicodedata

from ...errors import BadArgument
from ...text import brief

CHUNK_SIZE = 3500

# Where to cut, best first, and how full the chunk must be by then.
_BREAKS = [
    (re.compile(pattern), least)
    for pattern, least in (
        (r"\n[ \t]*(?:[*#~=_⁂-][ \t]*){3,}\n", 0.5),
        (r"\n\s*\n(?=#{1,6} |(?i:chapter|scene|act|part|book) [\dIVXLC]|[IVXLC]+\.\s)", 0.5),
        (r"\n[ \t]*\n", 0.1),
        (r"[.!?…][\"'”’»)]*\n", 0.5),
        (r"[.!?…][\"'”’»)]*\s|[。！？។။][」』”]?", 0.3),
        (r"\s", 0.3),
    )
]


def checked_prose(given: object) -> str:
    if not isinstance(given, str):
        raise BadArgument(
            f"Prose is text; got {brief(given)}. For a file, pass its contents; for facts, use "
            "ingest_structured."
        )
    try:
        given.encode()
    except UnicodeEncodeError:
        raise BadArgument("The text holds a broken character; decode it as UTF-8 again.") from None
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", given))


def cut(text: str, size: int = CHUNK_SIZE) -> list[str]:
    """Each cut depends only on what is before and near it, so a longer draft keeps its chunks."""
    chunks, start = [], 0
    while start < len(text):
        end = len(text) if len(text) - start <= size else _end(text, start, size)
        chunks.append(text[start:end].strip())
        start = end
    return [chunk for chunk in chunks if any(map(str.isalnum, chunk))]


def _end(text: str, start: int, size: int) -> int:
    for pattern, least in _BREAKS:
        if found := list(pattern.finditer(text, start + int(size * least), start + size)):
            return found[-1].end()
    return start + size
