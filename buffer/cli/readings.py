"""Prints the instruments' readings, for the commands that take them."""

from ..agents.instruments.models import Readings
from ..agents.instruments.wording import describe
from .terminal import say, warn_all


def show_readings(readings: Readings) -> None:
    say(describe(readings, warnings=False))
    warn_all(readings.warnings)
