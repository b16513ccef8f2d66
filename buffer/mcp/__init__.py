"""A world as a Model Context Protocol server. Only `server` needs the `mcp` library."""

from .service import Service

__all__ = ["Service"]
