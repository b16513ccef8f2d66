"""How ids, attribute names and frame names are spelt."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from ..errors import BadArgument
from ..text import brief, printable

LONGEST_ID = 500
WORLD = "__world__"
CANON = "canon"
MIND = "knows:"
DECLARATION = "attr:"

_PLAIN_ID = re.compile(r"[a-z0-9_]+(?::[a-z0-9_]+)+")
_ROW_ID = re.compile(r"a:([1-9][0-9]{0,17})")


def _lowered(text: str) -> str:
    # Normalising a long run of marks takes quadratic time, and such text is no name anyway.
    if text.isascii() or len(text) > 10 * LONGEST_ID:
        return text.lower()
    return unicodedata.normalize("NFC", text.lower())


def _is_word(part: str) -> bool:
    return bool(part) and all(c == "_" or unicodedata.category(c)[0] in "LMN" for c in part)


def is_id(text: str) -> bool:
    """Whether text is written as an id: `namespace:name`, in lower case."""
    if ":" not in text or len(text) > LONGEST_ID:
        return False
    if text.isascii():
        return _PLAIN_ID.fullmatch(text) is not None
    return text == text.lower() and all(map(_is_word, text.split(":")))


def spelt_as_id(text: str) -> str:
    """The id that text names if its case is ignored; other text comes back as it is."""
    lowered = _lowered(text.strip()) if ":" in text else text
    return lowered if is_id(lowered) else text


def entity_id(given: object) -> str:
    if not isinstance(given, str):
        raise BadArgument(f"an id is text, such as person:ada; got {brief(given)}")
    if _PLAIN_ID.fullmatch(given) and len(given) <= LONGEST_ID:
        return str(given)
    lowered = _lowered(given.strip())
    if lowered.startswith(DECLARATION):
        return DECLARATION + attribute_name(lowered.removeprefix(DECLARATION))
    if is_id(lowered) or lowered == WORLD:
        return lowered
    if len(lowered) > LONGEST_ID:
        raise BadArgument(f"an id may have at most {LONGEST_ID} characters")
    namespace, _, name = lowered.rpartition(":")
    example = f"{slug(namespace) or 'thing'}:{slug(name) or 'name'}"
    raise BadArgument(f"{brief(given)} is not an id; write namespace:name, such as {example}")


@lru_cache(maxsize=4096)
def slug(text: str) -> str:
    """Text as the name part of an id."""
    kept = "".join(char if char.isalnum() or _is_word(char) else " " for char in _lowered(text))
    return "_".join(kept.split())[:100]


def attribute_name(given: object) -> str:
    if not isinstance(given, str):
        raise BadArgument(f"an attribute is text, such as mood; got {brief(given)}")
    return _attribute_name(given)


@lru_cache(maxsize=4096)
def _attribute_name(given: str) -> str:
    name = "_".join(_lowered(given).split())
    if not 0 < len(name) <= 200 or printable(name) != name:
        raise BadArgument(f"{brief(given)} is not an attribute; use 1 to 200 printable characters")
    return name


def frame_name(given: object) -> str:
    if not isinstance(given, str):
        raise BadArgument(f"a frame is text, such as canon or knows:person:ada; got {brief(given)}")
    return _frame_name(given)


@lru_cache(maxsize=4096)
def _frame_name(given: str) -> str:
    name = _lowered(given.strip())
    if not 0 < len(name) <= 4 * LONGEST_ID or printable(name) != name:
        raise BadArgument(f"{brief(given)} is not a frame; name one such as canon or public")
    minds = name.split("/") if name.startswith(MIND) else ()
    if not all(mind.startswith(MIND) and is_id(mind) for mind in minds):
        raise BadArgument(
            f"{brief(given)} is not a frame; after `knows:` comes an id or a word, as in "
            "knows:person:ada or knows:person:ada/knows:person:bo"
        )
    return name


def row_id(seq: int) -> str:
    return f"a:{seq}"


def seq_of(id: str) -> int:
    """The seq of an id that is known to be a row's."""
    return int(id.removeprefix("a:"))


def row_seq(given: object) -> int | None:
    """The place in the log that a row's id names, if it is one."""
    found = _ROW_ID.fullmatch(given) if isinstance(given, str) else None
    return int(found[1]) if found else None
