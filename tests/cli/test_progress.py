"""Long work shows one line on a terminal, and nothing anywhere else."""

import io
import sys
import threading
import time

import pytest

from fabulog import Program, World
from fabulog.common import progress
from fabulog.common.progress import shown_progress
from fabulog.formats import import_files


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        for _ in range(3000):
            if text in self.getvalue():
                return
            time.sleep(0.01)
        raise AssertionError(f"{text!r} is not in {self.getvalue()!r}")


@pytest.fixture
def terminal(monkeypatch):
    """Called in the test, since pytest sets the streams after its fixtures."""

    def attach(quiet_seconds=0):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr("sys.stderr", screen := Terminal())
        return screen

    return attach


def test_quick_work_shows_nothing(terminal):
    screen = terminal(quiet_seconds=600)
    with shown_progress("Running") as report:
        report("Reading", 500, 1000)
    assert screen.getvalue() == ""


def test_a_pipe_gets_nothing_and_no_thread(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    threads = set(threading.enumerate())
    with shown_progress("Running") as report:
        report("Reading", 500, 1000)
        assert set(threading.enumerate()) <= threads
    assert capsys.readouterr() == ("", "")


def test_a_query_shows_its_rows_and_an_interrupt_restores_the_terminal(terminal):
    screen = terminal()
    with pytest.raises(KeyboardInterrupt), shown_progress("Running"):
        assert len(Program("n(0). n(X + 1) :- n(X), X < 5000.").solve()["n"]) == 5001
        screen.wait_for(" rows")
        raise KeyboardInterrupt
    shown = screen.getvalue()
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")  # the cursor is back
    assert shown.endswith("\x1b[2K") and sys.stderr is screen


def test_an_import_reports_its_stages(terminal, tmp_path):
    screen, file = terminal(), tmp_path / "plot.csv"
    file.write_text("entity,attribute,value\nobj:a,x,1\n", encoding="utf-8")
    with shown_progress() as report:
        import_files(World(), file, progress=report)
        screen.wait_for("Writing")


def test_a_name_stays_text_and_piped_output_stays_in_its_pipe(terminal, capsys):
    screen = terminal()
    with shown_progress() as report:
        report("[bold]a\x1b]0;b", 3, 12)
        screen.wait_for("3 of 12")
        print("an answer")
    assert "[bold]a" in screen.getvalue() and "\x1b]0" not in screen.getvalue()
    assert capsys.readouterr().out == "an answer\n"
