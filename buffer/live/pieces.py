"""The pieces of the live page, and which of them a browser has yet to see."""

from __future__ import annotations

import functools
import threading
from importlib import resources
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from .. import __version__
from ..show.report.page import policy_hash, static, templates


class Pieces:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version = 0
        self._held: dict[str, tuple[int, Any]] = {}

    def put(self, **pieces: Any) -> None:
        """Those that are put together reach a browser together."""
        with self._lock:
            self._version += 1
            for name, piece in pieces.items():
                if name not in self._held or self._held[name][1] != piece:
                    self._held[name] = self._version, piece

    def since(self, seen: int) -> dict[str, Any]:
        with self._lock:
            new = {name: piece for name, (at, piece) in self._held.items() if at > seen}
            return {"version": self._version, "pieces": new}


@functools.cache
def _templates() -> Environment:
    reports = templates()
    assert reports.loader
    return reports.overlay(loader=ChoiceLoader([PackageLoader(__package__), reports.loader]))


def drawn(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def empty_page(title: str) -> tuple[str, str]:
    """Return the page that the pieces go into, and its content security policy."""
    css, *scripts = (
        (resources.files(__package__) / "static" / name).read_text("utf-8")
        for name in ("live.css", "place.js", "updating.js", "desk.js")
    )
    style = static(".css") + Markup(css)
    script = Markup("\n".join(["function runReport() {", static(".js"), "}", *scripts]))
    policy = (
        f"default-src 'none'; script-src 'sha256-{policy_hash(script)}'; "
        f"style-src 'sha256-{policy_hash(style)}'; style-src-attr 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    blank = {"study": {"asked": {}}, "spoilers": "", "rows": 0, "parts": [], "version": __version__}
    return drawn("live.html", title=title, style=style, script=script, **blank), policy
