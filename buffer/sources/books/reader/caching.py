"""Keeps what was worked out from a chapter, so that an edit to one does not cost the whole book.

Each entry is enciphered with a key made from the text that it came from. So the cache tells nothing
to anyone who has not got that text, and `erase` has nothing to find in it.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable
from typing import Any

from ....common.diskcache import cache_folder, sealed, trim, unsealed

LARGEST = 200_000_000  # bytes in all; the entries that were used longest ago go first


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
