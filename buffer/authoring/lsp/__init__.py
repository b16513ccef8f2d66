"""The language server. Only `server.py` knows the protocol; the rest speak of spans."""
