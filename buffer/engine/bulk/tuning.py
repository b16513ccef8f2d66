"""The sizes at which the engine changes method. None of them changes an answer.

They are read at each use, so that tests can force any method on a small program.
"""

# Rows to scan, or steps taken by generated Python, from which columns repay their set-up.
LARGE: float = 30_000

# One operation on columns, however short, takes as long as this many steps of generated Python.
STEPS_PER_OPERATION = 30

# The new rows in a round from which a recursion is quicker in columns.
WIDE_ROUND: float = 128

# The most rows that a join holds at once. It bounds memory, and fits the processor's cache.
CHUNK = 1 << 16

# Keys from which a sort repays starting a second thread.
SORTED_ON_TWO_CORES = 1 << 18

# Rows that a recursion may add unchecked, for each one that is known to be no repeat.
TRUSTED_PER_ROW = 2

# Each addition counts as this many more, so that a few rows cannot go round a cycle for long.
ROWS_PER_ADDITION = 4096

# Rows of up to this many bits are marked in a table with a byte for every possible row.
DENSE_BITS = 26

# A table with a place for every possible key is made once a row is looked up per this many places.
PLACES_PER_ROW: float = 16

# Rows of up to this many bits are packed into integers, and wider ones into bytes.
INTEGER_BITS = 63

# A predicate that is asked about this many keys may be quicker to derive whole.
MANY_KEYS: float = 64

# A join that pairs each row with more than this many looks for a key or a range to use.
PAIRS_PER_ROW: float = 2

# Columns keep every value that they compute, even one that the next goal rejects.
MOST_COMPUTED_VALUES = 2_000_000
