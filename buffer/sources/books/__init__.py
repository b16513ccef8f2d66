"""Novels and stories: their files, and the readers of their prose."""
