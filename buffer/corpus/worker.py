"""Dask loads this into each local worker as it starts."""

import signal


def dask_setup(_worker: object) -> None:
    """A terminal sends Ctrl-C to the workers too, but it is for their parent to stop them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
