"""What the adapters share: limits, retries, and one repair of a bad answer."""

from __future__ import annotations

import json
import logging
import random
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

from ..common.extras import optional
from ..errors import BadAnswer, BadArgument, ModelError, QuotaExceeded
from ..text import brief
from .answers import Reply, Unusable, read_object, repair_request
from .endpoint import Endpoint, Provider, checked_url
from .faults import Fault, judge
from .schemas import Schema

FIRST_WAIT = 1.0
LONGEST_BACK_OFF = 30.0
_TIME_AFTER_TIME = 3
_A_DAY = 86_400
_OPTIONS = "base_url, key_env, timeout, retries, max_wait, parallel, max_tokens and proxy"

log = logging.getLogger("fabulog.models")
log.addHandler(logging.NullHandler())


class Request(NamedTuple):
    system: str
    messages: list[dict[str, str]]
    max_tokens: int | None


def checked_number(name: str, given: Any, least: float, most: float, whole: bool = False) -> Any:
    if type(given) not in ((int,) if whole else (int, float)) or not least <= given <= most:
        kind = "a whole number" if whole else "a number"
        raise BadArgument(f"{name} must be {kind} from {least} to {most}; got {brief(given)}.")
    return given


class RemoteModel(ABC):
    """A `model(prompt, schema) -> dict` that any number of threads may call."""

    PROVIDER: ClassVar[Provider]

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        key_env: str | None = None,
        timeout: float = 300,
        retries: int = 4,
        max_wait: float = 120,
        parallel: int = 4,
        max_tokens: int | None = None,
        proxy: str | None = None,
        **unknown: object,
    ) -> None:
        for name in unknown:
            raise BadArgument(
                f"There is no option `{name}`. There are {_OPTIONS}. A key is read from the "
                "environment variable that key_env names."
            )
        if not isinstance(model, str) or not model.strip() or not model.isprintable():
            raise BadArgument(f"model must be the name of a model; got {brief(model)}.")
        self.model = model
        self.endpoint = Endpoint(base_url, key_env, self.PROVIDER)
        self.timeout: float = checked_number("timeout", timeout, 0.001, _A_DAY)
        self.retries: int = checked_number("retries", retries, 0, 100, whole=True)
        self.max_wait: float = checked_number("max_wait", max_wait, 0, _A_DAY)
        self.parallel: int = checked_number("parallel", parallel, 1, 100, whole=True)
        if max_tokens is not None:
            checked_number("max_tokens", max_tokens, 1, 10_000_000, whole=True)
        self.max_tokens = max_tokens
        self._proxy = None if proxy is None else checked_url("proxy", proxy)
        self._slots = threading.BoundedSemaphore(parallel)
        self._lock = threading.Lock()
        self._client: Any = None
        self._quiet_until = 0.0  # one thread's Retry-After holds for them all
        self._spent: QuotaExceeded | None = None
        self._formats_refused: dict[str, int] = {}
        self._doubts = Counter[tuple[str, int]]()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model!r}, base_url={self.endpoint.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the open connections. A later call makes new ones."""
        with self._lock:
            client, self._client = self._client, None
        if client is not None:
            client.close()

    def check(self) -> None:
        """Raise now, with no request, if the client library or the key is missing."""
        optional(self.PROVIDER.library, "models")
        self.endpoint.credentials()

    def __call__(self, prompt: str, schema: Schema) -> dict[str, Any]:
        request = self._first_request(prompt, schema)
        spent_before = self._spent
        self.check()
        with self._slots:
            reply = self._exchange(request, schema, spent_before)
            try:
                return read_object(reply, schema)
            except Unusable as flaw:
                log.warning("The model's answer %s. Asking once more.", flaw)
                messages = repair_request(prompt, reply, str(flaw))
            room = request.max_tokens and request.max_tokens * (2 if reply.cut_off else 1)
            reply = self._exchange(Request(request.system, messages, room), schema, spent_before)
        try:
            return read_object(reply, schema)
        except Unusable as flaw:
            mend = (
                "Raise max_tokens (--max-tokens) or the model's context, or send less text."
                if reply.cut_off
                else "Try again, or use a stronger model."
            )
            raise BadAnswer(
                f"The answer of `{self.model}` {flaw}, even after one repair. {mend}",
                cut_off=reply.cut_off,
                malformed=True,
                reply=flaw.reply,
            ) from None

    def _first_request(self, prompt: str, schema: Schema) -> Request:
        if not isinstance(prompt, str) or not isinstance(schema, Mapping):
            raise BadArgument("A model takes a prompt, as text, and a JSON Schema, as a dict.")
        try:
            spelt = json.dumps(schema, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
            (prompt + spelt).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise BadArgument(f"The prompt or schema cannot be sent as JSON: {error}.") from None
        # Local servers turn a schema into a grammar, and never show it to the model.
        system = f"Answer with one JSON object and nothing else. Its JSON Schema:\n{spelt}"
        return Request(system, [{"role": "user", "content": prompt}], self.max_tokens)

    def _exchange(self, request: Request, schema: Schema, spent_before: object) -> Reply:
        """One reply, however many tries it takes."""
        formats = self._formats(schema)
        refused, tries = self._formats_refused.get(request.system, 0), 0
        while True:
            self._wait_for_turn(spent_before)
            reply = self._try(request, formats[refused])
            if isinstance(reply, Reply):
                break
            if reply.refuses_format and refused + 1 < len(formats):
                self._note_refusal(request.system, refused, reply)
                refused += 1
            elif request.max_tokens != self.max_tokens and reply.mentions("tokens"):
                request = request._replace(max_tokens=self.max_tokens)  # no room for a longer one
            else:
                tries += 1
                self._back_off(reply, tries)
        self._doubts.pop((request.system, refused), None)
        if reply.declined:
            said = self.endpoint.quote(reply.text) or "no reason given"
            raise BadAnswer(f"`{self.model}` declined to answer ({said}).")
        return reply

    def _note_refusal(self, system: str, step: int, fault: Fault) -> None:
        """Remember a refused format. A 500 may be transient, so it must come several times."""
        with self._lock:
            self._doubts[system, step] += 1
            is_sure = fault.status != 500 or self._doubts[system, step] >= _TIME_AFTER_TIME
            if is_sure and self._formats_refused.get(system, 0) == step:
                self._formats_refused[system] = step + 1

    def _wait_for_turn(self, spent_before: object) -> None:
        while (quiet := self._quiet_until - time.monotonic()) > 0:
            time.sleep(quiet)
        if self._spent is not spent_before:  # it ran out while this call was waiting
            raise QuotaExceeded(str(self._spent))

    def _back_off(self, fault: Fault, tries: int) -> None:
        """Wait before the next try, or raise if there should be none."""
        verdict = judge(fault, self.endpoint, self.model)
        if not isinstance(verdict, ModelError) and (verdict.wait or 0) > self.max_wait:
            verdict = (QuotaExceeded if fault.status == 429 else ModelError)(
                f"{verdict.reason}, and asks for a wait of {verdict.wait:.0f} s. Run this again "
                f"later, or raise max_wait (--max-wait), which is {self.max_wait:g} s."
            )
        if isinstance(verdict, QuotaExceeded):
            self._spent = QuotaExceeded(str(verdict))
        if isinstance(verdict, ModelError):
            raise verdict
        if verdict.wait is not None:
            with self._lock:
                self._quiet_until = max(self._quiet_until, time.monotonic() + verdict.wait)
        if tries > self.retries:
            raise ModelError(f"{verdict.reason}. Gave up after try {tries}.")
        own = min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_BACK_OFF, self.max_wait)
        wait = own * random.uniform(0.5, 1) if verdict.wait is None else verdict.wait
        log.warning("%s. Trying again in %.1f s.", verdict.reason, wait)
        if verdict.wait is None:
            time.sleep(wait)

    def _try(self, request: Request, form: dict[str, Any]) -> Reply | Fault:
        """Send once. A fault is returned, so that no exception that quotes a key is chained."""
        library = optional(self.PROVIDER.library, "models")
        try:
            response = self._send(self._connected(library), request, form)
        except library.APIStatusError as error:
            return Fault(error.response.text, error.status_code, error.response.headers)
        except library.APITimeoutError:
            return Fault(f"gave no answer within the timeout (--timeout) of {self.timeout:g} s")
        except library.APIConnectionError as error:
            return Fault(f"cannot be reached ({error.__cause__ or error}): check that it is up")
        try:
            return self._reply(response.json())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return _not_a_reply(response.text)

    def _connected(self, library: Any) -> Any:
        from .transport import http_client

        with self._lock:
            if self._client is None:
                self._client = self._client_class(library)(
                    base_url=self.endpoint.url,
                    api_key="unused",  # or it would look for one; the transport sends the real one
                    max_retries=0,  # its own retries cannot tell a spent quota from a rate limit
                    timeout=self.timeout,
                    http_client=http_client(self.endpoint.credentials, self.timeout, self._proxy),
                )
            return self._client

    @abstractmethod
    def _client_class(self, library: Any) -> Any: ...

    @abstractmethod
    def _formats(self, schema: Schema) -> list[dict[str, Any]]:
        """The arguments that ask for JSON, strictest first. The last asks by the prompt alone."""

    @abstractmethod
    def _send(self, client: Any, request: Request, form: dict[str, Any]) -> Any:
        """The HTTP response."""

    @abstractmethod
    def _reply(self, body: Any) -> Reply: ...


def _not_a_reply(text: str) -> Fault:
    """Gateways put errors in the body of a 200, with the real status as their `code`."""
    try:
        status = int(json.loads(text)["error"]["code"])
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        return Fault(f"sent something that is not a model's answer ({text or 'nothing'})")
    return Fault(text, status)
