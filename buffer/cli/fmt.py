import difflib
import io
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..authoring.formatting.files import Formatted, format_bytes, rewrite, rule_files
from ..errors import BadFile, FabulogError
from ..text import counted, printable
from .terminal import BAD_INPUT, FOUND_SOMETHING, complain, say

_STANDARD_INPUT = Path("-")


def command(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Rule files, folders, or - for standard input."),
    ],
    check: Annotated[
        bool, Option("--check", help="Write nothing, and exit with 1 if a file would change.")
    ] = False,
    diff: Annotated[bool, Option("--diff", help="As --check, and show the changes.")] = False,
) -> None:
    files: dict[str, Path] = {}
    changed = unchanged = failed = 0
    for path in paths:
        try:
            for file in [path] if path == _STANDARD_INPUT else rule_files(path):
                files.setdefault(os.path.realpath(file), file)
        except FabulogError as error:
            complain(f"error: {error}")
            failed += 1
    for file in files.values():
        try:
            differs = _format(file, check=check, diff=diff)
            changed, unchanged = changed + differs, unchanged + (not differs)
        except FabulogError as error:
            complain(f"error: {error}")
            failed += 1
    if files and not diff and _STANDARD_INPUT not in paths:
        done = "would change" if check else "formatted"
        left = f", {failed} left alone for errors" if failed else ""
        say(f"{counted(changed, 'file')} {done}, {unchanged} unchanged{left}")
    if failed or (changed and (check or diff)):
        raise Exit(BAD_INPUT if failed else FOUND_SOMETHING)


def _format(file: Path, *, check: bool, diff: bool) -> bool:
    """Whether the file was not yet in the standard style."""
    piped = file == _STANDARD_INPUT
    name = "<stdin>" if piped else str(file)
    try:
        data = _read_input() if piped else file.read_bytes()
    except OSError as error:
        raise BadFile(f"Cannot read {name}: {error.strerror}.") from None
    result = format_bytes(name, data)
    differs = result.data != data
    if diff:
        changes = _changes(name, result)
        _show(changes, changes.encode(errors="surrogateescape"))
    elif piped and not check:
        _show(result.after, result.data)
    elif differs:
        if not check:
            rewrite(file, data, result.data)
        (complain if piped else say)(f"{'would change' if check else 'formatted'} {name}")
    return differs


def _read_input() -> bytes:
    return sys.stdin.buffer.read() if hasattr(sys.stdin, "buffer") else sys.stdin.read().encode()


def _changes(name: str, result: Formatted) -> str:
    before, after = (io.StringIO(text).readlines() for text in (result.before, result.after))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, name, name)
    )


def _show(text: str, data: bytes) -> None:
    """A pipe gets the exact bytes, and a terminal no control characters."""
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(printable(text.replace("\r\n", "\n")), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
