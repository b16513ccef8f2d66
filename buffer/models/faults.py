"""Tells apart the ways in which a request fails: mend the request, wait, or stop."""

from __future__ import annotations

import contextlib
import json
import math
import re
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from ..errors import BadAnswer, ModelError, QuotaExceeded
from .endpoint import Endpoint

# Both providers report spent money under statuses that also mean other things: 400 and 429.
_SPENT = re.compile(
    r"insufficient_quota|billing_(error|hard_limit|not_active)|credit.balance|spend.limit"
    r"|usage.limit|exceeded your current quota|insufficient.(credit|balance|funds)",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt is too long|request.too.large", re.IGNORECASE
)
_FORMAT = re.compile(
    r"response.format|output.(config|format)|schema|json.(object|mode)|grammar|structured|guided"
    r"|match the expected \S+ format",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content.(filter|(management.)?policy|moderation)|ResponsibleAIPolicy|prohibited.content"
    r"|inappropriate.content|\bflagged\b",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such) model|\bmodel\b.*(not found|not exist)",
    re.IGNORECASE,
)


class Fault(Exception):
    """A request that got no answer. It never leaves this package."""

    def __init__(
        self, text: str, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        self.text, self.status, self.headers = text, status, headers or {}

    def mentions(self, word: str) -> bool:
        return self.status in (400, 422) and word in self.text

    @property
    def refuses_format(self) -> bool:
        """Whether the server rejected the response format. llama.cpp does so with a 500."""
        return (
            self.status in (400, 422, 500, 501)
            and bool(_FORMAT.search(self.text))
            and not _TOO_LONG.search(self.text)
            and not self.is_filtered
        )

    @property
    def is_filtered(self) -> bool:
        """Whether a content filter stopped this one prompt, or its answer."""
        return self.status in (400, 403, 422, 451) and bool(_FILTERED.search(self.text))

    @property
    def message(self) -> str:
        """The sentence in an error's body, wherever this server puts it."""
        with contextlib.suppress(ValueError, RecursionError):
            found = json.loads(self.text)
            for name in ("error", "message", "detail"):
                if isinstance(found, dict):
                    found = found.get(name) or found
            return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
        return self.text


class Passing(NamedTuple):
    """A fault that may be gone on another try, after `wait` seconds if the server named any."""

    reason: str
    wait: float | None


def judge(fault: Fault, endpoint: Endpoint, model: str) -> Passing | ModelError:
    url, status, said = endpoint.url, fault.status, endpoint.quote(fault.message)
    if status is None:
        return Passing(f"{url} {said}", None)
    answered = f"(HTTP {status}: {said})" if said else f"(HTTP {status})"
    if status == 402 or (status in (400, 403, 429) and _is_spent(fault.text)):
        return QuotaExceeded(
            f"The quota or credit for {url} has run out {answered}. "
            "Add credit or raise the limit, then run this again."
        )
    if fault.is_filtered:
        return BadAnswer(f"A content filter at {url} declined the text {answered}.")
    if status in (401, 403):
        return ModelError(_refused_key(endpoint, model, status, answered))
    if 300 <= status < 400:
        target = endpoint.quote(fault.headers.get("location", "another address"))
        return ModelError(
            f"{url} redirects to {target}, and redirects are not followed. "
            "If you trust that address, give it as the base URL."
        )
    if (status == 400 and _NO_MODEL.search(fault.text)) or (
        status == 404 and "model" in fault.text
    ):
        return ModelError(f"{url} has no model `{model}` {answered}. Check the model's name.")
    if status in (404, 405):
        return ModelError(
            f"Nothing answers at {url} {answered}. Check the base URL: an OpenAI-compatible one "
            "usually ends in /v1, and an Anthropic one does not."
        )
    if status == 413 or _TOO_LONG.search(fault.text):
        return ModelError(
            f"The request is too long for `{model}` {answered}. "
            "Send less text at a time, or give the model a larger context."
        )
    if status in (408, 409, 429) or (status >= 500 and status != 501):
        state = "is limiting the rate of requests" if status == 429 else "is busy or failing"
        return Passing(f"{url} {state} {answered}", retry_after(fault.headers))
    return ModelError(f"{url} refused the request {answered}.")


def _is_spent(text: str) -> bool:
    """Whether credit has run out. Gemini uses the same words for a per-minute limit."""
    return bool(_SPENT.search(text)) and ("PerMinute" not in text or "PerDay" in text)


def _refused_key(endpoint: Endpoint, model: str, status: int, answered: str) -> str:
    if endpoint.key_env is None:
        return (
            f"{endpoint.url} wants a key (HTTP {status}), and none was sent. "
            "Name the environment variable that holds it with key_env (--key-env)."
        )
    if status == 401:  # the server's words are left out: they quote parts of the key
        return f"{endpoint.url} refused the key in {endpoint.key_env} (HTTP 401). Check the key."
    return f"The key in {endpoint.key_env} may not use `{model}` at {endpoint.url} {answered}."


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for. A date is read by the server's clock, if it gives it."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            if math.isfinite(seconds) and seconds >= 0:
                return seconds
    until = _moment(headers.get("retry-after", ""))
    if until is None:
        return None
    return max(0.0, until - (_moment(headers.get("date", "")) or time.time()))


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
