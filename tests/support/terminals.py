"""Runs the `fabulog` command in a pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
import sys
import termios

CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Taking the terminal as its own is what turns Ctrl-C into a signal.
START = (
    "import fcntl, signal, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from fabulog.cli import main; main()"
)


class Terminal:
    def __init__(self, *arguments, **environment):
        self.ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        self.process = subprocess.Popen(
            [sys.executable, "-c", START, *arguments],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            env={**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", **environment},
        )
        os.close(theirs)
        self.unread = ""

    def type(self, keys, *expected):
        os.write(self.ours, keys.encode())
        for text in expected:
            self.expect(text)

    def expect(self, text):
        while text not in (shown := CONTROL.sub("", self.unread)):
            assert select.select([self.ours], [], [], 60)[0], f"no {text!r} in {shown!r}"
            self.unread += os.read(self.ours, 65536).decode(errors="replace")
        self.unread = shown.partition(text)[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)
