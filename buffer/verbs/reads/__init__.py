"""Reads that a World and a Reader share."""
