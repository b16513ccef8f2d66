"""Reads a manuscript, whatever it is saved as."""

from .old import SUFFIXES, is_manuscript, text_of

__all__ = ["SUFFIXES", "is_manuscript", "text_of"]
