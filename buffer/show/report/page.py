"""Puts the sections together, with their styles and scripts."""

from __future__ import annotations

import base64
import functools
import hashlib
from importlib import import_module, resources
from types import ModuleType
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ... import __version__
from ...common.progress import report_stage
from ...engine.session import collector_paused
from ...errors import BudgetExceeded
from ...text import clipped, counted, printable
from .labels import words
from .sections import SECTIONS
from .study import Study


class Part(NamedTuple):
    name: str
    title: str
    data: dict[str, Any] | None
    notes: list[str]
    instead: str  # what stands in the place of missing data
    warning: str = ""


def _finished(value: Any) -> Any:
    """Every expression of every template passes here, and is then escaped."""
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")  # a coordinate: users' numbers come as text
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@functools.cache
def templates() -> Environment:
    found = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finished,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters.update(clipped=clipped, counted=counted, words=words)
    found.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return found


def static(suffix: str) -> Markup:
    files = (resources.files(__package__) / "static").iterdir()
    ordered = sorted(files, key=lambda file: (not file.name.startswith("page."), file.name))
    return Markup("\n".join(f.read_text("utf-8") for f in ordered if f.name.endswith(suffix)))


def spoiler_warning(study: Study) -> str:
    untold = "told_as_of" in study.asked and study.view().one("rows_untold")
    return (
        f"This page may hold spoilers: it includes {counted(untold, 'row')} with no chapter. "
        "Give them a `told_at` to hold them back."
        if untold
        else ""
    )


def policy_hash(source: str) -> str:
    """How a content security policy names one script or style."""
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def section_named(name: str) -> ModuleType:
    return import_module(f".sections.{name}", __package__)


def part_of(study: Study, name: str) -> Part:
    section = section_named(name)
    study.notes = []
    try:
        with collector_paused():
            return Part(name, section.TITLE, section.build(study), study.notes, section.NEEDS)
    except BudgetExceeded as error:
        instead = f"This could not be worked out. {error}"
        return Part(name, section.TITLE, None, study.notes, instead, f"{section.TITLE}: {error}")


def frame_of(study: Study, title: str, parts: list[Part]) -> dict[str, Any]:
    """What page.html needs, but for its style and script."""
    return {
        "title": title,
        "study": study,
        "spoilers": spoiler_warning(study),
        "rows": study.view().one("rows_shown"),
        "parts": sorted(parts, key=lambda part: part.data is None),
        "version": __version__,
    }


def render(study: Study, title: str, *, instruments: bool) -> tuple[str, list[str]]:
    """The page, and warnings of spoilers and of sections that ran past the world's limits."""
    parts = []
    names = [name for name in SECTIONS if instruments or name != "instruments"]
    for done, name in enumerate(names):
        report_stage(section_named(name).TITLE, done, len(names))
        parts.append(part_of(study, name))
    frame, script = frame_of(study, title, parts), static(".js")
    page = templates().get_template("page.html")
    html = page.render(frame, style=static(".css"), script=script, script_hash=policy_hash(script))
    return html, list(filter(None, [frame["spoilers"], *(part.warning for part in parts)]))
