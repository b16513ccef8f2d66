"""Tools for the author of rules: tests, plans, documentation, and the names in a world."""
