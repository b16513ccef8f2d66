"""Questions that would work on a world, for someone whose own did not."""

from __future__ import annotations

from ..text import printable
from ..verbs.why.wording import Wording
from ..world.reasoner import View


def questions_for(view: View) -> list[str]:
    name, found = Wording(view).name, dict[str, str]()
    for thing in sorted(view.call("located"))[:200]:
        for container, _ in view.call("placed", thing) if not thing.startswith("event:") else ():
            if view.call("is_person", thing):
                found.setdefault("about", f"tell me about {name(thing)}")
                found.setdefault("who", f"who was in {name(container)}")
                found.setdefault("been", f"where has {name(thing)} been")
            else:
                found.setdefault("where", f"where is {name(thing)}")
    return list(map(printable, found.values()))
