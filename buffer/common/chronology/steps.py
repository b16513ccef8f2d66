"""Order within a moment.

A row may give a moment and a `step`. The log sorts rows by one number, so a step is placed a little
after the start of its moment. `Steps` leads back from that position to the moment.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ..times import Time

SUBSTEP = 1e-4  # the sentences of a text are this far apart, so that they fit between two scenes


class Run(NamedTuple):
    """The positions from `first` to `last`, which are all steps of the moment at `moment`."""

    first: Time
    last: Time
    moment: Time


class Steps:
    """The positions that a world's steps have taken."""

    def __init__(self, runs: Iterable[Run] = ()) -> None:
        self.runs = sorted(runs)
        self._firsts = [run.first for run in self.runs]
        self._lasts = {run.moment: run.last for run in self.runs}

    def moment_at(self, position: Time) -> Time:
        """Return the start of the moment that a position is a step of, or else the position."""
        n = bisect_right(self._firsts, position)
        return self.runs[n - 1].moment if n and position <= self.runs[n - 1].last else position

    def last_of(self, moment: Time) -> Time:
        """Return the position of a moment's last step."""
        return max(moment, self._lasts.get(moment, moment))

    def joined(self, more: Iterable[Run], tick: float) -> list[Run]:
        """Return these runs and `more`. Neighbouring steps of one moment become one run."""
        runs: list[Run] = []
        for run in sorted({*self.runs, *more}):
            if runs and runs[-1].moment == run.moment and run.first - runs[-1].last < 1.5 * tick:
                runs[-1] = runs[-1]._replace(last=max(run.last, runs[-1].last))
            else:
                runs.append(run)
        return runs


def just_before(time: Time) -> Time:
    """Return a position that is before a time, and after every step that precedes it."""
    return time - max(1e-12, abs(time) * 1e-15)
