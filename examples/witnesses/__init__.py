"""Unreliable witnesses, judged by canon and by the detective."""
