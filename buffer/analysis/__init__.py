"""Continuity checks and measures of a narrative. Their meaning is in `rules/`."""
