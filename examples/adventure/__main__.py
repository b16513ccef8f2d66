"""Plays the game in a terminal."""

from __future__ import annotations

import argparse
import sys

from fabulog import FabulogError
from fabulog.text import printable

from .game import Game, open_world
from .story import INTRODUCTION


def converse(game: Game) -> None:
    if game.won:
        print("The lamp is lit: this game is won. Name another file to start again.")
        return
    print(INTRODUCTION, 'Type "help" for the commands.\n')
    print(printable(game.narrator.scene()))
    while not game.won:
        try:
            command = input("\n> ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return
        if command.lower() in ("q", "quit"):
            return
        if command:
            print(printable(game.play(command)))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m fabulog.examples.adventure", description=__doc__)
    parser.add_argument(
        "save", nargs="?", metavar="SAVE.world", help="saved after every turn; resumed if it exists"
    )
    try:
        with open_world(parser.parse_args(arguments).save) as world:
            converse(Game(world))
    except FabulogError as error:
        print(printable(str(error)), file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
