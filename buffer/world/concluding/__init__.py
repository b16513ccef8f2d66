"""Rules that conclude facts. Their rows are derived on demand, and lie over the log's."""
