"""The HTTP client under both providers' libraries, which keeps them to what the user asked.

Left alone, they follow redirects, and take proxies, headers and keys from the environment.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

import httpx2

CONNECT_SECONDS = 10
MOST_BYTES = 32 * 2**20
_SENT_HEADERS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "user-agent",
}


class _BoundedBody(httpx2.SyncByteStream):
    """The client's own time-out is for each read, so a trickle would never meet it."""

    def __init__(self, body: httpx2.SyncByteStream, deadline: float) -> None:
        self._body, self._deadline = body, deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for piece in self._body:
            size += len(piece)
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the answer came too slowly")
            if size > MOST_BYTES:
                raise httpx2.ReadError(f"the answer is over {MOST_BYTES} bytes long")
            yield piece

    def close(self) -> None:
        self._body.close()


class _Transport(httpx2.HTTPTransport):
    def __init__(
        self, credentials: Callable[[], dict[str, str]], seconds: float, proxy: str | None
    ) -> None:
        super().__init__(proxy=proxy)
        self._credentials, self._seconds = credentials, seconds

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        # A copy carries the key, so that the request which errors and logs refer to has none.
        headers = {name: text for name, text in request.headers.items() if name in _SENT_HEADERS}
        limits = httpx2.Timeout(self._seconds, connect=min(self._seconds, CONNECT_SECONDS))
        sent = httpx2.Request(
            request.method,
            request.url,
            headers=headers | self._credentials(),
            content=request.read(),
            extensions={"timeout": limits.as_dict()},
        )
        deadline = time.monotonic() + self._seconds
        response = super().handle_request(sent)
        assert isinstance(response.stream, httpx2.SyncByteStream)
        response.stream = _BoundedBody(response.stream, deadline)
        return response


def http_client(
    credentials: Callable[[], dict[str, str]], seconds: float, proxy: str | None
) -> httpx2.Client:
    transport = _Transport(credentials, seconds, proxy)
    return httpx2.Client(transport=transport, follow_redirects=False, trust_env=False)
