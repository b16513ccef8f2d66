"""Forces a thunk. A model may propose the answer, but only the gate admits it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, Unpack

from ...common.ids import is_id, slug
from ...common.results import Result
from ...common.values import to_json
from ...errors import ModelError
from ...text import brief
from ...world.access import Model, Writable, item_reader, locked, view_of, writing
from ...world.gate import Write
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import attribute_argument, entity_argument
from ..reads.snapshot import read_snapshot
from ..reads.space import read_location
from ..reads.state import read_state

CONTENTS = "contents"
MOST_CONTENTS = 200
_CONTEXT_CHARACTERS = 4000
_TEXT = {"type": "string"}


class Resolved(Result):
    """The result of deciding a value that the story left open.

    `reason` says why it is `denied` or `unknown`. For `contents`, `value` lists the new ids.
    """

    status: Literal["resolved", "denied", "unknown"]
    value: Any
    reason: str | None
    facts: list[Fact]


def strict_object(**properties: Any) -> dict[str, Any]:
    required = list(properties)
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def _outcome(view: View, entity: str, aspect: str) -> Resolved | Fact:
    """The answer, or else the thunk whose answer must be invented."""
    state = read_state(view, entity, aspect)
    status, reason = "resolved" if state.values else "unknown", None
    for policy, seq in view.call("to_resolve", entity, aspect):
        thunk = view.fact(seq)
        if policy == "invent_under_canon":
            return thunk
        status = "denied" if policy == "deny" else "unknown"
        given = thunk.value.get("reason") if isinstance(thunk.value, dict) else None
        reason = str(given or f"its policy is {policy}")
    fields = {"status": status, "value": state.value, "reason": reason, "facts": state.facts}
    return Resolved.of_fields(fields)


def _request(view: View, thunk: Fact) -> tuple[str, dict[str, Any]]:
    around = [thunk.entity, *read_location(view, thunk.entity)[:1]]
    scene = read_snapshot(view, around, "current_state", None).render(_CONTEXT_CHARACTERS)
    constraints = thunk.value.get("constraints") if isinstance(thunk.value, dict) else None
    if thunk.attribute == CONTENTS:
        wanted = f"what is inside {thunk.entity}: a list of new things, each with a name and a kind"
        value: dict[str, Any] = {"type": "array", "items": strict_object(name=_TEXT, kind=_TEXT)}
    elif view.call("needs_id", thunk.attribute):
        wanted, value = f"the `{thunk.attribute}` of {thunk.entity}: an id, like place:hall", _TEXT
    elif view.one("class", thunk.attribute) == "accrue":
        wanted, value = f"the `{thunk.attribute}` of {thunk.entity}: a number", {"type": "number"}
    else:
        wanted = f"the `{thunk.attribute}` of {thunk.entity}: one short value"
        value = {"anyOf": [_TEXT, {"type": "number"}, {"type": "boolean"}]}
    prompt = (
        f"A detail of a story's world has been left open. Decide {wanted}.\n"
        f"It must meet these constraints: {to_json(constraints) if constraints else 'none'}\n"
        f"It must not contradict what is established:\n{scene}\n"
        'Answer as JSON, under the key "value".'
    )
    return prompt, strict_object(value=value)


def _consult(model: Model | None, prompt: str, schema: dict[str, Any]) -> Any:
    if model is None:
        raise ModelError("This thunk must be invented, which needs a model: World(…, model=…).")
    try:
        answer = model(prompt, schema)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            f"The model failed ({error!r}). Nothing was written; try again."
        ) from error
    value = answer.get("value") if isinstance(answer, Mapping) else None
    if value is None or (isinstance(value, str) and not value.strip()):
        raise _malformed(answer, 'an object with a "value"')
    return value


def _malformed(answer: Any, wanted: str) -> ModelError:
    return ModelError(
        f"The model gave {brief(answer)}, not {wanted}. Nothing was written; try again."
    )


def _contents(write: Write, container: str, things: Any) -> list[dict[str, Any]]:
    """Each thing gets an id that is new, so that an invention never moves what exists."""
    if not isinstance(things, list) or len(things) > MOST_CONTENTS:
        raise _malformed(things, f"a list of up to {MOST_CONTENTS} things")
    items, ids = [], []
    for thing in things:
        fields = thing if isinstance(thing, Mapping) else {"name": thing}
        name, kind = fields.get("name"), fields.get("kind")
        if not isinstance(name, str) or not slug(name) or not isinstance(kind, str | None):
            raise _malformed(thing, "a thing with a name and a kind")
        name = name.partition(":")[2].replace("_", " ") if is_id(name) else name
        entity, copies = f"obj:{slug(name)}", 1
        while entity in ids or write.index.is_written(entity):
            copies += 1
            entity = f"obj:{slug(name)}_{copies}"
        ids.append(entity)
        for attribute, value in (("name", name), ("kind", kind), ("in", container)):
            items += [{"entity": entity, "attribute": attribute, "value": value}] if value else []
    return [*items, {"entity": container, "attribute": CONTENTS, "value": ids}]


def resolve(
    world: Writable,
    entity: str,
    aspect: str,
    *,
    told_at: float | str | None = None,
    **perspective: Unpack[Perspective],
) -> Resolved:
    """Decide a value that was left open (a thunk). An invented one is stored as `generated`.

    It is told where the thunk is, unless `told_at` is given.
    """
    about = entity_argument(entity), attribute_argument(aspect)
    item_reader(world, told_at=told_at)  # a bad argument should not cost a call to the model
    # Whether it is settled is a question about the whole log and the whole telling.
    timing = {name: given for name, given in perspective.items() if not name.endswith("d_as_of")}
    while True:
        with locked(world):
            view_of(world, perspective)
            view = view_of(world, timing)
            thunk = _outcome(view, *about)
            if isinstance(thunk, Resolved):
                return thunk if timing == perspective else _as_seen(world, about, perspective)
            request = _request(view, thunk)
        answer = _consult(world.model, *request)  # no lock is held while the model thinks
        with writing(world) as write:
            still_open = _outcome(view_of(world, timing), *about)
            if isinstance(still_open, Fact) and still_open.id == thunk.id:
                _write_answer(world, write, thunk, answer, told_at)
                if _outcome(view_of(world, timing), *about) == still_open:
                    raise _malformed(answer, f"a value that `{about[1]}` can hold")


def _as_seen(world: Writable, about: tuple[str, str], perspective: Perspective) -> Resolved:
    outcome = _outcome(view_of(world, perspective), *about)
    if isinstance(outcome, Resolved):
        return outcome
    reason = "it is settled later in the log or the telling than this read can see"
    return Resolved.of_fields({"status": "unknown", "value": None, "reason": reason, "facts": []})


def _write_answer(
    world: Writable, write: Write, thunk: Fact, answer: Any, told_at: float | str | None
) -> None:
    if thunk.attribute == CONTENTS:
        items = _contents(write, thunk.entity, answer)
    else:
        items = [{"entity": thunk.entity, "attribute": thunk.attribute, "value": answer}]
    items[-1]["valid_to"] = None if thunk.timeless else thunk.valid_to
    reader = item_reader(
        world,
        frame=thunk.frame,
        told_at=thunk.told_at if told_at is None else told_at,
        valid_from=thunk.valid_from,
        timeless=thunk.timeless or None,
    )
    drafts = [draft for n, item in enumerate(items) if (draft := reader.read(n, item))]
    for draft in drafts:
        draft.status = "generated"
    write.admit(drafts, problems=reader.problems)
