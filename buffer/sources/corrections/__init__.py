"""corrections.txt: finds it, edits it, and works out what its lines refer to."""
