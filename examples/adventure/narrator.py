"""Puts one mind into words. It is given a Reader and nothing else, so it has no secret to leak."""

from __future__ import annotations

from fabulog import Reader


class Refusal(Exception):
    """Something that cannot be done, in words for the player."""


class Narrator:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.who = reader.frame.removeprefix("knows:")

    def name(self, thing: str) -> str:
        return str(self.reader.state(thing, "name").value or thing.partition(":")[2])

    def identify(self, words: str) -> str:
        found = self.reader.refer(words)
        if found.entity_id:
            return found.entity_id
        if found.candidates:
            raise Refusal(f"Which: {' or '.join(map(self.name, found.candidates))}?")
        # `refer` matches whole names. That "oil" means the can of oil is this host's own guess.
        meant = [thing for thing in found.suggestions if words in self.name(thing).split()]
        if len(meant) == 1:
            return meant[0]
        hints = " or ".join(map(self.name, found.suggestions))
        raise Refusal("You know of no such thing." + (f" Did you mean {hints}?" if hints else ""))

    def scene(self) -> str:
        room = self.reader.locate(self.who)[0]
        things = [thing for thing in self.reader.contents(room) if thing != self.who]
        ways = self.reader.neighborhood(room, edge_kinds="lateral").neighbors
        lines = [f"You are in {self.name(room)}. {self.reader.state(room, 'description').value}"]
        lines += [f"You see {', '.join(map(self.mention, things))}."] if things else []
        lines += [f"Ways lead to {', '.join(sorted(self.name(way.entity) for way in ways))}."]
        return "\n".join(lines)

    def mention(self, thing: str) -> str:
        notes = [key for key in ("locked", "sealed", "lit") if self.reader.holds(thing, key, True)]
        if inside := self.reader.contents(thing):
            notes.append(f"holding {' and '.join(map(self.mention, inside))}")
        return self.name(thing) + (f" ({', '.join(notes)})" if notes else "")

    def describe(self, thing: str) -> str:
        description = self.reader.state(thing, "description").value
        return str(description or f"It is {self.mention(thing)}.")

    def inventory(self) -> str:
        carried = ", ".join(map(self.mention, self.reader.contents(self.who)))
        return f"You carry {carried or 'nothing'}."

    def whereabouts(self, thing: str) -> str | None:
        around = self.reader.locate(thing)
        if not around:
            return None
        if around[0] == self.who:
            return "in hand"
        return ", ".join(
            ("with " if place.startswith("person:") else "in ") + self.name(place)
            for place in around
        )
