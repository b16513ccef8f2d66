"""Reads Word's .docx (ECMA-376), Transitional or Strict."""

from .body import blocks

__all__ = ["blocks"]
