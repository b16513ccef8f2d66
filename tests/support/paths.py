"""Forces the engine's choice between generated Python and NumPy columns."""

import math
from contextlib import contextmanager
from unittest import mock

from fabulog.engine.bulk import tuning

_COLUMNS = {"LARGE": 0, "STEPS_PER_OPERATION": 0, "PAIRS_PER_ROW": 0}
PATHS = {
    "automatic": {"LARGE": tuning.LARGE},
    "python": {"LARGE": math.inf},
    "columns": {**_COLUMNS, "MANY_KEYS": 0},
    "columns, sorted": {**_COLUMNS, "DENSE_BITS": 0, "CHUNK": 7, "MANY_KEYS": math.inf},
    "columns, trusting": {**_COLUMNS, "ROWS_PER_ADDITION": 0, "TRUSTED_PER_ROW": 9, "CHUNK": 7},
    "columns, coded": {**_COLUMNS, "PLACES_PER_ROW": 1e9, "DENSE_BITS": 7, "CHUNK": 7},
    "columns, wide": {**_COLUMNS, "INTEGER_BITS": 3},
    "columns, abandoned": {"LARGE": 0},
}


@contextmanager
def forced(path, **changes):
    with mock.patch.multiple(tuning, **PATHS[path] | changes):
        yield
