"""Derives whole predicates a set at a time, in NumPy columns. `choice` decides when."""
