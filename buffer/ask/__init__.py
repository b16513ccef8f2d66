"""`ask()`: questions in English, answered by rules."""
