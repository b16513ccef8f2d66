"""Printing, and how a command ends."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import typer

from ..errors import BadArgument, Diagnostic, FabulogError
from ..text import escaped, printable

FOUND_SOMETHING, BAD_INPUT, FAULT, INTERRUPTED, PIPE_CLOSED = 1, 2, 70, 130, 141
_MOST_WARNINGS = 20


def prepare_streams() -> None:
    """Escape what the terminal cannot encode, and replace a closed stream with the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(io.UnsupportedOperation):
                stream.reconfigure(errors="backslashreplace")


def say(text: object = "") -> None:
    print(printable(str(text)))


def complain(text: object) -> None:
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    with contextlib.suppress(OSError):
        print(printable(str(text)), file=sys.stderr)


def as_warning(text: object) -> str:
    says_so = isinstance(text, Diagnostic) or ": warning: " in str(text).partition("\n")[0]
    return str(text) if says_so else f"warning: {text}"


def warn(text: object) -> None:
    complain(as_warning(text))


def warn_all(warnings: Sequence[object]) -> None:
    for warning in warnings[:_MOST_WARNINGS]:
        warn(warning)
    if len(warnings) > _MOST_WARNINGS:
        warn(f"and {len(warnings) - _MOST_WARNINGS:,} more")


def show_result(result: Any, *, as_json: bool, as_csv: bool = False) -> None:
    from ..common.results import jsonable  # imports pydantic, which `--help` does not need

    if as_csv:
        if as_json:
            raise BadArgument("Give --csv or --json, not both.")
        show_csv(result.to_csv())
        return
    if not as_json:
        say(result)
        return
    unicode = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    data = result.to_dict() if hasattr(result, "to_dict") else jsonable(result)
    print(escaped(json.dumps(data, ensure_ascii=not unicode)))


def show_csv(text: str) -> None:
    """Print CSV: exactly to a file or pipe, and with control characters escaped to a terminal."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(printable(text) if sys.stdout.isatty() else text, end="")


def describe_fault(error: Exception) -> str:
    return (
        f"fabulog has a bug ({type(error).__name__}: {error}). Please report it, with the "
        "details that FABULOG_DEBUG=1 shows."
    )


def _abandon_output() -> None:
    """Discard output that cannot be flushed, or Python would fail again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Turn whatever goes wrong into a message and an exit status."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
        return
    except (typer.Exit, typer.Abort, typer.BadParameter):
        raise
    except KeyboardInterrupt:
        complain("Interrupted.")
        status = INTERRUPTED
    except BrokenPipeError:
        status = PIPE_CLOSED
    except FabulogError as error:
        complain(f"error: {error}")
        status = BAD_INPUT
    except OSError as error:
        complain(f"error: {error.filename or 'Cannot go on'}: {error.strerror or error}.")
        status = BAD_INPUT
    except Exception as error:
        if os.environ.get("FABULOG_DEBUG"):
            raise
        complain(f"error: {describe_fault(error)}")
        status = FAULT
    _abandon_output()
    sys.exit(status)
