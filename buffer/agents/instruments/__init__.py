"""Statistics on a world's facts, for its operator. No answer may depend on them."""
