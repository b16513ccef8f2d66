"""Text to syntax trees that keep their source spans."""
