"""A small text adventure: `python -m fabulog.examples.adventure [SAVE.world]`."""
