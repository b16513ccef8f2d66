"""BookNLP's output."""
