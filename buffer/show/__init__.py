"""Every way out of a world: the report, graphs, tables and dumps."""
