"""A model finds the facts in some prose, and rules decide which a reader's frame allows."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from ...common.times import ALWAYS, LIMIT
from ...common.values import to_python
from ...world.access import Model, Readable, reading
from ...world.items import Draft, ItemReader
from ...world.reasoner import View
from . import prompts
from .chunks import cut
from .consulting import as_finished, proposed
from .quotes import Chunk
from .registry import Registry, listed
from .results import Audit, Refusal, Unlicensed
from .screening import Screen, attribute_is

# The audit asks what the prose gives away: not to whom, nor on whose word, nor how firmly.
_BESIDE_THE_POINT = ("frame", "known_by", "source", "source_doc", "status", "caused_by", "mode")


def unlicensed(
    reader: Readable, model: Model, prose: str, perspective: Mapping[str, Any], parallel: int
) -> Audit:
    with reading(reader, perspective) as view:
        registry, axis = Registry(view), view.chronology
        now = view.axes.as_of if view.axes.as_of <= LIMIT else None
    chunks = [Chunk(text, number) for number, text in enumerate(cut(prose), 1)]
    jobs = {}
    for chunk in chunks:
        prompt = prompts.for_audit(chunk.text, listed(registry.relevant(chunk)), now)
        jobs[chunk.number] = partial(proposed, model, prompt, prompts.FACTS)
    replies, drafts, unchecked = dict(as_finished(jobs, parallel)), {}, []
    for chunk in chunks:
        screen = Screen(chunk, registry, ItemReader("", axis, {}), partial(attribute_is, reader))
        for item in replies[chunk.number]["facts"]:
            screen.propose(_bare(item))
        for d in screen.drafts:
            drafts[d.entity, d.attribute, d.value, d.valid_from, (d.details or {})["quote"]] = d
        unchecked += [
            Refusal(
                id=None, item=screen.items[p.item], field=p.field, reason=p.reason,
                chunk=chunk.number, title=None, told_at=None,
            )
            for p in screen.problems
        ]  # fmt: skip
    with reading(reader, perspective) as view:
        found = [verdict for draft in drafts.values() if (verdict := _judge(view, draft))]
    return Audit(found, len(drafts), unchecked)


def _bare(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    bare = {name: part for name, part in item.items() if name not in _BESIDE_THE_POINT}
    return bare | {"attribute": "aka"} if bare.get("attribute") == "same_as" else bare


def _judge(view: View, draft: Draft) -> Unlicensed | None:
    start = ALWAYS if draft.valid_from is None else draft.valid_from
    said = draft.entity, draft.attribute, draft.value, draft.value_type, start
    if view.call("passes_audit", *said):
        return None
    instead = view.one("held_instead", *said)
    return Unlicensed.of_fields(
        {
            "entity": draft.entity,
            "attribute": draft.attribute,
            "value": to_python(draft.value),
            "quote": (draft.details or {})["quote"],
            "why": "contradicted" if instead else "absent",
            "held": view.value(*instead) if instead else None,
            "fact": view.fact(instead[1]) if instead else None,
        }
    )
