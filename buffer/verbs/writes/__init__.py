"""Verbs that append to a world, or try a write out."""
