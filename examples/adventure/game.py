"""The host: the only part that holds the World, and so the only part that writes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fabulog import World

from .narrator import Narrator, Refusal
from .story import PLAYER, opening, stand_in_model

HELP = """\
look, look at THING, inventory, where is THING, go PLACE, take THING, drop THING, open THING,
unlock THING, light THING, ask PERSON about THING, tell PERSON about THING, help, quit"""


def open_world(
    save: str | os.PathLike[str] | None = None, model: Callable[..., Any] = stand_in_model
) -> World:
    """The `world_id` keeps the game from writing into a world that is not one of its saves."""
    rules = Path(__file__).with_name("rules.dl")
    return World(save, world_id="lighthouse", rules=rules, model=model)


class Game:
    """It keeps no state of its own, so to resume is to open the same world again."""

    def __init__(self, world: World) -> None:
        self.world = world
        if not world.head:
            world.ingest_structured(opening(), at=0, key="opening")
        self.narrator = Narrator(world.reader(frame=f"knows:{PLAYER}"))

    @property
    def won(self) -> bool:
        return bool(self.world.query("won").rows)

    def play(self, command: str) -> str:
        """One turn. A command that is refused writes nothing."""
        know = self.narrator.identify
        forms: dict[str, Callable[..., str]] = {
            r"l|look": self.narrator.scene,
            r"i|inventory": self.narrator.inventory,
            r"(?:look at|examine|x) (.+)": lambda words: self.narrator.describe(know(words)),
            r"where is (.+)": lambda words: self._recall(know(words)),
            r"go (?:to )?(.+)": lambda words: self._go(know(words)),
            r"open (.+)": lambda words: self._open(know(words)),
            r"(take|drop|unlock|light) (.+?)(?: with .+)?": self._change,
            r"ask (.+?) about (.+)": lambda who, words: self._ask(know(who), words),
            r"tell (.+?) about (.+)": lambda who, words: self._tell(know(who), know(words)),
        }
        for form, action in forms.items():
            if found := re.fullmatch(form, " ".join(command.lower().split()).rstrip("?.!")):
                try:
                    return action(*found.groups())
                except Refusal as refusal:
                    return str(refusal)
        return f"Try: {HELP}"

    def _allow(self, verb: str, thing: str) -> None:
        if refusals := self.world.query(f'refusal({verb}, "{thing}", Rank, Reason)').rows:
            raise Refusal(refusals[0][1])

    def _happen(self, verb: str, *changes: tuple[str, str, Any]) -> None:
        """Write an event and its effects at a new time, so that they tie with nothing."""
        turn = self.world.cursor + 1
        event = f"event:turn_{turn}"
        deed = [("kind", verb), ("agent", PLAYER), ("patient", changes[0][0])]
        items = [{"entity": event, "attribute": key, "value": value} for key, value in deed]
        items += [
            {"entity": thing, "attribute": key, "value": value, "caused_by": event}
            for thing, key, value in changes
        ]
        self.world.ingest_structured(items, at=turn)

    def _recall(self, thing: str) -> str:
        place = self.narrator.whereabouts(thing)
        return f"As far as you know, {place}." if place else "You do not know."

    def _go(self, place: str) -> str:
        route = self.world.route(self.world.locate(PLAYER)[0], place)
        if route is None:
            raise Refusal("You cannot go there.")
        if route.blocked:
            raise Refusal(route.reasons[0])
        for step in route[1:]:
            self._happen("go", (PLAYER, "in", step))
        return self.narrator.scene()

    def _change(self, verb: str, words: str) -> str:
        thing = self.narrator.identify(words)
        self._allow(verb, thing)
        key, value, reply = {
            "take": ("carried_by", PLAYER, "Taken."),
            "drop": ("in", self.world.locate(PLAYER)[0], "Dropped."),
            "unlock": ("locked", False, "The key turns."),
            "light": ("lit", True, "The beam sweeps the sea."),
        }[verb]
        self._happen(verb, (thing, key, value))
        return reply + (f" You have won, in {self.world.cursor} turns." if self.won else "")

    def _open(self, thing: str) -> str:
        self._allow("open", thing)
        self.world.resolve(thing, "contents")  # first: if the model fails, it stays sealed
        self._happen("open", (thing, "sealed", False))
        return f"You prise it open: {self.narrator.mention(thing)}."

    def _ask(self, who: str, words: str) -> str:
        """A character speaks through a reader too, and so says what they believe."""
        self._allow("talk", who)
        speaker = Narrator(self.world.reader(frame=f"knows:{who}"))
        thing = speaker.reader.refer(words).entity_id
        if thing is None or (place := speaker.whereabouts(thing)) is None:
            return f'"I could not say," says {self.narrator.name(who)}.'
        if not self.narrator.reader.locate(thing):  # hearsay never replaces what was seen
            self._talk(who, PLAYER, thing)
        return f'"It is {place}," says {self.narrator.name(who)}.'

    def _tell(self, who: str, thing: str) -> str:
        self._allow("talk", who)
        if not self.narrator.reader.locate(thing):
            raise Refusal("You do not know where that is.")
        self._talk(PLAYER, who, thing)
        return f'"If you say so," says {self.narrator.name(who)}.'

    def _talk(self, speaker: str, listener: str, thing: str) -> None:
        """Only the event is written. The rules work out what the listener comes to believe."""
        turn = self.world.cursor + 1
        talk = {"kind": "talk", "agent": speaker, "patient": listener, "about": thing}
        items = [
            {"entity": f"event:turn_{turn}", "attribute": key, "value": value}
            for key, value in talk.items()
        ]
        self.world.ingest_structured(items, at=turn)
