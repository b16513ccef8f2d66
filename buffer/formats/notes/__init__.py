"""Markdown notes, as Obsidian keeps them."""
