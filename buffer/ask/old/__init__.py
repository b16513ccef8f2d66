"""The handlers that the compiler replaces."""
