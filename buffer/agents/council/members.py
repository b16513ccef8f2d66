"""Names a council's members, and asks them all at once."""

from __future__ import annotations

import contextvars
import inspect
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ...common.ids import is_id, slug
from ...errors import BadArgument
from ...text import brief, clipped, printable
from .ballots import Ballot, Briefing, read_ballot

Member: TypeAlias = Callable[[Briefing], Any]
Members: TypeAlias = Mapping[str, Member] | Iterable[Member | tuple[str, Member]]


def named(members: object) -> list[tuple[Any, Member]]:
    """Name each member. A function in a list is `agent:` and its name, or else its position."""
    if isinstance(members, str | bytes) or not isinstance(members, Iterable):
        raise BadArgument(
            f'members is a mapping, such as {{"agent:ada": function}}, or a list of functions; '
            f"got {brief(members)}."
        )
    given = list(members.items() if isinstance(members, Mapping) else members)
    if not given:
        raise BadArgument("A council needs at least one member.")
    names = Counter(map(_own_name, given))
    pairs = []
    for place, one in enumerate(given, 1):
        name = _own_name(one)
        if not (isinstance(one, tuple) and len(one) == 2):
            one = name if name and names[name] == 1 else f"agent:member_{place}", one
        if not callable(one[1]):
            raise BadArgument(
                f"The member {brief(one[0])} must be a function; got {brief(one[1])}."
            )
        pairs.append(one)
    return pairs


def _own_name(member: object) -> str:
    name = getattr(member, "name", None) or getattr(member, "__name__", None)
    if not isinstance(name, str) or name == "<lambda>" or not slug(name):
        return ""
    return name if is_id(name) else f"agent:{slug(name)}"


def poll(asked: Mapping[str, tuple[Member, Briefing]], timeout: float) -> dict[str, Ballot]:
    """Ask all members at once. One that fails or is late gives an empty ballot, with the cause.

    The threads are daemons and not a pool's, which Python would wait for at exit.
    """
    answers: dict[str, Ballot] = {}

    def think(name: str) -> None:
        answers[name] = _answer(*asked[name])

    threads = []
    for name in asked:
        run = contextvars.copy_context().run
        thread = threading.Thread(target=run, args=(think, name), name=name, daemon=True)
        try:
            thread.start()
            threads.append(thread)
        except RuntimeError as error:
            answers[name] = _abstention(f"failed: {error}")
    deadline = time.monotonic() + timeout
    for thread in threads:
        thread.join(min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX))
    late = _abstention(f"timed out after {timeout:g} seconds")
    return {name: answers.get(name, late) for name in asked}


def _answer(member: Member, briefing: Briefing) -> Ballot:
    try:
        given = member(briefing)
        if inspect.isawaitable(given):
            import asyncio

            given = asyncio.run(_awaited(given))
        try:
            return read_ballot(given)
        except BadArgument as error:
            return _abstention(f"malformed ballot: {error}")
    except BaseException as error:  # even sys.exit() ends only this member's turn
        return _abstention(f"failed: {error!r}")


async def _awaited(answer: Awaitable[Any]) -> Any:
    return await answer


def _abstention(reason: str) -> Ballot:
    return Ballot(None, reason=printable(clipped(reason, 500)))
