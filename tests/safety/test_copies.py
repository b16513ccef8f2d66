"""A plain copy of the `.world` file holds every acknowledged write."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from fabulog import World
from fabulog.log import checkpoints
from support.shorthand import fact

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these are POSIX signals")
HOST = """
import signal, sys, threading, time
from fabulog import World
from fabulog.log import checkpoints
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
def write(items={"entity": "x:a", "attribute": "in", "value": "x:b"}):
    global world
    world = globals().get("world") or World("w")
    world.ingest_structured(items)
def wait():
    print("ready", flush=True)
    sys.stdin.read()
"""
NEVER_IDLE = "checkpoints.IDLE_SECONDS = 60; checkpoints.threading.Thread.start = lambda _: None\n"
MID_WRITE = """
write()
with world._reasoner.log.transaction():
    write({"entity": "x:c", "attribute": "in", "value": "x:d"})
    wait()
"""


@pytest.fixture
def path(tmp_path):
    """This process keeps it open, so that no other's closing is the last, which checkpoints."""
    World(tmp_path / "w").close()
    with World(tmp_path / "w", read_only=True):
        yield tmp_path / "w"


def copied_rows(path):
    copy = path.with_name("copy")
    subprocess.run(["cp", path, copy], check=True)  # closing it here would drop our locks
    with World(copy, read_only=True) as world:
        assert world.verify()
        return world.head


@contextmanager
def running(path, *arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, cwd=path.parent, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_checkpoint(world):
    if timer := world._reasoner.log._checkpointer._timer:
        timer.join(20)


@pytest.mark.parametrize(
    ("program", "name"),
    [
        (NEVER_IDLE + "write(); wait()", "SIGHUP"),
        (NEVER_IDLE + MID_WRITE, "SIGTERM"),
        ("write(); wait()", "SIGINT"),
        ("t = threading.Thread(target=write); t.start(); t.join(); wait()", "SIGTERM"),
    ],
    ids=["hang-up", "mid-write", "ctrl-c", "thread"],
)
def test_a_signal_leaves_the_file_whole_and_still_kills(program, name, path):
    with running(path, "-c", HOST + program) as host:
        assert host.stdout.readline() == "ready\n"
        host.send_signal(signal.Signals[name])
        assert host.wait(30) == -signal.Signals[name]
    assert copied_rows(path) == 1


@pytest.mark.parametrize(
    "program",
    [
        "write()",
        "import atexit; atexit.register(write)",
        "signal.signal(15, lambda *_: sys.exit()); write(); signal.raise_signal(15); sys.exit(1)",
    ],
    ids=["end", "atexit", "own handler"],
)
def test_so_does_an_exit_without_closing(program, path):
    with running(path, "-c", HOST + program) as host:
        assert (host.wait(60), host.stderr.read()) == (0, "")
    assert copied_rows(path) == 1


def test_so_does_closing(path):
    with World(path) as world:
        world.ingest_structured(fact("x:a in x:b"))
    assert copied_rows(path) == 1


def test_so_does_going_idle_once_a_reader_is_out_of_the_way(path):
    with World(path) as world, closing(sqlite3.connect(path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM rows")
        world.ingest_structured(fact("x:a in x:b"))
        time.sleep(3 * checkpoints.IDLE_SECONDS)
        reader.rollback()
        wait_for_checkpoint(world)
        assert copied_rows(path) == 1


def test_what_a_killed_process_left_is_moved_in_by_the_next_to_open_it(path):
    with running(path, "-c", HOST + NEVER_IDLE + "write(); wait()") as host:
        assert host.stdout.readline() == "ready\n"
    assert copied_rows(path) == 0
    with World(path) as world:
        wait_for_checkpoint(world)
        assert copied_rows(path) == 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_the_mcp_server(name, tmp_path):
    pytest.importorskip("mcp")
    path = tmp_path / "w"
    with running(path, "-m", "fabulog", "mcp", "w") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())["result"]

        def write(number):
            call = {"name": "ingest", "arguments": {"items": [fact(f"x:n{number} in x:b")]}}
            assert not send(id=number, method="tools/call", params=call).get("isError")

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
        send(
            id=0, method="initialize", params=hello | {"clientInfo": {"name": "t", "version": "1"}}
        )
        send(method="notifications/initialized")
        write(1)
        time.sleep(1)
        assert copied_rows(path) == 1
        write(2)
        server.send_signal(signal.Signals[name])
        assert server.wait(30) == -signal.Signals[name]
    assert sorted(os.listdir(tmp_path)) == ["copy", "w"]
    assert copied_rows(path) == 2
