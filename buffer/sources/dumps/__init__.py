"""A whole world as JSON Lines, and back."""
