"""Graded claims, reputation, briefings and councils. Their meaning is in rules/packs."""
