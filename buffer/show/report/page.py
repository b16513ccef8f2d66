"""Puts the sections together, with their styles and scripts."""

from __future__ import annotations

import base64
import functools
import hashlib
from importlib import import_module, resources
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ... import __version__
from ...common.progress import report_stage
from ...engine.session import collector_paused
from ...errors import BudgetExceeded
from ...text import clipped, counted, printable
from .sections import SECTIONS
from .study import Study


class Part(NamedTuple):
    name: str
    title: str
    data: dict[str, Any] | None
    notes: list[str]
    instead: str  # what stands in the place of missing data


def _finished(value: Any) -> Any:
    """Every expression of every template passes here, and is then escaped."""
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")  # a coordinate: users' numbers come as text
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@functools.cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finished,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(clipped=clipped, counted=counted)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _static(suffix: str) -> Markup:
    files = (resources.files(__package__) / "static").iterdir()
    ordered = sorted(files, key=lambda file: (not file.name.startswith("page."), file.name))
    return Markup("\n".join(f.read_text("utf-8") for f in ordered if f.name.endswith(suffix)))


def _spoiler_warning(study: Study) -> str:
    untold = "told_as_of" in study.asked and study.view().one("rows_untold")
    return (
        f"This page may hold spoilers: it includes {counted(untold, 'row')} with no chapter. "
        "Give them a `told_at` to hold them back."
        if untold
        else ""
    )


def render(study: Study, title: str, *, instruments: bool) -> tuple[str, list[str]]:
    """The page, and warnings of spoilers and of sections that ran past the world's limits."""
    spoilers = _spoiler_warning(study)
    parts, warnings = [], [spoilers] if spoilers else []
    names = [name for name in SECTIONS if instruments or name != "instruments"]
    for done, name in enumerate(names):
        section = import_module(f".sections.{name}", __package__)
        report_stage(section.TITLE, done, len(names))
        study.notes = []
        try:
            with collector_paused():
                data, instead = section.build(study), section.NEEDS
        except BudgetExceeded as error:
            data, instead = None, f"This could not be worked out. {error}"
            warnings.append(f"{section.TITLE}: {error}")
        parts.append(Part(name, section.TITLE, data, study.notes, instead))
    script = _static(".js")
    page = _templates().get_template("page.html")
    html = page.render(
        title=title,
        study=study,
        spoilers=spoilers,
        rows=study.view().one("rows_shown"),
        parts=sorted(parts, key=lambda part: part.data is None),
        style=_static(".css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return html, warnings
