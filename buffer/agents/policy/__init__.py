"""Policies: rules that allow or refuse an action, an output or a write."""
