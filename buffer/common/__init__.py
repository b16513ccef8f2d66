"""Ids, values, times, results and small helpers that every layer may use."""
