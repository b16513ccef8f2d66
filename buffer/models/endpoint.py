"""The one address that a model's requests go to, and the key that may go with them."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import BadArgument, ModelError
from ..text import clipped, printable


class Provider(NamedTuple):
    """A company's own service: the only address that gets its key unasked."""

    url: str
    key_env: str
    library: str  # its client library
    key_header: str
    key_prefix: str = ""


def checked_url(name: str, url: object) -> str:
    """Validate an address. Errors do not quote it, since it may hold a password."""
    try:
        parts = urlsplit(url if isinstance(url, str) and re.fullmatch(r"[!-~]+", url) else "")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadArgument(f"{name} must be an http or https address: http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadArgument(
            f"{name} cannot hold a user, a password, a `?` or a `#`. "
            "Put a key in an environment variable, and name that with key_env (--key-env)."
        )
    return parts.geturl().rstrip("/")


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


class Endpoint:
    """A server's address, and the variable from which its key is read for each request."""

    def __init__(self, url: str, key_env: str | None, provider: Provider) -> None:
        self.provider = provider
        self.url = checked_url("base_url", url)
        self.is_provider = _origin(self.url) == _origin(provider.url)
        if key_env is not None and not _names_a_variable(key_env):
            raise BadArgument(
                "key_env (--key-env) takes the name of an environment variable, such as "
                f"{provider.key_env}, and not the key itself."
            )
        self.key_env = key_env or (provider.key_env if self.is_provider else None)

    def credentials(self) -> dict[str, str]:
        """The header that carries the key, if this address gets one."""
        if self.key_env is None:
            return {}
        key = os.environ.get(self.key_env, "").strip()
        if not key:
            raise ModelError(f"{self.url} needs a key. Set the variable {self.key_env} to it.")
        if not re.fullmatch(r"[!-~]+", key):
            raise ModelError(f"The key in {self.key_env} has a space or an odd character in it.")
        return {self.provider.key_header: self.provider.key_prefix + key}

    def quote(self, text: str) -> str:
        """Make a server's text safe to show, blanking any key that it echoes."""
        key = os.environ.get(self.key_env or "", "").strip()
        text = text.replace(key, "[key]") if key else text
        return printable(clipped(" ".join(re.sub(r"\bsk-[\w*.-]+", "[key]", text).split())))


def _names_a_variable(name: object) -> bool:
    """Whether this is a variable's name. A lower-case one must exist: it may be a key."""
    if not isinstance(name, str):
        return False
    return bool(re.fullmatch(r"[A-Z_][A-Z0-9_]*", name)) or (
        name.isidentifier() and name in os.environ
    )
