"""Keeps what was worked out from a chapter, so that an edit to one does not cost the whole book.

Each entry is enciphered with a key made from the text that it came from. So the cache tells nothing
to anyone who has not got that text, and `erase` has nothing to find in it.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from ....common.diskcache import cache_folder, sealed, trim, unsealed

LARGEST = 200_000_000  # bytes in all; the entries that were used longest ago go first
T = TypeVar("T")


class Memory:
    """What the last reading of some files worked out, for a process that will read them again."""

    def __init__(self) -> None:
        self.held: dict[Hashable, Any] = {}
        self.used: dict[Hashable, Any] = {}

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """A reading that gets to its end drops whatever it had no use for."""
        self.used = {}
        token = _memory.set(self)
        try:
            yield
            self.held = self.used
        finally:
            _memory.reset(token)


_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)


def is_remembering() -> bool:
    return _memory.get() is not None


def at_hand(key: Hashable) -> Any:
    """Return what the memory in use holds for this key, or None."""
    memory = _memory.get()
    return memory.held.get(key) if memory else None


def remembered(key: Hashable, build: Callable[[], T]) -> T:
    """Return what `build` gives. Later readings may share it, so it must not be changed."""
    found: T | None = at_hand(key)
    found = build() if found is None else found
    if memory := _memory.get():
        memory.used[key] = found
    return found


def recalled(inputs: object, build: Callable[[], Any]) -> Any:
    """Return what `build` gives for these inputs, as JSON holds it: tuples come back as lists."""
    key = hashlib.sha256(json.dumps(inputs).encode()).digest()
    name = hashlib.sha256(key).hexdigest()
    with contextlib.suppress(OSError, RuntimeError, ValueError):
        path = cache_folder() / "chapters" / name
        found = json.loads(unsealed(path.read_bytes(), key))
        path.touch()
        return found
    text = json.dumps(build())
    with contextlib.suppress(OSError, RuntimeError):  # the cache is only ever an aid
        folder = cache_folder() / "chapters"
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        (folder / name).write_bytes(sealed(text.encode(), key))
        trim(folder, LARGEST)
    return json.loads(text)
