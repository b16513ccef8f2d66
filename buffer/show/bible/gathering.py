"""Reads a bible from a world."""

from __future__ import annotations

from ...common.ids import CANON
from ...common.progress import report_stage
from ...common.times import is_real
from ...engine.session import collector_paused
from ...text import counted
from ...verbs.continuity import check
from ...world.access import Readable, limited, reading
from ...world.perspective import Perspective
from .citing import Sources, tidy
from .entries import Entries
from .model import Bible
from .spellings import spellings
from .timeline import timeline

_BY_MODEL = "Who speaks, and which names are one person's, is a model's guess, and is often wrong."


def _limits(sources: Sources, perspective: Perspective) -> str:
    axes, said = sources.view.axes, []
    if is_real(axes.told_as_of):  # the title of a chapter that is not yet told would be a spoiler
        said.append(f"what is told by {_chapter_asked(tidy(perspective.get('told_as_of')))}")
    if perspective.get("as_of") is not None:
        said.append(f"what has happened by {sources.view.chronology.show(axes.as_of)}")
    if axes.frame != CANON:
        minds = [sources.name(part.removeprefix("knows:")) for part in axes.frame.split("/")]
        is_mind = axes.frame.startswith("knows:")
        said.append(f"what {' believes '.join(minds)} {'believes' if is_mind else 'holds'}")
    return f"This has only {', and '.join(said)}." if said else ""


def _chapter_asked(label: str) -> str:
    return label if label[:1].isalpha() else f"chapter {label}"


def gather(world: Readable, title: str, perspective: Perspective) -> Bible:
    with collector_paused():
        report_stage("Checking", 0, 2)
        findings = check(world, **perspective)
        report_stage("Gathering", 1, 2)
        with reading(limited(world, perspective), perspective) as view:
            sources = Sources(view, findings)
            entries = Entries(sources)
            people, places, things = map(entries.of_sort, ("person", "place", "thing"))
            moments = timeline(sources)
            spoilers = (
                f"This may hold spoilers: it draws on {counted(len(sources.untold), 'fact')} "
                "with no chapter, such as those of a cast list."
            )
            return Bible(
                title=tidy(title),
                limits=_limits(sources, perspective),
                caution=_BY_MODEL if view.call("has_model_speeches") else "",
                chapters=entries.chapters(),
                people=people,
                places=places,
                things=things,
                timeline=moments,
                spellings=spellings(sources),
                warnings=[spoilers] if sources.untold and is_real(view.axes.told_as_of) else [],
            )
