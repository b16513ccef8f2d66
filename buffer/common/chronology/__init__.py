"""Story times and places in the telling, as people write them. Nothing else reads or prints one."""

from .axis import PLAIN, Chronology, Period, chronology_of

__all__ = ["PLAIN", "Chronology", "Period", "chronology_of"]
