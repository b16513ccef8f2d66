"""The tables that writers keep: a scene a row, or a thing a row."""
