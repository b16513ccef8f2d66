"""The second engine: pyDatalog does the joins and the negation."""
