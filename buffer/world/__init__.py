"""Joins the log to the rules: the gate, the read verbs and `ask`."""
