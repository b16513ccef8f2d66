"""Calls a model, which may be any function, and may give anything back."""

from __future__ import annotations

import copy
import json
import queue
import threading
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from ...errors import BadAnswer, ModelError
from ...text import brief
from ...world.access import Model

Reply = dict[str, Any]


def required(model: Model | None, purpose: str) -> Model:
    if model is None:
        raise ModelError(f"{purpose} needs a model: World(…, model=…).")
    return model


def consult(model: Model, prompt: str, schema: dict[str, Any]) -> Reply:
    """The reply as plain JSON data. A bare list or text stands for the schema's first field."""
    try:
        reply: Any = model(prompt, copy.deepcopy(schema))
    except BadAnswer as error:
        if error.reply is None:
            raise
        reply = error.reply  # each item is screened, so a bad one costs only itself
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"The model failed ({brief(error, 300)}).") from error
    first, shape = next(iter(schema["properties"].items()))
    if isinstance(reply, list if shape["type"] == "array" else str):
        reply = {first: reply}
    try:
        if isinstance(reply, Mapping):
            spelt = json.dumps(dict(reply), default=str, skipkeys=True, ensure_ascii=False)
            plain: Reply = json.loads(spelt.encode(errors="replace"))
            return plain
    except (ValueError, RecursionError):
        pass
    raise ModelError(f'The model gave {brief(reply)}, not an object with "{first}".')


def proposed(model: Model, prompt: str, schema: dict[str, Any]) -> Reply:
    """A reply with no list is an error, or else its chunk would pass for one without facts."""
    reply = consult(model, prompt, schema)
    facts = reply.get("facts", reply.get("items"))
    if not isinstance(facts, list):
        raise ModelError(f'The model gave {brief(reply)}, not an object with a list of "facts".')
    return reply | {"facts": facts}


def entries(reply: Reply, name: str) -> list[Any]:
    found = reply.get(name)
    return found if isinstance(found, list) else []


def as_finished(jobs: Mapping[int, Callable[[], Any]], most: int) -> Iterator[tuple[int, Any]]:
    """Each job's result as it arrives, with at most `most` running.

    After a failure none is started; those that are running have been paid for, and are awaited.
    """
    if most == 1 or len(jobs) == 1:
        yield from ((number, job()) for number, job in jobs.items())
        return
    done: queue.SimpleQueue[tuple[int, Any, BaseException | None]] = queue.SimpleQueue()

    def run(number: int) -> None:
        try:
            done.put((number, jobs[number](), None))
        except BaseException as error:
            done.put((number, None, error))

    waiting, running = iter(jobs), 0
    failures: dict[int, BaseException] = {}
    while True:
        for number in islice(waiting, 0 if failures else most - running):
            # Not a pool, whose threads would hold up the exit after Ctrl-C.
            threading.Thread(target=run, args=(number,), daemon=True).start()
            running += 1
        if not running:
            break
        number, result, failure = done.get()
        running -= 1
        if failure is None:
            yield number, result
        else:
            failures[number] = failure
    if failures:
        raise failures[min(failures)]
