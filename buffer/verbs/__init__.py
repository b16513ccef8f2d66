"""What a user can ask of a world or do to it, as plain functions. api.py lists them."""
