"""Loads files into a world, and keeps it in step with them."""
