"""Runs the `fabulog` command in this process."""

import contextlib
import io
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from fabulog.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


def fabulog(*arguments, typed="", one_stream=False):
    out = io.StringIO()
    err = out if one_stream else io.StringIO()
    with (
        mock.patch("sys.stdin", io.StringIO(typed)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main(list(map(str, arguments)))
        except SystemExit as stopped:
            return Done(stopped.code, out.getvalue(), err.getvalue())


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
