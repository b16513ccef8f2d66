"""Readers for plays in TEI and screenplays in Fountain."""
