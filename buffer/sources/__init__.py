"""Every way into a world: tables, plays, books and dumps."""
