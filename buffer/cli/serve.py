import contextlib
import os
import sys
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BadArgument, BadFile, FabulogError
from ..formats.following import FollowedFiles
from ..live.desk import Book, Desk
from ..live.server import Site, listening
from ..show.report.labels import title_of
from ..sources.files import STANDARD_INPUT
from .options import ReadOptions, WorldPaths, text_option
from .terminal import describe_fault, say, show_result


def command(
    world: WorldPaths,
    reading: ReadOptions,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port; by default, any free one.")
    ] = 0,
    title: Annotated[str | None, text_option("TEXT", "The page's heading.", "--title")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    with listening(port) as listener, contextlib.suppress(KeyboardInterrupt):
        desk = Desk(book_of(world, reading, title))
        site = Site(desk, listener)
        with site.serving():
            said = f"Open {site.link}\nThe page follows your files as you save them. Ctrl-C stops."
            show_result({"link": site.link} if reading.as_json else said, as_json=reading.as_json)
            sys.stdout.flush()
            if not no_browser and _has_desktop():
                link = site.link_for_once()
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            desk.run()
    if not reading.as_json:
        say("Stopped.")


def book_of(paths: list[str], reading: ReadOptions, title: str | None = None) -> Book:
    if STANDARD_INPUT in paths:
        raise BadArgument("serve needs files to watch, and not standard input.")
    if missing := [path for path in paths if not Path(path).expanduser().exists()]:
        raise BadFile(f"There is no file {missing[0]}. Name a manuscript, or its folder.")

    first = Path(paths[0]).expanduser()
    helpers = [*(reading.rules or ()), *filter(None, [reading.reader_rules])]
    files = FollowedFiles([*paths, *helpers, *filter(None, [reading.calendar])])
    return Book(
        title or title_of(first),
        paths,
        files,
        reading.perspective,
        partial(reading.open, paths),
        _explained,
    )


def _explained(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'Cannot go on'}: {error.strerror or error}."
    return str(error) if isinstance(error, FabulogError) else describe_fault(error)


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(has_screen) and sys.stdout.isatty()
