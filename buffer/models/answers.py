"""Finds the JSON object in what a model wrote, or says what is wrong with it."""

from __future__ import annotations

import contextlib
import json
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..common.extras import optional
from ..text import clipped

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL)
_CLOSING = re.compile("</think(?:ing)?>")
_OPENING = re.compile(r'\{|\[\s*[{"]')


class Reply(NamedTuple):
    text: str
    cut_off: bool = False
    declined: bool = False
    off_schema: bool = False  # by the provider's own account
    prompt_tokens: int = 0


class Unusable(ValueError):
    """Its message completes "The answer …", for the model and for the user."""

    reply: dict[str, Any] | None = None  # if the fault lies only in some items of its lists


def _after_reasoning(text: str) -> str:
    """Drop the model's reasoning. Its opening tag may be missing, if a template wrote it."""
    text = _THINKING.sub("", text)
    closing, opening = _CLOSING.search(text), _OPENING.search(text)
    if closing and opening and opening.start() < closing.start():
        with contextlib.suppress(ValueError, RecursionError):
            if _DECODER.raw_decode(text, opening.start())[1] > closing.start():
                return text  # it is quoted inside the answer
    return text[closing.end() :] if closing else text


def _check(found: dict[str, Any], schema: Mapping[str, Any]) -> None:
    faults = list(optional("jsonschema", "models").Draft202012Validator(schema).iter_errors(found))
    if faults:
        fault = min(faults, key=lambda each: len(each.absolute_path))
        flaw = Unusable(f"breaks the schema at {fault.json_path}: {clipped(fault.message, 200)}")
        if all(any(type(step) is int for step in each.absolute_path) for each in faults):
            flaw.reply = found
        raise flaw


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def read_object(reply: Reply, schema: Mapping[str, Any]) -> dict[str, Any]:
    """Extract and validate the JSON object. Truncated JSON is never completed."""
    if reply.cut_off:
        raise Unusable("was cut off before its end")
    if reply.off_schema:
        raise Unusable("did not fit the schema")
    text = _after_reasoning(reply.text)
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
    _check(found, schema)
    return found


def repair_request(prompt: str, reply: Reply, flaw: str) -> list[dict[str, str]]:
    """Build the messages for a second try. A cut-off answer is left out, to save room."""
    again = "Answer again with one whole JSON object that fits the schema, and nothing else."
    if reply.cut_off or not reply.text.strip():
        note = f"Your last answer {flaw}. {again} Write it compactly, and repeat nothing."
        return [{"role": "user", "content": f"{prompt}\n\n{note}"}]
    return [
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": reply.text},
        {"role": "user", "content": f"That answer {flaw}. {again}"},
    ]
