"""Joins the log to the rules: the reasoner, the gate and perspective. See access.py."""
