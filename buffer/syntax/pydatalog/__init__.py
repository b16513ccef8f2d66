"""Reads rules written in pyDatalog's Python syntax. The text is parsed, and never executed.

near(A, B) <= at(A, P) & at(B, P) & (A != B)    becomes    near(A, B) :- at(A, P), at(B, P), A != B.
(age[X] == N) <= born(X, Y) & (N == 1890 - Y)   becomes    age(X, N) :- born(X, Y), N = 1890 - Y.
"""

from .script import parse_pydatalog

__all__ = ["parse_pydatalog"]
