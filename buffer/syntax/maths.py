"""What of Python's `math` a text in pyDatalog's syntax may name."""

CONSTANTS = ("pi", "e", "tau")
_OF_ONE = """
    acos acosh asin asinh atan atanh cbrt ceil cos cosh degrees erf erfc exp exp2 expm1 fabs
    factorial floor fsum gamma isfinite isinf isnan isqrt lgamma log10 log1p log2 radians sin sinh
    sqrt tan tanh trunc
"""
_OF_TWO = "atan2 comb copysign dist fmod isclose ldexp pow remainder"
# The fewest and the most arguments of each.
FUNCTIONS = {
    **dict.fromkeys(_OF_ONE.split(), (1, 1)),
    **dict.fromkeys(_OF_TWO.split(), (2, 2)),
    **dict.fromkeys(("log", "perm"), (1, 2)),
    **dict.fromkeys(("gcd", "lcm", "hypot"), (1, 16)),
}
