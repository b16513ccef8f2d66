"""The report as a live page, for `fabulog serve`."""
