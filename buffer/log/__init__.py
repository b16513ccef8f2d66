"""The append-only log in SQLite, and a cache of it. It knows nothing of rules."""
