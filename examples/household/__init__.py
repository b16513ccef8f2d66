"""A household tracker: `python -m fabulog.examples.household`."""
