"""Finds the JSON object in what a model wrote, or says what is wrong with it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{|\[\s*[{"]')


class Reply(NamedTuple):
    text: str
    cut_off: bool = False
    declined: bool = False


class Unusable(ValueError):
    """Its message completes "The answer …", for the model and for the user."""


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def read_object(reply: Reply, schema: Mapping[str, Any]) -> dict[str, Any]:
    """Thinking, code fences and chatter are dropped. Nothing is ever closed or filled in.

    Only the top level is held to the schema: one bad item should not cost the caller the rest.
    """
    if reply.cut_off:
        raise Unusable("was cut off before its end")
    text = _THINKING.sub("", reply.text)
    # Only the first opening counts: a later one may be a whole part of a broken answer.
    opening = _OPENING.search(text)
    if opening is None:
        raise Unusable("holds no JSON object")
    try:
        found, end = _DECODER.raw_decode(text, opening.start())
    except (ValueError, RecursionError) as error:
        raise Unusable(f"is not valid JSON ({error})") from None
    if not isinstance(found, dict):
        raise Unusable("is a list, not a JSON object")
    if re.search(r'[{}]|"\s*:', text[end:]):
        raise Unusable("goes on with more JSON after its first object")
    if missing := [name for name in schema.get("required", ()) if name not in found]:
        raise Unusable(f"lacks {', '.join(map(json.dumps, missing))}")
    return found


def repair_request(prompt: str, reply: Reply, flaw: str) -> list[dict[str, str]]:
    """A cut-off answer is not sent back: it would take up the room that the new one needs."""
    again = "Answer again with one whole JSON object that fits the schema, and nothing else."
    if reply.cut_off or not reply.text.strip():
        note = f"Your last answer {flaw}. {again} Write it compactly, and repeat nothing."
        return [{"role": "user", "content": f"{prompt}\n\n{note}"}]
    return [
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": reply.text},
        {"role": "user", "content": f"That answer {flaw}. {again}"},
    ]
