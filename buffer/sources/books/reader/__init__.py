"""Reads a manuscript with no language model: spaCy parses it, and rules derive the story."""
