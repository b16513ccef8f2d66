"""One question over many works, each a world of its own."""
